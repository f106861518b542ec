"""Each scenario's present condition in a track."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from evalcard.health.findings import Finding, broken_scenarios
from evalcard.history.records import ScenarioResult
from evalcard.history.suite import Suite
from evalcard.history.track import Track
from evalcard.stats.falls.singles import Counts

Word = Literal["passing", "flaky", "degraded", "broken", "failing"]

SOLID = 0.9


class Trend(NamedTuple):
    word: Word
    finding: Finding | None = None
    """Its open break, unconfirmed break or loss of coverage, which outputs must show beside the word."""


def trends(
    suite: Suite, track: Track, standing: Sequence[Finding], records: Mapping[str, Counts]
) -> dict[str, Trend]:
    """Classify each scenario by its record since its last change. One with only scores is listed if it has a finding."""
    last_two: dict[str, list[ScenarioResult]] = {}
    for run in reversed(track.comparable):
        errors_hide_results = run.has_widespread_errors and suite.settings.errors == "fail"
        for name, result in suite.results[run.run_id].items():
            if (
                result.trials_scored
                and not (errors_hide_results and result.trials_errored)
                and len(own := last_two.setdefault(name, [])) < 2
            ):
                own.append(result)
    # A break outranks the loss of the broken scenario.
    broken = broken_scenarios(standing)
    findings = {name: each for each in standing if each.losses for name in each.scenarios} | broken
    names = sorted({*last_two, *broken})
    return {name: _trend(last_two.get(name, ()), records.get(name), findings.get(name)) for name in names}


def _trend(newest_first: Sequence[ScenarioResult], record: Counts | None, finding: Finding | None) -> Trend:
    if finding and finding.measure and (finding.confirmed_by or not newest_first):
        return Trend("degraded" if finding.confirmed_by else "flaky", finding)
    passed, scored = (
        record if record and record.scored else (newest_first[0].trials_passed, newest_first[0].trials_scored)
    )
    mostly_misses = scored - passed >= SOLID * scored - 1e-9
    if finding and finding.scenario and finding.confirmed_by:
        return Trend("broken" if mostly_misses else "degraded", finding)
    is_slipping = not any(result.status == "pass" for result in newest_first)
    if passed >= SOLID * scored - 1e-9 and not is_slipping:
        return Trend("passing", finding)
    return Trend("failing" if mostly_misses else "flaky", finding)
