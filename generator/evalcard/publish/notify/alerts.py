"""One message for one cause: which events are told together, and which trouble the team knows to be open."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic import AwareDatetime, BaseModel

from evalcard.formats.names import digest
from evalcard.health.events import Event
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.history.suite import Suite
from evalcard.publish.notify.messages import Message, Notice, message
from evalcard.support.formatting import listed, one_line

# How long the end of an outage waits for a candidate that is still down, or that may never run again.
_LONGEST_WAIT = 2 * SAME_NIGHT

News = tuple[Suite, Event]


class Trouble(NamedTuple):
    suite: str
    candidate: str
    incident: str
    """The run that announced it. Empty for an outage, of which a candidate has one at a time."""


class Alert(BaseModel):
    """What one message announced, until the last of it ends."""

    id: str
    at: AwareDatetime
    troubles: list[Trouble]
    back: list[Notice] = []
    """Of an outage: the candidates that answer again, and wait to be told with the rest."""

    def takes_in(self, outage: Event) -> bool:
        is_alike = any(each.suite == outage.run.suite and not each.incident for each in self.troubles)
        return is_alike and abs(outage.run.run_at - self.at) <= SAME_NIGHT


def tell(due: Sequence[News], alerts: list[Alert], newest: datetime) -> Iterator[Message]:
    """The messages for these events, which come oldest first. Keeps `alerts` up to date."""
    for group in _grouped(due):
        yield from (_end if group[0][1].kind == "recovery" else _begin)(group, alerts)
    for alert in alerts:
        if alert.back and newest - alert.back[0].at >= _LONGEST_WAIT:
            partly = message(alert.back, is_bad=False, title="The outage is partly over")
            waited_for = listed([f"{each.suite} / {each.candidate}" for each in alert.troubles])
            partly.lines.append(f"Not back yet: {one_line(waited_for)}.")
            alert.back = []
            yield partly


def _trouble(event: Event) -> Trouble:
    began = event.began or event.run
    return Trouble(began.suite, began.candidate, began.run if event.incident else "")


def _grouped(due: Sequence[News]) -> list[list[News]]:
    """A night's events of one kind: the outages of every suite, or the incidents of one."""

    def kind(event: Event) -> tuple[str, str | None]:
        return event.kind, event.run.suite if event.incident else None

    groups: list[list[News]] = []
    latest: dict[tuple[str, str], int] = {}
    for suite, event in due:
        # A candidate's own events stay apart, and in order.
        track = event.run.suite, event.run.candidate
        for place in range(latest.get(track, -1) + 1, len(groups)):
            first = groups[place][0][1]
            if kind(first) == kind(event) and event.run.run_at - first.run.run_at <= SAME_NIGHT:
                break
        else:
            place = len(groups)
            groups.append([])
        groups[place].append((suite, event))
        latest[track] = place
    return groups


def _begin(group: list[News], alerts: list[Alert]) -> Iterator[Message]:
    """Where each candidate has a job of its own, the first to meet an outage speaks for its suite."""
    untold = []
    for suite, event in group:
        if not event.incident and (known := next((each for each in alerts if each.takes_in(event)), None)):
            again = Notice.of(suite, event)
            known.troubles.append(_trouble(event))
            known.back = [e for e in known.back if (e.suite, e.candidate) != (again.suite, again.candidate)]
        else:
            untold.append((suite, event))
    if untold:
        troubles, run = [_trouble(event) for _, event in untold], untold[0][1].run
        alerts.append(
            Alert(id=f"evalcard-{digest([troubles, run.run], 16)}", at=run.run_at, troubles=troubles)
        )
        told = message([Notice.of(*each) for each in untold], is_bad=True)
        yield told.model_copy(update={"opens": [alerts[-1].id]})


def _end(group: list[News], alerts: list[Alert]) -> Iterator[Message]:
    """An outage is over when the last candidate that it hit is back."""
    notices: list[Notice] = []
    for suite, event in group:
        trouble = _trouble(event)
        own = [each for each in alerts if trouble in each.troubles]
        for alert in own:
            alert.troubles = [each for each in alert.troubles if each != trouble]
        (own[-1].back if own and not event.incident else notices).append(Notice.of(suite, event))
    ended = [each for each in alerts if not each.troubles]
    alerts[:] = [each for each in alerts if each.troubles]
    if notices := [*(notice for each in ended for notice in each.back), *notices]:
        yield message(notices, is_bad=False).model_copy(update={"closes": [each.id for each in ended]})
