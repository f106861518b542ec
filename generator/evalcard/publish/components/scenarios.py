"""Tables of scenarios and of trials."""

from collections.abc import Iterable, Iterator, Sequence

from evalcard.health.state import Health
from evalcard.history.records import RunSummary, ScenarioResult, TrialResult
from evalcard.publish.components import cells
from evalcard.publish.components.answers import LONGEST_ANSWER
from evalcard.publish.components.blocks import Cell, Column, Columns, Fold, Table, tabulate
from evalcard.publish.components.context import SCENARIO_PILLS, SuiteContext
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
            Cell(show.number(values.get(name))),
            trend_cell(trends_of, name) if trends_of and len(strip_runs) > 1 else Cell(),
            Cell(strip=context.strip(name, strip_runs)) if has_strips else Cell(),
        ]

    rows = [
        [
            _name_cell(context, result),
            cells.status(result) if has_statuses else Cell(),
            cells.trials(result) if has_repeats else Cell(),
            Cell(show.decimal(result.confidence) * with_confidence),
            *of_name(result.scenario),
        ]
        for result in results
    ]
    place = sum(result.status not in ("pass", "measured") for result in results)
    rows[place:place] = (
        [Cell(*context.scenario_links[name]), cells.MISSING, Cell(), Cell(), *of_name(name)]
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
        texts = (text[:LONGEST_ANSWER].encode() for text in (trial.input, trial.output) if text)
        room -= _ROW_BYTES + sum(map(len, [*texts, *(trial.notes or ()), *(trial.metrics or ())]))
        yield owner, trial


def trial_table(
    context: SuiteContext,
    first_column: str,
    trials: Iterable[tuple[Cell, TrialResult]],
    *,
    is_numbered: bool = True,
) -> Table:
    """Tabulate trials. Each comes with its first cell, which says whose it is."""
    numbers = "Score", "Confidence", "Latency", "Tokens in / out", "Cost"
    columns: Columns = [
        first_column,
        "Trial",
        Column("Outcome", "status"),
        *numbers,
        Column("Trace", "status"),
    ]
    rows = [
        [
            Cell(owner.text, owner.href, note=_trial_note(trial), sort=owner.sort, folds=_folds(trial)),
            Cell(f"#{trial.trial}", sort=trial.trial) if is_numbered else Cell(),
            Cell(pill=SCENARIO_PILLS[trial.outcome]),
            Cell(show.number(trial.score)),
            Cell(show.decimal(trial.confidence)),
            cells.duration(trial.latency_ms),
            Cell(_token_pair(trial), sort=cells.rounded(trial.input_tokens)),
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
    return Cell("trace", trace) if (trace := web_address(trial.url)) else Cell()


def _token_pair(trial: TrialResult) -> str:
    if trial.input_tokens is None and trial.output_tokens is None:
        return show.UNKNOWN
    return f"{show.tokens(trial.input_tokens)} / {show.tokens(trial.output_tokens)}"


def _trial_note(trial: TrialResult) -> str | None:
    return show.shorten("; ".join(trial.notes), 500) if trial.notes else None


def _folds(trial: TrialResult) -> tuple[Fold, ...]:
    if not (trial.input or trial.output or trial.metrics):
        return ()
    metrics = "\n".join(
        f"{name}: {show.number(value)}" for name, value in sorted((trial.metrics or {}).items())
    )
    texts = (("Input", trial.input), ("Output", trial.output), ("Metrics", metrics))
    return tuple(Fold(title, show.shorten(text, LONGEST_ANSWER)) for title, text in texts if text)
