"""Two runs on the scenarios that both scored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from evalcard.history.differences import Shift, shifts
from evalcard.history.records import RunSummary, ScenarioResult, has_changed
from evalcard.history.suite import Suite
from evalcard.history.track import Track
from evalcard.stats import paired
from evalcard.stats.falls.alarm import DUST, Smallest
from evalcard.stats.paired import Paired

Pair = tuple[ScenarioResult, ScenarioResult]
"""The baseline's result and the other run's."""


class Measured(NamedTuple):
    shift: Shift
    p: float
    """Adjusted for the number of measures tested."""

    @property
    def gain(self) -> int:
        """1 if it is clearly better, -1 if it is clearly worse, and otherwise 0."""
        if self.p > paired.ALPHA:
            return 0
        return self.shift.direction * (1 if self.shift.after > self.shift.before else -1)


class Gap(NamedTuple):
    """A metric of two whole runs. One figure from each says nothing of luck, so it is not tested."""

    name: str
    before: float
    after: float
    lead: int | None
    """1 if it is better by at least the smallest change, -1 if it is worse, and None if its direction is unknown."""


@dataclass(frozen=True)
class Comparison:
    baseline: RunSummary
    run: RunSummary
    pairs: list[Pair]
    redefined: int
    """Scenarios left out because the two runs took different versions of them."""
    test: Paired | None
    """Of the passes; None when the two share none."""
    measures: list[Measured]
    gaps: list[Gap]

    @property
    def is_too_few(self) -> bool:
        moved = (len(each.shift.moves) for each in self.measures if each.shift.direction)
        return max([len(self.differing), *moved]) < paired.FEWEST_TO_TELL

    @property
    def gains(self) -> set[int]:
        """1 if the run is clearly better in passes or in some measure, and -1 if it is clearly worse."""
        found = {each.gain for each in self.measures if each.gain}
        if self.test and self.test.p <= paired.ALPHA:
            found.add(1 if self.test.difference > 0 else -1)
        return found

    @property
    def winner(self) -> RunSummary | None:
        """The passes decide. Where they cannot, the measures do if they agree."""
        if self.test and self.test.p <= paired.ALPHA:
            return self.run if self.test.difference > 0 else self.baseline
        return self.run if self.gains == {1} else self.baseline if self.gains == {-1} else None

    @property
    def differing(self) -> list[Pair]:
        """The largest losses first."""
        return sorted((pair for pair in self.pairs if difference(pair)), key=difference)


def difference(pair: Pair) -> float:
    before, after = pair
    return after.trials_passed / after.trials_scored - before.trials_passed / before.trials_scored


def scored_by_both(suite: Suite, baseline: RunSummary, run: RunSummary) -> list[Pair]:
    theirs = suite.results[baseline.run_id]
    return [
        (theirs[name], result)
        for name, result in suite.results[run.run_id].items()
        if result.trials_scored and name in theirs and theirs[name].trials_scored
    ]


def compare(suite: Suite, baseline: RunSummary, run: RunSummary) -> Comparison:
    old, new = suite.results[baseline.run_id], suite.results[run.run_id]
    both = scored_by_both(suite, baseline, run)
    pairs = [(a, b) for a, b in both if not has_changed(a.version, b.version)]
    redefined = sum(
        name in old and has_changed(old[name].version, result.version)
        for name, result in new.items()
        if result.status == "measured"
    )
    test = paired.paired_test(list(map(difference, pairs))) if pairs else None
    moved = shifts(suite, baseline, run)
    tests = max(1, bool(test) + sum(bool(shift.direction) for shift in moved))
    measures = [Measured(each, min(1, tests * paired.shift_p(list(each.moves.values())))) for each in moved]
    return Comparison(
        baseline,
        run,
        pairs,
        redefined + len(both) - len(pairs),
        test,
        measures,
        list(_gaps(suite, baseline, run)),
    )


def _gaps(suite: Suite, baseline: RunSummary, run: RunSummary) -> Iterator[Gap]:
    config = suite.warehouse.config
    for name in sorted(baseline.own_metrics.keys() & run.own_metrics.keys()):
        before, after = baseline.own_metrics[name], run.own_metrics[name]
        smallest = Smallest(config.smallest_change(suite.name, name, max(1, abs(before)))).at(before)
        move = (1 if after > before else -1) * (abs(after - before) >= smallest * (1 - DUST))
        direction = config.direction(suite.name, name)
        yield Gap(name, before, after, direction * move if direction else None)


def newest_scored(suite: Suite) -> dict[str, RunSummary]:
    """Each candidate's newest run that scored something and counts as evidence."""
    return dict(
        sorted({run.candidate: run for run in suite.runs if run.evidence and not run.is_outage}.items())
    )


def baseline_run(suite: Suite) -> RunSummary | None:
    if name := suite.settings.baseline:
        return newest_scored(suite).get(name)
    return suite.headline.last_answered if suite.headline else None


def against_baseline(suite: Suite, baseline: RunSummary) -> list[Comparison]:
    """Every other candidate, with p-values adjusted for their number."""
    others = [
        compare(suite, baseline, run)
        for name, run in newest_scored(suite).items()
        if name != baseline.candidate
    ]
    adjusted = iter(paired.holm([each.test.p for each in others if each.test]))
    return [
        replace(
            each,
            test=each.test and each.test._replace(p=next(adjusted)),
            measures=[Measured(shift, min(1, p * len(others))) for shift, p in each.measures],
        )
        for each in others
    ]


def against_reference(track: Track, pinned: RunSummary) -> Comparison | None:
    """The last run that can show a decline: one whose misses are not an outage's errors."""
    errors_count = track.suite.settings.errors == "fail"
    usable = (
        run
        for run in reversed(track.detailed)
        if not (run.is_outage or (errors_count and run.has_widespread_errors))
    )
    latest = next(usable, None)
    return compare(track.suite, pinned, latest) if latest and latest.run_id > pinned.run_id else None
