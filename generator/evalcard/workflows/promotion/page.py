"""The Promotion page: where each candidate stands at each stage, and the decision records."""

from collections.abc import Iterator, Sequence

from evalcard.model.config import Config
from evalcard.publish.components.blocks import Cell, Column, Notice, Page, Pill, Section, Table, Text, hint
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.site.extensions import SuiteTab
from evalcard.support import formatting as show
from evalcard.warehouse.database import Warehouse
from evalcard.workflows.promotion.assessment import Promotion
from evalcard.workflows.promotion.decisions.files import Decisions, read_decisions
from evalcard.workflows.promotion.decisions.judging import JudgedDecision, judge_decisions
from evalcard.workflows.promotion.decisions.record import TOPICS
from evalcard.workflows.promotion.failure_sections import failure_analysis
from evalcard.workflows.promotion.progress import Progress, progress
from evalcard.workflows.promotion.progress_cells import progress_cells
from evalcard.workflows.promotion.stage_matrix import matrix


def tabs(contexts: Sequence[SuiteContext], config: Config, warehouse: Warehouse | None) -> Iterator[SuiteTab]:
    promotion = Promotion((each.suite for each in contexts), warehouse, config)
    decisions = read_decisions(config)
    for context in contexts:
        if page := _page(context, promotion, decisions):
            yield SuiteTab(page=page, suite=context.suite.name, after="compare")


def _page(context: SuiteContext, promotion: Promotion, decisions: Decisions) -> Page | None:
    """Build a suite's page. None if no stage applies to it."""
    if not (stages := promotion.stages_of(promotion.suites[context.suite.name])):
        return None
    records = [each for each in judge_decisions(promotion, decisions) if _concerns(each, context)]
    everyone = progress(promotion, context.suite.name, records)
    return Page(
        kind="promotion",
        path=context.file("promotion.html"),
        title="Promotion",
        heading=_heading(context, everyone),
        eyebrow=[f"{'Stages' if len(stages) > 1 else 'Stage'}: {' → '.join(stages)}"],
        summary=[
            "Passing a stage makes a candidate eligible. Only a person's committed decision promotes it."
        ],
        notices=list(_notices(decisions, records)),
        sections=[
            _positions(everyone),
            *(section for each in everyone if each.is_incumbent for section in _own_failures(each)),
            *(matrix(context, name, stage, everyone) for name, stage in stages.items()),
            *failure_analysis(context, promotion.suites[context.suite.name], stages, everyone),
            *_records(context, records),
        ],
    )


def _concerns(judged: JudgedDecision, context: SuiteContext) -> bool:
    stage = context.config.stages.get(judged.decision.stage)
    suite = judged.assessment.suite if judged.assessment else judged.decision.suite or (stage and stage.suite)
    return suite in (None, context.suite.name)


def _heading(context: SuiteContext, everyone: Sequence[Progress]) -> str:
    """State the status of the challenger that ran last."""
    challengers = [each for each in everyone if not each.is_incumbent]
    if not challengers:
        return "No challenger has run"
    last = max(challengers, key=lambda each: context.suite.by_candidate[each.candidate][-1].run_at)
    phrases = {"no-stage-passed": "has passed no stage", "watching": "is only watched"}
    return f"{last.candidate} {phrases.get(last.status, f'is {last.label}')}"


def _notices(decisions: Decisions, records: Sequence[JudgedDecision]) -> Iterator[Notice]:
    if names := [file.name for file, _ in decisions.faults]:
        advice = hint(". `evalcard validate` says what to fix.")
        yield Notice(
            [f"Incomplete decision records promote nothing: {show.listed(names, 20)}", *advice], "flaky"
        )
    for each in records:
        if each.objection:
            yield Notice([f"{each.file.name} promotes nothing: ", *_sentence(each.objection)], "flaky")


def _sentence(text: str) -> Text:
    return [text.replace("`", "").removesuffix(".") + "."]


def _positions(everyone: Sequence[Progress]) -> Section:
    columns = [Column("Candidate", "name"), Column("Status", "status"), Column("Next gate")]
    rows = [[Cell(each.candidate), *progress_cells(each)] for each in everyone]
    return Section(
        title="Where each candidate stands", anchor="standings", table=Table(columns, rows, stacks=True)
    )


def _own_failures(incumbent: Progress) -> Iterator[Section]:
    failed: dict[str, list[str]] = {}
    for stage, assessment in incumbent.assessments.items():
        for check in assessment.blockers if assessment.is_blocked else ():
            # A blocked earlier stage is already listed by its causes.
            if check.rule != "after":
                failed.setdefault(check.message, []).append(stage)
    if failed:
        yield Section(
            title=f"The incumbent, {incumbent.candidate}, fails {show.plural(len(failed), 'check')} itself",
            items=[[Pill("fail", ", ".join(stages)), f" {message}"] for message, stages in failed.items()],
        )


def _records(context: SuiteContext, records: Sequence[JudgedDecision]) -> Iterator[Section]:
    if not records:
        yield Section(
            title="No decision is recorded",
            lead=hint(
                "A record names the stage, the run and the approver, and covers cost, latency, security, "
                "rollback and integration. `evalcard schema decision` prints its fields."
            ),
        )
    for each in records:
        decision, run = each.decision, each.assessment and each.assessment.run
        status = Pill("flaky", "Not in force") if each.objection else Pill("info", "Now the incumbent")
        yield Section(
            title=f"Decision on {decision.candidate} at {decision.stage}",
            facts=[
                ("Status", [Pill("pass", "Promoted") if each.promotes else status]),
                ("Approver", [f"{decision.approver}, {show.day(decision.date)}"]),
                ("Run", [context.run_links[run.run_id] if run else decision.run]),
                *((topic.capitalize(), [getattr(decision, topic)]) for topic in TOPICS),
            ],
            is_folded=not each.promotes,
        )
