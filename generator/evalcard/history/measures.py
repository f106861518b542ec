"""Scores, metrics, labels and reliability of a suite's runs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from evalcard.history.records import RunSummary
from evalcard.history.suite import Suite
from evalcard.stats import rates
from evalcard.stats.rates import Interval, Reliability, wilson


class Measure(NamedTuple):
    """A score or metric. `is_own` sets a run's own F1 apart from the mean of its trials' F1s."""

    name: str
    is_own: bool


class Mean(NamedTuple):
    """A mean in which every scenario weighs the same, as it does in the tests for a fall."""

    mean: float
    scenarios: int
    """0 where the figure came as it is, with no scenarios behind it."""
    interval: Interval | None = None
    """For a rate, its 95% interval. Each scenario counts as one observation, which errs on the wide side."""


def scenario_values(suite: Suite, run: RunSummary, measure: str | None) -> dict[str, float]:
    """Each scenario's mean of a score or metric or, for None, its share of trials passed."""
    if measure:
        return suite.signals.values(run, measure)
    results = suite.results[run.run_id].items()
    return {name: each.trials_passed / each.trials_scored for name, each in results if each.trials_scored}


def of_run(suite: Suite, run: RunSummary | None) -> dict[Measure, Mean]:
    """The means of its scores and metrics, and its own metrics."""
    if run is None:
        return {}
    found = {Measure(name, False): Mean(*mean) for name, mean in suite.signals.means(run).items()}
    found |= {Measure(name, False): Mean(mean, 0) for name, mean in run.recorded_means.items()}
    return found | {Measure(name, True): Mean(value, 0) for name, value in run.own_metrics.items()}


def informative(suite: Suite, run: RunSummary) -> list[Measure]:
    """The run's measures, less any that only repeat its passes."""
    names = {*suite.signals.informative_measures(run), *run.recorded_means}
    return [each for each in of_run(suite, run) if each.is_own or each.name in names]


def metrics(suite: Suite, runs: Sequence[RunSummary]) -> dict[Measure, dict[int, Mean]]:
    """Each run's mean of every measure, by measure and then by run."""
    found: dict[Measure, dict[int, Mean]] = defaultdict(dict)
    for run in runs:
        for measure, mean in of_run(suite, run).items():
            found[measure][run.run_id] = mean
    return found


def by_label(
    suite: Suite, runs: Sequence[RunSummary], measure: str | None = None
) -> dict[str, dict[str, dict[int, Mean]]]:
    """Each run's mean within every label, by label, then value, then run."""
    found: dict[str, dict[str, dict[int, Mean]]] = {}
    for run in runs:
        slices = suite.signals.slices(run)
        values = scenario_values(suite, run, measure) if slices else {}
        for name, scenarios in slices.items():
            if known := [values[scenario] for scenario in scenarios if scenario in values]:
                label, _, value = name.partition("=")
                mean = Mean(fmean(known), len(known), None if measure else wilson(fmean(known), len(known)))
                found.setdefault(label, {}).setdefault(value, {})[run.run_id] = mean
    return found


def reliability(suite: Suite, run: RunSummary) -> list[Reliability]:
    results = suite.results[run.run_id].values()
    counts = Counter((each.trials_passed, each.trials_scored) for each in results if each.trials_scored)
    return rates.reliability(counts)
