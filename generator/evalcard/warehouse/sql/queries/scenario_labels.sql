-- One row per suite and scenario that has labels: those of the last run that gave it any, as KEY=VALUE.
-- Needs: labels
with labelled as (
    select suite, run_id, scenario, labels
    from internal.results
    inner join (select run_id, suite from internal.runs) using (run_id)
    where labels is not null
    qualify run_id = max(run_id) over (partition by suite, scenario)
),

pairs as (
    select suite, scenario, unnest(map_keys(labels)) || '=' || unnest(map_values(labels)) as label from labelled
)

select suite, scenario, list_sort(list(distinct label)) from pairs where label is not null group by all;
