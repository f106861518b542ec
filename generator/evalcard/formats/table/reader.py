"""Home-made tables: CSV, TSV, JSON Lines and JSON, with a row for each trial, score or run."""

from collections.abc import Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

from evalcard.formats.asking import AmbiguityError, Choice
from evalcard.formats.drafts import draft
from evalcard.formats.reading import Stated
from evalcard.formats.source import Record, Source
from evalcard.formats.table.advice import explain, outcomes_in, propose
from evalcard.formats.table.cells import Columns, as_outcome
from evalcard.formats.table.columns import checked_fields
from evalcard.formats.table.counts import as_totals, assumed_trials, finish_counts
from evalcard.formats.table.extras import add_extras, keep_as_metrics
from evalcard.formats.table.layout import (
    PERHAPS_DELIMITED,
    Layout,
    find_layout,
    named_in_rules,
    named_metrics,
)
from evalcard.formats.table.names import fold, is_check
from evalcard.formats.table.numbers import as_measure, is_number
from evalcard.formats.table.repeats import check_repeats
from evalcard.formats.table.runs import Runs, split_runs
from evalcard.formats.table.trials import finish_trials, read_rows
from evalcard.formats.table.verdicts import check_verdict
from evalcard.model.run import Run
from evalcard.support.errors import FormatError
from evalcard.support.formatting import listed

NAME = "table"

_ONLY_A_PART = (
    "the rows under {!r} may be only part of its results; set `records` under [[sources]] to the list to read"
)
# Rows that have a name and a status but are not trials: samples, events, spans and transcripts.
_OTHER_ROWS = (
    *({"docid", "resps"}, {"docid", "dochash"}, {"eventid", "type"}, {"spanid", "traceid", "kind"}),
    *({"uuid", "parentuuid"}, {"type", "data", "parentid"}, {"toolcallid"}, {"tooluseid"}),
)
_layouts: WeakKeyDictionary[Source, Layout] = WeakKeyDictionary()


def recognise(source: Source) -> bool:
    if (layout := find_layout(source)) is None:
        return False
    table, columns, records, is_sure, _ = layout
    if not source.settings.is_mapped and any(keys <= set(map(fold, table.names)) for keys in _OTHER_ROWS):
        return False
    _layouts[source] = layout
    if is_sure or records is not None or "passed" in columns or _must_be_read(source, layout):
        return True
    taken = {column.name for column in columns.values()}
    return "scenario" in columns and any(column.name not in taken for column in outcomes_in(table))


def read(source: Source) -> list[Run]:
    layout = _layouts[source]
    if not layout.table.places and (layout.is_sure or not layout.table.names):
        raise FormatError("it holds no rows; write it again or remove it")
    if not layout.is_sure:
        _skip_or_refuse(source, layout)
        return []
    if layout.table.fault:
        raise FormatError(layout.table.fault)
    try:
        return list(_runs(source, layout))
    except AmbiguityError as error:
        raise error.with_lines(source.pattern, source.settings.fields) from None


def _skip_or_refuse(source: Source, layout: Layout) -> None:
    table, columns, records, _, is_whole = layout
    proposal = propose(table, columns, records) if is_whole else None
    source.reading.proposal = proposal and proposal[0]
    reason = explain(table, columns, proposal, source.pattern) if is_whole else _ONLY_A_PART.format(records)
    if _must_be_read(source, layout):
        raise FormatError(reason)
    source.warn(f"skipped: {reason}")


def _runs(source: Source, layout: Layout) -> Iterator[Run]:
    table, columns, *_ = layout
    fields, rows = checked_fields(source.settings.fields), read_rows(table, columns)
    runs = split_runs(table, columns, rows, source.settings)
    unread = add_extras(table, columns, rows, runs, fields, named_metrics(source))
    if "scenario" in columns and not source.settings.repeats:
        longest = max((own for _, own in runs), key=len)
        check_repeats(columns, list(map(table.column, unread)), longest, lambda name: _as_query(source, name))
    if "notes" not in fields:
        unread += _drop_comments(source, columns, rows, runs)
    if "passed" in columns:
        for row, place in zip(rows, table.places, strict=True):
            finish_counts(row, place, columns)
    elif "scenario" in columns:
        _finish_trials(source, layout, rows, runs)
    for header, own in runs:
        results = [rows[row] for row in own]
        if "scenario" not in columns:
            yield source.run(**header, **as_totals(results[0]))
        elif "passed" in columns:
            if source.rules(header["suite"]).trial_bar < 1:
                table.warnings += assumed_trials(columns, fields, results)
            yield source.run(**header, tallies=results)
        else:
            if "outcome" in columns:
                source.scoring(header["suite"]).compare_scorers(columns["outcome"].name, results, is_check)
            yield source.run(**header, trials=results)
    source.reading.columns = {field: column.name for field, column in columns.items() if "." not in field}
    source.reading.unread = unread
    cell = table.totals.get(source.reading.columns.get("outcome", ""))
    if is_number(cell) and (value := as_measure(cell)) is not None:
        source.reading.totals = [
            Stated("its row of totals", "passes" if str(cell).isdecimal() else "rate", value)
        ]
    if unread:
        names = listed(list(map(repr, unread)), 12)
        table.warnings.append(
            f"not read: {names}; list them under `ignore`, or publish one with `labels` or `fields`"
        )
    for warning in table.warnings:
        source.warn(warning)


def _drop_comments(source: Source, columns: Columns, rows: list[Record], runs: Runs) -> list[str]:
    """Drop the comment of a row with no verdict, which may be anybody's. Returns the column if none is left."""
    if "notes" not in columns or fold(columns["notes"].name) not in ("comment", "comments"):
        return []
    for header, own in runs:
        if source.rules(header["suite"]).publish != "text":
            for row in (rows[place] for place in own if "outcome" not in rows[place]):
                row.pop("notes", None)
    return [] if any("notes" in row for row in rows) else [columns.pop("notes").name]


def _finish_trials(source: Source, layout: Layout, rows: list[Record], runs: Runs) -> None:
    table, columns, *_ = layout
    fields = checked_fields(source.settings.fields)
    rules = [source.rules(header["suite"]) for header, _ in runs]
    is_chosen = fields.keys() & {"outcome", "failed"} or source.settings.scorer
    # `pass_when` overrules the verdict, and `scorer` has chosen it.
    if "outcome" in columns and not is_chosen and not all(each.pass_when or each.scorer for each in rules):
        # People are expected to contradict the judge.
        others = [name for name in table.names if "review" not in columns or name != columns["review"].name]
        check_verdict(replace(table, names=others), columns, lambda: _as_query(source))
    are_crashes_known = "error" in fields or all(each.error_patterns for each in rules)
    finish_trials(table, columns, rows, are_crashes_known=are_crashes_known)
    keep_as_metrics(table, columns, rows, named_in_rules(source))


def _as_query(source: Source, numbered_within: str | None = None) -> Choice:
    return {"sql": draft(source, numbered_within) or ""}


def _must_be_read(source: Source, layout: Layout) -> bool:
    """Whether an unreadable table is an error. If results were skipped, the gate would judge an older run."""
    if source.settings.is_mapped or (source.is_named and source.suffix not in PERHAPS_DELIMITED):
        return True
    table, columns, records, *_ = layout
    return (records is None and "passed" not in columns) and (
        ("outcome" in columns and any(map(as_outcome, columns["outcome"].known)))
        or ("score" in columns and any(map(is_number, columns["score"].known)))
        or bool(outcomes_in(table, in_words=True))
    )
