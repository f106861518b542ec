"""Charts over a suite's runs."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, takewhile

from evalcard.health.state import Health
from evalcard.health.wording import change
from evalcard.history.changes import changed_settings
from evalcard.history.records import RunSummary
from evalcard.publish.charts.model import Event, Key, Limit, Line, Point, TimeChart
from evalcard.publish.components import wording
from evalcard.publish.components.blocks import Section
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show

_OUTAGE = Key("!", "error", "no result")
_PARTIAL = Key("~", "flaky", "partial run")
_NOTE = Key("✎", "muted", "note")
_SWITCH = Key("◆", "third", "setup changed")
_VERDICTS = {"regression": Key("▼", "fail", "regression"), "improvement": Key("▲", "pass", "improvement")}


def line(
    name: str,
    runs: Sequence[RunSummary],
    value: Callable[[RunSummary], float | None],
    tip: Callable[[RunSummary], str],
) -> Line:
    return Line(name, [Point(run.run_at, value(run), f"{show.day(run.run_at)}: {tip(run)}") for run in runs])


def setup_changes(runs: Sequence[RunSummary]) -> list[tuple[RunSummary, str]]:
    """The runs whose candidate, model or `params` differ from those of the run before."""
    found = ((run, changed_settings(before, run)) for before, run in pairwise(runs))
    return [(run, show.listed(list(map(change, changed)), 3)) for run, changed in found if changed]


def events(context: SuiteContext, health: Health, runs: Sequence[RunSummary]) -> list[Event]:
    found = [
        Event(run.run_at, key, f"{show.day(run.run_at)}: {wording.verdict(health, run)}")
        for run in runs
        if (key := _VERDICTS.get(health.news[run.run_id].verdict))
    ]
    found += [
        Event(run.run_at, key, f"{show.day(run.run_at)}: {key.label}")
        for run in runs
        if (key := {"error": _OUTAGE, "partial": _PARTIAL}.get(run.status))
    ]
    found += (
        Event(run.run_at, _SWITCH, f"{show.day(run.run_at)}: {words}") for run, words in setup_changes(runs)
    )
    first, last = runs[0].run_at, runs[-1].run_at
    return found + [
        Event(min(max(note.date, first), last), _NOTE, f"{show.day(note.date)}: {note.text}")
        for note in context.suite.annotations
        if note.date
        and first.date() <= note.date.date() <= last.date()
        and any(note.covers(run.suite, run.candidate) for run in runs)
    ]


def pass_rate(context: SuiteContext, health: Health, runs: Sequence[RunSummary]) -> Iterator[Section]:
    if not any(run.scored for run in runs):
        return
    rates = line(
        "pass rate",
        runs,
        lambda run: run.pass_rate,
        lambda run: f"{show.percent(run.pass_rate)}, {run.passed:,} of {run.scored:,}",
    )
    bounds = [run.interval or (None, None) for run in runs]
    banded = [
        point._replace(low=low, high=high) for point, (low, high) in zip(rates.points, bounds, strict=True)
    ]
    rates = rates._replace(points=banded)
    lines, bar = [rates], runs[-1].bar(context.settings.fail_under)
    is_gated = any(run.gated for run in runs)
    if any(0 < run.gated_scored < run.scored for run in runs):
        lines = [
            rates._replace(name="all scenarios"),
            line("those that the gate counts", runs, _gated_rate, _gated_tip),
        ]
    chart = TimeChart(
        unit="percent",
        lines=lines,
        limit=Limit(bar, f"{show.threshold(bar)} gate") if is_gated else None,
        events=events(context, health, runs),
    )
    lead = f"Scenarios that pass, over {show.plural(len(runs), 'run')}. The band is the margin of error."
    title = _finding(context, health, runs, "The counted rate" if len(lines) > 1 else "Pass rate")
    yield Section(title=title, lead=[lead], chart=chart, is_half=True)


def _gated_rate(run: RunSummary) -> float | None:
    return run.gated_passed / run.gated_scored if run.gated_scored else None


def _gated_tip(run: RunSummary) -> str:
    return f"{run.gated_passed:,} of {run.gated_scored:,} that the gate counts"


def _finding(context: SuiteContext, health: Health, runs: Sequence[RunSummary], subject: str) -> str:
    """Partial runs are drawn, but prove nothing about the gate."""
    latest = next(run for run in reversed(runs) if run.scored)
    before_falls = (each.last_good for each in reversed(health.blocking) if each.kind.topic == "answers")
    good = next((run for run in before_falls if run and run.scored and run.run_id >= runs[0].run_id), None)
    if good and (good.pass_rate or 0) > (latest.pass_rate or 0):
        return f"Pass rate is {show.percent(latest.pass_rate)}, from {show.percent(good.pass_rate)} on {context.day(good)}"
    if (failed := health.deciding_run) is not health.track.latest and failed.is_under_threshold:
        return f"The last full run, on {context.day(failed)}, was under the gate"
    whole = [run for run in health.track.runs if run.status in ("pass", "fail") and run.gated_scored]
    if len(whole) < 2:
        return f"Pass rate was {show.percent(latest.pass_rate)} on {context.day(latest)}"
    is_under = whole[-1].is_under_threshold
    streak = list(takewhile(lambda run: run.is_under_threshold == is_under, reversed(whole)))
    start = context.day(streak[-1])
    if len(streak) == 1:
        return f"{subject} {'fell under' if is_under else 'came back to'} the gate on {start}"
    since = "in every complete run" if len(streak) == len(whole) else f"since {start}"
    return f"{subject} has {'stayed under' if is_under else 'met'} the gate {since}"
