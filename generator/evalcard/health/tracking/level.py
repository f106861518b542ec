"""The level of a finding's scenarios before they fell, and their distance from it since."""

from collections.abc import Collection, Sequence
from math import log, sqrt
from statistics import fmean, pstdev

import numpy as np

from evalcard.stats.change_points import gain
from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.alarm import EPSILON, Alarm
from evalcard.stats.falls.limits import (
    BASELINE,
    LONGEST_SPAN,
    OPENS,
    PROOF,
    RERUN_COVERS,
    SETTLED_AFTER,
    SHORTEST_RECORD,
    STANDS,
    STAYS,
)
from evalcard.stats.falls.window import Indexes, Window, find, mean_of


class Level:
    """Follows one finding's gap: the mean distance of its scenarios, as last measured, under their old level."""

    def __init__(self, alarm: Alarm, window: Window, ids: Indexes, names: Sequence[str]) -> None:
        """`window`, `ids` and `names` are of the alarm's scenarios."""
        self.ids, self.names, self.means = ids, names, alarm.level
        # A level from a few nights is itself uncertain, and was likely a lucky one.
        record = float(np.sum(~np.isnan(window.baseline(alarm.onset.first_bad)), axis=0).mean())
        self._doubt = sqrt(1 + OPENS**2 / max(record, 1)) if record else 1
        self._evidence, self._trial = alarm.evidence, alarm.trial
        since = window.only(window.nights >= alarm.onset.first_bad)
        nights, gaps, _ = since.by_night(self.means)
        self.nights: list[int] = nights.tolist()
        self.gaps: list[float] = gaps.tolist()
        self.shortfall = self.means - mean_of(since.values)
        """By scenario, its gap over the latest bad nights."""
        self._first = self.shortfall.copy()
        self._raised_after = len(self.gaps)
        self._last = self.means - window.values[-1]
        self._is_fresh = np.zeros(len(ids), dtype=bool)
        self._has_missed = self._are_misses(self.means - np.nanmin(since.values, axis=0))

    @property
    def later_gaps(self) -> list[float]:
        """The gaps since the alarm. Unlike those that raised it, they were not selected for being low."""
        return self.gaps[self._raised_after :][-BASELINE:]

    @property
    def smallest(self) -> float:
        return self._evidence.smallest

    @property
    def noise(self) -> float:
        """One night's standard deviation. If drift was unknown at the alarm, the nights since then estimate it."""
        is_known = self._evidence.p_value_with_drift is not None or len(self.later_gaps) <= SHORTEST_RECORD
        steps = 0 if is_known else sqrt(np.mean(np.diff(self.later_gaps) ** 2) / 2)
        return max(self._evidence.noise, steps) * self._doubt

    @property
    def has_faded(self) -> bool:
        """Whether its nights, taken together, are too shallow to matter, and so are the very latest."""
        return max(fmean(self.gaps[-BASELINE:]), fmean(self.gaps[-SHORTEST_RECORD:])) < self.bar(STANDS)

    def stays_in(self, scenarios: Collection[str]) -> bool | None:
        """Whether these scenarios were as far down when last measured as when it was raised; None if never since."""
        is_named = np.array([name in scenarios for name in self.names])
        return (
            bool(self._last[is_named].sum() >= STAYS * self._first[is_named].sum())
            if self.later_gaps
            else None
        )

    def hand_over(self, leavers: Indexes, heirs: Indexes, names: Sequence[str]) -> None:
        """Replace scenarios that left with new ones, which are compared with the same level."""
        places = np.flatnonzero(np.isin(self.ids, leavers))[: len(heirs)]
        ids, own = self.ids.copy(), np.array(self.names, dtype=object)
        ids[places], own[places] = heirs[: len(places)], names[: len(places)]
        self.ids, self.names = ids, own.tolist()

    def bar(self, depth: float) -> float:
        """The gap that is so many times the noise, and at least the smallest change."""
        return max(self.smallest, depth * self.noise) * (1 - EPSILON)

    def read(self, night: int, ids: Indexes, values: Floats) -> bool:
        """Record a night, and say whether it gave a new gap.

        That needs half of the scenarios and of the fall measured again.
        """
        places, is_seen = find(self.ids, ids)
        self._last = np.where(is_seen, self.means - values[places], self._last)
        self._is_fresh |= is_seen
        lost = np.maximum(self.shortfall, 0)
        if 2 * self._is_fresh.sum() < len(self.ids) or 2 * lost[self._is_fresh].sum() < lost.sum():
            return False
        self.nights.append(night)
        self.gaps.append(float(self._last.mean()))
        if self.gaps[-1] >= self.bar(STANDS):
            self.shortfall += (self._last - self.shortfall) / min(len(self.gaps), 3)
            self._has_missed |= self._are_misses(self._last)
        self._is_fresh[:] = False
        return True

    def gap_of(self, fresh: dict[int, float]) -> float | None:
        """The gap in reruns; None unless they cover nearly every scenario."""
        gaps = [
            mean - fresh[each]
            for each, mean in zip(self.ids.tolist(), self.means, strict=True)
            if each in fresh
        ]
        return fmean(gaps) if len(gaps) >= RERUN_COVERS * len(self.ids) else None

    def is_back_on(self, night: int) -> bool:
        """Whether that night looked as good as before, though one night may not prove it."""
        if not self.later_gaps or self.nights[-1] != night:
            return False
        return self.gaps[-1] <= self._back_bar(self.gaps[:-1], or_share=1 / 4)

    def first_good_night(self, *, needs_proof: bool = True) -> int | None:
        """The first night of a recovery, if the latest nights are back at the level and beat the bad ones."""
        best, first = 0.0, None
        if needs_proof and self.gaps[-1] > max(self.gaps[-BASELINE:]) / 2:
            return None
        for count in range(1, min(len(self.later_gaps), LONGEST_SPAN if needs_proof else BASELINE) + 1):
            good, bad = self.gaps[-count:], self.gaps[:-count][-BASELINE:]
            if needs_proof and fmean(good) > self._back_bar(bad):
                continue
            if fmean(good) < fmean(bad) and (proof := self._gain(bad, good)) >= max(
                best, needs_proof * (PROOF + log(len(bad)))
            ):
                best, first = proof, self.nights[-count]
        return first

    @property
    def was_sustained(self) -> bool:
        """Whether the first week after the alarm was down too."""
        week = self.gaps[self._raised_after :][:SETTLED_AFTER]
        return len(week) == SETTLED_AFTER and fmean(week) >= self.bar(STANDS)

    def was_down_for(self, nights: int) -> bool:
        """Whether each of so many latest nights was at least half as deep as they were together."""
        latest = self.gaps[-nights:]
        return len(latest) == nights and min(latest) >= fmean(latest) / 2

    def has_lasted(self, depth: float) -> bool:
        """Whether the last week since the alarm averaged this depth, by its own scatter too."""
        week = self.later_gaps[-SETTLED_AFTER + 1 :]
        return len(week) == SETTLED_AFTER - 1 and fmean(week) >= max(self.bar(depth), OPENS * pstdev(week))

    def is_explained_by(self, scenarios: Collection[str]) -> bool:
        """Whether these scenarios hold most of the fall, and the others have not fallen."""
        is_named = np.array([name in scenarios for name in self.names])
        if is_named.all():
            return True
        named, rest = (self.shortfall[part].sum() / len(self.ids) for part in (is_named, ~is_named))
        return bool(named > max(rest, 0) and rest < self.bar(OPENS))

    def _back_bar(self, bad: Sequence[float], or_share: float = 0) -> float:
        depth = fmean(bad[-BASELINE:])
        return min(depth / 2, max(self.bar(STANDS), or_share * depth))

    def _are_misses(self, gaps: Floats) -> np.ndarray:
        return gaps > (self._trial or 0) / 2

    def _gain(self, bad: Sequence[float], good: Sequence[float]) -> float:
        """The log-likelihood ratio of two levels, one for the bad gaps and one for the good, against one level."""
        if self._trial is None:
            noise = max(self.noise, pstdev(bad))
            return ((fmean(bad) - fmean(good)) / noise) ** 2 / (2 / len(bad) + 2 / len(good))
        # A broken scenario passes by luck far more often than the normal curve allows, so misses are counted.
        # A night is taken as the trials of the scenarios that missed, plus enough others to give the usual
        # scatter. `usual` of them miss while all is well, and a gap adds to that.
        per_gap = len(self.ids) / self._trial
        variance = (self._evidence.scatter * per_gap) ** 2
        trials = max(1, self._has_missed.sum()) / self._trial + 4 * variance
        usual = trials * (1 - sqrt(1 - 4 * variance / trials)) / 2

        def counts(gaps: Sequence[float]) -> tuple[Floats, Floats]:
            return np.clip(usual + per_gap * np.array(gaps), 0, trials).sum(), np.array(trials * len(gaps))

        return float(gain(*counts(bad), *counts(good)))
