"""The model audit matrix: the grid and its coverage."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evalcard.ingest.collect import Collection
from evalcard.model.config import Config
from evalcard.publish.components.blocks import Cell, Column, Figure, Notice, Page, Section, Table
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.site.extensions import SiteTab
from evalcard.support import formatting as show
from evalcard.warehouse.database import Warehouse
from evalcard.workflows.audit.cards import PATH, Rows, has_card
from evalcard.workflows.audit.files import read_audit
from evalcard.workflows.audit.matrix import JudgedRow, audit
from evalcard.workflows.audit.row import PASSING


def tabs(contexts: Sequence[SuiteContext], config: Config, _warehouse: Warehouse | None) -> Iterator[SiteTab]:
    files = read_audit(config)
    if not (files.rows or files.unreadable or config.audit.inventory):
        return
    matrix = audit(
        files, [each.suite for each in contexts], contexts[0].collection if contexts else Collection(), config
    )
    matrix.sort(key=lambda each: each.combination.key if each.combination else ())
    rows = Rows(contexts, config)
    # Rows that repeat a combination are all refused, and share its one cell.
    cells = list({each.combination.key: each for each in reversed(matrix) if each.combination}.values())[::-1]
    counts = Counter(each.state for each in cells)
    passing = counts["pass"] + counts["pass-with-affordance"]
    stated = sum(each.is_stated_pass for each in cells)
    heading = (
        f"{passing:,} of {show.plural(len(cells), 'combination')} {'passes' if passing == 1 else 'pass'}"
    )
    notices = []
    if refused := sum(bool(each.refusals) for each in matrix):
        text = f"{show.plural(refused, 'row is', 'rows are')} refused. A refused row never counts as passing."
        notices.append(Notice([text], "fail"))
    if unread := [file.name for file, _ in files.unreadable]:
        notices.append(
            Notice([f"Rows may be missing: {show.listed(unread, 20)} could not be read."], "flaky")
        )
    cards = sorted(filter(has_card, matrix), key=lambda each: not each.refusals)
    page = Page(
        kind="audit",
        path=PATH,
        title="Model audit",
        heading=f"{heading}, {stated:,} only as stated" if stated else heading,
        summary=[
            "Each model, through each provider path, on each agent surface.",
            f" Ages are counted to the newest run, of {show.day(rows.newest)}." if rows.newest else "",
        ],
        notices=notices,
        figures=[
            Figure("Passing", f"{passing:,}", f"{counts['pass-with-affordance']:,} with an affordance"),
            Figure("Degraded", f"{counts['degraded']:,}", "within stated limits"),
            Figure(
                "Not working",
                f"{counts['blocked'] + counts['unsupported']:,}",
                f"{counts['blocked']:,} blocked · {counts['unsupported']:,} unsupported",
            ),
            Figure(
                "Unknown",
                f"{counts['not-yet-run'] + counts['refused']:,}",
                f"{counts['not-yet-run']:,} not yet run · {counts['refused']:,} refused",
            ),
        ],
        sections=[
            *([_grid(cells, rows), _coverage(cells, config.audit.required)] if cells else []),
            *map(rows.card, cards),
        ],
    )
    yield SiteTab(page=page, is_example=config.audit.example)


def _by_surface(cells: Sequence[JudgedRow]) -> dict[str, list[JudgedRow]]:
    spellings: dict[str, str] = {}
    surfaces: dict[str, list[JudgedRow]] = {}
    for each in cells:
        if each.combination:
            name = spellings.setdefault(each.combination.key[2], each.combination.surface)
            surfaces.setdefault(name, []).append(each)
    return dict(sorted(surfaces.items()))


def _grid(cells: Sequence[JudgedRow], rows: Rows) -> Section:
    surfaces = list(_by_surface(cells))
    places = {name.casefold(): place for place, name in enumerate(surfaces, start=1)}
    lines: dict[tuple[str, ...], list[Cell]] = {}
    for each in cells:
        if found := each.combination:
            line = lines.setdefault(
                found.key[:2], [Cell(found.model, note=found.provider), *(Cell() for _ in surfaces)]
            )
            line[places[found.key[2]]] = rows.cell(each)
    columns = [Column("Model and provider path", "name"), *(Column(name, "status") for name in surfaces)]
    return Section(
        title="Models by surface",
        anchor="audit-grid",
        lead=[
            "Evidence for one surface never counts for another. "
            "A stated pass cites only files or links, which are not checked."
        ],
        table=Table(columns, list(lines.values()), stacks=True, labels_statuses=True),
    )


def _coverage(cells: Sequence[JudgedRow], required: Sequence[str]) -> Section:
    def share(count: int, total: int) -> Cell:
        return Cell(f"{count:,}/{total:,}", sort=round(count / total, 4))

    lines = [
        [
            Cell(surface),
            share(sum(each.state not in ("not-yet-run", "refused") for each in found), len(found)),
            share(sum(each.state in PASSING for each in found), len(found)),
            *(
                share(sum(each.coverage.get(name) == "pass" for each in found), len(found))
                for name in required
            ),
        ]
        for surface, found in _by_surface(cells).items()
    ]
    audited = sum(each.state not in ("not-yet-run", "refused") for each in cells)
    titles = ("Audited", "Passing", *required)
    return Section(
        title=f"Coverage: {audited:,} of {len(cells):,} audited",
        lead=["For each surface, how many of its combinations passed each required scenario."],
        table=Table([Column("Surface", "name"), *(Column(t, "number") for t in titles)], lines, stacks=True),
    )
