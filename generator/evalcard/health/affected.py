"""The scenarios of each incident, with their last good and first bad answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from evalcard.health.findings import Finding
from evalcard.health.incidents import Incident
from evalcard.health.project import SuiteHealth
from evalcard.health.state import Health
from evalcard.history.changes import Flip, flips
from evalcard.history.records import RunSummary, ScenarioResult
from evalcard.stats.falls.limits import BASELINE

MOST_ANSWERS = 8
"""How many pairs of answers an incident's page shows."""


class Affected(NamedTuple):
    scenario: str
    finding: Finding
    good: RunSummary | None
    bad: RunSummary
    record: Flip | None
    """Its trials before the fall, and those from then until it was confirmed."""


class Incidents:
    """A suite's incidents, by the scenarios that they hit."""

    def __init__(self, suite: SuiteHealth) -> None:
        self._suite = suite.suite
        self.values = cache(self._suite.signals.values)
        found = [part for parts in suite.incidents for part in parts]
        self._affected = {incident.announced_by: self._of(health, incident) for health, incident in found}
        self._by_scenario: dict[tuple[Health, str], list[tuple[Incident, Affected]]] = defaultdict(list)
        for health, incident in found:
            for each in self.affected(incident):
                self._by_scenario[health, each.scenario].append((incident, each))

    def affected(self, incident: Incident) -> list[Affected]:
        """The incident's scenarios: the most surprising first or, for a score, those that moved most."""
        return self._affected[incident.announced_by]

    def of_scenario(self, health: Health, scenario: str) -> Sequence[tuple[Incident, Affected]]:
        """The incidents in which a scenario moved, oldest first."""
        return self._by_scenario.get((health, scenario), ())

    def _of(self, health: Health, incident: Incident) -> list[Affected]:
        found: dict[str, Affected] = {}
        for finding in sorted(incident.findings, key=lambda each: not each.kind.is_single):
            names = [name for name in finding.scenarios if name not in found]
            found |= ((each.scenario, each) for each in self._in_finding(health, finding, names))

        def surprise(each: Affected) -> float:
            is_of_passes = not each.finding.measure and each.finding.kind.topic != "spending"
            return each.record.p_value if each.record and is_of_passes else 2

        return sorted(found.values(), key=surprise)

    def _in_finding(self, health: Health, finding: Finding, names: Sequence[str]) -> Iterator[Affected]:
        suite, runs = self._suite, health.track.comparable
        if not names:
            return
        last = finding.confirmed_by or finding.noticed_by
        span = [run for run in runs if finding.first_bad.run_id <= run.run_id <= last.run_id]
        # A decline begins too gently to be seen on its first night.
        span = span[::-1] if finding.kind.is_slow else span
        last_good = finding.last_good or suite.previous(finding.first_bad)
        past = list(islice(suite.back_from(last_good), BASELINE)) if last_good else []
        for name in names:
            good = next((run for run in past if self._was_good(run, name, finding)), last_good)
            since = [result for run in span if (result := suite.results[run.run_id].get(name))]
            missed = (r for r in since if finding.measure or r.trials_passed < r.trials_scored)
            bad = next(missed, since[0] if since else None)
            bad_run = suite.by_id[bad.run_id] if bad else span[0]
            record = next(iter(flips(suite, bad_run, [name], finding.first_bad)), None)
            yield Affected(name, finding, good, bad_run, record and record._replace(result=_summed(since)))

    def _was_good(self, run: RunSummary, scenario: str, finding: Finding) -> bool:
        if measure := finding.measure:
            return scenario in self.values(run, measure)
        result = self._suite.results[run.run_id].get(scenario)
        return result is not None and bool(result.trials_passed or result.status == "measured")

    @property
    def shown_answers(self) -> list[tuple[int, str]]:
        """The runs and scenarios whose answers some page shows."""
        shown = [each for affected in self._affected.values() for each in affected[:MOST_ANSWERS]]
        shown += (incidents[-1][1] for incidents in self._by_scenario.values())
        return [(run.run_id, each.scenario) for each in shown for run in (each.good, each.bad) if run]


def _summed(results: Sequence[ScenarioResult]) -> ScenarioResult:
    return results[0]._replace(
        trials_passed=sum(each.trials_passed for each in results),
        trials_scored=sum(each.trials_scored for each in results),
    )
