"""Turn a table's rows into trials."""

from collections.abc import Callable, Sequence
from typing import Any

from evalcard.formats.scoring import Said
from evalcard.formats.source import Record
from evalcard.formats.table.cells import Columns, Table, as_outcome, as_text, is_unknown, read_outcome
from evalcard.formats.table.names import fold
from evalcard.formats.table.numbers import NUMERIC_FIELDS, read_numbers
from evalcard.model.values import OutcomeWord
from evalcard.support.errors import quoted
from evalcard.support.formatting import listed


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
        "gated": _flag,
        "notes": _notes,
        "error": _error,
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


def finish_trials(table: Table, columns: Columns, rows: list[Record]) -> None:
    """Give every row the outcome that it states, or leave that to its score."""
    blank, failed_with_error = [], []
    is_measured = columns.keys().isdisjoint({"outcome", "score"})
    for row, place in zip(rows, table.places, strict=True):
        error = row.pop("error", None)
        if isinstance(error, str):
            row["notes"] = [error, *row.get("notes", ())]
        outcome: OutcomeWord | Said | None = row.get("outcome")
        if outcome is None and "score" in row:
            outcome = Said(is_fault=error is True)
        elif is_measured and "metrics" in row and not error:
            outcome = "measured"
        if error and (outcome is None or (error is True and outcome == "fail")):
            outcome = "error"
        elif error and (outcome == "fail" or (outcome == Said() and row["score"] == 0)):
            failed_with_error.append(place)
        elif outcome is None:
            blank.append(place)
        row["outcome"] = outcome or "skip"
    # A pass that scored 0 suggests that `success` only says that a call returned.
    pairs = zip(rows, table.places, strict=True) if all(0 <= row.get("score", 0) <= 1 for row in rows) else ()
    contrary = [place for row, place in pairs if row["outcome"] == "pass" and row.get("score") == 0]
    for places, message in (
        (contrary, "passed with a score of 0; to let the score decide, map it to `score` under `fields`"),
        (blank, "no outcome or score, so counted as skipped"),
        (
            failed_with_error,
            "failed with an error message, which is an error only if `error_patterns` match it",
        ),
    ):
        if places:
            table.warnings.append(f"{listed(places)}: {message}")


def _include_cached(columns: Columns, values: dict[str, Sequence[Any]]) -> None:
    """Anthropic's input_tokens leaves out what was read from or written to the cache."""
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


def _error(cell: object) -> str | bool | None:
    """A message, or a flag."""
    text = as_text(cell)
    if text.lower() in ("false", "no", "n", "0", "0.0", "ok", "[]", "{}"):
        return None
    return text.lower() in ("true", "yes", "y", "1", "1.0") or text
