"""Counts to feed to the statistics."""

import numpy as np
from evalcard.stats.falls.nights import Measure, Nights, Presence


def mix(rng, scenarios=50):
    """Chances of passing: the first 60% solid, then 15% failing and 25% flaky."""
    solid, failing = scenarios * 60 // 100, scenarios * 15 // 100
    return np.array([0.99] * solid + [0.01] * failing + [*rng.uniform(0.2, 0.8, scenarios - solid - failing)])


def nights_of(passed, scored, *measures, **fields):
    """A row per night. A scenario with no trials is skipped."""
    passed = np.array(passed, dtype=float)
    scored = np.broadcast_to(scored, passed.shape).astype(float)
    shares = np.where(scored > 0, passed / np.maximum(scored, 1), np.nan)
    return Nights(
        passed=passed,
        scored=scored,
        presence=np.where(scored > 0, Presence.COUNTED, Presence.SKIPPED).astype(np.int8),
        sizes=[passed.shape[1]] * len(passed),
        measures=[Measure(None, shares, 1), *measures],
        **fields,
    )
