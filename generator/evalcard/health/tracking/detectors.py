"""Apply the stateless tests of stats/falls to a signal, and say which kind of finding each alarm would be."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from evalcard.health import kinds
from evalcard.health.tracking.signal import Raised, Rerun, Tonight
from evalcard.stats.falls.alarm import Alarm, Evidence
from evalcard.stats.falls.collapses import collapses
from evalcard.stats.falls.dating import Onset
from evalcard.stats.falls.figures import early_alarms, figure_alarms, replacement_alarms
from evalcard.stats.falls.groups import STEADY_ONES, WHOLE, Drift, GroupTests, Labels, against_reference
from evalcard.stats.falls.limits import (
    LEAST_NOISE,
    MANY_LOST,
    PATIENCE,
    RISE_RARER,
    SHORTEST_RECORD,
    SMALLEST_SLICE,
    SPANS,
    WORN,
)
from evalcard.stats.falls.singles import Counts, SingleTests
from evalcard.stats.falls.window import Indexes, Mask, Window, find, mean_of


def of_groups(tonight: Tonight) -> Iterator[Raised]:
    """Test the whole suite for a fall and, for answers, test its steady scenarios and labels, and for a rise."""
    signal, past = tonight.signal, tonight.past
    if not len(columns := _gated_columns(tonight)):
        return
    window = tonight.window.of(columns) if len(columns) < len(signal.ids) else tonight.window
    is_of_answers = signal.kind.topic == "answers"
    labels = _labels(signal.labels, signal.ids[columns])
    tests = GroupTests(window, labels, with_steady=is_of_answers and signal.trials is not None)
    past.note_moves(int(window.nights[-1, 0]), tests.moves())

    def drift(group: str, span: int) -> Drift | None:
        # What moves the whole suite moves each part, though a small part's own nights may not show it.
        found = (past.drift(name, before=int(window.nights[-span].max())) for name in {WHOLE, group})
        return max(filter(None, found), default=None)

    for alarm in tests.falls(signal.budget, signal.smallest, drift):
        label = alarm.group if labels and alarm.group in labels.names else None
        kind = kinds.STEADY if alarm.group == STEADY_ONES else signal.kind
        kind = kinds.LABEL if label else kinds.DECLINE if alarm.onset.is_slow and is_of_answers else kind
        yield Raised(kind, _among(alarm, columns), label=label)
    for alarm in (
        tests.rise(signal.budget / (RISE_RARER if signal.is_directed else 1), signal.smallest, drift)
        if is_of_answers
        else ()
    ):
        yield Raised(signal.kind, _among(alarm, columns), is_rise=True)


def of_counts(tonight: Tonight) -> Iterator[Raised | Rerun]:
    """Test each scenario's passes, or the runs in which it counted."""
    signal = tonight.signal
    tests = SingleTests(tonight.records, signal.smallest, len(signal.ids))
    kind = kinds.SCENARIO if signal.kind.topic == "answers" else kinds.LOST_ONE
    yield from (Raised(kind, alarm, not is_fall) for alarm, is_fall in tests.changes(tonight.in_broad_fall))
    if kind is kinds.SCENARIO:
        yield from (Raised(kind, alarm) for alarm in tests.streaks())
        ids = signal.ids.tolist() if signal.reruns else []
        fresh = {
            n: Counts(round(r.mean * r.trials), r.trials)
            for n, each in enumerate(ids)
            if (r := signal.reruns.get(each))
        }
        yield from _rerun(tests, fresh, kind)


