-- The costs view, newest first.
select suite, month, candidate, purpose, runs, cost_usd, is_estimate, is_partial
from costs
order by suite, month desc, candidate, purpose;
