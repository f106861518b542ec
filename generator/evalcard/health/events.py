"""List a suite's events, once each, for the feed and for `notify`."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import groupby
from statistics import median_low
from typing import Literal, NamedTuple

from evalcard.health import wording
from evalcard.health.incidents import Incident
from evalcard.health.project import Part, SuiteHealth
from evalcard.health.run_checks import status_failures
from evalcard.health.state import Health
from evalcard.history.records import RunSummary
from evalcard.history.suite import Suite
from evalcard.stats.falls.limits import BASELINE
from evalcard.support.formatting import plural

_GATE_HOLDS = 3


class Event(NamedTuple):
    kind: Literal["regression", "recovery", "outage", "gate"]
    run: RunSummary
    title: str
    summary: str
    """Names, counts and `params`, but never a note, an input or an output."""
    incident: Incident | None = None
    began: RunSummary | None = None
    """For a recovery, the run of the event that it ends; for a gate, the first run on its new side."""
    number: int = 0
    """Its place among events of one kind on one run, such as the ends of an outage and of an incident."""

    @property
    def id(self) -> str:
        """Unique among those of its run."""
        return f"{self.kind}-{self.number}" if self.number else self.kind

    @property
    def is_worth_a_message(self) -> bool:
        """Whether `notify` sends it. A gate's threshold is also crossed by luck, and a real fall has its incident."""
        return self.kind != "gate"

    def spans(self, run: RunSummary) -> bool:
        first = self.began or self.run
        return run.candidate == self.run.candidate and first.run_id <= run.run_id <= self.run.run_id

    def headline(self, suite: Suite) -> str:
        return f"{'Example: ' * suite.settings.example}{suite.title}, {self.run.candidate}: {self.title}"


def events(found: SuiteHealth) -> list[Event]:
    """List every candidate's incidents, and the outages and gate changes of those that are gated, oldest first."""
    of_incidents = [event for parts in found.incidents for event in _of_incident(found.suite, parts)]
    with_incident = {
        part.incident.announced_by for parts in found.incidents for part in parts if not _is_known(part)
    }
    with_incident |= {event.run for event in of_incidents}
    gates = (
        event
        for health in dict.fromkeys(filter(None, map(found.of, found.suite.runs)))
        for event in _gate_changes(health)
        if found.of(event.run) is health and not any(map(event.spans, with_incident))
    )
    of_runs = [
        event
        for event in (*_outages(found.suite), *gates)
        if event.run.is_configured or not found.suite.settings.candidate
    ]
    counts: Counter[tuple[RunSummary, str]] = Counter()
    numbered = []
    for event in sorted([*of_runs, *of_incidents], key=lambda event: event.run.run_id):
        numbered.append(event._replace(number=counts[event.run, event.kind]))
        counts[event.run, event.kind] += 1
    return numbered


def _is_known(part: Part) -> bool:
    """Whether a note accepts or acknowledges the incident, so that nobody needs to hear of it."""
    return part.incident.ending == "accepted" or part.health.is_acknowledged(part.incident)


def _of_incident(suite: Suite, parts: list[Part]) -> Iterator[Event]:
    """Yield an incident's start, when its first candidate falls, and its end, when the last recovers."""
    if not (incidents := [part.incident for part in parts if not _is_known(part)]):
        return
    first = incidents[0]
    run, title = first.announced_by, wording.title(first.first_findings)
    summary = f"{wording.story(suite, first)} {_result(run)}"
    yield Event("regression", run, f"Regression: {title}", summary, parts[0].incident)
    if all(each.closed_by for each in incidents):
        last = max(incidents, key=lambda each: (each.closed_by or run).run_id)
        end, began = last.closed_by or run, wording.day(first.first_bad)
        word, span = "Recovered", f"It began on {began} and ended on {wording.day(last.ended_on or end)}."
        if all(each.ending == "withdrawn" for each in incidents):
            word, span = "Withdrawn", f"Later runs did not bear out the fall of {began}."
        yield Event("recovery", end, f"{word}: {title}", f"{span} {_result(end)}", parts[0].incident, run)


def _is_down(run: RunSummary) -> bool:
    """Whether most trials errored. A provider that is down often answers a few requests all the same."""
    return run.is_outage or 2 * run.attempts_errored > run.attempts


def _outages(suite: Suite) -> Iterator[Event]:
    """Yield each outage's start and end. It ends when errors are within the suite's limit, or their usual share."""
    began: dict[str, RunSummary] = {}
    usual: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=BASELINE))
    for run, lineage in suite.succession.judged_in.items():
        # A candidate that has taken over another's job takes over its outage.
        name = run.candidate
        if (
            name not in began
            and lineage.parent
            and run not in lineage.provisional
            and lineage.parent.successor is lineage
        ):
            name = lineage.parent.candidate
        share = run.attempts_errored / (run.attempts or 1)
        if name not in began and _is_down(run):
            extent, began[run.candidate] = (
                "nothing passed or failed" if run.is_outage else "most trials errored",
                run,
            )
            yield Event("outage", run, f"Outage: {extent}", _reasons(run, suite))
        elif name not in began:
            usual[run.candidate].append(share)
        elif not _is_down(run) and (not run.has_widespread_errors or share <= median_low(usual[name] or [0])):
            yield Event("recovery", run, "The outage is over", _result(run), began=began.pop(name))
        else:
            began[run.candidate] = began.pop(name)


def _gate_changes(health: Health) -> Iterator[Event]:
    """Yield each change of the gate's result that has held, since a rate near its threshold crosses it often."""
    answered = (run for run in health.track.runs if not _is_down(run))
    was_passing = None
    for is_passing, alike in groupby(answered, lambda run: run.status == "pass"):
        runs = list(alike)
        if was_passing is None:
            was_passing = is_passing
        elif is_passing != was_passing and len(runs) >= _GATE_HOLDS:
            was_passing, run = is_passing, runs[_GATE_HOLDS - 1]
            title = "The gate passes again" if is_passing else "The gate is blocked"
            yield Event(
                "gate",
                run,
                title,
                f"Since {wording.day(runs[0])}. {_reasons(run, health.suite)}",
                began=runs[0],
            )


def _reasons(run: RunSummary, suite: Suite) -> str:
    failures = status_failures(run, suite.settings)
    return " ".join(failure.message for failure in failures) or _result(run)


def _result(run: RunSummary) -> str:
    """Give the run's result with its errors, which "11 of 11 passed" would hide."""
    attempts = plural(run.attempts, "scenario" if run.grain == "totals" else "trial")
    errors = f" {run.attempts_errored:,} of {attempts} errored." if run.attempts_errored else ""
    return wording.result(run) + errors
