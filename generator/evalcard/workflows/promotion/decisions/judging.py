"""Whether each decision record names a run that passes its stage."""

from dataclasses import dataclass
from datetime import timedelta

from evalcard.history.records import RunSummary
from evalcard.model.notes import refers_to
from evalcard.support.errors import EvalcardError, InputFile
from evalcard.support.formatting import day, listed
from evalcard.workflows.promotion.assessment import Assessment, Promotion, stage_named
from evalcard.workflows.promotion.decisions.files import Decisions
from evalcard.workflows.promotion.decisions.record import Decision

# A bare date is read as midnight UTC, and its day ends this much later in the westernmost zone.
_DAY_IN_ANY_ZONE = timedelta(hours=36)


@dataclass(frozen=True)
class JudgedDecision:
    file: InputFile
    decision: Decision
    assessment: Assessment | None
    """Of the run that it names; None if there is no such stage, or not exactly one such run."""
    objection: str | None
    """Why it promotes nothing."""
    promotes: bool = False
    """False also once its candidate is the incumbent, when the record is only history."""


def judge_decisions(promotion: Promotion, decisions: Decisions) -> list[JudgedDecision]:
    """Judge each complete record against its stage, and return them newest first."""
    found = [_judge(promotion, file, decision) for file, decision in decisions.complete]
    return sorted(found, key=lambda each: each.decision.date, reverse=True)


def _judge(promotion: Promotion, file: InputFile, decision: Decision) -> JudgedDecision:
    try:
        assessment = promotion.assess_run(decision.stage, _named_run(promotion, decision))
    except EvalcardError as error:
        return JudgedDecision(file, decision, None, str(error))
    if promotion.config.stages[decision.stage].baseline == decision.candidate:
        return JudgedDecision(file, decision, assessment, None)
    [current] = promotion.gate(decision.stage, suite=assessment.suite, candidate=decision.candidate)
    for subject, each in (("its run", assessment), ("a later run", current)):
        if reasons := " ".join(check.message for check in each.failed):
            return JudgedDecision(
                file, decision, assessment, f"{subject} does not pass {decision.stage}. {reasons}"
            )
    return JudgedDecision(file, decision, assessment, None, promotes=True)


def _named_run(promotion: Promotion, decision: Decision) -> RunSummary:
    stage = stage_named(promotion.config, decision.stage, decision.suite)
    runs = [
        run
        for suite in promotion.suites.values()
        if stage.covers(suite.name) and decision.suite in (None, suite.name)
        for run in suite.by_candidate.get(decision.candidate, ())
        if refers_to(decision.run, run.run, run.run_at)
    ]
    runs = [run for run in runs if run.run == decision.run] or runs
    if not runs:
        raise EvalcardError(
            f"{decision.candidate} has no run {decision.run!r}; name one that `evalcard gate --stage` prints"
        )
    if len(runs) > 1:
        options = listed([f"{run.suite} / {run.run}" for run in runs])
        raise EvalcardError(f"{decision.run!r} could mean {options}; give the `suite` and the exact run")
    if runs[0].run_at - decision.date > _DAY_IN_ANY_ZONE:
        raise EvalcardError(f"it is dated before its run of {day(runs[0].run_at)}; correct its `date`")
    return runs[0]
