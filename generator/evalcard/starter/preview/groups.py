"""Read files as a build would, and sort them into groups that are read alike."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from evalcard.formats.source import Source
from evalcard.formats.structure import Level, structure
from evalcard.ingest.clean import rows_of
from evalcard.ingest.collect import Inputs, collect, run_key
from evalcard.ingest.load_file import Prepared
from evalcard.ingest.spool import SpooledRun, temporary_spool
from evalcard.model.config import Config
from evalcard.model.run import Run
from evalcard.support.errors import FormatError, InputFile, Problem
from evalcard.warehouse.database import open_warehouse

UNDATED = datetime(1999, 1, 1, tzinfo=UTC)
"""Stands in for a time, so that a file with none can still be looked at."""

_COLUMNS_COMPARED = 5


@dataclass(frozen=True, kw_only=True)
class RunSeen:
    header: Run
    files: tuple[InputFile, ...]
    time_is_inferred: bool
    scenarios: dict[str, int]
    """How many passed, were scored, measured, errored and skipped, as the site would count them."""
    trials: Counter[str]
    """By outcome."""


@dataclass(kw_only=True)
class Group:
    files: list[Prepared] = field(default_factory=list)
    runs: list[RunSeen] = field(default_factory=list)
    """Oldest first."""
    problems: list[Problem] = field(default_factory=list)
    names: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))
    """Its scenarios, metrics, labels and params, in the order in which they were met."""

    @property
    def format(self) -> str:
        return self.files[0].format

    @property
    def unread(self) -> list[str]:
        """The columns, or keys of a harness's metadata, that are not published."""
        return list(dict.fromkeys(name for each in self.files for name in each.reading.unread))

    @property
    def is_read(self) -> bool:
        return _is_read(self.files[0])


def look(inputs: Inputs) -> list[Group]:
    """Read the inputs and group the files. The groups that can be read come first."""
    quiet = replace(inputs, at=inputs.at or UNDATED, shows="numbers", warn=lambda _message: None)
    groups: dict[Hashable, Group] = defaultdict(Group)
    group_of: dict[InputFile, Group] = {}
    with temporary_spool() as spool:
        collection = collect(quiet, spool)
        read_with = _read_with(collection.prepared)
        for prepared in sorted(collection.prepared, key=lambda each: each.file in read_with):
            other = read_with.get(prepared.file)
            group_of[prepared.file] = group_of[other] if other else groups[_kind(prepared, inputs.config)]
            group_of[prepared.file].files.append(prepared)
        for problem in collection.problems:
            group_of[problem.files[0]].problems.append(problem)
        with open_warehouse(collection.runs, inputs.config, spool.folder) as warehouse:
            figures = {(row["suite"], row["candidate"], row["run"]): row for row in warehouse.records("runs")}
        for run in sorted(collection.runs, key=lambda run: run.header.at):
            if row := figures.get(run_key(run.header)):
                counts = {name: row[name] for name in ("passed", "scored", "measured", "errored", "skipped")}
                _add(run, counts, list({id(group_of[file]): group_of[file] for file in run.files}.values()))
    return sorted(groups.values(), key=lambda group: not group.is_read)


def _read_with(files: list[Prepared]) -> dict[InputFile, InputFile]:
    """Map each file that was read or refused together with another to that other."""
    readers = {os.path.realpath(path): each.file for each in files if each.parts for path in each.origins[1:]}
    return {
        each.file: readers[each.found.real_path]
        for each in files
        if each.found.real_path in readers and _is_read(each) and not each.parts
    } | {file: each.file for each in files for file in each.also_unread}


def shape_of(source: Source) -> Level | None:
    with suppress(FormatError, OSError):
        return structure(source)
    return None


def _is_read(prepared: Prepared) -> bool:
    return not (prepared.fault or prepared.skipped)


def _kind(prepared: Prepared, config: Config) -> Hashable:
    source = Source(prepared.found.path, config)
    entries = tuple(each.glob for each in config.sources_of(source.path))
    if _is_read(prepared):
        return (
            entries,
            prepared.format,
            *prepared.reading.columns.items(),
            bool(prepared.parts or source.settings.sql),
        )
    columns = list(shape.columns) if (shape := shape_of(source)) else []
    return entries, source.suffix, bool(prepared.fault), *columns[:_COLUMNS_COMPARED]


def _add(run: SpooledRun, scenarios: dict[str, int], groups: list[Group]) -> None:
    whole = run.whole()
    trials = Counter(trial["outcome"] for trial in whole.trials or ())
    for tally in whole.tallies or ():
        trials.update({"pass": tally["passed"], "fail": tally["scored"] - tally["passed"]})
    seen = RunSeen(
        header=run.header,
        files=run.files,
        time_is_inferred=run.time_is_inferred,
        scenarios=scenarios,
        trials=Counter[str](trials),
    )
    for group in groups:
        group.runs.append(seen)
        for kind, name in _names(whole):
            group.names[kind][name] = None


def _names(run: Run) -> Iterator[tuple[str, str]]:
    yield from (("metrics", name) for name in run.metrics)
    yield from (("params", name) for name in run.params)
    for row in rows_of(run):
        yield "scenarios", row["scenario"]
        yield from ((kind, name) for kind in ("metrics", "labels") for name in row.get(kind) or ())
