"""Verdicts and comparisons in plain words, the same on a page and in a pull request."""

from evalcard.health import wording
from evalcard.health.state import Health
from evalcard.history.compare import Comparison
from evalcard.history.records import RunSummary
from evalcard.stats.rates import Interval
from evalcard.support import formatting as show

LEADS = {1: "Ahead", -1: "Behind", 0: "Level", None: "No verdict"}


def verdict(health: Health | None, run: RunSummary) -> str:
    """What this run brought."""
    if health is None:
        return "No verdict: this run is not evidence"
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
            return f"Recovered from the regression of {wording.day(ended[0].first_bad)}"
        better = f"{show.plural(len(news.improved), 'scenario')} improved"
        return f"Improvement: {better if news.improved else 'the suite as a whole rose'}"
    if news.verdict == "unknown":
        if run.is_outage:
            return "No verdict: nothing passed or failed"
        if run.grain == "totals":
            return "No verdict: totals cannot show a break"
        return "No verdict: no earlier run to compare with"
    if news.down_since:
        return f"Still down since {wording.day(news.down_since)}"
    if news.has_only_moved:
        return "A metric has moved, and nobody has said which way is better"
    return "A drop that is not confirmed" if news.verdict == "dip" else "No drop detected"


def interval(bounds: Interval | None) -> str:
    return f"{show.percent(bounds.low).rstrip('%')}–{show.percent(bounds.high)}" if bounds else show.UNKNOWN


def points(share: float) -> str:
    """A difference between two rates."""
    rounded = round(share * 100)
    return f"{rounded:+d}".replace("-", "−") if rounded else "0"


def difference(comparison: Comparison) -> str:
    if (test := comparison.test) is None:
        return show.UNKNOWN
    return f"{points(test.difference)} points (95% interval {points(test.interval.low)} to {points(test.interval.high)})"


def standing(comparison: Comparison) -> str:
    """In the metrics of the whole runs. These words claim no test, as Better and Worse would."""
    leads = {each.lead for each in comparison.gaps} - {None}
    return "Mixed" if {1, -1} <= leads else LEADS[max(leads, key=bool, default=None)]


def outcome(comparison: Comparison) -> str:
    """Of the compared run, against the baseline."""
    if comparison.winner:
        return "Better" if comparison.winner is comparison.after else "Worse"
    if comparison.after.latest.is_outage:
        return "No result"
    if comparison.gains and (
        comparison.before.has_widespread_errors or comparison.after.has_widespread_errors
    ):
        return "Too many errors"
    if comparison.gains:
        return "Mixed"
    if comparison.test is None and not comparison.measures and comparison.gaps:
        return standing(comparison)
    if comparison.test is None and not comparison.measures:
        return "Nothing shared"
    if comparison.test is None and not any(each.shift.direction for each in comparison.measures):
        return "No verdict"
    return "Too few to tell" if comparison.is_too_few else "No clear difference"
