"""evalcard compare"""

from typing import Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import AsJson, At, ConfigFile, Paths, SuiteName, inputs_from


def compare(
    baseline: Annotated[
        str, typer.Argument(metavar="A", help="The baseline: CANDIDATE, CANDIDATE@RUN or CANDIDATE@PERIOD.")
    ],
    candidate: Annotated[str, typer.Argument(metavar="B", help="What to compare with it, in the same form.")],
    paths: Paths = None,
    suite: SuiteName = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Compare two runs or two periods, scenario by scenario.

    RUN is an id, a time or a date; without it, the latest. PERIOD is 2026-11, 2026-Q4 or 2026-11-01..2026-11-20.

    Example: evalcard compare model-a@2026-Q3 model-a@2026-Q4
    """
    from evalcard.health.idle_notes import warn_of_idle_notes
    from evalcard.health.project import assess
    from evalcard.history.compare import compare as compare_runs
    from evalcard.history.selection import select_both
    from evalcard.publish.reports.comparison import as_data, as_text
    from evalcard.warehouse.loading import load

    inputs = inputs_from(paths, config, at).without_answers()
    with load(inputs) as warehouse:
        project = assess(warehouse)
        warn_of_idle_notes(project, inputs)
        comparison = compare_runs(
            *select_both([each.suite for each in project.suites], baseline, candidate, suite)
        )
    if as_json:
        console.print_json(as_data(comparison))
    else:
        console.say(as_text(comparison, baseline, candidate))
