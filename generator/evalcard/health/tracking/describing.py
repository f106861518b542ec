"""Turn an alarm into a finding: its dates, its figures and the scenarios that moved."""

from collections.abc import Sequence

import numpy as np

from evalcard.health import kinds
from evalcard.health.findings import Finding, Start
from evalcard.health.tracking.level import Level
from evalcard.health.tracking.signal import Raised, Tonight
from evalcard.history.records import RunSummary
from evalcard.history.signals import Night
from evalcard.history.suite import Suite
from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.alarm import Alarm
from evalcard.stats.falls.limits import LEAST_NOISE, MOVED, SPENDING_RISE
from evalcard.stats.falls.window import Indexes, Window, mean_of, variance_of

# Where a fall is spread too thinly to show in single scenarios, this many are listed as examples.
_EXAMPLES = 10


def describe(
    raised: Raised, tonight: Tonight, night: Night, runs: Sequence[RunSummary], suite: Suite
) -> tuple[Finding, Level]:
    """Build the finding and the level for an alarm. `runs` are the track's nights, by number."""
    (kind, alarm, is_rise, label), signal = raised, tonight.signal
    whole = tonight.records if kind.is_single else tonight.window
    whole, sign = (whole.mirrored(), -1) if is_rise else (whole, 1)
    window, ids = whole.of(alarm.columns), signal.ids[alarm.columns]
    names = [suite.signals.names[each] if each >= 0 else "" for each in ids.tolist()]
    level = Level(alarm, window, ids, names)
    finding = Finding(
        kind=kind,
        start=_start(alarm, window, runs),
        noticed_by=night.run,
        label=label,
        measure=signal.measure,
        is_own=signal.is_own,
        is_directed=signal.is_directed,
        is_advisory=kind.budget is not None and not getattr(suite.settings, kind.budget),
        p_value=alarm.evidence.p_value or None,
        reruns=alarm.reruns,
        level=level,
    )
    if signal.run_size is None:
        finding.scenarios, finding.is_broad = _moved(level, alarm, window)
    elif kind is kinds.LATENCY and finding.last_good:
        finding.scenarios = _slowed(suite.signals.night(finding.last_good), night, suite.signals.names)
    if kind.topic == "coverage":
        lost = ids[window.values[-1] == 0]
        finding.scenarios = [suite.signals.names[each] for each in lost.tolist() if each >= 0]
        finding.before, finding.after = signal.values.sum() + len(lost), signal.values.sum()
        finding.losses, finding.is_broad = _losses(lost, night) if signal.kind is kinds.LOST else (), False
    elif kind.is_single:
        finding.before, finding.after = sign * level.means[0], sign * (level.means[0] - level.shortfall[0])
    elif kind in (kinds.REPLACEMENT, kinds.REFERENCE):
        finding.before, finding.after = sign * level.means.mean(), sign * window.values[-1].mean()
        finding.scenarios = _ranked(level) if kind is kinds.REPLACEMENT else finding.scenarios
    else:
        # The figures are the run's own, with every scenario that the test left out.
        shown = whole.of(np.isin(signal.ids, signal.labels[label])) if label else whole
        finding.before = sign * np.nanmean(mean_of(shown.baseline(alarm.onset.first_bad)))
        finding.after = sign * shown.values[-1].mean()
    if kind is kinds.STEADY:
        _count_misses(finding, level, window, alarm)
    finding.before, finding.after = signal.amount(float(finding.before)), signal.amount(float(finding.after))
    return finding, level


def _start(alarm: Alarm, window: Window, runs: Sequence[RunSummary]) -> Start:
    def before(night: int) -> RunSummary | None:
        # A scenario that only a weekly run holds was last good a week ago.
        earlier = window.nights[(window.nights >= 0) & (window.nights < night)]
        return runs[earlier.max()] if len(earlier) else runs[night - 1] if night else None

    first_bad, earliest, latest, _ = alarm.onset
    return Start(runs[first_bad], before(first_bad), runs[earliest], runs[latest], before(earliest))


def _ranked(level: Level, is_listed: np.ndarray | None = None) -> list[str]:
    order = np.argsort(-level.shortfall.round(9), kind="stable")
    return [
        level.names[place] for place in (order if is_listed is None else order[is_listed[order]]).tolist()
    ]


def _moved(level: Level, alarm: Alarm, window: Window) -> tuple[list[str], bool]:
    """The scenarios that fell clearly by their own noise, and whether the fall goes beyond them."""
    variance: Floats = variance_of(window.baseline(alarm.onset.first_bad))
    least = LEAST_NOISE * alarm.trial**0.5 * 0.8 if alarm.trial else np.sqrt(variance.mean())
    has_moved = level.shortfall >= np.maximum(MOVED * np.maximum(np.sqrt(variance), least), level.smallest)
    moved = _ranked(level, has_moved | (len(level.ids) == 1))
    if moved and level.is_explained_by(set(moved)):
        return moved, False
    return list(dict.fromkeys([*moved, *_ranked(level, level.shortfall > 0)[:_EXAMPLES]])), True


def _slowed(before: Night, after: Night, names: Sequence[str]) -> list[str]:
    """The scenarios that took longer by more than a step that matters, most first."""
    ids, old, new = np.intersect1d(before.ids, after.ids, return_indices=True)
    gains = after.latency[new] - before.latency[old]
    order = np.argsort(-gains, kind="stable")
    return [
        names[each] for each in ids[order[(gains > 2 * SPENDING_RISE * before.latency[old])[order]]].tolist()
    ]


def _count_misses(finding: Finding, level: Level, window: Window, alarm: Alarm) -> None:
    """Describe a fall of the steady scenarios by how many failed tonight, if those explain it."""
    failed = _ranked(level, window.values[-1] <= 0.5)
    if not level.is_explained_by(set(failed)):
        finding.kind = kinds.SUITE
        return
    before = window.baseline(alarm.onset.first_bad)
    finding.scenarios, finding.is_broad = failed, False
    finding.expected_misses = float(mean_of(np.where(np.isnan(before), np.nan, before <= 0.5)).sum())


def _losses(lost: Indexes, night: Night) -> list[str]:
    is_lost = np.isin(night.ids, lost)
    ways = {
        "counted": night.is_counted,
        "erroring": night.is_erroring,
        "skipped": night.is_skipped,
        "ungated": night.is_ungated,
    }
    absent = [] if np.isin(lost, night.ids).all() else ["absent"]
    return [*absent, *(way for way, holds in ways.items() if holds[is_lost].any())]
