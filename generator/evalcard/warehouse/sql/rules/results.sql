-- One row per trial or tally, with counts for both.
create view internal.results as
select
    r.run_id, r.scenario, r.trial, r.outcome,
    coalesce(r.passed, (r.outcome = 'pass')::bigint) as passed,
    coalesce(r.scored, (r.outcome in ('pass', 'fail'))::bigint) as graded,
    -- Trials whose scores count: the graded ones, and those that no pass rule decides.
    coalesce(r.scored, (r.outcome in ('pass', 'fail', 'measured'))::bigint) as answered,
    coalesce(r.errored, (r.outcome = 'error')::bigint, 0) as errored,
    coalesce(r.skipped, (r.outcome = 'skip')::bigint, 0) as skipped,
    r.score, r.confidence, r.latency_ms, r.input_tokens, r.cached_tokens, r.cache_write_tokens, r.output_tokens,
    r.cost_usd, r.cost_is_reported, r.judge_cost_usd,
    r.gated, r.version, r.notes, r.metrics, r.labels, r.input, r.output, r.url
from internal.staged_rows as r
semi join internal.staged_runs using (run_id);
