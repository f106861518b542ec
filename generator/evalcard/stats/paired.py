"""Paired tests of one candidate against another, on the scenarios that they share."""

from collections.abc import Sequence
from math import erfc, fsum, gcd, sqrt
from typing import NamedTuple

import numpy as np

from evalcard.stats.rates import Interval, Z

ALPHA = 0.05
FEWEST_TO_TELL = 6
"""With fewer differing scenarios, p cannot reach 0.05."""
_MOST_EXACT = 200


class Paired(NamedTuple):
    difference: float
    interval: Interval
    p: float
    wins: int
    losses: int


def paired_test(differences: Sequence[float]) -> Paired:
    """The exact sign-flip test on per-scenario differences in the share of trials passed."""
    size, total = len(differences), fsum(differences)
    centre = total / (size + 2)
    spread = Z * sqrt(((fsum(d * d for d in differences) + 1) / (size + 2) - centre**2) / (size + 2))
    return Paired(
        difference=total / size,
        interval=Interval(max(-1.0, centre - spread), min(1.0, centre + spread)),
        p=_sign_flip_p(differences),
        wins=sum(d > 0 for d in differences),
        losses=sum(d < 0 for d in differences),
    )


def shift_p(differences: Sequence[float]) -> float:
    """The sign-flip p-value for differences of any size, such as a score's. Many use the normal approximation."""
    moved = [d for d in differences if d]
    largest = max(map(abs, moved), default=1)
    scaled = [d / largest for d in moved]
    if len(scaled) <= _MOST_EXACT:
        return _sign_flip_p(scaled)
    return erfc(abs(fsum(scaled)) / sqrt(2 * fsum(d * d for d in scaled)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values for multiple comparisons, by Holm's method."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = floor = max(floor, min(1.0, p_values[place] * (len(p_values) - rank)))
    return adjusted


def _sign_flip_p(differences: Sequence[float]) -> float:
    signed = [weight for d in differences if (weight := round(60 * d))]
    unit = gcd(*signed) or 1
    smaller_side = min(sum(w for w in signed if w > 0), -sum(w for w in signed if w < 0)) // unit
    # The chance of each subset sum, as far as the one that matters.
    chances = np.zeros(smaller_side + 1)
    chances[0] = 1
    for weight in sorted(abs(w) // unit for w in signed):
        chances[weight:] += chances[:-weight].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))
