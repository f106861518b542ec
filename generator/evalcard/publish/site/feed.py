"""The entries of feed.xml: regressions, recoveries, outages and changes of the gate."""

import uuid
from dataclasses import dataclass
from datetime import UTC, datetime

from evalcard.health.events import Event, events
from evalcard.health.project import ProjectHealth
from evalcard.history.suite import Suite
from evalcard.model.config import Config
from evalcard.publish.site.addresses import incident_page, published, run_page
from evalcard.support.times import format_time

_MOST_ENTRIES = 100


@dataclass(frozen=True)
class Entry:
    id: str
    kind: str
    title: str
    summary: str
    at: str
    href: str


@dataclass(frozen=True)
class Feed:
    id: str
    title: str
    updated: str
    base: str
    """Empty where the site's address is not configured; readers then resolve links against the feed's own."""
    entries: list[Entry]


def feed(project: ProjectHealth, config: Config) -> Feed:
    entries = [_entry(each.suite, event, config) for each in project.suites for event in events(each)]
    # Where there are too many, changes of the gate are the first to go.
    entries.sort(key=lambda entry: (entry.kind != "gate", entry.at), reverse=True)
    entries = sorted(entries[:_MOST_ENTRIES], key=lambda entry: entry.at, reverse=True)
    began = min(
        (each.suite.runs[0].run_at for each in project.suites), default=datetime.fromtimestamp(0, UTC)
    )
    updated = entries[0].at if entries else format_time(began)
    return Feed(_stable_id(config.title), config.title, updated, published(config.url, ""), entries)


def _entry(suite: Suite, event: Event, config: Config) -> Entry:
    run = event.run
    return Entry(
        id=_stable_id(run.suite, run.candidate, run.run, event.id),
        kind=event.kind,
        title=event.headline(suite),
        summary=event.summary,
        at=format_time(run.run_at),
        href=published(config.url, event_page(event)),
    )


def event_page(event: Event) -> str:
    return incident_page(event.incident.announced_by) if event.incident else run_page(event.run)


def _stable_id(*parts: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, "\n".join(("evalcard", *parts))).urn
