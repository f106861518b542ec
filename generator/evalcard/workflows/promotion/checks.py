"""What a stage asks of one run by itself."""

import math
import operator
from collections.abc import Iterator
from difflib import get_close_matches

from evalcard.health.check import Check
from evalcard.health.run_checks import status_failures
from evalcard.history.records import RunSummary
from evalcard.model.requirements import Requirement
from evalcard.model.stages import Stage
from evalcard.support import formatting as show
from evalcard.workflows.promotion.measurements import (
    TOTAL_SCORE,
    Measured,
    error_rate,
    excess,
    measurements,
    weighted_figure,
)
from evalcard.workflows.promotion.queried_suite import QueriedSuite

_OPERATORS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, ">": operator.gt}
_IN_WORDS = {"<": "under", "<=": "at most", "==": "exactly", ">=": "at least", ">": "over"}
_UNFINISHED = ("complete", "missing_shards", "skipped")


def plain(value: float) -> str:
    return f"{value:.12g}"


def apart(value: float, other: float) -> str:
    """Format `value` with enough digits that it never looks equal to a number it differs from."""
    least = max(3, len(f"{abs(value):.0f}"))
    for digits in range(least, 12):
        rounded = float(f"{value:.{digits}g}")
        if excess(rounded, other) * excess(value, other) > 0:
            return plain(rounded)
    return plain(value if excess(value, other) else other)


def _with_unit(requirement: Requirement, value: float) -> str:
    name, limit = requirement.name, requirement.limit
    if requirement.is_percent:
        return f"{apart(value * 100, limit * 100)}%"
    if name.endswith("_ms"):
        return f"{apart(value / 1000, limit / 1000)} s" if value >= 1000 else f"{apart(value, limit)} ms"
    return f"${apart(value, limit)}" if name.endswith("_usd") else apart(value, limit)


def rule_of(requirement: Requirement) -> str:
    sign = {"<=": "≤", ">=": "≥", "==": "="}.get(requirement.operator, requirement.operator)
    return f"{requirement.name} {sign} {_with_unit(requirement, requirement.limit)}"


def evidence_checks(suite: QueriedSuite, run: RunSummary) -> Iterator[Check]:
    """Yield a failure for each flaw that keeps the run from counting. The suite's own thresholds do not apply."""
    if not run.evidence:
        what = "void" if run.void_reason else "a probe"
        failure = Check("evidence", False, "true", f"The run is {what}, and so is not evidence.")
        yield failure.with_remedy("Make a real run.")
    if run.status_is_recorded:
        message = "Only the run's line in history.jsonl is left, which cannot show that it met the stage."
        yield Check("evidence", "totals", "a run file", message).with_remedy("Restore the run file.")
        return
    for failure in status_failures(run, suite.settings):
        if failure.name in _UNFINISHED:
            yield failure.with_remedy("Finish the run, or make a new one.")


def size_check(stage: Stage, count: int, baseline: str | None = None) -> Check:
    counted = f"{show.plural(count, 'scenario was', 'scenarios were')} scored"
    shared = f" by both it and {baseline} at the same version" if baseline else ""
    return Check(
        name="min_scenarios",
        observed=count,
        required=f">= {stage.min_scenarios}",
        passed=count >= stage.min_scenarios,
        message=f"{counted}{shared}; the stage needs {stage.min_scenarios:,}.",
        remedy=f"Run both on the same {show.plural(stage.min_scenarios, 'scenario')} or more."
        if baseline
        else f"Run at least {show.plural(stage.min_scenarios, 'scenario')}.",
        shown=f"{count:,}",
        rule="min_scenarios",
    )


def error_check(stage: Stage, run: RunSummary) -> Check:
    rate, limit = error_rate(run), stage.max_error_rate
    attempts = show.plural(run.attempts, "scenario" if run.grain == "totals" else "trial")
    allowed = show.threshold(limit) if limit else "none"
    return Check(
        name="max_error_rate",
        observed=rate,
        required=f"<= {plain(limit)}",
        passed=excess(rate or 0, limit) <= 0,
        message=f"{run.attempts_errored:,} of {attempts} errored; the stage allows {allowed}.",
        remedy="Fix the cause of the errors and run again.",
        shown=f"{run.attempts_errored:,}/{run.attempts:,}",
        rule="max_error_rate",
    )


def requirement_checks(stage: Stage, suite: QueriedSuite, run: RunSummary) -> Iterator[Check]:
    known = measurements(suite, run) if stage.require else {}
    parts = {name: weighted_figure(suite, run, name) for name in stage.weighted}
    if parts and all(parts.values()):
        total = math.fsum(stage.weights[name] * part.value for name, part in parts.items() if part)
        known[TOTAL_SCORE] = Measured(total)
    gaps = set()
    for requirement in stage.requirements:
        name, rule = requirement.name, rule_of(requirement)
        if (found := known.get(name)) is None:
            gaps.add(name)
            yield _missing(name, f"{requirement.operator} {plain(requirement.limit)}", rule, list(known))
            continue
        check = compared(requirement, found.value)
        if thin := coverage_gap(stage, name, found.coverage, rule=rule):
            gaps.add(name)
            yield thin
        if not (thin and check.passed):
            yield check
    for name, part in parts.items():
        if name in gaps:
            continue
        if part is None:
            yield _missing(name, "a value for the total score", None, list(known))
        elif thin := coverage_gap(stage, name, part.coverage):
            yield thin


def coverage_gap(
    stage: Stage, name: str, coverage: float, *, rule: str | None = None, of: str = "scored trials"
) -> Check | None:
    if coverage and excess(coverage, stage.min_coverage) >= 0:
        return None
    share = show.percent_against(coverage, stage.min_coverage)
    return Check(
        name=name,
        observed=coverage,
        required=f"coverage >= {plain(stage.min_coverage)}",
        message=f"{name} is known for {share} of {of}; the stage needs {show.threshold(stage.min_coverage)}.",
        remedy=f"Record {name} for more trials.",
        shown=f"{share} known",
        rule=rule,
    )


def _missing(name: str, required: str, rule: str | None, known: list[str]) -> Check:
    nearest = get_close_matches(name, sorted(set(known) - {name}), n=1, cutoff=0.85)
    return Check(
        name=name,
        observed=None,
        required=required,
        message=f"The run has no {name}; the stage needs {rule or 'it for the total score'}.",
        remedy=f"Record {name} for each trial{f', unless the stage means {nearest[0]}' if nearest else ''}.",
        shown="missing",
        rule=rule,
    )


def compared(requirement: Requirement, value: float) -> Check:
    name, comparison, limit, _ = requirement
    shown, wanted = (
        _with_unit(requirement, value),
        f"{_IN_WORDS[comparison]} {_with_unit(requirement, limit)}",
    )
    return Check(
        name=name,
        observed=float(plain(value)),
        required=f"{comparison} {plain(limit)}",
        passed=_OPERATORS[comparison](excess(value, limit), 0),
        message=f"{name} is {shown}; the stage needs {wanted}.",
        remedy=f"Bring {name} to {wanted}.",
        shown=shown,
        rule=rule_of(requirement),
    )
