-- One row per scenario of the given runs that has single trials.
select run_id, scenario, list_sort(list(trial))
from internal.results
where run_id in (select unnest($runs::integer[])) and outcome is not null
group by run_id, scenario;
