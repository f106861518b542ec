"""What a file's path says: when it was written, and which other files are of its series."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath

_DATE = r"(?<!\d)(?P<year>20\d\d)(?P<dash>[-_./]?)(?P<month>[01]\d)(?P=dash)(?P<day>[0-3]\d)"
_IN_PATH = re.compile(
    # What follows a date is its time of day, unless it is another date.
    rf"{_DATE}(?:(?:__|[T_ -]?|/(?=\d\d-\d\d-\d\d))(?!20\d\d([-_.])[01]\d\5[0-3]\d)(?P<hour>[01]\d|2[0-3])"
    r"(?P<colon>[-:_.]?)(?P<minute>[0-5]\d)(?:(?P=colon)(?P<second>[0-5]\d))?)?(?!\d)"
)
_WELL_KNOWN_MODEL = re.compile(r"(?i)(?<![a-z\d])(?:(?:chat)?gpt-?\d|o\d|claude-)[a-z\d.-]{0,30}(?<=-)$")
_ANY_MODEL = re.compile(r"(?i)[a-z][a-z.-]{0,30}\d[a-z\d.-]{0,30}(?<=-)$")
_CHANGING = re.compile(r"(?:[\da-f]{7,}|\d+)(?:[-_.:T ]?\d+)*")


def time_in_path(path: PurePath, names: Iterable[object] = ()) -> datetime | None:
    """The innermost year-first date in a path, with its time of day if it has one.

    A date that is part of a model's name is its version: of one of `names`, of a well-known model, or of anything
    like wren-1-20250402 where the path also holds a later date.
    """
    text = path.as_posix()
    for name in names:
        if (
            isinstance(name, str)
            and re.search(_DATE, own := name.rpartition("/")[2])
            and not re.match(_DATE, own)
        ):
            text = re.sub(re.escape(own), "model", text, flags=re.IGNORECASE)
    dates = [(match, moment) for match, moment in _dates(text) if not _follows(_WELL_KNOWN_MODEL, match)]
    latest = max((moment for _, moment in dates), default=None)
    kept = [moment for match, moment in dates if moment == latest or not _follows(_ANY_MODEL, match)]
    return kept[-1] if kept else None


def holds_a_date(path: PurePath) -> bool:
    return any(_dates(path.as_posix()))


def series_of(path: str) -> str:
    """The path with a star for each date, number and commit: a glob for the files that one job writes."""
    return "/".join(re.sub(r"\*+", "*", _CHANGING.sub("*", step)) for step in path.split("/"))


def _dates(text: str) -> Iterator[tuple[re.Match[str], datetime]]:
    for match in _IN_PATH.finditer(text):
        year, month, day, hour, minute, second = (
            int(match[part] or 0) for part in ("year", "month", "day", "hour", "minute", "second")
        )
        with suppress(ValueError):
            yield match, datetime(year, month, day, hour, minute, second, tzinfo=UTC)


def _follows(model: re.Pattern[str], date: re.Match[str]) -> bool:
    return not date["hour"] and bool(model.search(date.string[: date.start()].rpartition("/")[2]))
