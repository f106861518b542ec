"""Whether a run beats a stage's baseline."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from evalcard.health.check import Check
from evalcard.history.compare import Pair, difference, scored_by_both
from evalcard.history.records import RunSummary
from evalcard.model.stages import Stage
from evalcard.stats import paired
from evalcard.support import formatting as show
from evalcard.workflows.promotion.checks import apart, coverage_gap, plain
from evalcard.workflows.promotion.measurements import by_scenario, excess
from evalcard.workflows.promotion.queried_suite import QueriedSuite

# A baseline run that shares less than this of what another one does is a sample, such as a smoke run.
_COMPARABLE = 0.8


@dataclass(frozen=True)
class Comparison:
    """A run and the baseline's, on the gated scenarios that both scored at the same version."""

    baseline: RunSummary
    shared: int
    scores: tuple[float, float] | None
    """The baseline's, then the run's. None when they cannot be compared."""
    differences: list[float]
    """By scenario."""
    gaps: list[Check]
    """Weighted metrics that too few of the shared trials have."""


def compare_with_baseline(
    suite: QueriedSuite, name: str, stage: Stage, run: RunSummary, baselines: list[RunSummary]
) -> Comparison | None:
    """Compare `run` with the best suited of the baseline's runs. None if none of them counts as evidence."""
    if not (baselines := [each for each in baselines if each.evidence]):
        return None
    baseline = _baseline_run(suite, name, stage, run, baselines)
    if not (pairs := _pairs(suite, baseline, run)):
        return Comparison(baseline, 0, None, [], [])
    if stage.weights:
        return _by_total_score(suite, stage, baseline, run, pairs)
    theirs, ours = (sum(pair[side].status == "pass" for pair in pairs) / len(pairs) for side in (0, 1))
    return Comparison(baseline, len(pairs), (theirs, ours), list(map(difference, pairs)), [])


def _pairs(suite: QueriedSuite, baseline: RunSummary, run: RunSummary) -> list[Pair]:
    """Pair the gated scenarios that both runs scored. Unlike in `compare`, their versions must be equal."""
    return [
        (a, b)
        for a, b in scored_by_both(suite, baseline, run)
        if a.version == b.version and a.gated and b.gated
    ]


def _baseline_run(
    suite: QueriedSuite, name: str, stage: Stage, run: RunSummary, runs: list[RunSummary]
) -> RunSummary:
    """Choose the baseline's newest comparable run, or else the nearest miss, so that the checks can say what it lacks."""
    shared = {each: len(_pairs(suite, each, run)) for each in runs}
    runs = [each for each in runs if shared[each] >= stage.min_scenarios] or runs
    runs = [each for each in runs if not _flaw(suite, each)] or runs
    most = max(shared[each] for each in runs)
    runs = [each for each in runs if shared[each] >= _COMPARABLE * most]
    runs = [each for each in runs if not _is_too_old(stage, each, run)] or runs
    if any(each.stage == name for each in runs):
        runs = [each for each in runs if each.stage in (name, None)]
    return runs[-1]


def _flaw(suite: QueriedSuite, baseline: RunSummary) -> str | None:
    if {"complete", "shards"} & set(baseline.gaps):
        return "did not finish"
    if baseline.is_outage:
        return "scored nothing"
    if suite.settings.errors == "fail" and baseline.has_widespread_errors:
        return "had too many errors, which would count as its misses"
    return None


def _age_hours(baseline: RunSummary, run: RunSummary) -> float:
    return (run.run_at - baseline.run_at) / timedelta(hours=1)


def _is_too_old(stage: Stage, baseline: RunSummary, run: RunSummary) -> bool:
    return excess(_age_hours(baseline, run), stage.max_baseline_age_hours) > 0


