-- One row per run that states a confidence. Every scenario weighs the same.
create view calibration as
with by_scenario as (
    select
        run_id,
        internal.exact_sum(graded * confidence) / sum(graded) as confidence,
        sum(passed) / sum(graded) as pass_rate,
        internal.exact_sum(passed * (1 - confidence) ** 2 + (graded - passed) * confidence ** 2)
            / sum(graded) as brier
    from internal.results
    where graded > 0 and confidence is not null
    group by run_id, scenario
)

select
    suite, candidate, run, run_at, count(*) as scenarios,
    internal.exact_sum(s.confidence) / count(*) as mean_confidence,
    internal.exact_sum(s.pass_rate) / count(*) as pass_rate,
    internal.exact_sum(s.brier) / count(*) as brier
from by_scenario as s
inner join internal.runs using (run_id)
group by run_id, suite, candidate, run, run_at
order by run_id;
