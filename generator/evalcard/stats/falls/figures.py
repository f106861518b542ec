"""Test figures that have no scenario of their own to be compared with: a whole run's, or those of new scenarios."""

from collections.abc import Iterator
from math import sqrt
from statistics import fmean

import numpy as np

from evalcard.stats.exact_tests import Floats, fisher_p
from evalcard.stats.falls.alarm import EPSILON, Alarm, Evidence, Smallest
from evalcard.stats.falls.dating import Onset, onset_of_mean
from evalcard.stats.falls.groups import trial_size
from evalcard.stats.falls.limits import (
    BASELINE,
    BUDGET,
    GLARING,
    LEAST_NOISE,
    OPENS,
    SETTLED_AFTER,
    SHORTEST_RECORD,
    SPANS,
    WORTH_WATCHING,
)
from evalcard.stats.falls.window import Window, mean_of, variance_of
from evalcard.stats.group_test import normal_tail, student_tail


def figure_alarms(window: Window, budget: float, smallest: Smallest) -> Iterator[Alarm]:
    """Test one figure a night, in a window of one column."""
    values, found = window.values[window.nights >= 0].tolist(), []
    for span, share in SPANS.items():
        before, since = slice(-span - BASELINE, -span), slice(-span, None)
        if len(values) - span < (SHORTEST_RECORD if window.trials is None else 1):
            break
        level = fmean(values[before])
        depth = level - fmean(values[since])
        # A fall that is already over raises no alarm.
        if min(depth, level - values[-1]) >= max(smallest.at(level) * (1 - EPSILON), depth / 2):
            evidence = _weigh(window.rows(before), window.rows(since), smallest)
            if (is_sure := evidence.confirms(budget * share)) is not None:
                found.append((not is_sure, evidence.p_value, span, evidence))
    if found:
        is_unsure, *_, evidence = min(found)
        onset = onset_of_mean(window, evidence.noise)
        level_before = mean_of(window.baseline(onset.first_bad))
        yield Alarm(np.arange(1), level_before, onset, evidence, not is_unsure, trial=trial_size(window))


def early_alarms(window: Window, smallest: Smallest) -> Iterator[Alarm]:
    """Raise an alarm for a large fall of a figure whose record is too short for `figure_alarms`."""
    *earlier, tonight = window.values[window.nights >= 0].tolist()
    if not 0 < len(earlier) < SETTLED_AFTER:
        return
    level, night = fmean(earlier), int(window.nights[-1, 0])
    least, spread = smallest.at(level), max(earlier) - min(earlier)
    if min(earlier) - tonight >= max(GLARING * least, OPENS * spread) * (1 - EPSILON):
        evidence = Evidence(0, None, level - tonight, max(least, spread / 2), least)
        yield Alarm(np.arange(1), np.array([level]), Onset(night, night, night), evidence, is_sure=False)


def replacement_alarms(
    leavers: Window, arrivals: Window, arrived: int, smallest: Smallest
) -> Iterator[Alarm]:
    """Compare scenarios that arrived, as a group, with those that left on the same night.

    Where the numbers differ, the best arrivals are compared with the worst leavers, since the rest may be additions
    or removals. A leaver with too short a record may have been the worst, and an arrival with no result tonight
    the best.
    """
    records = (leavers.nights >= 0).sum(axis=0)
    has_record = records > 1
    unknown = int((~has_record).sum()) + arrived - arrivals.values.shape[1]
    if (size := min(arrived, len(records)) - unknown) < 1:
        return
    before = leavers.of(has_record).rows(slice(-min(BASELINE, records[has_record].min()), None))
    before = before.of(np.argsort(mean_of(before.values), kind="stable")[:size])
    columns = np.sort(np.argsort(-mean_of(arrivals.values), kind="stable")[:size])
    arrivals = arrivals.of(columns)
    nights, gaps, _ = arrivals.by_night(np.full(size, np.nanmean(before.values)))
    # They may have done well at first, and broken later.
    first = int(nights[np.argmax(np.cumsum(gaps[::-1])[::-1] / np.sqrt(np.arange(len(gaps), 0, -1)))])
    arrivals = arrivals.only(arrivals.nights >= first)
    level, trial = float(np.nanmean(before.values)), trial_size(arrivals)
    if min(level - np.nanmean(arrivals.values), level - arrivals.values[-1].mean()) < smallest.at(level):
        return
    evidence = _weigh(before, arrivals, smallest)._replace(
        scatter=sqrt(variance_of(before.values).mean() / size),
        least_noise=LEAST_NOISE * sqrt(trial) / size if trial else 0,
    )
    is_sure = evidence.confirms(BUDGET)
    # One miss cannot be less likely than one over the length of the record.
    if is_sure or (evidence.p_value <= 2 * WORTH_WATCHING and evidence.depth >= OPENS * evidence.noise):
        onset = Onset(first, first, first)
        yield Alarm(columns, np.full(size, level), onset, evidence, bool(is_sure), trial=trial)


def _weigh(before: Window, since: Window, smallest: Smallest) -> Evidence:
    """Take every value as one observation: Student's t on the values, and Fisher's test on any trials behind them."""
    earlier, later = (side.values[~np.isnan(side.values)] for side in (before, since))
    level = float(earlier.mean())
    scatter = float(earlier.std(ddof=1)) if len(earlier) > 1 else 0.0
    evidence = Evidence(1, None, level - float(later.mean()), scatter, smallest.at(level))
    t = -evidence.depth / (evidence.noise * sqrt(1 / len(earlier) + 1 / len(later)))
    with_drift = student_tail(t, len(earlier) - 1) if len(earlier) > 1 else None
    if before.trials is None or since.trials is None:
        return evidence._replace(p_value=normal_tail(t), p_value_with_drift=with_drift)
    return evidence._replace(
        p_value=fisher_p(*_counts(since.values, since.trials), *_counts(before.values, before.trials)),
        p_value_with_drift=with_drift if len(earlier) >= SETTLED_AFTER else None,
        least_noise=LEAST_NOISE / float(since.trials[-1].mean()),
    )


def _counts(shares: Floats, trials: Floats) -> tuple[int, int]:
    return round(np.nansum(shares * trials)), round(trials.sum())
