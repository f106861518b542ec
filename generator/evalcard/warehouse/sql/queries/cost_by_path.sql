-- One row per value of the label `path` in a run.
with medians as (
    select
        labels['path'] as path,
        count(distinct scenario) as scenarios,
        sum(graded) as trials,
        median(input_tokens) as input_tokens,
        median(coalesce(cached_tokens, 0)) filter (input_tokens is not null) as cached_tokens,
        median(cache_write_tokens) as cache_write_tokens,
        median(output_tokens) as output_tokens,
        median(cost_usd) as cost_usd,
        median(latency_ms) as latency_ms
    from internal.results
    where run_id = $run and graded > 0 and labels['path'] is not null
    group by path
)
select
    path, scenarios, medians.trials, medians.input_tokens, medians.output_tokens,
    coalesce(
        internal.usage_priced(medians, prices),
        medians.cost_usd
    ),
    latency_ms
from medians, internal.runs
where run_id = $run
order by path;
