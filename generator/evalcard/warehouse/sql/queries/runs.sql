-- One row per run, oldest first.
select * exclude (has_only_figures, trials_errored)
from internal.runs
inner join internal.judge_costs using (run_id)
order by run_id;
