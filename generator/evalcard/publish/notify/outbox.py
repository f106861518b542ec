"""The file that remembers what was told, and holds what is still to be sent."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from pydantic import AwareDatetime, BaseModel, ValidationError

from evalcard.health.events import Event, events
from evalcard.health.project import ProjectHealth, SuiteHealth
from evalcard.health.state import Health
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.publish.notify.alerts import Alert, tell
from evalcard.publish.notify.messages import Message, without_flood
from evalcard.support.errors import EvalcardError
from evalcard.support.files import write_whole

FILE_NAME = ".evalcard-notified"

# An address that stays broken must not make the file grow for ever.
_MOST_WAITING = 20


class Mark(BaseModel):
    """How far one track was told. A time, so that history which is imported or restated is no news."""

    at: AwareDatetime
    told: list[str]
    """The events of that time, to which reruns or another shard may yet add."""
    has_incident: bool


class Outbox(BaseModel):
    marks: dict[str, dict[str, Mark]] = {}
    """By suite, then by candidate."""
    alerts: list[Alert] = []
    waiting: list[Message] = []

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise EvalcardError(
                f"{path}: not as evalcard wrote it; remove it, at the price of one repeat of the latest messages"
            ) from None

    def write(self, path: Path) -> None:
        write_whole(path, self.model_dump_json(indent=1, exclude_none=True) + "\n")

    def gather(self, project: ProjectHealth) -> None:
        """Add what has happened since the last time."""
        due = [(each.suite, event) for each in project.suites for event in self._news(each)]
        due.sort(key=lambda pair: pair[1].run.run_at)
        if tracks := [health for each in project.suites for health in each.tracks.values()]:
            messages = without_flood(list(tell(due, self.alerts, tracks[0].newest)))
            self.waiting = [*self.waiting, *messages][-_MOST_WAITING:]

    def _news(self, found: SuiteHealth) -> Iterator[Event]:
        by_candidate = defaultdict(list)
        for event in events(found):
            if event.is_worth_a_message:
                by_candidate[event.run.candidate].append(event)
        marks = self.marks.setdefault(found.suite.name, {})
        for name, health in found.tracks.items():
            own, latest = by_candidate[name], health.track.latest.run_at
            if mark := marks.get(name):
                yield from (event for event in own if _is_after(event, mark))
            elif _is_current(health, found):
                yield from (event for event in own if event.run is health.track.latest)
            told = {_key(event) for event in own if event.run.run_at == latest}
            incidents = [*health.incidents, *(event.incident for event in own if event.incident)]
            marks[name] = Mark(
                at=latest,
                told=sorted(told.union(mark.told if mark and mark.at == latest else ())),
                has_incident=any(each.standing for each in incidents),
            )


def _key(event: Event) -> str:
    return f"{event.run.run} {event.id}"


def _is_after(event: Event, mark: Mark) -> bool:
    if event.run.run_at >= mark.at:
        return _key(event) not in mark.told
    # A run that arrived late, or a corrected date, can put a new incident behind the mark.
    return event.incident is not None and bool(event.incident.standing) and not mark.has_incident


def _is_current(health: Health, found: SuiteHealth) -> bool:
    """The last run of a candidate that was dropped long ago is no news."""
    newest = max(each.track.latest.run_at for each in found.tracks.values())
    is_recent = newest - health.track.latest.run_at <= SAME_NIGHT
    return is_recent and not health.is_overdue and health.state != "retired"
