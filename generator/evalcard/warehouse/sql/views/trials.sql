-- One row per trial. Tallies and totals have none: trials are never invented.
create view trials as
select
    runs.suite, runs.candidate, runs.run, runs.run_at,
    t.scenario, t.trial, t.outcome, t.score, t.confidence, t.latency_ms,
    t.input_tokens, t.cached_tokens, t.output_tokens, t.cost_usd,
    coalesce(t.gated, true) as gated, t.version, t.notes, t.metrics, t.labels, t.input, t.output, t.url,
    t.judge_cost_usd
from internal.results as t
inner join internal.runs using (run_id)
where t.outcome is not null
order by run_id, t.scenario, t.trial;
