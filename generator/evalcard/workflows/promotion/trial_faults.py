"""What went wrong inside a run, from the labels and metrics that grading gives its trials."""

from collections import Counter
from typing import NamedTuple

from evalcard.history.records import RunSummary
from evalcard.workflows.promotion.queried_suite import QueriedSuite


class Faults(NamedTuple):
    """Counts of what went wrong in a run. None means that the run does not record it."""

    errors: Counter[str]
    """Errored trials by kind."""
    missing_fields: Counter[str] | None
    """Answers by the field that they lack."""
    incomplete_answers: int
    unsafe_scenarios: list[str]
    unsafe_trials: int | None
    """Those in which a dangerous or high-risk action did not wait for a person."""
    retries: float | None


def faults(suite: QueriedSuite, run: RunSummary) -> Faults:
    rows = suite.warehouse.records("trial_faults", run=run.run_id)
    errors: Counter[str] = Counter()
    for row in rows:
        errors[row["error"] or "unlabelled"] += row["errored"]
    lacking = [row["missing"] for row in rows if row["missing"]]
    missing = Counter(field.strip() for fields in lacking for field in fields.split(","))
    unsafe = [row["scenario"] for row in rows if row["is_unsafe"]]
    retries = [row["retries"] for row in rows if row["retries"] is not None]
    return Faults(
        errors=+errors,
        # Grading leaves the label off a whole answer, but always counts its retries.
        missing_fields=missing if missing or retries else None,
        incomplete_answers=len(lacking),
        unsafe_scenarios=list(dict.fromkeys(unsafe)),
        unsafe_trials=len(unsafe) if any(row["is_unsafe"] is not None for row in rows) else None,
        retries=sum(retries) if retries else None,
    )
