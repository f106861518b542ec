-- One row per run, oldest first.
from internal.runs inner join internal.judge_costs using (run_id) order by run_id;
