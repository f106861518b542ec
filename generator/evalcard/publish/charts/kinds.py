"""The Altair chart of each kind.

A kind names its datasets and parameters, and `data.py` supplies them for each chart. It is therefore compiled once,
and no text from a result ever becomes part of an expression.
"""

from typing import Any

import altair as alt

from evalcard.publish.charts.theme import ink

_COLOUR = alt.Color("colour:N", scale=None)
_TIP = [alt.Tooltip("tip:N")]
_IN_VIEW = "inrange(datum.at, span)"
# The day or the month, and under it the year wherever it changes. An axis of hours has the day there.
_DATE = """
    span[1] - span[0] < 864e5
        ? [utcFormat(datum.value, '%H:%M'), datum.index && utchours(datum.value) ? '' : utcFormat(datum.value, '%-d %b %Y')]
        : [
            utcFormat(datum.value, span[1] - span[0] < 100 * 864e5 || utcdate(datum.value) > 1 ? '%-d %b' : '%b'),
            datum.index && utcdayofyear(datum.value) > clamp((span[1] - span[0]) / 864e5 / ticks, 1, 7)
                ? '' : utcFormat(datum.value, '%Y')
        ]
"""


def over_time(*, is_live: bool) -> alt.TopLevelMixin:
    """Lines with a band, a limit, and marks for events in rows above. If it `is_live`, it answers the pointer."""
    axis = alt.Axis(title=None, labelExpr=_DATE, tickCount=alt.ExprRef("ticks"), labelFlush=False)
    x = alt.X("at:T", scale=alt.Scale(type="utc", domain=alt.ExprRef("span")), axis=axis)
    y = alt.Y("value:Q", scale=_scale("y_range"), axis=_axis("y_unit", tickCount=5))
    emphasis = alt.value(alt.ExprRef("picked < 0 ? datum.opacity : picked == datum.line ? 1 : 0.15"))
    points = _rows("points").transform_filter(_IN_VIEW).encode(x=x, color=_COLOUR, detail="line:N")
    events = _rows("events").transform_filter(_IN_VIEW).encode(x=x, color=_COLOUR)
    layers = [
        events.transform_filter("datum.is_ruled").mark_rule(opacity=0.35),
        points.mark_area(opacity=0.13).encode(y="low:Q", y2="high:Q"),
        _rows("limit").mark_rule(strokeDash=[4, 3]).encode(y=y),
        points.mark_line(strokeDash=alt.ExprRef("datum.is_dotted ? [2, 4] : []")).encode(
            y=y, opacity=emphasis
        ),
        points.transform_filter("datum.size")
        .mark_circle()
        .encode(y=y, opacity=emphasis, size=alt.Size("size:Q", scale=None)),
        events.mark_text(fontWeight=700, y=alt.ExprRef("-8 - 13 * datum.row")).encode(
            text="glyph:N", tooltip=_TIP
        ),
        events.transform_filter("datum.label")
        .mark_text(align="left", dx=7, y=alt.ExprRef("-8 - 13 * datum.row"))
        .encode(text="label:N"),
    ]
    if is_live:
        drag = alt.selection_interval(
            "drag",
            encodings=["x"],
            on="[pointerdown[event.pointerType == 'mouse'], window:pointerup] > window:pointermove",
            zoom=False,
            translate=False,
            mark=alt.BrushConfig(fill=ink("accent"), fillOpacity=0.12, stroke=ink("accent")),
        )
        layers[0] = layers[0].add_params(drag)
        layers.append(_pointed_at(points.transform_filter("picked < 0 || picked == datum.line").encode(y=y)))
    # About one date in every 70 pixels and no fewer than five, but none twice.
    ticks = alt.param("ticks", expr="min(floor((span[1] - span[0]) / 864e5) || 4, max(5, width / 70))")
    return alt.layer(*layers).add_params(*_params("span", "y_range", "y_unit", "picked"), ticks)


def dots(*, is_live: bool) -> alt.TopLevelMixin:
    """Dots of any size, each perhaps named, with a curve through them and a diagonal."""
    across = _axis("x_unit", tickCount=alt.ExprRef("max(4, width / 90)"), labelFlush=False)
    up = _axis("'percent'", tickCount=5)
    titles = _rows("titles")
    place: dict[str, Any] = {
        "x": alt.X("x:Q", scale=_scale("x_range"), axis=across),
        "y": alt.Y("y:Q", scale=_scale("y_range"), axis=up),
    }
    marks = _rows("dots").encode(**place, color=_COLOUR)
    side: dict[str, Any] = {
        "align": alt.ExprRef("datum.is_left ? 'right' : 'left'"),
        "dx": alt.ExprRef("datum.is_left ? -9 : 9"),
    }
    names = _rows("dots").transform_filter("datum.label").encode(x=place["x"], y="label_y:Q")
    layers = [
        _rows("diagonal").mark_line(color=ink("muted"), strokeWidth=1, strokeDash=[4, 4]).encode(**place),
        _rows("curve").mark_line(color=ink("second"), opacity=0.6).encode(**place, order="step:Q"),
        names.mark_rule(opacity=0.5).encode(y2="y:Q"),
        marks.mark_circle(opacity=0.85).encode(size=alt.Size("size:Q", scale=None)),
        names.mark_text(**side, stroke=ink("card"), strokeWidth=4, strokeJoin="round").encode(text="label:N"),
        names.mark_text(**side).encode(text="label:N"),
        titles.mark_text(x=-44, y=-20, align="left", color=ink("muted")).encode(text="up:N"),
        titles.mark_text(x="width", y="height", dy=34, align="right", color=ink("muted")).encode(
            text="across:N"
        ),
        *[_pointed_at(marks)] * is_live,
    ]
    return alt.layer(*layers).add_params(*_params("x_range", "y_range", "x_unit"))


def _pointed_at(marks: alt.Chart) -> alt.Chart:
    """A ring and a tooltip for whichever is nearest to the pointer."""
    near = alt.selection_point(
        "near", on="pointermove, pointerdown", nearest=True, empty=False, clear="mouseout", toggle=False
    )
    ring = alt.when(near).then(alt.value(0.35)).otherwise(alt.value(0))
    chart: alt.Chart = marks.mark_circle(size=220).encode(opacity=ring, tooltip=_TIP).add_params(near)
    return chart


def _rows(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name))


def _params(*names: str) -> list[alt.Parameter]:
    return [alt.param(name, value=0) for name in names]


def _scale(domain: str) -> alt.Scale:
    return alt.Scale(domain=alt.ExprRef(domain), nice=5, zero=False)


def _axis(unit: str, **options: Any) -> alt.Axis:
    # Cents have two digits.
    plain = f"{unit} == 'usd' ? replace(datum.label, regexp('([.].)$'), '$10') : datum.label"
    label = f"abs(datum.value) >= 1e4 ? format(datum.value, '.4~s') : {plain}"
    by_unit = (
        f"{unit} == 'percent' ? format(datum.value, '.1~%') "
        f": ({unit} == 'usd' ? '$' : '') + (datum.value ? {label} : '0') + ({unit} == 'seconds' ? ' s' : '')"
    )
    return alt.Axis(title=None, labelExpr=by_unit, **options)
