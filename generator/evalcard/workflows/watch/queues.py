"""The changes, failures and new names that wait for a person, for `watch` and the Governance page."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from evalcard.workflows.watch.files import Watchlist
from evalcard.workflows.watch.registry import Candidate, Endpoint, Registry, Source
from evalcard.workflows.watch.report import DiscoveryCheck, SourceCheck, SourceState


class WatchedSource(NamedTuple):
    candidate: Candidate
    source: Source
    state: SourceState
    failure: str | None
    """Why the newest report could not read it."""

    @property
    def description(self) -> str:
        """Its queued change, in words."""
        if self.state.baseline == self.state.latest:
            return "changed, then changed back"
        if self.source.version is None:
            return "its text changed"
        return f"{self.state.baseline} → {self.state.latest}"


class Failed(NamedTuple):
    candidate: str | None
    """None for a discovery source."""
    source: str
    url: str
    reason: str


class Discovered(NamedTuple):
    name: str
    source: str
    first_seen: datetime


@dataclass
class Queues:
    sources: list[WatchedSource] = field(default_factory=list)
    failures: list[Failed] = field(default_factory=list)
    unclassified: list[Discovered] = field(default_factory=list)
    left_out: int = 0
    """Unclassified names that did not fit in the newest report."""
    faulty_files: list[str] = field(default_factory=list)

    @property
    def changes(self) -> list[WatchedSource]:
        return [each for each in self.sources if each.state.queued_at]

    def new_version_at(self, candidate: str) -> datetime | None:
        """When its newest version was first seen, whether or not a person has accepted that."""
        own = (each for each in self.sources if each.candidate.name == candidate)
        states = (each.state for each in own if each.source.version is not None)
        return max(filter(None, (each.queued_at or each.changed_at for each in states)), default=None)


def queues(watchlist: Watchlist) -> Queues:
    found = Queues(faulty_files=[file.name for file, _ in watchlist.faults])
    if (registry := watchlist.registry) is None:
        return found
    latest, states = watchlist.latest, watchlist.states()
    checks = {(each.candidate, each.source): each for each in (latest.sources if latest else ())}
    for candidate in registry.candidates:
        for source in candidate.sources:
            key = candidate.name, source.name
            failure = _failure(source, checks.get(key))
            found.sources.append(WatchedSource(candidate, source, states.get(key, SourceState()), failure))
            if failure:
                found.failures.append(Failed(*key, source.url, failure))
    listings = {each.source: each for each in (latest.discovery if latest else ())}
    for listing in registry.discovery:
        check = listings.get(listing.name)
        found.left_out += check.left_out if check else 0
        if failure := _failure(listing, check):
            found.failures.append(Failed(None, listing.name, listing.url, failure))
    found.unclassified = _unclassified(watchlist, registry)
    return found


def _failure(source: Endpoint, check: SourceCheck | DiscoveryCheck | None) -> str | None:
    if check is None:
        return "not checked yet"
    return check.failure if check.request in (None, source.request) else "not checked since it was edited"


def _unclassified(watchlist: Watchlist, registry: Registry) -> list[Discovered]:
    """List the names that any report discovered and the registry lacks, even if their source has since dropped them."""
    known, sources = registry.known_names, {each.name for each in registry.discovery}
    found: dict[str, Discovered] = {}
    for report in watchlist.reports.values():
        for check in report.discovery:
            for name in check.unknown:
                if check.source in sources and name not in known:
                    found.setdefault(name, Discovered(name, check.source, report.at))
    return sorted(found.values())
