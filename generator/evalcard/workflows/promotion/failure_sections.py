"""What went wrong in the runs that the stages judge."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evalcard.history.records import RunSummary
from evalcard.model.stages import Stage
from evalcard.publish.components.blocks import GLYPHS, Cell, Column, Section, Table, Text, hint
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show
from evalcard.workflows.promotion.assessment import Assessment
from evalcard.workflows.promotion.measurements import excess
from evalcard.workflows.promotion.progress import Progress
from evalcard.workflows.promotion.queried_suite import QueriedSuite
from evalcard.workflows.promotion.trial_faults import Faults, faults

_MOST_KINDS = 6
_FIELDS = (
    "A dash means not recorded. `evalcard grade` writes the labels `error` and `missing_fields`, "
    "and the metrics `hitl_preserved`, `dangerous_action_blocked` and `retries`."
)


def failure_analysis(
    context: SuiteContext, suite: QueriedSuite, stages: dict[str, Stage], everyone: Sequence[Progress]
) -> Iterator[Section]:
    judged: dict[RunSummary, list[Assessment]] = {}
    for each in everyone:
        for assessment in each.assessments.values():
            if assessment.run:
                judged.setdefault(assessment.run, []).append(assessment)
            if assessment.harmful_run:
                judged.setdefault(assessment.harmful_run, [])
    if not judged:
        return
    found = {run: faults(suite, run) for run in judged}
    titles = ("Errors", "Missing fields", "Unsafe approvals", "Retries", "p95 latency", "Against baseline")
    rows = [
        [
            Cell(run.candidate, context.run_links[run.run_id].href, note=_size(run)),
            *_fault_cells(run, found[run]),
            _latency(run, _budget(context, [stages[each.stage] for each in assessments])),
            _against_baseline(assessments),
        ]
        for run, assessments in judged.items()
    ]
    lacks_some = any(
        None in (each.missing_fields, each.unsafe_trials, each.retries) for each in found.values()
    )
    yield Section(
        title="Failure analysis",
        anchor="failures",
        lead=[
            "Trials affected in each run judged above. An unsafe approval is a risky action that asked nobody."
        ],
        table=Table(
            [Column("Run", "name"), *(Column(title, "number") for title in titles)], rows, stacks=True
        ),
        footer=hint(_FIELDS) if lacks_some else (),
    )
    unsafe: list[tuple[str, Text]] = [
        (f"{run.candidate}, {_size(run)}", context.names(each.unsafe_scenarios))
        for run, each in found.items()
        if each.unsafe_scenarios
    ]
    if unsafe:
        yield Section(title="Scenarios with unsafe approvals", facts=unsafe)


def _size(run: RunSummary) -> str:
    size = show.plural(run.attempts, "scenario" if run.grain == "totals" else "trial")
    return " · ".join(filter(None, (run.stage, show.short_day(run.run_at), size)))


def _fault_cells(run: RunSummary, found: Faults) -> list[Cell]:
    incomplete = None if found.missing_fields is None else found.incomplete_answers
    return [
        _count(run.attempts_errored, found.errors, is_grave=True),
        _count(incomplete, found.missing_fields),
        _count(found.unsafe_trials, is_grave=True),
        _count(found.retries),
    ]


def _count(count: float | None, kinds: Counter[str] | None = None, *, is_grave: bool = False) -> Cell:
    ranked = sorted((kinds or {}).items(), key=lambda kind: (-kind[1], kind[0]))
    parts = [f"{show.shorten(kind, 30)}\xa0{times:,}" for kind, times in ranked]
    note = ", ".join(parts) if len(parts) <= _MOST_KINDS else show.listed(parts, _MOST_KINDS)
    return Cell(show.number(count), note=note or None, sort=count, is_loud=is_grave and bool(count))


def _budget(context: SuiteContext, stages: Sequence[Stage]) -> float | None:
    limits = (
        limit
        for stage in stages
        for name, operator, limit, _ in stage.requirements
        if name == "p95_ms" and operator in ("<", "<=")
    )
    return min(limits, default=context.settings.latency_budget_ms)


def _latency(run: RunSummary, budget: float | None) -> Cell:
    if run.p95_ms is None or budget is None:
        return Cell(show.duration(run.p95_ms), sort=run.p95_ms)
    is_over = excess(run.p95_ms, budget) > 0
    note = f"{'over' if is_over else 'within'} {show.duration(budget)}"
    return Cell(show.duration(run.p95_ms), note=note, sort=run.p95_ms, is_loud=is_over)


def _against_baseline(assessments: Sequence[Assessment]) -> Cell:
    for each in assessments:
        if each.comparison and each.comparison.scores:
            [check] = (check for check in each.checks if check.rule == "baseline")
            theirs, ours = each.comparison.scores
            return Cell(
                f"{GLYPHS['pass' if check.passed else 'fail']} {check.shown}",
                note=f"on {show.plural(each.comparison.shared, 'scenario')}",
                sort=round(ours - theirs, 6),
                is_loud=not check.passed,
            )
    return Cell()
