"""Results that a DuckDB query reads."""
