"""Decide which column holds which field."""

import re
from dataclasses import replace
from difflib import get_close_matches
from unicodedata import normalize

from evalcard.formats.names import digest, undated
from evalcard.formats.table.cells import Column, Columns, Table, as_error, as_outcome, as_text, is_uuid
from evalcard.formats.table.counts import choose_counts
from evalcard.formats.table.names import (
    LABELS,
    NAMES,
    OTHER_TIMES,
    PASSES,
    RUN_FIELDS,
    VAGUE_OUTCOMES,
    first_named,
    fold,
)
from evalcard.formats.table.numbers import is_duration, is_number, latency_unit
from evalcard.formats.table.times import holds_times, is_clock
from evalcard.formats.table.verdicts import as_verdicts, choose_verdict, inverted
from evalcard.support.errors import FormatError
from evalcard.support.formatting import listed, one_line
from evalcard.support.validation import unknown_key

_GROUPS = ("metrics", "labels", "params")
_PROSE = ("error", "crash", "notes", "input", "output")
_NEEDED = ("scenario", "outcome", "score", "scored", "failed")
_TARGETS = {fold(field): field for field in (*NAMES, "latency_s", *_GROUPS)} | {"runid": "id"}


def checked_fields(fields: dict[str, str]) -> dict[str, str]:
    """Validate a `fields` mapping, and spell its targets as evalcard does."""
    checked = {}
    for target, path in fields.items():
        group, _, name = target.partition(".")
        if fold(group) in _GROUPS and name:
            checked[f"{fold(group)}.{name}"] = path
        elif fold(target) in _TARGETS:
            checked[_TARGETS[fold(target)]] = path
        else:
            known = [*NAMES, "latency_s", *(f"{group}.{name or 'NAME'}" for group in _GROUPS)]
            raise FormatError(f"`fields` under [[sources]]: {unknown_key(target, known)}")
    return checked


def choose_columns(table: Table, fields: dict[str, str]) -> Columns:
    """Choose each field's column: the mapped ones first, then by conventional names."""
    columns = {
        field: found for field, path in fields.items() if path and (found := _mapped(table, field, path))
    }
    mapped = set(fields) | ({"latency_ms"} if "latency_s" in fields else set())
    if fields.get("crash"):
        mapped.add("error")
    if fields.get("score"):
        mapped.add("outcome")
    is_counted = fields.keys() & {"outcome", "scored"} or any(
        all(map(is_number, each.known)) for each in table.named(PASSES)
    )
    if "failed" in columns and not is_counted:
        columns["outcome"] = inverted(columns.pop("failed"))
        mapped.add("outcome")
    if table.is_keyed and "scenario" not in mapped:
        columns["scenario"] = table.column("key")
    taken = {fold(path) for field, path in fields.items() if "." not in field}
    free = [name for name in table.names if fold(name) not in taken]
    for field in NAMES:
        if field not in mapped and field not in columns and (column := _conventional(table, free, field)):
            columns[field] = column
    _expand_groups(table, columns, mapped)
    if "scenario" not in mapped:
        _choose_scenario(table, free, columns)
    if "candidate" not in {*mapped, *columns}:
        _choose_candidate(table, columns)
    choose_counts(table, columns, mapped)
    if "outcome" in columns:
        columns["outcome"] = as_verdicts(columns["outcome"])
    if "outcome" not in mapped and "passed" not in columns:
        choose_verdict(replace(table, names=free), columns)
    if "id" not in mapped:
        _choose_run_id(table, columns)
    if "latency_ms" not in mapped:
        _choose_latency(table, columns)
    _add_clock(table, columns)
    return columns


def holds_only_errors(table: Table) -> bool:
    """Whether every row has an error. In an outage, a script may never write its result columns."""
    return any(
        each.cells and all(map(as_error, each.cells)) for each in table.named(NAMES["error"] + NAMES["crash"])
    )


def _mapped(table: Table, field: str, path: str) -> Column | None:
    """Find a mapped column. A missing one is only a warning unless it is essential, since older files may lack it."""
    if column := table.find(path):
        return column
    nearest = get_close_matches(path, table.names + table.outer_names, n=1, cutoff=0)
    fault = f"`fields` takes {field} from {path!r}, which it lacks"
    fault += "".join(f"; the nearest is {name!r}" for name in nearest)
    if field in _NEEDED and (field == "scenario" or not holds_only_errors(table)):
        raise FormatError(f"{fault}. Its columns are {listed(list(map(repr, table.names)), 40)}")
    table.warnings.append(fault)
    return None


def _conventional(table: Table, free: list[str], field: str) -> Column | None:
    """Find a field's column by its usual names, in the rows or else in the document around them."""
    places = [(free, table.column), *([(table.outer_names, table.outer_column)] * (field in RUN_FIELDS))]
    for names, column_of in places:
        present = {fold(name): name for name in reversed(names)}
        columns = [column_of(present[name]) for name in NAMES[field] if name in present]
        fitting = [column for column in columns if _fits(field, column)]
        if filled := [column for column in fitting if any(column.texts())]:
            # A time column that was added later must not leave the older rows undated.
            return max(filled, key=lambda column: len(column.known)) if field == "at" else filled[0]
        if fitting and field in ("scenario", "outcome", "score"):
            return fitting[0]
    return None


