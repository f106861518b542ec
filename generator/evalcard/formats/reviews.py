"""A sheet of reviews, as a spreadsheet saves it. Only the columns that name a trial and its verdict are read."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from evalcard.formats import workbook
from evalcard.formats.source import Source
from evalcard.formats.table.cells import Column, as_text, read_review
from evalcard.formats.table.names import NAMES
from evalcard.formats.table.sheet import read_sheet
from evalcard.formats.table.times import read_times
from evalcard.support.errors import FormatError
from evalcard.support.formatting import listed

_COLUMNS = {
    "run": ("run", *NAMES["id"], *NAMES["at"]),
    "scenario": NAMES["scenario"],
    "outcome": ("outcome", "review", "verdict"),
    "suite": NAMES["suite"],
    "candidate": (*NAMES["candidate"], *NAMES["model"]),
    "trial": NAMES["trial"],
}
_NEEDED = ("run", "scenario", "outcome")


class Review(NamedTuple):
    place: str
    at: datetime | None
    """When its run was, unless `run` is the run's id."""
    run: str
    scenario: str
    outcome: str
    suite: str
    """Empty if the sheet does not say, as are the fields below."""
    candidate: str
    trial: str


def read_reviews(source: Source, is_run_id: Callable[[str], bool]) -> list[Review]:
    """Read a sheet of reviews, leaving out the rows that nobody has graded yet."""
    if workbook.recognise(source):
        raise FormatError(workbook.ADVICE)
    table = read_sheet(source.text, {})
    if table.fault:
        raise FormatError(table.fault)
    source.warnings += table.warnings
    columns = {field: found[0] for field, names in _COLUMNS.items() if (found := table.named(names))}
    if lacking := [field for field in _NEEDED if field not in columns]:
        raise FormatError(f"it has no column named {listed(lacking)}; reviews need {listed(_NEEDED)}")
    outcomes = columns["outcome"].each(read_review)
    blank = Column("", [""] * len(outcomes), table.places)
    cells = {field: columns.get(field, blank).texts() for field in _COLUMNS}
    cells["trial"] = [text or "" for text in columns.get("trial", blank).each(as_text)]
    dates = [
        run.removeprefix("'") if outcome and not is_run_id(run) else None
        for run, outcome in zip(cells["run"], outcomes, strict=True)
    ]
    try:
        times = read_times(replace(columns["run"], cells=dates))
    except FormatError as error:
        raise FormatError(f"{error}. No run has it as its id either") from None
    rows = zip(table.places, times, *cells.values(), strict=True)
    return [
        Review(*row)._replace(outcome=outcome) for row, outcome in zip(rows, outcomes, strict=True) if outcome
    ]
