"""A scenario's recent runs and trials."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from evalcard.health.state import Health
from evalcard.history.records import RunSummary, ScenarioResult, TrialResult
from evalcard.history.suite import RECENT_RUNS
from evalcard.publish.components import wording
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Figure,
    Link,
    Section,
    Table,
    hint,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.runs import run_cell
from evalcard.publish.components.scenarios import cost_cell, status_cell, trial_cost, trial_table, trials_cell
from evalcard.publish.components.trials import that_fit
from evalcard.publish.pages.scenario.shared import Shared
from evalcard.stats.rates import wilson
from evalcard.support import formatting as show

_STRIP_RUNS = 45
_LISTED_RUNS = 10
_MOST_VERSIONS = 20


def lone_trial(context: SuiteContext, results: Sequence[ScenarioResult]) -> TrialResult | None:
    """The scenario's only trial, if one sentence can replace its table. Some suites have thousands of such pages."""
    key = results[0].run_id, results[0].scenario
    if len(results) > 1 or len(trials := context.details.recent_trials.get(key, [])) != 1:
        return None
    trial = trials[0]
    has_more = trial.input or trial.output or trial.url or trial.notes or trial.metrics
    return None if has_more or (*key, trial.trial) in context.details.conversations else trial


def in_brief(trial: TrialResult) -> str:
    measured = {
        "Score": show.number(trial.score),
        "Confidence": show.decimal(trial.confidence),
        "Latency": show.duration(trial.latency_ms),
        "Tokens in": show.tokens(trial.input_tokens),
        "Tokens out": show.tokens(trial.output_tokens),
        "Cost": trial_cost(trial),
    }
    return " ".join(f"{name} {value}." for name, value in measured.items() if value != show.UNKNOWN)


def figures(context: SuiteContext, results: Sequence[ScenarioResult]) -> list[Figure]:
    latest, by_id = results[-1], context.suite.by_id
    own = [r for r in results[-_LISTED_RUNS:] if by_id[r.run_id].candidate == by_id[latest.run_id].candidate]
    passed, scored = sum(r.trials_passed for r in own), sum(r.trials_scored for r in own)
    window = f"{passed:,} of {scored:,} in the last {show.plural(len(own), 'run')}"
    if scored:
        window += f" · 95% interval {wording.interval(wilson(passed / scored, scored))}"
    measured = (
        ("Confidence", show.decimal(latest.confidence)),
        ("Cost per trial", cost_cell(latest).text),
        ("Latency", show.duration(latest.latency_ms)),
    )
    return [
        *([Figure("Trials passed", show.percent(passed / scored), window)] if scored else []),
        *(
            Figure(label, value, "median of its last run")
            for label, value in measured
            if value != show.UNKNOWN
        ),
    ]


def recent(
    context: SuiteContext, health: Health | None, results: Sequence[ScenarioResult], shared: Shared
) -> Iterator[Section]:
    suite, name = context.suite, results[-1].scenario
    listed = results[: -_LISTED_RUNS - 1 : -1]
    candidate = suite.by_id[listed[0].run_id].candidate
    trials = [
        (run_cell(context, run), trial)
        for result in listed
        if (run := suite.by_id[result.run_id]).candidate == candidate
        for trial in context.details.recent_trials.get((result.run_id, name), ())
    ]
    runs = list(dict.fromkeys(suite.by_id[trial.run_id] for _, trial in trials))
    own = health.track.detailed if health else [suite.by_id[result.run_id] for result in results]
    marked = [run for run in own[-_STRIP_RUNS:] if run.run_id >= results[0].run_id]
    # With one trial a run, a table of runs and one of trials would say the same.
    is_merged = len(trials) == len(runs) >= min(len(listed), RECENT_RUNS)
    if is_merged:
        table = _without_trial_numbers(trial_table(context, "Run (UTC)", trials))
    else:
        table = results_table(context, listed)
    yield Section(
        title="Recent runs",
        anchor="trials" if is_merged else None,
        strip=context.strip(name, marked, linked=True) if len(results) > 1 and len(marked) > 1 else None,
        table=with_measures(
            table, name, runs if is_merged else [suite.by_id[each.run_id] for each in listed], shared
        ),
        footer=[
            "Older runs are in the ",
            Link(
                "history",
                context.track_file(health, "history.html" + "#grid" * bool(results[-1].trials_scored)),
            ),
            ".",
        ]
        if len(results) > len(table.rows)
        else (),
    )
    if not trials:
        yield Section(
            title="Trials", lead=hint("These runs hold counts only. A run file with `trials` shows each one.")
        )
    elif not is_merged:
        shown = list(that_fit(trials))
        which = (
            "Every trial" if len(shown) == len(trials) else f"{len(shown):,} of the {len(trials):,} trials"
        )
        title = f"{which} of the last {f'{len(runs)} runs' if len(runs) > 1 else 'run'}"
        yield Section(title=title, anchor="trials", table=trial_table(context, "Run (UTC)", shown))


