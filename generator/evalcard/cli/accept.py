"""evalcard accept"""

import os
import shlex
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console, gate
from evalcard.cli.options import ConfigFile, Into, inputs_from
from evalcard.cli.scenario_options import ScenarioPaths, choose_scenarios

if TYPE_CHECKING:
    from evalcard.health.gate import Judgement
    from evalcard.ingest.collect import Inputs
    from evalcard.model.config import Config
    from evalcard.model.run import Run, Trial
    from evalcard.model.scenario import Scenario

_WORDS = {"pass": "pass", "fail": "FAIL", "error": "ERROR", "skip": "not run"}


def accept(
    paths: ScenarioPaths = None,
    layer: Annotated[
        list[str] | None, typer.Option(metavar="L", help="Only this layer; the rest is not run. Repeatable.")
    ] = None,
    suite: Annotated[str | None, typer.Option(metavar="NAME", help="The matrix's suite.")] = None,
    candidate: Annotated[
        str | None, typer.Option(metavar="NAME", help="What is under test. Default: the suite's headline.")
    ] = None,
    into: Into = None,
    config: ConfigFile = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="The run's time. Default: now.")] = None,
) -> None:
    """Run an acceptance matrix: commands that must all succeed.

    Writes a run file, and exits with 2 unless they do. To accept a regression, use the note
    that `gate --no-regression` prints instead.

    Example: evalcard accept data/scenarios/release --layer unit
    """
    from evalcard.ingest.ci import current_job
    from evalcard.ingest.save import run_path, save_run
    from evalcard.model.run import Run
    from evalcard.workflows.acceptance.matrix import check_matrix, in_layers
    from evalcard.workflows.acceptance.running import attempt_all, checked_out_commit

    inputs = inputs_from(None, config, at)
    suite, places, asked, matrix = _choose(paths, suite, inputs.config)
    check_matrix(matrix, ", ".join(map(str, places)))
    chosen = in_layers(asked, layer or [])
    settings, job = inputs.config.settings(suite), current_job(os.environ)
    started = inputs.at or datetime.now(UTC).replace(microsecond=0)
    begun = [period.name for period in settings.candidate if not period.start or period.start <= started]
    run = Run(
        suite=suite,
        candidate=candidate or (begun[-1] if begun else "default"),
        at=started,
        commit=job.commit or checked_out_commit(inputs.config.resolve(".")),
        url=job.url,
        all_must_pass=True,
        params={} if settings.scenarios else _matrix_param(places, inputs.config),
        trials=[],
    )
    redactor, trials = inputs.config.redactor(suite), []
    for trial in attempt_all(suite, matrix, chosen, inputs.config):
        # A CI log is published too; a person's own terminal is not.
        console.say(redactor.text(_describe(trial, "text" if sys.stdout.isatty() else settings.publish)))
        trials.append(trial)
    run.trials, folder = trials, into or inputs.config.runs_folder
    while run_path(run, folder).exists():
        run.at += timedelta(seconds=1)
    path = save_run(run, folder, redactor)
    console.say(f"Wrote {path}")
    gate.report(_judge(run, path, inputs), as_json=False)


def _choose(
    paths: list[Path] | None, given: str | None, config: "Config"
) -> "tuple[str, list[Path], list[Scenario], list[Scenario]]":
    """Return the suite's name, its scenario paths, the scenarios asked for, and the whole matrix."""
    from evalcard.ingest.scenarios import read_scenarios

    suite, places, asked = choose_scenarios(paths, given, config)
    if paths and (homes := config.settings(suite).scenarios):
        whole = read_scenarios(map(config.resolve, homes))
        # A namesake from elsewhere must not stand in for one of the suite's own scenarios.
        if foreign := [name for name in asked if whole.get(name) != asked[name]]:
            raise typer.BadParameter(
                f"{foreign[0]!r} is not among the `scenarios` of {suite!r}; add it, or name another --suite"
            )
        return suite, places, list(asked.values()), list(whole.values())
    if paths and not given and paths[0].is_file():
        # Named after their folder, some of its files would pass for all of them.
        suite = "+".join(sorted({path.stem for path in paths}))
    return suite, places, list(asked.values()), list(asked.values())


def _matrix_param(places: list[Path], config: "Config") -> dict[str, str]:
    """Record where the matrix's files are, so that the gate can tell when they change without a `scenarios` setting."""
    from evalcard.health.untested import MATRIX_PARAM

    home, whole = config.resolve(".").resolve(), [each.resolve() for each in places]
    inside = sorted(each.relative_to(home).as_posix() for each in whole if each.is_relative_to(home))
    return {MATRIX_PARAM: shlex.join(inside)} if inside else {}


def _describe(trial: "Trial", publish: str) -> str:
    from evalcard.workflows.acceptance.trial_labels import ID, LAYER

    labels = trial.get("labels") or {}
    lines = [f"{_WORDS[trial['outcome']]:<8} {labels[ID]} ({labels[LAYER]})"]
    if publish != "numbers":
        lines += [f"  - {' '.join(note.split())}" for note in trial.get("notes") or ()]
    if output := trial.get("output"):
        shown = output if publish == "text" else 'Its output is in the run file; publish = "text" prints it.'
        lines += [f"  | {line}" for line in shown.splitlines()]
    return "\n".join(lines)


def _judge(run: "Run", path: Path, inputs: "Inputs") -> "list[Judgement]":
    """Apply the gate to the new run, after the earlier ones, so that `accept`, `gate` and the site agree."""
    from evalcard.health.gate import Policy, judge
    from evalcard.health.project import assess
    from evalcard.ingest.collect import collect
    from evalcard.ingest.spool import temporary_spool
    from evalcard.warehouse.database import open_warehouse

    # A run that --at dates in the past is judged as of then.
    now = min(run.at, datetime.now(UTC))
    paths = [*filter(Path.exists, inputs.locations), path]
    with temporary_spool() as spool:
        found = collect(replace(inputs.without_answers(), paths=paths, warn=lambda _message: None), spool)
        found.require_readable()
        runs = [each for each in found.runs if each.header.suite == run.suite and each.header.at <= run.at]
        with open_warehouse(runs, inputs.config, spool.folder) as warehouse:
            return judge(assess(warehouse, now), Policy(now=now), candidate=run.candidate)
