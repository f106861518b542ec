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
)
from evalcard.evidence.programs import parse_command
from evalcard.evidence.reruns.limits import MOST_TRIALS, TIMEOUT_SECONDS
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed, one_line, plural

if TYPE_CHECKING:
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
    from evalcard.evidence.reruns.confirming import rerun_into
    from evalcard.evidence.reruns.harness import Harness
    from evalcard.evidence.reruns.plan import latest_runs, plans_within
    from evalcard.ingest.ci import current_job

    inputs = inputs_from(paths, config, at).without_answers()
    check_baseline(baseline, against)
    history = [replace(inputs, paths=[against]), inputs] if against else [inputs]
    harness = Harness(parse_command(command), timeout, inputs.config, history, harness_name)
    folder = into or next((path for path in inputs.paths if path.is_dir()), inputs.config.runs_folder)

    def latest(warn: Callable[[str], None]) -> "Iterator[tuple[Subject, Health]]":
        main = replace(inputs, paths=[against], warn=warn) if against else None
        for subject, health in latest_runs(_with_reruns(replace(inputs, warn=warn), folder), main, baseline):
            if suite in (None, subject.suite) and candidate in (None, subject.candidate):
                yield subject, health

    if not (plans := plans_within(latest(console.warn), max_trials, console.warn)):
        raise EvalcardError("there is no new run to confirm; check PATH, --suite and --candidate")
    for plan in plans:
        names = one_line(listed(list(plan.trials), _MOST_NAMES))
        work = f"{plural(plan.total, 'trial')} ({estimate(plan.cost)}) of {names}"
        console.say(f"{plan.heading}: {work if plan.trials else 'nothing to rerun.'}")
    if dry_run:
        return
    done = list(rerun_into(folder, plans, harness, current_job(os.environ), max_trials, console.tell))
    stored = {(each.run.suite, each.run.candidate) for each in done if each.run}
    for subject, health in latest(lambda _: None) if stored else ():
        if (subject.suite, subject.candidate) in stored:
            _report(subject, health)
    if faults := [
        f"{each.plan.heading}: {'The rest' if each.run else 'Nothing'} is stored: {one_line(each.fault)}"
        for each in done
        if each.fault
    ]:
        raise EvalcardError("\n".join(faults))


def _with_reruns(inputs: "Inputs", folder: Path) -> "Inputs":
    """Add the reruns stored in `folder` to the inputs, so that asking again cannot get a different answer."""
    from evalcard.evidence.reruns.confirming import stored_reruns

    if any(folder.resolve().is_relative_to(path.resolve()) for path in inputs.locations):
        return inputs
    return replace(inputs, paths=[*inputs.locations, *stored_reruns(folder)])


def _report(subject: "Subject", health: "Health") -> None:
    """Print what health makes of the latest run, now that it has been rerun."""
    from evalcard.health import wording
    from evalcard.health.findings import broken_scenarios

    console.say(
        one_line(f"{subject.suite} / {subject.candidate} is {health.state}: {health.reading.summary}.")
    )
    run, signals, broken = health.track.latest, health.suite.signals, broken_scenarios(health.standing)
    reruns = signals.night(run).reruns
    for name in sorted({signals.names[place] for each in reruns.values() for place in each} & broken.keys()):
        console.say(f"  Scenario {one_line(name)}: {wording.certainty(broken[name])}")
    for each in (*health.standing, *health.timeline.outcome.closed):
        if each.is_of_a_mean and each.is_directed and each.noticed_by is run:
            verdict = "The reruns cleared it." if each.ending == "withdrawn" else wording.certainty(each)
            console.say(f"  {one_line(wording.title([each]))}. {verdict}")
    passed = {signals.names[place] for place, fresh in reruns.get(None, {}).items() if fresh.mean == 1}
    if cleared := sorted(passed - broken.keys()):
        console.say(f"  Passed their reruns: {one_line(listed(cleared))}")
