"""Apply a scenario's checks to a transcript."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from evalcard.evidence.checks import behaviour, budgets, gaps, text, tools
from evalcard.evidence.checks.excerpt import cut, excerpt
from evalcard.evidence.checks.findings import Finding, Subject
from evalcard.evidence.checks.rubric import Judge
from evalcard.model.checks import Check
from evalcard.model.conversation import CheckResult, Conversation
from evalcard.model.redaction import Redactor
from evalcard.model.values import OutcomeWord

# Each check is the function of its own name.
_RULES: dict[str, Callable[[Subject, Any], Finding]] = {
    kind: getattr(module, kind)
    for module in (text, tools, budgets, behaviour)
    for kind in Check.model_fields
    if hasattr(module, kind)
}
_LONGEST_EVIDENCE = 400
_WORST_FIRST: tuple[OutcomeWord, ...] = ("fail", "error", "skip", "pass")


@dataclass(frozen=True)
class Checked:
    outcome: OutcomeWord
    notes: list[str]
    """They name checks and never quote the transcript, since notes are published by default."""
    conversation: Conversation
    is_unjudged: bool
    """Some check could not be made, so the run must not be green."""


def apply_checks(
    subject: Subject,
    checks: Sequence[Check],
    judge: Judge,
    redactor: Redactor,
    others: Sequence[tuple[str, Finding]] = (),
) -> Checked:
    """Run the checks and combine their outcomes with `others`, the findings from the scenario's labels."""
    rules = _RULES | {"rubric": judge.rubric}
    is_outage = subject.ends_in_outage
    findings = [
        (name, gaps.after_outage(None, each, subject) if is_outage else each) for name, each in others
    ]
    for check in checks:
        finding = gaps.qualified(check, rules[check.kind](subject, check.argument), subject)
        findings.append((str(check), gaps.after_outage(check, finding, subject) if is_outage else finding))
    entries, places = excerpt(subject.transcript, redactor, {id(finding.where) for _, finding in findings})
    results, notes = [], []
    for name, finding in findings:
        evidence = cut(redactor.text(finding.evidence), _LONGEST_EVIDENCE)
        result: CheckResult = {"check": name, "outcome": finding.outcome, "evidence": evidence}
        if id(finding.where) in places:
            result["entry"] = places[id(finding.where)]
        if name.startswith("rubric: ") and finding.outcome in ("pass", "fail"):
            result["model_labelled"] = True
            notes.append(f"{'met' if finding.outcome == 'pass' else 'not met'} (model-labelled): {name}")
        elif finding.outcome == "fail":
            notes.append(name if (name, finding) in others else f"not met: {name}")
        elif finding.outcome == "skip" or (finding.outcome == "error" and not is_outage):
            notes.append(f"not judged: {name}. {evidence}")
        results.append(result)
    outcomes = [finding.outcome for _, finding in findings]
    if is_outage and findings:
        # An error like any other: `max_error_rate` decides whether the run still counts.
        return Checked(
            outcome="fail" if "fail" in outcomes else "error",
            notes=["the session ended on a failed request to the model", *notes],
            conversation={"entries": entries, "checks": results},
            is_unjudged="skip" in outcomes,
        )
    return Checked(
        outcome=min(outcomes, key=_WORST_FIRST.index, default="skip"),
        notes=notes if findings else ["the scenario has no label or check to grade by"],
        conversation={"entries": entries, "checks": results},
        is_unjudged=bool({"skip", "error"}.intersection(outcomes)),
    )
