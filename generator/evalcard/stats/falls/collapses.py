"""Turn the scores of scenarios that did far worse than usual into passes and misses, so that they can be counted."""

from typing import NamedTuple

import numpy as np

from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.limits import BASELINE, COLLAPSED, COLLAPSED_BY, SHORTEST_RECORD, SMALLEST_SLICE
from evalcard.stats.falls.window import Indexes, Window, mean_of


class Collapses(NamedTuple):
    columns: Indexes
    bars: Floats
    """The pass threshold of each: halfway between its usual score and tonight's."""
    window: Window
    """Of those columns, with 1 for a score above the bar and 0 for any other."""


def collapses(window: Window, scale: float, nights: int) -> Collapses | None:
    """The scenarios that collapsed on each of the last `nights`, beyond any fall that the whole suite shares."""
    values, latest = window.values[-BASELINE - nights : -nights], window.values[-nights:].max(axis=0)
    # A quick way out on most nights. A short record has no mean here, and goes on.
    if (values.mean(axis=0) - latest < 0.75 * COLLAPSED * scale).all():
        return None
    # Differences between nights measure noise even where the level has moved.
    steps = np.diff(values, axis=0)
    known = ~np.isnan(steps)
    has_record = known.sum(axis=0) >= SHORTEST_RECORD - 1
    if not has_record.any():
        return None
    least = max(COLLAPSED_BY * float(np.sqrt(np.mean(steps[known] ** 2) / 2)), COLLAPSED * scale)
    # The median is slow to find, and lies near the mean.
    near = np.flatnonzero(has_record & (mean_of(values) - latest > least / 2))
    if not len(near):
        return None
    usual = np.nanmedian(values[:, near], axis=0)
    shared = np.median((mean_of(values) - latest)[has_record]) if has_record.sum() >= SMALLEST_SLICE else 0
    # Scores that stay low are less often luck, so they need not be as far out.
    is_low = usual - latest[near] - max(shared, 0) > max(least / nights**0.5, COLLAPSED * scale)
    if not is_low.any():
        return None
    columns = near[is_low]
    bars, low = (usual[is_low] + latest[columns]) / 2, window.of(columns)
    is_known = low.nights >= 0
    return Collapses(
        columns,
        bars,
        Window(np.where(is_known, low.values > bars, np.nan), low.nights, is_known.astype(float)),
    )
