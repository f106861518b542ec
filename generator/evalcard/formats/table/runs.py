"""Tell which of a table's rows are one run.

A run id settles it. Without one, a run ends where the commit changes, at a pause of 12 hours, and where a scenario
comes again in a way that cannot be another trial. Where it could be either, the table is refused.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from itertools import groupby, pairwise
from typing import NamedTuple

from evalcard.formats.asking import AmbiguityError
from evalcard.formats.source import DEFAULT_SUITE, Record
from evalcard.formats.table.cells import Columns, Table, as_text
from evalcard.formats.table.times import read_times
from evalcard.model.sources import SourceSettings
from evalcard.support.errors import FormatError
from evalcard.support.times import format_time

_BATCH_GAP, _RUN_GAP = timedelta(hours=1), timedelta(hours=12)

Runs = list[tuple[Record, list[int]]]
"""Each run's own fields, and the positions of its rows."""


class _Row(NamedTuple):
    position: int
    attempt: tuple[str, int | None]
    at: datetime | None
    commit: str | None
    model: str | None


_Dated = list[tuple[datetime, _Row]]


def split_runs(table: Table, columns: Columns, rows: list[Record], settings: SourceSettings) -> Runs:
    """Group the rows into runs, by suite, candidate and run id, and else by their commits and times."""
    times = read_times(columns["at"]) if "at" in columns else [None] * len(rows)
    named = ("suite", "candidate" if "candidate" in columns else "model", "id")
    keys = zip(*(_names(table, columns, field) for field in named), strict=True)
    commits, models = (_optional(table, columns, field) for field in ("commit", "model"))
    groups: dict[tuple[str | None, ...], list[_Row]] = defaultdict(list)
    for index, (key, row) in enumerate(zip(keys, rows, strict=True)):
        attempt = row.get("scenario", ""), row.get("trial")
        groups[key].append(_Row(index, attempt, times[index], commits[index], models[index]))
    runs: Runs = []
    for (suite, candidate, run_id), group in groups.items():
        starts: set[tuple[datetime | None, str | None]] = set()
        if "scenario" not in columns:
            parts = [[row] for row in group]
        else:
            parts = [group] if run_id else list(_runs_in(group, table, columns, settings))
        for number, run in enumerate(parts, start=1):
            at = min((row.at for row in run if row.at), default=None)
            commit = next((row.commit for row in run if row.commit), None)
            own_id = run_id
            if (at, None) in starts:
                # Runs that start together would otherwise be merged into one.
                mark = f"#{number}" if (at, commit) in starts else commit
                own_id = f"{format_time(at) if at else ''} {mark}".strip()
            starts |= {(at, None), (at, commit)}
            for name, own in _by_model(candidate, run).items():
                used = {row.model for row in own} - {None}
                header = {"suite": suite or DEFAULT_SUITE, "candidate": name, "id": own_id, "at": at}
                header |= {"commit": commit, "model": used.pop() if len(used) == 1 else None}
                runs.append((header, sorted(row.position for row in own)))
    _check_order(runs, columns)
    return runs


def _check_order(runs: Runs, columns: Columns) -> None:
    """Refuse undated runs that the file does not list in the order of their ids, which is the order they would get."""
    undated: dict[tuple[str, str], list[str]] = defaultdict(list)
    for header, _ in runs:
        undated[header["suite"], header["candidate"]] += [header["id"] or ""] * (not header["at"])
    if any(len(ids) > 1 and not (all(ids) and ids == sorted(ids)) for ids in undated.values()):
        field = next((field for field in ("id", "commit") if field in columns), None)
        message = "it holds several runs but no times, so their order is unknown; add a time column"
        if field is None or "scenario" not in columns:
            raise FormatError(message)
        name = columns[field].name
        raise AmbiguityError(
            f"{message}, unless {name!r} names no runs",
            {
                f"{name!r} names candidates": {"fields": {"candidate": name, field: ""}},
                "the rows are repeated trials of one run": {"fields": {field: ""}},
            },
        )


def _names(table: Table, columns: Columns, field: str) -> list[str | None]:
    """Each row's suite, candidate or run id. A blank among several names is refused, unless it predates the column."""
    names = _optional(table, columns, field)
    distinct = set(names) - {None}
    if len(distinct) > 1 and "scenario" not in columns:
        return names
    if len(distinct) > 1:
        first = next(index for index, name in enumerate(names) if name)
        if None in names[first:]:
            raise columns[field].fault(
                names.index(None, first), "it is blank, but others name one; fill it in"
            )
        if first:
            table.warnings.append(
                f"column {columns[field].name!r}: it is blank in the first rows, so those are read as separate runs"
            )
        return names
    if None in names and distinct:
        table.warnings.append(f"column {columns[field].name!r}: blank cells take the one value that it holds")
    return [next(iter(distinct), None)] * len(names)


