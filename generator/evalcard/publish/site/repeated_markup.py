"""Render and cache cells, marks and links. A site can hold a million, but few of them differ."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from typing import Any

from markupsafe import Markup

from evalcard.publish.components.blocks import Cell, Column, Table

DrawCell = Callable[[Cell, str, str | None, str], str]
"""The `cell` macro: it takes a cell, its CSS classes, its label on a narrow screen, and the way to the root."""

_REMEMBERED = 2**15
_fields_of = attrgetter(*(field.name for field in fields(Cell)))


def each(items: Iterable[Hashable], macro: Callable[..., str], root: str) -> Markup:
    return Markup("".join([_drawn(macro, item, root) for item in items]))


@lru_cache(maxsize=_REMEMBERED)
def _drawn(macro: Callable[..., str], item: Hashable, root: str) -> str:
    return macro(item, root)


def classes(column: Column) -> str:
    return f"{column.kind} minor" if column.is_minor else column.kind


def rows(table: Table, draw: DrawCell, root: str) -> Markup:
    styles = [(classes(column), *_labels(table, column)) for column in table.columns]
    markup = []
    for row in table.rows:
        markup.append("<tr>")
        for cell, (style, text_label, status_label) in zip(row, styles, strict=True):
            label = (cell.text and text_label) or (cell.pill and status_label) or None
            if cell.strip or cell.folds:
                markup.append(draw(cell, style, label, root))
            else:
                markup.append(_plain(draw, style, label, root, *_fields_of(cell)))
        markup.append("</tr>\n")
    return Markup("".join(markup))


def _labels(table: Table, column: Column) -> tuple[str | None, str | None]:
    """What names a cell of text, and one with a status, once its row has become a card."""
    is_named = {"number": table.stacks, "text": table.labels_texts}.get(column.kind)
    return column.title if is_named else None, column.title if table.labels_statuses else None


# Typed, or a sort key of 1 would be written as 1.0 whenever that came first.
@lru_cache(maxsize=_REMEMBERED, typed=True)
def _plain(draw: DrawCell, style: str, label: str | None, root: str, *values: Any) -> str:
    return draw(Cell(*values), style, label, root)
