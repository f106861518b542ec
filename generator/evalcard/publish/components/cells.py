"""Table cells for the values that many tables show. Most values repeat, so their cells are cached."""

from functools import lru_cache

from evalcard.history.records import ScenarioResult
from evalcard.publish.components.blocks import Cell, Pill
from evalcard.publish.components.context import SCENARIO_PILLS
from evalcard.support import formatting as show

SEVERITY = {"fail": 0, "flaky": 1, "error": 2, "skip": 4, "measured": 5, "pass": 6}
EMPTY = Cell()
MISSING = Cell(pill=Pill("absent", "Missing"), sort=3)
OUTCOMES = {outcome: Cell(pill=pill) for outcome, pill in SCENARIO_PILLS.items()}
_STATUSES = {status: cell._replace(sort=SEVERITY[status]) for status, cell in OUTCOMES.items()}

_cached = lru_cache(maxsize=2**14)


@_cached
def number(value: float | None) -> Cell:
    return Cell(show.number(value))


@_cached
def decimal(value: float | None) -> Cell:
    return Cell(show.decimal(value))


@_cached
def trial_number(trial: int) -> Cell:
    return Cell(f"#{trial}", sort=trial)


def count(value: int) -> Cell:
    return Cell(f"{value:,}")


@_cached
def duration(ms: float | None) -> Cell:
    return Cell(show.duration(ms), sort=_rounded(ms))


@_cached
def tokens(value: float | None) -> Cell:
    return Cell(show.tokens(value), sort=_rounded(value))


def _rounded(value: float | None) -> float | None:
    """Round a sort key to the three digits that a cell shows, so that equal cells are rendered only once."""
    return value and float(f"{value:.3g}")


def status(result: ScenarioResult) -> Cell:
    return _STATUSES[result.status]


def trials(result: ScenarioResult) -> Cell:
    errors = show.plural(result.trials_errored, "error") if result.trials_errored else None
    if not result.trials_scored:
        return Cell(errors or show.UNKNOWN)
    share = round(result.trials_passed / result.trials_scored, 3)
    return Cell(f"{result.trials_passed}/{result.trials_scored}", note=errors, sort=share)


def cost(result: ScenarioResult) -> Cell:
    usd = None if result.trials_errored and not result.cost_usd else result.cost_usd
    return Cell(show.money(usd, is_estimate=result.cost_is_estimate))
