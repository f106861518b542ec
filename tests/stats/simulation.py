"""Counts to feed to the statistics."""

import numpy as np


def mix(rng, scenarios=50):
    """Chances of passing: the first 60% solid, then 15% failing and 25% flaky."""
    solid, failing = scenarios * 60 // 100, scenarios * 15 // 100
    return np.array([0.99] * solid + [0.01] * failing + [*rng.uniform(0.2, 0.8, scenarios - solid - failing)])
