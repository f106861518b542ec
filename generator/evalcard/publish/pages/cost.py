"""What it costs and how slow it is."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from evalcard.health import wording
from evalcard.health.kinds import COST, LATENCY, Kind
from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.records import RunSummary
from evalcard.history.spending import cost_per_pass, known_cost, moves
from evalcard.publish.charts.model import Event, Key, Limit, TimeChart
from evalcard.publish.components import cells, latency, spending, timeline
from evalcard.publish.components import runs as run_parts
from evalcard.publish.components.blocks import (
    Cell,
    Figure,
    Notice,
    Page,
    Section,
    Tone,
    hint,
    tabulate,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show

_TITLE = "Cost & latency"
_LISTED_RUNS, _MOST_RESIZED = 14, 2
_RESIZED = Key("×", "fifth", "number of trials changed")
_NOTHING = (
    "No cost or latency is recorded. Give each trial a `latency_ms`, and a `cost_usd` or its tokens and a price "
    "under `[prices]`."
)
_KEY = "≈ is estimated from tokens and prices. ≥ lacks the cost of some trials or runs."


def page(context: SuiteContext, health: Health | None) -> Page:
    path, runs = context.track_file(health, "cost.html"), health.track.runs if health else []
    is_known = any((run.cost_usd, run.p95_ms, run.input_tokens) != (None, None, None) for run in runs)
    if not (health and is_known and (run := health.track.last_complete)):
        return Page(
            kind="cost", path=path, title=_TITLE, heading=_TITLE, summary=hint(_NOTHING), is_listed=False
        )
    of_trials = [*latency.slowest(context, health), *spending.by_scenario(context, health)]
    return Page(
        kind="cost",
        path=path,
        title=_TITLE,
        heading=_TITLE,
        eyebrow=["Run of ", context.run_links[run.run_id], f" · {run.candidate}"],
        summary=[prices] if (prices := _prices(run)) else (),
        notices=list(_notices(context, health, run)),
        figures=[each for each in _figures(context, run) if each.value != show.UNKNOWN],
        sections=[
            *_cost_chart(context, health, runs),
            *_latency_chart(context, health, runs),
            *latency.slowed(context, health),
            *spending.by_month(context, health),
            *spending.by_candidate(context),
            *(of_trials or spending.typical_trials(context, run)),
            *spending.by_path(context, health, run),
            *_by_run(context, runs[-_LISTED_RUNS:]),
        ],
    )


def _prices(run: RunSummary) -> str:
    rates = [f"{show.price(rate)} {kind}" for kind, rate in (run.prices or {}).items() if rate is not None]
    kind = "List prices" if run.price_basis == "list price" else "Prices"
    return f"{kind} per million tokens: {', '.join(rates)}." if rates else ""


def _notices(context: SuiteContext, health: Health, run: RunSummary) -> Iterator[Notice]:
    latest_of_each_kind = {each.kind: each for each in health.standing}
    for step in reversed(latest_of_each_kind.values()):
        if step.kind.topic == "spending":
            scope = ", on the same scenarios" if step.kind is COST else ""
            rise = f"{wording.title([step])} on {day(step.first_bad)}{scope}."
            moved = (
                spending.what_moved(step.last_good, step.first_bad)
                if step.last_good and step.kind is COST
                else ""
            )
            doubt = "" if step.confirmed_by else wording.certainty(step)
            tone: Tone = "fail" if step in health.blocking else "flaky"
            yield Notice([" ".join(filter(None, (rise, moved, doubt)))], tone)
    if not run.is_complete:
        yield Notice(["These figures are of a partial run, so a whole one would differ."], "flaky")
    elif run is not health.track.latest:
        yield Notice(
            ["The latest run is incomplete, so these figures are of the last complete one."], "flaky"
        )


def _figures(context: SuiteContext, run: RunSummary) -> Iterator[Figure]:
    yield Figure("Run cost", run_parts.cost_text(run), run_parts.cost_note(run))
    passes = f"over {show.plural(run.trials_passed or 0, 'passing trial')}"
    yield Figure("Per passing trial", run_parts.qualified_cost(run, cost_per_pass(run)), passes)
    yield Figure("Latency p50", show.duration(run.p50_ms), "half of trials are faster")
    budget = f" · {run_parts.latency_note(context, run)}" * bool(context.settings.latency_budget_ms)
    yield Figure("Latency p95", show.duration(run.p95_ms), f"95% of trials are faster{budget}")


def _cost_chart(context: SuiteContext, health: Health, runs: Sequence[RunSummary]) -> Iterator[Section]:
    costed = [run for run in runs if known_cost(run) is not None]
    if len(costed) < 2:
        return
    whole = [run for run in costed if run.is_complete and not run.cost_is_partial] or costed
    first, last = whole[0], whole[-1]
    then = f", against {run_parts.cost_text(first)} on {day(first)}" * (first is not last)
    resized = [
        (run, f"a run went from {move.before:,.0f} to {move.after:,.0f} trials")
        for before, run in pairwise(whole)
        for move in moves(before, run)
        if move.what == "trials"
    ]
    events = _events(context, health, COST)
    events += (timeline.event(run, _RESIZED, words) for run, words in resized)
    costs = timeline.line("cost", runs, known_cost, run_parts.cost_text)
    yield Section(
        title=f"A run costs {run_parts.cost_text(last)}{then}",
        lead=[
            spending.what_moved(first, last) or "The cost of each run. An unknown cost leaves a gap.",
            *(f" On {day(run)}, {words}." for run, words in resized[-_MOST_RESIZED:]),
        ],
        chart=TimeChart(unit="usd", lines=[costs], events=events),
        is_half=True,
    )


def _events(context: SuiteContext, health: Health, kind: Kind) -> list[Event]:
    """A chart's marks. As with falls, a rise gets one only if it is confirmed and was not withdrawn."""
    key = Key("▲", "fail", "stepped up")
    steps = (
        timeline.event(each.first_bad, key, wording.title([each]))
        for each in health.findings
        if each.kind is kind and each.confirmed_by and each.ending != "withdrawn"
    )
    return [*steps, *timeline.circumstances(context, health, len(health.track.runs))]


