"""Runs that are taken together in a comparison: one run, a period, or those since a change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import fsum
from statistics import fmean, median
from typing import Literal, NamedTuple

import numpy as np

from evalcard.history.records import RunSummary
from evalcard.history.signals import Night, repeats_passes
from evalcard.history.suite import Suite
from evalcard.stats.drift import Cells
from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.window import Indexes, Mask


class Quantity(NamedTuple):
    """What each scenario is compared by."""

    kind: Literal["passes", "cost", "latency", "metric"]
    name: str


PASSES = Quantity("passes", "trials passed")
COST = Quantity("cost", "cost of a trial")
LATENCY = Quantity("latency", "latency")


class Tally(NamedTuple):
    scenario: str
    trials_passed: int
    trials_scored: int


class Sample(NamedTuple):
    """One quantity, for each run and scenario that has it."""

    runs: Indexes
    scenarios: Indexes
    values: Floats
    weights: Floats
    """Scored trials for passes, and otherwise 1."""
    versions: Floats

    def where(self, kept: Mask) -> "Sample":
        return Sample._make(column[kept] for column in self)

    @property
    def cells(self) -> Cells:
        return Cells(self.runs, self.scenarios, self.values)

    def in_last_versions(self) -> tuple["Sample", Floats]:
        """Without the cells of a scenario's earlier versions; and each scenario's last version, by its number."""
        last = np.zeros(self.scenarios.max(initial=0) + 1)
        last[self.scenarios[self.versions > 0]] = self.versions[self.versions > 0]
        return self.where((self.versions == 0) | (self.versions == last[self.scenarios])), last

    def sums(self) -> tuple[Indexes, Floats, Floats]:
        """Each scenario, its weighted sum and its weight."""
        scenarios, places = np.unique(self.scenarios, return_inverse=True)
        sums, weights = (np.bincount(places, each) for each in (self.values * self.weights, self.weights))
        return scenarios, sums.astype(float), weights.astype(float)


@dataclass(frozen=True, eq=False)
class Pool:
    suite: Suite
    runs: Sequence[RunSummary]
    """Oldest first, and at least one."""
    period: str | None = None
    """The period as the user wrote it."""
    left_out: Sequence[RunSummary] = ()
    is_down: bool = False
    """Its candidate's newest run has widespread errors, however well these went."""
    _samples: dict[Quantity, Sample] = field(default_factory=dict, init=False)

    @property
    def latest(self) -> RunSummary:
        return self.runs[-1]

    @property
    def candidate(self) -> str:
        return self.latest.candidate

    @property
    def key(self) -> str:
        """What follows the @ that selects it: its period, or else its last run."""
        return self.period or self.latest.run

    @property
    def has_widespread_errors(self) -> bool:
        """Whether many trials errored, which makes its rate, cost and latency unfit to compare."""
        return self.is_down or self.latest.has_widespread_errors

    @cached_property
    def _nights(self) -> list[Night]:
        return list(map(self.suite.signals.night, self.runs))

    @cached_property
    def scenarios(self) -> Indexes:
        """The scenarios with an answer or a verdict."""
        return np.unique(
            np.concatenate([each.ids[each.is_answered | (each.scored > 0)] for each in self._nights])
        )

    @cached_property
    def measures(self) -> set[str]:
        return {name for night in self._nights for name in night.measures}

    def repeats_passes(self, measure: str) -> bool:
        return all(repeats_passes(night, measure) for night in self._nights if measure in night.measures)

    def sample(self, quantity: Quantity) -> Sample:
        if quantity not in self._samples:
            parts = [self._of_night(number, quantity) for number in range(len(self.runs))]
            whole = Sample._make(map(np.concatenate, zip(*parts, strict=True)))
            self._samples[quantity] = whole.where(~np.isnan(whole.values))
        return self._samples[quantity]

    def means(self, sample: Sample) -> dict[str, float]:
        """Each scenario's mean, by its name."""
        scenarios, sums, weights = sample.sums()
        names = map(self.suite.signals.names.__getitem__, scenarios.tolist())
        return dict(zip(names, (sums / weights).tolist(), strict=True))

    def tallies(self, passes: Sample) -> Iterator[Tally]:
        for scenario, passed, scored in zip(*(each.tolist() for each in passes.sums()), strict=True):
            yield Tally(self.suite.signals.names[scenario], round(passed), round(scored))

    def _of_night(self, number: int, quantity: Quantity) -> Sample:
        night = self._nights[number]
        values, weights = np.full(len(night.ids), np.nan), np.ones(len(night.ids))
        if quantity.kind == "passes":
            weights = night.scored
            np.divide(night.passed, weights, out=values, where=weights > 0)
        elif quantity.kind != "metric":
            values = night.cost if quantity.kind == "cost" else night.latency
        elif found := night.measures.get(quantity.name):
            values[np.searchsorted(night.ids, found.ids)] = found.values
        versions = self.suite.signals.versions(night.run).values
        return Sample(np.full(len(night.ids), number), night.ids, values, weights, versions)

    @cached_property
    def own_metrics(self) -> dict[str, float]:
        """The mean of each metric of a whole run."""
        names = sorted({name for run in self.runs for name in run.own_metrics})
        return {
            name: fmean(run.own_metrics[name] for run in self.runs if name in run.own_metrics)
            for name in names
        }

    @property
    def sound_runs(self) -> list[RunSummary]:
        """Its runs without widespread errors, including those that are left out only because they are totals."""
        return [run for run in (*self.runs, *self.left_out) if run.evidence and not run.has_widespread_errors]

    @property
    def passed(self) -> int:
        return sum(run.passed for run in self.runs)

    @property
    def scored(self) -> int:
        return sum(run.scored for run in self.runs)

    @property
    def cost_per_trial(self) -> float | None:
        costed = [
            (run.cost_usd, trials)
            for run in self.runs
            if run.cost_usd is not None
            and (trials := run.trials_costed if run.cost_is_partial else run.trials_attempted)
        ]
        return fsum(usd for usd, _ in costed) / sum(trials for _, trials in costed) if costed else None

    @property
    def p95_ms(self) -> float | None:
        """The median of the runs' p95 latencies."""
        known = [run.p95_ms for run in self.runs if run.p95_ms is not None and not run.is_outage]
        return median(known) if known else None


def pooled(suite: Suite, runs: Sequence[RunSummary], period: str | None = None) -> Pool:
    """Pool these runs. Probes, outages, retries and bare totals are left out wherever there is better."""

    def soundness(run: RunSummary) -> tuple[bool, ...]:
        return (
            run.evidence,
            not run.is_outage,
            not run.has_widespread_errors,
            not run.is_extra,
            run.grain != "totals",
        )

    best = max(map(soundness, runs))
    kept = [run for run in runs if soundness(run) == best]
    return Pool(suite, kept, period, [run for run in runs if soundness(run) != best])
