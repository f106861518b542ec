"""The Governance page: what waits for a person, and where each candidate stands."""

from collections.abc import Iterator, Sequence

from evalcard.model.config import Config
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Figure,
    Link,
    Notice,
    Page,
    Pill,
    Section,
    Table,
    hint,
    joined,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.site import addresses
from evalcard.publish.site.extensions import SiteTab
from evalcard.publish.site.rendering import Deadline
from evalcard.support import formatting as show
from evalcard.support.times import format_time
from evalcard.warehouse.database import Warehouse
from evalcard.workflows.promotion.assessment import Promotion
from evalcard.workflows.promotion.progress_cells import progress_cells
from evalcard.workflows.watch import sections as parts
from evalcard.workflows.watch.governance import Governance, governance
from evalcard.workflows.watch.governance_json import JSON_FILE, governance_json


def tabs(contexts: Sequence[SuiteContext], config: Config, warehouse: Warehouse | None) -> Iterator[SiteTab]:
    promotion = Promotion((context.suite for context in contexts), warehouse, config)
    watchlist = promotion.watchlist
    registry, latest = watchlist.registry, watchlist.latest
    if not (registry or watchlist.faults):
        return
    found = governance(promotion)
    is_example = any(each.example for each in (registry, *watchlist.reports.values()) if each)
    deadlines = []
    if registry and latest and found.stale_after:
        hours = registry.cadence_hours + registry.grace_hours
        deadlines.append(Deadline("the candidate watch", format_time(latest.at), hours))
    yield SiteTab(
        page=_page(found),
        files={JSON_FILE: governance_json(found, is_example=is_example)},
        is_example=is_example,
        deadlines=deadlines,
    )


def _page(found: Governance) -> Page:
    blockers, latest = found.blockers, found.watchlist.latest
    heading = show.listed(blockers) if blockers else "Nothing is waiting for a person"
    return Page(
        kind="governance",
        path="governance.html",
        title="Governance",
        heading=heading if latest or found.queues.faulty_files else "The watch has not run yet",
        eyebrow=[
            Pill("fail", "Blocked") if blockers else Pill("pass", "Healthy"),
            f" Candidate watch of {show.day_and_time(latest.at)}" if latest else " Candidate watch",
        ],
        summary=list(_production(found)),
        notices=list(_notices(found)),
        figures=list(_figures(found)),
        sections=[
            *parts.reviews(found),
            *parts.failures(found),
            *parts.unclassified(found),
            *_positions(found),
            *parts.prescreen(found),
            *parts.sources(found),
        ],
    )


def _production(found: Governance) -> Iterator[str]:
    if names := found.incumbents:
        yield f"{show.listed(names)} {'is the incumbent' if len(names) == 1 else 'are the incumbents'}. "
    if found.decision:
        decision = found.decision.decision
        yield (
            f"{decision.candidate} was promoted at {decision.stage} "
            f"by {decision.approver} on {show.day(decision.date)}."
        )
    elif found.candidates:
        yield "No decision record promotes a challenger."


def _notices(found: Governance) -> Iterator[Notice]:
    if names := found.queues.faulty_files:
        advice = hint(", so this page may be incomplete. `evalcard validate` says what to fix.")
        yield Notice([f"Could not read {show.listed(names, 20)}", *advice], "fail")
    for each in found.unsafe:
        yield Notice([f"{each.candidate} is the incumbent, and has an unsafe run. {each.harm}"], "fail")
    for each in found.lost:
        reasons = " ".join(check.message for check in each.pending.blockers) if each.pending else ""
        yield Notice([f"{each.candidate} was promoted, and is now {each.label}. {reasons}"], "fail")
    for each in found.untested:
        yield Notice([f"{each.candidate} has a new version, which needs a run."], "flaky")
    if (registry := found.watchlist.registry) and registry.suite and not found.suites:
        yield Notice([f"The registry's suite, {registry.suite}, has no runs or no stages."], "flaky")


def _figures(found: Governance) -> Iterator[Figure]:
    registry, due, stale = found.watchlist.registry, found.next_run, found.stale_after
    if not (registry and found.watchlist.latest):
        return
    total = len(found.queues.sources) + len(registry.discovery)
    read = total - len(found.queues.failures)
    yield Figure(
        "Sources read", f"{read:,} of {total:,}", f"for {show.plural(len(found.candidates), 'candidate')}"
    )
    accepted = [each for each in found.watchlist.reports.values() if each.accepted]
    if accepted and (last := accepted[-1]).accepted:
        yield Figure("Baseline", show.short_day(last.at), f"accepted by {last.accepted.by}")
    else:
        yield Figure("Baseline", show.UNKNOWN, "no report is accepted yet")
    if due and stale:
        yield Figure("Next run", show.short_day(due), f"every {registry.cadence_hours:g} h")
        yield Figure(
            "Stale after", show.short_day(stale), f"{stale:%H:%M} ({registry.grace_hours:g} h grace)"
        )


def _positions(found: Governance) -> Iterator[Section]:
    if not found.candidates:
        return
    columns = [
        Column("Candidate", "name"),
        Column("Status", "status"),
        Column("Next gate"),
        Column("Priority"),
    ]
    rows = [
        [Cell(each.name, note=each.role), *progress_cells(found.standings[each.name]), Cell(each.priority)]
        for each in found.candidates
    ]
    pages = [
        Link(f"promotion in {name}", addresses.suite_file(name, "promotion.html")) for name in found.suites
    ]
    yield Section(
        title="Where each candidate stands",
        anchor="candidates",
        table=Table(columns, rows, stacks=True, labels_texts=True),
        footer=[
            "Only a person's committed decision promotes a candidate. See ",
            *joined([*pages, Link(JSON_FILE, JSON_FILE)], " and "),
            ".",
        ],
    )
