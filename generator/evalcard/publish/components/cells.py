"""Table cells for the values that many tables show."""

from evalcard.history.records import ScenarioResult
from evalcard.publish.components.blocks import Cell, Pill
from evalcard.publish.components.context import SCENARIO_PILLS
from evalcard.support import formatting as show

SEVERITY = {"fail": 0, "flaky": 1, "error": 2, "skip": 4, "measured": 5, "pass": 6}
MISSING = Cell(pill=Pill("absent", "Missing"), sort=3)


def count(value: int) -> Cell:
    return Cell(f"{value:,}")


def duration(ms: float | None) -> Cell:
    return Cell(show.duration(ms), sort=rounded(ms))


def tokens(value: float | None) -> Cell:
    return Cell(show.tokens(value), sort=rounded(value))


def rounded(value: float | None) -> float | None:
    """Round a sort key to the three digits that a cell shows, so that equal cells are rendered only once."""
    return value and float(f"{value:.3g}")


def status(result: ScenarioResult) -> Cell:
    return Cell(pill=SCENARIO_PILLS[result.status], sort=SEVERITY[result.status])


def trials(result: ScenarioResult) -> Cell:
    errors = show.plural(result.trials_errored, "error") if result.trials_errored else None
    if not result.trials_scored:
        return Cell(errors or show.UNKNOWN)
    share = round(result.trials_passed / result.trials_scored, 3)
    return Cell(f"{result.trials_passed}/{result.trials_scored}", note=errors, sort=share)


def cost(result: ScenarioResult) -> Cell:
    usd = None if result.trials_errored and not result.cost_usd else result.cost_usd
    return Cell(show.money(usd, is_estimate=result.cost_is_estimate))
