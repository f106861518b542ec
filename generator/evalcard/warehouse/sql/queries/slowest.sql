-- One row per candidate and scenario: its latency in the candidate's last month, and in the one before. Slowest first.
-- Needs: latency_ms
-- Views: latencies
select
    suite, candidate, month, scenario, trials, p50_ms, p95_ms,
    lag(month) over earlier, lag(p50_ms) over earlier
from latencies
window earlier as (partition by suite, candidate, scenario order by month)
qualify month = max(month) over (partition by suite, candidate)
order by suite, candidate, p50_ms desc, scenario;
