"""Check what the site says of its own measure: the corrected pass rate's interval, and the falls that a suite can see.

Exits with 1 if a target is missed.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic_core import to_json

from benchmarks.detection import Figure
from benchmarks.simulation import HISTORY, World, header, judged
from evalcard.health.sensitivity import PLANS
from evalcard.ingest.collect import Inputs
from evalcard.model.config import Config
from evalcard.stats.exact_tests import Floats
from evalcard.stats.power import WEEK, noise_of, smallest_found
from evalcard.stats.rates import wilson
from evalcard.warehouse.loading import load


class Judge(NamedTuple):
    true_rate: float
    passes_right: float
    """The share of right answers that it passes."""
    fails_wrong: float
    scenarios: int
    reviews: int


JUDGES = [
    Judge(0.75, 0.97, 0.55, 120, 60),
    Judge(0.7, 0.9, 0.8, 150, 60),
    Judge(0.9, 0.95, 0.7, 300, 200),
    Judge(0.5, 0.8, 0.9, 300, 100),
    Judge(0.8, 0.95, 0.9, 40, 40),
    Judge(0.7, 0.6, 0.4, 150, 60),
]
WORLDS = {
    **{f"{size}×1": World(scenarios=size) for size in (30, 100, 300, 1000)},
    "50×5": World(scenarios=50, trials=5),
    "200×1 with drift": World(shared_drift=0.5),
}


def coverage(judge: Judge, nights: int, rng: Generator, suites: int) -> Iterator[Figure]:
    """Through the `agreement` view. The first night is reviewed, and the last is corrected."""
    with tempfile.TemporaryDirectory() as folder:
        runs = []
        for number, night in product(range(suites), range(nights)):
            reviews = 0 if night else judge.reviews
            is_right = rng.random(judge.scenarios) < judge.true_rate
            passes = rng.random(judge.scenarios) < np.where(
                is_right, judge.passes_right, 1 - judge.fails_wrong
            )
            trials = [
                {"scenario": f"s{s}", "outcome": passed, "review": right if s < reviews else None}
                for s, (passed, right) in enumerate(zip(passes.tolist(), is_right.tolist(), strict=True))
            ]
            runs.append(header(f"suite{number}", night) | {"trials": trials})
        Path(folder, "runs.json").write_bytes(to_json(runs))
        with load(Inputs(config=Config(), paths=[Path(folder)])) as warehouse:
            warehouse.add_view("reviews")
            warehouse.add_view("agreement")
            rows = warehouse.records("agreement")
    label = "true {:.0%}, judge {:.0%}/{:.0%}, {} scenarios, {} reviews, night {}".format(*judge, nights)
    given = [row for row in rows if row["low"] is not None]
    is_coin = judge.passes_right + judge.fails_wrong <= 1
    yield Figure(f"{label}: given", len(given), suites, at_most=0.05 if is_coin else 1)
    if not is_coin:
        covered = sum(row["low"] <= judge.true_rate <= row["high"] for row in given)
        yield Figure(f"{label}: covered", covered, len(given), at_least=0.93)
        own = (wilson(row["judge_rate"], row["scenarios"]) for row in rows)
        yield Figure(
            f"{label}: uncorrected", sum(low <= judge.true_rate <= high for low, high in own), suites
        )


class Planted:
    """A month of quiet nights, then the fall that those nights say is found within so many more."""

    def __init__(self, world: World, plan: str, within: int) -> None:
        self._world, self._more, self._within = world, PLANS[plan], within
        self.config = world.config
        self.stated: list[float] = []

    def runs(self, rng: Generator, suite: str) -> list[dict[str, object]]:
        world = replace(self._world, nights=HISTORY + self._within)
        chances, _ = world.chances(rng)
        passes = rng.binomial(world.trials, chances)
        noise = noise_of(passes[:HISTORY] / world.trials, np.full(world.scenarios, float(world.trials)))
        fall = smallest_found(
            noise.with_more(**self._more), self._within, self.config.defaults.smallest_change
        )
        assert fall is not None
        self.stated.append(fall)
        if self._more:
            world = replace(world, **{key: getattr(world, key) * times for key, times in self._more.items()})
            chances, _ = world.chances(rng)
            passes = rng.binomial(world.trials, chances)
        after: Floats = chances[HISTORY:] * max(0, 1 - fall / chances[:HISTORY].mean())
        passes[HISTORY:] = rng.binomial(world.trials, after)
        return [
            header(suite, night)
            | {
                "tallies": [
                    {"scenario": f"s{s}", "passed": n, "scored": world.trials} for s, n in enumerate(row)
                ]
            }
            for night, row in enumerate(passes.tolist())
        ]


def power(name: str, plan: str, within: int, rng: Generator, suites: int) -> Figure:
    planted = Planted(WORLDS[name], plan, within)
    found = sum(
        any(health.news[run.run_id].state == "regressed" for run in health.track.runs[HISTORY:])
        for health in judged(planted, rng, suites)
    )
    label = f"{name}, {plan}: a fall of {100 * np.median(planted.stated):.1f} points is red by night {within}"
    return Figure(label, found, suites, at_least=0.7, at_most=0.9)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["coverage", *PLANS])
    parser.add_argument("worlds", nargs="*", help=f"for a plan, some of: {', '.join(WORLDS)}")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument("--suites", type=int, default=100, help="drawn for each case; default: %(default)s")
    options, is_met = parser.parse_args(), True
    rng = np.random.default_rng(options.seed)
    if options.what == "coverage":
        figures = (each for case in product(JUDGES, (1, 2)) for each in coverage(*case, rng, options.suites))
    else:
        cases = ((name, within) for name in options.worlds or WORLDS for within in (1, WEEK))
        figures = (power(name, options.what, within, rng, options.suites) for name, within in cases)
    for figure in figures:
        print(figure, flush=True)
        is_met &= figure.is_met
    return int(not is_met)


if __name__ == "__main__":
    raise SystemExit(main())