def _without_trial_numbers(table: Table) -> Table:
    kept = [place for place, column in enumerate(table.columns) if column.title != "Trial"]
    rows = [[row[place] for place in kept] for row in table.rows]
    return replace(table, columns=[table.columns[place] for place in kept], rows=rows)


def with_measures(table: Table, scenario: str, runs: Sequence[RunSummary], shared: Shared) -> Table:
    """Add columns for the leading measures to a table. `runs` are those of its rows."""
    titles = [column.title.lower() for column in table.columns]
    if not (names := [name for name in shared.measures(runs[0]) if name not in titles]):
        return table
    rows = [
        [
            *row[:2],
            *(Cell(show.number(shared.incidents.values(run, name).get(scenario))) for name in names),
            *row[2:],
        ]
        for run, row in zip(runs, table.rows, strict=True)
    ]
    columns = [
        *table.columns[:2],
        *(Column(show.shorten(name, 30), "number") for name in names),
        *table.columns[2:],
    ]
    return replace(table, columns=columns, rows=rows, stacks=True).without_empty_columns()


def results_table(
    context: SuiteContext, results: Sequence[ScenarioResult], *, by_candidate: bool = False
) -> Table:
    columns = [
        Column("Candidate" if by_candidate else "Run (UTC)", "name"),
        Column("Status", "status"),
        Column("Trials", "number"),
        *(Column(title, "number", is_minor=True) for title in ("Confidence", "Latency", "Cost per trial")),
    ]
    rows = []
    for result in results:
        run = context.suite.by_id[result.run_id]
        first = run_cell(context, run)
        first.note = context.note(result)
        if by_candidate:
            first.text = f"{run.candidate}, {context.day(run)}"
            first.href = context.of_run(run).scenario_links[result.scenario].href
        latency = Cell(show.duration(result.latency_ms), sort=result.latency_ms)
        measured = (Cell(show.decimal(result.confidence)), latency, cost_cell(result))
        rows.append([first, status_cell(result), trials_cell(result), *measured])
    return Table(columns, rows).without_empty_columns()


def versions(context: SuiteContext, results: Sequence[ScenarioResult]) -> Iterator[Section]:
    versioned = (result for result in results if result.version)
    spans = [
        (version, list(span)) for version, span in groupby(versioned, key=lambda result: result.version or "")
    ]
    if not spans:
        return
    rows = [
        [
            Cell(show.shorten(version, 24)),
            run_cell(context, context.suite.by_id[span[0].run_id]),
            Cell(f"{len(span):,}"),
            Cell(f"{sum(r.trials_passed for r in span):,}/{sum(r.trials_scored for r in span):,}"),
        ]
        for version, span in spans[: -_MOST_VERSIONS - 1 : -1]
    ]
    columns = [
        Column("Version", "name"),
        Column("Since"),
        Column("Runs", "number", True),
        Column("Trials passed", "number"),
    ]
    changed = show.day(context.suite.by_id[spans[-1][1][0].run_id].run_at)
    yield Section(
        title=f"Its definition last changed on {changed}"
        if len(spans) > 1
        else "Its definition has not changed",
        anchor="versions",
        lead=["Results from different versions answer different questions."] if len(spans) > 1 else (),
        table=Table(columns, rows),
    )
