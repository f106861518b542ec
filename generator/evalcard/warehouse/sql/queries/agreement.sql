-- One row per suite, candidate and judge that has reviews.
-- Needs: review
-- Views: agreement
from agreement;
