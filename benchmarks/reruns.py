"""Measure `confirm` and `bisect` on simulated suites. Exits with 1 if a target is missed.

The plans, the verdicts and the search are the product's. Only the user's command, and git, are simulated.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic_core import to_json

from benchmarks.simulation import World
from evalcard.evidence.reruns.bisecting import Bisector
from evalcard.evidence.reruns.plan import latest_runs, plan_for
from evalcard.evidence.reruns.repository import Range
from evalcard.evidence.reruns.results import NoEvidenceError
from evalcard.health.state import Health
from evalcard.ingest.collect import Inputs
from evalcard.stats.exact_tests import Floats
from evalcard.stats.noisy_search import Record

_SUITES_AT_ONCE = 50
_COMMITS = 16
# A steady scenario, and one whose score is usually 0.91.
_BROKEN, _COLLAPSED = 0, 9
_COLLAPSED_TO = 0.2


class Figure(NamedTuple):
    label: str
    value: float
    of: int
    at_most: float = float("inf")
    at_least: float = 0


class Night:
    """A suite's history, and a harness that can make more trials of its last night."""

    def __init__(self, rng: Generator, suite: str, *, is_broken: bool) -> None:
        self._rng, self._is_broken = rng, is_broken
        self.runs = World(change=self._note_chances).runs(rng, suite)
        tallies = self.runs[-1]["tallies"]
        usual = 0.55 + 0.04 * (np.arange(len(tallies)) % 10)
        # Reruns share the night's shift of every score.
        self._means = usual + fmean(each["score"] for each in tallies) - usual.mean()
        if is_broken:
            self._means[_COLLAPSED] = _COLLAPSED_TO
            tallies[_COLLAPSED]["score"] = self._trial(f"s{_COLLAPSED}")["score"]

    def _note_chances(self, chances: Floats) -> None:
        if self._is_broken:
            chances[-1, _BROKEN] = 0.01
        self._chances = chances[-1]

    def _trial(self, name: str) -> dict[str, Any]:
        place = int(name[1:])
        score = round(float(np.clip(self._rng.normal(self._means[place], 0.12), 0, 1)), 2)
        outcome = "pass" if self._rng.random() < self._chances[place] else "fail"
        return {"scenario": name, "outcome": outcome, "score": score}

    def rerun(self, names: list[str]) -> dict[str, Any]:
        header = {key: self.runs[-1][key] for key in ("suite", "candidate", "at")}
        return header | {"id": "rerun", "confirms": header["at"], "trials": list(map(self._trial, names))}


def _confirmed(rng: Generator, batches: int, *, is_broken: bool) -> Iterator[tuple[Health, int]]:
    """Each suite's health after its reruns, and their number."""
    for _ in range(batches):
        with tempfile.TemporaryDirectory() as folder:
            nights = {f"n{n}": Night(rng, f"n{n}", is_broken=is_broken) for n in range(_SUITES_AT_ONCE)}
            for name, night in nights.items():
                Path(folder, f"{name}.json").write_bytes(to_json(night.runs))
            inputs = Inputs(config=World().config, paths=[Path(folder)])
            plans = {each.suite: plan_for(each, health) for each, health in latest_runs(inputs, None, None)}
            for name, plan in plans.items():
                if names := list(Counter(plan.trials).elements()):
                    Path(folder, f"{name}-rerun.json").write_bytes(to_json(nights[name].rerun(names)))
            yield from ((health, plans[each.suite].total) for each, health in latest_runs(inputs, None, None))


def _named(health: Health) -> set[str | None]:
    return {each.subject for each in health.findings if each.confirmed_by is health.track.latest}


def _is_blocked_by(health: Health, name: str) -> bool:
    return any(each.scenario == name for each in replace(health, is_proposed=True).newly_blocking)


