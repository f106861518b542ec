"""The file that records which events were announced, and queues the messages that are not yet delivered."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from pydantic import AwareDatetime, BaseModel, ValidationError

from evalcard.health.events import Event, events
from evalcard.health.project import ProjectHealth, SuiteHealth
from evalcard.health.state import Health
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.publish.notify.alerts import Alert, messages_for
from evalcard.publish.notify.messages import Message, combined_if_many
from evalcard.support.errors import EvalcardError
from evalcard.support.files import write_whole

FILE_NAME = ".evalcard-notified"

# An address that stays broken must not make the file grow for ever.
_MOST_WAITING = 20


class Position(BaseModel):
    """How far a track's events have been announced. It is a time, so that imported or restated runs send nothing."""

    at: AwareDatetime
    told: list[str]
    """The events announced at that time. A rerun or another shard may add more."""
    has_incident: bool


class Outbox(BaseModel):
    marks: dict[str, dict[str, Position]] = {}
    """By suite, then by candidate."""
    alerts: list[Alert] = []
    waiting: list[Message] = []

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise EvalcardError(
                f"{path}: this file is damaged; remove it. The latest messages will be sent once more"
            ) from None

    def write(self, path: Path) -> None:
        write_whole(path, self.model_dump_json(indent=1, exclude_none=True) + "\n")

    def gather(self, project: ProjectHealth) -> None:
        """Queue messages for the events since the last call."""
        new = [(each.suite, event) for each in project.suites for event in self._new_events(each)]
        new.sort(key=lambda pair: pair[1].run.run_at)
        if tracks := [health for each in project.suites for health in each.tracks.values()]:
            messages = combined_if_many(list(messages_for(new, self.alerts, tracks[0].newest)))
            self.waiting = [*self.waiting, *messages][-_MOST_WAITING:]

    def _new_events(self, found: SuiteHealth) -> Iterator[Event]:
        by_candidate = defaultdict(list)
        for event in events(found):
            if event.is_worth_a_message:
                by_candidate[event.run.candidate].append(event)
        marks = self.marks.setdefault(found.suite.name, {})
        for name, health in found.tracks.items():
            own, latest = by_candidate[name], health.track.latest.run_at
            if position := marks.get(name):
                yield from (event for event in own if _is_after(event, position))
            elif _is_current(health, found):
                yield from (event for event in own if event.run is health.track.latest)
            told = {_key(event) for event in own if event.run.run_at == latest}
            incidents = [*health.incidents, *(event.incident for event in own if event.incident)]
            marks[name] = Position(
                at=latest,
                told=sorted(told.union(position.told if position and position.at == latest else ())),
                has_incident=any(each.standing for each in incidents),
            )


def _key(event: Event) -> str:
    return f"{event.run.run} {event.id}"


def _is_after(event: Event, position: Position) -> bool:
    if event.run.run_at >= position.at:
        return _key(event) not in position.told
    # A run that arrived late, or a corrected date, can put a new incident behind the position.
    return event.incident is not None and bool(event.incident.standing) and not position.has_incident


def _is_current(health: Health, found: SuiteHealth) -> bool:
    """Whether a candidate still runs, so that the first call does not announce the last run of one long gone."""
    newest = max(each.track.latest.run_at for each in found.tracks.values())
    is_recent = newest - health.track.latest.run_at <= SAME_NIGHT
    return is_recent and not health.is_overdue and health.state != "retired"
