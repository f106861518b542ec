-- One row per answered trial and metric. score counts as a metric.
create view internal.measurements as
from (
    select run_id, scenario, answered, unnest(map_keys(metrics)) as metric, unnest(map_values(metrics)) as value
    from internal.results
    where answered > 0 and metrics is not null
    union all
    select run_id, scenario, answered, 'score', score
    from internal.results
    where answered > 0 and score is not null and metrics['score'] is null
)
where value is not null;

-- One row per run and metric. The run's own figure hides the mean of a trial metric of the same name.
create view internal.metrics as
from (
    -- Sorting first makes the sum the same whichever thread finishes first.
    select
        run_id, metric, list_sum(list_sort(list(value * answered))) / sum(answered) as mean,
        sum(answered)::bigint as trials, false as is_own
    from internal.measurements
    group by run_id, metric
    union all
    select run_id, unnest(map_keys(recorded_means)), unnest(map_values(recorded_means)), null, false from internal.runs
    union all
    select run_id, unnest(map_keys(own_metrics)), unnest(map_values(own_metrics)), null, true from internal.runs
)
qualify row_number() over (partition by run_id, metric order by is_own desc) = 1;
