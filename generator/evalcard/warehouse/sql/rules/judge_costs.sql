-- One row per run or rerun: what grading it cost, where that is recorded.
create view internal.judge_costs as
select run_id, coalesce(usage.judge_cost_usd, of_trials.usd) as judge_cost_usd
from internal.runs_and_reruns
left join (
    select run_id, internal.exact_sum(judge_cost_usd) as usd from internal.staged_rows where outcome is not null group by run_id
) as of_trials using (run_id);
