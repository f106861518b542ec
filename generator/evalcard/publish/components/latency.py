"""The slowest scenarios, and those that slowed when latency stepped up."""

from collections.abc import Iterator

from evalcard.health.kinds import LATENCY
from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.latency import slowdowns
from evalcard.publish.components import cells
from evalcard.publish.components.blocks import Cell, Section, first_of, tabulate
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show

_MOST_SLOWEST, _MOST_SLOWED = 10, 100
_RUNS_EACH_SIDE = 7
_CLEARLY_SLOWER = 1.25


def slowest(context: SuiteContext, health: Health) -> Iterator[Section]:
    if not (found := context.details.slowest[health.track.candidate]):
        return
    first, shown = found[0], found[:_MOST_SLOWEST]
    earlier = max((each.earlier_month for each in shown if each.earlier_month), default=None)
    rows = [
        [
            Cell(*context.scenario_links[each.scenario]),
            cells.duration(each.p50_ms),
            cells.duration(each.p95_ms),
            cells.duration(each.earlier_p50_ms if each.earlier_month == earlier else None),
            cells.count(each.trials),
        ]
        for each in shown
    ]
    columns = ["Scenario", "p50", "p95", f"p50 in {show.month(earlier or first.month)}", "Trials"]
    yield Section(
        title=f"The slowest scenario, {show.shorten(first.scenario, 40)}, takes {show.duration(first.p50_ms)}",
        anchor="slowest",
        lead=[f"Over the trials of {show.month(first.month)}."],
        table=tabulate(columns, rows, stacks=True),
        footer=first_of(len(rows), len(found)),
    )


def slowed(context: SuiteContext, health: Health) -> Iterator[Section]:
    """Yield the scenarios that slowed at the latest rise in latency that is still open."""
    if not (steps := [each for each in health.standing if each.kind is LATENCY]):
        return
    runs = health.track.runs
    at = runs.index(steps[-1].first_bad)
    both = slowdowns(context.suite, runs[:at][-_RUNS_EACH_SIDE:], runs[at:][:_RUNS_EACH_SIDE])
    if not (found := [each for each in both if each.after_ms > _CLEARLY_SLOWER * each.before_ms]):
        return
    rows = [
        [Cell(*context.scenario_links[name]), cells.duration(before), cells.duration(after)]
        for name, before, after in found[:_MOST_SLOWED]
    ]
    yield Section(
        title=f"{len(found):,} of {show.plural(len(both), 'scenario')} slowed on {day(runs[at])}",
        anchor="slowed",
        lead=[
            f"By a quarter or more. Medians of up to {_RUNS_EACH_SIDE} runs on each side, the most time lost first."
        ],
        table=tabulate(["Scenario", "Before", "After"], rows),
        footer=first_of(len(rows), len(found)),
    )
