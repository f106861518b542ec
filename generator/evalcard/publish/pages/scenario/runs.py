"""A scenario's recent runs and trials."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.records import RunSummary, ScenarioResult, TrialResult
from evalcard.history.suite import RECENT_RUNS
from evalcard.publish.components import cells, wording
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Columns,
    Figure,
    Link,
    Section,
    Table,
    hint,
    tabulate,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.measures import leading_measures
from evalcard.publish.components.runs import run_cell
from evalcard.publish.components.scenarios import has_texts, that_fit, trial_cost, trial_table
from evalcard.stats.rates import wilson
from evalcard.support import formatting as show

_STRIP_RUNS = 45
_LISTED_RUNS = 10
_MOST_VERSIONS = 20
_MOST_MEASURES = 2


def lone_trial(context: SuiteContext, results: Sequence[ScenarioResult]) -> TrialResult | None:
    """The scenario's only trial, if one sentence can replace its table. Some suites have thousands of such pages."""
    key = results[0].run_id, results[0].scenario
    if len(results) > 1 or len(trials := context.details.recent_trials.get(key, [])) != 1:
        return None
    trial = trials[0]
    has_more = has_texts(trial) or trial.url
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
        ("Cost per trial", cells.cost(latest).text),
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
    context: SuiteContext, health: Health | None, results: Sequence[ScenarioResult]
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
        table, rows_of = trial_table(context, "Run (UTC)", trials, is_numbered=False), runs
    else:
        table, rows_of = results_table(context, listed), [suite.by_id[each.run_id] for each in listed]
    yield Section(
        title="Recent runs",
        anchor="trials" if is_merged else None,
        strip=context.strip(name, marked, linked=True) if len(results) > 1 and len(marked) > 1 else None,
        table=with_measures(context, table, name, rows_of),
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


def leading(context: SuiteContext, run: RunSummary) -> list[str]:
    """The measures that a scenario's page shows for a run."""
    return context.once(leading_measures, context, run, context.health.of(run))[:_MOST_MEASURES]


def with_measures(context: SuiteContext, table: Table, scenario: str, runs: Sequence[RunSummary]) -> Table:
    """Add columns for the leading measures to a table. `runs` are those of its rows."""
    titles = [column.title.lower() for column in table.columns]
    if not (names := [name for name in leading(context, runs[0]) if name not in titles]):
        return table
    rows = [
        [
            *row[:2],
            *(cells.number(context.details.incidents.values(run, name).get(scenario)) for name in names),
            *row[2:],
        ]
        for run, row in zip(runs, table.rows, strict=True)
    ]
    columns: Columns = [*table.columns[:2], *(show.shorten(name, 30) for name in names), *table.columns[2:]]
    return tabulate(columns, rows, stacks=True)


def results_table(
    context: SuiteContext, results: Sequence[ScenarioResult], *, by_candidate: bool = False
) -> Table:
    def row(result: ScenarioResult) -> list[Cell]:
        run = context.suite.by_id[result.run_id]
        first = run_cell(context, run, context.note(result))
        if by_candidate:
            page = context.of_run(run).scenario_links[result.scenario].href
            first = first._replace(text=f"{run.candidate}, {day(run)}", href=page)
        measured = (
            cells.decimal(result.confidence),
            cells.duration(result.latency_ms),
            cells.cost(result),
        )
        return [first, cells.status(result), cells.trials(result), *measured]

    minor = (Column(title, "number", is_minor=True) for title in ("Confidence", "Latency", "Cost per trial"))
    columns: Columns = [
        "Candidate" if by_candidate else "Run (UTC)",
        Column("Status", "status"),
        "Trials",
        *minor,
    ]
    return tabulate(columns, map(row, results))


def _passes(results: Sequence[ScenarioResult]) -> Cell:
    passed, scored = sum(r.trials_passed for r in results), sum(r.trials_scored for r in results)
    return Cell(f"{passed:,}/{scored:,}" if scored else show.UNKNOWN)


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
            _passes(span),
        ]
        for version, span in spans[: -_MOST_VERSIONS - 1 : -1]
    ]
    columns: Columns = ["Version", Column("Since"), Column("Runs", "number", is_minor=True), "Trials passed"]
    changed = day(context.suite.by_id[spans[-1][1][0].run_id])
    yield Section(
        title=f"Its definition last changed on {changed}"
        if len(spans) > 1
        else "Its definition has not changed",
        anchor="versions",
        lead=["Results from different versions answer different questions."] if len(spans) > 1 else (),
        table=tabulate(columns, rows),
    )
