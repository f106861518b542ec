"""Decide what "39 of 40" counts: a run's scenarios, a scenario's trials, or one trial's checks."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import replace

from evalcard.formats.source import Record
from evalcard.formats.table.cells import Column, Columns, Table, as_outcome, as_text
from evalcard.formats.table.names import (
    ERRORS,
    FAILURES,
    NAMES,
    PASSES,
    RATES,
    RUN_FIELDS,
    SIZES,
    SKIPS,
    TRIALS,
    VAGUE_OUTCOMES,
    fold,
)
from evalcard.formats.table.numbers import COSTS, TOKENS, is_number, read_numbers
from evalcard.formats.table.times import read_times
from evalcard.support.errors import FormatError

_COUNTS = ("passed", "scored", "failed")
_USAGE = (*TOKENS, *COSTS)
_FRACTION = re.compile(r"(\d{1,9}) ?/ ?(\d{1,9})")
_RAN = ("ok", "success", "succeeded")
_PERHAPS_RUNS = ("id", "name", "title", "eval", "evalid", "evalname")


def with_fractions_split(table: Table) -> Table:
    """Split 19/20 under `passed` into two columns of counts. Under `score` it could be a grade, and is left alone."""
    column = next(iter(table.named(PASSES)), None)
    if not column or not column.known or table.named(SIZES + TRIALS):
        return table
    if not all(_FRACTION.fullmatch(as_text(cell)) for cell in column.known):
        return table
    pairs = list(map(_FRACTION.fullmatch, column.texts()))
    halves = {
        column.name: [pair and pair[1] for pair in pairs],
        "total": [pair and pair[2] for pair in pairs],
    }
    return replace(
        table, names=[*table.names, "total"], cells=lambda name: halves.get(name) or table.cells(name)
    )


def choose_counts(table: Table, columns: Columns, mapped: set[str]) -> None:
    """Decide what the count columns are. Tallies and totals get a `passed` column, and only tallies keep a scenario."""
    counts: Columns = {field: columns.pop(field) for field in ("scored", "failed") if field in columns}
    outcome = columns.get("outcome")
    if outcome and counts and ("scored" in mapped or (fold(outcome.name) in PASSES and _is_count(outcome))):
        counts["passed"] = outcome
    verdict = None if "outcome" in mapped else _verdict(table, counts.get("passed"))
    if (
        "scenario" not in mapped
        and _are_runs(table, columns, verdict)
        and _add_totals(table, columns, counts, mapped)
    ):
        return
    if "passed" not in counts or ("scored" not in mapped and not all(map(_is_count, counts.values()))):
        return
    are_trials = "scored" in mapped or ("scored" in counts and fold(counts["scored"].name) in TRIALS)
    if "scored" not in mapped and ("trial" in columns or (verdict and not are_trials)):
        _add_partial_credit(table, columns, counts, verdict)
        return
    del columns["outcome"]
    columns.update(counts | _unscored(table, counts, mapped))


def assumed_trials(columns: Columns, mapped: Container[str], tallies: list[Record]) -> Iterator[str]:
    """Warn that counts were read as repeated trials, since they could also be the checks of one trial."""
    field = "scored" if "scored" in columns else "failed"
    if (
        field not in mapped
        and fold(columns[field].name) not in TRIALS
        and any(row["scored"] > 1 for row in tallies)
    ):
        yield (
            f"{columns['passed'].name!r} and {columns[field].name!r} are read as counts of repeated trials; "
            f"map `{field}` under `fields` to confirm it, or set `trial_bar = 1` if they are checks that must all hold"
        )


def finish_counts(row: Record, place: str, columns: Columns) -> None:
    """Turn a row's counts into a tally's or a run's, and drop the fields that only trials have."""
    failed = row.pop("failed", None)
    if "passed" in row and failed is not None:
        # Beside a whole run's counts, `trials` may be the number for each scenario.
        is_total = "scored" in row and ("scenario" in columns or fold(columns["scored"].name) not in TRIALS)
        if is_total and row["scored"] < row["passed"] + failed:
            raise FormatError(
                f"{place}: the passes and failures add up to more than the total; correct the row"
            )
        unscored = row.get("skipped", 0) + row.get("errored", 0)
        row["skipped"] = max(row["scored"] - row["passed"] - failed, 0) if "scored" in row else unscored
        row["scored"] = row["passed"] + failed
        if errored := min(row.pop("errored", 0), row["skipped"]):
            row.update(errored=errored, skipped=row["skipped"] - errored)
    if "passed" not in row or row.get("scored", -1) < row["passed"]:
        raise FormatError(
            f"{place}: the count of passes is missing or larger than the total; correct the row"
        )
    if isinstance(error := row.get("error"), str) and not is_number(error):
        row["notes"] = [error, *row.get("notes", ())]
    for field in ("trial", "input", "output", "url", "error", "crash"):
        row.pop(field, None)


def as_totals(row: Record) -> Record:
    usage = {field: row.pop(field) for field in _USAGE if field in row}
    metrics = row.pop("metrics", {})
    return {"metrics": metrics, "usage": usage or None} | ({"totals": row} if "passed" in row else {})


