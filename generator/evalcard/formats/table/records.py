"""JSON records as a table, with dotted paths for column names."""

from collections.abc import Iterable, Iterator
from typing import Any

from evalcard.formats.source import Record
from evalcard.formats.table.cells import Table
from evalcard.formats.table.names import NAMES, first_named, fold
from evalcard.support.errors import FormatError
from evalcard.support.formatting import listed

TOP_LEVEL = "."
_NAMED_DEPTH = 3


def read_records(content: Any, path: str | None) -> Table:
    """Make a table of the rows at `path`, or of the file's own objects if that is None."""
    if path in ("", TOP_LEVEL):
        return _table([{}], [content])
    documents = content if isinstance(content, list) else [content]
    if path is None:
        return _table([{}], [documents])
    holders = [dig(document, path) for document in documents]
    for number, (document, holder) in enumerate(zip(documents, holders, strict=True), start=1):
        if not isinstance(holder, list | dict):
            place = f"record {number}: " if len(documents) > 1 else ""
            others = listed([repr(other) for other in holders_in(document)], 20) or repr(TOP_LEVEL)
            raise FormatError(f"{place}there are no rows at {path!r}; set `records` to one of {others}")
    return _table(documents, holders)


def with_named_cells(content: Any) -> Any:
    """Convert a data frame, as MLflow and pandas save it, to a list of records. Other content is returned as it is."""
    match content:
        case {"columns": [*names], "data": [*rows]} if all(isinstance(row, list) for row in rows):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
        case dict() if len(content) > 1 and first_named(content, NAMES["scenario"] + NAMES["input"]):
            columns = list(map(_numbered_cells, content.values()))
            if columns[0] and all(each.keys() == columns[0].keys() for each in columns):
                return [
                    dict(zip(content, (each[row] for each in columns), strict=True)) for row in columns[0]
                ]
    return content


def _numbered_cells(column: Any) -> dict[Any, Any]:
    if isinstance(column, list) and not any(isinstance(cell, dict) for cell in column):
        return dict(enumerate(column))
    return column if isinstance(column, dict) and all(map(str.isdecimal, column)) else {}


def holders_in(document: Any) -> list[str]:
    """The paths at which rows could be."""
    return [path for path in _paths([document]) if isinstance(dig(document, path), list | dict)]


def dig(value: Any, path: str) -> Any:
    """Follow a dotted path into JSON, or return None. A key may itself hold dots, and a number picks from a list."""
    if isinstance(value, list):
        step, _, rest = path.partition(".")
        if not step.removeprefix("-").isdecimal() or not -len(value) <= int(step) < len(value):
            return None
        return dig(value[int(step)], rest) if rest else value[int(step)]
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    cuts = [index for index, letter in enumerate(path) if letter == "."]
    for cut in [*cuts, len(path)]:
        step, rest = path[:cut], path[cut + 1 :]
        key = step if step in value else next((key for key in value if fold(key) == fold(step)), None)
        if key is not None and (found := dig(value[key], rest) if rest else value[key]) is not None:
            return found
    return None


def _table(documents: list[Any], holders: list[Any]) -> Table:
    rows, places, owners = [], [], []
    for owner, holder in enumerate(holders):
        for place, row in _rows(holder):
            rows.append(row)
            places.append(f"document {owner + 1}, {place}" if len(holders) > 1 else place)
            owners.append(owner)

    def outer_cells(path: str) -> list[Any]:
        values = [dig(document, path) for document in documents]
        return [values[owner] for owner in owners]

    return Table(
        names=_paths(rows),
        places=places,
        cells=lambda path: [dig(row, path) for row in rows],
        outer_names=_paths(documents, depth=2),
        outer_cells=outer_cells,
        documents=owners,
        is_keyed=any(isinstance(holder, dict) for holder in holders),
    )


def _rows(holder: Any) -> Iterator[tuple[str, Record]]:
    if isinstance(holder, dict):
        for key, value in holder.items():
            for trial in value if isinstance(value, list) and value else [value]:
                yield f"record {key!r}", _as_record(trial) | {"key": key}
    else:
        for number, value in enumerate(holder, start=1):
            yield f"record {number}", _as_record(value)


def _as_record(value: Any) -> Record:
    return value if isinstance(value, dict) else {"value": value}


def _paths(records: Iterable[Any], depth: int = _NAMED_DEPTH) -> list[str]:
    inner: dict[str, list[Record]] = {}
    for record in records:
        for key, value in record.items() if isinstance(record, dict) else ():
            objects = inner.setdefault(key, [])
            if depth > 1 and isinstance(value, dict):
                objects.append(value)
    return [
        *inner,
        *(f"{key}.{path}" for key, objects in inner.items() for path in _paths(objects, depth - 1)),
    ]
