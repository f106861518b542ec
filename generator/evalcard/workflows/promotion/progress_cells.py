"""A candidate's status and next gate, as the Promotion and Governance pages both show them."""

from evalcard.publish.components.blocks import Cell, Pill, Tone
from evalcard.support.formatting import day, listed
from evalcard.workflows.promotion.progress import Progress, Status

_TONES: dict[Status, Tone] = {
    "incumbent": "info",
    "promoted": "pass",
    "eligible": "info",
    "blocked": "fail",
    "in-review": "flaky",
    "no-stage-passed": "skip",
    "watching": "skip",
    "eligible-for-prescreen": "info",
}


def progress_cells(found: Progress) -> list[Cell]:
    label, reached, pending = found.label, found.reached, found.pending
    decision = found.promoted.decision if found.promoted else None
    remarks = [f"passed {reached}"] if reached and not label.endswith(f" at {reached}") else []
    if decision and found.status != "promoted":
        remarks.append(f"promoted at {decision.stage}")
    gate, step = found.next_gate or "No gate left", found.next_step
    if pending and pending.stage == gate:
        names = listed(list(dict.fromkeys(check.name for check in pending.blockers)))
        lack = "its new version needs a run" if found.is_untested else "needs a run"
        failure = f"{'would fail on' if found.is_incumbent else 'blocked by'} {names}"
        gate += f": {lack if pending.needs_run else failure}"
    if decision and not step:
        step = f"Approved by {decision.approver} on {day(decision.date)}."
    pill = Pill(_TONES[found.status], label[0].upper() + label[1:])
    return [Cell(pill=pill, note=", ".join(remarks) or None), Cell(gate, note=step)]
