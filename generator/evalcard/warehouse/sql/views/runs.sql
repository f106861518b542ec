-- One row per run. These columns are also the keys of history.jsonl.
create view runs as
with measured as (
    select run_id, map_from_entries(list_sort(list((metric, mean)))) as metrics from internal.metrics group by run_id
)

select
    suite, candidate, run, run_at, status, passed, scored, flaky, errored, pass_rate, trial_pass_rate,
    input_tokens, output_tokens, cost_usd, p50_ms, p95_ms, model, commit, newly_failing, newly_passing,
    verdict, regressed, improved, skipped, cached_tokens, cost_basis, cost_is_partial,
    not is_probe as evidence, void_reason is not null as void, url, stage, state,
    coalesce(measured.metrics, map {}) as metrics, map_keys(own_metrics) as own_metrics,
    summary, changed, judge_cost_usd
from internal.runs
inner join internal.verdicts using (run_id)
inner join internal.judge_costs using (run_id)
left join measured using (run_id)
order by run_id;
