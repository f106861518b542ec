"""Rerun what looks wrong through the input `confirm-command`."""

from dataclasses import replace
from pathlib import Path
from typing import cast, get_args

from evalcard.action.job import Job, Outcome
from evalcard.evidence.programs import parse_command
from evalcard.evidence.reruns.confirming import rerun_into
from evalcard.evidence.reruns.harness import Harness
from evalcard.evidence.reruns.limits import MOST_TRIALS, TIMEOUT_SECONDS, HarnessName
from evalcard.evidence.reruns.plan import Plan, latest_runs, plans_within
from evalcard.ingest.collect import Inputs
from evalcard.support.formatting import one_line


def confirm(job: Job, inputs: Inputs, against: Inputs | None, into: Path) -> list[str]:
    """Rerun the suspects, store the fresh trials in `into`, and return what went wrong."""
    outcome, runner = Outcome(), job.runner
    with outcome.catching("Nothing was rerun"):
        name = runner.choice("harness", *get_args(HarnessName)) if runner.input("harness") else None
        command = parse_command(job.confirm_command, "`confirm-command`")
        history = [against, inputs] if against else [inputs]
        harness = Harness(command, TIMEOUT_SECONDS, job.config, history, cast("HarnessName | None", name))
        plans = _plans(job, inputs, against)
        for each in rerun_into(into, plans, harness, runner.context.origin, MOST_TRIALS, print):
            if each.fault:
                outcome.failures.append(
                    f"{each.plan.heading}: `confirm-command` failed: {one_line(each.fault)}"
                )
    return outcome.failures


def _plans(job: Job, inputs: Inputs, against: Inputs | None) -> list[Plan]:
    """Plan reruns for the runs that this job added. The other jobs of its matrix rerun their own."""
    # The report comes next, with the same warnings.
    quiet, main = (
        each and replace(each.without_answers(), warn=lambda _message: None) for each in (inputs, against)
    )
    latest = latest_runs(quiet, main, None) if quiet and quiet.files() else ()
    own = (each for each in latest if not job.results or (each[0].suite, each[0].candidate) in job.added)
    return plans_within(own, MOST_TRIALS, job.runner.warn)
