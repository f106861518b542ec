"""How every chart looks. Colours are the site's CSS variables, so a chart follows the scheme and the team's theme."""

from typing import Any

from evalcard.publish.charts.model import LINE_COLOURS

WIDTH, HEIGHT = 460, 280
"""The size at which the build draws a chart. The browser draws it again at the size that it has."""

# vl-convert carries this font, so text measures the same on every machine. The stylesheet shows the page's own.
_FONT = "Liberation Sans"


def ink(role: str) -> str:
    return f"var(--{role})"


_TEXT = {"labelColor": ink("muted"), "labelFontSize": 12, "titleColor": ink("muted"), "titleFontSize": 12}
_TEXT |= {"titleFontWeight": 400}

CONFIG: dict[str, Any] = {
    "aria": False,
    "background": None,
    "font": _FONT,
    "view": {"stroke": None},
    "mark": {"color": ink("accent")},
    "text": {"color": ink("text"), "fontSize": 12},
    "line": {"strokeWidth": 2, "strokeJoin": "round", "strokeCap": "round"},
    "rule": {"color": ink("muted")},
    "axis": _TEXT | {"domain": False, "gridColor": ink("line"), "tickColor": ink("line"), "labelPadding": 4},
    "axisX": {"grid": False, "tickColor": ink("muted"), "labelOverlap": "parity", "labelSeparation": 4},
    "axisY": {"ticks": False, "labelPadding": 8},
    "legend": _TEXT | {"orient": "bottom", "columns": 3},
    "header": _TEXT,
    "title": {"color": ink("text"), "subtitleColor": ink("muted"), "anchor": "start"},
    "range": {"category": list(map(ink, LINE_COLOURS))},
}
