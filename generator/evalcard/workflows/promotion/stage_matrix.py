"""One stage: every candidate against every check."""

from collections.abc import Sequence

from evalcard.model.stages import Stage
from evalcard.publish.components.blocks import GLYPHS, Cell, Column, Pill, Section, Table
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show
from evalcard.support.slugs import slug
from evalcard.workflows.promotion.assessment import Assessment
from evalcard.workflows.promotion.checks import rule_of
from evalcard.workflows.promotion.progress import Progress


def matrix(context: SuiteContext, name: str, stage: Stage, everyone: Sequence[Progress]) -> Section:
    headings = _headings(stage)
    columns = [
        Column("Candidate", "name"),
        Column("Result", "status"),
        *(Column(title, "number") for title in headings.values()),
    ]
    rows = [
        [
            _subject(context, each.assessments[name]),
            _result(each.assessments[name], each.is_incumbent),
            *(_cell(each.assessments[name], rule) for rule in headings),
        ]
        for each in everyone
    ]
    challengers = [each.assessments[name] for each in everyone if not each.is_incumbent]
    passing = sum(not each.failed for each in challengers)
    counted = f"{passing:,} of {show.plural(len(challengers), 'candidate')} eligible"
    return Section(
        title=f"{name}: {counted if challengers else 'no challenger has run'}",
        anchor=f"stage-{slug(name)}",
        lead=[_lead(stage)],
        table=Table(columns, rows, stacks=True),
    )


def _lead(stage: Stage) -> str:
    lead = "Each candidate's newest run for this stage, or else its newest that was made for no earlier one."
    if stage.baseline:
        weights = ", ".join(f"{name} × {weight:g}" for name, weight in stage.weighted.items())
        measure = f"total score ({weights})" if weights else "pass rate"
        lead += f" It must beat the {measure} of {stage.baseline} on the gated scenarios that both scored."
    return lead


def _headings(stage: Stage) -> dict[str, str]:
    """Give each of the stage's rules a column heading."""
    headings = {"after": f"After {stage.after}"} if stage.after else {}
    headings["min_scenarios"] = f"Scenarios ≥\xa0{stage.min_scenarios:,}"
    headings["max_error_rate"] = (
        f"Errors ≤\xa0{show.threshold(stage.max_error_rate)}" if stage.max_error_rate else "No errors"
    )
    for requirement in stage.requirements:
        rule = rule_of(requirement)
        # A heading may wrap inside the name, but not inside the limit.
        limit = rule.removeprefix(requirement.name).strip().replace(" ", "\xa0")
        name = requirement.name.removesuffix("_ms").removesuffix("_usd")
        name = name.replace("_", " ").replace("hitl", "HITL")
        headings[rule] = f"{name if name[1:2].isdigit() else name[:1].upper() + name[1:]} {limit}"
    if stage.baseline:
        headings["baseline"] = "Beats baseline"
    if stage.significant:
        headings["significant"] = "Paired test"
    return headings


def _subject(context: SuiteContext, assessment: Assessment) -> Cell:
    if (run := assessment.run) is None:
        return Cell(assessment.candidate or "")
    remarks = [
        show.short_day(run.run_at),
        *(each.message for each in assessment.blockers if each.rule is None),
    ]
    return Cell(run.candidate, context.run_links[run.run_id].href, note=" · ".join(remarks))


def _result(assessment: Assessment, is_incumbent: bool) -> Cell:
    if assessment.run is None:
        return Cell(pill=Pill("skip", "No run"))
    if assessment.needs_run:
        return Cell(pill=Pill("skip", "Needs a run"))
    if assessment.blockers:
        return Cell(pill=Pill("fail", "Fails" if is_incumbent else "Blocked"))
    return Cell(pill=Pill("pass", "Meets it" if is_incumbent else "Eligible"))


def _cell(assessment: Assessment, rule: str) -> Cell:
    checks = [check for check in assessment.checks if check.rule == rule and not check.is_moot]
    if not checks:
        return Cell()
    check = min(checks, key=lambda each: each.passed)
    return Cell(
        f"{GLYPHS['pass' if check.passed else 'fail']} {check.shown}",
        sort=check.observed if isinstance(check.observed, int | float) else None,
        is_loud=not check.passed,
    )
