"""What a chart shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

Unit = Literal["percent", "usd", "seconds", "number"]

LINE_COLOURS = ("accent", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_SOLID_LINES = 5


class Point(NamedTuple):
    at: datetime
    value: float | None
    """None leaves a gap: unknown is never drawn as zero."""
    tip: str
    low: float | None = None
    high: float | None = None


class Line(NamedTuple):
    name: str
    points: Sequence[Point]
    is_faint: bool = False


class Key(NamedTuple):
    """An entry in a chart's legend."""

    glyph: str
    colour: str
    label: str
    line: int | None = None
    """Which of the chart's lines it picks out."""


class Event(NamedTuple):
    at: datetime
    key: Key
    tip: str
    label: str = ""
    """A few characters beside its mark."""


class Limit(NamedTuple):
    value: float
    label: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Chart:
    is_drawn: bool = True
    """Whether the build draws it. If not, only the browser does."""

    @property
    def legend(self) -> Sequence[Key]:
        return ()


@dataclass(frozen=True, kw_only=True, eq=False)
class TimeChart(Chart):
    unit: Unit
    lines: Sequence[Line]
    limit: Limit | None = None
    events: Sequence[Event] = ()

    @property
    def line_keys(self) -> list[Key]:
        """The legend's key for each line. Later lines are dotted too, since few readers can tell eight colours apart."""
        return [
            Key(
                "━" if index < _SOLID_LINES else "•••",
                "muted" if line.is_faint else LINE_COLOURS[index % len(LINE_COLOURS)],
                line.name,
                index,
            )
            for index, line in enumerate(self.lines)
        ]

    @property
    def legend(self) -> list[Key]:
        limit = [Key("- - -", "muted", self.limit.label)] if self.limit else []
        return [
            *(self.line_keys if len(self.lines) > 1 else ()),
            *limit,
            *dict.fromkeys(event.key for event in self.events),
        ]


class Dot(NamedTuple):
    x: float
    y: float
    tip: str
    weight: float = 1
    label: str = ""
    colour: str = "accent"


@dataclass(frozen=True, kw_only=True, eq=False)
class DotChart(Chart):
    x_title: str
    x_unit: Unit
    y_title: str
    dots: Sequence[Dot]
    curve: Sequence[tuple[float, float]] = ()
    has_diagonal: bool = False
    keys: Sequence[Key] = ()

    @property
    def legend(self) -> Sequence[Key]:
        return self.keys


@dataclass(frozen=True, kw_only=True, eq=False)
class OwnChart(Chart):
    """A team's own Vega-Lite specification. Its numbers are in the table of the query that it shows."""

    spec: Mapping[str, Any]
    rows: Sequence[Mapping[str, object]]
    place: str
    """The file and line that it is written at."""
