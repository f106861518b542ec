"""What differs between a run and the one before it: how it was made, and which scenarios flipped."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import median_high
from typing import NamedTuple

import numpy as np

from evalcard.history.records import RunSummary, ScenarioResult, has_changed
from evalcard.history.suite import Suite
from evalcard.model.judge import is_about_judging
from evalcard.stats.falls.limits import BASELINE

ROUTINE_OVER = 10
"""How many of the last runs show which settings are routine."""

_FEWEST_FOR_USUAL = 3
_NEVER_ROUTINE = re.compile("(?i)candidate|model|prompt|judge|grader")


class Change(NamedTuple):
    name: str
    before: str | None
    after: str | None

    @property
    def affects_grading(self) -> bool:
        """Whether the setting belongs to the judge, so that the candidate may not have changed."""
        return is_about_judging(self.name)


@dataclass(frozen=True)
class Changes:
    settings: list[Change]
    """The candidate, the model and `params`."""
    redefined: list[str]
    """Scenarios whose `version` changed."""
    commits: tuple[str, str] | None
    added: Sequence[str] = ()
    """Scenarios in question that the earlier run lacks."""

    def __bool__(self) -> bool:
        return bool(self.settings or self.redefined or self.commits or self.added)


def changed_settings(before: RunSummary, after: RunSummary) -> list[Change]:
    found = (
        []
        if before.candidate == after.candidate
        else [Change("candidate", before.candidate, after.candidate)]
    )
    if has_changed(before.model, after.model) and after.model != after.candidate:
        found.append(Change("model", before.model, after.model))
    # A run with no params at all may only predate them.
    names = sorted(before.params.keys() | after.params.keys()) if before.params and after.params else []
    params = (Change(name, before.params.get(name), after.params.get(name)) for name in names)
    return found + [change for change in params if change.before != change.after and change not in found]


def routine_settings(runs: Sequence[RunSummary]) -> set[str]:
    """The params that changed on most of the last of these runs, as a seed or a stamp does, and so explain nothing."""
    steps = list(pairwise(runs[-ROUTINE_OVER - 1 :]))
    counts = Counter(each.name for step in steps for each in changed_settings(*step))
    least = max(_FEWEST_FOR_USUAL, len(steps) / 2)
    return {name for name, count in counts.items() if count >= least and not _NEVER_ROUTINE.search(name)}


def changes(
    suite: Suite, before: RunSummary, after: RunSummary, among: Sequence[str] | None = None
) -> Changes:
    """Find what changed between two runs. `among` limits the scenarios whose versions matter."""
    old, new = suite.results[before.run_id], suite.results[after.run_id]
    shared = (name for name in (new if among is None else among) if name in old and name in new)
    commits = (before.commit, after.commit) if before.commit and after.commit else None
    return Changes(
        changed_settings(before, after),
        [name for name in shared if has_changed(old[name].version, new[name].version)],
        commits if commits and has_changed(*commits) else None,
        [name for name in among or () if name in new and name not in old],
    )


class ScenarioChanges(NamedTuple):
    added: int
    removed: int
    redefined: int


def scenario_changes(suite: Suite, before: RunSummary, after: RunSummary) -> ScenarioChanges:
    """Count the scenarios added, removed and redefined. A retry, or a run that was cut short, adds and removes none."""
    old, new = suite.signals.versions(before), suite.signals.versions(after)
    if old.ids.tobytes() == new.ids.tobytes() and old.values.tobytes() == new.values.tobytes():
        return ScenarioChanges(0, 0, 0)
    _, in_old, in_new = np.intersect1d(old.ids, new.ids, assume_unique=True, return_indices=True)
    was, now = old.values[in_old], new.values[in_new]
    return ScenarioChanges(
        added=len(new.ids) - len(now) if before.is_whole else 0,
        removed=len(old.ids) - len(was) if after.is_whole and not after.is_extra else 0,
        redefined=int(np.count_nonzero((was != now) & (was > 0) & (now > 0))),
    )


class Flip(NamedTuple):
    """A scenario's result in one run, beside its record in the runs before."""

    result: ScenarioResult
    past_passed: int
    past_scored: int

    @property
    def p_value(self) -> float:
        """The probability of so many misses at the rate of its record. A short record counts for less."""
        misses = self.result.trials_scored - self.result.trials_passed
        return float(((self.past_scored - self.past_passed + 0.5) / (self.past_scored + 1)) ** misses)


def flips(
    suite: Suite, run: RunSummary, names: Sequence[str], before: RunSummary | None = None
) -> list[Flip]:
    """Pair each scenario's result with its record up to `before` or the run, the most surprising first."""
    past = [suite.results[each.run_id] for each in islice(suite.back_from(before or run), 1, BASELINE + 1)]
    found = []
    for name in names:
        if result := suite.results[run.run_id].get(name):
            record = [results[name] for results in past if name in results]
            passed, scored = sum(r.trials_passed for r in record), sum(r.trials_scored for r in record)
            found.append(Flip(result, passed, scored))
    return sorted(found, key=lambda flip: (flip.p_value, flip.result.scenario))


def usual_flips(suite: Suite, run: RunSummary) -> int | None:
    """How many scenarios stop passing in an ordinary run; None if there are too few runs to say."""
    earlier = islice(suite.back_from(run), 1, BASELINE + 1)
    counts = [len(each.newly_failing or ()) for each in earlier if suite.previous(each)]
    return median_high(counts) if len(counts) >= _FEWEST_FOR_USUAL else None
