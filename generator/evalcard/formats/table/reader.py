"""Home-made tables: CSV, TSV, JSON Lines and JSON, with a row for each trial, score or run."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from evalcard.formats.source import DEFAULT_SUITE, Source
from evalcard.formats.table.advice import explain, outcomes_in
from evalcard.formats.table.cells import as_outcome
from evalcard.formats.table.columns import checked_fields
from evalcard.formats.table.counts import as_totals, assumed_trials, finish_counts
from evalcard.formats.table.extras import add_extras, keep_as_metrics
from evalcard.formats.table.layout import (
    PERHAPS_DELIMITED,
    Layout,
    find_layout,
    named_in_rules,
)
from evalcard.formats.table.names import OTHER_TIMES, fold, is_check
from evalcard.formats.table.numbers import is_number
from evalcard.formats.table.runs import split_runs
from evalcard.formats.table.trials import finish_trials, read_rows
from evalcard.model.run import Run
from evalcard.support.errors import FormatError

NAME = "table"

_ONLY_A_PART = "the rows under {!r} may be only part of its results; choose with `records` in [[sources]]"
# Rows that have a name and a status but are not trials: samples, events, spans and transcripts.
_OTHER_ROWS = (
    *({"docid", "resps"}, {"docid", "dochash"}, {"eventid", "type"}, {"spanid", "traceid", "kind"}),
    *({"uuid", "parentuuid"}, {"type", "data", "parentid"}, {"toolcallid"}, {"tooluseid"}),
)
_layouts: WeakKeyDictionary[Source, Layout | None] = WeakKeyDictionary()


def layout_of(source: Source) -> Layout | None:
    """What this reader made of the file, if it was asked."""
    return _layouts.get(source)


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


def read(source: Source) -> Iterator[Run]:
    layout = layout_of(source)
    assert layout is not None
    table, columns, records, is_sure, is_whole = layout
    if not table.places and (is_sure or not table.names):
        raise FormatError("it holds no rows; write it again or remove it")
    if not is_sure:
        reason = explain(source, table, columns, records) if is_whole else _ONLY_A_PART.format(records)
        if _must_be_read(source, layout):
            raise FormatError(reason)
        source.warn(f"skipped: {reason}")
        return
    if "at" in columns and fold(columns["at"].name) in OTHER_TIMES:
        source.former_time = source.outside_time
    rows = read_rows(table, columns)
    runs = split_runs(table, columns, rows, DEFAULT_SUITE)
    fields = checked_fields(source.settings.fields)
    add_extras(table, columns, rows, runs, fields)
    if "passed" in columns:
        for row, place in zip(rows, table.places, strict=True):
            finish_counts(row, place)
    else:
        finish_trials(table, columns, rows)
        keep_as_metrics(table, columns, rows, named_in_rules(source))
    for header, own in runs:
        results = {"tallies" if "passed" in columns else "trials": [rows[row] for row in own]}
        rules = source.config.settings(source.settings.suite or header["suite"])
        if "passed" in columns and "scenario" in columns and rules.trial_bar < 1:
            table.warnings += assumed_trials(columns, fields, results["tallies"])
        if "outcome" in columns:
            trials = [rows[row] for row in own]
            source.scoring(header["suite"]).compare_scorers(columns["outcome"].name, trials, is_check)
        yield source.run(**header, **(results if "scenario" in columns else as_totals(rows[own[0]])))
    for warning in table.warnings:
        source.warn(warning)


def _must_be_read(source: Source, layout: Layout) -> bool:
    """Skipping results that only lack a name would leave the gate to judge an older run."""
    if source.settings.is_mapped or (source.is_named and source.suffix not in PERHAPS_DELIMITED):
        return True
    table, columns, records, *_ = layout
    return (records is None and "passed" not in columns) and (
        ("outcome" in columns and any(map(as_outcome, columns["outcome"].known)))
        or ("score" in columns and any(map(is_number, columns["score"].known)))
        or bool(outcomes_in(table, in_words=True))
    )
