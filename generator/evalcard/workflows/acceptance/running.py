"""Run the commands of an acceptance matrix, one at a time and never through a shell."""

import os
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from evalcard.ingest.add import LONGEST_TEXT
from evalcard.model.config import Config
from evalcard.model.run import Trial
from evalcard.model.scenario import Scenario
from evalcard.support.formatting import listed
from evalcard.support.git import GitError, git
from evalcard.support.processes import run_command
from evalcard.workflows.acceptance import trial_labels as names
from evalcard.workflows.acceptance.matrix import layer_of
from evalcard.workflows.acceptance.output import Scrubber, excerpt


def attempt_all(
    suite: str, matrix: Sequence[Scenario], chosen: Collection[str], config: Config
) -> Iterator[Trial]:
    """Run the chosen scenarios and skip the rest. Each gets a trial, so that part of a matrix cannot pass as all."""
    folder = config.resolve(".")
    # Every command inherits the environment, so it can print what another one requires.
    values = [os.environ.get(name, "") for scenario in matrix for name in scenario.requires]
    scrubber = Scrubber(values, folder, config.redactor(suite))
    for scenario in matrix:
        trial = _not_run(scenario)
        if scenario.name not in chosen:
            trial["notes"] = ["not run: not selected"]
        elif unset := [name for name in scenario.requires if not os.environ.get(name, "").strip()]:
            trial["notes"] = [f"not run: needs {listed(unset, 20)}"]
        else:
            _attempt(scenario, trial, folder, scrubber)
        yield trial


def _not_run(scenario: Scenario) -> Trial:
    layer = layer_of(scenario)
    kind = names.LIVE if layer == names.LIVE or scenario.requires else names.DETERMINISTIC
    return {
        "scenario": scenario.name,
        "outcome": "skip",
        "version": scenario.version,
        "labels": {names.ID: scenario.id or scenario.name, names.LAYER: layer, names.KIND: kind},
    }


def _attempt(scenario: Scenario, trial: Trial, folder: Path, scrubber: Scrubber) -> None:
    # Scrubbed whole too: a secret can be known only by the argument before it.
    command = scrubber.text(" ".join(_quoted(scrubber.text(each)) for each in scenario.command))
    try:
        finished = run_command(scenario.command, timeout=scenario.timeout_seconds, folder=folder)
    except OSError as error:
        trial["outcome"] = "error"
        happened = f"could not start {scrubber.text(scenario.command[0])}: {error.strerror}"
    else:
        trial["latency_ms"] = finished.milliseconds
        if finished.status == 0:
            trial["outcome"] = "pass"
            return
        trial["outcome"] = "fail"
        trial["output"] = excerpt(
            scrubber.text(finished.stdout), scrubber.text(finished.stderr), LONGEST_TEXT
        )
        happened = _ending(finished.status, scenario.timeout_seconds)
    then = names.THEN + (
        scrubber.text(scenario.then).strip() if scenario.then else "The command exits with 0."
    )
    requires = [names.REQUIRES + listed(scenario.requires, 20)] if scenario.requires else []
    trial["notes"], trial["input"] = [happened, then, *requires, names.COMMAND + command], command


def _quoted(argument: str) -> str:
    """Quote an argument for a shell.

    Double quotes are used where safe, since shlex makes apostrophes hard to read.
    """
    return (
        f'"{argument}"' if "'" in argument and not re.search(r'["$`\\!]', argument) else shlex.quote(argument)
    )


def _ending(status: int | None, timeout: float) -> str:
    if status is None:
        return f"did not finish in {timeout:g} s"
    return f"was ended by signal {-status}" if status < 0 else f"exited with {status}, not 0"


def checked_out_commit(folder: Path) -> str | None:
    """Return the checkout's commit, with -dirty added if tracked files have changed."""
    with suppress(GitError):
        return git("describe", "--always", "--dirty", "--abbrev=40", "--exclude=*", folder=folder)
    return None
