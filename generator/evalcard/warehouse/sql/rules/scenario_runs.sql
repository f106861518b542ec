-- One row per scenario and run. Measurements are medians over the scenario's trials.
create table internal.scenario_runs as
with counted as (
    select
        run_id, scenario,
        sum(passed)::bigint as trials_passed,
        sum(graded)::bigint as trials_graded,
        sum(answered)::bigint as trials_answered,
        sum(errored)::bigint as trials_errored,
        sum(skipped)::bigint as trials_skipped,
        round(median(confidence) filter (graded > 0), 9) as confidence,
        median(latency_ms) as latency_ms,
        median(cost_usd) as cost_usd,
        avg(latency_ms) filter (answered > 0) as mean_latency_ms,
        avg(cost_usd) filter (answered > 0) as mean_cost_usd,
        bool_or(cost_usd is not null and not cost_is_reported) as cost_is_estimate,
        bool_and(coalesce(gated, true)) as all_trials_gated,
        max(version) as version
    from internal.results
    group by run_id, scenario
),

scored as (
    select
        counted.*, rules.trial_bar,
        trials_graded + if(rules.errors_are_misses and trials_answered = trials_graded, trials_errored, 0) as trials_scored,
        all_trials_gated and len(list_filter(rules.quarantine, lambda regex: regexp_full_match(scenario, regex))) = 0 as gated
    from counted
    inner join internal.staged_runs using (run_id)
    inner join internal.rules using (suite)
)

select
    run_id, scenario,
    case
        when trials_scored = 0 and trials_answered > 0 then 'measured'
        when trials_scored = 0 then if(trials_errored > 0, 'error', 'skip')
        when internal.reaches(trials_passed, trials_scored, trial_bar) then 'pass'
        when internal.reaches(trials_scored - trials_passed, trials_scored, trial_bar) then 'fail'
        else 'flaky'
    end as status,
    trials_passed, trials_scored, trials_graded, trials_answered, trials_errored, trials_skipped, confidence,
    coalesce(status in ('fail', 'flaky') and confidence >= 0.7, false) as is_confidently_wrong,
    coalesce(status = 'pass' and confidence < 0.5, false) as is_underconfident,
    latency_ms, cost_usd, mean_latency_ms, mean_cost_usd, cost_is_estimate, gated, version
from scored
order by run_id, scenario;
