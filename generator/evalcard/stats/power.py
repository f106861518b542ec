"""How large a fall the group tests find, worked out from a suite's own nights.

The fall is one in which every scenario loses the same share of its passes. benchmarks/trust.py checks the answer
against the real tests, which are too slow to try on each size of fall at every build.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.alarm import EPSILON
from evalcard.stats.falls.groups import drift_in
from evalcard.stats.falls.limits import BUDGET, DRIFTING, OPENS, SPANS, STEADY
from evalcard.stats.group_test import centred

POWER = 0.77
"""The power asked of the best group's tests. The other tests add a little, which makes it 4 times in 5."""
WEEK = 7

_GROUPS = (0, STEADY)
"""The least pass rate in each group that is tested: the whole suite, and its steady scenarios."""
_LOSSES = np.geomspace(0.002, 1, 80)[:, None]
_LUCK = np.random.RandomState(0).standard_normal((1 + WEEK, 600))
"""Random draws for the baseline and each later night of 600 simulated weeks. NumPy never changes this generator."""


class Noise(NamedTuple):
    """The moments of each scenario's share of passes on one night."""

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
        """The noise with so many times the trials or scenarios. Neither averages away drift."""
        return self._replace(
            variance=self.variance / trials,
            third=self.third / trials**2,
            trials=self.trials * trials,
            copies=self.copies * scenarios,
            drift=1 + (self.drift - 1) * trials * scenarios,
        )


def noise_of(shares: Floats, trials: Floats) -> Noise:
    """Estimate the noise. `shares` has a row per night and a column per scenario, with NaN where there is no value."""
    found = centred(shares)
    moves = found.deviations
    drift = drift_in(np.stack((moves.sum(axis=1) ** 2, (moves**2).sum(axis=1)), axis=1).tolist())
    moments = np.stack((found.mean, found.variance, (moves**3).sum(axis=0) / found.known, trials))
    kinds, copies = np.unique(moments.round(12), axis=1, return_counts=True)
    mean, variance, third, each = kinds
    return Noise(mean, variance, third, each, copies.astype(float), drift.ratio if drift else 1, len(shares))


def smallest_found(noise: Noise, within: int, smallest: float) -> float | None:
    """The fall in the pass rate that is confirmed within so many nights, 4 times in 5. None if none is."""
    chances = np.max([_chances(noise, within, smallest, least) for least in _GROUPS], axis=0)
    if chances.max() < POWER:
        return None
    loss = np.interp(POWER, np.maximum.accumulate(chances), _LOSSES[:, 0])
    return round(float(loss * np.average(noise.mean, weights=noise.copies)), 3)


def _chances(noise: Noise, within: int, smallest: float, least: float) -> Floats:
    """For each of the losses, the chance that some span of one group's nights is confirmed."""
    mean, trials, nights = noise.mean, noise.trials, noise.nights
    # The moments about zero, before the fall and after it, with a row for each loss.
    old = mean, noise.variance + mean**2, noise.third + 3 * mean * noise.variance + mean**3
    kept, step = 1 - _LOSSES, _LOSSES / trials
    new = (
        kept * old[0],
        kept * (kept * old[1] + step * old[0]),
        kept * (kept**2 * old[2] + 3 * kept * step * old[1] + step * (1 - 2 * kept) * old[0] / trials),
    )
    is_found = np.zeros((len(_LOSSES), _LUCK.shape[1]), dtype=bool)
    for span in (span for span in SPANS if span <= within):
        # The test pools both sides, so the fall itself adds to the noise that it is held against.
        earlier = nights / (nights + span)
        first, second, third = (earlier * a + (1 - earlier) * b for a, b in zip(old, new, strict=True))
        size, depth, usual, after, pooled, skew = (
            (values * (first >= least) * noise.copies).sum(axis=1)
            for values in (
                1,
                _LOSSES * mean,
                noise.variance,
                np.maximum(new[1] - new[0] ** 2, 0),
                np.maximum(second - first**2, 0),
                3 * first * second - 2 * first**3 - third,
            )
        )
        # The first bad nights join the baseline of the later ones, which lowers it and adds to its noise.
        joined = (within - span) / 2 / nights
        seen, past = depth * (1 - joined), usual + joined * (after - usual)
        # The normal curve, corrected for skew and for whole trials; and Student's t.
        z = -NormalDist().inv_cdf(BUDGET * SPANS[span] / len(_GROUPS))
        correction = (z * z - 1) * skew / np.maximum(6 * pooled, EPSILON) + 0.5 / trials.mean()
        t = (z + (z**3 + z) / (4 * nights)) * (noise.drift > DRIFTING)
        bars = (
            (z * np.sqrt(pooled / span) + correction / span) / earlier,
            t * np.sqrt(past * (1 / span + noise.drift / nights + noise.drift - 1)),
            OPENS * np.sqrt(past * noise.drift),
            smallest * size,
        )
        if not (is_enough := depth >= (needed := np.max(bars, axis=0))).any():
            continue
        shared = (noise.drift - 1) * usual
        worst = sliding_window_view(_LUCK[1 : 1 + within], span, axis=0).mean(axis=2).max(axis=0)
        luck = np.outer(np.sqrt(after + shared), worst)
        luck += np.outer(np.sqrt((usual + shared) / nights), _LUCK[0])
        is_found |= seen[:, None] + luck >= needed[is_enough.argmax()]
    chances: Floats = is_found.mean(axis=1)
    return chances
