"""The rows and parameters that turn a kind of chart into one chart."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import groupby
from math import floor, log10
from typing import Any, NamedTuple

from evalcard.publish.charts.model import Dot, DotChart, Event, Point, TimeChart, Unit
from evalcard.publish.charts.theme import ink
from evalcard.support.formatting import shorten

Row = dict[str, Any]

_DAY_MS = 86_400_000
_MARKS_ACROSS = 24
_SMALLEST = 1e-9
_MOST_DOTTED, _MOST_RULED, _MOST_NAMES, _LONGEST_NAME = 31, 12, 10, 24
# The share of a chart's height that a line of text takes on a phone.
_NAME_HEIGHT = 0.09


class Contents(NamedTuple):
    datasets: dict[str, list[Row]]
    params: Mapping[str, object]
    padding: dict[str, int]


def thin(points: Sequence[Point], most: int) -> list[Point]:
    """Reduce a line to about `most` points: its ends and each stretch's extremes, so that no dip or spike is lost."""
    points = sorted(points, key=lambda point: point.at)
    if len(points) <= most:
        return points
    start, kept = points[0].at, {0, len(points) - 1}
    stretch = (points[-1].at - start).total_seconds() / max(most // 2 - 2, 1) or 1
    for _, group in groupby(enumerate(points), lambda each: (each[1].at - start).total_seconds() // stretch):
        members = list(group)
        known = [(point.value, index) for index, point in members if point.value is not None]
        kept |= {min(known)[1], max(known)[1]} if known else {members[0][0]}
    return [points[index] for index in sorted(kept)]


def over_time(chart: TimeChart, most_points: int) -> Contents:
    lines = [thin(line.points, most_points // max(len(chart.lines), 1)) for line in chart.lines]
    points = [
        {"line": key.line, "colour": ink(key.colour), "is_dotted": key.glyph != "━", **row}
        | {"opacity": 0.35 if line.is_faint else 1}
        for key, line, kept in reversed(list(zip(chart.line_keys, chart.lines, lines, strict=True)))
        for row in _points(kept)
    ]
    times = [row["at"] for row in points] + [event.at.timestamp() * 1000 for event in chart.events] or [0]
    first, last = min(times), max(times)
    counts, rows = Counter(event.key for event in chart.events), _event_rows(chart.events, last - first)
    events = [
        {
            "at": at.timestamp() * 1000,
            "glyph": key.glyph,
            "colour": ink(key.colour),
            "tip": tip,
            "label": label,
            "row": row,
        }
        | {"is_ruled": (counts[key] if key.colour == "fail" else len(chart.events)) <= _MOST_RULED}
        for (at, key, tip, label), row in zip(chart.events, rows, strict=True)
    ]
    limit = [{"value": chart.limit.value}] if chart.limit else []
    values = [
        row[key] for row in (*points, *limit) for key in ("value", "low", "high") if row.get(key) is not None
    ]
    y_range = _range(values, chart.unit)
    span = [first, last] if first < last else [first - _DAY_MS, last + _DAY_MS]
    params = {
        "span": span,
        "y_range": y_range,
        "y_unit": chart.unit,
        "picked": -1,
    }
    padding = {
        "left": _label_width(y_range),
        "right": 22 + 10 * any(event.label for event in chart.events),
        "top": 10 + 13 * len(set(rows)),
        "bottom": 40,
    }
    return Contents({"points": points, "events": events, "limit": limit}, params, padding)


def _event_rows(events: Sequence[Event], span_ms: float) -> list[int]:
    """Give each event a row above the chart.

    Marks of one kind stay in one row, except that a labelled mark is placed on its own. Those that would touch on a
    phone get different rows.
    """
    groups = [(event.key, event.at if event.label else None) for event in events]
    places: dict[Hashable, set[int]] = defaultdict(set)
    for group, event in zip(groups, events, strict=True):
        place = int(event.at.timestamp() * 1000 * _MARKS_ACROSS // (span_ms or 1))
        places[group].update(range(place, place + 1 + len(event.label)))
    rows: dict[Hashable, int] = {}
    for key, own in places.items():
        near = {place + step for place in own for step in (-1, 0, 1)}
        rows[key] = min(set(range(len(places))) - {rows[other] for other in rows if places[other] & near})
    return [rows[group] for group in groups]


def _points(points: Sequence[Point]) -> Iterator[Row]:
    """Yield a row for each point. Among many, only the last has a dot, and any that a line would not show."""
    known = [False, *(point.value is not None for point in points), False]
    for place, (at, value, tip, low, high) in enumerate(points):
        stands_out = place == len(points) - 1 or not (known[place] or known[place + 2])
        size = 36 if stands_out else 25 if len(points) <= _MOST_DOTTED else 0
        yield {
            "at": at.timestamp() * 1000,
            "value": value,
            "low": low,
            "high": high,
            "tip": tip,
            "size": size,
        }


def dots(chart: DotChart) -> Contents:
    diagonal = [(0.0, 0.0), (1.0, 1.0)] * chart.has_diagonal
    places = [*((dot.x, dot.y) for dot in chart.dots), *chart.curve, *diagonal]
    x_range, y_range = _range([x for x, _ in places], chart.x_unit), [0.0, 1.0]
    if named := [dot for dot in chart.dots if dot.label][:_MOST_NAMES]:
        rates = [y for _, y in places]
        y_range = [max(min(min(rates) - 0.02, max(rates) - 0.1), 0), min(max(max(rates), 0.1), 1)]
    labels = dict(zip(named, distinguishing_parts([dot.label for dot in named]), strict=True))
    heights, heaviest = _apart(named, y_range), max((dot.weight for dot in chart.dots), default=0) or 1
    rows = [
        {"x": dot.x, "y": dot.y, "tip": dot.tip, "colour": ink(dot.colour)}
        | {"size": 100 if dot.label else round(32 + 320 * dot.weight / heaviest)}
        | {"label": labels.get(dot), "label_y": heights.get(dot), "is_left": 2 * dot.x > sum(x_range)}
        for dot in chart.dots
    ]
    paths = {
        name: [{"x": x, "y": y, "step": step} for step, (x, y) in enumerate(path)]
        for name, path in {"curve": chart.curve, "diagonal": diagonal}.items()
    }
    params = {"x_range": x_range, "y_range": y_range, "x_unit": chart.x_unit}
    titles = [{"across": f"{chart.x_title} →", "up": f"↑ {chart.y_title}"}]
    return Contents(
        {"dots": rows, "titles": titles, **paths},
        params,
        {"left": 44, "right": 26, "top": 30, "bottom": 44},
    )


def distinguishing_parts(names: Sequence[str]) -> list[str]:
    """Shorten long names by dropping the words that all share, and then those that most share."""
    split = [re.findall(r"[^\W_]+(?:\.\d+)*[\W_]*|[\W_]+", name) for name in names]
    uses = Counter(word.rstrip("/-_: ") for words in split for word in set(words))
    shared = len(os.path.commonprefix(split))  # noqa: RUF071
    short = []
    for words in split:
        kept = dict(enumerate(words))
        by_use = sorted(kept, key=lambda place: (place >= shared, -uses[words[place].rstrip("/-_: ")], place))
        for place in by_use[:-1]:
            if len("".join(kept.values())) > _LONGEST_NAME:
                kept[place] = "…"
        short.append(shorten(re.sub("…+", "…", "".join(kept.values())), _LONGEST_NAME + 4))
    # Where that makes two alike, the tooltip and the table still distinguish them.
    return short


def _apart(named: Sequence[Dot], y_range: Sequence[float]) -> dict[Dot, float]:
    """The height of each name: its dot's, or as near to that as leaves each name a line of its own."""
    low, high = y_range
    step, heights = _NAME_HEIGHT * (high - low), {}
    ceiling = high
    for place, dot in enumerate(sorted(named, key=lambda dot: -dot.y), start=1):
        heights[dot] = max(min(dot.y, ceiling), low + step * (len(named) - place))
        ceiling = heights[dot] - step
    return heights


def _range(values: Sequence[float], unit: Unit) -> list[float]:
    """Choose an axis range.

    Money and time start at zero; rates and scores zoom in, but not so far that noise fills it.
    """
    low, high = min(values, default=0), max(values, default=0)
    if unit == "percent":
        return [min(low, 0.8 if low >= 0.4 else 0), 1]
    if max(-low, high) < _SMALLEST:
        return [0, 1]
    if unit != "number":
        return [min(low, 0), max(high, 0)]
    return [min(low, high - abs(high) / 20), high]


def _label_width(y_range: Sequence[float]) -> int:
    """The width of the y axis's labels in pixels. Tiny values need more digits."""
    digits = -floor(log10(max(y_range[1] - y_range[0], _SMALLEST)))
    return 44 + 7 * max(0, digits - 1)
