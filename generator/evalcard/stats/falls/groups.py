"""Test groups of scenarios: the whole suite, its steady scenarios and each label."""

from collections.abc import Callable, Iterator, Sequence
from math import fsum, sqrt
from statistics import median
from typing import NamedTuple

import numpy as np

from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.alarm import EPSILON, Alarm, Evidence, Smallest
from evalcard.stats.falls.dating import Onset, onset_of_mean
from evalcard.stats.falls.limits import (
    APART,
    BASELINE,
    DRIFTING,
    LEAST_NOISE,
    LONGEST_SPAN,
    SETTLED_AFTER,
    SHORTEST_RECORD,
    SMALLEST_SLICE,
    SPANS,
    STEADY,
    STILL_DOWN,
    WILD,
)
from evalcard.stats.falls.window import Mask, Window, mean_of, variance_of
from evalcard.stats.group_test import MEDIAN_SQUARE, lower_tail, student_tail

WHOLE, STEADY_ONES = "all", "steady"
NO_MOVES = {WHOLE: [0.0, 0.0]}

# No test has a budget that a smaller z-score could meet, and the exact chance is slow to work out.
_LEAST_Z = 2.4
_ROWS = BASELINE + LONGEST_SPAN
_SPANS = np.array(list(SPANS))[:, None]
_AGES = np.arange(_ROWS)[::-1]
# A row for the latest nights of each span, then one for the baseline of each.
_PARTS = np.vstack((_AGES < _SPANS, (_AGES >= _SPANS) & (_AGES < _SPANS + BASELINE))) * 1.0


class Labels(NamedTuple):
    names: Sequence[str]
    members: Mask
    """A row for each label and a column for each scenario."""


class Drift(NamedTuple):
    ratio: float
    """How many times more a group's sum varies between nights than its scenarios explain; at least 1."""
    nights: int


DriftOf = Callable[[str, int], Drift | None]
"""Gives a group's drift, leaving out this many of the latest nights."""


def drift_in(moves: Sequence[Sequence[float]]) -> Drift | None:
    """Estimate drift from a row for each night: the square of a group's summed move, and its summed squares."""
    if len(moves) < SETTLED_AFTER - 1:
        return None
    together, apart = zip(*moves, strict=True)
    bar = WILD**2 * max(median(together) / MEDIAN_SQUARE, median(apart))
    together, apart = zip(*(each for each in moves if each[0] <= bar), strict=True)
    return Drift(max(1.0, fsum(together) / fsum(apart)) if any(apart) else 1.0, len(apart))


def weigh(
    before: Floats, since: Floats, drift: Drift | None, smallest: Smallest, trial: float | None
) -> Evidence:
    """Compare a group's latest values with its earlier ones. Every column needs a value on both sides."""
    level, size = mean_of(before), before.shape[1]
    depth = float((level - mean_of(since)).mean())
    earlier, later = (np.sum(~np.isnan(side), axis=0) for side in (before, since))
    # A short record shows no scatter of its own, so the latest nights lend theirs, fall and all.
    variance = np.where(
        earlier > SHORTEST_RECORD, variance_of(before), variance_of(np.vstack((before, since)))
    )
    ratio = drift.ratio if drift else 1.0
    p_value_with_drift = drift and 0.0
    if drift and ratio > DRIFTING:
        # Drift may last for weeks, so more nights do not average it away.
        error = sqrt((variance * (1 / later + ratio / earlier + ratio - 1)).sum()) / size
        p_value_with_drift = student_tail(-depth / max(error, EPSILON), drift.nights)
    return Evidence(
        p_value=lower_tail(before, since),
        p_value_with_drift=p_value_with_drift,
        depth=depth,
        scatter=sqrt(ratio * variance.sum()) / size,
        smallest=smallest.at(float(level.mean())),
        least_noise=LEAST_NOISE * sqrt(trial) / size if trial else 0,
    )


def trial_size(window: Window) -> float | None:
    """How far one miss lowers a scenario's value; None unless the values are shares of trials."""
    return None if window.trials is None else float(1 / window.trials[-1].mean())


class _Found(NamedTuple):
    group: int
    span: int
    members: Mask
    evidence: Evidence
    is_sure: bool


