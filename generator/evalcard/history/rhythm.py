"""How often a candidate runs, so that a dead job or a takeover is noticed with no configuration."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from evalcard.history.records import RunSummary

STALE_AFTER_RUNS, RETIRED_AFTER_RUNS = 3, 10
SAME_NIGHT = timedelta(days=1)
"""Candidates whose runs lie this close are running side by side."""

_FEWEST_GAPS, _RECENT_GAPS = 4, 14
_FEWEST_FOR_TURNS = 3
# Runs closer than this belong to one job, which was perhaps started again.
_SAME_JOB = timedelta(hours=3)
_REGULAR_SHARE = 0.6


class Rhythm(NamedTuple):
    usual: timedelta
    pause: timedelta
    """The longest gap that comes round again, such as a weekend."""

    def after_missing(self, runs: int) -> timedelta:
        """The age at which it has missed this many runs. A job never starts at quite the same minute."""
        return self.pause + (runs - 1.1) * self.usual

    def is_due(self, age: timedelta) -> bool:
        """Whether it is about time for its next run."""
        return age >= 0.9 * self.usual

    def has_missed(self, age: timedelta) -> bool:
        """Whether its next run should surely have come."""
        return age > self.pause + self.usual / 2

    def is_same_turn(self, gap: timedelta) -> bool:
        return gap < min(_SAME_JOB, self.usual / 2)


def rhythm(runs: Sequence[RunSummary]) -> Rhythm | None:
    """Estimate how often these runs come; None unless the recent ones came regularly."""
    gaps: list[timedelta] = []
    for later, earlier in pairwise(reversed(runs)):
        gaps += [gap] if (gap := later.run_at - earlier.run_at) >= _SAME_JOB else []
        if len(gaps) == _RECENT_GAPS:
            break
    if len(gaps) < _FEWEST_GAPS:
        return None
    usual = median_low(gaps)
    is_regular = sum(abs(gap - usual) <= usual / 4 for gap in gaps) >= _REGULAR_SHARE * len(gaps)
    pause = sorted(gaps)[-2]
    return Rhythm(usual, pause if pause > 1.25 * usual else usual) if is_regular else None


def turns(runs: Sequence[RunSummary]) -> Rhythm | None:
    """The runs' rhythm or, for irregular runs such as one for each commit, their median and longest gaps."""
    if (regular := rhythm(runs)) or len(runs) < _FEWEST_FOR_TURNS:
        return regular
    gaps = [later.run_at - earlier.run_at for earlier, later in pairwise(runs[-_RECENT_GAPS - 1 :])]
    return Rhythm(median_low(gaps), max(gaps)) if median_low(gaps) else None
