"""How large a fall the group tests find, worked out from a suite's own nights.

The fall is one in which every scenario loses the same share of its passes. benchmarks/trust.py checks the answer
against the real tests, which are too slow to try on each size of fall at every build.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.groups import drift_in
from evalcard.stats.falls.limits import BASELINE, BUDGET, DRIFTING, OPENS, SPANS, STEADY
from evalcard.stats.group_test import centred

POWER = 0.8
WEEK = 7

_GROUPS = 3
"""The whole suite, its steady scenarios and its labels share a night's budget."""
_LOSSES = np.geomspace(0.002, 1, 120)[:, None]
_quantile = NormalDist().inv_cdf


class Noise(NamedTuple):
    """Of each scenario's share of passes on one night."""

    mean: Floats
    variance: Floats
    third: Floats
    """The third central moment."""
    trials: Floats
    copies: Floats
    """How many scenarios are just like it."""
    drift: float
    """How many times more a group's sum varies than its scenarios explain."""
    nights: int

    def with_more(self, *, trials: int = 1, scenarios: int = 1) -> "Noise":
        """So many times as many. Neither averages away what moves all scenarios together."""
        return self._replace(
            variance=self.variance / trials,
            third=self.third / trials**2,
            trials=self.trials * trials,
            copies=self.copies * scenarios,
            drift=1 + (self.drift - 1) * trials * scenarios,
        )


def noise_of(shares: Floats, trials: Floats) -> Noise:
    """`shares` has a row per night and a column per scenario, with NaN where there is no value."""
    found = centred(shares)
    moves = found.deviations
    drift = drift_in(np.stack((moves.sum(axis=1) ** 2, (moves**2).sum(axis=1)), axis=1))
    moments = np.stack((found.mean, found.variance, (moves**3).sum(axis=0) / found.known, trials))
    kinds, copies = np.unique(moments.round(12), axis=1, return_counts=True)
    mean, variance, third, each = kinds
    return Noise(mean, variance, third, each, copies, drift.ratio if drift else 1, len(shares))


def smallest_found(noise: Noise, within: int, smallest: float) -> float | None:
    """The fall in the pass rate that is confirmed within so many nights, POWER of the time. None if none is."""
    losses = [
        _loss_found(noise, span, smallest, least)
        for span in SPANS
        if span <= within
        for least in (0, STEADY)
    ]
    rate = float(noise.mean @ noise.copies / noise.copies.sum())
    return round(min(losses) * rate, 3) if min(losses) <= 1 else None


def _loss_found(noise: Noise, span: int, smallest: float, least: float) -> float:
    """The share of passes to lose, for the test of `span` nights of the scenarios that pass `least` or more."""
    mean, trials, nights = noise.mean, noise.trials, min(noise.nights, BASELINE)
    # The moments about zero, before the fall and after it, with a row for each loss.
    old = mean, noise.variance + mean**2, noise.third + 3 * mean * noise.variance + mean**3
    kept, step = 1 - _LOSSES, _LOSSES / trials
    new = (
        kept * old[0],
        kept * (kept * old[1] + step * old[0]),
        kept * (kept**2 * old[2] + 3 * kept * step * old[1] + step * (1 - 2 * kept) * old[0] / trials),
    )
    # The test pools both sides, so the fall itself adds to the noise that it is held against.
    earlier = nights / (nights + span)
    first, second, third = (earlier * a + (1 - earlier) * b for a, b in zip(old, new, strict=True))
    members = (first >= least) * noise.copies

    def total(values: Floats) -> Floats:
        summed: Floats = np.maximum((members * values).sum(axis=1), 1e-12)
        return summed

    depth, usual, pooled = total(_LOSSES * mean), total(noise.variance), total(second - first**2)
    lean = (members * (3 * first * second - 2 * first**3 - third)).sum(axis=1) / pooled
    z = -_quantile(BUDGET * SPANS[span] / _GROUPS)
    beyond_luck = (z * np.sqrt(pooled / span) + ((z * z - 1) * lean / 6 + 0.5 / trials.mean()) / span) / earlier
    shared = (noise.drift - 1) * usual
    beyond_drift = (z + (z**3 + z) / (4 * nights)) * np.sqrt(usual / span + shared + (usual + shared) / nights)
    needed = np.maximum.reduce(
        [
            beyond_luck,
            beyond_drift * (noise.drift > DRIFTING),
            OPENS * np.sqrt(usual + shared),
            smallest * total(np.ones(1)),
        ]
    )
    if not (is_found := depth >= needed)[-1]:
        return np.inf
    scatter = np.sqrt((total(new[1] - new[0] ** 2) + shared) / span + (usual + shared) / nights)
    spare = (depth - needed[np.argmax(is_found)]) / scatter
    return float(np.interp(_quantile(POWER), np.maximum.accumulate(spare), _LOSSES[:, 0], right=np.inf))
