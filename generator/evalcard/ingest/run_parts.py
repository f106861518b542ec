"""Join the parts of one run: files of one candidate that start within an hour and share no scenario."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from evalcard.formats.junit.reader import UNNAMED_SUITE
from evalcard.ingest.merge import disputed, files_of, joined_header, metrics_of, origins_of, with_summary
from evalcard.ingest.spool import Spool, SpooledRun
from evalcard.model.config import Config
from evalcard.model.run import Run

JOIN_WINDOW = timedelta(hours=1)


@dataclass
class _Part:
    run: SpooledRun

    @cached_property
    def scenarios(self) -> set[str]:
        return {row["scenario"] for row in self.run.whole().rows}

    def overlaps(self, other: "_Part") -> bool:
        # Whole runs nearly always open alike, which spares reading their rows.
        if self.run.first_scenario and self.run.first_scenario == other.run.first_scenario:
            return True
        return not self.scenarios.isdisjoint(other.scenarios)


def join_runs(runs: Sequence[SpooledRun], config: Config, spool: Spool) -> list[SpooledRun]:
    """Join the runs that are parts of one. The result keeps the id and time of its first part."""

    def series(run: SpooledRun) -> Hashable:
        header = run.header
        is_void = any(note.voids(header) for note in config.notes)
        return (
            id(run)
            if header.confirms
            else (header.suite, header.candidate, header.evidence, header.stage, is_void)
        )

    def kind(run: SpooledRun) -> Hashable:
        # An empty run is an outage that a neighbour must not hide; shards say for themselves what is whole.
        return (series(run), run.header.grain) if run.first_scenario and not run.shard_parts else id(run)

    place = {id(run): number for number, run in enumerate(runs)}
    grouped = sorted(_parts_by_run(runs, kind), key=lambda parts: place[id(parts[0])])
    joined = [
        parts[0] if len(parts) == 1 else replace(_as_one(parts, spool), joined_from=tuple(parts))
        for parts in grouped
    ]
    return _with_summaries(joined, series)


def _with_summaries(runs: list[SpooledRun], series: Callable[[SpooledRun], Hashable]) -> list[SpooledRun]:
    """Merge each run of only metrics into the last run of the hour before it that lacks them, or else the next one.

    The run that takes them keeps its id and time.
    """
    found = dict(enumerate(runs))
    hosts: dict[Hashable, list[int]] = defaultdict(list)
    summaries: list[int] = []

    def start(place: int) -> datetime:
        return runs[place].header.at

    for place in sorted(found, key=lambda place: (start(place), runs[place].header.key)):
        run = runs[place]
        # One that has a line of its own in the history is known to be a run.
        is_summary = run.header.grain == "metrics" and not (run.archived or run.missing_shards)
        (summaries if is_summary else hosts[series(run)]).append(place)
    for place in summaries:
        summary, at, others = runs[place], start(place), hosts[series(runs[place])]
        first = bisect_left(others, at - JOIN_WINDOW, key=start)
        now, last = (bisect_right(others, moment, key=start) for moment in (at, at + JOIN_WINDOW))
        near = (*reversed(others[first:now]), *others[now:last])
        home = next((each for each in near if _may_summarise(summary.header, found[each].header)), None)
        if home is None:
            insort(others, place, key=start)
            continue
        host = found[home]
        found[home] = replace(
            host,
            header=with_summary(host.header, found.pop(place).header),
            files=files_of([host, summary]),
            joined_from=tuple(
                part for each in (host, summary) for part in each.shard_parts or each.joined_from or [each]
            ),
            shard_parts=(),
        )
    return list(found.values())


def _may_summarise(summary: Run, run: Run) -> bool:
    if run.grain == "metrics":
        return run.metrics.keys().isdisjoint(summary.metrics)
    return run.is_history_line or not disputed(summary, run)


def join_junit_files(runs: Sequence[SpooledRun], spool: Spool) -> Iterator[SpooledRun]:
    """Join a folder's JUnit files, even across suites: runners write a file for each class and name its suite after it."""

    def kind(run: SpooledRun) -> Hashable:
        # A suite that the user named keeps its name, or its rules would stop applying.
        given = run.header.suite if run.suite_is_given and run.header.suite != UNNAMED_SUITE else None
        return Path(run.files[0].path).parent.resolve(), run.header.candidate, given

    # A copy of a file goes where the file went, and adds nothing.
    distinct: dict[Hashable, SpooledRun] = {}
    for run in runs:
        mark = kind(run), run.header.model_dump_json(), hash(run.rows.as_json())
        distinct[mark] = replace(run, files=files_of([run, distinct.get(mark, run)]))
    for parts in _parts_by_run(distinct.values(), kind):
        joined = _as_one(parts, spool)
        if any(part.header.suite != joined.header.suite for part in parts):
            joined.header.suite = UNNAMED_SUITE
        yield joined


def join_undated(parts: Sequence[SpooledRun], spool: Spool) -> list[SpooledRun]:
    """Join files that are dated only by the same date in their paths, and that share no scenario."""

    def kind(run: SpooledRun) -> Hashable:
        return (
            run.header.grain if run.time_is_inferred and run.first_scenario and not run.header.id else id(run)
        )

    return [_as_one(each, spool) for each in _parts_by_run(parts, kind)] if parts[1:] else list(parts)


def _as_one(parts: Sequence[SpooledRun], spool: Spool) -> SpooledRun:
    if len(parts) == 1:
        return parts[0]
    stated = [part.header.at for part in parts if not part.time_is_inferred]
    rows = [row for part in parts for row in part.whole().rows]
    header = joined_header([part.header for part in parts])
    run = header.model_copy(update={"at": min(stated, default=header.at), header.grain: rows})
    joined = spool.add(run, files_of(parts))
    return replace(
        joined,
        time_is_inferred=not stated,
        origins=origins_of(parts),
        archived=parts[0].archived,
        metrics_of_parts=metrics_of(parts),
    )


def _parts_by_run(
    runs: Iterable[SpooledRun], kind: Callable[[SpooledRun], Hashable]
) -> Iterator[list[SpooledRun]]:
    """Group runs of one `kind` that start within an hour of the first and share no scenario."""
    groups: dict[Hashable, list[SpooledRun]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: (run.header.at, run.header.key, run.files)):
        groups[kind(run)].append(run)
    for group in groups.values():
        pending: list[list[_Part]] = []
        for part in map(_Part, group):
            # Yielding each run once its hour is over keeps only an hour's names in memory.
            while pending and part.run.header.at - pending[0][0].run.header.at > JOIN_WINDOW:
                yield [each.run for each in pending.pop(0)]
            if home := next((each for each in reversed(pending) if not any(map(part.overlaps, each))), None):
                home.append(part)
            else:
                pending.append([part])
        yield from ([each.run for each in parts] for parts in pending)
