"""A run's result and comparisons in plain words, the same on a page and in a pull request."""

from evalcard.health import wording
from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.compare import Comparison, Measured
from evalcard.history.records import RunSummary
from evalcard.stats.paired import ALPHA
from evalcard.stats.rates import Interval
from evalcard.support import formatting as show

LEADS = {1: "Ahead", -1: "Behind", 0: "Level", None: "Direction not set"}


def what_happened(health: Health | None, run: RunSummary) -> str:
    """Say what changed with a run, in words that can follow its state."""
    if health is None:
        return "Not compared: this run is a probe or is void"
    news = health.news[run.run_id]
    if news.verdict == "regression":
        incident = None if run.status_is_recorded else health.incident_announced_by(run)
        broke = (
            f"{show.plural(len(news.regressed), 'scenario')} broke" if news.regressed else "the suite fell"
        )
        return f"Regression: {wording.title(incident.first_findings) if incident else broke}"
    if news.verdict == "improvement":
        if ended := [
            each for each in health.incidents if each.closed_by is run and each.ending == "recovered"
        ]:
            return f"Recovered from the regression of {day(ended[0].first_bad)}"
        return f"{show.plural(len(news.improved), 'scenario') if news.improved else 'The suite'} improved"
    if news.verdict == "unknown":
        if run.is_outage:
            return "Not compared: no trial passed or failed"
        if run.grain == "totals":
            return "Not compared: the run has only totals"
        return "Not compared: there is no earlier run"
    if news.down_since:
        return f"Still down since {day(news.down_since)}"
    if news.has_only_moved:
        return "A metric has moved, and no setting says which way is better"
    return "A drop that is not confirmed" if news.verdict == "dip" else "No drop detected"


def interval(bounds: Interval | None) -> str:
    return f"{show.percent(bounds.low).rstrip('%')}–{show.percent(bounds.high)}" if bounds else show.UNKNOWN


def points(share: float) -> str:
    """Format a difference between two rates in percentage points."""
    rounded = round(share * 100)
    return f"{rounded:+d}".replace("-", "−") if rounded else "0"


def difference(comparison: Comparison) -> str:
    if (test := comparison.test) is None:
        return show.UNKNOWN
    return f"{points(test.difference)} points (95% interval {points(test.interval.low)} to {points(test.interval.high)})"


def _metric_outcome(comparison: Comparison) -> str:
    """Sum up the whole-run metrics as Ahead or Behind. Better and Worse are kept for tested differences."""
    leads = {each.lead for each in comparison.gaps} - {None}
    return "Mixed" if {1, -1} <= leads else LEADS[max(leads, key=bool, default=None)]


def outcome(comparison: Comparison) -> str:
    """Sum up a comparison in a few words, from the side of the compared run."""
    if comparison.winner:
        return "Better" if comparison.winner is comparison.after else "Worse"
    if comparison.after.latest.is_outage:
        return "No result"
    if comparison.obstacle:
        return comparison.obstacle
    if comparison.gains:
        return "Mixed"
    if comparison.test is None and not comparison.measures and comparison.gaps:
        return _metric_outcome(comparison)
    if comparison.test is None and not comparison.measures:
        return "Nothing shared"
    if comparison.test is None and not any(each.shift.direction for each in comparison.measures):
        return "Direction not set"
    return "Too few to tell" if comparison.is_too_few else "No clear difference"


def of_measure(found: Measured) -> str:
    if not found.shift.direction:
        return "Direction not set"
    if found.obstacle and found.p <= ALPHA:
        return found.obstacle
    return {1: "Better", -1: "Worse", 0: "No clear difference"}[found.gain]
