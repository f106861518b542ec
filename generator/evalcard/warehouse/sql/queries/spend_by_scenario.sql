-- One row per scenario, over the given runs, most expensive first. Tallies hold medians, so they are left out.
select
    scenario, internal.exact_sum(cost_usd) as total, count(cost_usd), max(cost_usd), bool_or(not cost_is_reported)
from internal.results
where run_id in (select unnest($runs)) and outcome is not null and cost_usd is not null
group by scenario
order by total desc, scenario;
