-- One row per checked run, measure and scenario; a null metric is the passes.
-- Only a scenario's first rerun counts, so that asking again cannot change the answer.
-- Needs: confirms
with fresh as (
    select
        checked_run_id, run_id, place, score, metrics,
        coalesce(passed, (outcome = 'pass')::int) as passes,
        coalesce(scored, (outcome in ('pass', 'fail'))::int) as graded,
        coalesce(scored, (outcome in ('pass', 'fail', 'measured'))::int) as answered
    from internal.staged_rows
    inner join internal.runs_and_reruns using (run_id)
    inner join internal.places using (scenario)
    where checked_run_id is not null and answered > 0
),

measured as (
    select checked_run_id, run_id, place, answered, unnest(map_keys(metrics)) as metric, unnest(map_values(metrics)) as value
    from fresh
    union all
    select checked_run_id, run_id, place, answered, 'score', score
    from fresh
    where metrics['score'] is null
    union all
    select checked_run_id, run_id, place, graded, null, passes / graded
    from fresh
    where graded > 0
)

select
    checked_run_id, metric, place, sum(answered)::bigint,
    list_sum(list_sort(list(value * answered))) / sum(answered), median(value), min(value), max(value)
from measured
where value is not null
group by checked_run_id, metric, place, run_id
qualify run_id = min(run_id) over (partition by checked_run_id, metric, place);
