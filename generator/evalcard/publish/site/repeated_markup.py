"""Render and cache cells, marks and links. A site can hold a million, but few of them differ."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache, partial

from markupsafe import Markup

from evalcard.publish.components.blocks import Cell, Column, Table

DrawCell = Callable[[Cell, str, str | None, str], str]
"""The `cell` macro: it takes a cell, its CSS classes, its label on a narrow screen, and the way to the root."""

_REMEMBERED = 2**15


def each(items: Iterable[Hashable], macro: Callable[..., str], root: str) -> Markup:
    return Markup("".join(map(partial(_item, macro, root), items)))


@lru_cache(maxsize=_REMEMBERED)
def _item(macro: Callable[..., str], root: str, item: Hashable) -> str:
    return macro(item, root)


def classes(column: Column) -> str:
    return f"{column.kind} minor" if column.is_minor else column.kind


def rows(table: Table, draw: DrawCell, root: str) -> Markup:
    """Render a table's rows with the `cell` macro, a column at a time."""
    markup = []
    for column, cells in zip(table.columns, zip(*table.rows, strict=True), strict=False):
        # Strips and folds are large and seldom repeat, so they are not cached.
        render = _cell if any(cell.strip or cell.folds for cell in cells) else _cached_cell
        markup.append(map(partial(render, draw, root, classes(column), *_labels(table, column)), cells))
    return Markup("".join([f"<tr>{''.join(row)}</tr>\n" for row in zip(*markup, strict=True)]))


def _labels(table: Table, column: Column) -> tuple[str | None, str | None]:
    """The labels of a cell with text and of one with a status, for when a narrow screen shows rows as cards."""
    is_named = {"number": table.stacks, "text": table.labels_texts}.get(column.kind)
    return column.title if is_named else None, column.title if table.labels_statuses else None


def _cell(
    draw: DrawCell, root: str, style: str, text_label: str | None, status_label: str | None, cell: Cell
) -> str:
    return draw(cell, style, (cell.text and text_label) or (cell.pill and status_label) or None, root)


_cached_cell = lru_cache(maxsize=_REMEMBERED)(_cell)
