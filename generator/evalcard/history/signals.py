"""Each run's results as arrays over its scenarios, for the tests of health and for means."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import fsum
from typing import Any, NamedTuple

import numpy as np

from evalcard.history.records import RunSummary
from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.window import Indexes, Mask
from evalcard.warehouse.database import Warehouse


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
    is_erroring: Mask
    is_skipped: Mask
    is_ungated: Mask
    is_counted: Mask
    """It is none of those three, and so counts towards the gate."""
    cost: Floats
    """The cost of a trial; NaN where it is unknown, as is `latency`."""
    latency: Floats
    measures: Mapping[str, Values]
    """Each score and metric, by name."""
    labels: Mapping[str, list[int]]
    """By a name such as topic=billing, the scenarios that have it."""
    reruns: Mapping[str | None, Mapping[int, RerunStats]]
    """By measure, with None for passes, then by scenario."""


_ARRAYS = ("scenario", *Night._fields[2 : Night._fields.index("measures")])


class Signals:
    """The arrays of the whole project, since a query for each track would cost more than the tests."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.names: list[str] = [name for (name,) in warehouse.rows("places")]
        """Every scenario of the project, in order."""
        self.versions_by_id: list[str | None] = [None, *(name for (name,) in warehouse.rows("versions"))]
        self._counts = warehouse.columns("signal_counts")
        self._counts["scenario"] = self._counts["scenario"].astype(np.intp)
        run_ids, starts, counts = np.unique(self._counts.pop("run_id"), return_index=True, return_counts=True)
        cells = map(slice, starts.tolist(), (starts + counts).tolist())
        self._cells = dict(zip(run_ids.tolist(), cells, strict=True))
        self._measures: dict[int, dict[str, Values]] = defaultdict(dict)
        for run_id, metric, places, means in warehouse.rows("signal_measures"):
            order = np.argsort(ids := np.array(places, dtype=np.intp))
            self._measures[run_id][metric] = Values(ids[order], np.array(means)[order])
        self._labels: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for run_id, name, places in warehouse.rows("signal_labels"):
            self._labels[run_id][name] = sorted(places)
        self._reruns: dict[int, dict[str | None, dict[int, RerunStats]]] = defaultdict(dict)
        for run_id, metric, place, *figures in warehouse.rows("signal_reruns"):
            self._reruns[run_id].setdefault(metric, {})[place] = RerunStats(*figures)

    def column(self, name: str, run_id: int) -> Any:
        """One run's part of a column of queries/signal_counts.sql."""
        return self._counts[name][self._cells.get(run_id, slice(0))]

    def night(self, run: RunSummary) -> Night:
        cells, key = self._cells.get(run.run_id, slice(0)), run.run_id
        arrays = [self._counts[name][cells] for name in _ARRAYS]
        return Night._make((run, *arrays, self._measures[key], self._labels[key], self._reruns[key]))

    def versions(self, run: RunSummary) -> Values:
        """A number for each scenario's version, with 0 where it has none."""
        return Values(self.column("scenario", run.run_id), self.column("version", run.run_id))

    def recurring(self, runs: Iterable[RunSummary]) -> Indexes:
        """The scenarios that more than one of these runs holds."""
        held = (self.column("scenario", run.run_id) for run in runs)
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
