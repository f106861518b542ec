"""Find result files, read them into redacted and deduplicated runs, and store runs as run files."""
