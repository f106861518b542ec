"""Promotion: whether a candidate may replace the incumbent."""
