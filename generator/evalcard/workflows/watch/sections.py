"""The Governance page's queues, prescreen and sources."""

from collections.abc import Iterator

from evalcard.publish.components.blocks import Cell, Code, Column, Pill, Section, Table, hint
from evalcard.support import formatting as show
from evalcard.workflows.watch.governance import Governance
from evalcard.workflows.watch.queues import WatchedSource
from evalcard.workflows.watch.ranking import ranking

_MOST_NAMES = 200


def reviews(found: Governance) -> Iterator[Section]:
    if not found.queues.changes:
        return
    columns = [Column("Candidate", "name"), Column("Source"), Column("Change"), Column("Next gate")]
    rows = [
        [
            Cell(change.candidate.name),
            Cell(change.source.name, href=change.source.url),
            Cell(change.description, note=f"seen on {show.day(seen)}"),
            Cell(found.standings[change.candidate.name].next_gate or "No gate left"),
        ]
        for change in found.queues.changes
        if (seen := change.state.queued_at)
    ]
    yield Section(
        title="Changes to review",
        anchor="review",
        table=Table(columns, rows, stacks=True, labels_texts=True),
        footer=[
            "A change stays here until a person runs ",
            Code(found.accept_command),
            ". That passes no stage.",
        ],
    )


def failures(found: Governance) -> Iterator[Section]:
    if found.queues.failures and found.watchlist.latest:
        rows = [
            [Cell(each.source, href=each.url, note=each.candidate or "discovery"), Cell(each.reason)]
            for each in found.queues.failures
        ]
        yield Section(
            title="Failed sources",
            anchor="failures",
            table=Table([Column("Source", "name"), Column("Failure")], rows),
            footer=["Whether these have changed is unknown."],
            is_half=bool(found.queues.unclassified),
        )


def unclassified(found: Governance) -> Iterator[Section]:
    if not (names := found.queues.unclassified):
        return
    rows = [
        [Cell(each.name, note=each.source), Cell(show.day(each.first_seen), sort=each.first_seen.timestamp())]
        for each in names[:_MOST_NAMES]
    ]
    more = len(names) - len(rows) + found.queues.left_out
    yield Section(
        title="Names to classify",
        anchor="discovered",
        table=Table([Column("Name", "name"), Column("First seen")], rows),
        footer=[
            *([f"And {more:,} more. "] if more else []),
            *hint("Mark each `watch` or `defer` in the registry."),
        ],
        is_half=bool(found.queues.failures),
    )


def prescreen(found: Governance) -> Iterator[Section]:
    if not (scores := found.watchlist.prescreen):
        return
    whole = sum(scores.weights.values())
    columns = [
        Column("Candidate", "name"),
        Column("Rank", "number"),
        Column("Weighted", "number"),
        *(
            Column(f"{name} ({show.percent(weight / whole)})", "number")
            for name, weight in scores.weights.items()
        ),
    ]
    rows = [
        [
            Cell(each.candidate),
            Cell(str(each.rank or "unranked"), sort=each.rank or len(scores.scores) + 1),
            Cell(show.decimal(each.total)),
            *(
                Cell(show.decimal(one.score), href=one.evidence) if one else Cell(show.UNKNOWN)
                for one in map(each.scores.get, scores.weights)
            ),
        ]
        for each in ranking(scores)
    ]
    yield Section(
        title="Prescreen: not replay evidence",
        anchor="prescreen",
        lead=["Judgements from reading, to choose what to replay. No gate counts them."],
        table=Table(columns, rows, stacks=True, labels_texts=True),
        footer=["Each score links to its evidence. A candidate with an unscored capability is not ranked."],
    )


def sources(found: Governance) -> Iterator[Section]:
    if not (registry := found.watchlist.registry):
        return
    columns = [Column("Candidate", "name"), Column("State", "status"), Column("Source"), Column("Last known")]
    rows = [
        [
            Cell(each.candidate.name),
            Cell(pill=_state(each)),
            Cell(each.source.name, href=each.source.url),
            Cell(_last_known(each)),
        ]
        for each in found.queues.sources
    ]
    yield Section(
        title="Every source",
        anchor="sources",
        table=Table(columns, rows, stacks=True, labels_texts=True),
        is_folded=True,
    )
    if registry.classified:
        rows = [[Cell(name), Cell(choice)] for name, choice in sorted(registry.classified.items())]
        table = Table([Column("Name", "name"), Column("Classified as")], rows)
        yield Section(title="Names already classified", table=table, is_folded=True)


def _state(each: WatchedSource) -> Pill:
    if each.failure:
        return Pill("error", "Not read")
    return Pill("flaky", "Changed") if each.state.queued_at else Pill("pass", "Read")


def _last_known(each: WatchedSource) -> str:
    latest = each.state.latest or show.UNKNOWN
    return show.shorten(latest, 20) if each.source.version is None else latest
