-- One row per scenario that ran lately: the flakiest first, then those with most evidence, then the dearest.
-- Views: scenario_quality
select suite, scenario, verdict, trials_passed, trials_graded, flip_rate, by_candidate, cost_usd, cost_share
from scenario_quality
where is_recent
order by suite, flip_rate desc, trials_graded desc, cost_usd desc, scenario;
