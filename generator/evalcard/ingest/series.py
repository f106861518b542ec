"""Files that one job writes night after night, known by paths that differ only in dates, numbers and commits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from pathlib import Path

from evalcard.ingest.load_file import Prepared
from evalcard.ingest.spool import SpooledRun
from evalcard.support.errors import InputFile, Problem
from evalcard.support.formatting import listed
from evalcard.support.paths import series_of, time_in_path


def skipped_nights(skipped: Sequence[Prepared], read: Iterable[InputFile]) -> Iterator[Problem]:
    """Report each skipped file that is the newest of its series, or the gate would judge the night before.

    A workbook or an error file is reported under any name, if it is of a later day than the results beside it.
    """
    latest: dict[str, tuple[object, ...]] = {}
    latest_day: dict[str, date] = {}
    for file in read if skipped else ():
        series, place = _series(file), _place(file)
        latest[series] = max(place, latest.get(series, place))
        if at := time_in_path(Path(file.path)):
            latest_day[_folder(file)] = max(at.date(), latest_day.get(_folder(file), date.min))
    for prepared in skipped:
        file = prepared.file
        at, place = time_in_path(Path(file.path)), _place(file)
        is_of_a_later_day = at and at.date() > latest_day.get(_folder(file), date.max)
        if (is_of_a_later_day and prepared.reading.is_in_place_of_results) or place > latest.get(
            _series(file), place
        ):
            yield Problem(
                (file,), f"it is newer than the results beside it, but gives no run: {prepared.skipped}"
            )


def _stem(file: InputFile) -> str:
    """The path without its extension, since one night may be saved as another kind of file."""
    return str(Path(file.path.removesuffix(".gz")).with_suffix(""))


def _series(file: InputFile) -> str:
    return series_of(_stem(file))


def _folder(file: InputFile) -> str:
    return series_of(str(Path(file.path).parent))


def _place(file: InputFile) -> tuple[object, ...]:
    """A sort key within a series: the file's date, else its numbers, as in run-9 and run-10.

    Commit hashes are ignored.
    """
    at = time_in_path(Path(file.path))
    numbers = [] if at else re.findall(r"(?<![\da-f])\d{1,6}(?![\da-f])", _stem(file))
    return (at.timestamp(),) if at else tuple(map(int, numbers))


def mixed_series(runs: Iterable[SpooledRun]) -> Iterator[str]:
    """Warn where two series of files alternate as one candidate's runs: they are likely two models or suites."""
    histories: dict[tuple[str, str], list[str]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.header.at):
        histories[run.header.suite, run.header.candidate].append(
            series_of(run.files[0].path.removesuffix(".gz"))
        )
    for (suite, candidate), history in histories.items():
        turns = Counter(series for series, _ in groupby(history))
        if len(recurring := sorted(series for series in turns if turns[series] > 1)) > 1:
            yield (
                f"{listed(recurring)} alternate as runs of {suite} / {candidate}; if they hold different "
                "things, give each its own `candidate` or `suite` under [[sources]]"
            )
