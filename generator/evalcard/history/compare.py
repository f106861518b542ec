"""Compare two pools of runs on the scenarios that both scored, paired by scenario and allowing for drift."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from evalcard.history.changes import Change, changed_settings
from evalcard.history.differences import Shift
from evalcard.history.pools import COST, LATENCY, PASSES, Pool, Quantity, Sample, Tally
from evalcard.history.records import RunSummary, ScenarioResult
from evalcard.history.suite import Suite
from evalcard.history.track import Track
from evalcard.stats import paired
from evalcard.stats.drift import PeriodNoise, drift
from evalcard.stats.falls.alarm import EPSILON, Smallest
from evalcard.stats.paired import Paired
from evalcard.stats.rates import Interval

Pair = tuple[ScenarioResult, ScenarioResult]
"""The baseline's result and the other run's."""


Obstacle = Literal["Too many errors", "Judged differently"]
"""Why a difference, however clear, names no winner."""


class Measured(NamedTuple):
    shift: Shift
    p: float
    """Adjusted for the number of measures tested."""
    obstacle: Obstacle | None = None

    @property
    def gain(self) -> int:
        """1 if it is clearly better, -1 if it is clearly worse, and otherwise 0."""
        if self.p > paired.ALPHA or self.obstacle:
            return 0
        return self.shift.direction * (1 if self.shift.after > self.shift.before else -1)


class MetricGap(NamedTuple):
    """A whole-run metric on both sides. It has no scenarios to pair, so it is not tested."""

    name: str
    before: float
    after: float
    lead: int | None
    """1 if it is better by at least the smallest change, -1 if it is worse, and None if its direction is unknown."""


class LeftOut(NamedTuple):
    """How many scenarios could not be paired, by reason."""

    only_before: int
    only_after: int
    redefined: int


@dataclass(frozen=True)
class Comparison:
    before: Pool
    """The baseline."""
    after: Pool
    pairs: list[tuple[Tally, Tally]]
    left_out: LeftOut
    test: Paired | None
    """The paired test of passes; None when the two share no scored scenario."""
    measures: list[Measured]
    gaps: list[MetricGap]

    @property
    def is_too_few(self) -> bool:
        moved = (len(each.shift.moves) for each in self.measures if each.shift.direction)
        return max([len(self.differing), *moved]) < paired.FEWEST_TO_TELL

    @property
    def gains(self) -> set[int]:
        """1 if `after` is clearly better in passes or in some measure, and -1 if it is clearly worse."""
        return {each.gain for each in self.measures if each.gain} | {self._gain_in_passes} - {0}

    @property
    def _gain_in_passes(self) -> int:
        return (1 if self.test.difference > 0 else -1) if self.test and self.test.p <= paired.ALPHA else 0

    @property
    def obstacle(self) -> Obstacle | None:
        """What keeps a side that is clearly ahead from winning."""
        if self._gain_in_passes:
            return _obstacle(self.before, self.after, self._gain_in_passes)
        return next(
            (
                each.obstacle
                for each in self.measures
                if each.p <= paired.ALPHA and each.shift.direction and each.obstacle
            ),
            None,
        )

    @property
    def winner(self) -> Pool | None:
        """The side that is clearly better in passes or, failing that, in measures that agree."""
        return (
            None
            if self.obstacle
            else {1: self.after, -1: self.before}.get(self._gain_in_passes or sum(self.gains))
        )

    @property
    def rates(self) -> list[float | None]:
        """Each side's share of trials passed, with every shared scenario weighing the same."""
        sides = zip(*self.pairs, strict=True)
        rates = (fmean(each.trials_passed / each.trials_scored for each in side) for side in sides)
        return list(rates) if self.pairs else [None, None]

    @property
    def differing(self) -> list[tuple[Tally, Tally]]:
        """The pairs whose pass rates differ, the largest loss first."""
        return sorted((pair for pair in self.pairs if difference(pair)), key=difference)

    @property
    def spending(self) -> dict[Quantity, Measured]:
        """The differences in cost and latency, which do not affect the winner."""
        return {each: found for each in (COST, LATENCY) if (found := measured(self.before, self.after, each))}

    @property
    def settings(self) -> list[Change]:
        """The settings that differ between the last run of each."""
        found = changed_settings(self.before.latest, self.after.latest)
        return [each for each in found if each.name != "candidate"]


def difference(pair: Pair | tuple[Tally, Tally]) -> float:
    before, after = pair
    return after.trials_passed / after.trials_scored - before.trials_passed / before.trials_scored


def scored_by_both(suite: Suite, baseline: RunSummary, run: RunSummary) -> list[Pair]:
    theirs = suite.results[baseline.run_id]
    return [
        (theirs[name], result)
        for name, result in suite.results[run.run_id].items()
        if result.trials_scored and name in theirs and theirs[name].trials_scored
    ]