def confirm_figures(rng: Generator, batches: int) -> Iterator[Figure]:
    one, other = f"s{_BROKEN}", f"s{_COLLAPSED}"
    rows = [
        (one in _named(health), _is_blocked_by(health, one), other in _named(health))
        for health, _ in _confirmed(rng, batches, is_broken=True)
    ]
    named, blocked, collapsed = 100 * np.mean(rows, axis=0)
    yield Figure("One steady scenario breaks: named that night, %", named, len(rows), at_least=95)
    yield Figure("A pull request breaks one: blocked, %", blocked, len(rows), at_least=95)
    yield Figure("One score falls from 0.91 to 0.2: named that night, %", collapsed, len(rows))
    quiet = [
        (bool(_named(health)), health.state == "watch", trials / World().scenarios)
        for health, trials in _confirmed(rng, 2 * batches, is_broken=False)
    ]
    alerts, watched, extra = 100 * np.mean(quiet, axis=0)
    yield Figure("Unchanged nights that alert, all tests together, %", alerts, len(quiet), at_most=2)
    yield Figure("Unchanged nights left at watch, %", watched, len(quiet))
    yield Figure("Extra trials on an unchanged night, %", extra, len(quiet), at_most=6)


def _bisected(rng: Generator, cause: int, fallen: float, unrunnable: float) -> tuple[bool, bool, int]:
    """Whether it was right, whether it was wrong, and its trials. Cause 0 is outside, and 17 is gone."""
    span = Range(list(map(str, range(_COMMITS + 1))), [[], *([n] for n in range(_COMMITS))])
    crashing = {str(n) for n in range(1, _COMMITS) if rng.random() < unrunnable}

    def attempt(commit: str, trials: int) -> Record:
        if commit in crashing:
            raise NoEvidenceError
        return Record(int(rng.binomial(trials, 0.95 if int(commit) < cause else fallen)), trials)

    # The record of a break that reruns confirmed on its first night.
    before, after = Record(int(rng.binomial(28, 0.95)), 28), Record(min(1, int(rng.binomial(4, fallen))), 5)
    bisector = Bisector(
        attempt=attempt, scenarios=1, before=before, after=after, budget=200, tell=lambda _: None
    )
    verdict = bisector.find(span, None)
    truth = "outside" if cause == 0 else "unclear" if cause > _COMMITS else str(cause)
    said = verdict.commits[0] if verdict.cause == "commit" else verdict.cause
    return said == truth, said not in (truth, "unclear"), bisector.trials


def bisect_figures(rng: Generator, count: int) -> Iterator[Figure]:
    anywhere = rng.integers(1, _COMMITS + 1, count).tolist()
    cases = {
        "95% to 5%": (anywhere, 0.05, 0.0),
        "95% to 50%": (anywhere, 0.5, 0.0),
        "A fifth of the commits cannot run": (anywhere, 0.05, 0.2),
        "The cause is outside": ([0] * count, 0.05, 0.0),
        "The fall is gone": ([_COMMITS + 1] * count, 0.05, 0.0),
    }
    for label, (causes, fallen, unrunnable) in cases.items():
        right, wrong, trials = np.mean([_bisected(rng, each, fallen, unrunnable) for each in causes], axis=0)
        least, most_wrong, most_trials = (95, 2, 50) if label == "95% to 5%" else (0, np.inf, np.inf)
        yield Figure(f"Bisect. {label}: right, %", 100 * right, count, at_least=least)
        yield Figure(f"Bisect. {label}: wrong, %", 100 * wrong, count, at_most=most_wrong)
        yield Figure(f"Bisect. {label}: mean trials", trials, count, at_most=most_trials)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--batches", type=int, default=4, help="of 50 broken suites and 100 unchanged ones")
    options = parser.parse_args()
    rng, missed = np.random.default_rng(options.seed), False
    for figures in (bisect_figures(rng, 1000), confirm_figures(rng, options.batches)):
        for each in figures:
            is_met = each.at_least <= each.value <= each.at_most
            missed |= not is_met
            print(f"{each.label:62}{each.value:6.1f}  n={each.of}{'' if is_met else '  MISSED'}", flush=True)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
