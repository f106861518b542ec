"""Turn pages into HTML and Markdown."""

import hashlib
from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from jinja2 import BaseLoader, Environment, StrictUndefined, Template
from markupsafe import Markup

from evalcard.publish.charts import vega
from evalcard.publish.charts.values import value_table
from evalcard.publish.components import markdown
from evalcard.publish.components.blocks import GLYPHS, Link, Notice, Page, Pill
from evalcard.publish.site import repeated_markup
from evalcard.publish.site.theming import Theming


class Deadline(NamedTuple):
    """When a page goes stale. The browser checks it, since a dead nightly job cannot rebuild the page."""

    subject: str
    at: str
    hours: float
    row: str = ""
    """The suite or candidate whose row, on a page that lists them, goes stale with it."""


class Choice(NamedTuple):
    """A candidate in the switch."""

    link: Link
    pill: Pill
    is_shown: bool


@dataclass(frozen=True, kw_only=True)
class Frame:
    """What surrounds a page."""

    site_title: str
    suite: Link | None = None
    candidate: str | None = None
    """Whose page it is, where the suite has several."""
    tabs: Sequence[Link] = ()
    candidates: Sequence[Choice] = ()
    banners: Sequence[Notice] = ()
    deadlines: Sequence[Deadline] = ()


class _Markdown(str):
    """Text that is already Markdown."""


class Renderer:
    def __init__(self, theming: Theming) -> None:
        loader = theming.loader()
        self._logo = theming.logo
        self._html = _environment(loader)
        self._html.autoescape = True
        self._html.filters |= {
            "classes": repeated_markup.classes,
            "each": repeated_markup.each,
            "rows": repeated_markup.rows,
            "svg": lambda chart: Markup(vega.svg(chart)),
            "script": vega.script,
            "markdown": lambda source: Markup(markdown.to_html(source)),
        }
        self._text = _environment(loader)
        self._text.finalize = lambda value: (
            value if isinstance(value, _Markdown) else markdown.escape(str(value))
        )
        self._text.filters |= {
            "verbatim": _Markdown,
            "glyph_row": lambda tones: _Markdown("".join(map(GLYPHS.__getitem__, tones))),
            "target": lambda address: _Markdown(markdown.link_target(address)),
            "code_span": lambda code: _Markdown(markdown.code_span(code)),
            "code_block": lambda code: _Markdown(markdown.code_block(code)),
        }
        self._template_of = cache(self._template_of_kind)
        self.assets = theming.assets()
        # In each asset's address, so that a browser never pairs new pages with an old stylesheet.
        self._version = hashlib.sha256(b"".join(self.assets.values())).hexdigest()[:8]

    def html(self, page: Page, frame: Frame, *, path: str | None = None, twin: str | None = None) -> str:
        """Render a page as HTML. `path` is where the file will be, if not at the page's own address."""
        root = "../" * (path or page.path).count("/")
        return self._template_of(page.kind).render(
            logo=self._logo,
            page=page,
            frame=frame,
            root=root,
            twin=twin,
            version=self._version,
        )

    def _template_of_kind(self, kind: str) -> Template:
        return self._html.select_template([f"{kind}.html", "page.html"])

    def markdown(self, page: Page, frame: Frame, *, path: str) -> str:
        text = self._text.get_template("page.md").render(page=page, frame=frame, root="../" * path.count("/"))
        return text.strip() + "\n"

    def text(self, template: str, **values: object) -> str:
        return self._text.get_template(template).render(values)

    def xml(self, template: str, **values: object) -> str:
        return self._html.get_template(template).render(values)


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Merge globals into a plain dict, because every page copies them and Jinja's ChainMap is slow to copy."""
        return {**self.globals, **(d or {})}


def _environment(loader: BaseLoader) -> Environment:
    environment = _Environment(
        loader=loader,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals |= {"glyphs": GLYPHS, "vega": vega.LIBRARY}
    environment.filters["value_table"] = value_table
    environment.filters["under"] = lambda href, root: href if "://" in href or href[0] == "#" else root + href
    return environment
