"""The CI job that records a night or reviews a change. Only `github` and `gitlab` know which service runs it."""
