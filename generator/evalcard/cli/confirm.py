"""evalcard confirm"""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import (
    Against,
    At,
    Baseline,
    CandidateName,
    ConfigFile,
    Paths,
    SuiteName,
    check_baseline,
    inputs_from,
)
from evalcard.cli.rerun_options import (
    Command,
    DryRun,
    MaxTrials,
    Timeout,
    WhichHarness,
    estimate,
    harness_from,
)
from evalcard.evidence.reruns.limits import MOST_TRIALS, TIMEOUT_SECONDS
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed, one_line, plural
from evalcard.support.processes import interrupt_on_termination

if TYPE_CHECKING:
    from evalcard.evidence.reruns.harness import Harness
    from evalcard.evidence.reruns.plan import Plan
    from evalcard.evidence.reruns.results import Subject
    from evalcard.health.state import Health
    from evalcard.ingest.collect import Inputs

_MOST_NAMES = 20


def confirm(
    command: Command,
    paths: Paths = None,
    harness_name: WhichHarness = None,
    against: Against = None,
    baseline: Baseline = None,
    into: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. Default: the first folder that is read."),
    ] = None,
    suite: SuiteName = None,
    candidate: CandidateName = None,
    max_trials: MaxTrials = MOST_TRIALS,
    timeout: Timeout = TIMEOUT_SECONDS,
    dry_run: DryRun = False,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Rerun what looks wrong, to tell a break from luck. `gate` then gives the verdict.

    Example: evalcard confirm --harness promptfoo --command "npx promptfoo eval"
    """
    from evalcard.evidence.reruns.plan import latest_runs, plans_within

    inputs = inputs_from(paths, config, at).without_answers()
    check_baseline(baseline, against)
    harness = harness_from(
        command, harness_name, timeout, *([replace(inputs, paths=[against])] if against else []), inputs
    )
    # A broken command should show on the day it is set up, not on the night it is needed.
    harness.require_program()
    folder = into or next((path for path in inputs.paths if path.is_dir()), inputs.config.runs_folder)

    def latest(warn: Callable[[str], None]) -> "Iterator[tuple[Subject, Health]]":
        main = replace(inputs, paths=[against], warn=warn) if against else None
        for subject, health in latest_runs(_with_reruns(replace(inputs, warn=warn), folder), main, baseline):
            if suite in (None, subject.suite) and candidate in (None, subject.candidate):
                yield subject, health

    with interrupt_on_termination():
        plans = plans_within(latest(console.warn), max_trials, console.warn)
        _show(plans)
        if dry_run:
            return
        done, faults = _run(plans, harness, folder, max_trials)
        for subject, health in latest(lambda _: None) if done else ():
            if names := done.get((subject.suite, subject.candidate)):
                _report(subject, health, names)
    if faults:
        raise EvalcardError("\n".join(faults))


def _with_reruns(inputs: "Inputs", folder: Path) -> "Inputs":
    """Earlier reruns count wherever they were put, so that asking again cannot fish for another answer."""
    from evalcard.evidence.reruns.confirming import stored_reruns

    if any(folder.resolve().is_relative_to(path.resolve()) for path in inputs.locations):
        return inputs
    return replace(inputs, paths=[*inputs.locations, *stored_reruns(folder)])


def _show(plans: "list[Plan]") -> None:
    if not plans:
        raise EvalcardError("there is no new run to confirm; check PATH, --suite and --candidate")
    for plan in plans:
        names = one_line(listed(list(plan.trials), _MOST_NAMES))
        work = f"{plural(plan.total, 'trial')} ({estimate(plan.cost)}) of {names}"
        print(f"{plan.heading}: {work if plan.trials else 'nothing to rerun.'}", flush=True)


def _run(
    plans: "list[Plan]", harness: "Harness", folder: Path, budget: int
) -> tuple[dict[tuple[str, str], list[str]], list[str]]:
    """The scenarios that were rerun, by suite and candidate, and what went wrong."""
    from evalcard.evidence.reruns.confirming import rerun_into
    from evalcard.ingest.ci import current_job

    done, faults = {}, []
    for plan, outcome, path in rerun_into(
        folder, plans, harness, current_job(os.environ), budget, console.tell
    ):
        if run := outcome.run:
            print(f"added {path}")
            done[run.suite, run.candidate] = sorted({row["scenario"] for row in run.rows})
        if outcome.fault:
            kept = "The rest is stored" if run else "Nothing is stored"
            faults.append(f"{plan.heading}: {kept}: {one_line(outcome.fault)}")
    return done, faults


def _report(subject: "Subject", health: "Health", names: list[str]) -> None:
    from evalcard.health import wording
    from evalcard.health.findings import broken_scenarios

    print(one_line(f"{subject.suite} / {subject.candidate} is {health.state}: {health.reading.summary}."))
    single = broken_scenarios(health.standing)
    for name in names:
        if finding := single.get(name):
            print(f"  Scenario {one_line(name)}: {wording.certainty(finding)}")
    for each in (*health.standing, *health.timeline.outcome.closed):
        if each.is_of_a_mean and each.is_directed and each.noticed_by is health.track.latest:
            verdict = "The reruns cleared it." if each.ending == "withdrawn" else wording.certainty(each)
            print(f"  {one_line(wording.title([each]))}. {verdict}")
    if cleared := [name for name in names if name not in single]:
        print(f"  Passed their reruns: {one_line(listed(cleared))}")
