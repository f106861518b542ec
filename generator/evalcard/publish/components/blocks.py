"""What a page is made of. The same blocks render as HTML and as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Literal, NamedTuple
from zlib import crc32

from evalcard.publish.charts.model import Chart

Tone = Literal["pass", "fail", "flaky", "error", "skip", "absent", "info"]

GLYPHS: dict[Tone, str] = {
    "pass": "✓",
    "fail": "✕",
    "flaky": "~",
    "error": "!",
    "skip": "–",
    "absent": "·",
    "info": "●",
}


class Link(NamedTuple):
    text: str
    href: str
    """A web address, or a path from the site's root."""


class Pill(NamedTuple):
    """A status: always a glyph and a word as well as a colour."""

    tone: Tone
    word: str


class Code(NamedTuple):
    code: str


Text = Sequence[str | Link | Pill | Code]


class Mark(NamedTuple):
    """One run in a strip."""

    tone: Tone
    title: str
    href: str | None = None


class Strip(NamedTuple):
    marks: Sequence[Mark]
    summary: str


class Fold(NamedTuple):
    """Long text, closed until asked for."""

    title: str
    text: str


class Turn(NamedTuple):
    """One entry of a conversation. With `folds` it is a tool call, and `text` is its gist."""

    anchor: str
    role: str
    depth: int
    speaker: str
    text: str
    folds: Sequence[Fold] = ()
    state: Pill | None = None
    marks: Sequence[Pill] = ()
    """The checks that cite it."""


class Answer(NamedTuple):
    label: Text
    words: Sequence[tuple[str, bool]]
    """Its text in pieces, each with whether the answer beside it lacks that piece."""
    notes: Sequence[str]


class AnswerPair(NamedTuple):
    """Two answers to one scenario, side by side."""

    title: Text
    question: str | None
    answers: Sequence[Answer]
    remark: str = ""


class Cell(NamedTuple):
    text: str = ""
    href: str | None = None
    pill: Pill | None = None
    note: str | None = None
    """A quieter second line."""
    sort: float | None = None
    """What to sort by, where the text would mislead."""
    strip: Strip | None = None
    folds: tuple[Fold, ...] = ()
    is_loud: bool = False


class Column(NamedTuple):
    title: str
    kind: Literal["name", "text", "status", "number", "strip"] = "text"
    is_minor: bool = False
    """Left out on a narrow screen, unless its table stacks."""


Columns = Sequence[str | Column]


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    stacks: bool = False
    """On a narrow screen each row becomes a small card."""
    labels_statuses: bool = False
    """In such a card, each status is named by its column."""
    labels_texts: bool = False
    """In a card, each text cell also gets its column's title."""

    def without_empty_columns(self) -> "Table":
        """A copy without the columns in which no cell has a value. The first, which names the rows, stays."""
        by_column = list(zip(*self.rows, strict=True))
        kept = [True, *(any(map(_has_value, cells)) for cells in by_column[1:])]
        if all(kept):
            return self
        rows = list(zip(*compress(by_column, kept), strict=True))
        return replace(self, columns=list(compress(self.columns, kept)), rows=rows)


def _has_value(cell: Cell) -> bool:
    return bool(cell.text not in ("", "—") or cell.pill or cell.strip or cell.note or cell.folds)


def tabulate(
    columns: Columns,
    rows: Iterable[Sequence[Cell]],
    *,
    stacks: bool = False,
    labels_statuses: bool = False,
) -> Table:
    """Make a table without its empty columns. A bare title is a column of numbers or, if first, of names."""
    full = [
        Column(each, "number" if place else "name") if isinstance(each, str) else each
        for place, each in enumerate(columns)
    ]
    return Table(full, list(rows), stacks, labels_statuses).without_empty_columns()


class GridColumn(NamedTuple):
    label: str
    title: str
    href: str


@dataclass(frozen=True)
class Grid:
    """Scenarios down, runs across."""

    columns: Sequence[GridColumn]
    rows: Sequence[tuple[Link, Sequence[Tone]]]


class Figure(NamedTuple):
    label: str
    value: str
    note: str
    href: str | None = None


class Notice(NamedTuple):
    text: Text
    tone: Tone = "info"


@dataclass(frozen=True, kw_only=True)
class Section:
    title: str
    anchor: str | None = None
    lead: Text = ()
    prose: str | None = None
    """The team's own Markdown."""
    chart: Chart | None = None
    strip: Strip | None = None
    table: Table | None = None
    grid: Grid | None = None
    turns: Sequence[Turn] = ()
    answers: Sequence[AnswerPair] = ()
    facts: Sequence[tuple[str, Text]] = ()
    items: Sequence[Text] = ()
    links: Sequence[Link] = ()
    snippet: str | None = None
    """Text to copy."""
    command: str | None = None
    output: str | None = None
    """What the command printed."""
    footer: Text = ()
    is_half: bool = False
    """Shares a row with its neighbour on a wide screen."""
    is_folded: bool = False


class Script(NamedTuple):
    """Data for the site's script. It is a script itself, since a page opened from disk can fetch nothing else."""

    path: str
    text: str

    @property
    def href(self) -> str:
        """Its address with a hash of its text, so that a browser never pairs a new page with old data."""
        return f"{self.path}?v={crc32(self.text.encode()):x}"


@dataclass(frozen=True, kw_only=True)
class Page:
    kind: str
    """Selects the template, if there is one of this name."""
    path: str
    title: str
    heading: str
    eyebrow: Text = ()
    summary: Text = ()
    notices: Sequence[Notice] = ()
    figures: Sequence[Figure] = ()
    sections: Sequence[Section] = ()
    data: Script | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    """Values for the page's script."""
    is_listed: bool = True
    """False for a page with nothing to show, which gets no tab."""

    @property
    def charts(self) -> list[Chart]:
        return [section.chart for section in self.sections if section.chart]

    def undrawn(self) -> "Page":
        """A copy whose charts are left for the browser to draw."""
        sections = [
            replace(each, chart=replace(each.chart, is_drawn=False)) if each.chart else each
            for each in self.sections
        ]
        return replace(self, sections=sections)

    @property
    def rows(self) -> list[list[Section]]:
        """The sections, with neighbouring halves side by side."""
        rows: list[list[Section]] = []
        for section in self.sections:
            if section.is_half and rows and len(rows[-1]) == 1 and rows[-1][0].is_half:
                rows[-1].append(section)
            else:
                rows.append([section])
        return rows


def joined(
    parts: Sequence[str | Link | Pill | Code], separator: str = ", "
) -> list[str | Link | Pill | Code]:
    return [piece for part in parts for piece in (separator, part)][1:]


def and_more(count: int, address: str) -> Text:
    return [" and ", Link(f"{count:,} more", address)] if count > 0 else []


def first_of(shown: int, total: int) -> Text:
    """The footer of a table that shows only its first rows; empty if it shows all."""
    return (
        [f"The first {shown:,} of {total:,}. ", Code("evalcard query"), " lists all."]
        if shown < total
        else ()
    )


def hint(sentence: str) -> Text:
    """Set the `field names` in one of our own sentences as code. Never use it on users' text."""
    return [Code(part) if place % 2 else part for place, part in enumerate(sentence.split("`"))]
