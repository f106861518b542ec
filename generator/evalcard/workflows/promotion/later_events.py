"""Block a stage if the candidate has made an unsafe run since the one that passed it."""

from evalcard.health.check import Check
from evalcard.history.records import RunSummary
from evalcard.model.stages import Stage
from evalcard.support.formatting import day
from evalcard.workflows.promotion.checks import compared
from evalcard.workflows.promotion.measurements import SAFETY, gated_part, measurements
from evalcard.workflows.promotion.queried_suite import QueriedSuite

HARMS = (*SAFETY, "false_repair")


def newer_harm(stage: Stage, suite: QueriedSuite, run: RunSummary) -> tuple[RunSummary, Check] | None:
    """Find a newer run that breaks a safety limit. The stage's other limits suit only a run made for it."""
    rules = [each for each in stage.requirements if each.name in HARMS]
    for newer in reversed(suite.by_candidate[run.candidate]):
        if not rules or newer is run:
            break
        known = measurements(suite, gated_part(suite, newer)) if newer.evidence else {}
        for check in (compared(rule, known[rule.name].value) for rule in rules if rule.name in known):
            if not check.passed:
                message = f"In its newer run of {day(newer.run_at)}, {check.message}"
                failure = Check("newer_run", check.observed, f"{check.name} {check.required}", message)
                return newer, failure.with_remedy("Fix the candidate, and make a new run for this stage.")
    return None