def compare(before: Pool, after: Pool) -> Comparison:
    old, new = _shared(before, after, PASSES)
    pairs = list(zip(before.tallies(old), after.tallies(new), strict=True))
    test = _test(list(map(difference, pairs)), drift(old.cells, new.cells)) if pairs else None
    names = before.measures & after.measures
    quantities = [
        Quantity("metric", name)
        for name in names
        if not (before.repeats_passes(name) and after.repeats_passes(name))
    ]
    found = list(filter(None, (measured(before, after, each) for each in quantities)))
    found.sort(key=lambda each: each.shift.rank)
    tests = max(1, bool(test) + sum(bool(each.shift.direction) for each in found))
    measures = [each._replace(p=min(1, tests * each.p)) for each in found]
    left_out = _left_out(before, after, [PASSES, *quantities])
    return Comparison(before, after, pairs, left_out, test, measures, list(_gaps(before, after)))


def measured(before: Pool, after: Pool, quantity: Quantity) -> Measured | None:
    """Compare the pools in one quantity; None if no scenario has it in both."""
    old, new = _shared(before, after, quantity)
    if not len(old.values):
        return None
    suite, theirs, ours = before.suite, before.means(old), after.means(new)
    directions = {"passes": 1, "metric": suite.config.direction(suite.name, quantity.name)}
    values = {name: (theirs[name], value) for name, value in ours.items()}
    shift = Shift(quantity.name, directions.get(quantity.kind, -1), values)
    by_runs = drift(old.cells, new.cells).p(shift.after - shift.before)
    obstacle = _obstacle(before, after, shift.direction * (shift.after - shift.before))
    is_moot = obstacle == "Judged differently" and quantity in (COST, LATENCY)
    return Measured(
        shift, max(paired.shift_p(list(shift.moves.values())), by_runs), None if is_moot else obstacle
    )


def _obstacle(before: Pool, after: Pool, lead: float) -> Obstacle | None:
    """`lead` is positive where `after` is ahead."""
    if (after if lead > 0 else before).has_widespread_errors:
        return "Too many errors"
    return (
        "Judged differently" if len({run.judge for run in (*before.runs, *after.runs)} - {None}) > 1 else None
    )


def _shared(before: Pool, after: Pool, quantity: Quantity) -> tuple[Sample, Sample]:
    """The scenarios that both have, in the version that both ended with."""
    (old, was), (new, now) = (each.sample(quantity).in_last_versions() for each in (before, after))
    size = min(len(was), len(now))
    redefined = np.flatnonzero((was[:size] != now[:size]) & (was[:size] > 0) & (now[:size] > 0))
    old = old.where(~np.isin(old.scenarios, redefined))
    return old.where(np.isin(old.scenarios, new.scenarios)), new.where(np.isin(new.scenarios, old.scenarios))


def _test(differences: Sequence[float], by_runs: PeriodNoise) -> Paired:
    """Run the paired test of passes, and widen its p-value and interval to allow for drift between runs."""
    test = paired.paired_test(differences)
    if not by_runs.error:
        return test
    mean, (low, high) = fmean(differences), test.interval
    return test._replace(
        p=max(paired.shift_p(differences), by_runs.p(mean)),
        interval=Interval(max(-1, min(low, mean - by_runs.margin)), min(1, max(high, mean + by_runs.margin))),
    )


def _left_out(before: Pool, after: Pool, quantities: Sequence[Quantity]) -> LeftOut:
    redefined: set[int] = set()
    for each in quantities:
        both = np.intersect1d(before.sample(each).scenarios, after.sample(each).scenarios)
        redefined.update(np.setdiff1d(both, _shared(before, after, each)[0].scenarios).tolist())
    shared = len(np.intersect1d(before.scenarios, after.scenarios))
    return LeftOut(len(before.scenarios) - shared, len(after.scenarios) - shared, len(redefined))


def _gaps(first: Pool, second: Pool) -> Iterator[MetricGap]:
    suite, config = first.suite.name, first.suite.config
    for name in sorted(first.own_metrics.keys() & second.own_metrics.keys()):
        before, after = first.own_metrics[name], second.own_metrics[name]
        smallest = Smallest(config.smallest_change(suite, name, max(1, abs(before)))).at(before)
        move = (1 if after > before else -1) * (abs(after - before) >= smallest * (1 - EPSILON))
        direction = config.direction(suite, name)
        yield MetricGap(name, before, after, direction * move if direction else None)


def adjusted(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Adjust the comparisons' p-values for their number."""
    ps = iter(paired.holm([each.test.p for each in comparisons if each.test]))
    return [
        replace(
            each,
            test=each.test and each.test._replace(p=next(ps)),
            measures=[own._replace(p=min(1, own.p * len(comparisons))) for own in each.measures],
        )
        for each in comparisons
    ]


def newest_scored(suite: Suite) -> dict[str, RunSummary]:
    """Each candidate's newest run that scored something, counts as evidence and is no retry."""
    usable = (run for run in suite.runs if run.evidence and not (run.is_outage or run.is_extra))
    return dict(sorted({run.candidate: run for run in usable}.items()))


def against_reference(suite: Suite, track: Track, pinned: RunSummary) -> Comparison | None:
    """Compare the pinned run with the track's last run whose misses are not an outage's errors."""
    errors_count = suite.settings.errors == "fail"
    usable = (
        run
        for run in reversed(track.detailed)
        if not (run.is_outage or run.is_extra or (errors_count and run.has_widespread_errors))
    )
    latest = next(usable, None)
    return (
        compare(Pool(suite, [pinned]), Pool(suite, [latest]))
        if latest and latest.run_id > pinned.run_id
        else None
    )
