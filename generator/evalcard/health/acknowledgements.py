"""Find the open findings that block nothing, because a note acknowledges them or they are outside the gate."""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from evalcard.health.findings import Finding
from evalcard.health.incidents import Incident
from evalcard.history.records import RunSummary
from evalcard.model.notes import Note, refers_to
from evalcard.stats.falls.limits import BASELINE
from evalcard.support.matching import wildcard_matcher


class Acknowledgement(NamedTuple):
    note: Note | None
    """The note that acknowledges it; None where the scenarios are ungated or quarantined."""


class TrackHistory(NamedTuple):
    """What notes are matched against: a track as of the last of `runs`."""

    runs: Sequence[RunSummary]
    incidents: Sequence[Incident]
    scenarios: Collection[str]
    """The scenarios of the last run that named any."""
    ungated: Collection[str]


def acknowledgements(
    known: TrackHistory, notes: Sequence[Note], now: datetime, proposed: RunSummary | None = None
) -> dict[Finding, Acknowledgement]:
    """Map each open finding that blocks nothing to the reason. `proposed` is a pull request's run."""
    latest, found = known.runs[-1], {}
    notes = [note for note in notes if note.covers(latest.suite, latest.candidate) and note.holds_at(now)]
    for incident in known.incidents if notes or known.ungated else ():
        for finding in incident.standing:
            # A coverage finding reports that scenarios left the gate, so being outside it is no acknowledgement.
            owned = set() if finding.kind.topic == "coverage" else set(known.ungated)
            if finding.lies_within(owned):
                found[finding] = Acknowledgement(None)
                continue
            for note in notes:
                is_blanket = _is_blanket(note, known.scenarios)
                # A pull request may add a note for what it breaks, but an existing "*" note does not cover it.
                if not _applies(note, finding, incident, known, is_blanket) or (
                    is_blanket and finding.confirmed_by is proposed
                ):
                    continue
                owned.update(
                    name for name in (finding.level.names if finding.level else ()) if _names(note, name)
                )
                if is_blanket or finding.lies_within(owned):
                    found[finding] = Acknowledgement(note)
                    break
    return found


def _applies(note: Note, finding: Finding, incident: Incident, known: TrackHistory, is_blanket: bool) -> bool:
    if note.since:
        starts = (incident.first_bad, *(each.first_bad for each in incident.first_findings))
        return any(refers_to(note.since, run.run, run.run_at) for run in starts)
    is_part = finding.kind.is_single or finding.first_bad.run_id <= incident.announced_by.run_id
    return not is_blanket or (is_part and _is_first(incident, known))


def _is_blanket(note: Note, scenarios: Collection[str]) -> bool:
    return any("*" in each for each in note.acknowledge) and all(_names(note, name) for name in scenarios)


def _names(note: Note, scenario: str) -> bool:
    return any(_matcher(pattern)(scenario) for pattern in note.acknowledge)


_matcher = cache(wildcard_matcher)


def _is_first(incident: Incident, known: TrackHistory) -> bool:
    """Whether no other incident came shortly before. A "*" note covers only the first of such a series."""
    earlier = known.runs[max(0, known.runs.index(incident.first_bad) - BASELINE)]
    return all(
        each.ending in ("accepted", "withdrawn")
        or (each.closed_by and each.closed_by.run_id < earlier.run_id)
        for each in known.incidents[: known.incidents.index(incident)]
    )
