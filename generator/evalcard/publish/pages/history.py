"""Every run, and the grid of scenarios by runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from heapq import nsmallest
from itertools import groupby
from typing import NamedTuple

from evalcard.health import wording
from evalcard.health.findings import broken_scenarios
from evalcard.health.incidents import Incident
from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.records import RunSummary
from evalcard.publish.components import measures, periods, reference, repeats, timeline
from evalcard.publish.components import runs as run_parts
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Columns,
    Grid,
    GridColumn,
    Link,
    Page,
    Pill,
    Section,
    Text,
    Tone,
    first_of,
    joined,
    tabulate,
)
from evalcard.publish.components.context import SCENARIO_PILLS, SuiteContext
from evalcard.publish.pages import incident as incident_pages
from evalcard.publish.site.addresses import month_file
from evalcard.support import formatting as show

_LISTED_RUNS, _RUNS_A_PAGE, _MOST_CHANGES = 100, 200, 30
_GRID_RUNS, _GRID_SCENARIOS = 45, 200
_MONTH_SCENARIOS, _MONTH_CELLS = 500, 20_000
_KEY = (*SCENARIO_PILLS.values(), Pill("absent", "Not run"))
_WEIGHTS = {"fail": 2, "flaky": 1}


class Month(NamedTuple):
    """A month's runs, or as many of them as one page holds."""

    name: str
    file: str
    runs: list[RunSummary]


def page(context: SuiteContext, health: Health | None) -> Page:
    runs = _on_record(context, health)
    is_cut = len(runs) > _LISTED_RUNS
    links = [Link(each.name, context.track_file(health, each.file)) for each in months(context, health)]
    is_tabled = health is not None and {show.month(run.run_at) for run in health.track.runs} >= {
        each.text for each in links
    }
    every_run = Section(
        title=f"The latest {_LISTED_RUNS} runs" if is_cut else "Every run",
        anchor="runs",
        table=run_parts.runs_table(context, runs[-_LISTED_RUNS:]),
        footer=[Link("Each month's page", "#months" if is_tabled else "#pages"), " has the rest."]
        if is_cut
        else (),
    )
    first, last = day(runs[0]), day(runs[-1])
    span = f"on {first}" if first == last else f"from {first} to {last}"
    return Page(
        kind="history",
        path=context.track_file(health, "history.html"),
        title="History",
        heading="History",
        eyebrow=[health.track.candidate] if health else (),
        summary=[f"{show.plural(len(runs), 'run')}, {span}."],
        sections=[
            *(_of_track(context, health, links) if health else _notes(context)),
            *[Section(title="Each month's page", anchor="pages", links=links[::-1])] * (not is_tabled),
            every_run,
        ],
    )


def _on_record(context: SuiteContext, health: Health | None) -> list[RunSummary]:
    """The runs to list: the track's own, and probes and void runs, which are in no track."""
    suite = context.suite
    return [
        run
        for run in suite.runs
        if health is None
        or run.candidate == health.track.candidate
        or run.run_id in health.news
        or run.candidate not in suite.tracks
    ]


def _of_track(context: SuiteContext, health: Health, month_pages: Sequence[Link]) -> Iterator[Section]:
    track = health.track
    if len(track.runs) > 1:
        yield from (replace(each, is_half=False) for each in timeline.pass_rate(context, health, track.runs))
    yield from _incidents(context, health)
    yield from reference.sections(context, track)
    if len(track.runs) > 1:
        yield from measures.sections(context, health)
    yield periods.by_month(context, health, dict(month_pages))
    yield from _setup_changes(context, health)
    yield from _notes(context)
    yield from _grid(context, track.detailed[-_GRID_RUNS:], _GRID_SCENARIOS)
    if track.last_answered:
        yield from repeats.sensitivity(context, track, track.last_answered)
        yield from repeats.consistency(context, track.last_answered)


def _setup_changes(context: SuiteContext, health: Health) -> Iterator[Section]:
    """List the changes of candidate, model and params, which the charts mark with a diamond."""
    changed = timeline.setup_changes(health.track.runs)
    items: list[Text] = [
        [context.day_link(run), f": {words}"] for run, words in changed[::-1][:_MOST_CHANGES]
    ]
    if items:
        footer = first_of(len(items), len(changed))
        yield Section(title="Changes to the setup", anchor="setup", items=items, footer=footer)


