"""The acceptance matrix: the latest run by layer, and how to reproduce each failure."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from evalcard.health.gate import Judgement, Policy, judge
from evalcard.health.project import ProjectHealth
from evalcard.history.records import RunSummary
from evalcard.model.config import Config
from evalcard.publish.components.blocks import (
    Cell,
    Code,
    Column,
    Figure,
    Page,
    Pill,
    Section,
    Table,
    Text,
    first_of,
    hint,
)
from evalcard.publish.components.context import SCENARIO_PILLS, SuiteContext
from evalcard.publish.components.states import track_pill
from evalcard.publish.site.extensions import SuiteTab
from evalcard.support import formatting as show
from evalcard.warehouse.database import Warehouse
from evalcard.workflows.acceptance.layers import Entry, matrices
from evalcard.workflows.acceptance.trial_labels import COMMAND, REQUIRES, THEN

_PILLS = SCENARIO_PILLS | {"skip": Pill("skip", "Not run")}
_KINDS = {False: "Deterministic", True: "Live"}
_STRIP_RUNS = 14
_MOST_FAILURES = 50


def tabs(
    contexts: Sequence[SuiteContext], _config: Config, warehouse: Warehouse | None
) -> Iterator[SuiteTab]:
    by_run = matrices(warehouse, [each.suite for each in contexts]) if warehouse else {}
    for context in contexts:
        if page := _page(context, by_run):
            yield SuiteTab(page=page, suite=context.suite.name, after="overview")


def _page(context: SuiteContext, by_run: Mapping[int, list[Entry]]) -> Page | None:
    suite = context.suite
    newest = {run.candidate: run for run in suite.runs if run.evidence and run.run_id in by_run}
    if not newest:
        return None
    front = context.front
    run = next((each for each in reversed(front.track.runs if front else ()) if each.run_id in by_run), None)
    run = run or max(newest.values(), key=lambda each: each.run_id)
    entries = by_run[run.run_id]
    kinds = {is_live: list(group) for is_live, group in groupby(entries, key=lambda entry: entry.is_live)}
    is_latest = front is not None and run is front.track.latest
    others = [each for name, each in sorted(newest.items()) if name != run.candidate]
    judgement = _judgement(context, run)
    return Page(
        kind="acceptance",
        path=context.file("acceptance.html"),
        title="Acceptance",
        heading=_verdict(context, judgement, run, entries),
        eyebrow=[
            f"{run.candidate}, run of ",
            context.run_links[run.run_id],
            "" if is_latest else " (the latest with layers)",
        ],
        summary=_summary(context, judgement, run, entries),
        figures=[_figure(name, kinds.get(is_live, [])) for is_live, name in _KINDS.items()],
        sections=[
            *_remedy(judgement),
            *(_layers(context, run, _KINDS[is_live], group) for is_live, group in kinds.items()),
            *_failures(context, entries),
            *(section for each in others for section in _other(context, each, by_run[each.run_id])),
        ],
    )


def _judgement(context: SuiteContext, run: RunSummary) -> Judgement:
    """Apply the gate to the run's candidate, as of the newest run."""
    now = context.health.tracks[run.candidate].now
    [found] = judge(ProjectHealth([context.health]), Policy(now=now), candidate=run.candidate)
    return found


def _verdict(context: SuiteContext, judgement: Judgement, run: RunSummary, entries: Sequence[Entry]) -> str:
    outgrown = context.health.tracks[run.candidate].untested
    counts = _counts(entries, outgrown.scenarios if outgrown else ())
    return f"{'Not accepted' if judgement.failures else 'Accepted'}: {counts}"


def _summary(context: SuiteContext, judgement: Judgement, run: RunSummary, entries: Sequence[Entry]) -> Text:
    health = context.health.tracks[run.candidate]
    misses = [entry.result.scenario for entry in entries if entry.result.status != "pass"]
    if run.all_must_pass and misses:
        # The gate's own wording counts only scored scenarios, which would clash with the counts here.
        return [track_pill(health), " Every scenario must pass, and ", *context.names(misses), " did not."]
    reasons = [each.message for each in judgement.failures] or [f"{health.reading.summary}."]
    return [track_pill(health), *(f" {each}" for each in reasons)]


def _remedy(judgement: Judgement) -> Iterator[Section]:
    if judgement.note:
        yield Section(
            title="If this is intended", lead=hint("Add to `evalcard.toml`:"), snippet=judgement.note
        )


def _counts(entries: Sequence[Entry], untested: Sequence[str]) -> str:
    """Count the passes out of the whole matrix, including scenarios that were not run."""
    by_name = {entry.result.scenario: entry.result.status for entry in entries}
    statuses = Counter("skip" if name in untested else by_name[name] for name in {*by_name, *untested})
    not_run = f", {statuses['skip']:,}\N{NO-BREAK SPACE}not run" if statuses["skip"] else ""
    return f"{statuses['pass']:,} of {statuses.total():,} passed{not_run}"


