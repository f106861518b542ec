-- One row per run, label and value that two or more scenarios share. A label that differs between trials is skipped.
-- Needs: labels
with labelled as (
    select run_id, scenario, unnest(map_keys(labels)) as label, unnest(map_values(labels)) as value
    from internal.results
    where labels is not null
),

agreed as (
    select run_id, scenario, label, min(value) as value
    from labelled
    group by run_id, scenario, label
    having min(value) = max(value)
)

select run_id, label || '=' || value as slice, list(place)
from agreed
inner join internal.places using (scenario)
group by run_id, label, value
having count(*) > 1
order by run_id, slice;
