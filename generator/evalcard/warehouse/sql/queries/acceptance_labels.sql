-- One row per scenario of each run that has layers.
-- Needs: labels
select run_id, scenario, min(labels[$id]), min(labels[$layer]), min(labels[$kind])
from internal.results
where run_id in (select run_id from internal.results where labels[$layer] is not null)
group by run_id, scenario;
