-- One row per suite, candidate, month and scenario. Outages are left out, as errors are quick.
create view latencies as
select
    suite, candidate, date_trunc('month', run_at)::timestamp as month, scenario, count(*) as trials,
    quantile_cont(latency_ms, 0.5) as p50_ms, quantile_cont(latency_ms, 0.95) as p95_ms
from internal.results
inner join internal.runs using (run_id)
where outcome <> 'skip' and latency_ms is not null and evidence and not is_outage
group by all
order by suite, candidate, month, scenario;
