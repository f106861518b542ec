"""Fisher's exact test of tonight's counts against the past's."""

from functools import lru_cache
from math import erfc, sqrt

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Above this variance the normal curve is close to the exact tail, which would take too long to add up.
_NORMAL_FROM = 2500


@lru_cache(maxsize=65_536)
def fisher_p(passed: float, scored: float, past_passed: float, past_scored: float) -> float:
    """Fisher's one-sided exact test: the chance of so few passes tonight."""
    passes, trials = passed + past_passed, max(scored + past_scored, 2)
    surplus = (passed * past_scored - past_passed * scored) / trials
    variance = scored * past_scored * passes * (trials - passes) / (trials**2 * (trials - 1))
    if not variance:
        return 1.0
    if variance > _NORMAL_FROM:
        return erfc(-(surplus + 0.5) / sqrt(2 * variance)) / 2
    lowest, chances = _hypergeometric(int(scored), int(passed + past_passed), int(scored + past_scored))
    return min(1.0, float(chances[: max(0, int(passed) - lowest + 1)].sum()))


def _hypergeometric(drawn: int, passes: int, trials: int) -> tuple[int, Floats]:
    """The lowest count worth listing, and the chance of each count from it upwards."""
    mean = drawn * passes // trials
    variance = drawn * (trials - drawn) * passes * (trials - passes) / (trials**2 * (trials - 1))
    reach = 40 + int(12 * sqrt(variance))
    lowest, highest = max(0, drawn + passes - trials, mean - reach), min(drawn, passes, mean + reach)
    count = np.arange(lowest, highest, dtype=float)
    steps = (passes - count) * (drawn - count) / ((count + 1) * (trials - passes - drawn + count + 1))
    logs = np.concatenate(([0.0], np.cumsum(np.log(steps))))
    weights = np.exp(logs - logs.max())
    return lowest, weights / weights.sum()
