"""A track's state: the one answer that every page, badge, report and gate displays."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise, takewhile
from statistics import median_low
from typing import NamedTuple, get_args

from evalcard.health import wording
from evalcard.health.acknowledgements import Acknowledgement, acknowledgements
from evalcard.health.findings import Finding
from evalcard.health.incidents import Incident
from evalcard.health.summaries import NOTHING_WRONG, why_no_pass
from evalcard.health.timeline import News, Timeline, state_without_regression
from evalcard.health.trends import Trend, trends
from evalcard.health.untested import Untested, untested
from evalcard.history.records import RunSummary
from evalcard.history.rhythm import RETIRED_AFTER_RUNS, STALE_AFTER_RUNS
from evalcard.history.succession import Lineage
from evalcard.history.suite import Suite
from evalcard.history.track import Track
from evalcard.model.run import State
from evalcard.support import formatting as show

WORST_FIRST: tuple[State, ...] = get_args(State)

_IRREGULAR_AFTER, _RECENT_RUNS = timedelta(days=30), 5
LONE_AFTER = timedelta(days=300)


class Reading(NamedTuple):
    state: State
    summary: str
    """One line, with no full stop."""
    since: RunSummary | None = None


@dataclass(frozen=True, eq=False)
class Health:
    suite: Suite
    track: Track
    follow: Callable[[Lineage], Timeline]
    newest: datetime
    """The project's newest run, against which age is measured."""
    now: datetime
    """The time against which acknowledgements expire. A build has no clock, and gives the suite's newest run."""
    is_proposed: bool = False
    """The latest run is a pull request's."""
    unread_files: int = 0

    @cached_property
    def timeline(self) -> Timeline:
        return self.follow(self.track.lineage)

    @cached_property
    def findings(self) -> list[Finding]:
        """The findings that are open or were ever confirmed, oldest first."""
        return self.timeline.findings

    @cached_property
    def standing(self) -> list[Finding]:
        return self.timeline.standing

    @property
    def incidents(self) -> list[Incident]:
        return self.timeline.incidents

    @property
    def news(self) -> dict[int, News]:
        return self.timeline.news

    @cached_property
    def trends(self) -> dict[str, Trend]:
        return trends(self.suite, self.track, self.standing, self.timeline.tracker.records())

    @cached_property
    def acknowledgements(self) -> dict[Finding, Acknowledgement]:
        latest, notes = self.track.latest, self.suite.annotations
        return acknowledgements(
            self.timeline.known, notes, max(self.now, latest.run_at), latest if self.is_proposed else None
        )

    @cached_property
    def blocking(self) -> list[Finding]:
        """The confirmed, open, unacknowledged findings, less any that a pull request's run seems to fix."""
        return [
            each
            for each in self.standing
            if each.confirmed_by and not each.is_advisory and each not in self.acknowledgements
            if not (self.is_proposed and self.timeline.tracker.is_back(each))
        ]

    @cached_property
    def newly_blocking(self) -> list[Finding]:
        """The blocking findings that the latest run confirmed; for a pull request, those that may begin with it."""
        latest = self.track.latest
        new = (each for each in self.blocking if each.confirmed_by is latest)
        return [each for each in new if not self.is_proposed or each.start.latest is latest]

    @cached_property
    def watched(self) -> list[Finding]:
        blocking = set(self.blocking)
        return [each for each in self.standing if not each.is_advisory and each not in blocking]

    @cached_property
    def untested(self) -> Untested | None:
        return untested(self.suite, self.track)

    @property
    def deciding_run(self) -> RunSummary:
        """The latest run, unless a larger one before it is under its gate."""
        return self.timeline.failing if self.timeline.failed else self.track.latest

    @property
    def state(self) -> State:
        return self.reading.state

    @cached_property
    def stale_after(self) -> timedelta | None:
        if hours := self.suite.settings.max_age_hours:
            return timedelta(hours=hours)
        return self.track.rhythm and self.track.rhythm.after_missing(STALE_AFTER_RUNS)

    @property
    def doubtful_after(self) -> timedelta:
        """The age at which a page warns that the track is out of date. One with no schedule gets longer."""
        gaps = (later.run_at - earlier.run_at for earlier, later in pairwise(self.track.runs[-_RECENT_RUNS:]))
        return self.stale_after or max(_IRREGULAR_AFTER, STALE_AFTER_RUNS * median_low([timedelta(), *gaps]))

    @property
    def is_overdue(self) -> bool:
        return self.stale_after is not None and self.newest - self.track.latest.run_at > self.stale_after

    @cached_property
    def reading(self) -> Reading:
        """The track's state and its reason: the first that applies."""
        track, latest = self.track, self.track.latest
        if why := self._why_replaced():
            return Reading("retired", why)
        if self.blocking:
            return Reading("regressed", wording.title(self.blocking), self._since(self.blocking))
        state = state_without_regression(latest, is_failing=bool(self.timeline.failed), is_watched=False)
        if state != "healthy":
            failing = self.timeline.failing if self.timeline.failed else None
            reason = why_no_pass(self.suite, latest, failing) or ""
            gaps = takewhile(lambda run: run.status in ("partial", "error"), reversed(track.runs))
            return Reading(state, reason, (self.timeline.failed or list(gaps)[-1:])[0])
        if self._has_stopped():
            return Reading("retired", f"It has not run since {wording.day(latest)}, while others went on")
        if self.untested:
            return Reading("incomplete", self.untested.failure.message.removesuffix("."))
        if self.unread_files:
            return Reading("incomplete", f"{show.plural(self.unread_files, 'result file')} could not be read")
        if self.is_overdue:
            return Reading("stale", f"No run since {wording.day(latest)}")
        if self.watched:
            return Reading("watch", wording.title(self.watched), self._since(self.watched))
        if doubted := doubtful_date(self.suite, track):
            return Reading(
                "watch", f"A run is dated {wording.day(doubted)}, long after the others; check its time"
            )
        return Reading("healthy", NOTHING_WRONG)

    def incident_announced_by(self, run: RunSummary) -> Incident | None:
        return next((each for each in self.incidents if each.announced_by is run), None)

    def is_acknowledged(self, incident: Incident) -> bool:
        return bool(incident.standing) and all(each in self.acknowledgements for each in incident.standing)

    def last_good_before(self, findings: Iterable[Finding]) -> RunSummary | None:
        """The last run before any of them, or the incidents that they belong to, began."""
        own = list(findings)
        starts = [each.start for each in own] + [
            each.start for each in self.incidents if set(own) & set(each.findings)
        ]
        return min(
            filter(None, (each.last_good for each in starts)), key=lambda run: run.run_id, default=None
        )

    def state_at(self, run: RunSummary) -> State:
        """The state as it was known when that run was the latest."""
        if run is self.track.latest and self.state != "retired":
            return self.state
        return self.news[run.run_id].state or "incomplete"

    def _since(self, findings: list[Finding]) -> RunSummary:
        """The earliest first bad run of these findings, using their incident's date so that outputs agree."""
        dates = {each: incident.first_bad for incident in self.incidents for each in incident.standing}
        return min((dates.get(each, each.first_bad) for each in findings), key=lambda run: run.run_id)

    def _why_replaced(self) -> str | None:
        """Say which note or successor retired the candidate, if any. A successor inherits its open findings."""
        track, suite = self.track, self.suite
        if self.is_proposed:
            return None
        if suite.is_retired_by_note(track.candidate):
            return "Retired by a note in the configuration"
        # Whatever runs beside a silent configured candidate may be that candidate under a mistyped name.
        if track.lineage.successor and not (suite.settings.candidate and track in suite.running):
            return f"{track.lineage.successor.candidate} replaced it"
        return None

    def _has_stopped(self) -> bool:
        """Whether it missed many runs, with no confirmed finding, while other candidates kept running."""
        track, suite = self.track, self.suite
        if self.is_proposed or track in suite.running or any(each.confirmed_by for each in self.watched):
            return False
        limit = track.rhythm.after_missing(RETIRED_AFTER_RUNS) if track.rhythm else None
        limit = limit or (self.stale_after and self.stale_after * RETIRED_AFTER_RUNS)
        # Not the very newest, which may have a mistyped date.
        others = [run.run_at for run in suite.runs if run.evidence][-2:]
        return bool(limit and others[0] - track.latest.run_at > max(limit, self.stale_after or limit))


def doubtful_date(suite: Suite, track: Track) -> RunSummary | None:
    """A run dated far beyond a regular series, which may be a mistyped year."""
    if misdated := [run for run in suite.by_candidate[track.candidate] if run.is_misdated]:
        return misdated[0]
    is_lone = track.rhythm and track.latest.run_at - track.runs[-2].run_at > max(
        LONE_AFTER, 10 * track.rhythm.usual
    )
    return track.latest if is_lone else None


def worst(states: Iterable[State]) -> State:
    return min(states, key=WORST_FIRST.index, default="incomplete")
