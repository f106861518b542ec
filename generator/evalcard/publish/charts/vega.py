"""Turn a chart into Vega: as SVG for the page, and as a script with which the browser draws it again."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from importlib.metadata import version
from importlib.resources import files
from types import ModuleType
from typing import Any

from platformdirs import user_cache_path

from evalcard.publish.charts import data
from evalcard.publish.charts.model import Chart, DotChart, OwnChart, TimeChart
from evalcard.publish.charts.theme import CONFIG, HEIGHT, WIDTH
from evalcard.publish.components.blocks import Script
from evalcard.support.errors import EvalcardError
from evalcard.support.files import write_whole
from evalcard.support.parallel import stop_forking

Spec = dict[str, Any]

LIBRARY = f"assets/vega-{version('vl-convert-python')}.js"

_NOTICE = "/*! Vega, Vega-Lite and Vega-Embed. Copyright University of Washington Interactive Data Lab. BSD-3-Clause. */\n"
_MOST_DRAWN, _MOST_IN_THE_BROWSER = 800, 6000
_TAG = re.compile(r"<[^>]*>")
# What the page has no use for, or its security policy forbids.
_NEEDLESS = re.compile(
    r' (?:xmlns(?::\w+)?|version|class|role|aria-\w+|pointer-events|font-family|style)="[^"]*"'
)
_UNSEEN = re.compile(r'<path[^>]* d=""[^>]*/>|<path class="background"[^>]*Z"(?: pointer-events="none")?/>')


@lru_cache(maxsize=32)
def script(chart: Chart) -> Script:
    """Write a chart as a script. It is named by its content, so that a browser never shows an old one."""
    text = f"showChart({json.dumps(_spec(chart, is_live=True), separators=(',', ':'))});\n"
    return Script(f"assets/charts/{hashlib.sha256(text.encode()).hexdigest()[:16]}.js", text)


@lru_cache(maxsize=32)
def svg(chart: Chart) -> str:
    """Draw a chart as SVG. Vega's ids depend on what it drew before, so they are renumbered to give the same bytes."""
    with _reporting_spec_errors(chart):
        drawing = _engine().vega_to_svg(_spec(chart, is_live=False), allowed_base_urls=[])
    ids: dict[str, str] = {}

    def own_id(found: re.Match[str]) -> str:
        return ids.setdefault(found[0], f"c{script(chart).path[-11:-3]}-{len(ids)}")

    def tidy(tag: re.Match[str]) -> str:
        short = re.sub(r"(?<=\d\.\d\d)\d+(?![\de])", "", _NEEDLESS.sub("", tag[0]))
        return re.sub(r"\b(?:clip|gradient_)\d+", own_id, short)

    return _TAG.sub(tidy, _UNSEEN.sub("", drawing))


def library() -> bytes:
    """Vega for the browser."""
    return _kept(LIBRARY, lambda: _NOTICE + _engine().javascript_bundle())


def _kept(name: str, make: Callable[[], str]) -> bytes:
    """Keep what takes seconds to make, and depends on no result, in the user's cache folder."""
    path = user_cache_path("evalcard") / name
    with suppress(OSError):
        return path.read_bytes()
    text = make()
    with suppress(OSError, EvalcardError):
        write_whole(path, text)
    return text.encode()


def _spec(chart: Chart, *, is_live: bool) -> Spec:
    if isinstance(chart, OwnChart):
        return _own(chart)
    if isinstance(chart, TimeChart):
        kind, contents = "over_time", data.over_time(chart, _MOST_IN_THE_BROWSER if is_live else _MOST_DRAWN)
    else:
        assert isinstance(chart, DotChart)
        kind, contents = "dots", data.dots(chart)
    spec, (datasets, params, padding) = _kind(kind, is_live), contents
    return spec | {
        "width": WIDTH - padding["left"] - padding["right"],
        "height": HEIGHT - padding["top"] - padding["bottom"],
        "padding": padding,
        "data": [
            each | {"values": datasets[each["name"]]} if each["name"] in datasets else each
            for each in spec["data"]
        ],
        "signals": [
            each | {"value": params[each["name"]]} if each["name"] in params else each
            for each in spec["signals"]
        ],
    }


@cache
def _kind(name: str, is_live: bool) -> Spec:
    """A kind of chart as Vega, kept under a digest of all that it is made from."""
    sources = (
        files(__package__).joinpath(each).read_text(encoding="utf-8")
        for each in ("kinds.py", "theme.py", "vega.py")
    )
    digest = hashlib.sha256(repr([name, is_live, version("altair"), LIBRARY, *sources]).encode()).hexdigest()
    spec: Spec = json.loads(_kept(f"kinds/{digest[:24]}.json", lambda: json.dumps(_compiled(name, is_live))))
    return spec


def _compiled(name: str, is_live: bool) -> Spec:
    # Altair takes a third of a second to load.
    from altair.utils.schemapi import debug_mode

    from evalcard.publish.charts import kinds

    # Checking against the schema would take seconds, so a test does it.
    with debug_mode(False):
        chart = getattr(kinds, name)(is_live=is_live).properties(width=WIDTH, height=HEIGHT, autosize="none")
    spec: Spec = _engine().vegalite_to_vega(chart.to_dict(validate=False) | {"config": CONFIG})
    return spec


def _own(chart: OwnChart) -> Spec:
    with _reporting_spec_errors(chart):
        spec: Spec = _engine().vegalite_to_vega({**chart.spec, "data": {"values": chart.rows}}, config=CONFIG)
    return spec


@contextmanager
def _reporting_spec_errors(chart: Chart) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if not isinstance(chart, OwnChart):
            raise
        fault = " ".join(str(error).partition("\n    at ")[0].split())
        raise EvalcardError(f"{chart.place}: the chart cannot be drawn: {fault}") from None


def _engine() -> ModuleType:
    import vl_convert

    # It runs JavaScript in a thread, which a forked process would wait for in vain.
    stop_forking()
    return vl_convert
