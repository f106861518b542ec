"""Check a team's Vega-Lite specification, and fit it to the page."""

import json
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any

from evalcard.publish.charts.model import OwnChart
from evalcard.publish.charts.theme import HEIGHT, WIDTH
from evalcard.publish.reports.tabular import json_value
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed, one_line, shorten
from evalcard.warehouse.query import Answer

# Each could read a file or an address, make a link of a result, or change how the chart is embedded.
_FORBIDDEN = ("data", "datasets", "url", "href", "usermeta")
_OF_SEVERAL_VIEWS = {"facet", "row", "column", "repeat", "concat", "hconcat", "vconcat"}


def own_chart(text: str, answer: Answer, file: str, line: int) -> OwnChart:
    """Parse and check a Vega-Lite fence, and give it the query's rows. `line` is where `text` starts in the file."""
    place = f"{file}: line {line}"
    try:
        spec = json.loads(text)
    except json.JSONDecodeError as error:
        raise EvalcardError(
            f"{file}: line {line + error.lineno - 1}: the chart is not valid JSON: {error.msg}"
        ) from None
    if fault := _fault(spec, answer.columns):
        raise EvalcardError(f"{place}: {fault}")
    rows = [dict(zip(answer.columns, map(_plain, row), strict=True)) for row in answer.rows]
    if _OF_SEVERAL_VIEWS.isdisjoint({*spec, *spec.get("encoding", ())}):
        size = {"height": HEIGHT - 60, "autosize": {"type": "fit-x", "contains": "padding"}}
        spec = size | spec | {"width": WIDTH}
    return OwnChart(spec=spec, rows=rows, place=place)


def _fault(spec: Any, columns: Sequence[str]) -> str | None:
    # Altair takes a third of a second to load.
    import altair as alt
    from altair.utils.schemapi import SchemaValidationError
    from jsonschema import ValidationError

    if not isinstance(spec, dict):
        return 'the chart must be an object, such as {"mark": "bar", "encoding": …}'
    pairs = list(_pairs(spec))
    if key := next((key for key, _ in pairs if key in _FORBIDDEN), None):
        return f"a chart shows the query before it and nothing else; remove `{key}`"
    if "transform" not in dict(pairs):
        fields = (
            value.replace("\\", "") for key, value in pairs if key == "field" and isinstance(value, str)
        )
        if stray := next(
            (name for name in fields if name not in columns and name.partition(".")[0] not in columns), None
        ):
            return f"the query has no column {stray!r}; it has {listed(columns, 20)}"
    try:
        alt.Chart.from_dict(spec | {"data": {"name": "query"}})
    except ValidationError as error:
        fault = one_line(str(SchemaValidationError(alt.Chart(), error)))
        return f"the chart is not valid Vega-Lite: {shorten(fault, 400)}"
    return None


def _pairs(value: object) -> Iterator[tuple[str, object]]:
    """Every key at any depth, with its value."""
    if isinstance(value, dict):
        yield from value.items()
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _pairs(inner)


def _plain(value: object) -> object:
    """Convert a value for Vega. Times are written with no zone, so that they read as UTC in every browser."""
    if isinstance(value, date):
        return value.isoformat() + "T00:00:00" * (not isinstance(value, datetime))
    return json_value(value)
