"""Turn a table's rows into trials."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from evalcard.formats.asking import AmbiguityError
from evalcard.formats.faults import is_crash
from evalcard.formats.scoring import Reported
from evalcard.formats.source import Record
from evalcard.formats.table.cells import (
    Columns,
    Table,
    as_error,
    as_outcome,
    as_text,
    is_unknown,
    read_outcome,
    read_review,
)
from evalcard.formats.table.names import fold
from evalcard.formats.table.numbers import NUMERIC_FIELDS, read_numbers
from evalcard.support.errors import quoted
from evalcard.support.formatting import listed

_CHECK = re.compile(r"(?i)assert|expected")


def read_rows(table: Table, columns: Columns) -> list[Record]:
    """Each row's known values, by field."""
    if "scenario" in columns and "" in (scenarios := columns["scenario"].texts()):
        raise columns["scenario"].fault(
            scenarios.index(""), "no scenario is named; fill it in or remove the row"
        )
    numeric = {name: each for name, each in columns.items() if name in NUMERIC_FIELDS or "metrics." in name}
    values: dict[str, Sequence[Any]] = {**read_numbers(table, numeric)}
    parsers: dict[str, Callable[[Any], object]] = {
        "outcome": read_outcome,
        "review": read_review,
        "gated": _flag,
        "notes": _notes,
        "error": as_error,
        "crash": as_error,
    }
    for field, column in columns.items():
        if field in parsers:
            values[field] = column.each(parsers[field])
        elif field in ("scenario", "input", "output", "version", "url") or field.startswith("labels."):
            values[field] = [text or None for text in column.texts()]
    if "latency_s" in values:
        values["latency_ms"] = values.pop("latency_s")
    _include_cached(columns, values)
    rows: list[Record] = [{} for _ in table.places]
    for field, cells in values.items():
        group, _, name = field.partition(".")
        for row, cell in zip(rows, cells, strict=True):
            if cell is not None:
                (row.setdefault(group, {}) if name else row)[name or field] = cell
    return rows


def finish_trials(table: Table, columns: Columns, rows: list[Record], *, are_crashes_known: bool) -> None:
    """Give every row the outcome that it states, or leave that to its score.

    If `are_crashes_known`, the configuration says which messages are crashes.
    """
    blank, doubtful, has_silent_miss = [], [], False
    is_measured = columns.keys().isdisjoint({"outcome", "score"})
    for row, place in zip(rows, table.places, strict=True):
        crash, outcome = row.pop("crash", None), row.get("outcome")
        error = row.pop("error", None) or crash
        is_miss = outcome == "fail" or (outcome is None and row.get("score") == 0)
        has_silent_miss |= is_miss and not error
        is_fault = error is True
        if isinstance(error, str):
            row["notes"] = [error, *row.get("notes", ())]
            is_fault = bool(crash) or is_crash(error) or ("output" in columns and "output" not in row)
            if is_miss and not (is_fault or "output" in row or _CHECK.search(error)):
                doubtful.append(place)
        if outcome is None and "score" in row:
            outcome = Reported(is_fault=is_fault)
        elif error and (outcome is None or (is_fault and outcome == "fail")):
            outcome = "error"
        elif is_measured and "metrics" in row:
            outcome = "measured"
        elif outcome is None:
            blank.append(place)
        row["outcome"] = outcome or "skip"
    # Where every miss has a message, the column says why each one missed.
    if doubtful and has_silent_miss and not are_crashes_known:
        name = columns["error"].name
        raise AmbiguityError(
            f"{doubtful[0]}: it failed with a message under {name!r}, which could be a crash or the reason for a miss",
            {
                "a message says why the answer was wrong": {"fields": {"error": "", "notes": name}},
                "it is a crash, which is left out of the pass rate": {"fields": {"crash": name}},
            },
        )
    if blank:
        table.warnings.append(f"{listed(blank)}: no outcome or score, so counted as skipped")


def _include_cached(columns: Columns, values: dict[str, Sequence[Any]]) -> None:
    """Add cached tokens to `input_tokens` where the columns are Anthropic's, which count them apart."""
    parts = [
        values[field]
        for field, ending in (
            ("cached_tokens", "readinputtokens"),
            ("cache_write_tokens", "creationinputtokens"),
        )
        if field in columns and fold(columns[field].name).endswith(ending)
    ]
    if parts and "input_tokens" in columns and fold(columns["input_tokens"].name).endswith("inputtokens"):
        rows = zip(values["input_tokens"], *parts, strict=True)
        values["input_tokens"] = [None if row[0] is None else sum(filter(None, row)) for row in rows]


def _flag(cell: object) -> bool:
    if (outcome := as_outcome(cell)) not in ("pass", "fail"):
        raise ValueError(f"{quoted(cell)} is not true or false; correct it or leave the cell blank")
    return outcome == "pass"


def _notes(cell: object) -> list[str] | None:
    return [
        as_text(note) for note in (cell if isinstance(cell, list) else [cell]) if not is_unknown(note)
    ] or None
