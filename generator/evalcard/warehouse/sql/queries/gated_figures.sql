-- One row: the figures of a run, over its gated scenarios only.
with latency as (
    select quantile_cont(latency_ms, [0.5, 0.95]) as latency from internal.results
    where run_id = $run and outcome is not null
        and scenario in (select scenario from internal.scenario_runs where run_id = $run and gated)
)

select
    count(*) filter (status = 'pass') as passed,
    count(*) filter (trials_scored > 0) as scored,
    count(*) filter (status = 'flaky') as flaky,
    count(*) filter (status = 'error') as errored,
    count(*) filter (status = 'skip') as skipped,
    passed / nullif(scored, 0) as pass_rate,
    round(internal.exact_sum(trials_passed / nullif(trials_scored, 0)) / nullif(scored, 0), 10) as trial_pass_rate,
    sum(trials_scored) as trials_scored,
    coalesce(sum(trials_graded + trials_errored + trials_skipped), 0) as attempts,
    coalesce(sum(trials_errored), 0) as attempts_errored,
    (select latency[1] from latency) as p50_ms,
    (select latency[2] from latency) as p95_ms
from internal.scenario_runs
where run_id = $run and gated;
