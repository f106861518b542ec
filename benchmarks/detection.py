"""Measure false alerts and detection on simulated suites. Exits with 1 if a target is missed."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.simulation import HISTORY, AnyWorld, MetricsWorld, World, judged
from evalcard.health.state import Health
from evalcard.stats.exact_tests import Floats

Test = Callable[[Health], bool]
Case = Callable[[Generator], Iterator["Figure"]]

_UNCHANGED_NIGHTS = 100


class Figure(NamedTuple):
    label: str
    hits: int
    total: int
    at_most: float = 1
    at_least: float = 0

    @property
    def is_met(self) -> bool:
        return self.at_least <= self.hits / self.total <= self.at_most

    def __str__(self) -> str:
        bounds = [f"≥ {self.at_least:.0%}"] * bool(self.at_least) + [f"≤ {self.at_most:.1%}"] * (
            self.at_most < 1
        )
        target = ", ".join(bounds)
        mark = target and f"  [{target}: {'met' if self.is_met else 'MISSED'}]"
        return f"{self.label:<72}{self.hits / self.total:7.1%} of {self.total:,}{mark}"


def unchanged(
    label: str, world: AnyWorld, rng: Generator, suites: int, red: float, amber: float
) -> Iterator[Figure]:
    counts: Counter[str | None] = Counter()
    for health in judged(replace(world, nights=HISTORY + _UNCHANGED_NIGHTS), rng, suites):
        for run in health.track.runs[HISTORY:]:
            counts.update([health.news[run.run_id].state, health.news[run.run_id].verdict])
    nights = suites * _UNCHANGED_NIGHTS
    yield Figure(f"{label}: nights that are red", counts["regressed"], nights, at_most=red)
    yield Figure(f"{label}: nights that are amber", counts["watch"], nights, at_most=amber)
    yield Figure(f"{label}: nights that alert", counts["regression"], nights)


def changed(
    label: str, world: AnyWorld, rng: Generator, suites: int, tests: dict[str, tuple[Test, float]]
) -> Iterator[Figure]:
    hits: Counter[str] = Counter()
    for health in judged(world, rng, suites):
        hits.update({name: test(health) for name, (test, _) in tests.items()})
    yield from (
        Figure(f"{label}: {name}", hits[name], suites, at_least=least) for name, (_, least) in tests.items()
    )


def _states(health: Health) -> list[str | None]:
    """From the first changed night on."""
    return [health.news[run.run_id].state for run in health.track.runs[HISTORY:]]


def red_on(night: int) -> Test:
    return lambda health: _states(health)[night - 1] == "regressed"


def not_red_on(night: int) -> Test:
    return lambda health: _states(health)[night - 1] != "regressed"


def not_green_on(night: int) -> Test:
    return lambda health: _states(health)[night - 1] != "healthy"


def always_red_from(night: int) -> Test:
    return lambda health: set(_states(health)[night - 1 :]) == {"regressed"}


def names_the_label(health: Health) -> bool:
    return any(each.label == "l0=v0" for each in health.blocking)


def is_dated_rightly(health: Health) -> bool:
    return any(each.first_bad is health.track.runs[HISTORY] for each in health.incidents)


def is_announced_once(health: Health) -> bool:
    return sum(each.announced_by in health.track.runs[HISTORY:] for each in health.incidents) == 1


_EARLY: dict[str, tuple[Test, float]] = {"not green": (lambda health: health.state != "healthy", 0)}


def breaks(count: int, nights: int | None = None, to: float = 0.01) -> Callable[[Floats], None]:
    def change(chances: Floats) -> None:
        steady = np.flatnonzero(np.arange(chances.shape[1]) % 20 < 12)
        chances[HISTORY : nights and HISTORY + nights, steady[:: len(steady) // count][:count]] = to

    return change


def all_fall_by(share: float) -> Callable[[Floats], None]:
    def change(chances: Floats) -> None:
        chances[HISTORY:] *= 1 - share

    return change


def one_label_halves(chances: Floats) -> None:
    chances[HISTORY:, : chances.shape[1] // 5] *= 0.5


def slides(chances: Floats) -> None:
    chances[HISTORY:] *= 1 - 0.003 / chances[0].mean() * np.arange(1, len(chances) - HISTORY + 1)[:, None]


def cases(suites: int) -> Iterator[tuple[str, Case]]:
    def quiet(label: str, world: AnyWorld, red: float = 1, amber: float = 1) -> tuple[str, Case]:
        return label, lambda rng: unchanged(label, world, rng, suites, red, amber)

    def broken(
        label: str, world: AnyWorld, nights: int, tests: dict[str, tuple[Test, float]]
    ) -> tuple[str, Case]:
        return label, lambda rng: changed(label, replace(world, nights=HISTORY + nights), rng, suites, tests)

    worlds = {
        "plain": (World(), 0.015, 0.05),
        "scores of 1 to 5": (World(has_grades=True), 0.015, 0.05),
        "many": (World(labels=4, metrics=5), 0.015, 0.05),
        "drift": (World(shared_drift=0.5), 0.03, 0.08),
        "slow drift": (World(shared_drift=0.3, drift_memory=0.7), 0.08, 0.12),
    }
    for name, (world, red, amber) in worlds.items():
        first = {
            "red that night": (red_on(1), 0.95 * (not world.shared_drift)),
            "not green": (not_green_on(1), 0.95),
        }
        yield quiet(f"{name}, unchanged", world, red, amber)
        yield broken(f"{name}, ten break", replace(world, change=breaks(10)), 1, first)
        yield broken(f"{name}, the score falls 0.05", replace(world, score_drop=0.05), 1, first)
        named = first | {"named": (names_the_label, 0.0)}
        yield broken(f"{name}, a label halves", replace(world, change=one_label_halves), 1, named)
        by_15 = {"red on night 15": (red_on(15), 0.0), "not green": (not_green_on(15), 0.0)}
        yield broken(f"{name}, 0.3 points lost a night", replace(world, change=slides), 15, by_15)

    repeated = World(scenarios=50, trials=5)
    yield quiet("50×5, unchanged", repeated)
    yield quiet("50×5, trials fail together", replace(repeated, own_drift=2))
    yield quiet("20×1, unchanged", World(scenarios=20))
    # Targets stand only where a real break must stay red. The rest are hard enough to tell designs apart.
    hard: dict[str, tuple[World, int, dict[str, tuple[Test, float]]]] = {
        "one of 50×5 breaks": (replace(repeated, change=breaks(1)), 1, {"red that night": (red_on(1), 0.95)}),
        "six break": (
            World(change=breaks(6)),
            2,
            {"red that night": (red_on(1), 0), "red on night 2": (red_on(2), 0)},
        ),
        "the score falls 0.03": (
            World(score_drop=0.03),
            2,
            {"red that night": (red_on(1), 0), "red on night 2": (red_on(2), 0)},
        ),
        "every rate falls 3%": (
            World(change=all_fall_by(0.03)),
            30,
            {"red on night 3": (red_on(3), 0), "not green on night 30": (not_green_on(30), 0)},
        ),
        "one breaks": (
            World(change=breaks(1)),
            40,
            {
                "not green on night 3": (not_green_on(3), 0),
                "red on night 5": (red_on(5), 0),
                "red from night 8 to 40": (always_red_from(8), 0.95),
            },
        ),
        "one falls to 30%": (
            World(change=breaks(1, to=0.3)),
            40,
            {"red on night 10": (red_on(10), 0), "red on night 40": (red_on(40), 0)},
        ),
        "ten stay broken": (
            World(change=breaks(10)),
            40,
            {
                "red from night 2 to 40": (always_red_from(2), 0.95),
                "dated rightly": (is_dated_rightly, 0),
                "no second alert, false ones included": (is_announced_once, 0),
            },
        ),
        "ten are fixed after six nights": (
            World(change=breaks(10, nights=6)),
            10,
            {"not red on the second good night": (not_red_on(8), 0), "on the fourth": (not_red_on(10), 0)},
        ),
    }
    yield from (broken(label, *case) for label, case in hard.items())

    figures = {
        "one": (MetricsWorld(), 0.015, 0.95),
        "twelve": (MetricsWorld(metrics=12), 0.015, 0.95),
        "a share of 50": (MetricsWorld(questions=50), 0.02, 0),
        "slow drift": (MetricsWorld(drift_memory=0.7), 0.08, 0.95),
        "twelve of unknown direction": (MetricsWorld(metrics=12, is_directed=False), 0, 0),
    }
    for name, (own, red, power) in figures.items():
        label, noise = (
            f"whole-run metrics, {name}",
            (0.16 / own.questions) ** 0.5 if own.questions else own.noise,
        )
        yield quiet(f"{label}, unchanged", own, red)
        for depth, least in ((3, 0), (6, power)):
            tests = {"red that night": (red_on(1), least), "not green": (not_green_on(1), 0.0)}
            tests["red on night 3"] = (red_on(3), 0)
            yield broken(
                f"{label}, a fall of {depth} times the noise", replace(own, drop=depth * noise), 3, tests
            )
        for past in (1, 3):
            early = replace(own, nights=past + 1, falls_after=past)
            for drop in (0, 0.4):
                title = f"{label}, a fall of {drop} on night {past + 1}"
                yield title, partial(changed, title, replace(early, drop=drop), suites=suites, tests=_EARLY)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument("--suites", type=int, default=100, help="drawn for each case; default: %(default)s")
    parser.add_argument("words", nargs="*", help="run only the cases whose names hold one of these")
    options, is_met = parser.parse_args(), True
    for number, (label, case) in enumerate(cases(options.suites)):
        if options.words and not any(word in label for word in options.words):
            continue
        # A stream each, so that resizing one case leaves the others' figures alone.
        for figure in case(np.random.default_rng([options.seed, number])):
            print(figure, flush=True)
            is_met &= figure.is_met
    return int(not is_met)


if __name__ == "__main__":
    raise SystemExit(main())
