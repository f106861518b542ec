"""evalcard diff"""

from dataclasses import replace

from evalcard.cli import console
from evalcard.cli.options import Against, AsJson, At, Baseline, ConfigFile, Paths, check_baseline, inputs_from


def diff(
    paths: Paths = None,
    against: Against = None,
    baseline: Baseline = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Say what changed in the latest runs, as Markdown.

    Example: evalcard diff new-results/ --against data/runs
    """
    from evalcard.health.idle_notes import warn_of_idle_notes
    from evalcard.health.project import assess
    from evalcard.health.pull_request import proposals
    from evalcard.publish.reports import diff as diff_report
    from evalcard.warehouse.loading import load

    inputs = inputs_from(paths, config, at)
    check_baseline(baseline, against)
    if against:
        proposed = proposals(inputs, replace(inputs, paths=[against]), baseline=baseline)
        changes = list(map(diff_report.proposed_change, proposed))
    else:
        with load(inputs) as warehouse:
            project = assess(warehouse)
            warn_of_idle_notes(project, inputs)
            changes = diff_report.latest_changes(project)
    if as_json:
        console.print_json(diff_report.as_data(changes))
    else:
        print(diff_report.as_markdown(changes, inputs.config.url), end="")