def _latency_chart(context: SuiteContext, health: Health, runs: Sequence[RunSummary]) -> Iterator[Section]:
    # How fast an outage fails says nothing about the candidate.
    known = [(run, run.p95_ms) for run in runs if not run.is_outage and run.p95_ms is not None]
    if len(known) < 2:
        return
    lines = [
        timeline.line(
            "p95", runs, lambda run: _seconds(run, run.p95_ms), lambda run: f"p95 {show.duration(run.p95_ms)}"
        ),
        timeline.line(
            "p50", runs, lambda run: _seconds(run, run.p50_ms), lambda run: f"p50 {show.duration(run.p50_ms)}"
        ),
    ]
    latest = next((p95 for run, p95 in reversed(known) if run.is_complete), known[-1][1])
    title, limit = f"95% of trials finish within {show.duration(latest)}", None
    if budget := context.settings.latency_budget_ms:
        limit = Limit(budget / 1000, f"{show.duration(budget)} budget")
        over = sum(p95 > budget for _, p95 in known)
        title = (
            f"p95 was over budget in {over:,} of {show.plural(len(known), 'run')}"
            if over
            else "p95 has stayed within budget"
        )
    chart = TimeChart(unit="seconds", lines=lines, limit=limit, events=_events(context, health, LATENCY))
    yield Section(title=title, lead=["Latency of each run's trials."], chart=chart, is_half=True)


def _seconds(run: RunSummary, ms: float | None) -> float | None:
    return None if ms is None or run.is_outage else ms / 1000


def _by_run(context: SuiteContext, runs: Sequence[RunSummary]) -> Iterator[Section]:
    def row(run: RunSummary) -> list[Cell]:
        note = None if run.is_complete else "no result" if run.is_outage else "partial run"
        return [
            run_parts.run_cell(context, run, note),
            Cell(run_parts.cost_text(run)),
            cells.count(run.trials) if run.trials else Cell(show.UNKNOWN),
            *map(cells.tokens, (run.input_tokens, run.output_tokens)),
            *(cells.duration(None if run.is_outage else ms) for ms in (run.p50_ms, run.p95_ms)),
        ]

    columns = ["Run (UTC)", "Cost", "Trials", "Tokens in", "Tokens out", "p50", "p95"]
    is_marked = any(
        each.is_estimate or each.is_partial for each in context.details.spend_by_month if each.usd
    )
    table = tabulate(columns, map(row, reversed(runs)), stacks=True)
    yield Section(title="The latest runs", table=table, footer=[_KEY] * is_marked)
