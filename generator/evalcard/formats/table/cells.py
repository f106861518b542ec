"""A table's cells, whichever kind of file held them."""

import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from evalcard.formats.table.names import fold
from evalcard.model.values import OutcomeWord, parse_outcome
from evalcard.support.errors import FormatError, quoted

T = TypeVar("T")

_UUID = re.compile(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_UNKNOWN = {"", "-", "--", "–", "—", "?", "n/a", "n.a.", "na", "#n/a", "<na>", "nan", "nat", "null", "none"}
_UNKNOWN.add("\\n")  # As a database dump writes it.

# A spreadsheet saves TRUE and FALSE in its own language.
_WORDS = {
    "true": "wahr vrai verdadero verdadeiro vero waar sant prawda истина ☑ √",
    "false": "falsch faux falso onwaar falskt fałsz ложь × ✖",
    "error": "crash timeout timed_out",
}
_VERDICT_WORDS = {"pass", "passed", "fail", "failed", "correct", "incorrect"}
_FLAGS = {word: flag for flag, words in _WORDS.items() for word in words.split()}


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[Any]
    places: Sequence[str]
    """Where each cell's row is, as a message names it."""

    @cached_property
    def known(self) -> list[Any]:
        return [cell for cell in self.cells if not is_unknown(cell)]

    def fault(self, row: int, message: str) -> FormatError:
        return FormatError(f"{self.places[row]}, column {self.name!r}: {message}")

    def each(self, parse: Callable[[Any], T]) -> list[T | None]:
        """Parse the known cells, naming the place of any ValueError."""
        values: list[T | None] = []
        try:
            for cell in self.cells:
                values.append(None if is_unknown(cell) else parse(cell))
        except (ValueError, OverflowError) as error:
            raise self.fault(len(values), str(error)) from None
        return values

    def texts(self) -> list[str]:
        """The cells as text, for names and prose, where "NA" and "none" are ordinary words."""
        return [as_text(cell) for cell in self.cells]


Columns = dict[str, Column]
"""By field, `metrics.NAME`, `labels.NAME` and `params.NAME` included."""


@dataclass(kw_only=True)
class Table:
    names: list[str]
    places: list[str]
    cells: Callable[[str], list[Any]]
    """The cells under a name or dotted path; None where a row lacks it."""
    outer_names: list[str] = field(default_factory=list)
    """Names in the document around the rows."""
    outer_cells: Callable[[str], list[Any]] = lambda _name: []
    documents: list[int] | None = None
    """Which of the file's documents each row is in."""
    is_keyed: bool = False
    """Rows are the values of an object, and the column `key` holds their names."""
    separator: str | None = None
    """None for JSON."""
    marks: set[str] = field(default_factory=set)
    """The decimal marks that its numbers have shown so far."""
    totals: dict[str, object] = field(default_factory=dict)
    """The last row of totals, by column, which is not among the rows."""
    warnings: list[str] = field(default_factory=list)
    """Held back until the file proves to be a table of results, as is `fault`."""
    fault: str | None = None

    @property
    def leaves(self) -> list[str]:
        return leaves(self.names)

    def column(self, name: str) -> Column:
        return Column(name, self.cells(name), self.places)

    def outer_column(self, name: str) -> Column:
        return Column(name, self.outer_cells(name), self.places)

    def named(self, names: Iterable[str]) -> list[Column]:
        """The columns with these folded names, in that order."""
        present = {fold(name): name for name in reversed(self.names)}
        return [self.column(present[name]) for name in names if name in present]

    def find(self, path: str) -> Column | None:
        """What a mapping points at, in the rows or else around them."""
        for names, column in ((self.names, self.column(path)), (self.outer_names, self.outer_column(path))):
            if fold(path) in map(fold, names) or any(cell is not None for cell in column.cells):
                return column
        return None


def leaves(names: list[str]) -> list[str]:
    """The dotted names that have no others below them."""
    holders = {name[:cut] for name in names for cut, letter in enumerate(name) if letter == "."}
    return [name for name in dict.fromkeys(names) if name not in holders]


def as_error(cell: object) -> str | bool | None:
    """Read a cell of an error column: its message, True for a bare flag, or None for no error."""
    text = as_text(cell)
    if is_unknown(cell) or text.lower() in ("false", "no", "n", "0", "0.0", "ok", "[]", "{}"):
        return None
    return text.lower() in ("true", "yes", "y", "1", "1.0") or text


def is_unknown(cell: object) -> bool:
    if isinstance(cell, str):
        return cell.strip().lower() in _UNKNOWN
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def is_in_words(column: Column) -> bool:
    """Whether the column says pass or fail, and not just true or 1 as any flag does."""
    return any(map(is_verdict_word, column.known))


def is_verdict_word(cell: object) -> bool:
    return as_text(cell).lower() in _VERDICT_WORDS


def is_uuid(text: str) -> bool:
    return bool(_UUID.fullmatch(text))


def as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if is_unknown(cell) else json.dumps(cell, ensure_ascii=False)


def as_outcome(cell: object) -> OutcomeWord | None:
    try:
        return read_outcome(cell)
    except ValueError:
        return None


def read_review(cell: object) -> OutcomeWord:
    """A person's verdict."""
    if (outcome := as_outcome(cell)) in ("pass", "fail"):
        return outcome
    raise ValueError(f"{quoted(cell)} is not a review; write pass or fail, or leave the cell blank")


def read_outcome(cell: object) -> OutcomeWord:
    """Parse an outcome, also as a spreadsheet formats it (1,00) or with a mark before the word (✅ Pass)."""
    text = as_text(cell)
    if text[:2] in ("0.", "0,", "1.", "1,") and not text[2:].strip("0"):
        return parse_outcome(text[0])
    mark, _, word = text.partition(" ")
    if word and not mark.isascii() and (outcome := as_outcome(mark)) and outcome == as_outcome(word):
        return outcome
    return parse_outcome(_FLAGS.get(text.lower().removesuffix("\ufe0f"), text))
