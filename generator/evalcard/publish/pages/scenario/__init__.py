"""The page of one scenario, across runs."""
