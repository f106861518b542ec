-- The costs view, newest first.
-- Views: costs
select suite, month, candidate, purpose, runs, cost_usd, is_estimate, is_partial
from costs
order by suite, month desc, candidate, purpose;
