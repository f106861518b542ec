"""Track findings over a track's runs, one run at a time, so that no later run changes a verdict."""
