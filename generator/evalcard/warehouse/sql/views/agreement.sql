-- One row per suite, candidate and judge that has reviews. docs/measure.md gives the method.
-- Views: reviews
create view agreement as
with reviewed_trials as materialized (
    from reviews where outcome in ('pass', 'fail', 'measured')
),

counted as (
    select
        suite, candidate, judge,
        count(*) filter (outcome = 'pass' and review = 'pass') as both_pass,
        count(*) filter (outcome = 'fail' and review = 'fail') as both_fail,
        count(*) filter (outcome = 'pass' and review = 'fail') as judge_only_pass,
        count(*) filter (outcome = 'fail' and review = 'pass') as reviewer_only_pass,
        count(*) filter (review is null) as disputed,
        both_pass + reviewer_only_pass as n1, both_fail + judge_only_pass as n0,
        row_number() over (order by suite, candidate, judge) as id
    from reviewed_trials
    group by suite, candidate, judge
),

-- The rate to correct is that of the judge's last whole run, over the trials that it graded.
rates as (
    select
        id, run, run_at, count(*) as scenarios,
        internal.exact_sum(s.trials_passed / s.trials_graded) / count(*) as judge_rate
    from counted as c
    inner join internal.runs as r
        on c.suite = r.suite and c.candidate = r.candidate and c.judge is not distinct from r.judge
    inner join internal.scenario_runs as s using (run_id)
    where evidence and s.trials_graded > 0
    group by id, run_id, run, run_at, r.status
    qualify row_number() over (partition by id order by r.status = 'partial', run_id desc) = 1
),

-- Lang and Reiczigel's interval, for these reviews and for so many times as many that come out alike.
padded as (
    select
        id, times, 1.959964 as z,
        (judge_rate * scenarios + z * z / 2) / (scenarios + z * z) as p,
        (times * both_pass + 1) / (times * n1 + 2) as q1,
        (times * both_fail + 1) / (times * n0 + 2) as q0,
        p * (1 - p) / (scenarios + z * z) as vp,
        q1 * (1 - q1) / (times * n1 + 2) as v1,
        q0 * (1 - q0) / (times * n0 + 2) as v0
    from counted
    inner join rates using (id)
    cross join (select range / 4 as times from range(4, 81))
    where n1 > 0 and n0 > 0
),

intervals as (
    select
        id, times,
        (p + q0 - 1) / (q0 + q1 - 1) as theta,
        theta + 2 * z * z * (theta * v1 - (1 - theta) * v0) as centre,
        z * sqrt(vp + (1 - theta) ** 2 * v0 + theta ** 2 * v1) / (q0 + q1 - 1) as reach,
        least(greatest(centre - reach, 0), 1) as low,
        least(greatest(centre + reach, 0), 1) as high
    from padded
    -- The judge is clearly better than a coin.
    where q0 + q1 - 1 > z * sqrt(v0 + v1)
),

corrections as (
    select
        id, now.low, now.high,
        min(more.times) filter (2 * (more.high - more.low) <= now.high - now.low) as times_to_halve,
        max(more.high - more.low) filter (more.times = 4) as width_at_4x
    from intervals as now
    inner join intervals as more using (id)
    -- An interval outside 0 to 1 says that the judge no longer errs as it did on the reviewed answers.
    where now.times = 1 and now.low < now.high
    group by id, now.low, now.high
),

scores as (
    select id, review, unnest(map_entries(map_concat(coalesce(metrics, map {}), map {'score': score})), recursive := true)
    from reviewed_trials as r
    inner join counted as c
        on c.suite = r.suite and c.candidate = r.candidate and c.judge is not distinct from r.judge
    where review is not null
),

-- Each value of each graded score, as the bar of a rule in either direction.
bars as (
    select
        id, key as measure, side, value,
        sum(count(*)) over whole as scored,
        sum(count(*) filter (review = 'pass')) over whole as passed,
        passed + coalesce(sum(sum(if(review = 'pass', -1, 1))) over under, 0) as agreed
    from scores
    cross join (values (1), (-1)) as sides (side)
    where value is not null
    group by id, key, side, value
    window
        whole as (partition by id, key, side),
        under as (whole order by side * value rows between unbounded preceding and 1 preceding)
    qualify count(*) over whole > 2
),

best as (
    select
        id, format('{} {} {}', measure, if(side = 1, '>=', '<='), quantile_disc(value, 0.5)) as best_rule,
        agreed::bigint as best_agreed, scored::bigint as best_scored
    from bars
    where agreed > greatest(passed, scored - passed)
    group by id, measure, side, agreed, scored
    qualify row_number() over (partition by id order by agreed desc, measure <> 'score', measure, side desc) = 1
)

select
    suite, candidate, judge, n1 + n0 as reviewed, both_pass, both_fail, judge_only_pass, reviewer_only_pass,
    2 * (both_pass * both_fail - judge_only_pass * reviewer_only_pass)
        / nullif((both_pass + judge_only_pass) * n0 + (both_fail + reviewer_only_pass) * n1, 0) as kappa,
    run, run_at, scenarios, judge_rate,
    if(low is null, null, least(greatest(
        (judge_rate + both_fail / n0 - 1) / (both_fail / n0 + both_pass / n1 - 1), 0
    ), 1)) as corrected_rate,
    least(low, corrected_rate) as low, greatest(high, corrected_rate) as high,
    ceil((times_to_halve - 1) * (n1 + n0))::bigint as reviews_to_halve, width_at_4x,
    best_rule, best_agreed, best_scored, disputed
from counted
left join rates using (id)
left join corrections using (id)
left join best using (id)
order by id;
