"""Which scenarios are slow, and which became so."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from statistics import median
from typing import NamedTuple

from evalcard.history.records import RunSummary
from evalcard.history.suite import Suite


class MonthLatency(NamedTuple):
    """A row of the `latencies` view, with the scenario's month before it."""

    month: datetime
    scenario: str
    trials: int
    p50_ms: float
    p95_ms: float
    earlier_month: datetime | None
    earlier_p50_ms: float | None


class Slowdown(NamedTuple):
    scenario: str
    before_ms: float
    after_ms: float


def slowdowns(suite: Suite, before: Sequence[RunSummary], after: Sequence[RunSummary]) -> list[Slowdown]:
    """Each scenario's median latency in two stretches of runs, the most time lost first."""
    old, new = _medians(suite, before), _medians(suite, after)
    found = (Slowdown(name, old[name], ms) for name, ms in new.items() if name in old)
    return sorted(found, key=lambda each: (each.before_ms - each.after_ms, each.scenario))


def _medians(suite: Suite, runs: Sequence[RunSummary]) -> dict[str, float]:
    latencies: dict[str, list[float]] = defaultdict(list)
    for run in (run for run in runs if not run.is_outage):
        for name, result in suite.results[run.run_id].items():
            if result.latency_ms is not None:
                latencies[name].append(result.latency_ms)
    return {name: median(own) for name, own in latencies.items()}
