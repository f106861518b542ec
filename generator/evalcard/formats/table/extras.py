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
_SAMPLE = 200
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
    mapped: Collection[str],
    wanted: Collection[str],
) -> list[str]:
    """Add the remaining columns as metrics, params or labels, and return the names of those left unread.

    `mapped` holds the fields that the user mapped, and `wanted` the folded names of the configured metrics.
    """
    for field, column in columns.items():
        if field.startswith("params."):
            _add_param(field.removeprefix("params."), column.each(as_text), runs)
    used = {column.name for column in columns.values()} | ({"key"} if table.is_keyed else set())
    off = {name for field in mapped if field not in columns for name in NAMES.get(field, [fold(field)])}
    unread = []
    for name in table.leaves:
        if name in used or name.partition(".")[0] in used or {fold(name), fold(f"metrics.{name}")} & off:
            continue
        try:
            column = table.column(name)
            if not column.known:
                continue
            if _holds_measures(column):
                is_read = "metrics" not in mapped and _add_metric(table, column, rows, fold(name) in wanted)
            else:
                is_read = _add_text(column, rows, runs, mapped)
            unread += [] if is_read else [name]
        except FormatError as fault:
            table.warnings.append(f"{fault}. Until then, the column is not read")
    for name in () if "params" in mapped else leaves(table.outer_names):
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


def _holds_measures(column: Column) -> bool:
    """Whether most of the first cells are numbers or flags, under a name that is no setting's."""
    sample = column.known[:_SAMPLE]
    return not is_numeric_setting(column.name) and 2 * sum(map(_is_measure, sample)) > len(sample)


def _add_metric(table: Table, column: Column, rows: list[Record], is_configured: bool) -> bool:
    """Add a column of numbers as a metric, if it is configured or known to be one. Returns whether it was added."""
    name, own = column.name, words(column.name)
    is_answer = own and own <= _PRIVATE | _RESULTS | {"ground"}
    if not is_configured and (is_answer or not is_measure(name, filter(None, map(as_measure, column.known)))):
        return False
    cells = [cell if _is_measure(cell) else None for cell in column.cells]
    rest = zip(column.places, column.cells, cells, strict=True)
    if odd := [place for place, cell, kept in rest if kept is None and not is_unknown(cell)]:
        table.warnings.append(f"{listed(odd)}: {name!r} is not a number, so it counts as unknown")
    [values] = read_numbers(table, {"metrics.": replace(column, cells=cells)}).values()
    _add_to_rows("metrics", name.removeprefix("scores."), values, rows)
    return True


def _add_text(column: Column, rows: list[Record], runs: Runs, mapped: Collection[str]) -> bool:
    """Add a known setting as a param, or a known category as a label. Returns whether it was added."""
    name = column.name
    if not (texts := _short_texts(column)):
        return False
    is_constant = all(len({texts[row] for row in own}) == 1 for _, own in runs)
    if is_constant and (is_setting(name) or is_numeric_setting(name)):
        if "params" not in mapped:
            _add_setting(name, texts, runs)
        return "params" not in mapped
    if "labels" in mapped or "scenario" not in rows[0] or not is_grouping(name):
        return False
    pairs = {(row["scenario"], text) for row, text in zip(rows, texts, strict=True) if text}
    scenarios, kinds = (len(set(side)) for side in zip(*pairs, strict=True))
    if is_category := len(pairs) == scenarios and kinds <= min(_MOST_LABELS, 0.75 * scenarios):
        _add_to_rows("labels", name, texts, rows)
    return is_category


def _short_texts(column: Column) -> list[str | None] | None:
    """The cells as text, or None if the column may be private or holds ids, times or long text."""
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


def _add_setting(name: str, texts: Sequence[str | None], runs: Runs) -> None:
    """Add a column that the user did not map as a param. A prompt or an address becomes a digest."""
    shown = {text: metadata.params({name: text}).get(name) for text in set(texts)}
    _add_param(name, [shown[text] for text in texts], runs)


def _add_param(name: str, texts: Sequence[str | None], runs: Runs) -> None:
    for header, own in runs:
        if values := sorted(set(filter(None, (texts[row] for row in own)))):
            header.setdefault("params", {})[name] = portable(", ".join(values))


def _add_to_rows(group: str, name: str, values: Sequence[object], rows: list[Record]) -> None:
    for row, value in zip(rows, values, strict=True):
        if value is not None:
            row.setdefault(group, {}).setdefault(name, value)