class GroupTests:
    """One night's tests of one measure, over every span."""

    def __init__(self, window: Window, labels: Labels | None, *, with_steady: bool) -> None:
        self._window = window
        values = window.values[-_ROWS:]
        known = ~np.isnan(values)
        # Measured from tonight's value, so that a scenario which never moves gives exactly zero.
        moves = np.where(known, values - values[-1], 0)
        counts, sums, squares = (
            (_PARTS @ side).reshape(2, len(SPANS), -1) for side in (known, moves, moves * moves)
        )
        self._is_compared = counts[1] > 0
        later, earlier = counts[0], np.maximum(counts[1], 1)
        self._gaps = (sums[1] / earlier - sums[0] / later) * self._is_compared
        self._tonight = sums[1] / earlier
        total, size = sums[0] + sums[1], later + earlier
        spread = (squares[0] + squares[1] - total * total / size) / (size - 1)
        self._variances = spread * (1 / later + 1 / earlier) * self._is_compared
        self._names, rows = [WHOLE], [np.ones((1, values.shape[1]), dtype=bool)]
        if with_steady:
            # Tonight counts towards being steady, or choosing the group would bias its test.
            self._names.append(STEADY_ONES)
            rows.append((values[-1] + total[0] / size[0] >= STEADY)[None])
        self._broad = len(self._names)
        if labels:
            self._names += labels.names
            rows.append(labels.members)
        self._members = np.concatenate(rows)

    def moves(self) -> dict[str, list[float]]:
        """By group, tonight's row for `drift_in`."""
        sums = self._members @ np.stack((self._gaps[0], self._gaps[0] ** 2, self._is_compared[0]), axis=1)
        rows = zip(self._names, sums.tolist(), strict=True)
        return {name: [together**2, apart] for name, (together, apart, size) in rows if size}

    def falls(self, budget: float, smallest: Smallest, drift: DriftOf) -> Iterator[Alarm]:
        """Yield an alarm for each label that fell further than the rest, then for whatever fall is left."""
        rest = np.ones(self._members.shape[1], dtype=bool)
        while found := self._weighed(self._members & rest, 1, budget, smallest, drift):
            found = [each for each in found if each.is_sure == found[0].is_sure]
            labels = (each for each in found if each.group >= self._broad and self._is_apart(each, rest))
            if (label := next(labels, None)) is None:
                yield from self._alarm(
                    next((each for each in found if each.group < self._broad), found[0]), 1
                )
                return
            yield from self._alarm(label, 1)
            rest &= ~self._members[label.group]

    def rise(self, budget: float, smallest: Smallest, drift: DriftOf) -> Iterator[Alarm]:
        """Test the whole suite for a rise. The alarm describes the mirrored window."""
        for found in self._weighed(self._members[:1], -1, budget, smallest, drift)[:1]:
            yield from self._alarm(found, -1)

    def _weighed(
        self, groups: Mask, sign: int, budget: float, smallest: Smallest, drift: DriftOf
    ) -> list[_Found]:
        """The groups and spans that raise an alarm, the surest first."""
        gaps, variances = groups @ (sign * self._gaps.T), groups @ self._variances.T
        is_low = gaps > _LEAST_Z * np.sqrt(np.maximum(variances, 0))
        if not is_low.any():
            return []
        sizes = groups.sum(axis=1)
        is_label = np.arange(len(groups)) >= self._broad
        is_tested = ~is_label | ((sizes >= SMALLEST_SLICE) & (sizes < sizes[0]))
        labels = int((is_tested & is_label).sum())
        shares = np.where(is_label, 1 / max(labels, 1), 1) / (min(len(groups), self._broad) + bool(labels))
        # A fall that is already over raises no alarm.
        is_low &= is_tested[:, None] & (groups @ (sign * self._tonight.T) > STILL_DOWN * gaps)
        values, found = sign * self._window.values, []
        for group, place in np.argwhere(is_low).tolist():
            span, members = list(SPANS)[place], groups[group] & self._is_compared[place]
            before, since = values[-span - BASELINE : -span, members], values[-span:, members]
            if gaps[group, place] < smallest.amount * (1 - EPSILON) * members.sum():
                continue
            evidence = weigh(
                before, since, drift(self._names[group], span), smallest, trial_size(self._window)
            )
            if (is_sure := evidence.confirms(budget * shares[group] * SPANS[span])) is not None:
                found.append(_Found(group, place, members, evidence, is_sure))
        return sorted(found, key=lambda each: (not each.is_sure, each.evidence.p_value))

    def _is_apart(self, label: _Found, rest: Mask) -> bool:
        gaps, compared = self._gaps[label.span], rest & self._is_compared[label.span]
        inside, outside = gaps[label.members], gaps[compared & ~label.members]
        if not len(outside):
            return False
        error = gaps[compared].std(ddof=1) * sqrt(1 / len(inside) + 1 / len(outside))
        return bool(inside.mean() >= max(APART * outside.mean(), outside.mean() + APART * error))

    def _alarm(self, found: _Found, sign: int) -> Iterator[Alarm]:
        window = self._window if sign > 0 else self._window.mirrored()
        onset = onset_of_mean(window.rows(slice(-_ROWS, None)).of(found.members), found.evidence.noise)
        level = mean_of(window.baseline(onset.first_bad))
        if len(columns := np.flatnonzero(found.members & ~np.isnan(level))):
            name, trial = self._names[found.group], trial_size(window)
            yield Alarm(columns, level[columns], onset, found.evidence, found.is_sure, name, trial)


def against_reference(
    window: Window, reference: Floats, budget: float, smallest: Smallest, drift: Drift | None
) -> Iterator[Alarm]:
    """Test whether the window's last week is clearly worse than a pinned run, which finds any decline however slow."""
    columns = np.flatnonzero(~np.isnan(reference))
    pinned, since = reference[columns], window.values[-SETTLED_AFTER:, columns]
    if len(columns) and (pinned - since[-1]).mean() >= smallest.at(float(pinned.mean())):
        evidence = weigh(pinned[None], since, drift, smallest, trial_size(window))
        if evidence.confirms(budget):
            nights = window.nights[-SETTLED_AFTER:, columns]
            first = int(nights[nights >= 0].min())
            onset = Onset(first, first, int(nights.max()), is_slow=True)
            yield Alarm(columns, pinned, onset, evidence, is_sure=True, trial=trial_size(window))
