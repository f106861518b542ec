"""Stateless tests of the latest nights: how unlikely they are, and how deep. health/tracking remembers what they find."""