def of_collapses(tonight: Tonight, nights: int = SHORTEST_RECORD) -> Iterator[Raised | Rerun]:
    """Test each scenario whose score has been far under its usual one for `nights` nights."""
    signal, window = tonight.signal, tonight.records
    if (found := collapses(window, signal.scale, nights)) is None:
        return
    tests, fresh = SingleTests(found.window, signal.smallest, len(signal.ids)), {}
    for place, (column, bar) in enumerate(zip(found.columns.tolist(), found.bars.tolist(), strict=True)):
        if each := signal.reruns.get(int(signal.ids[column])):
            # Every rerun must miss, since single trials scatter more than a night's mean of several.
            best = max(signal.sign * each.lowest, signal.sign * each.highest)
            passed = each.trials if signal.sign * each.median > bar else each.trials // 2 * (best > bar)
            fresh[place] = Counts(passed, each.trials)
    lasting = (
        Raised(kinds.COLLAPSE, a)
        for a, is_fall in tests.changes(tonight.in_broad_fall[found.columns])
        if is_fall
    )
    for outcome in _rerun(tests, fresh, kinds.COLLAPSE) if nights == 1 else lasting:
        if isinstance(outcome, Rerun):
            yield outcome._replace(column=int(found.columns[outcome.column]))
        else:
            yield outcome._replace(alarm=_as_score(_among(outcome.alarm, found.columns), window))


def of_tonights_collapses(tonight: Tonight) -> Iterator[Raised | Rerun]:
    """Test one night's collapsed scores by their reruns, since one score may be a judge's slip."""
    return of_collapses(tonight, nights=1)


def of_replacements(tonight: Tonight) -> Iterator[Raised]:
    signal = tonight.signal
    for arrivals, leavers in signal.swaps:
        columns = _gated_columns(tonight)
        columns = columns[np.isin(signal.ids[columns], arrivals)]
        before, since = tonight.past.window(leavers), tonight.window.of(columns)
        for alarm in replacement_alarms(before, since, len(arrivals), signal.smallest):
            yield Raised(kinds.REPLACEMENT, _among(alarm, columns))


def of_reference(tonight: Tonight) -> Iterator[Raised]:
    signal, window = tonight.signal, tonight.window
    # While a fall is open, the suite is known to be under its reference.
    if signal.reference is None or window is not tonight.records:
        return
    (ids, values), first_night = signal.reference
    _, own, pinned = np.intersect1d(signal.ids[columns := _gated_columns(tonight)], ids, return_indices=True)
    since = window.of(columns := columns[own])
    drift = tonight.past.drift(WHOLE, before=int(window.nights[-1, 0]))
    budget = signal.budget * min(SPANS.values())
    for alarm in against_reference(
        since.only(since.nights >= first_night), values[pinned], budget, signal.smallest, drift
    ):
        yield Raised(kinds.REFERENCE, _among(alarm, columns))


def of_figure(tonight: Tonight) -> Iterator[Raised]:
    """Test a figure of the whole run."""
    signal, window = tonight.signal, tonight.window
    for is_rise in (False, True) if signal.kind.topic == "answers" else (False,):
        for alarm in figure_alarms(window.mirrored() if is_rise else window, signal.budget, signal.smallest):
            yield Raised(signal.kind, alarm, is_rise)


def of_early_figure(tonight: Tonight) -> Iterator[Raised]:
    """Test a run's own metric for a large fall in its first runs, when it has no scenarios to show one."""
    signal, window = tonight.signal, tonight.window
    for is_rise in (False,) if signal.is_directed else (False, True):
        for alarm in early_alarms(window.mirrored() if is_rise else window, signal.smallest):
            # A move of unknown direction is watched only if it is sure, and is never confirmed.
            yield Raised(signal.kind, alarm._replace(is_sure=not signal.is_directed), is_rise)


def of_absences(tonight: Tonight) -> Iterator[Raised]:
    """Test whether too large a share of scenarios, or of their scores, is overdue. No p-value applies."""
    signal, away = tonight.signal, _nights_lost(tonight.window)
    weights = np.where(away >= signal.patience, signal.weights, 0)
    size = weights.sum() + signal.values.sum()
    # By how many nights ago they left. A partial run's loss is seen only once it has lasted.
    together = np.bincount(away, weights)[: PATIENCE + 1]
    if together.max() > signal.smallest.amount * size:
        yield _loss(signal.kind, tonight, away, away == together.argmax(), signal.smallest.amount * size)
    elif weights.sum() > max(WORN, signal.smallest.amount) * size:
        kind = kinds.WORN if signal.kind is kinds.LOST else signal.kind
        yield _loss(kind, tonight, away, weights > 0, signal.smallest.amount * size)