def _fits(field: str, column: Column) -> bool:
    """Whether a column that is named like a field also holds that field's kind of value."""
    known, name = column.known, fold(column.name)
    if field in _PROSE:
        return True
    if any(isinstance(cell, list | dict) for cell in known):
        return False
    if field == "outcome" and name in VAGUE_OUTCOMES:
        return not known or any(map(as_outcome, as_verdicts(column).known)) or all(map(is_number, known))
    if field == "score" and name == "grade":
        return any(map(is_number, known))
    if name == "time":
        return all(map(is_duration, known)) == (field == "latency_ms") and not all(map(is_clock, known))
    if name in OTHER_TIMES:
        return holds_times(column)
    return field not in RUN_FIELDS or bool(known)


def _expand_groups(table: Table, columns: Columns, mapped: set[str]) -> None:
    """Give each column under `metrics`, `labels` or `params`, and each usual category, a field of its own."""
    for group in _GROUPS:
        holder = columns.pop(group, None)
        if group in mapped and holder is None:
            continue
        prefix = f"{holder.name if holder else group}.".lower()
        for name in table.names:
            if name.lower().startswith(prefix) and (field := f"{group}.{name[len(prefix) :]}") not in mapped:
                column = table.column(name)
                if all(_suits(group, cell) for cell in column.known) or holder:
                    columns[field] = column
    for name in table.names:
        if fold(name) in LABELS and mapped.isdisjoint({"labels", f"labels.{fold(name)}"}):
            column = table.column(name)
            # `path` is the route that an answer took. A column of that name may also hold private files' names.
            if fold(name) != "path" or not re.search(r"[/\\]", "".join(column.texts())):
                columns.setdefault(f"labels.{fold(name)}", column)


def _suits(group: str, cell: object) -> bool:
    return not isinstance(cell, list | dict) and (
        group != "metrics"
        or not isinstance(cell, str)
        or any(map(str.isdigit, cell))
        or bool(as_outcome(cell))
    )


def _choose_scenario(table: Table, free: list[str], columns: Columns) -> None:
    """Replace a scenario column of UUIDs, or make one from the input if there is none."""
    column = columns.get("scenario")
    # A UUID under `id` is usually made afresh for each row, so a name beside it comes first.
    if column and fold(column.name) == "id" and all(map(is_uuid, column.texts())):
        others = [name for name in free if fold(name) not in ("id", "evalid", "evalname", "eval")]
        if (named := _conventional(table, others, "scenario")) and all(named.texts()):
            columns["scenario"] = named
    # Names are always published and inputs are not, so a digest stands in. A constant `prompt` is a version.
    elif column is None:
        for asked in table.named(reversed(NAMES["input"])):
            texts = [one_line(normalize("NFKC", text)) for text in asked.texts()]
            if any(texts) and (len(set(texts)) > 1 or fold(asked.name) != "prompt"):
                columns["scenario"] = replace(
                    asked, cells=[text and f"case #{digest(text)}" for text in texts]
                )
                table.warnings.append(
                    f"scenarios are named by a digest of {asked.name!r}; "
                    "to publish that text as their names, map it to `scenario` under `fields`"
                )
                return


def _choose_candidate(table: Table, columns: Columns) -> None:
    """Name the candidate after a solver or experiment column and the model.

    An experiment named by its date is a run.
    """
    for column in table.named(("solver", "solvername", "experiment", "experimentname")):
        names, model = column.each(as_text), columns.get("model")
        distinct = set(filter(None, names))
        is_constant = model and len(distinct) == 1 and fold(column.name).startswith("experiment")
        if (
            distinct
            and not is_constant
            and all(undated(name) == name and not is_uuid(name) for name in distinct)
        ):
            pairs = zip(names, model.each(as_text) if model else [None] * len(names), strict=True)
            cells = ["/".join(filter(None, pair)) for pair in pairs]
            columns["candidate"] = replace(column, cells=cells)
            return


def _choose_run_id(table: Table, columns: Columns) -> None:
    """Read a `run` column as trial numbers, or drop it, where its values cannot name runs."""
    if not (column := columns.get("id")) or "scenario" not in columns:
        return
    ids = column.texts()
    is_counter = all(each.isdecimal() and len(each) < 3 for each in ids)
    if fold(column.name) == "run" and is_counter and columns.keys().isdisjoint({"at", "trial"}):
        columns["trial"] = columns.pop("id")
        reading = "is read as the trial number"
    elif len(set(ids)) == len(ids) and len(set(columns["scenario"].texts())) > 1:
        del columns["id"]
        reading = "differs on every row, so it is ignored"
    else:
        return
    table.warnings.append(
        f"column {column.name!r} {reading}; if it names runs, map it to `id` under `fields`"
    )


def _choose_latency(table: Table, columns: Columns) -> None:
    column = columns.get("latency_ms")
    if column and not latency_unit(column.name) and any(map(is_number, column.known)):
        del columns["latency_ms"]
        table.warnings.append(
            f"column {column.name!r} has no unit, so it is not read as latency; "
            "name it latency_ms or latency_s, or map it to one of them under `fields`"
        )


def _add_clock(table: Table, columns: Columns) -> None:
    """Join a date and a time of day that have a column each."""
    if not (at := columns.get("at")):
        return
    day = first_named(table.names, ("date", "rundate"))
    clock = first_named(table.names, ("time", "starttime", "timestamp"))
    if day and clock and at.name in (day, clock):
        days, clocks = table.column(day), table.column(clock)
        if clocks.known and all(map(is_clock, clocks.known)):
            pairs = zip(days.texts(), clocks.texts(), strict=True)
            cells = [
                f"{re.sub('[ T]00:00(:00)?$', '', date)} {time}" if date and is_clock(time) else date
                for date, time in pairs
            ]
            columns["at"] = replace(days, cells=cells)
