"""Where the money goes, and what made a cost move."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from evalcard.history.records import RunSummary
from evalcard.history.track import Track
from evalcard.warehouse.database import Warehouse

# Less than this is the ordinary scatter of token counts.
_LEAST_MOVE = 1.1
_RECENT = timedelta(days=30)


@dataclass(frozen=True)
class PathCost:
    """The median tokens and latency of one `path` label, and their cost at the run's prices, if it has any."""

    path: str
    scenarios: int
    trials: int
    input_tokens: float | None
    output_tokens: float | None
    cost_usd: float | None
    latency_ms: float | None


class MonthSpend(NamedTuple):
    """A row of the `costs` view."""

    month: datetime
    candidate: str
    purpose: Literal["run", "rerun", "judge"]
    runs: int
    usd: float | None
    is_estimate: bool
    is_partial: bool
    """Some runs or trials have no cost, so the true figure is higher."""


class ScenarioSpend(NamedTuple):
    scenario: str
    usd: float
    trials: int
    max_usd: float
    is_estimate: bool


class Move(NamedTuple):
    """A change in one part of a run's cost.

    Tokens and cost are per trial, `cached` is a share of input tokens, and `price` has no figures.
    """

    what: Literal["trials", "input", "output", "cost", "cached", "price"]
    before: float
    after: float


def recent_runs(track: Track) -> list[RunSummary]:
    return [run for run in track.runs if track.latest.run_at - run.run_at < _RECENT]


def spend_by_scenario(warehouse: Warehouse, track: Track) -> list[ScenarioSpend]:
    """Sum each scenario's cost over the track's recent runs, the most expensive first."""
    runs = [run.run_id for run in recent_runs(track) if run.trials_costed]
    return list(map(ScenarioSpend._make, warehouse.rows("spend_by_scenario", runs=runs))) if runs else []


def moves(before: RunSummary, after: RunSummary) -> Iterator[Move]:
    """Which of the things that make up a run's cost differ."""
    old, new = before.trials_costed or before.trials, after.trials_costed or after.trials
    if not (old and new):
        return
    counts = [Move("trials", old, new)]
    if before.input_tokens and after.input_tokens:
        counts.append(Move("input", before.input_tokens / old, after.input_tokens / new))
    if before.output_tokens and after.output_tokens:
        counts.append(Move("output", before.output_tokens / old, after.output_tokens / new))
    if len(counts) == 1 and before.cost_usd and after.cost_usd:
        counts.append(Move("cost", before.cost_usd / old, after.cost_usd / new))
    yield from (each for each in counts if not 1 / _LEAST_MOVE < each.after / each.before < _LEAST_MOVE)
    cached = Move("cached", *((run.cached_tokens or 0) / (run.input_tokens or 1) for run in (before, after)))
    if has_cache_moved := abs(cached.after - cached.before) > _LEAST_MOVE - 1:
        yield cached
    if "reported" not in (before.cost_basis, after.cost_basis):
        is_repriced = bool(before.prices and after.prices) and before.prices != after.prices
    elif len(counts) == 3 and before.cost_usd and after.cost_usd and not has_cache_moved:
        # At fixed prices, the cost of a trial grows by no less than one kind of token and no more than the other.
        least, most = sorted(each.after / each.before for each in counts[1:])
        growth = (after.cost_usd / new) / (before.cost_usd / old)
        is_repriced = not least / _LEAST_MOVE < growth < most * _LEAST_MOVE
    else:
        is_repriced = False
    if is_repriced:
        yield Move("price", 0, 0)


def cost_by_path(warehouse: Warehouse, track: Track) -> list[PathCost]:
    """Split the cost of the track's last complete run by its `path` label."""
    run = track.last_complete
    return [PathCost(*row) for row in warehouse.rows("cost_by_path", run=run.run_id)] if run else []


def known_cost(run: RunSummary) -> float | None:
    """The run's cost; None for an outage that cost nothing, as $0.00 would look like a saving."""
    return None if run.is_outage and not run.cost_usd else run.cost_usd


def cost_per_pass(run: RunSummary) -> float | None:
    """The whole run's cost, misses included, for each trial that passed."""
    return run.cost_usd / run.trials_passed if run.cost_usd is not None and run.trials_passed else None
