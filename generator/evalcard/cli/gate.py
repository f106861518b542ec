"""evalcard gate"""

from dataclasses import replace
from datetime import UTC, datetime
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import (
    Against,
    AsJson,
    At,
    Baseline,
    CandidateName,
    ConfigFile,
    Paths,
    SuiteName,
    check_baseline,
    inputs_from,
)
from evalcard.support.formatting import one_line

if TYPE_CHECKING:
    from evalcard.health.gate import Judgement
    from evalcard.workflows.promotion.assessment import Assessment

_MOST_LINES = 20


def gate(
    paths: Paths = None,
    suite: SuiteName = None,
    candidate: CandidateName = None,
    stage: Annotated[
        str | None,
        typer.Option("--stage", metavar="NAME", help="Apply this promotion stage in place of `fail_under`."),
    ] = None,
    no_regression: Annotated[
        bool,
        typer.Option(
            "--no-regression",
            help="Ignore `fail_under`; block on any regression that is not yet fixed or accepted.",
        ),
    ] = False,
    against: Against = None,
    baseline: Baseline = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Fail CI on a low pass rate, or on a regression. Exits with 2 if any suite's latest run is blocked.

    Example: evalcard gate new-results/ --no-regression --against data/runs
    """
    from evalcard.health.gate import Policy, judge, judge_proposals
    from evalcard.health.idle_notes import warn_of_idle_notes
    from evalcard.health.project import assess
    from evalcard.health.pull_request import proposals
    from evalcard.warehouse.loading import load

    inputs, now = inputs_from(paths, config, at).without_answers(), datetime.now(UTC)
    check_baseline(baseline, against)
    if stage is not None:
        from evalcard.workflows.promotion.assessment import assess_inputs

        if against or no_regression:
            raise typer.BadParameter(
                "a stage has its own baseline; drop --against and --no-regression", param_hint="--stage"
            )
        _report_stage(assess_inputs(inputs, stage, suite=suite, candidate=candidate, now=now), as_json)
        return
    policy = Policy(now=now, threshold=not no_regression, regressions=no_regression or bool(against))
    if against:
        proposed = proposals(inputs, replace(inputs, paths=[against]), now, baseline)
        report(judge_proposals(proposed, policy, suite=suite, candidate=candidate), as_json)
        return
    with load(inputs) as warehouse:
        project = assess(warehouse, now)
        warn_of_idle_notes(project, inputs)
        report(judge(project, policy, suite=suite, candidate=candidate), as_json)


def report(judgements: "list[Judgement]", as_json: bool) -> None:
    approved = not any(judgement.failures for judgement in judgements)
    if as_json:
        failures = [failure.as_data() | _subject(each) for each in judgements for failure in each.failures]
        runs = [_subject(each) | {"state": each.reading and each.reading.state} for each in judgements]
        console.print_json({"approved": approved, "failures": failures, "runs": runs})
    else:
        for judgement in judgements:
            _print(judgement)
    if not approved:
        raise typer.Exit(console.SAID_NO)


def _subject(judgement: "Judgement | Assessment") -> dict[str, str | None]:
    run = judgement.run.run if judgement.run else None
    return {"suite": judgement.suite, "candidate": judgement.candidate, "run": run}


def _heading(judgement: "Judgement | Assessment") -> str:
    return one_line(" / ".join(filter(None, _subject(judgement).values())))


def _print(judgement: "Judgement") -> None:
    subject = _heading(judgement)
    console.say(f"{'BLOCKED' if judgement.failures else 'PASSED'}  {subject}".rstrip())
    for failure in judgement.failures[:_MOST_LINES]:
        console.say(f"  {failure.name}: {one_line(failure.message)}")
    if len(judgement.failures) > _MOST_LINES:
        console.say(f"  And {len(judgement.failures) - _MOST_LINES:,} more; --json lists all.")
    if (run := judgement.run) and not judgement.failures:
        counted = f"{run.gated_passed} of {run.gated_scored} gated scenarios passed."
        console.say(
            f"  {counted if run.gated else 'No scenario counts towards the gate.' if run.scored else 'No score has fallen.'}"
        )
        # A gate checks less than the scorecard shows, so say what it let through and why.
        if (reading := judgement.reading) and reading.state != "healthy":
            console.say(f"  The scorecard shows {reading.state.capitalize()}: {one_line(reading.summary)}.")
            if reading.state == "regressed":
                console.say("  This gate checks only the pass rate; `gate --no-regression` blocks on this.")
            elif run.status == "fail":
                console.say(
                    "  This gate ignores the pass rate; `gate` without `--no-regression` blocks on this."
                )
            else:
                console.say("  That does not block this gate.")
    for remark in judgement.remarks:
        console.say(f"  {one_line(remark)}")
    if judgement.note:
        console.say("  If this is intended, add to evalcard.toml:", "", indent(judgement.note, "    "))


def _report_stage(assessments: "list[Assessment]", as_json: bool) -> None:
    failures = [
        check.as_data() | {"next_step": check.remedy} | _subject(each)
        for each in assessments
        for check in each.failed
    ]
    if as_json:
        runs = list(map(_subject, assessments))
        console.print_json({"approved": not failures, "failures": failures, "runs": runs})
    else:
        for each in assessments:
            console.say(
                f"{'BLOCKED' if each.failed else 'ELIGIBLE'}  {each.stage}: {_heading(each)}".rstrip(": ")
            )
            for check in each.failed or each.checks:
                message = check.message.removeprefix(f"{check.name} is ")
                console.say(f"  {one_line(check.name)}: {one_line(message)}")
            console.say(f"  Next: {one_line(each.next_step)}")
    if failures:
        raise typer.Exit(console.SAID_NO)
