"""Charts over a suite's runs."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from heapq import nsmallest
from itertools import accumulate, pairwise, takewhile
from operator import itemgetter

from evalcard.health.incidents import Incident
from evalcard.health.kinds import DECLINE, REFERENCE, SUITE
from evalcard.health.state import Health
from evalcard.health.wording import change, day, scenarios_changed, sentence_groups, title
from evalcard.history.changes import changed_settings
from evalcard.history.compare import measured
from evalcard.history.pools import PASSES, pooled
from evalcard.history.records import RunSummary
from evalcard.history.roster import steady_rates
from evalcard.publish.charts.model import Event, Key, Limit, Line, Point, TimeChart
from evalcard.publish.components import wording
from evalcard.publish.components.blocks import Section
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show

_OUTAGE = Key("!", "error", "no result")
_PARTIAL = Key("~", "flaky", "partial run")
_NOTE = Key("✎", "muted", "note")
_SWITCH = Key("◆", "third", "setup changed")
_ROSTER = Key("±", "fourth", "scenarios changed")
_FALL, _RISE = Key("▼", "fail", "regression"), Key("▲", "pass", "improvement")
_RUNS_EACH_SIDE, _MOST_SIZED = 14, 3
_RECENT = 90
_LONG = 60
"""A chart of this many runs gets an average."""


def line(
    name: str,
    runs: Sequence[RunSummary],
    value: Callable[[RunSummary], float | None],
    tip: Callable[[RunSummary], str],
) -> Line:
    return Line(name, [Point(run.run_at, value(run), f"{day(run)}: {tip(run)}") for run in runs])


def with_average(values: Line, write: Callable[[float], str]) -> list[Line]:
    """Add a moving average to a long line, which becomes faint: of a week or, past half a year, of a month."""
    known = [(each.at, each.value) for each in values.points if each.value is not None]
    if len(known) < _LONG:
        return [values]
    days = 30 if (known[-1][0] - known[0][0]).days > 182 else 7
    sums, points = [0.0, *accumulate(value for _, value in known)], []
    for end, (at, _) in enumerate(known, start=1):
        start = bisect_right(known, at - timedelta(days=days), key=itemgetter(0))
        mean = (sums[end] - sums[start]) / (end - start)
        points.append(Point(at, mean, f"{show.day(at)}: {write(mean)} on average over {days} days"))
    return [Line(f"{days}-day average", points), values._replace(is_faint=True)]


def setup_changes(runs: Sequence[RunSummary]) -> list[tuple[RunSummary, str]]:
    """The runs whose candidate, model or `params` differ from those of the run before."""
    found = ((run, changed_settings(before, run)) for before, run in pairwise(runs))
    return [(run, show.listed(list(map(change, changed)), 3)) for run, changed in found if changed]


def rates_around(health: Health, incident: Incident) -> tuple[float, float] | None:
    """The share of trials passed before an incident and in it; None unless it fell.

    Where the incident is a fall of that share, these are its own figures. Otherwise, as when one scenario broke, they
    are measured on the runs around its start.
    """
    for group in sentence_groups(incident.findings):
        if group[-1].kind in (SUITE, DECLINE, REFERENCE) and not group[-1].measure:
            return group[0].before, group[-1].after
    runs, suite = health.track.comparable, health.suite
    start = bisect_left(runs, incident.first_bad.run_id, key=lambda run: run.run_id)
    later = (each.first_bad for each in health.incidents if each.first_bad.run_id > incident.first_bad.run_id)
    ends = [*later, *filter(None, [incident.ended_on] * (incident.ending == "recovered"))]
    end = min(ends, key=lambda run: run.run_id, default=None)
    before, after = (
        runs[:start][-_RUNS_EACH_SIDE:],
        [run for run in runs[start:][:_RUNS_EACH_SIDE] if not end or run.run_id < end.run_id],
    )
    is_of_passes = any(each.kind.topic == "answers" and not each.measure for each in incident.findings)
    found = (
        is_of_passes and before and after and measured(pooled(suite, before), pooled(suite, after), PASSES)
    )
    return (
        (found.shift.before, found.shift.after) if found and found.shift.after < found.shift.before else None
    )


def _falls(health: Health, runs: Sequence[RunSummary], *, with_sizes: bool) -> Iterator[Event]:
    """Mark each incident that was not withdrawn at its first bad run, and label the largest with their size."""
    shown = [
        each
        for each in health.incidents
        if each.ending != "withdrawn" and each.first_bad.run_id >= runs[0].run_id
        if not each.announced_by.status_is_recorded
    ]
    sizes = {
        each: rates[1] - rates[0] for each in shown if with_sizes and (rates := rates_around(health, each))
    }
    largest = nsmallest(_MOST_SIZED, sizes, key=sizes.__getitem__)
    for each in shown:
        size = wording.points(sizes[each]).lstrip("0") if each in largest else ""
        yield event(each.first_bad, _FALL, f"Regression: {title(each.first_findings)}", size)
    for run in runs:
        if run.status_is_recorded and health.news[run.run_id].verdict == "regression":
            yield event(run, _FALL, wording.what_happened(health, run))


def events(
    context: SuiteContext, health: Health, runs: Sequence[RunSummary], *, with_sizes: bool = False
) -> list[Event]:
    """The marks on a chart of results over `runs`, which are the track's latest."""
    rises = (
        event(run, _RISE, wording.what_happened(health, run))
        for run in runs
        if health.news[run.run_id].verdict == "improvement"
    )
    return [*_falls(health, runs, with_sizes=with_sizes), *rises, *circumstances(context, health, len(runs))]


