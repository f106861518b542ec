"""Each scenario's present condition in a track."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from evalcard.health.findings import Finding, broken_scenarios
from evalcard.history.records import RunSummary, ScenarioResult
from evalcard.history.track import Track
from evalcard.stats.falls.limits import BASELINE

Word = Literal["passing", "flaky", "degraded", "broken", "failing"]

SOLID = 0.9


class Trend(NamedTuple):
    word: Word
    finding: Finding | None = None
    """A break, a suspicion or a loss of coverage that stands. With one, the word alone would mislead."""


def trends(track: Track, standing: Sequence[Finding], starts: Mapping[str, RunSummary]) -> dict[str, Trend]:
    """From each scenario's recent runs since its last change. One with only scores needs a finding."""
    recent: dict[str, list[ScenarioResult]] = {}
    for run in reversed(track.comparable):
        is_muddled = run.has_widespread_errors and track.suite.settings.errors == "fail"
        for name, result in track.suite.results[run.run_id].items():
            if result.trials_scored and not (is_muddled and result.trials_errored):
                own = recent.setdefault(name, [])
                if not own or (len(own) < BASELINE and run.run_id >= starts.get(name, run).run_id):
                    own.append(result)
    # A break outranks the loss of the broken scenario.
    broken = broken_scenarios(standing)
    findings = {name: each for each in standing if each.losses for name in each.scenarios} | broken
    return {name: _trend(recent.get(name, ()), findings.get(name)) for name in sorted({*recent, *broken})}


def _trend(newest_first: Sequence[ScenarioResult], finding: Finding | None) -> Trend:
    if finding and finding.measure and (finding.confirmed_by or not newest_first):
        return Trend("degraded" if finding.confirmed_by else "flaky", finding)
    passed = scored = 0
    for result in newest_first:
        passed, scored = passed + result.trials_passed, scored + result.trials_scored
    mostly_misses = scored - passed >= SOLID * scored - 1e-9
    if finding and finding.scenario and finding.confirmed_by:
        return Trend("broken" if mostly_misses else "degraded", finding)
    is_slipping = not any(result.status == "pass" for result in newest_first[:2])
    if passed >= SOLID * scored - 1e-9 and not is_slipping:
        return Trend("passing", finding)
    return Trend("failing" if mostly_misses else "flaky", finding)
