"""Runs whose rows wait on disk, so that memory does not grow with the history."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pydantic_core import from_json, to_json

from evalcard.ingest.outcomes import Origin
from evalcard.model.run import Recorded, Run
from evalcard.support.errors import InputFile


class Rows(NamedTuple):
    """A stretch of a JSON Lines file. Each of its lines holds `start` too, by which SQL tells its run."""

    file: Path
    start: int
    size: int
    fields: frozenset[str]
    """The keys that any of its rows has."""
    held: int
    answered: int
    """How many scenarios the run holds, by name or as totals, and how many of those did not only error or skip."""

    def as_json(self) -> bytes:
        with self.file.open("rb") as file:
            file.seek(self.start)
            return b"[%b]" % file.read(self.size).replace(_opening(self.start), b",{")[1:]


def _opening(start: int) -> bytes:
    return b'\n{"start":%d,' % start


@dataclass(frozen=True, kw_only=True)
class SpooledRun:
    header: Run
    """The run with its list of trials or tallies emptied."""
    rows: Rows
    files: tuple[InputFile, ...]
    first_scenario: str | None = None
    """None if it has no rows."""
    is_run_file: bool = False
    time_is_inferred: bool = False
    suite_is_given: bool = False
    """The command line or the configuration names this suite."""
    numbered_by_position: bool = False
    origins: tuple[Origin, ...] = ()
    """Of the outcomes in each file that it was made from."""
    missing_shards: int = 0
    metrics_of_parts: frozenset[str] = frozenset()
    """The names of those that its shards or parts had a value for."""
    archived: Recorded | None = None
    """What a line of history.jsonl said of it, where finer results have taken that line's place."""
    shard_parts: tuple["SpooledRun", ...] = ()
    """The shards that this run was joined from."""
    joined_from: tuple["SpooledRun", ...] = ()
    """The runs that turned out to be parts of this one."""

    def whole(self) -> Run:
        if not self.header.has_rows:
            return self.header.model_copy()
        return self.header.model_copy(update={self.header.grain: from_json(self.rows.as_json())})


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, run: Run, files: tuple[InputFile, ...]) -> SpooledRun:
        # One file for each process that reads: DuckDB takes longer to open a file than to load a usual run.
        path = self.folder / f"{os.getpid()}.jsonl"
        with path.open("ab") as file:
            start = file.tell()
            lines = _opening(start).join([b"", *(to_json(row, inf_nan_mode="null")[1:] for row in run.rows)])
            rows = Rows(path, start, file.write(lines), frozenset().union(*run.rows), *_sizes(run))
        header = run.model_copy(update={run.grain: []}) if run.has_rows else run
        first = run.rows[0]["scenario"] if run.rows else None
        return SpooledRun(header=header, rows=rows, files=files, first_scenario=first)


def _sizes(run: Run) -> tuple[int, int]:
    if totals := run.totals:
        return totals.scored + totals.errored + totals.skipped, totals.scored
    answered = {each["scenario"] for each in run.trials or () if each["outcome"] not in ("error", "skip")}
    answered.update(each["scenario"] for each in run.tallies or () if each["scored"])
    return len(set(map(itemgetter("scenario"), run.rows))), len(answered)


@contextmanager
def temporary_spool() -> Iterator[Spool]:
    with TemporaryDirectory(prefix="evalcard-") as folder:
        yield Spool(Path(folder))