def of_lapses(tonight: Tonight) -> Iterator[Raised]:
    """Report errors, skips or ungating in a suite where those do not come and go, and so are not chance."""
    signal, away = tonight.signal, _nights_lost(tonight.window)
    if (np.diff(tonight.window.values, axis=0) > 0).any() or not away.any():
        return
    is_many = np.count_nonzero(away >= signal.patience) > MANY_LOST * len(away)
    if is_many or away.max() >= PATIENCE:
        yield _loss(signal.kind, tonight, away, away >= (signal.patience if is_many else PATIENCE), 0)
    # One error on one night is an ordinary fault of a provider.
    elif away.sum() >= min(signal.patience, 2):
        yield _loss(signal.kind, tonight, away, away > 0, 0, is_sure=False)


def _nights_lost(window: Window) -> Indexes:
    """Count each scenario's latest nights in a row with a 0; none if it never had a 1, as in an open loss."""
    away = np.logical_and.accumulate(window.values[::-1] == 0, axis=0).sum(axis=0)
    return np.where(away < (window.nights >= 0).sum(axis=0), away, 0)


def _loss(
    kind: kinds.Kind, tonight: Tonight, away: Indexes, is_lost: Mask, allowed: float, *, is_sure: bool = True
) -> Raised:
    """Build a coverage alarm, which ends once no more than `allowed` of its scenarios, and under half, are lost."""
    columns = np.flatnonzero(is_lost)
    first = int(tonight.window.nights[-away[columns], columns].min())
    smallest = min(max(allowed, 0.5) / len(columns), 0.5)
    onset, evidence = Onset(first, first, first, kind.is_slow), Evidence(0, 0, 1, 0, smallest)
    return Raised(kind, Alarm(columns, np.ones(len(columns)), onset, evidence, is_sure))


def _gated_columns(tonight: Tonight) -> Indexes:
    """The columns that count in a group: the gated ones, or all if none is gated."""
    is_gated = tonight.signal.is_gated
    return np.flatnonzero(
        ~tonight.has_own_finding & (True if is_gated is None or not is_gated.any() else is_gated)
    )


def _labels(labels: Mapping[str, Sequence[int]], ids: Indexes) -> Labels | None:
    if not (large := {name: own for name, own in labels.items() if len(own) >= SMALLEST_SLICE}):
        return None
    labelled = np.concatenate(list(large.values()))
    rows = np.repeat(np.arange(len(large)), list(map(len, large.values())))
    places, is_here = find(labelled, ids)
    members = np.zeros((len(large), len(ids)), dtype=bool)
    members[rows[is_here], places[is_here]] = True
    return Labels(list(large), members)


def _rerun(tests: SingleTests, fresh: dict[int, Counts], kind: kinds.Kind) -> Iterator[Raised | Rerun]:
    for column, alarm in tests.rechecked(fresh):
        yield Raised(kind, alarm) if alarm else Rerun(column, 0)
    yield from (
        Rerun(each.column, tests.reruns_wanted(each)) for each in tests.suspects if each.column not in fresh
    )


def _among(alarm: Alarm, columns: Indexes) -> Alarm:
    return alarm._replace(columns=columns[alarm.columns])


def _as_score(alarm: Alarm, window: Window) -> Alarm:
    """Restate an alarm about passes and misses in the score's own unit, with the collapse as one miss."""
    own = window.of(alarm.columns)
    before, since = own.baseline(alarm.onset.first_bad), own.only(own.nights >= alarm.onset.first_bad).values
    depth = float(np.nanmean(before) - np.nanmean(since))
    scatter = min(float(np.nanstd(before)), LEAST_NOISE * depth)
    evidence = alarm.evidence._replace(depth=depth, scatter=scatter, least_noise=LEAST_NOISE * depth)
    return alarm._replace(level=mean_of(before), evidence=evidence, trial=depth)
