"""The health of every track, and what it makes of each suite and of the project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from evalcard.health.incidents import Incident
from evalcard.health.state import WORST_FIRST, Health, Reading, doubtful_date, worst
from evalcard.health.timeline import News, Timeline, timelines
from evalcard.health.wording import changes_with
from evalcard.history.records import RunSummary
from evalcard.history.succession import Lineage
from evalcard.history.suite import Suite, load_suites
from evalcard.history.track import Track
from evalcard.model.run import State
from evalcard.support.formatting import listed
from evalcard.warehouse.database import Warehouse

_NO_EVIDENCE = ("A probe, so it is left out of every baseline", "Void, so it is left out of every baseline")


class Part(NamedTuple):
    """One candidate's share of an incident."""

    health: Health
    incident: Incident


@dataclass(frozen=True, eq=False)
class SuiteHealth:
    suite: Suite
    tracks: dict[str, Health]

    @cached_property
    def deciding(self) -> list[Health]:
        """The tracks that decide the suite's state and that a gate judges, worst first and then the headline."""
        suite = self.suite
        found = [each for each in self.tracks.values() if each.track in suite.running]
        if not suite.settings.candidate:
            others = (each for each in self.tracks.values() if each not in found)
            found += [each for each in others if each.track.rhythm or each.state == "regressed"]
        live = [each for each in found if each.state != "retired"] or found[: len(suite.running)]
        return sorted(
            live, key=lambda each: (WORST_FIRST.index(each.state), each.track is not suite.headline)
        )

    @cached_property
    def home(self) -> Health | None:
        """The oldest deciding track. It owns the suite's addresses, which must not move as states change."""
        return min(
            self.deciding, key=lambda each: (each.track.runs[0].run_at, each.track.candidate), default=None
        )

    @property
    def reading(self) -> Reading:
        if self.deciding:
            return self.deciding[0].reading
        if self.suite.is_retired_by_note(None) or (self.tracks and not self.suite.settings.candidate):
            return Reading("retired", "Retired by a note in the configuration")
        return Reading("incomplete", why_no_run(self.suite).removesuffix("."))

    @property
    def state(self) -> State:
        return self.reading.state

    @cached_property
    def troubled_others(self) -> list[Health]:
        """Tracks that are regressed or failing, but do not decide the suite's state."""
        newest = max((each.track.latest.run_at for each in self.deciding), default=None)
        return [
            each
            for each in self.tracks.values()
            if each not in self.deciding and each.state != "retired"
            if each.state == "regressed"
            or (each.state == "failing" and newest and each.track.latest.run_at > newest)
        ]

    def of(self, run: RunSummary) -> Health | None:
        """The track in which a run was judged, or the successor's that goes on from it; None for a probe or void run."""
        if (lineage := self.suite.succession.judged_in.get(run)) is None:
            return None
        while later := next(
            (each for each in (lineage.successor, lineage.resumed_as) if each and each.inherits(run)), None
        ):
            lineage = later
        return self._by_lineage[lineage]

    def news(self, run: RunSummary) -> News:
        health = self.of(run)
        return health.news[run.run_id] if health else News(summary=_NO_EVIDENCE[bool(run.void_reason)])

    @cached_property
    def incidents(self) -> list[list[Part]]:
        """The suite's incidents, each with a part for every candidate that it hit, in order of announcement."""
        found: list[list[Part]] = []
        for run in self.suite.runs:
            if (health := self.of(run)) and (incident := health.incident_announced_by(run)):
                part = Part(health, incident)
                if parts := next(
                    (parts for parts in reversed(found) if self._shares_change(part, parts)), None
                ):
                    parts.append(part)
                else:
                    found.append([part])
        return found

    def parts_with(self, incident: Incident) -> list[Part]:
        return self._parts[incident.announced_by]

    @cached_property
    def _parts(self) -> dict[RunSummary, list[Part]]:
        return {part.incident.announced_by: parts for parts in self.incidents for part in parts}

    def _shares_change(self, new: Part, parts: list[Part]) -> bool:
        """Whether `new` fell with the same change of a setting, such as a new judge, while `parts` was open."""
        run = new.incident.announced_by
        ends = [part.incident.closed_by for part in parts]
        if any(part.health is new.health for part in parts) or all(
            end and end.run_id < run.run_id for end in ends
        ):
            return False
        own, first = (set(changes_with(self.suite, each.incident).settings) for each in (new, parts[0]))
        return bool(own & first)

    @cached_property
    def _by_lineage(self) -> dict[Lineage, Health]:
        """The health of every lineage, including one that judged a new candidate's first runs and was then left."""
        any_health = next(iter(self.tracks.values()))
        lineages = self.suite.succession.lineages
        current = {each.track.lineage: each for each in self.tracks.values()}
        return {
            lineage: current.get(lineage) or replace(any_health, track=Track(lineage)) for lineage in lineages
        }


@dataclass(frozen=True)
class ProjectHealth:
    suites: Sequence[SuiteHealth]

    @property
    def state(self) -> State:
        return worst(each.state for each in self.suites)

    def as_of(self, now: datetime) -> "ProjectHealth":
        """The same findings by a clock, for a gate after a build. They are not worked out again."""
        return ProjectHealth(
            [
                SuiteHealth(
                    each.suite, {name: replace(health, now=now) for name, health in each.tracks.items()}
                )
                for each in self.suites
            ]
        )


def assess(
    warehouse: Warehouse, now: datetime | None = None, *, unread_files: int = 0, is_proposal: bool = False
) -> ProjectHealth:
    """Set up the health of every track, which is computed on first use.

    `now` is the clock, for a gate. With `is_proposal`, each suite's last run is a pull request's.
    """
    suites = load_suites(warehouse, is_proposal=is_proposal)
    times = (_sure_time(suite, track) for suite in suites for track in suite.tracks.values())
    newest = max(times, default=datetime.min.replace(tzinfo=UTC))

    def of_suite(suite: Suite) -> SuiteHealth:
        followed: dict[Lineage, Timeline] = {}
        today = now or max((_sure_time(suite, each) for each in suite.tracks.values()), default=newest)

        def follow(lineage: Lineage) -> Timeline:
            root = lineage
            while lineage not in followed and root.parent:
                root = root.parent
            if lineage not in followed:
                followed.update(timelines(suite, root))
            return followed[lineage]

        def health(track: Track) -> Health:
            return Health(suite, track, follow, newest, today, track.latest is suite.proposed, unread_files)

        return SuiteHealth(suite, {name: health(track) for name, track in suite.tracks.items()})

    return ProjectHealth(list(map(of_suite, suites)))


def _sure_time(suite: Suite, track: Track) -> datetime:
    """The time of the track's last run, unless its year looks mistyped and would make the others look abandoned."""
    return track.runs[-2 if doubtful_date(suite, track) is track.latest else -1].run_at


def why_no_run(suite: Suite, candidate: str | None = None) -> str:
    wanted = [candidate] if candidate else [period.name for period in suite.settings.candidate]
    if not wanted or not suite.tracks:
        return "No run counts yet: each is marked as a probe or as void."
    return f"No run of {listed(wanted)} counts; there are runs of {listed(list(suite.by_candidate), 20)}."