def _by_model(candidate: str | None, rows: list[_Row]) -> dict[str | None, list[_Row]]:
    """Split an agent's rows by model if it took most scenarios with each.

    One that routes between models stays whole.
    """
    models: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        models[row.attempt[0]].update([row.model] if row.model else ())
    every = set[str]().union(*models.values())
    if len(every) < 2 or 2 * sum(own == every for own in models.values()) <= len(models):
        return {candidate: rows}
    parts: dict[str | None, list[_Row]] = defaultdict(list)
    for row in rows:
        parts["/".join(filter(None, (candidate, row.model)))].append(row)
    return parts


def _optional(table: Table, columns: Columns, field: str) -> list[str | None]:
    return columns[field].each(as_text) if field in columns else [None] * len(table.places)


def _runs_in(
    rows: list[_Row], table: Table, columns: Columns, settings: SourceSettings
) -> Iterator[list[_Row]]:
    """Split rows that have no run id by document, then by commit, then by time."""
    parts: dict[tuple[int, str | None], list[_Row]] = defaultdict(list)
    commit = None
    for row in rows:
        # A blank commit continues the one above, as a merged cell does; times can still part them.
        commit = row.commit or commit
        parts[table.documents[row.position] if table.documents else 0, commit].append(row)
    for part in parts.values():
        dated = sorted(((row.at, row) for row in part if row.at), key=lambda pair: pair[0])
        undated = [row for row in part if not row.at]
        first, *later = _by_time(dated, table, columns, settings) if dated else [[]]
        if undated and later:
            raise columns["at"].fault(undated[0].position, "it is blank, so its run is unknown; fill it in")
        yield from (first + undated, *later)


def _by_time(dated: _Dated, table: Table, columns: Columns, settings: SourceSettings) -> list[list[_Row]]:
    nights, name = _between_pauses(dated, _RUN_GAP), columns["at"].name
    if (
        len(nights) > 1
        and "at" not in settings.fields
        and sum(len(_attempts(each)) for each in nights) == len(_attempts(dated))
    ):
        raise AmbiguityError(
            f"no scenario is repeated on another day, so {name!r} may date each scenario and not its run",
            {"the rows are one run": {"fields": {"at": ""}}, "each day is a run": {"fields": {"at": name}}},
        )
    # A file with one time in it is one run, whatever comes again.
    repeats = settings.repeats or ("trials" if dated[0][0] == dated[-1][0] else None)
    runs: list[_Dated] = []
    for night in nights:
        batches = _between_pauses(night, _BATCH_GAP)
        rounds = [each for batch in batches for each in _runs_in_batch(batch, repeats, table)]
        runs += _cut_where_repeated(rounds)
    return [[row for _, row in run] for run in runs]


def _between_pauses(dated: _Dated, pause: timedelta) -> list[_Dated]:
    starts = [place for place, (a, b) in enumerate(pairwise(dated), start=1) if b[0] - a[0] >= pause]
    return [dated[start:end] for start, end in pairwise([0, *starts, len(dated)])]


def _attempts(dated: _Dated) -> set[tuple[str, int | None]]:
    return {row.attempt for _, row in dated}


def _cut_where_repeated(pieces: Iterable[_Dated]) -> list[_Dated]:
    """Join neighbours until one holds a scenario that has been seen."""
    joined: list[_Dated] = []
    seen: set[tuple[str, int | None]] = set()
    for piece in pieces:
        if not joined or not seen.isdisjoint(_attempts(piece)):
            joined.append([])
            seen = set()
        joined[-1] += piece
        seen |= _attempts(piece)
    return joined


def _runs_in_batch(batch: _Dated, repeats: str | None, table: Table) -> list[_Dated]:
    """The runs among rows that follow one another with no long pause."""
    counts = Counter(row.attempt for _, row in batch)
    if repeats == "trials" or len(counts) == len(batch):
        return [batch]
    rounds = _cut_where_repeated([pair] for pair in batch)
    if repeats == "runs" or batch[0][1].attempt[1] is not None:
        return rounds
    # Each run stamps all its rows alike. A bare date is no such stamp, since a day may hold several runs.
    stamps = [list(rows) for _, rows in groupby(batch, key=lambda pair: pair[0])]
    if len(_cut_where_repeated(stamps)) == len(stamps) and batch[-1][0].time() != time():
        return stamps
    # Trials follow one another, or overlap; runs would each finish before the next began.
    is_in_a_row = len(list(groupby(row.attempt for _, row in batch))) == len(counts)
    if is_in_a_row or (len(set(counts.values())) == 1 and len(rounds[0]) < len(counts)):
        return [batch]
    again = rounds[1][0][1]
    raise AmbiguityError(
        f"{table.places[again.position]}: scenario {again.attempt[0]!r} is repeated, "
        "and no `run_id` or `trial` column says whether a new run starts there",
        {
            "a new run starts there": {"repeats": "runs"},
            "they are repeated trials of one run": {"repeats": "trials"},
        },
    )