def _figure(name: str, entries: Sequence[Entry]) -> Figure:
    statuses: Counter[str] = Counter(entry.result.status for entry in entries)
    if not entries:
        return Figure(name, show.UNKNOWN, "none in this matrix")
    if statuses["skip"] == len(entries):
        return Figure(name, "Not run", show.plural(len(entries), "scenario"))
    words = {"fail": "failed", "flaky": "flaky", "error": "errored", "skip": "not run"}
    misses = [f"{statuses[status]:,} {word}" for status, word in words.items() if statuses[status]]
    return Figure(name, f"{statuses['pass']:,} of {len(entries):,}", " · ".join(misses) or "all passed")


def _layers(context: SuiteContext, run: RunSummary, kind: str, entries: Sequence[Entry]) -> Section:
    runs = [
        each
        for each in context.suite.by_candidate[run.candidate]
        if each.evidence and each.run_id <= run.run_id
    ]
    layers = [
        f"{layer} {sum(each.result.status == 'pass' for each in group)}/{len(group)}"
        for layer, members in groupby(entries, key=lambda entry: entry.layer)
        if (group := list(members))
    ]
    return Section(
        title=f"{kind} results",
        anchor=kind.lower(),
        lead=[f"By layer: {' · '.join(layers)}"] if len(layers) > 1 else (),
        table=_table(context, entries, runs[-_STRIP_RUNS:]),
    )


def _table(context: SuiteContext, entries: Sequence[Entry], runs: Sequence[RunSummary] = ()) -> Table:
    columns = [
        Column("Layer"),
        Column("Scenario", "name"),
        Column("Result", "status"),
        Column("Time", "number", is_minor=True),
        Column("Recent runs", "strip", is_minor=True),
    ]
    rows = []
    for entry in entries:
        result = entry.result
        notes = context.suite.notes.get((result.run_id, result.scenario), [])
        remarks = [entry.id] * (entry.id != result.scenario)
        remarks += [show.shorten(note.removeprefix("not run: "), 200) for note in notes[:1]]
        rows.append(
            [
                Cell(entry.layer),
                Cell(*context.scenario_links[result.scenario], note=" · ".join(remarks)),
                Cell(pill=_PILLS[result.status]),
                Cell(show.duration(result.latency_ms), sort=result.latency_ms),
                Cell(strip=context.strip(result.scenario, runs) if runs else None),
            ]
        )
    return Table(columns, rows).without_empty_columns()


def _failures(context: SuiteContext, entries: Sequence[Entry], suffix: str = "") -> Iterator[Section]:
    failed = [entry for entry in entries if entry.result.status not in ("pass", "skip")]
    yield from (_failure(context, entry, suffix) for entry in failed[:_MOST_FAILURES])
    if cut := first_of(_MOST_FAILURES, len(failed)):
        yield Section(title="More failures", lead=cut)


def _failure(context: SuiteContext, entry: Entry, suffix: str) -> Section:
    key = entry.result.run_id, entry.result.scenario
    notes = context.suite.notes.get(key, [])
    trial = next(
        (each for each in context.details.recent_trials.get(key, ()) if each.outcome != "pass"), None
    )
    command = next((note.removeprefix(COMMAND) for note in notes if note.startswith(COMMAND)), None)
    facts: list[tuple[str, Text]] = [("Id", [Code(entry.id), f" in the {entry.layer} layer"])]
    facts += [("Assertion", [note.removeprefix(THEN)]) for note in notes if note.startswith(THEN)]
    if happened := [note for note in notes if not note.startswith((THEN, COMMAND, REQUIRES))]:
        facts.append(("Observed", ["; ".join(happened)]))
    facts += [("Requires", [note.removeprefix(REQUIRES)]) for note in notes if note.startswith(REQUIRES)]
    withheld = {
        "numbers": 'The assertion, command and output are withheld by `publish = "numbers"`.',
        "notes": 'Set `publish = "text"` to show the command\'s output here.',
        "text": "No output was recorded.",
    }
    output = trial and trial.output
    return Section(
        title=f"{entry.result.scenario} {'errored' if entry.result.status == 'error' else 'failed'}{suffix}",
        facts=facts,
        # A long command is cut in a note, and whole in the input.
        command=command and ((trial and trial.input) or command),
        output=output,
        footer=() if output else hint(withheld[context.settings.publish]),
    )


def _other(context: SuiteContext, run: RunSummary, entries: Sequence[Entry]) -> Iterator[Section]:
    misses = [entry for entry in entries if entry.result.status != "pass"]
    judgement = _judgement(context, run)
    yield Section(
        title=f"Another candidate, {run.candidate}. {_verdict(context, judgement, run, entries)}",
        lead=[*_summary(context, judgement, run, entries), " Run of ", context.run_links[run.run_id], "."],
        table=_table(context, misses) if misses else None,
    )
    yield from _failures(context, entries, f" for {run.candidate}")
