"""Tables of scenarios and of trials."""

from collections.abc import Iterable, Iterator, Sequence

from evalcard.health.state import Health
from evalcard.history.records import RunSummary, ScenarioResult, TrialResult
from evalcard.publish.components import cells
from evalcard.publish.components.answers import LONGEST_ANSWER
from evalcard.publish.components.blocks import Cell, Column, Columns, Fold, Table, tabulate
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.findings import trend_cell
from evalcard.publish.site.addresses import transcript_page, web_address
from evalcard.support import formatting as show

_MOST_BYTES, _ROW_BYTES = 200_000, 400


def worst_first(results: Iterable[ScenarioResult]) -> list[ScenarioResult]:
    return sorted(
        results,
        key=lambda r: (
            cells.SEVERITY[r.status],
            r.trials_passed / (r.trials_scored or 1),
            not r.gated,
            r.scenario,
        ),
    )


def trial_cost(trial: TrialResult) -> str:
    """Format a trial's cost. An error that cost nothing is unknown, as $0.00 would look like a free answer."""
    usd = None if trial.outcome == "error" and not trial.cost_usd else trial.cost_usd
    return show.money(usd, is_estimate=not trial.cost_is_reported)


def _name_cell(context: SuiteContext, result: ScenarioResult) -> Cell:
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
    has_strips = len(strip_runs) > 1 and any(run.scored for run in strip_runs)
    # A column that would say the same on every row, or only repeat the status, is left empty and so dropped.
    has_statuses = bool(missing) or any(result.status != "measured" for result in results)
    has_repeats = any(result.trials_scored + result.trials_errored > 1 for result in results)
    measure_name, values = measure or ("", {})

    def of_name(name: str) -> list[Cell]:
        return [
            cells.number(values.get(name)),
            trend_cell(trends_of, name) if trends_of and len(strip_runs) > 1 else cells.EMPTY,
            Cell(strip=context.strip(name, strip_runs)) if has_strips else cells.EMPTY,
        ]

    rows = [
        [
            _name_cell(context, result),
            cells.status(result) if has_statuses else cells.EMPTY,
            cells.trials(result) if has_repeats else cells.EMPTY,
            cells.decimal(result.confidence if with_confidence else None),
            *of_name(result.scenario),
        ]
        for result in results
    ]
    place = sum(result.status not in ("pass", "measured") for result in results)
    rows[place:place] = (
        [Cell(*context.scenario_links[name]), cells.MISSING, cells.EMPTY, cells.EMPTY, *of_name(name)]
        for name in missing
    )
    of_result = "Scenario", Column("Status", "status"), "Trials", "Confidence"
    strip = Column(f"Last {len(strip_runs)} runs, newest on the right", "strip")
    return tabulate(
        [*of_result, show.shorten(measure_name, 30), Column("Trend", "status"), strip], rows, stacks=True
    )


def that_fit(trials: Iterable[tuple[Cell, TrialResult]]) -> Iterator[tuple[Cell, TrialResult]]:
    """Yield trials until their text would make the page too large."""
    room = _MOST_BYTES
    for owner, trial in trials:
        if room <= 0:
            return
        room -= _ROW_BYTES
        if has_texts(trial):
            texts = (text[:LONGEST_ANSWER].encode() for text in (trial.input, trial.output) if text)
            room -= sum(map(len, [*texts, *(trial.notes or ()), *(trial.metrics or ())]))
        yield owner, trial


def trial_table(
    context: SuiteContext,
    first_column: str,
    trials: Iterable[tuple[Cell, TrialResult]],
    *,
    is_numbered: bool = True,
) -> Table:
    """Tabulate trials. Each comes with its first cell, which says whose it is."""
    numbers = "Score", "Confidence", "Latency", "Tokens in", "Tokens out", "Cost"
    columns: Columns = [
        first_column,
        "Trial",
        Column("Outcome", "status"),
        *numbers,
        Column("Trace", "status"),
    ]
    rows = [
        [
            _with_texts(owner, trial) if has_texts(trial) else owner,
            cells.trial_number(trial.trial) if is_numbered else cells.EMPTY,
            cells.OUTCOMES[trial.outcome],
            cells.number(trial.score),
            cells.decimal(trial.confidence),
            cells.duration(trial.latency_ms),
            cells.tokens(trial.input_tokens),
            cells.tokens(trial.output_tokens),
            Cell(trial_cost(trial)),
            _trace_cell(context, trial),
        ]
        for owner, trial in trials
    ]
    return tabulate(columns, rows, stacks=True)


def _trace_cell(context: SuiteContext, trial: TrialResult) -> Cell:
    if (trial.run_id, trial.scenario, trial.trial) in context.details.conversations:
        return Cell(
            "transcript", transcript_page(context.suite.by_id[trial.run_id], trial.scenario, trial.trial)
        )
    return Cell("trace", trace) if (trace := web_address(trial.url)) else cells.EMPTY


def has_texts(trial: TrialResult) -> bool:
    return bool(trial.notes or trial.input or trial.output or trial.metrics)


def _with_texts(owner: Cell, trial: TrialResult) -> Cell:
    """Add a trial's notes, input, output and metrics to the first cell of its row."""
    metrics = (f"{name}: {show.number(value)}" for name, value in sorted((trial.metrics or {}).items()))
    texts = (("Input", trial.input), ("Output", trial.output), ("Metrics", "\n".join(metrics)))
    folds = tuple(Fold(title, show.shorten(text, LONGEST_ANSWER)) for title, text in texts if text)
    return owner._replace(note=show.shorten("; ".join(trial.notes or ()), 500), folds=folds)
