"""List what differs between two runs, scenario by scenario, without testing for significance."""

from dataclasses import dataclass
from math import isclose
from statistics import fmean
from typing import Literal, get_args

from evalcard.history.records import RunSummary, ScenarioStatus, has_changed
from evalcard.history.suite import Suite

Difference = Literal[
    "Stopped passing",
    "Started passing",
    "Passed less often",
    "Passed more often",
    "No longer scored",
    "Scored again",
    "New version",
    "Added",
    "Removed",
]

_SCORED, _UNSCORED = ("pass", "flaky", "fail"), ("error", "skip")


def differences(suite: Suite, before: RunSummary, after: RunSummary) -> dict[Difference, list[str]]:
    old, new = suite.results[before.run_id], suite.results[after.run_id]
    found: dict[Difference, list[str]] = {kind: [] for kind in get_args(Difference)}
    for name, result in new.items():
        if (was := old.get(name)) is None:
            found["Added"].append(name)
            continue
        gain = result.trials_passed * was.trials_scored - was.trials_passed * result.trials_scored
        if kind := in_result(was.status, result.status, gain):
            found[kind].append(name)
        if has_changed(was.version, result.version):
            found["New version"].append(name)
    found["Removed"] = [name for name in old if name not in new]
    return {kind: names for kind, names in found.items() if names}


def in_result(old: ScenarioStatus, new: ScenarioStatus, gain: int) -> Difference | None:
    """Name the difference between two results. `gain` has the sign of the change in the share of trials passed."""
    if old in _SCORED and new in _SCORED:
        if (old == "pass") != (new == "pass"):
            return "Stopped passing" if old == "pass" else "Started passing"
        return "Passed more often" if gain > 0 else "Passed less often" if gain else None
    if (old in _UNSCORED) != (new in _UNSCORED):
        return "Scored again" if old in _UNSCORED else "No longer scored"
    return None


@dataclass(frozen=True)
class Shift:
    """A score or metric, on the scenarios that have it in both runs under one version."""

    name: str
    direction: int
    """1 if higher is better, -1 if lower is, and 0 if that is not set."""
    values: dict[str, tuple[float, float]]

    @property
    def rank(self) -> tuple[bool, bool, str]:
        """Its place in a list: the score first, then those of known direction."""
        return self.name != "score", not self.direction, self.name

    @property
    def before(self) -> float:
        return fmean(before for before, _ in self.values.values())

    @property
    def after(self) -> float:
        return fmean(after for _, after in self.values.values())

    @property
    def moves(self) -> dict[str, float]:
        """The change in each scenario that moved, the largest first."""
        moves = [(name, b - a) for name, (a, b) in self.values.items() if not isclose(a, b)]
        return dict(sorted(moves, key=lambda move: -round(abs(move[1]), 9)))


def shifts(suite: Suite, before: RunSummary, after: RunSummary) -> list[Shift]:
    """Each measure's values in both runs: the score first, then those of known direction."""
    old, new = suite.results[before.run_id], suite.results[after.run_id]
    found = []
    for name in {*suite.signals.informative_measures(before), *suite.signals.informative_measures(after)}:
        theirs, ours = suite.signals.values(before, name), suite.signals.values(after, name)
        values = {
            scenario: (theirs[scenario], value)
            for scenario, value in ours.items()
            if scenario in theirs and not has_changed(old[scenario].version, new[scenario].version)
        }
        if values:
            found.append(Shift(name, suite.config.direction(suite.name, name), values))
    return sorted(found, key=lambda shift: shift.rank)
