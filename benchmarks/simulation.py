"""Made-up suites with known faults, written as result files and judged as `evalcard build` would judge them."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.random import Generator
from pydantic_core import to_json

from benchmarks.workload import FIRST_NIGHT
from evalcard.health.project import assess
from evalcard.health.state import Health
from evalcard.ingest.collect import Inputs
from evalcard.model.config import Config
from evalcard.stats.exact_tests import Floats
from evalcard.warehouse.loading import load

HISTORY = 28
_SUITES_AT_ONCE = 20


@dataclass(frozen=True, kw_only=True)
class World:
    """Of every 20 scenarios, 12 pass 99% of the time, 3 pass 1% of the time and 5 are flaky."""

    scenarios: int = 200
    trials: int = 1
    nights: int = HISTORY + 1
    labels: int = 1
    """Each has five values."""
    metrics: int = 0
    shared_drift: float = 0
    """The deviation of a nightly shift in log odds, the same for every scenario."""
    drift_memory: float = 0
    """The correlation of that shift with the night before's."""
    own_drift: float = 0
    """The same, drawn for each scenario, so that its trials fail together."""
    change: Callable[[Floats], None] | None = None
    """Edits the chances of passing: a row per night, and a column per scenario."""
    score_drop: float = 0
    """From the first night after the history, as a share of the range."""
    has_grades: bool = False
    """Scores are whole numbers from 1 to 5."""

    @property
    def config(self) -> Config:
        return Config.model_validate(
            {"fail_under": 0, "metrics": {f"m{n}": {"better": "higher"} for n in range(self.metrics)}}
        )

    def chances(self, rng: Generator) -> tuple[Floats, Floats]:
        """Of passing, with a row per night; and each night's shared shift."""
        place, shape = np.arange(self.scenarios), (self.nights, self.scenarios)
        usual = np.where(place % 20 < 12, 0.99, np.where(place % 20 < 15, 0.01, 0.2 + 0.15 * (place % 5)))
        night = self.shared_drift * _drifting(rng, (self.nights, 1), self.drift_memory)
        odds = usual / (1 - usual) * np.exp(night + self.own_drift * rng.normal(size=shape))
        chances = odds / (1 + odds)
        if self.change:
            self.change(chances)
        return chances, night

    def runs(self, rng: Generator, suite: str) -> list[dict[str, Any]]:
        place, shape = np.arange(self.scenarios), (self.nights, self.scenarios)
        chances, night = self.chances(rng)
        scores = (
            0.55 + 0.04 * (place % 10) + 0.12 * rng.normal(size=(1 + self.metrics, *shape)) + 0.02 * night
        )
        scores[0, HISTORY:] -= self.score_drop
        scores = np.clip(scores, 0, 1)
        values = (np.rint(1 + 4 * scores) if self.has_grades else scores.round(2)).transpose(1, 2, 0).tolist()
        groups = [place * 5 // self.scenarios, *(rng.permutation(place) % 5 for _ in range(self.labels - 1))]
        labels = [{f"l{n}": f"v{each[s]}" for n, each in enumerate(groups)} for s in place]
        return [
            {
                **header(suite, row),
                "tallies": [
                    {
                        "scenario": f"s{s}",
                        "passed": passed,
                        "scored": self.trials,
                        "score": values[row][s][0],
                        "metrics": {f"m{n}": value for n, value in enumerate(values[row][s][1:])},
                        "labels": labels[s],
                    }
                    for s, passed in enumerate(passes)
                ],
            }
            for row, passes in enumerate(rng.binomial(self.trials, chances).tolist())
        ]


@dataclass(frozen=True, kw_only=True)
class MetricsWorld:
    """Runs that have only metrics of their own, each near 0.8. The first is the one that falls."""

    metrics: int = 1
    nights: int = HISTORY + 1
    noise: float = 0.01
    drift_memory: float = 0
    """The correlation of a night's noise with the night before's."""
    questions: int | None = None
    """Each metric is the share of so many questions that passed, in place of having `noise`."""
    is_directed: bool = True
    drop: float = 0
    falls_after: int = HISTORY

    @property
    def config(self) -> Config:
        directed = range(self.metrics * self.is_directed)
        return Config.model_validate({"metrics": {f"m{n}": {"better": "higher"} for n in directed}})

    def runs(self, rng: Generator, suite: str) -> list[dict[str, Any]]:
        levels = np.full((self.nights, self.metrics), 0.8)
        levels[self.falls_after :, 0] -= self.drop
        if self.questions:
            values = rng.binomial(self.questions, levels) / self.questions
        else:
            values = levels + self.noise * _drifting(rng, levels.shape, self.drift_memory)
        return [
            header(suite, row) | {"metrics": {f"m{n}": value for n, value in enumerate(own)}}
            for row, own in enumerate(values.round(4).tolist())
        ]


def _drifting(rng: Generator, shape: tuple[int, ...], memory: float) -> Floats:
    """Standard normal values, each row with this correlation to the one before."""
    values = rng.normal(size=shape)
    for row in range(1, len(values)):
        values[row] = memory * values[row - 1] + (1 - memory**2) ** 0.5 * values[row]
    return values


def header(suite: str, night: int) -> dict[str, Any]:
    return {"suite": suite, "candidate": "model", "at": (FIRST_NIGHT + timedelta(days=night)).isoformat()}


AnyWorld = World | MetricsWorld


class Source(Protocol):
    @property
    def config(self) -> Config: ...

    def runs(self, rng: Generator, suite: str) -> list[dict[str, Any]]: ...


def judged(world: Source, rng: Generator, suites: int) -> Iterator[Health]:
    """Use each before taking the next. There is no `fail_under`, so that only findings colour a suite."""
    for names in _batches(f"suite{number}" for number in range(suites)):
        with tempfile.TemporaryDirectory() as folder:
            for name in names:
                Path(folder, f"{name}.json").write_bytes(to_json(world.runs(rng, name)))
            with load(Inputs(config=world.config, paths=[Path(folder)])) as warehouse:
                yield from (each.tracks["model"] for each in assess(warehouse).suites)


def _batches(names: Iterable[str]) -> Iterator[list[str]]:
    names = iter(names)
    return iter(lambda: list(islice(names, _SUITES_AT_ONCE)), [])