def circumstances(context: SuiteContext, health: Health, count: int) -> list[Event]:
    """The marks that every chart of the track's last `count` runs has: outages, changes and notes."""
    return context.once(_circumstances, health, count)


def _circumstances(health: Health, count: int) -> list[Event]:
    suite, runs = health.suite, health.track.runs[-count:]
    found = [
        event(run, key, key.label)
        for run in runs
        if (key := _OUTAGE if run.is_outage else {"error": _OUTAGE, "partial": _PARTIAL}.get(run.status))
    ]
    found += (
        event(run, _ROSTER, show.listed(words))
        for before, run in pairwise(run for run in runs if run.is_complete and run.is_comparable)
        if (words := scenarios_changed(suite, before, run))
    )
    found += (event(run, _SWITCH, words) for run, words in setup_changes(runs))
    first, last = runs[0].run_at, runs[-1].run_at
    return found + [
        Event(min(max(note.date, first), last), _NOTE, f"{show.day(note.date)}: {note.text}")
        for note in suite.annotations
        if note.date
        and first.date() <= note.date.date() <= last.date()
        and any(note.covers(run.suite, run.candidate) for run in runs)
    ]


def event(run: RunSummary, key: Key, words: str, label: str = "") -> Event:
    return Event(run.run_at, key, f"{day(run)}: {words}", label)


def pass_rate(context: SuiteContext, health: Health, runs: Sequence[RunSummary]) -> Iterator[Section]:
    if all(run.rate is None for run in runs):
        return
    rates = line(
        "pass rate",
        runs,
        lambda run: run.rate,
        lambda run: f"{show.percent(run.rate)}, {run.passed:,} of {run.scored:,}",
    )
    bounds = [run.interval or (None, None) for run in runs]
    banded = [
        point._replace(low=low, high=high) for point, (low, high) in zip(rates.points, bounds, strict=True)
    ]
    rates = rates._replace(points=banded)
    bar, is_gated = runs[-1].bar(context.settings.fail_under), any(run.gated for run in runs)
    lead = f"Scenarios that pass, over {show.plural(len(runs), 'run')}. The band is the margin of error."
    parts = []
    if is_counted_apart := any(0 < run.gated_scored < run.scored for run in runs):
        parts.append(line("those that the gate counts", runs, _gated_rate, _gated_tip))
    if stayed := steady_rates(context.suite, recent := runs[-_RECENT:]):
        count, of_run = stayed
        known = [rate for run in runs if (rate := of_run.get(run)) is not None]
        parts.append(
            line(
                f"the {count:,} unchanged scenarios",
                recent,
                of_run.get,
                lambda run: f"{show.percent(of_run.get(run))} of those unchanged",
            )
        )
        ends = f"from {show.percent(known[0])} to {show.percent(known[-1])}"
        lead += f" The suite's scenarios changed; the {count:,} unchanged scenarios went {ends}."
    lines = with_average(rates._replace(name="all scenarios") if parts else rates, show.percent)
    if len(lines) > 1:
        *earlier, now = lines[0].points
        year_ago = [each for each in earlier if timedelta(days=365) <= now.at - each.at < timedelta(days=395)]
        then = f", against {show.percent(year_ago[-1].value)} a year before" if year_ago else ""
        lead += f" The {lines[0].name} is {show.percent(now.value)}{then}."
    lines += parts
    chart = TimeChart(
        unit="percent",
        lines=lines,
        limit=Limit(bar, f"{show.threshold(bar)} gate") if is_gated else None,
        events=events(context, health, runs, with_sizes=True),
    )
    heading = _title(health, runs, "The gated pass rate" if is_counted_apart else "Pass rate")
    yield Section(title=heading, lead=[lead], chart=chart, is_half=True)


def _gated_rate(run: RunSummary) -> float | None:
    return run.gated_passed / run.gated_scored if run.gated_scored and not run.is_outage else None


def _gated_tip(run: RunSummary) -> str:
    return f"{run.gated_passed:,} of {run.gated_scored:,} that the gate counts"


def _title(health: Health, runs: Sequence[RunSummary], subject: str) -> str:
    """Write the chart's title. Only complete runs count towards what it says of the gate."""
    latest = next(run for run in reversed(runs) if run.rate is not None)
    good = health.last_good_before(each for each in health.blocking if each.kind.topic == "answers")
    if good and (good.pass_rate or 0) > (latest.pass_rate or 0):
        return f"Pass rate is {show.percent(latest.pass_rate)}, from {show.percent(good.pass_rate)} on {day(good)}"
    if (failed := health.deciding_run) is not health.track.latest and failed.is_under_threshold:
        return f"The last full run, on {day(failed)}, was under the gate"
    whole = [run for run in health.track.runs if run.status in ("pass", "fail") and run.gated_scored]
    if len(whole) < 2:
        return f"Pass rate was {show.percent(latest.pass_rate)} on {day(latest)}"
    is_under = whole[-1].is_under_threshold
    streak = list(takewhile(lambda run: run.is_under_threshold == is_under, reversed(whole)))
    start = day(streak[-1])
    if len(streak) == 1:
        return f"{subject} {'fell under' if is_under else 'came back to'} the gate on {start}"
    since = "in every complete run" if len(streak) == len(whole) else f"since {start}"
    return f"{subject} has {'stayed under' if is_under else 'met'} the gate {since}"
