"""A column of times, whose cells together can show whether the day or the month comes first."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

from evalcard.formats.table.cells import Column, as_text
from evalcard.support.errors import FormatError, quoted
from evalcard.support.times import may_start_with_its_year, parse_time

_YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)(?!\d),?(.*)")
_CLOCK = re.compile(r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[ap]m)?\s*(?:Z|UTC|[-+][\d:]+)?", re.IGNORECASE)
# An unformatted spreadsheet date counts days; these are the years 2009 to 2064.
_SERIAL = re.compile(r"[45]\d{4}(?:[.,]\d+)?")
_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_SAMPLE = 20


def is_clock(cell: object) -> bool:
    return bool(_CLOCK.fullmatch(as_text(cell)))


def holds_times(column: Column) -> bool:
    """Whether the column's first few cells can be read as times."""
    with suppress(FormatError):
        return any(read_times(replace(column, cells=column.known[:_SAMPLE])))
    return False


def read_times(column: Column) -> list[datetime | None]:
    dates = [match for match in map(_YEAR_LAST.fullmatch, set(column.texts())) if match]
    day_first = any(int(date[1]) > 12 for date in dates)
    year_is_doubtful = all(may_start_with_its_year(date[0]) for date in dates)
    month_first = any(int(date[3]) > 12 for date in dates)

    @cache
    def read(text: str) -> datetime:
        if _SERIAL.fullmatch(text):
            return _DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        if year_is_doubtful or not (date := _YEAR_LAST.fullmatch(text)):
            return parse_time(text)
        first, mark, second, year, rest = date.groups()
        advice = "write dates as 2026-03-01"
        if day_first and month_first:
            raise ValueError(f"the column mixes day-first and month-first dates; {advice}")
        if not (day_first or month_first or mark == "." or int(first) == int(second)):
            raise ValueError(f"{quoted(text)} could be day-first or month-first; {advice}")
        month, day = (first, second) if month_first else (second, first)
        try:
            return parse_time(f"{year if len(year) == 4 else '20' + year}-{month:0>2}-{day:0>2}{rest}")
        except ValueError:
            raise ValueError(f"{quoted(text)} is not a time with a known zone; {advice}") from None

    return column.each(lambda cell: read(as_text(cell)))
