"""Group findings with one cause into an incident, which gets one page, notice, feed entry and message."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import get_args

from evalcard.health.findings import Ending, Finding, Start
from evalcard.history.changes import ROUTINE_OVER, changed_settings, routine_settings
from evalcard.history.records import RunSummary, has_changed
from evalcard.history.suite import Suite
from evalcard.stats.falls.limits import SPREAD


@dataclass(eq=False)
class Incident:
    announced_by: RunSummary
    """The run that confirmed it, and names it. No later run changes this or `start`."""
    start: Start
    findings: list[Finding]
    first_findings: Sequence[Finding]
    """The findings that it had when it was announced."""

    @property
    def lead(self) -> Finding:
        """The finding that dates it."""
        return self.first_findings[0]

    @property
    def first_bad(self) -> RunSummary:
        return self.start.first_bad

    @property
    def scenarios(self) -> list[str]:
        """The scenarios with a finding of their own, then those that moved most."""
        ordered = sorted(self.findings, key=lambda each: not each.kind.is_single)
        return list(dict.fromkeys(name for each in ordered for name in each.scenarios))

    @property
    def standing(self) -> list[Finding]:
        return [each for each in self.findings if each.stands]

    @property
    def closed_by(self) -> RunSummary | None:
        """The run on which the last of its findings ended or was accepted."""
        runs = [each.closed_by for each in self.findings if each.closed_by]
        return None if self.standing else max(runs, key=lambda run: run.run_id)

    @property
    def ending(self) -> Ending | None:
        """How it ended: accepted if any of its findings was, and withdrawn only if all were."""
        endings = () if self.standing else {each.ending for each in self.findings}
        return next((each for each in get_args(Ending) if each in endings), None)

    @property
    def ended_on(self) -> RunSummary | None:
        """For a recovery, the first run on which all was good again; otherwise the run that closed it."""
        if self.ending != "recovered":
            return self.closed_by
        return max((each.back_on for each in self.findings if each.back_on), key=lambda run: run.run_id)


def sort_into(incidents: list[Incident], confirmed: Sequence[Finding], suite: Suite) -> Incident | None:
    """Add a run's newly confirmed findings to the open incidents, and give the incident that the rest make."""
    if not confirmed:
        return None
    run, rest = confirmed[0].confirmed_by, []
    # A note on this very run accepts the incident whole, with what the run adds to it.
    standing = [
        each for each in incidents if each.standing or (each.closed_by is run and each.ending == "accepted")
    ]
    # A group's date rests on more evidence than one scenario's.
    for finding in sorted(
        confirmed, key=lambda each: (each.kind.is_single, each.kind.is_slow, -each.first_bad.run_id)
    ):
        if own := [each for each in standing if _shares_cause(finding, each, suite)]:
            _join(finding, min(own, key=lambda each: abs(each.first_bad.run_at - finding.first_bad.run_at)))
        else:
            rest.append(finding)
    if not rest:
        return None
    start = _joint_start(rest)
    lead = next(each for each in rest if each.first_bad is start.first_bad)
    assert lead.confirmed_by is not None
    incident = Incident(lead.confirmed_by, start, [], sorted(rest, key=lambda each: each is not lead))
    for finding in incident.first_findings:
        _join(finding, incident)
    incidents.append(incident)
    return incident


def _shares_cause(finding: Finding, incident: Incident, suite: Suite) -> bool:
    """Whether it may have begun while the incident was still falling, with no recorded change to set it apart."""
    earlier, later = sorted((incident.start, finding.start), key=lambda each: each.first_bad.run_id)
    if later.first_bad.run_id > earlier.latest.run_id and _has_own_change(later, suite):
        return False
    if earlier.overlaps(later) or (later is finding.start and _goes_on_sliding(finding, incident)):
        return True
    # A commit may be the cause of one scenario's break, but a collapse can take some commits to reach the bottom.
    are_groups = not finding.kind.is_single and not all(each.kind.is_single for each in incident.findings)
    if not are_groups and has_changed(earlier.latest.commit, later.earliest.commit):
        return False
    return any(
        run.run_id <= earlier.latest.run_id for run in islice(suite.back_from(later.earliest), SPREAD + 1)
    )


def _goes_on_sliding(finding: Finding, incident: Incident) -> bool:
    """Whether the finding continues an open decline, which takes in every later gradual fall."""
    if finding.kind.is_slow:
        return any(not each.kind.is_single and each.measure == finding.measure for each in incident.standing)
    is_abrupt = not finding.kind.is_single and finding.start.earliest is finding.confirmed_by
    return not is_abrupt and any(each.kind.is_slow for each in incident.standing)


def _has_own_change(start: Start, suite: Suite) -> bool:
    """Whether a setting changed with it, other than a routine one such as a seed."""
    if (good := start.last_good) is None:
        return False
    routine = routine_settings(list(islice(suite.back_from(start.first_bad), ROUTINE_OVER + 1))[::-1])
    return any(each.name not in routine for each in changed_settings(good, start.first_bad))


def _joint_start(findings: Sequence[Finding]) -> Start:
    """The first finding's start, widened to cover any start that does not overlap it."""
    start = findings[0].start
    for other in (each.start for each in findings[1:] if not each.start.overlaps(findings[0].start)):
        first = min(start, other, key=lambda each: each.first_bad.run_id)
        start = first._replace(latest=max(start.latest, other.latest, key=lambda run: run.run_id))
    return start


def _join(finding: Finding, incident: Incident) -> None:
    """Add a finding to an incident, and give it the incident's date if its own results allow that."""
    incident.findings.append(finding)
    if finding.start.earliest.run_id <= incident.first_bad.run_id <= finding.start.latest.run_id:
        finding.start = incident.start
