-- One row per suite, candidate and judge that has reviews.
from agreement;
