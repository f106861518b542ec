"""Read the files of a `sql` source together, and find the one that is to blame when the query fails."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime

from evalcard.formats import read_file
from evalcard.formats.query import runs as sql
from evalcard.formats.reading import Reading
from evalcard.formats.source import Source
from evalcard.ingest.discover import Found
from evalcard.ingest.load_file import Prepared, Preparer
from evalcard.model.remembered import Memory
from evalcard.support.errors import FormatError
from evalcard.support.paths import time_in_path


def with_queries_run(read: Iterable[Prepared], preparer: Preparer) -> list[Prepared]:
    """Fill in the files that were left for a query."""
    every, groups = list(read), defaultdict(list)
    for prepared in every:
        if prepared.format == sql.NAME:
            groups[preparer.source(prepared.found).settings.model_dump_json()].append(prepared)
    for group in groups.values():
        for together in _by_time(group, preparer):
            _read(together, preparer)
    return every


def _by_time(group: list[Prepared], preparer: Preparer) -> Iterable[list[Prepared]]:
    """Split the files into sets to query together: one for each date in the paths, unless the query has `run_at`."""
    dated: dict[datetime | None, list[Prepared]] = defaultdict(list)
    for prepared in group:
        dated[preparer.source(prepared.found).outside_time].append(prepared)
    with suppress(FormatError):
        if len(dated) > 1 and "run_at" not in read_file.query_columns(_source(group, preparer)):
            return dated.values()
    return [group]


def _source(group: Sequence[Prepared], preparer: Preparer) -> Source:
    source = preparer.source(group[0].found)
    source.origins = [prepared.found.path for prepared in group]
    return source


def _read(group: list[Prepared], preparer: Preparer) -> None:
    """Query the files together, leaving out and reporting each one that makes the query fail."""
    blamed: dict[str, Prepared] = {}
    while group and (fault := _try(group, preparer)):
        if fault in blamed:
            # It was not that one file, but the query or many files.
            blamed[fault].also_unread = [prepared.file for prepared in group]
            return
        blamed[fault] = culprit = _culprit(group, fault, preparer)
        culprit.fault = fault
        group = [prepared for prepared in group if prepared is not culprit]
    if group:
        _mark_empty(group, preparer)


def _culprit(group: list[Prepared], fault: str, preparer: Preparer) -> Prepared:
    """The first file whose arrival makes the query fail in this way."""
    good, bad = 0, len(group)
    while bad - good > 1:
        middle = (good + bad) // 2
        is_alike = _try([replace(prepared) for prepared in group[:middle]], preparer) == fault
        good, bad = (good, middle) if is_alike else (middle, bad)
    return group[bad - 1]


def _try(group: list[Prepared], preparer: Preparer) -> str | None:
    """Run the query and file all its runs under the first file. Returns the error's message if it fails."""
    source, first, before = _source(group, preparer), group[0], preparer.redacted
    by_day = _files_by_day(prepared.found for prepared in group)
    every = tuple(prepared.file for prepared in group)
    files = {prepared.found: prepared.file for prepared in group}
    try:
        # A row's file is unknown, so what is redacted in one run is looked for only in that run.
        first.parts = [
            preparer.clean_from(
                source,
                [run],
                sql.NAME,
                tuple(map(files.__getitem__, by_day[run.at.date()])) or every,
                Memory(),
            )[0]
            for run in read_file.read_by_query(source)
        ]
    except FormatError as error:
        return str(error)
    preparer.take_warnings(first, source)
    first.redacted = preparer.redacted - before
    return None


def _mark_empty(group: list[Prepared], preparer: Preparer) -> None:
    """Mark as skipped each file that is dated after every run and gives no rows, so that the missing night is noticed."""
    newest = max((part.header.at.date() for part in group[0].parts), default=None)
    for prepared in group:
        at, alone = time_in_path(prepared.found.path), replace(prepared)
        if newest is None or (at and at.date() > newest and (_try([alone], preparer) or not alone.parts)):
            prepared.skipped = f"{preparer.source(prepared.found).label} finds no rows in it"
            prepared.reading = Reading(is_in_place_of_results=True)
            prepared.warnings.append(f"skipped: {prepared.skipped}")


def _files_by_day(files: Iterable[Found]) -> dict[date, list[Found]]:
    """Group files by the date in their paths.

    A run is credited to its day's files, since DuckDB does not say where a row came from.
    """
    by_day = defaultdict(list)
    for found in files:
        if at := time_in_path(found.path):
            by_day[at.date()].append(found)
    return by_day
