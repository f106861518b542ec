"""evalcard build"""

from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import At, ConfigFile, Out, Paths, inputs_from
from evalcard.support.errors import BadFilesError
from evalcard.support.formatting import plural

if TYPE_CHECKING:
    from evalcard.publish.site.build import BuildReport


def build(
    paths: Paths = None,
    out: Out = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit with 2 if history.jsonl is out of date.")
    ] = False,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Publish what is readable, name the rest, and exit with 1.")
    ] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Drop history lines whose runs are gone.")] = False,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Write the site. It exits with 0 even if a run failed; `gate` is what fails a job.

    Example: evalcard build data/runs --out site
    """
    from evalcard.publish.site.build import build_site, check_history
    from evalcard.workflows.tabs import WORKFLOW_TABS

    inputs = inputs_from(paths, config, at, out)
    if check:
        change = check_history(inputs, WORKFLOW_TABS)
        if change.is_current:
            console.say(f"{inputs.site / 'history.jsonl'} is up to date.")
            return
        console.say(f"{inputs.site / 'history.jsonl'} is out of date ({change}); run `evalcard build`.")
        if change.dropped:
            console.say(
                "First copy it among the inputs to keep the runs that they lack, or add --prune to drop them."
            )
        raise typer.Exit(console.SAID_NO)
    report = build_site(inputs, WORKFLOW_TABS, keep_going=keep_going, prune=prune, track=console.track)
    print_report(report)
    if report.problems:
        raise BadFilesError(report.problems)


def print_report(report: "BuildReport") -> None:
    console.say(
        f"Built {report.index} from {plural(report.runs, 'run')} of {plural(report.suites, 'suite')}."
    )
    console.say(f"history.jsonl: {report.history}.")
    if report.history.restated:
        console.warn(
            f"{plural(report.history.restated, 'history line')} restated by a changed rule or earlier result"
        )
    if report.redacted:
        console.warn(
            f"{plural(report.redacted, 'secret-shaped value')} redacted; the input files still hold them"
        )
