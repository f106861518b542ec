"""Tables of scenarios and of trials."""

from collections.abc import Iterable, Sequence

from evalcard.health.state import Health
from evalcard.history.records import RunSummary, ScenarioResult, TrialResult
from evalcard.publish.components.blocks import Cell, Column, Fold, Pill, Table
from evalcard.publish.components.context import SCENARIO_PILLS, SuiteContext
from evalcard.publish.components.findings import trend_cell
from evalcard.publish.site.addresses import transcript_page, web_address
from evalcard.support import formatting as show

_SEVERITY = {"fail": 0, "flaky": 1, "error": 2, "skip": 4, "measured": 5, "pass": 6}
_MISSING = Cell(pill=Pill("absent", "Missing"), sort=3)
_LONGEST_TEXT = 4000


def worst_first(results: Iterable[ScenarioResult]) -> list[ScenarioResult]:
    return sorted(
        results,
        key=lambda r: (
            _SEVERITY[r.status],
            r.trials_passed / (r.trials_scored or 1),
            not r.gated,
            r.scenario,
        ),
    )


def status_cell(result: ScenarioResult) -> Cell:
    return Cell(pill=SCENARIO_PILLS[result.status], sort=_SEVERITY[result.status])


def trials_cell(result: ScenarioResult) -> Cell:
    errors = show.plural(result.trials_errored, "error") if result.trials_errored else None
    if not result.trials_scored:
        return Cell(errors or show.UNKNOWN)
    share = round(result.trials_passed / result.trials_scored, 3)
    return Cell(f"{result.trials_passed}/{result.trials_scored}", note=errors, sort=share)


def cost_cell(result: ScenarioResult) -> Cell:
    usd = None if result.trials_errored and not result.cost_usd else result.cost_usd
    return Cell(show.money(usd, is_estimate=result.cost_is_estimate))


def trial_cost(trial: TrialResult) -> str:
    """Format a trial's cost. An error that cost nothing is unknown, as $0.00 would look like a free answer."""
    usd = None if trial.outcome == "error" and not trial.cost_usd else trial.cost_usd
    return show.money(usd, is_estimate=not trial.cost_is_reported)


def name_cell(context: SuiteContext, result: ScenarioResult) -> Cell:
    note = None if result.status == "pass" else context.note(result)
    if not result.gated:
        note = f"outside the gate · {note}" if note else "outside the gate"
    return Cell(*context.scenario_links[result.scenario], note=note)


def scenario_table(
    context: SuiteContext,
    results: Sequence[ScenarioResult],
    *,
    strip_runs: Sequence[RunSummary] = (),
    missing: Sequence[str] = (),
    trends_of: Health | None = None,
    measure: tuple[str, dict[str, float]] | None = None,
    with_confidence: bool = True,
) -> Table:
    """Tabulate results, with `missing` scenarios after those that did not pass.

    `measure` is a name and each scenario's value.
    """
    columns = [
        Column("Scenario", "name"),
        Column("Status", "status"),
        Column("Trials", "number"),
        Column("Confidence", "number"),
    ]
    # A column that would say the same on every row, or only repeat the status, is left empty and so dropped.
    has_statuses = bool(missing) or any(result.status != "measured" for result in results)
    has_repeats = any(result.trials_scored + result.trials_errored > 1 for result in results)
    names = [result.scenario for result in results]
    rows = [
        [
            name_cell(context, result),
            status_cell(result) if has_statuses else Cell(),
            trials_cell(result) if has_repeats else Cell(),
            Cell(show.decimal(result.confidence) * with_confidence),
        ]
        for result in results
    ]
    place = sum(result.status not in ("pass", "measured") for result in results)
    names[place:place] = missing
    rows[place:place] = ([Cell(*context.scenario_links[name]), _MISSING, Cell(), Cell()] for name in missing)
    if measure:
        columns.append(Column(show.shorten(measure[0], 30), "number"))
        for name, row in zip(names, rows, strict=True):
            row.append(Cell(show.number(measure[1].get(name))))
    if trends_of and len(strip_runs) > 1:
        columns.append(Column("Trend", "status"))
        for name, row in zip(names, rows, strict=True):
            row.append(trend_cell(context, trends_of, name))
    if len(strip_runs) > 1 and any(run.scored for run in strip_runs):
        columns.append(Column(f"Last {len(strip_runs)} runs, newest on the right", "strip"))
        for name, row in zip(names, rows, strict=True):
            row.append(Cell(strip=context.strip(name, strip_runs)))
    return Table(columns, rows, stacks=True).without_empty_columns()


def trial_table(
    context: SuiteContext, first_column: str, trials: Iterable[tuple[Cell, TrialResult]]
) -> Table:
    """Tabulate trials. Each comes with its first cell, which says whose it is."""
    columns = [
        Column(first_column, "name"),
        Column("Trial", "number"),
        Column("Outcome", "status"),
        *(Column(title, "number") for title in ("Score", "Confidence", "Latency", "Tokens in / out", "Cost")),
        Column("Trace", "status"),
    ]
    rows = [
        [
            Cell(owner.text, owner.href, note=_trial_note(trial), sort=owner.sort, folds=_folds(trial)),
            Cell(f"#{trial.trial}", sort=trial.trial),
            Cell(pill=SCENARIO_PILLS[trial.outcome]),
            Cell(show.number(trial.score)),
            Cell(show.decimal(trial.confidence)),
            Cell(show.duration(trial.latency_ms), sort=trial.latency_ms),
            Cell(_token_pair(trial), sort=trial.input_tokens),
            Cell(trial_cost(trial)),
            _trace_cell(context, trial),
        ]
        for owner, trial in trials
    ]
    return Table(columns, rows, stacks=True).without_empty_columns()


def _trace_cell(context: SuiteContext, trial: TrialResult) -> Cell:
    if (trial.run_id, trial.scenario, trial.trial) in context.details.conversations:
        return Cell(
            "transcript", transcript_page(context.suite.by_id[trial.run_id], trial.scenario, trial.trial)
        )
    return Cell("trace", trace) if (trace := web_address(trial.url)) else Cell()


def _token_pair(trial: TrialResult) -> str:
    if trial.input_tokens is None and trial.output_tokens is None:
        return show.UNKNOWN
    return f"{show.tokens(trial.input_tokens)} / {show.tokens(trial.output_tokens)}"


def _trial_note(trial: TrialResult) -> str | None:
    return show.shorten("; ".join(trial.notes), 500) if trial.notes else None


def _folds(trial: TrialResult) -> tuple[Fold, ...]:
    metrics = "\n".join(
        f"{name}: {show.number(value)}" for name, value in sorted((trial.metrics or {}).items())
    )
    texts = (("Input", trial.input), ("Output", trial.output), ("Metrics", metrics))
    return tuple(Fold(title, show.shorten(text, _LONGEST_TEXT)) for title, text in texts if text)
