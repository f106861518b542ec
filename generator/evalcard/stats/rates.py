"""Intervals on pass rates, and pass^k."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import fsum, sqrt
from typing import NamedTuple

import numpy as np

Z = 1.959964

Count = tuple[int, int]
"""One scenario's trials: passed, scored."""


class Interval(NamedTuple):
    low: float
    high: float


class Reliability(NamedTuple):
    k: int
    pass_all: float
    """pass^k: the chance that k trials of a scenario all pass."""
    pass_any: float
    """pass@k: the chance that at least one does."""


def wilson(rate: float, size: float) -> Interval:
    centre = rate + Z**2 / (2 * size)
    spread = Z * sqrt(rate * (1 - rate) / size + Z**2 / (4 * size**2))
    scale = 1 + Z**2 / size
    return Interval(
        0.0 if rate == 0 else max(0.0, (centre - spread) / scale),
        1.0 if rate == 1 else min(1.0, (centre + spread) / scale),
    )


def effective_size(counts: Sequence[Count]) -> float:
    """The effective sample size, given that trials of one scenario are correlated.

    One all-pass and one all-fail scenario are added, which keeps a uniform suite from looking certain.
    """
    shares = [passed / scored for passed, scored in counts]
    size = len(shares)
    mean = (fsum(shares) + 1) / (size + 2)
    variance = (fsum(share**2 for share in shares) + 1) / (size + 2) - mean**2
    return min(size * mean * (1 - mean) / variance, size**2 / fsum(1 / scored for _, scored in counts))


def mean_rate(counts: Sequence[Count]) -> float:
    return fsum(passed / scored for passed, scored in counts) / len(counts)


def clustered_interval(counts: Sequence[Count]) -> Interval:
    """The 95% interval of `mean_rate`."""
    return wilson(mean_rate(counts), effective_size(counts))


def reliability(counts: Iterable[Count] | Counter[Count], most: int = 100) -> list[Reliability]:
    """Estimate pass^k and pass@k, for each k that every scenario has enough trials for."""
    scenarios = Counter(counts)
    if not scenarios:
        return []
    rows = [(*count, many) for count, many in scenarios.items()]
    passed, scored, many = np.array(rows, dtype=float).T
    drawn = np.arange(min(int(scored.min()), most))[:, np.newaxis]

    def chances_all(hits: np.ndarray) -> list[float]:
        # C(hits, k) / C(scored, k) as a running product, since the binomials of a large tally are huge.
        chances = np.cumprod(np.maximum(hits - drawn, 0) / (scored - drawn), axis=0)
        return [fsum(row) / scenarios.total() for row in (chances * many).tolist()]

    pairs = zip(chances_all(passed), chances_all(scored - passed), strict=True)
    return [Reliability(k, every, 1 - none) for k, (every, none) in enumerate(pairs, start=1)]
