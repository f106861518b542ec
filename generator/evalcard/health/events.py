"""What someone should be told about, once each: for the feed and for `notify`."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from evalcard.health import wording
from evalcard.health.incidents import Incident
from evalcard.health.project import Part, SuiteHealth
from evalcard.health.run_checks import status_failures
from evalcard.health.state import Health
from evalcard.history.records import RunSummary
from evalcard.history.suite import Suite


class Event(NamedTuple):
    kind: Literal["regression", "recovery", "outage", "gate"]
    run: RunSummary
    title: str
    summary: str
    """Names, counts and `params`, but never a note, an input or an output."""
    incident: Incident | None = None
    twin: int = 0
    """Tells apart events of one kind on one run, such as the ends of an outage and of an incident."""

    @property
    def id(self) -> str:
        """Unique among those of its run."""
        return f"{self.kind}-{self.twin}" if self.twin else self.kind

    @property
    def is_worth_a_message(self) -> bool:
        """A threshold is also crossed by luck, and a real fall is told as its incident."""
        return self.kind != "gate"

    def headline(self, suite: Suite) -> str:
        return f"{'Example: ' * suite.settings.example}{suite.title}, {self.run.candidate}: {self.title}"


def events(found: SuiteHealth) -> list[Event]:
    """Oldest first. Any candidate's incident is news; an outage or a gate is news only where a gate looks."""
    told = [event for parts in found.incidents for event in _of_incident(found.suite, parts)]
    with_incident = {
        part.incident.announced_by for parts in found.incidents for part in parts if not _is_known(part)
    }
    with_incident |= {event.run for event in told}
    of_runs = [
        event
        for health in dict.fromkeys(filter(None, map(found.of, found.suite.runs)))
        for event in _of_runs(health)
        if found.of(event.run) is health and (event.run.is_configured or not found.suite.settings.candidate)
        if event.kind != "gate" or event.run not in with_incident
    ]
    counts: Counter[tuple[RunSummary, str]] = Counter()
    numbered = []
    for event in sorted([*of_runs, *told], key=lambda event: event.run.run_id):
        numbered.append(event._replace(twin=counts[event.run, event.kind]))
        counts[event.run, event.kind] += 1
    return numbered


def _is_known(part: Part) -> bool:
    """Whoever accepted or acknowledged it knows."""
    return part.incident.ending == "accepted" or part.health.is_acknowledged(part.incident)


def _of_incident(suite: Suite, parts: list[Part]) -> Iterator[Event]:
    """It is announced with its first candidate, and is over with its last."""
    if not (incidents := [part.incident for part in parts if not _is_known(part)]):
        return
    first = incidents[0]
    run, title = first.announced_by, wording.title(first.first_findings)
    summary = f"{wording.story(suite, first)} {wording.result(run)}"
    yield Event("regression", run, f"Regression: {title}", summary, parts[0].incident)
    if all(each.closed_by for each in incidents):
        last = max(incidents, key=lambda each: (each.closed_by or run).run_id)
        end, began = last.closed_by or run, wording.day(first.first_bad)
        word, span = "Recovered", f"It began on {began} and ended on {wording.day(last.ended_on or end)}."
        if all(each.ending == "withdrawn" for each in incidents):
            word, span = "Withdrawn", f"Later runs did not bear out the fall of {began}."
        yield Event("recovery", end, f"{word}: {title}", f"{span} {wording.result(end)}", parts[0].incident)


def _of_runs(health: Health) -> Iterator[Event]:
    was_down, answered = False, None
    for run in health.track.runs:
        reasons = " ".join(failure.message for failure in status_failures(run, health.track.suite.settings))
        # A provider that is down often answers a few requests all the same.
        is_down = run.is_outage or 2 * run.attempts_errored > run.attempts
        if is_down and not was_down:
            extent = "nothing passed or failed" if run.is_outage else "most trials errored"
            yield Event("outage", run, f"Outage: {extent}", reasons or wording.result(run))
        elif not is_down:
            if was_down:
                yield Event("recovery", run, "The outage is over", wording.result(run))
            if answered and (answered.status == "pass") != (run.status == "pass"):
                title = "The gate passes again" if run.status == "pass" else "The gate is blocked"
                yield Event("gate", run, title, reasons or wording.result(run))
            answered = run
        was_down = is_down
