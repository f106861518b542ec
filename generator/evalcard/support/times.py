"""Parse and format times. Every parsed time is in UTC and to the second."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Annotated

from dateutil import parser
from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

from evalcard.support.errors import quoted

_EPOCH = re.compile(r"(\d{10})(?:\d{3}){0,3}(?:\.\d+)?")
# Parsers take the marks of a clock fit for a file name, 14-30-00 or 14.30, for an offset or a fraction.
_SAFE_CLOCK = re.compile(
    r"^(\d{4}-\d\d-\d\d)(?:[T ]|__?)(\d\d)([-._])(\d\d)(?:\3(\d\d)(?:-\d{3}(?=Z))?)?(?![\d:])"
)
_YEAR_AT_EITHER_END = re.compile(r"([23]\d)(?:-\d\d-(?!\1)\d\d|([./])\d\d\2[01]\d)(?!\d)")
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d{1,2}\.\d{1,2}\.\d{4}")
# dateutil reads "GMT+2" the POSIX way, as two hours behind; people mean two hours ahead.
# A zone's name after its offset, as Go and JavaScript print it, adds nothing.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|(?<=[+-]\d{4}) [A-Z]{3,5}$|\([^()]*\)$")
_EARLIEST, _LATEST = 1971, 2200


def parse_time(value: object) -> datetime:
    """Read a time; one with no zone is UTC. Raises ValueError where a guess would be needed."""
    if isinstance(value, datetime):
        moment = value
    elif isinstance(value, date):
        moment = datetime(value.year, value.month, value.day, tzinfo=UTC)
    else:
        moment = _parse_text(str(value).strip())
    if not _EARLIEST <= moment.year <= _LATEST:
        raise ValueError(f"{quoted(str(value))} is not a plausible time for a run")
    return moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).astimezone(UTC)


def format_time(moment: datetime) -> str:
    return f"{moment.isoformat()[:19]}Z"


def may_start_with_its_year(text: str) -> bool:
    """Whether a date with a two-digit year, such as 26-03-01, reads as well from either end."""
    return bool(_YEAR_AT_EITHER_END.match(text))


def _parse_text(text: str) -> datetime:
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    text = _SAFE_CLOCK.sub(lambda clock: f"{clock[1]}T{clock[2]}:{clock[4]}:{clock[5] or '00'}", text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    advice = "write it as 2026-03-01T02:00:00Z"
    if may_start_with_its_year(text):
        raise ValueError(f"{quoted(text)} could start or end with its year; {advice}")
    orders = [False] if _YEAR_FIRST.match(text) else [True] if _DOTTED.match(text) else [False, True]
    # Two different defaults expose any part of the date that the text left out.
    defaults = [datetime(2000, 1, 1), datetime(2004, 3, 3)]  # noqa: DTZ001
    plain = _NAMED_OFFSET.sub("", text)
    try:
        readings = [
            {parser.parse(plain, default=default, dayfirst=order, tzinfos=_offset) for default in defaults}
            for order in orders
        ]
    except (ValueError, OverflowError):
        raise ValueError(f"{quoted(text)} is not a time with a known zone; {advice}") from None
    if len(readings[0]) > 1:
        raise ValueError(f"{quoted(text)} lacks a year, month or day; {advice}")
    if readings[0] != readings[-1]:
        raise ValueError(f"{quoted(text)} could be day-first or month-first; {advice}")
    return readings[0].pop()


def _offset(name: str | None, seconds: int | None) -> int:
    # Abbreviations such as CST name several zones, and dateutil would consult this machine's.
    if name and seconds is None:
        raise ValueError(name)
    return seconds or 0


Time = Annotated[
    datetime,
    BeforeValidator(parse_time),
    PlainSerializer(format_time, when_used="json"),
    WithJsonSchema({"type": "string", "examples": ["2026-08-22T06:54:44Z"]}),
]
