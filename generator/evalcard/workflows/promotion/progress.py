"""A candidate's status across the stages, worked out once from the gate's answers for every output."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from evalcard.workflows.promotion.assessment import RAISE_PRIORITY, Assessment, Promotion
from evalcard.workflows.promotion.decisions.judging import JudgedDecision

Status = Literal[
    "incumbent",
    "promoted",
    "eligible",
    "blocked",
    "in-review",
    "no-stage-passed",
    "watching",
    "eligible-for-prescreen",
]


@dataclass(frozen=True)
class Progress:
    promotion: Promotion
    candidate: str
    suite: str | None
    """None for all of them, as in `gate --stage` without `--suite`."""
    stages: Sequence[str]
    records: Sequence[JudgedDecision]
    """Of every candidate."""

    @cached_property
    def assessments(self) -> dict[str, Assessment]:
        """Its assessment at each stage, in order, in the suite where it does worst."""
        return {
            stage: max(
                self.promotion.gate(stage, suite=self.suite, candidate=self.candidate),
                key=lambda each: (each.is_blocked, bool(each.blockers)),
            )
            for stage in self.stages
        }

    @property
    def is_incumbent(self) -> bool:
        if self.stages:
            return any(self.promotion.config.stages[each].baseline == self.candidate for each in self.stages)
        entry = self.promotion.registered.get(self.candidate)
        return entry is not None and entry.priority == "baseline"

    @property
    def reached(self) -> str | None:
        """The furthest stage that it passes."""
        return next((name for name in reversed(self.stages) if not self.assessments[name].blockers), None)

    @property
    def pending(self) -> Assessment | None:
        """The first stage that blocks it, or else the first that it needs a run for."""
        failed = (each for each in self.assessments.values() if each.blockers)
        return min(failed, key=lambda each: each.needs_run, default=None)

    @property
    def decisions(self) -> list[JudgedDecision]:
        """Its decision records, in force or not, the furthest stage first."""
        return [
            each
            for stage in reversed(self.stages)
            for each in self.records
            if (each.decision.stage, each.decision.candidate) == (stage, self.candidate)
            if each.assessment and self.suite in (None, each.assessment.suite)
        ]

    @property
    def promoted(self) -> JudgedDecision | None:
        held = (each for each in self.decisions if not self.assessments[each.decision.stage].failed)
        return next((each for each in held if each.promotes), None)

    @cached_property
    def status(self) -> Status:
        """The first status that applies, in the order of docs/promotion.md."""
        queues = self.promotion.queues
        is_queued = any(each.candidate.name == self.candidate for each in queues.changes)
        if self.is_incumbent:
            return "incumbent"
        if self.promotion.is_watch_only(self.candidate):
            is_unread = any(each.candidate == self.candidate for each in queues.failures)
            return "in-review" if is_queued else "watching" if is_unread else "eligible-for-prescreen"
        if self.pending and self.pending.is_blocked:
            return "blocked"
        if self.reached:
            return "promoted" if self.promoted else "eligible"
        return "in-review" if is_queued or self.is_untested else "no-stage-passed"

    @property
    def is_untested(self) -> bool:
        """Whether all its runs are of an earlier version. Accepting the watch report does not change that."""
        changed = self.promotion.queues.new_version_at(self.candidate)
        runs = [each.run for each in self.assessments.values() if each.run]
        return bool(changed and runs and all(run.run_at <= changed for run in runs))

    @property
    def has_lost_promotion(self) -> bool:
        """Whether a person promoted it at a stage that now blocks it."""
        stages = (each.decision.stage for each in self.decisions)
        return self.status == "blocked" and any(self.assessments[each].is_blocked for each in stages)

    @property
    def harm(self) -> str | None:
        """The gate's message for a safety limit that it broke.

        False repairs count only if it was promoted, since that limit is set for an incumbent's successor.
        """
        harms = (harm for each in reversed(self.assessments.values()) for harm in each.harms)
        return next((each.message for each in harms if self.decisions or each.name != "false_repair"), None)

    @property
    def label(self) -> str:
        stage = {
            "promoted": self.promoted and self.promoted.decision.stage,
            "eligible": self.reached,
            "blocked": self.pending and self.pending.stage,
        }.get(self.status)
        return self.status.replace("-", " ") + (f" at {stage}" if stage else "")

    @property
    def next_gate(self) -> str | None:
        if self.promotion.is_watch_only(self.candidate):
            return "prescreen" if self.status == "eligible-for-prescreen" else "refresh evidence"
        if not (self.stages or self.is_incumbent):
            return "replay"
        return self.pending.stage if self.pending else None

    @property
    def next_step(self) -> str | None:
        """What to do next, in the gate's words."""
        if self.promotion.is_watch_only(self.candidate):
            return RAISE_PRIORITY
        if self.is_incumbent or not self.stages:
            return None
        if not self.pending and self.promoted and self.promoted.decision.stage == self.stages[-1]:
            return None
        return (self.pending or self.assessments[self.stages[-1]]).next_step


def progress(promotion: Promotion, suite: str, records: Sequence[JudgedDecision]) -> list[Progress]:
    """List the suite's candidates: the incumbent first, even if it has never run, then whoever is furthest on."""
    stages = promotion.stages_of(promotion.suites[suite])
    order: list[str | None] = [None, *stages]
    names = {stage.baseline for stage in stages.values() if stage.baseline}
    names |= promotion.suites[suite].by_candidate.keys()

    def rank(each: Progress) -> tuple[bool, int, int]:
        promoted = each.promoted.decision.stage if each.promoted else None
        return each.is_incumbent, order.index(promoted), order.index(each.reached)

    found = (Progress(promotion, name, suite, list(stages), records) for name in sorted(names))
    return sorted(found, key=rank, reverse=True)
