"""Draft the `sql` of a source from a file's structure. What only its author can know is left as `???`."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from evalcard.formats.source import Source
from evalcard.formats.structure import Level, Steps, examples, structure
from evalcard.formats.table.cells import Column, as_outcome, as_text, is_unknown
from evalcard.formats.table.layout import is_delimited
from evalcard.formats.table.names import (
    ANSWERS,
    EXPECTED,
    MILLISECONDS,
    NAMES,
    PASSES,
    SCORE_NAMES,
    SIZES,
    VERDICTS,
    fold,
)
from evalcard.formats.table.numbers import is_number
from evalcard.formats.table.times import holds_times
from evalcard.support.formatting import one_line

BLANK = "???"

_MOST_CHOICES, _MOST_METRICS, _FEW_VALUES = 6, 12, 5
_SCORES = ("value", "score")
_OF_A_RUN = ("suite", "candidate", "model", "commit")
_OF_A_TRIAL = ("trial", "score", "confidence", "input_tokens", "output_tokens", "cost_usd")


@dataclass(frozen=True, eq=False)
class _Value:
    sql: str
    name: str
    """Empty for the key of a row."""
    cells: list[Any]
    is_own: bool
    """It belongs to the innermost rows, not to something around them."""

    @property
    def is_numeric(self) -> bool:
        return bool(self.name) and all(map(is_number, self.cells))

    @property
    def is_flag(self) -> bool:
        return all(map(as_outcome, self.cells))

    @property
    def has_few_values(self) -> bool:
        return len(set(map(as_text, self.cells))) <= _FEW_VALUES


def draft(source: Source, numbered_within: str | None = None) -> str | None:
    """Draft a query for the file, or return None if it has no rows.

    `numbered_within` is a column in each of whose values the scenarios' names start over.
    """
    if (top := structure(source)) is None:
        return None
    if is_delimited(source):
        values = [_value(_identifier(name), name, cells, True) for (name,), cells in top.columns.items()]
        tables = ["read_csv($files, union_by_name = true)"]
    else:
        values, tables = _json_values(max(top.chains(), key=_likeness_to_trials))
    lines = _Select([each for each in values if each.cells]).lines(source, numbered_within)
    return "\n".join(["select", *(f"    {line}" for line in lines), "from " + ",\n    ".join(tables)])


def _likeness_to_trials(chain: list[Level]) -> tuple[bool, bool, int]:
    """Rank a level by how likely its rows are to be trials: the shallowest with a name and a verdict, else the largest."""
    rows = chain[-1]
    names = {fold(steps[-1]) for steps in rows.columns if steps}
    is_named = (rows.count > 1 or not rows.inner) and not names.isdisjoint(NAMES["scenario"])
    is_judged = (is_named or bool(rows.keys)) and not names.isdisjoint(NAMES["outcome"] + NAMES["score"])
    return is_judged, is_named, -len(chain) if is_named or is_judged else rows.count


def _json_values(chain: list[Level]) -> tuple[list[_Value], list[str]]:
    """List the values, innermost first, and the tables that hold them. JSON operators allow files whose keys differ."""
    values: list[_Value] = []
    row, tables = "file.json", ["read_json_objects($files, format = 'auto') as file"]
    for depth, level in enumerate(chain):
        is_own = level is chain[-1]
        if depth:
            alias = "item" if is_own else f"level{depth}"
            tables.append(f"json_each({row}, {_path(level.path)}) as {alias}")
            values.insert(0, _value(f"{alias}.key", "", level.keys, is_own))
            row = f"{alias}.value"
        values[:0] = [
            _value(f"({row} ->> {_path(steps)})", steps[-1], cells, is_own)
            for steps, cells in level.columns.items()
            if steps and not any(isinstance(cell, list | dict) for cell in cells)
        ]
    return values, tables


def _value(sql: str, name: str, cells: list[Any], is_own: bool) -> _Value:
    return _Value(sql, name, [cell for cell in cells if not is_unknown(cell)], is_own)


class _Select:
    """Writes a draft's select list. Each value is used once, by the first column that it suits."""

    def __init__(self, values: list[_Value]) -> None:
        self._free = values

    def lines(self, source: Source, numbered_within: str | None) -> Iterator[str]:
        of_run = {field: self._take(NAMES[field]) for field in _OF_A_RUN}
        of_run["run_at"] = self._take(NAMES["at"]) or (None if source.given_time else self._any_time())
        yield from (f"{value.sql} as {column}," for column, value in of_run.items() if value)
        flags = [each for each in self._own if each.is_flag and not each.is_numeric]
        is_a_run = not flags and any(value and value.is_own for value in of_run.values())
        key = self._take([""], self._free if is_a_run else self._outer)
        if not of_run["candidate"] and (key or not of_run["model"]):
            yield f"-- {key.sql if key else 'parse_path(filename)[-2]'} as candidate,"
        scenario = self._take([*NAMES["scenario"], ""], self._own)
        if not scenario and self._has(SCORE_NAMES) and self._has(_SCORES):
            pair = filter(None, (self._take(SCORE_NAMES), self._take(_SCORES)))
            yield f"map {{{': '.join(each.sql for each in pair)}}} as metrics,"
            return
        # Several rows that nothing marks as runs can only be trials.
        is_unmarked = not (is_a_run or key or self._has(PASSES)) and any(
            len(each.cells) > 1 for each in self._own
        )
        if scenario or flags or is_unmarked:
            yield from self._run(of_run["run_at"])
            within = self._take([fold(numbered_within)]) if numbered_within else None
            name = " || '/' || ".join(each.sql for each in (within, scenario) if each and scenario)
            if not name:
                yield "-- The row's name. If it has none and the order never changes: row_number() over ()"
            yield from _column("scenario", name, (each for each in self._own if not each.is_flag))
            yield from self._trial()
        elif self._has(PASSES) or all(fold(each.name) in SIZES for each in self._own if each.is_numeric):
            passed, scored = (each.sql if each else "" for each in (self._take(PASSES), self._take(SIZES)))
            yield from _column("passed", passed, self._free)
            yield from _column("scored", scored, ())
        if numbers := [each for each in self._own if each.is_numeric][:_MOST_METRICS]:
            yield "{  -- Keep those that are scores."
            yield from (
                f"    {_text(name)}: {sql},"
                for name, sql in {each.name: each.sql for each in numbers}.items()
            )
            yield "} as metrics,"

    def _run(self, at: _Value | None) -> Iterator[str]:
        """Ask which rows are one run where most have a time of their own, or each would be a run."""
        if at and at.is_own and 2 * len(set(map(as_text, at.cells))) > max(len(at.cells), 2):
            run_id = self._take(NAMES["id"])
            if not run_id:
                yield f"-- The same for all the rows of one run. For a run each day: {at.sql}::timestamp::date"
            yield from _column("run", run_id.sql if run_id else "", ())

    def _trial(self) -> Iterator[str]:
        numbers = [each for each in self._own if each.is_numeric]
        taken = {field: self._take(NAMES[field], numbers) for field in _OF_A_TRIAL}
        taken["latency_ms"] = self._take(MILLISECONDS, numbers)
        yield from (f"{value.sql} as {field}," for field, value in taken.items() if value)
        if self._has(ANSWERS) and self._has(EXPECTED):
            sides = filter(None, (self._take(ANSWERS), self._take(EXPECTED)))
            yield f"{' = '.join(f'lower({side.sql}::text)' for side in sides)} as outcome,"
        elif verdict := self._take(VERDICTS, [each for each in self._own if each.is_flag]):
            yield f"{verdict.sql} as outcome,"
        elif not taken["score"]:
            yield "-- True for a pass, as in: status = 'right'. Leave it out if there are only scores."
            few = [each for each in self._own if each.has_few_values]
            yield from _column("outcome", "", sorted(few, key=lambda each: not each.is_flag))

    @property
    def _own(self) -> list[_Value]:
        return [each for each in self._free if each.is_own]

    @property
    def _outer(self) -> list[_Value]:
        return [each for each in self._free if not each.is_own]

    def _has(self, names: Iterable[str]) -> bool:
        return not {fold(each.name) for each in self._own}.isdisjoint(names)

    def _take(self, names: Iterable[str], among: list[_Value] | None = None) -> _Value | None:
        present = {fold(each.name): each for each in reversed(self._free if among is None else among)}
        if found := next((present[name] for name in names if name in present), None):
            self._free = [each for each in self._free if each is not found]
        return found

    def _any_time(self) -> _Value | None:
        times = (each for each in self._free if holds_times(Column("", each.cells, [""] * len(each.cells))))
        return self._take([fold(each.name) for each in times if not each.is_numeric])


def _column(name: str, sql: str, choices: Iterable[_Value]) -> Iterator[str]:
    yield f"{sql or BLANK} as {name},"
    for each in [] if sql else list(choices)[:_MOST_CHOICES]:
        yield f"    -- {one_line(each.sql)} holds {examples(each.cells)}"


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _path(steps: Steps) -> str:
    quoted = (
        step if re.fullmatch(r"[A-Za-z_]\w*", step) else json.dumps(step, ensure_ascii=False)
        for step in steps
    )
    return _text(".".join(["$", *quoted]))
