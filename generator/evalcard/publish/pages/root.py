"""The front page of several suites, or of several candidates: what is broken and since when, worst first."""

from collections.abc import Iterator, Sequence

from evalcard.health.state import WORST_FIRST, Health
from evalcard.health.wording import day
from evalcard.publish.components import notices, runs, spending
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Link,
    Mark,
    Notice,
    Page,
    Section,
    Strip,
    Tone,
    joined,
    tabulate,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.findings import blocking_incidents
from evalcard.publish.components.states import NO_GATE, PILLS, gated_states, suite_pill, track_pill
from evalcard.support import formatting as show

_STRIP_RUNS = 14
_MOST_NOTICES = 4
_COLUMNS = (
    Column("State", "status"),
    "Latest run",
    "Cost",
    Column("Recent runs, newest on the right", "strip"),
)


def page(contexts: Sequence[SuiteContext]) -> Page:
    def rank(context: SuiteContext) -> tuple[int, int]:
        state, _, since = context.health.reading
        # Of two in one state, the one that has been there longer is worse.
        return WORST_FIRST.index(state), since.run_id if since else 0

    if not contexts:
        summary = ["No run is committed. The other tabs show the records kept so far."]
        return Page(
            kind="suites", path="index.html", title="All suites", heading="No results yet", summary=summary
        )
    ranked = sorted(contexts, key=rank)
    live = [each.health for each in ranked if each.health.state != "retired"]
    states = gated_states(live)
    return Page(
        kind="suites",
        path="index.html",
        title="All suites",
        heading=_heading(states) if states else "No gate applies" if live else "Every suite is retired",
        summary=[PILLS[states[0]], _counts(states, len(live) - len(states))] if states else (),
        notices=list(_notices(ranked)),
        sections=[
            Section(
                title="Suites, worst first",
                table=tabulate(["Suite", *_COLUMNS], map(_row, ranked), stacks=True),
            ),
            *spending.of_project(contexts),
        ],
    )


def of_candidates(context: SuiteContext) -> Page:
    """Build a suite's front page that lists its candidates, worst first."""
    found = context.health
    others = sorted(
        (each for each in found.tracks.values() if each not in found.deciding),
        key=lambda each: WORST_FIRST.index(each.state),
    )
    rows = [
        _track_row(context, each, Cell(each.track.candidate, context.track_file(each, "index.html")), [])
        for each in (*found.deciding, *others)
    ]
    states = [each.state for each in found.deciding]
    is_gated = suite_pill(found) != NO_GATE
    table = tabulate(["Candidate", *_COLUMNS], rows, stacks=True)
    return Page(
        kind="suites",
        path=context.file("index.html"),
        title="Candidates",
        heading=_heading(states, "candidate") if is_gated else "No gate applies",
        summary=[suite_pill(found), _counts(states) * is_gated],
        notices=[*notices.other_candidates(context, None), *notices.upkeep([context])],
        sections=[Section(title="Candidates, worst first", table=table)],
    )


def _counts(states: Sequence[str], ungated: int = 0) -> str:
    counts = {state: states.count(state) for state in WORST_FIRST} | {"with no gate": ungated}
    return f" {show.listed([f'{count:,} {words}' for words, count in counts.items() if count], 7)}."


def _heading(states: Sequence[str], noun: str = "suite") -> str:
    broken = sum(state in ("regressed", "failing") for state in states)
    doubtful = len(states) - broken - states.count("healthy")
    if not (count := broken or doubtful):
        return f"All {len(states):,} {noun}s are healthy" if len(states) > 1 else f"The {noun} is healthy"
    verb = ("is broken", "are broken") if broken else ("needs a look", "need a look")
    return f"{count:,} of {show.plural(len(states), noun)} {verb[count > 1]}"


def _notices(ranked: Sequence[SuiteContext]) -> Iterator[Notice]:
    troubled = [
        (context, health)
        for context in ranked
        for health in context.health.deciding
        if health.state in ("regressed", "failing", "incomplete") and _sharing(context, health)[0] is health
    ]
    troubled.sort(key=lambda pair: WORST_FIRST.index(pair[1].state))
    for context, health in troubled[:_MOST_NOTICES]:
        tone: Tone = "flaky" if health.state == "incomplete" else "fail"
        yield Notice(notices.track_text(context, health, _name(context, health)), tone)
    if rest := troubled[_MOST_NOTICES:]:
        links = [Link(_name(each, health), each.track_file(health, "index.html")) for each, health in rest]
        yield Notice(["Also in trouble: ", *joined(links, "; "), "."], "flaky")
    if stale := [
        Link(each.suite.title, each.file("index.html")) for each in ranked if each.health.state == "stale"
    ]:
        yield Notice(["Stopped running while other suites kept running: ", *joined(stale), "."], "flaky")
    for context in ranked:
        yield from notices.side_candidates(context, None, f"In {context.suite.title}, ")
    yield from notices.upkeep(ranked)


def _name(context: SuiteContext, health: Health) -> str:
    candidates = [each.track.candidate for each in _sharing(context, health)]
    return context.suite.title + f", {show.listed(candidates, 3)}" * (len(context.health.deciding) > 1)


def _sharing(context: SuiteContext, health: Health) -> list[Health]:
    """The candidates that share one notice, because their only blocking incident is the same."""
    if len(own := blocking_incidents(health)) != 1:
        return [health]
    parts = context.health.parts_with(own[0])
    found = [part.health for part in parts if blocking_incidents(part.health) == [part.incident]]
    return [each for each in context.health.deciding if each in found or each is health]


def _row(context: SuiteContext) -> list[Cell]:
    name = Cell(context.suite.title, context.file("index.html"))
    if health := context.front:
        return _track_row(context, health, name, [health.track.candidate])
    state = Cell(pill=suite_pill(context.health), sort=WORST_FIRST.index(context.health.state))
    return [name._replace(note=context.health.reading.summary), state, *(Cell() for _ in _COLUMNS[1:])]


def _track_row(context: SuiteContext, health: Health, name: Cell, remarks: Sequence[str]) -> list[Cell]:
    state, run = Cell(pill=track_pill(health), sort=WORST_FIRST.index(health.state)), health.deciding_run
    note = " · ".join([*remarks, f"last ran on {day(health.track.latest)}"])
    if run is not health.track.latest:
        note += f" · figures of {day(run)}"
    if health.state == "watch":
        note += f" · {health.reading.summary}"
    recent = [(each, track_pill(health, each)) for each in health.track.runs[-_STRIP_RUNS:]]
    marks = [Mark(pill.tone, f"{day(each)}: {pill.word}") for each, pill in recent]
    healthy = sum(mark.tone == "pass" for mark in marks)
    result = (
        f"{run.passed:,} of {run.scored:,} pass"
        if run.rate is not None
        else runs.main_score(context, run, health)
    )
    return [
        name._replace(note=note),
        state,
        Cell(result or "no result", sort=run.rate),
        Cell(runs.cost_text(run).replace(show.UNKNOWN, "")),
        Cell(strip=Strip(marks, f"Healthy after {healthy} of the last {show.plural(len(marks), 'run')}")),
    ]
