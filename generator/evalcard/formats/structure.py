"""The shape of a file that no reader knows: its levels of rows, and the columns at each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from evalcard.formats.source import Source
from evalcard.formats.table.cells import as_text, is_unknown
from evalcard.formats.table.layout import is_delimited
from evalcard.formats.table.sheet import read_sheet
from evalcard.support.formatting import one_line

Steps = tuple[str, ...]

_MOST_ROWS, _MOST_KEYS, _DEEPEST, _LONGEST_EXAMPLE = 1000, 200, 4, 40


@dataclass(frozen=True)
class Level:
    """Rows of one kind: the file's own records, or what a list or a keyed object inside them holds."""

    path: Steps
    """From a row of the level above."""
    count: int
    keys: list[str]
    """The rows' names, if an object holds them."""
    columns: dict[Steps, list[Any]]
    """The values under each key, those of inner objects included."""
    inner: list["Level"]

    def chains(self) -> Iterator[list["Level"]]:
        """Yield the path of levels from this one down to each level below it."""
        yield [self]
        yield from ([self, *chain] for level in self.inner for chain in level.chains())


def structure(source: Source) -> Level | None:
    """The file's top level, or None if it is neither delimited text nor JSON."""
    if is_delimited(source):
        table = read_sheet(source.text, {})
        columns: dict[Steps, list[Any]] = {
            (name,): table.cells(name)[:_MOST_ROWS] for name in table.names[:_MOST_KEYS]
        }
        return Level((), len(table.places), [], columns, [])
    return _level((), source.records, [], depth=0) if source.records else None


def _level(path: Steps, rows: list[Any], keys: list[str], depth: int) -> Level:
    columns: dict[Steps, list[Any]] = {}
    holders: dict[Steps, list[Any]] = {}
    for row in rows[:_MOST_ROWS]:
        for steps, value in _leaves(row, (), depth):
            (holders if _holds_rows(value) else columns).setdefault(steps, []).append(value)
    inner = [
        _level(
            steps,
            [row for each in values for row in (each.values() if isinstance(each, dict) else each)],
            [key for each in values if isinstance(each, dict) for key in each],
            depth + 1,
        )
        for steps, values in islice(holders.items(), _MOST_KEYS if depth < _DEEPEST else 0)
    ]
    return Level(
        path, len(rows), keys, {steps: each for steps, each in columns.items() if steps not in holders}, inner
    )


def _leaves(value: Any, steps: Steps, depth: int) -> Iterator[tuple[Steps, Any]]:
    if isinstance(value, dict) and not _holds_rows(value) and len(steps) + depth < _DEEPEST:
        for key in islice(value, _MOST_KEYS):
            yield from _leaves(value[key], (*steps, key), depth)
    elif value not in ({}, []):
        yield steps, value


def _holds_rows(value: Any) -> bool:
    """Whether it is a list of objects, or an object of several objects with keys in common."""
    rows = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    if not rows or not all(isinstance(row, dict) for row in rows):
        return False
    return isinstance(value, list) or (
        len(rows) > 1 and 2 * len(rows[0].keys() & rows[1].keys()) > len(rows[0])
    )


def examples(cells: list[Any]) -> str:
    """The first few different values. A long one is left out, not cut: half a secret would slip past redaction."""
    kinds = dict.fromkeys(as_text(cell) for cell in cells if not is_unknown(cell))
    shown = dict.fromkeys(one_line(each) if len(each) <= _LONGEST_EXAMPLE else "long text" for each in kinds)
    return ", ".join([*islice(shown, 3), *["…"] * (len(shown) > 3)]) or "nothing"