def _incidents(context: SuiteContext, health: Health) -> Iterator[Section]:
    columns: Columns = ["What happened", Column("Now", "status"), "Trials passed", "From", "To"]
    rows = [
        [
            Cell(
                *context.incident_link(each, wording.sentences(each.findings)[0]), note=_gist(context, each)
            ),
            Cell(pill=incident_pages.pill(health, each)),
            Cell(" → ".join(map(show.percent, timeline.rates_around(health, each) or ()))),
            Cell(day(each.first_bad), sort=each.first_bad.run_id),
            Cell(day(each.ended_on), sort=each.ended_on.run_id) if each.ended_on else Cell(),
        ]
        for each in reversed(health.incidents)
    ]
    if rows:
        table = tabulate(columns, rows, stacks=True)
        yield Section(title=show.plural(len(rows), "incident"), anchor="incidents", table=table)


def _gist(context: SuiteContext, incident: Incident) -> str:
    broke = list(broken_scenarios(incident.findings))
    changed = wording.what_changed(wording.changes_with(context.suite, incident))
    return show.shorten(f"{show.listed(broke, 3)}. {changed}" if broke else changed, 300)


def _notes(context: SuiteContext) -> list[Section]:
    suite = context.suite
    dated: list[tuple[datetime, Text]] = [(note.date, [note.text]) for note in suite.annotations if note.date]
    dated += (
        (run.run_at, [Link("This run", context.run_links[run.run_id].href), f" is void: {run.void_reason}"])
        for run in suite.runs
        if run.void_reason
    )
    facts = [
        (show.day(moment), text) for moment, text in sorted(dated, key=lambda entry: entry[0], reverse=True)
    ]
    return [Section(title="Notes from the team", anchor="notes", facts=facts)] if facts else []


def months(context: SuiteContext, health: Health | None) -> Iterator[Month]:
    for _, group in groupby(_on_record(context, health), key=lambda run: (run.run_at.year, run.run_at.month)):
        runs = list(group)
        for part, start in enumerate(range(0, len(runs), _RUNS_A_PAGE), start=1):
            name = show.month(runs[0].run_at) + f", part {part}" * (len(runs) > _RUNS_A_PAGE)
            yield Month(name, month_file(runs[0].run_at, part), runs[start : start + _RUNS_A_PAGE])


def month_page(context: SuiteContext, health: Health | None, month: Month, path: str) -> Page:
    detailed = set(health.track.detailed) if health else set()
    runs = [run for run in month.runs if run in detailed]
    back = Link("History", context.track_file(health, "history.html"))
    return Page(
        kind="month",
        path=path,
        title=month.name,
        heading=month.name,
        eyebrow=[back, f" · {health.track.candidate}" if health else ""],
        sections=[
            *_grid(context, runs, min(_MONTH_SCENARIOS, _MONTH_CELLS // max(len(runs), 1))),
            Section(title="Runs", anchor="runs", table=run_parts.runs_table(context, month.runs)),
        ],
    )


def _grid(context: SuiteContext, runs: Sequence[RunSummary], most: int) -> Iterator[Section]:
    """Yield the grid of scenarios by runs, unless all have scores with no pass rule, and so the same mark."""
    if not any(run.scored or run.errored for run in runs):
        return
    results = [context.suite.results[run.run_id] for run in runs]
    misses = dict.fromkeys(set().union(*results), 0)
    for held in results:
        for name, result in held.items():
            misses[name] += _WEIGHTS.get(result.status, 0)
    names = nsmallest(most, misses, key=lambda name: (-misses[name], name))
    links = [context.run_links[run.run_id] for run in runs]
    columns = [
        GridColumn(show.short_day(run.run_at), f"{link.text}, {run.candidate}", link.href)
        for run, link in zip(runs, links, strict=True)
    ]
    rows: list[tuple[Link, list[Tone]]] = [
        (
            context.scenario_links[name],
            [SCENARIO_PILLS[held[name].status].tone if name in held else "absent" for held in results],
        )
        for name in names
    ]
    used = {tone for _, tones in rows for tone in tones}
    lead = f"{show.plural(len(runs), 'run')}, newest on the right. The scenarios that miss most come first."
    if len(names) < len(misses):
        lead += f" The worst {most} of {len(misses):,} are shown; each scenario's page has its own record."
    yield Section(
        title="Scenarios by run",
        anchor="grid",
        lead=[lead],
        grid=Grid(columns, rows),
        footer=joined([pill for pill in _KEY if pill.tone in used], " "),
    )