def _by_total_score(
    suite: QueriedSuite, stage: Stage, baseline: RunSummary, run: RunSummary, pairs: list[Pair]
) -> Comparison:
    theirs, ours = ({result.scenario: 0.0 for _, result in pairs} for _ in range(2))
    gaps = []
    for name, weight in stage.weighted.items():
        means = [by_scenario(suite, each, name) for each in (baseline, run)]
        # A metric counts only where both have it, or leaving out a bad value would raise a score.
        both = [scenario for scenario in ours if all(scenario in side for side in means)]
        coverage = min(
            sum(side[scenario].trials for scenario in both) / sum(pair[place].trials_scored for pair in pairs)
            for place, side in enumerate(means)
        )
        if gap := coverage_gap(stage, name, coverage, of=f"the trials shared with {baseline.candidate}"):
            gaps.append(gap)
        for totals, side in zip((theirs, ours), means, strict=True):
            for scenario in both:
                totals[scenario] += weight * side[scenario].mean / len(both)
    scores = None if gaps else (math.fsum(theirs.values()), math.fsum(ours.values()))
    return Comparison(baseline, len(pairs), scores, [excess(ours[each], theirs[each]) for each in ours], gaps)


def baseline_checks(
    suite: QueriedSuite, stage: Stage, run: RunSummary, found: Comparison | None
) -> Iterator[Check]:
    rerun = f"Run the baseline, {stage.baseline}, on the same scenarios."
    if found is None:
        message = f"The baseline, {stage.baseline}, has no run that counts as evidence."
        yield Check(
            name="baseline",
            observed=None,
            required=f"a run of {stage.baseline}",
            message=message,
            remedy=rerun,
            shown="missing",
            rule="baseline",
        )
        return
    if flaw := _flaw(suite, found.baseline):
        message = f"The baseline's run of {show.day(found.baseline.run_at)} {flaw}."
        yield Check("baseline_complete", False, "true", message).with_remedy(rerun)
    if _is_too_old(stage, found.baseline, run):
        hours, limit = _age_hours(found.baseline, run), stage.max_baseline_age_hours
        message = f"The baseline's run is {apart(hours, limit)} hours older; the stage allows {plain(limit)}."
        yield Check("max_baseline_age_hours", hours, f"<= {plain(limit)}", message).with_remedy(rerun)
    yield from found.gaps
    yield _is_higher(stage, found, rerun)
    if stage.significant and found.scores:
        yield _is_significant(found)


def _is_higher(stage: Stage, found: Comparison, rerun: str) -> Check:
    measure = "total score" if stage.weights else "pass rate"
    if found.scores is None:
        return Check(
            name="baseline",
            observed=None,
            required=f"a {measure} above that of {stage.baseline}",
            message=f"Its {measure} cannot be compared with that of {stage.baseline}.",
            remedy=rerun,
            shown="no comparison",
            rule="baseline",
        )
    theirs, ours = found.scores
    mine, other = (
        (apart(ours, theirs), apart(theirs, ours))
        if stage.weights
        else (f"{round(score * found.shared):,}/{found.shared:,}" for score in (ours, theirs))
    )
    return Check(
        name="baseline",
        observed=float(plain(ours)),
        required=f"> {plain(theirs)}",
        passed=excess(ours, theirs) > 0,
        message=f"Its {measure} is {mine} against {other} for {stage.baseline}; the stage needs it higher.",
        remedy=f"Improve the candidate until it beats {stage.baseline}.",
        shown=f"{mine} vs {other}",
        rule="baseline",
    )


def _is_significant(found: Comparison) -> Check:
    # The test is made for differences between shares; its p does not depend on their scale.
    scale = max(map(abs, found.differences)) or 1
    test = paired.paired_test([each / scale for each in found.differences])
    p = apart(test.p, paired.ALPHA) if test.p >= 0.001 else "<0.001"
    return Check(
        name="significant",
        observed=test.p,
        required=f"a win at p <= {paired.ALPHA}",
        passed=test.difference > 0 and test.p <= paired.ALPHA,
        message=f"It did better on {show.plural(test.wins, 'scenario')} and worse on {test.losses:,} (p {p}); "
        f"the stage needs a win at p ≤ {paired.ALPHA}.",
        remedy="Add scenarios, or widen the lead.",
        shown=f"p {p}",
        rule="significant",
    )
