-- One row per run: its counts, tokens, cost and latency, from whichever grain it has.
create table internal.run_figures as
with by_scenario as (
    select
        run_id,
        count(*) filter (status = 'pass') as passed,
        count(*) filter (trials_scored > 0) as scored,
        count(*) filter (status = 'flaky') as flaky,
        count(*) filter (status = 'error') as errored,
        count(*) filter (status = 'skip') as skipped,
        count(*) filter (status = 'measured') as measured,
        count(*) filter (gated and status <> 'measured') as gated,
        count(*) filter (gated and status = 'pass') as gated_passed,
        count(*) filter (gated and trials_scored > 0) as gated_scored,
        round(internal.exact_sum(trials_passed / nullif(trials_scored, 0)) / nullif(scored, 0), 10)
            as trial_pass_rate,
        sum(trials_passed) as trials_passed,
        sum(trials_scored) as trials_scored,
        sum(trials_answered) as trials_answered,
        sum(trials_errored) as trials_errored,
        sum(trials_answered + trials_errored + trials_skipped) as trials
    from internal.scenario_runs
    group by run_id
),

-- Tallies are left out: their measurements are medians, which cannot be summed.
by_trial as (
    select
        run_id,
        sum(input_tokens) as input_tokens,
        sum(cached_tokens) as cached_tokens,
        sum(output_tokens) as output_tokens,
        internal.exact_sum(cost_usd) as cost_usd,
        count(cost_usd) as trials_costed,
        count(*) filter (cost_is_reported) as trials_with_reported_cost,
        count(*) filter (cost_usd is null and outcome <> 'skip') as trials_uncosted,
        quantile_cont(latency_ms, [0.5, 0.95]) as latency
    from internal.results
    where outcome is not null
    group by run_id
),

-- Totals from history.jsonl were counted under the rules already.
by_totals as (
    select
        run_id,
        if(errors_are_misses and totals.recorded.status is null, totals.errored, 0) as misses,
        totals.scored + misses as totals_scored
    from internal.staged_runs
    inner join internal.rules using (suite)
),

costed as (
    select
        run_id,
        internal.usage_priced(usage, prices) as usage_estimate,
        case
            when usage.cost_usd is not null then 'usage'
            when trials_with_reported_cost > 0 then 'trials'
            when usage_estimate is not null then 'usage estimate'
            when trials_costed > 0 then 'trials'
        end as cost_source
    from internal.staged_runs
    left join by_trial using (run_id)
)

select
    run_id,
    coalesce(totals.passed, s.passed, 0) as passed,
    coalesce(totals_scored, s.scored, 0) as scored,
    if(grain in ('totals', 'metrics'), totals.flaky, coalesce(s.flaky, 0)) as flaky,
    coalesce(totals.errored - misses, s.errored, 0) as errored,
    coalesce(totals.skipped, s.skipped, 0) as skipped,
    coalesce(s.measured, 0) as measured,
    if(s.scored = 0 and s.measured > 0, 0, coalesce(totals_scored, s.gated, 0)) as gated,
    coalesce(totals.passed, s.gated_passed, 0) as gated_passed,
    coalesce(totals_scored, s.gated_scored, 0) as gated_scored,
    if(
        misses > 0,
        round(totals.trial_pass_rate * totals.scored / totals_scored, 10),
        coalesce(totals.trial_pass_rate, s.trial_pass_rate)
    ) as trial_pass_rate,
    -- The run has metrics, but no scored scenarios.
    (grain = 'metrics' and cardinality(known_metrics) > 0)
        or coalesce(totals.scored = 0 and cardinality(totals.recorded.means) > 0, false) as has_only_figures,
    -- No trial was answered. Where errors count as misses, such a run is still scored.
    coalesce(totals.scored, s.trials_answered, 0) = 0 and not has_only_figures as is_outage,
    s.trials_passed, s.trials_scored, s.trials_answered, s.trials_errored, s.trials,
    coalesce(usage.input_tokens, t.input_tokens) as input_tokens,
    coalesce(usage.cached_tokens, t.cached_tokens) as cached_tokens,
    coalesce(usage.output_tokens, t.output_tokens) as output_tokens,
    case cost_source
        when 'usage' then usage.cost_usd
        when 'usage estimate' then usage_estimate
        when 'trials' then t.cost_usd
    end as cost_usd,
    case
        when cost_source = 'usage' then coalesce(totals.recorded.cost_basis, 'reported')
        when cost_source = 'trials' and t.trials_with_reported_cost = t.trials_costed then 'reported'
        when cost_source is not null then price_basis
    end as cost_basis,
    case
        when cost_source = 'trials' then t.trials_uncosted > 0
        when cost_source is not null then coalesce(totals.recorded.cost_is_partial, false)
    end as cost_is_partial,
    t.trials_costed,
    coalesce(totals.p50_ms, t.latency[1]) as p50_ms,
    coalesce(totals.p95_ms, t.latency[2]) as p95_ms
from internal.staged_runs
inner join by_totals using (run_id)
inner join costed using (run_id)
left join by_scenario as s using (run_id)
left join by_trial as t using (run_id);
