"""Rerun what looks wrong through the input `confirm-command`."""

from dataclasses import replace
from pathlib import Path
from typing import cast, get_args

from evalcard.action.job import Job, Outcome
from evalcard.evidence.reruns.confirming import rerun_into
from evalcard.evidence.reruns.harness import Harness
from evalcard.evidence.reruns.limits import MOST_TRIALS, TIMEOUT_SECONDS, HarnessName
from evalcard.evidence.reruns.plan import Plan, latest_runs, plans_within
from evalcard.ingest.collect import Inputs
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import one_line
from evalcard.support.processes import split_command


def confirm(job: Job, inputs: Inputs, against: Inputs | None, into: Path) -> list[str]:
    """Store the fresh trials, and return what went wrong."""
    outcome, origin = Outcome(), job.runner.context.origin
    with outcome.surviving("Nothing was rerun"):
        harness = _harness(job, [against, inputs] if against else [inputs])
        for plan, done, _ in rerun_into(
            into, _plans(job, inputs, against), harness, origin, MOST_TRIALS, print
        ):
            if done.fault:
                outcome.failures.append(f"{plan.heading}: `confirm-command` failed: {one_line(done.fault)}")
    return outcome.failures


def _harness(job: Job, history: list[Inputs]) -> Harness:
    """A broken command should show on the day it is set up, not on the night it is needed."""
    known = job.runner.input("harness") and job.runner.choice("harness", *get_args(HarnessName))
    name = cast("HarnessName", known) if known else None
    try:
        harness = Harness(split_command(job.confirm_command), TIMEOUT_SECONDS, job.config, history, name=name)
        harness.require_program()
    except (ValueError, EvalcardError) as error:
        raise EvalcardError(f"`confirm-command`: {str(error).removeprefix('--command: ')}") from None
    return harness


def _plans(job: Job, inputs: Inputs, against: Inputs | None) -> list[Plan]:
    """A job reruns only what it evaluated itself, since the others of its matrix do the same."""
    # The report comes next, with the same warnings.
    quiet, main = (
        each and replace(each.without_answers(), warn=lambda _message: None) for each in (inputs, against)
    )
    latest = latest_runs(quiet, main, None) if quiet and quiet.files() else ()
    own = (each for each in latest if not job.results or (each[0].suite, each[0].candidate) in job.added)
    return plans_within(own, MOST_TRIALS, job.runner.warn)
