"""Make a tab of each Markdown file that `pages` names."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from evalcard.health.project import ProjectHealth
from evalcard.health.views import add_views
from evalcard.model.config import read_text
from evalcard.model.redaction import Redactor
from evalcard.publish.components.blocks import Cell, Column, Page, Section, Table, first_of
from evalcard.publish.own_pages.parts import Part, parts_of
from evalcard.publish.own_pages.specs import own_chart
from evalcard.publish.reports.tabular import cell_text, json_value
from evalcard.publish.site.extensions import SiteTab
from evalcard.support import formatting as show
from evalcard.support.errors import EvalcardError
from evalcard.support.slugs import slug
from evalcard.warehouse.database import Warehouse
from evalcard.warehouse.query import Answer, QueryError, confine, run_confined

_MOST_LISTED, _LONGEST_CELL = 500, 2000


def own_tabs(warehouse: Warehouse, project: ProjectHealth, warn: Callable[[str], None]) -> list[SiteTab]:
    """Build the team's pages. Their queries see only the warehouse, which holds only what `publish` allows."""
    config, files = warehouse.config, dict[str, Path]()
    for pattern, matches in config.matching(config.pages).items():
        if not matches:
            warn(f"`pages`: {pattern!r} matches no file")
        for file in matches:
            if (other := files.setdefault(f"pages/{slug(file.stem)}.html", file)) != file:
                raise EvalcardError(f"{other} and {file}: both would be one page; rename one")
    if files:
        add_views(warehouse, project)
        confine(warehouse)
    is_example = any(each.suite.settings.example for each in project.suites)
    return [
        SiteTab(page=_page(file, path, warehouse), is_example=is_example, deadlines=None)
        for path, file in files.items()
    ]


def _page(file: Path, path: str, warehouse: Warehouse) -> Page:
    parts = list(parts_of(Redactor(warehouse.config.redact, personal=False).text(read_text(file))))
    title = parts.pop(0).text if parts and parts[0].kind == "title" else file.stem
    sections = list(_sections(parts, str(file), warehouse))
    return Page(kind="own", path=path, title=title, heading=title, sections=sections)


def _sections(parts: Iterable[Part], file: str, warehouse: Warehouse) -> Iterator[Section]:
    """Group parts into cards of a heading, prose, a chart and a table. A part out of that order starts another."""
    blank = section = Section(title="")
    answer = None
    for kind, text, line in parts:
        is_next = kind in ("title", "heading") or (
            section.chart if kind == "vega-lite" else section.table or section.chart
        )
        if is_next and section is not blank:
            yield section
            section = blank
        if kind == "prose":
            section = replace(section, prose=text)
        elif kind == "sql":
            try:
                answer = run_confined(warehouse, text)
            except QueryError as error:
                raise EvalcardError(f"{file}: line {line + error.line - 1}: {error}") from None
            section = _with_table(section, answer)
        elif kind == "vega-lite":
            if answer is None:
                raise EvalcardError(
                    f"{file}: line {line}: a chart shows the query before it; add a `sql` fence above"
                )
            section = replace(section, chart=own_chart(text, answer, file, line))
        else:
            section = replace(section, title=text)
    if section is not blank:
        yield section


def _with_table(section: Section, answer: Answer) -> Section:
    rows = answer.rows[:_MOST_LISTED]
    columns = [
        Column(name, "number" if any(_is_number(row[place]) for row in rows) else "text")
        for place, name in enumerate(answer.columns)
    ]
    footer = first_of(len(rows), len(answer.rows)) if rows else ["The query gives no rows."]
    return replace(section, table=Table(columns, [list(map(_cell, row)) for row in rows]), footer=footer)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _cell(value: object) -> Cell:
    if (plain := json_value(value)) is None:
        return Cell(show.UNKNOWN)
    if isinstance(value, datetime):
        return Cell(show.day_and_time(value), sort=(value - datetime.min).total_seconds())  # noqa: DTZ901
    if isinstance(plain, float):
        # Ten digits hide floating-point error, and nothing that a query rounded to.
        return Cell(f"{plain:.10g}", sort=plain)
    return Cell(show.shorten(cell_text(value), _LONGEST_CELL))
