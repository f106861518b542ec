-- One row per reviewed trial. review is the verdict of most who graded it, and null for a tie.
create view reviews as
with votes as (
    select run_id, scenario, trial, sum(if(review = 'pass', 1, -1)) as margin
    from (
        from internal.filed_reviews
        union all
        select run_id, scenario, trial, review from internal.staged_rows where review is not null
    )
    group by run_id, scenario, trial
)

select
    suite, candidate, run, run_at, judge, scenario, trial, outcome,
    case sign(margin) when 1 then 'pass' when -1 then 'fail' end as review,
    score, metrics, notes, input, output
from votes
inner join internal.results using (run_id, scenario, trial)
inner join internal.staged_runs using (run_id)
where evidence
order by run_id, scenario, trial;
