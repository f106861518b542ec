-- One row per run. These columns, in this order, are also the keys of history.jsonl.
create view runs as
select
    suite, candidate, run, run_at, status, passed, scored, flaky, errored, pass_rate, trial_pass_rate,
    input_tokens, output_tokens, cost_usd, p50_ms, p95_ms, model, commit, newly_failing, newly_passing,
    verdict, regressed, improved, skipped, cached_tokens, cost_basis, cost_is_partial,
    not is_probe as evidence, void_reason is not null as void, url, stage, state
from internal.runs
inner join internal.verdicts using (run_id)
order by run_id;
