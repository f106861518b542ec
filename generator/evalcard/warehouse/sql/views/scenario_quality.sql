-- One row per suite and scenario that can pass or fail. docs/measure.md gives the rules.
create view scenario_quality as
with recent_runs as (
    select run_id, dense_rank() over (partition by suite order by run_at::date desc) <= 28 as is_recent
    from internal.runs
    where evidence
),

-- Results from before a scenario was redefined, or from an earlier judge, answer another question.
graded as (
    select
        suite, scenario, candidate, run_id, is_recent, s.trials_passed as passed, s.trials_graded as graded,
        s.trials_passed / s.trials_graded as share
    from internal.scenario_runs as s
    inner join recent_runs using (run_id)
    inner join internal.runs using (run_id)
    where s.trials_graded > 0
    qualify version is not distinct from arg_max(version, run_id) over (partition by suite, scenario)
        and judge is not distinct from arg_max(judge, run_id) over (partition by suite, candidate)
),

-- A flip is a trial that came out unlike the one before it. Within a run, trials count in any order.
flips as (
    select
        suite, scenario, candidate,
        internal.exact_sum(2 * passed * (1 - share) + coalesce(share + before - 2 * share * before, 0)) as flips,
        sum(graded) - 1 as chances
    from (
        select *, lag(share) over (partition by suite, scenario, candidate order by run_id) as before
        from graded
        where is_recent
    )
    group by suite, scenario, candidate
),

records as materialized (
    select
        suite, scenario, candidate, count(*) as runs,
        sum(passed)::bigint as passed, sum(graded)::bigint as graded, sum(passed) / sum(graded) as share
    from graded
    group by suite, scenario, candidate
),

pairs as (
    select suite, scenario, a.candidate, b.candidate as rival, a.share - b.share as gap, a.share, a.graded
    from records as a
    inner join records as b using (suite, scenario)
    where a.candidate <> b.candidate and a.graded >= 4 and b.graded >= 4
),

leads as (
    select suite, candidate, rival, internal.exact_sum(gap) as total, internal.exact_sum(gap * gap) as squares
    from pairs
    group by suite, candidate, rival
),

-- A candidate that is clearly better on the other scenarios hardly ever passes this one.
outdone as (
    select distinct suite, scenario, rival as candidate, true as is_outdone
    from pairs
    inner join leads using (suite, candidate, rival)
    where share <= 0.1 and total - gap > 1.959964 * sqrt(greatest(squares - gap * gap, 1))
),

spend as (
    select suite, scenario, internal.exact_sum(coalesce(t.cost_usd + t.judge_cost_usd, t.cost_usd, t.judge_cost_usd)) as cost_usd
    from internal.results as t
    inner join recent_runs using (run_id)
    inner join internal.runs using (run_id)
    where is_recent and t.outcome is not null
    group by suite, scenario
),

summed as (
    select
        suite, scenario, count(*) as candidates, sum(runs)::bigint as runs,
        sum(passed)::bigint as trials_passed, sum(graded)::bigint as trials_graded,
        internal.exact_sum(flips) / nullif(sum(chances), 0) as flip_rate,
        count(chances) > 0 as is_recent,
        list({candidate: candidate, passed: passed, graded: graded} order by share desc, candidate) as by_candidate,
        case
            when max(runs) < 7 then 'too_new'
            when trials_passed = 0 then 'never_passes'
            when trials_passed = trials_graded then 'always_passes'
            when bool_or(share >= 0.7 and is_outdone) and bool_and(share <= 0.1 or is_outdone is true) then 'inverted'
            -- A break and its fix are two flips.
            when flip_rate >= 0.2 and max(flips) >= 3 then 'flaky'
            else 'useful'
        end as verdict
    from records
    left join flips using (suite, scenario, candidate)
    left join outdone using (suite, scenario, candidate)
    group by suite, scenario
)

select
    suite, scenario, verdict, candidates, runs, trials_passed, trials_graded, flip_rate, by_candidate, is_recent,
    cost_usd, cost_usd / nullif(suite_cost_usd, 0) as cost_share
from summed
left join spend using (suite, scenario)
left join (select suite, internal.exact_sum(cost_usd) as suite_cost_usd from spend group by suite) using (suite)
order by suite, scenario;
