"""The `summary` and `changed` fields of a run's line in history.jsonl."""

from collections.abc import Sequence

from evalcard.health import wording
from evalcard.health.findings import Finding
from evalcard.health.incidents import Incident
from evalcard.health.run_checks import status_failures
from evalcard.health.tracking.tracker import Step
from evalcard.history.changes import Change, changed_settings
from evalcard.history.records import RunSummary
from evalcard.history.suite import Suite
from evalcard.support.formatting import plural

NOTHING_WRONG = "Nothing is known to be wrong"

_ENDINGS = {"recovered": "Recovered", "accepted": "Accepted", "withdrawn": "Withdrawn"}


def summary(
    suite: Suite,
    run: RunSummary,
    outcome: Step,
    announced: Incident | None,
    standing: Sequence[Finding],
    failing: RunSummary | None,
) -> str:
    """Say what began or ended on this run, what is still open, and why it did not pass. It names no scenario."""
    parts = []
    if announced:
        since = "" if announced.first_bad is run else f", since {wording.day(announced.first_bad)}"
        parts.append(wording.title(announced.first_findings) + since)
    for ending, word in _ENDINGS.items():
        if ended := [each for each in outcome.closed if each.ending == ending and each.confirmed_by]:
            parts.append(f"{word}: {wording.title(ended)}")
    if standing and not announced:
        confirmed = [each for each in standing if each.confirmed_by]
        parts.append(
            f"{'Still open' if confirmed else 'Not confirmed'}: {wording.title(confirmed or standing)}"
        )
    if reason := why_no_pass(suite, run, failing):
        parts.append(reason)
    return ". ".join(parts) or _quiet(run, outcome)


def why_no_pass(suite: Suite, run: RunSummary, failing: RunSummary | None) -> str | None:
    """Say why the run did not pass, if so. `failing` is the run that is under the gate, perhaps an earlier one."""
    if not (failures := status_failures(failing or run, suite.settings)):
        return None
    reason = failures[0].message.removesuffix(".")
    return f"On {wording.day(failing)}: {reason}" if failing and failing is not run else reason


def _quiet(run: RunSummary, outcome: Step) -> str:
    if outcome.has_risen:
        return "The results rose by more than chance explains"
    if outcome.improved:
        return f"{plural(len(outcome.improved), 'scenario')} improved by more than chance explains"
    if outcome.is_compared and run.newly_failing:
        stopped, started = len(run.newly_failing), len(run.newly_passing or ())
        return f"No more change than chance explains: {stopped:,} stopped passing and {started:,} started"
    return NOTHING_WRONG


def changed(
    suite: Suite, before: RunSummary | None, run: RunSummary, announced: Incident | None
) -> list[str]:
    """List what changed since `before` or, for an incident confirmed late, since its last good run."""
    if before is None or not run.is_comparable:
        return []
    settings: list[Change] = changed_settings(before, run)
    if announced:
        with_it = wording.settings_at(announced.start)
        settings = [*with_it, *(each for each in settings if each not in with_it)]
        before = announced.start.surely_good or before
    return [*wording.settings_changed(settings), *wording.scenarios_changed(suite, before, run)]
