"""Spreadsheet workbooks. They are not read, but a night saved as one must not go unnoticed."""

from evalcard.formats.source import Source
from evalcard.model.run import Run
from evalcard.support.errors import FormatError

NAME = "workbook"
WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")

ADVICE = "it is a workbook; save the sheet as CSV UTF-8"


def recognise(source: Source) -> bool:
    return source.suffix in WORKBOOKS


def read(source: Source) -> list[Run]:
    if source.is_named:
        raise FormatError(ADVICE)
    if not source.is_input(source.path.with_suffix(".csv")):
        source.reading.is_in_place_of_results = True
        source.warn(f"skipped: {ADVICE}")
    return []
