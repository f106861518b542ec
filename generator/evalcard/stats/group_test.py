"""A permutation test of whether a group of scenarios did worse on the latest nights.

Arrays have a row per night and a column per scenario, with NaN where there is no value.
"""

from math import copysign, erfc, log, log1p, sqrt
from typing import NamedTuple

import numpy as np

from evalcard.stats.exact_tests import Floats

_TINY = 1e-9

MEDIAN_SQUARE = 0.455
"""The median of a squared standard normal variable, by which a median of squares gives a variance."""


class Centred(NamedTuple):
    deviations: Floats
    """From each scenario's mean; 0 where there is no value."""
    present: Floats
    mean: Floats
    variance: Floats
    known: Floats
    """How many nights have a value."""


def centred(window: Floats) -> Centred:
    missing = np.isnan(window)
    present = 1.0 - missing
    known = present.sum(axis=0)
    filled, divisor = np.where(missing, 0, window), np.maximum(known, 1)
    mean = filled.sum(axis=0) / divisor
    deviations = (filled - mean) * present
    # The rounding of a mean must not pass for movement in a value that never moved.
    deviations[np.abs(deviations) <= _TINY * np.abs(mean)] = 0
    return Centred(deviations, present, mean, (deviations**2).sum(axis=0) / divisor, known)


def normal_tail(z: float) -> float:
    return erfc(-z / sqrt(2)) / 2


def student_tail(t: float, freedom: int) -> float:
    """The lower tail of Student's t, by Wallace's approximation."""
    return normal_tail(copysign(sqrt((freedom - 0.5) * log1p(t * t / freedom)), t))


def lower_tail(before: Floats, since: Floats) -> float:
    """The p-value of a sum as low as that of `since`, by the saddlepoint approximation.

    Rare misses are too skewed for the normal curve. It draws the shorter side with replacement, which is exact for one
    night and cautious for more.
    """
    if np.sum(~np.isnan(since)) > np.sum(~np.isnan(before)):
        before, since = -since, -before
    found = centred(np.vstack((before, since)))
    drawn = found.present[len(before) :].sum(axis=0)
    moving = (found.variance > 0) & (drawn > 0)
    if not moving.any():
        return 1.0
    drawn = drawn[moving]
    deviations = found.deviations[:, moving] / sqrt(drawn @ found.variance[moving])
    weights = found.present[:, moving] / found.known[moving]
    ordered = np.sort(np.where(weights > 0, deviations, np.nan), axis=0)
    steps = np.diff(ordered, axis=0)
    seen = float(deviations[len(before) :].sum() + steps[steps > _TINY].min(initial=2) / 2)
    if seen > -0.5:
        return 0.5
    lowest = ordered[0]
    above = (deviations - lowest) * (weights > 0)

    def cumulants(tilt: float) -> tuple[float, float, float]:
        tilted = weights * np.exp(tilt * above)
        total = tilted.sum(axis=0)
        first, second = ((tilted * above**power).sum(axis=0) / total for power in (1, 2))
        return drawn @ (np.log(total) + tilt * lowest), drawn @ (first + lowest), drawn @ (second - first**2)

    tilt, low, high = seen, -1e4, 0.0
    for _ in range(40):
        value, slope, curve = cumulants(tilt)
        if abs(slope - seen) < 1e-6:
            break
        low, high = (low, tilt) if slope > seen else (tilt, high)
        step = tilt - (slope - seen) / max(curve, _TINY)
        tilt = step if low < step < high else (low + high) / 2
    root = -sqrt(max(2 * (tilt * seen - value), _TINY))
    tail = normal_tail(root + log(max(tilt * sqrt(max(curve, 0)) / root, _TINY)) / root)
    # Nothing is less likely than every scenario having its worst night, where the formula is loosest.
    return max(tail, float(np.prod((weights * (above <= _TINY)).sum(axis=0) ** drawn)))