def _is_count(column: Column) -> bool:
    return bool(column.known) and all(map(is_number, column.known))


def _unscored(table: Table, counts: Columns, mapped: set[str]) -> Columns:
    """The columns that count errors and skips.

    They are used only beside a count of failures, which shows that they are separate.
    """
    options = {"errored": () if "error" in mapped else ERRORS, "skipped": SKIPS}
    return {
        field: column
        for field, names in options.items()
        for column in reversed(table.named(names))
        if "failed" in counts and _is_count(column)
    }


def _verdict(table: Table, passes: Column | None) -> Column | None:
    """Find an outcome column beside the counts. One that only ever says "ok" just shows that the call returned."""
    for column in table.named(NAMES["outcome"]):
        name, said = fold(column.name), {as_text(cell).lower() for cell in column.known}
        only_ran = name in VAGUE_OUTCOMES and said <= {*_RAN, "error"}
        only_ran |= name.removeprefix("is") in _RAN and "fail" not in map(as_outcome, said)
        if column != passes and not only_ran and all(map(as_outcome, said)):
            return column
    return None


def _add_partial_credit(table: Table, columns: Columns, counts: Columns, verdict: Column | None) -> None:
    """Read the counts as one trial's checks: their share is its score."""
    numbers = read_numbers(table, counts)
    shares = [
        passed / total if passed is not None and (total := scored or passed + (failed or 0)) else None
        for passed, scored, failed in zip(
            *(numbers.get(field) or [None] * len(table.places) for field in _COUNTS), strict=True
        )
    ]
    if over := [row for row, share in enumerate(shares) if share and share > 1]:
        raise counts["passed"].fault(over[0], "more passed than the total; correct the row")
    table.names = [name for name in table.names if name not in {each.name for each in counts.values()}]
    whole = [None if share is None else share >= 1 for share in shares]
    columns["outcome"] = verdict or replace(counts["passed"], cells=whole)
    columns.setdefault("score", replace(counts["passed"], cells=shares))


def _are_runs(table: Table, columns: Columns, verdict: Column | None) -> bool:
    """Whether each row is a run: there is no scenario column, or its `name` or `id` is constant or changes with the day."""
    if not (scenario := columns.get("scenario")):
        return True
    is_judged = verdict and fold(verdict.name) not in VAGUE_OUTCOMES
    if is_judged or fold(scenario.name) not in _PERHAPS_RUNS or not table.named(SIZES + FAILURES):
        return False
    with suppress(FormatError):
        days = {at.date() for at in read_times(columns["at"]) if at} if "at" in columns else set()
        if len(days) > 1:
            return 2 * len(days) > len(table.places) or len(set(scenario.texts())) == 1
    return len(table.places) == 1 and fold(scenario.name) != "id"


def _add_totals(table: Table, columns: Columns, counts: Columns, mapped: set[str]) -> bool:
    """Read each row as a run's totals, if the table has counts or a rate. Returns whether it does."""

    def find(field: str, names: tuple[str, ...], chosen: Column | None) -> list[Column]:
        found = table.named(names) if field not in mapped else [chosen] if chosen else []
        # One bad cell is then refused by its line, where it would have hidden the whole file.
        return [each for each in found if 2 * sum(map(is_number, each.known)) >= len(each.known) > 0]

    sizes = find("scored", SIZES + TRIALS, counts.get("scored"))
    options = {
        "passed": find("outcome", PASSES, columns.get("outcome")),
        "scored": sizes,
        "failed": find("failed", FAILURES, counts.get("failed")),
    }
    found = {field: each[0] for field, each in options.items() if each}
    found |= _unscored(table, found, mapped)
    if "passed" not in found:
        rates = find("score", RATES, columns.get("score"))
        found = next(filter(None, (_from_rate(table, rate, size) for rate in rates for size in sizes)), {})
    if len(found) < 2:
        return False
    table.names = [name for name in table.names if fold(name) not in SIZES + RATES]
    keep_to_runs(table, columns)
    columns.update(found)
    return True


def keep_to_runs(table: Table, columns: Columns) -> None:
    """Drop the fields that only trials have, for a table whose rows are runs. Their numbers can then be metrics."""
    for field in list(columns):
        if field not in RUN_FIELDS + _USAGE and not field.startswith(("params.", "metrics.")):
            del columns[field]
    if provider := table.named(["provider"]):
        columns.setdefault("model", provider[0])


def _from_rate(table: Table, rate: Column, size: Column) -> Columns:
    """Turn a rate and a size into counts, if every rate is a whole number of scenarios to within its rounding."""
    numbers = read_numbers(table, {"score": rate, "scored": size})
    scale = 100 if any(share and share > 1 for share in numbers["score"]) else 1
    passes = []
    for share, total in zip(numbers["score"], numbers["scored"], strict=True):
        if share is None or not total or not 0 <= share <= scale:
            return {}
        passes.append(round(share / scale * total))
        digits = max(len(f"{share:g}".partition(".")[2]), 2 if scale == 1 else 0)
        if abs(passes[-1] / total * scale - share) > 0.51 * 10**-digits:
            return {}
    return {"passed": replace(rate, cells=passes), "scored": size}
