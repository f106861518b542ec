"""Each run's results as arrays over its scenarios, for the tests of health and for means."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import cached_property
from math import fsum
from typing import Any, NamedTuple

import numpy as np

from evalcard.history.records import RunSummary
from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.window import Indexes, Mask
from evalcard.warehouse.database import Warehouse


class Presence(IntEnum):
    COUNTED = 1
    ERRORING = 2
    SKIPPED = 3
    UNGATED = 4


class Values(NamedTuple):
    ids: Indexes
    """Places in `Signals.names`, rising."""
    values: Floats


class RerunStats(NamedTuple):
    """One scenario's reruns, in one measure. A pass is 1 and a miss 0."""

    trials: int
    mean: float
    median: float
    lowest: float
    highest: float


class Night(NamedTuple):
    """One run's results as arrays, each with an element for each of `ids`."""

    run: RunSummary
    ids: Indexes
    passed: Floats
    scored: Floats
    is_answered: Mask
    presence: Indexes
    cost: Floats
    """The cost of a trial; NaN where it is unknown, as is `latency`."""
    latency: Floats
    measures: Mapping[str, Values]
    """Each score and metric, by name."""
    labels: Mapping[str, list[int]]
    """By a name such as topic=billing, the scenarios that have it."""
    reruns: Mapping[str | None, Mapping[int, RerunStats]]
    """By measure, with None for passes, then by scenario."""


_ARRAYS = ("place", "passed", "scored", "is_answered", "presence", "cost", "latency")


class Signals:
    """Loads the arrays of the whole project at once, since a query for each track would cost more than the tests."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse

    @cached_property
    def names(self) -> list[str]:
        """Every scenario of the project, in order."""
        return [name for (name,) in self._warehouse.rows("places")]

    @cached_property
    def _counts(self) -> dict[str, Any]:
        columns = self._warehouse.columns("signal_counts")
        return columns | {"place": columns["place"].astype(np.intp)}

    @cached_property
    def _cells(self) -> dict[int, slice]:
        run_ids, starts, counts = np.unique(self._counts["run_id"], return_index=True, return_counts=True)
        return dict(
            zip(run_ids.tolist(), map(slice, starts.tolist(), (starts + counts).tolist()), strict=True)
        )

    @cached_property
    def _measures(self) -> dict[int, dict[str, Values]]:
        found: dict[int, dict[str, Values]] = defaultdict(dict)
        for run_id, metric, places, means in self._warehouse.rows("signal_measures"):
            order = np.argsort(ids := np.array(places, dtype=np.intp))
            found[run_id][metric] = Values(ids[order], np.array(means)[order])
        return found

    @cached_property
    def _labels(self) -> dict[int, dict[str, list[int]]]:
        found: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for run_id, name, places in self._warehouse.rows("signal_labels"):
            found[run_id][name] = sorted(places)
        return found

    @cached_property
    def _reruns(self) -> dict[int, dict[str | None, dict[int, RerunStats]]]:
        found: dict[int, dict[str | None, dict[int, RerunStats]]] = defaultdict(dict)
        for run_id, metric, place, *figures in self._warehouse.rows("signal_reruns"):
            found[run_id].setdefault(metric, {})[place] = RerunStats(*figures)
        return found

    def night(self, run: RunSummary) -> Night:
        cells, key = self._cells.get(run.run_id, slice(0)), run.run_id
        arrays = (self._counts[name][cells] for name in _ARRAYS)
        return Night._make((run, *arrays, self._measures[key], self._labels[key], self._reruns[key]))

    def versions(self, run: RunSummary) -> Values:
        """A number for each scenario's version, with 0 where it has none."""
        cells = self._cells.get(run.run_id, slice(0))
        return Values(self._counts["place"][cells], self._counts["version"][cells])

    def recurring(self, runs: Iterable[RunSummary]) -> Indexes:
        """The scenarios that more than one of these runs holds."""
        held = (self._counts["place"][self._cells.get(run.run_id, slice(0))] for run in runs)
        return np.flatnonzero(np.bincount(np.concatenate(list(held))) > 1)

    def means(self, run: RunSummary) -> dict[str, tuple[float, int]]:
        """By metric: the mean over this run's scenarios, and their number."""
        measured = self._measures[run.run_id].items()
        return {metric: (fsum(means) / len(means), len(means)) for metric, (_, means) in measured}

    def informative_measures(self, run: RunSummary) -> list[str]:
        """The run's scores and metrics, less any that only repeat its passes."""
        night = self.night(run)
        return [name for name in night.measures if not repeats_passes(night, name)]

    def values(self, run: RunSummary, metric: str) -> dict[str, float]:
        """Each scenario's mean of a metric in this run."""
        if (found := self._measures[run.run_id].get(metric)) is None:
            return {}
        return dict(zip(map(self.names.__getitem__, found.ids.tolist()), found.values.tolist(), strict=True))

    def slices(self, run: RunSummary) -> dict[str, list[str]]:
        """By a name such as topic=billing, the scenarios that have it in this run."""
        return {name: [self.names[n] for n in places] for name, places in self._labels[run.run_id].items()}


def repeats_passes(night: Night, metric: str) -> bool:
    """Whether a metric is just 1 for each pass and 0 for each miss, and so would report every fall twice."""
    ids, values = night.measures[metric]
    places = np.searchsorted(night.ids, ids)
    scored = night.scored[places]
    return bool(scored.all() and np.abs(values - night.passed[places] / scored).max() < 1e-8)
