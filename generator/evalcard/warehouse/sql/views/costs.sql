-- One row per suite, candidate, month and purpose. Probes and void runs are included.
create view costs as
with rerun_trials as (
    select
        run_id,
        internal.exact_sum(r.cost_usd) as cost_usd,
        count(*) filter (cost_is_reported) as reported,
        count(r.cost_usd) as costed,
        count(*) filter (outcome <> 'skip') as attempted
    from internal.staged_rows as r
    inner join internal.runs_and_reruns using (run_id)
    where confirms is not null and outcome is not null
    group by run_id
),

-- A rerun's cost has the same sources as a run's, in the order of rules/run_figures.sql.
reruns as (
    select
        suite, candidate, run_at, reported, costed, attempted,
        coalesce(usage.cost_usd, if(reported > 0, null, internal.usage_priced(usage, prices))) as whole,
        coalesce(whole, rerun_trials.cost_usd) as usd,
        usage.cost_usd is null and (whole is not null or reported < costed) as is_estimate
    from internal.runs_and_reruns
    left join rerun_trials using (run_id)
    where confirms is not null
),

spent as (
    select
        suite, candidate, run_at, 'run' as purpose, cost_usd as usd, cost_basis <> 'reported' as is_estimate,
        coalesce(cost_is_partial, true) and not (is_outage and cost_usd is null) as is_partial
    from internal.runs
    union all
    select suite, candidate, run_at, 'rerun', usd, is_estimate, whole is null and coalesce(costed < attempted, true)
    from reruns
    union all
    select r.suite, r.candidate, r.run_at, 'judge', judge_cost_usd, false, judge_cost_usd is null and is_outage is not true
    from internal.runs_and_reruns as r
    inner join internal.judge_costs using (run_id)
    left join internal.runs using (run_id)
    qualify count(judge_cost_usd) over (partition by r.suite, r.candidate) > 0
)

select
    suite, candidate, date_trunc('month', run_at)::timestamp as month, purpose, count(*) as runs,
    internal.exact_sum(usd) as cost_usd, coalesce(bool_or(is_estimate), false) as is_estimate,
    bool_or(is_partial) as is_partial
from spent
group by suite, candidate, month, purpose
order by suite, candidate, month, purpose;
