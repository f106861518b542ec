"""The columns that no field took. Those that evalcard knows become metrics, params or labels; the rest stay unread."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from evalcard.formats import metadata
from evalcard.formats.known_names import is_grouping, is_measure, is_setting
from evalcard.formats.names import portable
from evalcard.formats.source import Record
from evalcard.formats.table.cells import (
    Column,
    Columns,
    Table,
    as_outcome,
    as_text,
    is_unknown,
    is_uuid,
    leaves,
)
from evalcard.formats.table.names import NAMES, fold, is_numeric_setting, words
from evalcard.formats.table.numbers import as_measure, is_number, read_numbers
from evalcard.formats.table.runs import Runs
from evalcard.support.errors import FormatError
from evalcard.support.formatting import listed

_LONGEST_TEXT = 80
_MOST_LABELS = 30
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T _-]\d")
# What the task or the answer says, or who asked, is not for publishing unless the user maps it.
_PRIVATE = words(
    "expected gold target targets truth reference answer response output predicted prediction "
    "question query context contexts text user email key token secret password"
)
# A label that follows from the result would make every failure a slice that fell.
_RESULTS = {"status", "result", "verdict", "reason", "failure", "error", "grade", "justification"}


def add_extras(
    table: Table,
    columns: Columns,
    rows: list[Record],
    runs: Runs,
    settled: Collection[str],
    wanted: Collection[str],
) -> list[str]:
    """Add the remaining columns as metrics, params or labels, and return the names of those left unread.

    `settled` holds the fields that the user mapped, and `wanted` the folded names of the metrics that they
    named.
    """
    for field, column in columns.items():
        if field.startswith("params."):
            _add_param(field.removeprefix("params."), column.each(as_text), runs)
    used = {column.name for column in columns.values()} | ({"key"} if table.is_keyed else set())
    off = {name for field in settled if field not in columns for name in NAMES.get(field, [fold(field)])}
    unread = []
    for name in table.leaves:
        if name in used or name.partition(".")[0] in used or {fold(name), fold(f"metrics.{name}")} & off:
            continue
        try:
            column = table.column(name)
            if column.known and not _place(table, column, rows, runs, settled, fold(name) in wanted):
                unread.append(name)
        except FormatError as fault:
            table.warnings.append(f"{fault}. Until then, the column is not read")
    for name in () if "params" in settled else leaves(table.outer_names):
        column = table.outer_column(name)
        is_fit = is_numeric_setting(name) or not any(map(_is_measure, column.known[:1]))
        if name not in used and is_fit and is_setting(name) and (texts := _short_texts(column)):
            _add_setting(name, texts, runs)
    return unread


def keep_as_metrics(table: Table, columns: Columns, rows: list[Record], wanted: Collection[str]) -> None:
    """Also keep as a metric each column that a pass rule names, but that became a field such as the score."""
    for field, column in columns.items():
        name = fold(column.name)
        is_renamed = name not in (fold(field), "passed") and "." not in field
        if name in wanted and is_renamed and all(map(_is_measure, column.known)):
            [values] = read_numbers(table, {"metrics.": column}).values()
            _add_to_rows("metrics", column.name, values, rows)


def _is_measure(cell: object) -> bool:
    return is_number(cell) or (as_outcome(cell) in ("pass", "fail") and as_text(cell).lower() != "ok")


def _place(
    table: Table, column: Column, rows: list[Record], runs: Runs, settled: Collection[str], is_named: bool
) -> bool:
    name, own = column.name, words(column.name)
    has_scenarios = "scenario" in rows[0]
    if not is_numeric_setting(name) and 2 * sum(map(_is_measure, column.known[:200])) > len(
        column.known[:200]
    ):
        is_given = own and own <= _PRIVATE | _RESULTS | {"ground"}
        is_known = not is_given and is_measure(name, filter(None, map(as_measure, column.known)))
        if not (is_named or is_known) or "metrics" in settled:
            return False
        cells = [cell if _is_measure(cell) else None for cell in column.cells]
        rest = zip(column.places, column.cells, cells, strict=True)
        if odd := [place for place, cell, kept in rest if kept is None and not is_unknown(cell)]:
            table.warnings.append(f"{listed(odd)}: {name!r} is not a number, so it counts as unknown")
        [values] = read_numbers(table, {"metrics.": replace(column, cells=cells)}).values()
        return _add_to_rows("metrics", name.removeprefix("scores."), values, rows)
    if not (texts := _short_texts(column)):
        return False
    is_constant = all(len({texts[row] for row in own}) == 1 for _, own in runs)
    if is_constant and (is_setting(name) or is_numeric_setting(name)):
        return "params" not in settled and _add_setting(name, texts, runs)
    if "labels" in settled or not has_scenarios or not is_grouping(name):
        return False
    pairs = {(row["scenario"], text) for row, text in zip(rows, texts, strict=True) if text}
    scenarios, kinds = (len(set(side)) for side in zip(*pairs, strict=True))
    is_category = len(pairs) == scenarios and kinds <= min(_MOST_LABELS, 0.75 * scenarios)
    return is_category and _add_to_rows("labels", name, texts, rows)


def _short_texts(column: Column) -> list[str | None] | None:
    last = column.name.rpartition(".")[2]
    is_about = words(last) & {"model", "version", "type", "category"} and not words(last) & _RESULTS
    if metadata.is_private(column.name) or (words(last) & (_PRIVATE | _RESULTS) and not is_about):
        return None
    is_stamp = fold(last) == "id" or words(last) & {"date", "timestamp"}
    if is_stamp or any(isinstance(cell, list | dict) for cell in column.known):
        return None
    texts = column.each(as_text)
    distinct = set(filter(None, texts))
    is_unfit = any(
        len(text) > _LONGEST_TEXT or "\n" in text or is_uuid(text) or _TIME.match(text) for text in distinct
    )
    return texts if distinct and not is_unfit else None


def _add_setting(name: str, texts: Sequence[str | None], runs: Runs) -> bool:
    """Add a column that the user did not map as a param. A prompt or an address becomes a digest."""
    shown = {text: metadata.params({name: text}).get(name) for text in set(texts)}
    return _add_param(name, [shown[text] for text in texts], runs)


def _add_param(name: str, texts: Sequence[str | None], runs: Runs) -> bool:
    for header, own in runs:
        if values := sorted(set(filter(None, (texts[row] for row in own)))):
            header.setdefault("params", {})[name] = portable(", ".join(values))
    return True


def _add_to_rows(group: str, name: str, values: Sequence[object], rows: list[Record]) -> bool:
    for row, value in zip(rows, values, strict=True):
        if value is not None:
            row.setdefault(group, {}).setdefault(name, value)
    return True
