"""evalcard add"""

import os
import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import ConfigFile, Into, inputs_from
from evalcard.support.formatting import plural

if TYPE_CHECKING:
    from evalcard.ingest.add import AddReport


def add(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="Result files or folders, in any known format.")
    ],
    suite: Annotated[str | None, typer.Option(metavar="NAME", help="Replace the suite's name.")] = None,
    candidate: Annotated[
        str | None, typer.Option(metavar="NAME", help="Replace the candidate's name.")
    ] = None,
    into: Into = None,
    keep_text: Annotated[
        bool, typer.Option("--keep-text", help="Keep inputs and outputs, whatever `publish` says.")
    ] = False,
    no_text: Annotated[
        bool, typer.Option("--no-text", help="Keep no inputs or outputs, whatever `publish` says.")
    ] = False,
    config: ConfigFile = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Dates files with no time or dated path. Default: now.")
    ] = None,
    commit: Annotated[
        str | None,
        typer.Option(
            metavar="SHA", help="The commit under test, for files that state none. Default: the CI's."
        ),
    ] = None,
    from_git: Annotated[
        bool,
        typer.Option("--from-git", help="Add every committed version of each file, dated by its commit."),
    ] = False,
) -> None:
    """Turn results into compact, redacted run files. Adding the same source twice changes nothing.

    Example: evalcard add logs/ --suite support
    """
    from evalcard.ingest import add as adding
    from evalcard.ingest.ci import current_job
    from evalcard.ingest.from_git import add_from_git

    if from_git and (at or commit):
        raise typer.BadParameter(
            "each version takes it from its commit; drop it or --from-git",
            param_hint="--at" if at else "--commit",
        )
    if commit is not None and not re.fullmatch("[0-9a-fA-F]{4,64}", commit):
        raise typer.BadParameter(
            "give the commit's hash, since a name can move; `git rev-parse HEAD` prints it",
            param_hint="--commit",
        )
    if keep_text and no_text:
        raise typer.BadParameter("give either it or --no-text", param_hint="--keep-text")
    keeps = keep_text if keep_text or no_text else None
    inputs = replace(inputs_from(files, config, at), suite=suite, candidate=candidate)
    folder = into or inputs.config.runs_folder
    if from_git:
        print_report(add_from_git(inputs, folder, keep_text=keeps), is_from_git=True)
    else:
        job, now = current_job(os.environ), datetime.now(UTC)
        print_report(adding.add(inputs, folder, keep_text=keeps, job=job, now=now, commit=commit))


def print_report(report: "AddReport", *, is_from_git: bool = False) -> None:
    for addition in report.additions:
        run = addition.run
        is_estimated = addition.action != "unchanged" and run.prices and run.prices.list_price
        console.say(
            f"{addition.action:9} {addition.path}{' (cost estimated at list price)' if is_estimated else ''}"
        )
    if is_from_git and not report.additions:
        console.tell("Every version has been added before.")
    if not is_from_git and any(
        each.action == "unchanged" and each.run.stamped_from for each in report.additions
    ):
        console.tell("This file holds no time, and was added before. If it is a new run, pass --at.")
    if report.redacted:
        console.warn(f"{plural(report.redacted, 'secret-shaped value')} redacted")
