"""A chart's numbers as a table, for the keyboard, the Markdown twin and readers without script."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from evalcard.publish.charts.data import thin
from evalcard.publish.charts.model import Chart, DotChart, Point, TimeChart, Unit
from evalcard.support import formatting as show

_WRITERS: dict[Unit, Callable[[float | None], str]] = {
    "percent": show.percent,
    "usd": show.money,
    "seconds": lambda seconds: show.duration(seconds and seconds * 1000),
    "number": show.number,
}


class Values(NamedTuple):
    headings: list[str]
    rows: list[list[str]]
    left_out: str = ""
    """A sentence that says which rows were left out, if any were."""


def value_table(chart: Chart, most: int) -> Values | None:
    """Tabulate a chart, newest first. Beyond `most` rows, it keeps the latest and each earlier stretch's extremes."""
    if isinstance(chart, DotChart):
        rows = [
            [dot.label or dot.tip, _WRITERS[chart.x_unit](dot.x), show.percent(dot.y)] for dot in chart.dots
        ]
        return Values(["Point", chart.x_title, chart.y_title], rows)
    if not isinstance(chart, TimeChart):
        return None
    lines = [_by_time(line.points) for line in chart.lines]
    marks: dict[tuple[datetime, int], list[str]] = defaultdict(list)
    for event in chart.events:
        marks[event.at, 1].append(event.tip.removeprefix(f"{show.day(event.at)}: "))
    times = sorted({time for line in lines for time in line} | marks.keys())
    shown = set(times if len(times) <= most else times[-most // 3 :])
    if len(times) > most:
        extremes = {
            point for line in chart.lines for point in thin(line.points, max(most // 3 // len(lines), 6))
        }
        shown |= {time for line in lines for time, point in line.items() if point in extremes}
        shown |= set(sorted(marks)[-most // 3 :])
    when = show.day if len({at.date() for at, _ in times}) == len(times) else show.day_and_time
    write = _WRITERS[chart.unit]
    rows = [
        [when(time[0]), *(write(line[time].value if time in line else None) for line in lines)]
        + ["; ".join(marks.get(time, ()))] * bool(marks)
        for time in sorted(shown, reverse=True)
    ]
    note = f"{len(shown):,} of {len(times):,} points: the latest, and the lowest and highest of each stretch before."
    headings = ["Date", *(line.name for line in chart.lines), *["Marked"] * bool(marks)]
    return Values(headings, rows, note * (len(shown) < len(times)))


def _by_time(points: Iterable[Point]) -> dict[tuple[datetime, int], Point]:
    """Key points by time and by a counter, since two runs can have one time."""
    seen: Counter[datetime] = Counter()
    numbered = {}
    for point in points:
        seen[point.at] += 1
        numbered[point.at, seen[point.at]] = point
    return numbered
