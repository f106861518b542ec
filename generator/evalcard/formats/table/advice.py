"""Suggest a mapping for a table that needs one, where its values support it."""

from contextlib import suppress

from evalcard.formats.reading import Proposal
from evalcard.formats.table.cells import Column, Columns, Table, as_outcome, as_text, is_in_words
from evalcard.formats.table.names import EXPECTED, SCORE_NAMES, better, fold, words
from evalcard.formats.table.numbers import is_number
from evalcard.formats.table.times import holds_times
from evalcard.support.errors import FormatError
from evalcard.support.formatting import listed, plural

_FAULTS = words(
    "fail failed failure wrong incorrect bad invalid refused refusal flagged skipped timeout not no"
)


def outcomes_in(table: Table, *, in_words: bool = False) -> list[Column]:
    """The columns that hold only outcomes. `in_words` rules out true and 1, which any flag holds."""
    found = []
    for column in _columns(table):
        said = {as_text(cell).lower() for cell in column.known}
        is_constant_number = all(map(is_number, said)) and len(set(map(as_outcome, said))) < 2
        if all(map(as_outcome, said)) and not is_constant_number and (is_in_words(column) or not in_words):
            found.append(column)
    return found


def propose(table: Table, columns: Columns, records: str | None) -> tuple[Proposal, str] | None:
    """Suggest a mapping, with a description of what it would read. None if the values support no single one."""
    field = "score" if "score" in columns and "outcome" not in columns else "outcome"
    results = (
        [columns[field]] if field in columns else outcomes_in(table, in_words=True) or outcomes_in(table)
    )
    if "passed" in columns:
        is_placed = records and "scenario" in columns
        return (Proposal(records, ()), f"{plural(len(table.places), 'row')} of counts") if is_placed else None
    taken = {column.name for column in (*columns.values(), *results)}
    names = [each for each in _columns(table) if each.name not in taken and _are_names(each)]
    scenario = columns.get("scenario") or max(names, key=lambda each: len(set(each.texts())), default=None)
    if not scenario or len(results) != 1 or not (field in columns or _may_mean_passed(results[0])):
        return None
    if not (known := results[0].known) or not all(map(is_number if field == "score" else as_outcome, known)):
        return None
    distinct = list(dict.fromkeys(scenario.texts()))
    reading = f"{plural(len(distinct), 'scenario')} such as {distinct[0][:40]!r}"
    reading += f", with {_passes(results[0])}" if field == "outcome" else f", scored by {results[0].name!r}"
    pairs = (("scenario", scenario), (field, results[0]))
    is_digest = scenario.cells != table.cells(scenario.name)
    return Proposal(records, tuple((key, each.name) for key, each in pairs[is_digest:])), reading


def explain(table: Table, columns: Columns, proposal: tuple[Proposal, str] | None, glob: str) -> str:
    """Say why a table was not read, with the suggested mapping if there is one."""
    lacks = ["scenario"] * ("scenario" not in columns and "passed" not in columns)
    lacks += ["outcome"] * columns.keys().isdisjoint({"outcome", "score", "passed"})
    fault = f"it has no {' or '.join(lacks)} column" if lacks else "it may hold results"
    fault += f"; the columns found are {listed(list(map(repr, table.names)), 40) or 'none'}"
    if proposal:
        return f"{fault}. In evalcard.toml, this would read {proposal[1]}:\n\n{proposal[0].block(glob)}"
    return (
        f"{fault}. Say what they mean under [[sources]] in evalcard.toml; `evalcard preview` drafts the entry"
    )


def _columns(table: Table) -> list[Column]:
    columns = []
    for name in table.names:
        with suppress(FormatError):
            columns.append(table.column(name))
    return [column for column in columns if column.known]


def _may_mean_passed(flag: Column) -> bool:
    """Whether true in this column could mean a pass. It cannot under `hallucinated`, `is_wrong` or `expected`."""
    is_other = better(flag.name) == "lower" or words(flag.name) & _FAULTS or fold(flag.name) in EXPECTED
    return is_in_words(flag) or not is_other


def _are_names(column: Column) -> bool:
    is_text = all(isinstance(cell, str) and cell and not is_number(cell) for cell in column.cells)
    is_text = is_text and fold(column.name) not in SCORE_NAMES
    return is_text and len(set(column.cells)) >= min(2, len(column.cells)) and not holds_times(column)


def _passes(column: Column) -> str:
    return f"{sum(as_outcome(cell) == 'pass' for cell in column.cells)} of {len(column.cells)} rows passing"
