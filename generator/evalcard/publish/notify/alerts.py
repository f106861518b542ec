"""Group events with one cause into one message, and track which announced problems are still open."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic import AwareDatetime, BaseModel

from evalcard.formats.names import digest
from evalcard.health.events import Event
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.history.suite import Suite
from evalcard.publish.notify.messages import EventText, Message, message
from evalcard.support.formatting import listed, one_line

# How long to hold the message that an outage has ended while a candidate is still down. It may never run again.
_LONGEST_WAIT = 2 * SAME_NIGHT

SuiteEvent = tuple[Suite, Event]


class Problem(NamedTuple):
    """One candidate's incident or outage."""

    suite: str
    candidate: str
    incident: str
    """The run that announced the incident. Empty for an outage, since a candidate has only one at a time."""


class Alert(BaseModel):
    """The problems that one message announced. It is kept until they have all ended."""

    id: str
    at: AwareDatetime
    problems: list[Problem]
    recovered: list[EventText] = []
    """The recoveries from an outage that are held back until every candidate has recovered."""

    def covers(self, outage: Event) -> bool:
        """Whether it already announced an outage of the same suite on the same night."""
        is_alike = any(each.suite == outage.run.suite and not each.incident for each in self.problems)
        return is_alike and abs(outage.run.run_at - self.at) <= SAME_NIGHT


def messages_for(events: Sequence[SuiteEvent], alerts: list[Alert], newest: datetime) -> Iterator[Message]:
    """Yield the messages for `events`, which are oldest first, and update `alerts` in place."""
    for group in _grouped(events):
        yield from (_announce_end if group[0][1].kind == "recovery" else _announce_start)(group, alerts)
    for alert in alerts:
        if alert.recovered and newest - alert.recovered[0].at >= _LONGEST_WAIT:
            partly = message(alert.recovered, is_bad=False, title="The outage is partly over")
            waited_for = listed([f"{each.suite} / {each.candidate}" for each in alert.problems])
            partly.lines.append(f"Not back yet: {one_line(waited_for)}.")
            alert.recovered = []
            yield partly


def _problem(event: Event) -> Problem:
    began = event.began or event.run
    return Problem(began.suite, began.candidate, began.run if event.incident else "")


def _grouped(events: Sequence[SuiteEvent]) -> list[list[SuiteEvent]]:
    """Group each night's events by kind: outages across all suites, and incidents within a suite."""

    def kind(event: Event) -> tuple[str, str | None]:
        return event.kind, event.run.suite if event.incident else None

    groups: list[list[SuiteEvent]] = []
    latest: dict[tuple[str, str], int] = {}
    for suite, event in events:
        # Two events of one candidate go in different groups, in order.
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


def _announce_start(group: list[SuiteEvent], alerts: list[Alert]) -> Iterator[Message]:
    """Open an alert and yield its message.

    An outage that an open alert covers joins it silently, so that a job for each candidate still gives one message.
    """
    unannounced = []
    for suite, event in group:
        if not event.incident and (known := next((each for each in alerts if each.covers(event)), None)):
            again = EventText.of(suite, event)
            known.problems.append(_problem(event))
            known.recovered = [
                e for e in known.recovered if (e.suite, e.candidate) != (again.suite, again.candidate)
            ]
        else:
            unannounced.append((suite, event))
    if unannounced:
        problems, run = [_problem(event) for _, event in unannounced], unannounced[0][1].run
        alerts.append(
            Alert(id=f"evalcard-{digest([problems, run.run], 16)}", at=run.run_at, problems=problems)
        )
        announcement = message([EventText.of(*each) for each in unannounced], is_bad=True)
        yield announcement.model_copy(update={"opens": [alerts[-1].id]})


def _announce_end(group: list[SuiteEvent], alerts: list[Alert]) -> Iterator[Message]:
    """Close problems and yield the message. The end of an outage is held until its last candidate has recovered."""
    texts: list[EventText] = []
    for suite, event in group:
        problem = _problem(event)
        own = [each for each in alerts if problem in each.problems]
        for alert in own:
            alert.problems = [each for each in alert.problems if each != problem]
        (own[-1].recovered if own and not event.incident else texts).append(EventText.of(suite, event))
    ended = [each for each in alerts if not each.problems]
    alerts[:] = [each for each in alerts if each.problems]
    if texts := [*(text for each in ended for text in each.recovered), *texts]:
        yield message(texts, is_bad=False).model_copy(update={"closes": [each.id for each in ended]})
