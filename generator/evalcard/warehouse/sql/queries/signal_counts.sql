-- One row per run and scenario, all numbers. A status is a place in history.records.ScenarioStatus.
select
    run_id, place as scenario,
    (list_position(['pass', 'flaky', 'fail', 'error', 'skip', 'measured'], s.status) - 1)::tinyint as status,
    s.trials_passed, s.trials_scored, s.trials_errored, confidence, is_confidently_wrong, is_underconfident, s.gated,
    coalesce(versions.id, 0) as version, latency_ms, s.cost_usd, cost_is_estimate,
    -- The rest is what the tests of health read.
    s.trials_passed::double as passed, s.trials_answered > 0 as is_answered,
    -- Widespread errors are no evidence of a change, even where errors count as misses.
    if(has_widespread_errors, s.trials_graded, s.trials_scored)::double as scored,
    s.status = 'error' as is_erroring, s.status = 'skip' as is_skipped,
    not (is_erroring or is_skipped or s.gated) as is_ungated, not (is_erroring or is_skipped or is_ungated) as is_counted,
    coalesce(
        round(mean_cost_usd, 12),
        if(trials_costed > 0 or runs.trials_errored > 0, null, runs.cost_usd / nullif(runs.trials_answered, 0)),
        'nan'
    ) as cost,
    coalesce(round(mean_latency_ms, 6), 'nan') as latency
from internal.scenario_runs as s
inner join internal.runs using (run_id)
inner join internal.places using (scenario)
left join internal.versions using (version)
order by run_id, place;
