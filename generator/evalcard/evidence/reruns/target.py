"""Choose what to bisect: a few scenarios, the runs on either side of their fall, and what counts as a pass."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from evalcard.evidence.reruns.harness import can_be_listed
from evalcard.evidence.reruns.plan import subject_of, trial_costs
from evalcard.evidence.reruns.results import Batch, Subject, answered
from evalcard.health import kinds, wording
from evalcard.health.findings import Finding
from evalcard.health.project import ProjectHealth
from evalcard.health.state import Health
from evalcard.history.measures import scenario_values
from evalcard.history.records import RunSummary
from evalcard.history.suite import Suite
from evalcard.stats.falls.limits import BASELINE
from evalcard.stats.noisy_search import Record
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed

_MOST_SCENARIOS = 5


@dataclass(frozen=True, kw_only=True)
class Target:
    subject: Subject
    title: str
    good: RunSummary
    bad: RunSummary
    earlier: RunSummary | None
    """The run before the good one, whose pass may have been luck."""
    measure: str | None
    direction: int
    bars: Mapping[str, float]
    """By scenario: a score passes if, times `direction`, it is above this."""
    before: Record
    after: Record
    trial_cost: float | None

    def count(self, batch: Batch) -> Record:
        passed = scored = 0
        for row in batch.rows:
            if self.measure is None:
                passed += row.get("passed", row.get("outcome") == "pass")
                scored += answered(row) * (row.get("outcome") != "measured")
                continue
            value = (row.get("metrics") or {}).get(self.measure)
            if (
                value := row.get("score") if value is None and self.measure == "score" else value
            ) is not None:
                passed += answered(row) * (self.direction * value > self.bars[row["scenario"]])
                scored += answered(row)
        return Record(passed, scored)


def choose(project: ProjectHealth, suite: str | None, candidate: str | None, scenario: str | None) -> Target:
    """Choose the newest open incident or, given a scenario, the newest fall that includes it."""
    tracks = [
        health
        for each in project.suites
        for name, health in each.tracks.items()
        if suite in (None, each.suite.name) and candidate in (None, name) and health.state != "retired"
    ]
    found = [target for health in tracks if (target := _in_track(health, scenario))]
    if len(found) > 1:
        names = listed([f"{each.subject.suite} / {each.subject.candidate}" for each in found], 10)
        raise EvalcardError(f"there is a fall in each of {names}; choose one with --suite and --candidate")
    if not found:
        raise EvalcardError(
            f"no fall of a scenario named {scenario!r} is on record; check its name, --suite and --candidate"
            if scenario
            else "no incident in a pass rate or a score is open; name a suspect or an old break with --scenario"
        )
    return found[0]


def _in_track(health: Health, scenario: str | None) -> Target | None:
    for findings in _falls(health, scenario):
        if rated := [each for each in findings if each.kind.topic == "answers" and each.scenarios]:
            lead = min(rated, key=lambda each: (each.first_bad.run_id, not each.kind.is_single))
            alike = (each for each in rated if _likeness(each) == _likeness(lead))
            names = [scenario] if scenario else [name for each in alike for name in each.scenarios]
            return _target(health, names, wording.title(rated), lead.first_bad, lead)
    if not (scenario and _is_suspect(health, scenario)):
        return None
    shares = (
        (run, scenario_values(health.suite, run, None).get(scenario))
        for run in reversed(health.track.comparable)
    )
    *_, (first, _) = takewhile(
        lambda pair: pair[1] <= 0.5, ((run, share) for run, share in shares if share is not None)
    )
    return _target(health, [scenario], "A scenario that nearly always passes failed", first)


def _is_suspect(health: Health, scenario: str) -> bool:
    """Whether the scenario nearly always passes, and missed in the latest run."""
    share = scenario_values(health.suite, health.track.latest, None).get(scenario, 1)
    return scenario in health.timeline.outcome.reruns_wanted and share <= 0.5


def _likeness(finding: Finding) -> tuple[object, ...]:
    """A key that is equal for findings that can be searched for together."""
    return finding.first_bad, finding.kind, finding.measure


def _falls(health: Health, scenario: str | None) -> Iterator[Sequence[Finding]]:
    if scenario is None:
        yield from (each.standing for each in reversed(health.incidents))
        return
    # A suspect of tonight outranks a fall that is over.
    own = [
        each
        for each in health.findings
        if scenario in each.scenarios and (each.stands or not _is_suspect(health, scenario))
    ]
    yield from (
        [e] for e in sorted(own, key=lambda e: (not e.stands, not e.kind.is_single, -e.first_bad.run_id))
    )


def _target(
    health: Health, names: Sequence[str], title: str, bad: RunSummary, finding: Finding | None = None
) -> Target:
    suite, runs, measure = health.suite, health.track.comparable, finding.measure if finding else None
    names = [name for name in dict.fromkeys(names) if can_be_listed(name)][:_MOST_SCENARIOS]
    if not names:
        raise EvalcardError("a scenario with a line break in its name cannot be rerun; rename it")
    first, end = runs.index(bad), finding and (finding.back_on or finding.closed_by)
    past = [run for run in runs[:first] if not suite.results[run.run_id].keys().isdisjoint(names)][-BASELINE:]
    since = [run for run in runs[first:] if not end or run.run_id < end.run_id or run is bad]
    if not past:
        raise EvalcardError(
            f"no run before the fall holds {listed(names)}, so there is no good commit to start from"
        )
    good = (finding and finding.last_good) or past[-1]
    if finding and finding.kind is kinds.REFERENCE:
        if good not in runs:
            raise EvalcardError("the fall is against another candidate's run, so no commit lies between")
        past = [good]
    direction = -1 if finding and finding.after > finding.before else 1
    bars = dict.fromkeys(names, 0.5)
    if measure:
        sides = [direction * _values(suite, side, measure, names) for side in (past, since)]
        middle = (np.nanmedian(sides[0], axis=0) + np.nanmedian(sides[1], axis=0)) / 2
        bars = dict(zip(names, middle.tolist(), strict=True))
        before, after = (Record(int(np.sum(side > middle)), int(np.sum(~np.isnan(side)))) for side in sides)
    else:
        before, after = (_record(suite, side, names) for side in (past, since))
        reruns = suite.signals.night(bad).reruns.get(None, {}).items() if finding and finding.scenario else ()
        for fresh in (fresh for place, fresh in reruns if suite.signals.names[place] in names):
            after = Record(after.passed + round(fresh.mean * fresh.trials), after.scored + fresh.trials)
    costs, subject = trial_costs(health), subject_of(health)
    return Target(
        # The commit under search may be the very one that changed the model, or the candidate's name.
        subject=replace(
            subject,
            model=None,
            other_candidates=set(subject.other_candidates) - {good.candidate, bad.candidate},
        ),
        title=title,
        good=good,
        bad=bad,
        earlier=suite.previous(good),
        measure=measure,
        direction=direction,
        bars=bars,
        before=before,
        after=after,
        trial_cost=sum(costs[name] for name in names) / len(names) if costs.keys() >= set(names) else None,
    )


def _values(suite: Suite, runs: Sequence[RunSummary], measure: str, names: Sequence[str]) -> np.ndarray:
    return np.array(
        [
            [values.get(name, np.nan) for name in names]
            for values in (suite.signals.values(run, measure) for run in runs)
        ]
    )


def _record(suite: Suite, runs: Sequence[RunSummary], names: Sequence[str]) -> Record:
    results = [result for run in runs for name in names if (result := suite.results[run.run_id].get(name))]
    return Record(sum(each.trials_passed for each in results), sum(each.trials_scored for each in results))
