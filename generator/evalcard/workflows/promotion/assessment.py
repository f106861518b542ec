"""Assess a candidate at a stage, for `gate --stage`, `replay --stage` and the pages."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from evalcard.health.check import Check
from evalcard.health.idle_notes import warn_of_idle_notes
from evalcard.health.project import assess as assess_health
from evalcard.health.run_checks import in_the_future, staleness
from evalcard.history.records import RunSummary
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.history.suite import Suite, load_suites
from evalcard.ingest.collect import Inputs
from evalcard.model.config import Config
from evalcard.model.stages import Stage
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import day, listed
from evalcard.support.times import format_time
from evalcard.warehouse.database import Warehouse
from evalcard.warehouse.loading import load
from evalcard.workflows.promotion.baseline import Comparison, baseline_checks, compare_with_baseline
from evalcard.workflows.promotion.checks import (
    error_check,
    evidence_checks,
    requirement_checks,
    size_check,
)
from evalcard.workflows.promotion.later_events import HARMS, newer_harm
from evalcard.workflows.promotion.measurements import gated_part
from evalcard.workflows.promotion.queried_suite import QueriedSuite
from evalcard.workflows.watch.files import read_watchlist
from evalcard.workflows.watch.queues import queues

RAISE_PRIORITY = "To take it further, set its priority to replay."


@dataclass(frozen=True)
class Assessment:
    """One candidate at one stage. With nothing failed it is eligible; only people promote."""

    stage: str
    suite: str | None
    candidate: str | None
    run: RunSummary | None
    checks: list[Check]
    comparison: Comparison | None = None
    onward: str | None = None
    """How to take the stage that comes after this one."""
    needs_run: bool = False
    """It fails for want of a run that counts, and nothing that counts is known against it."""
    harmful_run: RunSummary | None = None
    """A newer run that broke one of the stage's safety limits."""

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    @property
    def blockers(self) -> list[Check]:
        """The failed checks, less those that fail only because the candidate is the baseline."""
        return [check for check in self.failed if not check.is_moot]

    @property
    def harms(self) -> list[Check]:
        """The safety limits that its run, or a newer one, is known to have broken."""
        return list(filter(_is_harm, self.blockers))

    @property
    def is_blocked(self) -> bool:
        return bool(self.blockers) and not self.needs_run

    @property
    def next_step(self) -> str:
        if self.needs_run:
            return self.blockers[0].remedy
        if self.failed:
            return " ".join(dict.fromkeys(check.remedy for check in self.failed))
        return (
            self.onward
            or f"To promote it, commit a decision record of its {self.stage} run: evalcard schema decision"
        )


class Promotion:
    def __init__(
        self,
        suites: Iterable[Suite],
        warehouse: Warehouse | None,
        config: Config,
        now: datetime | None = None,
    ) -> None:
        """Without `now`, as on the site, no run is stale. A project with no runs has no warehouse."""
        self.suites = {suite.name: QueriedSuite.of(suite, warehouse) for suite in suites if warehouse}
        self.config = config
        self._now = now
        self._assessed: dict[tuple[str, RunSummary], Assessment] = {}
        self.watchlist = read_watchlist(config)
        self.queues = queues(self.watchlist)
        self.registered = {each.candidate.name: each.candidate for each in self.queues.sources}

    def is_watch_only(self, candidate: str) -> bool:
        is_incumbent = any(stage.baseline == candidate for stage in self.config.stages.values())
        entry = self.registered.get(candidate)
        return entry is not None and entry.priority == "watch-only" and not is_incumbent

    def stages_of(self, suite: QueriedSuite) -> dict[str, Stage]:
        return {name: stage for name, stage in self.config.stages.items() if stage.covers(suite.name)}

    def gate(self, name: str, *, suite: str | None, candidate: str | None) -> list[Assessment]:
        """Assess every candidate and suite that the stage covers.

        With no run at all, return one failed assessment.
        """
        stage = stage_named(self.config, name, suite)
        suite = suite or stage.suite
        chosen = [each for each in self.suites.values() if suite in (None, each.name)]
        subjects = [
            (each.name, one)
            for each in chosen
            for one in ([candidate] if candidate else self._challengers(each, name))
            if one in each.by_candidate
        ]
        # To replace the baseline, a candidate needs evidence in every suite where the stage compares them.
        subjects += [
            (each.name, one)
            for one in dict.fromkeys(one for _, one in subjects)
            for each in chosen
            if one not in each.by_candidate
            and stage.baseline
            and self._judged_run(each, name, stage.baseline)
        ]
        return [self.assess(name, *subject) for subject in subjects] or [self._no_run(name, suite, candidate)]

    def assess(self, name: str, suite: str, candidate: str) -> Assessment:
        run = self._judged_run(self.suites[suite], name, candidate) if suite in self.suites else None
        return self.assess_run(name, run) if run else self._no_run(name, suite, candidate)

    def assess_run(self, name: str, run: RunSummary) -> Assessment:
        if (name, run) not in self._assessed:
            self._assessed[name, run] = self._assess_run(name, run)
        return self._assessed[name, run]

    def _assess_run(self, name: str, run: RunSummary) -> Assessment:
        stages, suite = self.config.stages, self.suites[run.suite]
        stage = stages[name]
        rivals = suite.by_candidate.get(stage.baseline or "", ()) if stage.baseline != run.candidate else ()
        found = compare_with_baseline(
            suite, name, stage, run, [each for each in rivals if not self._is_outdated(each)]
        )
        harm = newer_harm(stage, suite, run)
        own = [*self._checks(stage, suite, run, found), *(harm[1:] if harm else ())]
        unfit, barred = list(self._unfit(name, run)), list(self._registry_checks(run.candidate))
        against = [check for check in own if not (check.passed or check.is_moot)]
        if unfit:
            # Another stage's run cannot pass this one, but harm that it did counts.
            against = [] if self._is_outdated(run) else list(filter(_is_harm, against))
        after = []
        if stage.after:
            earlier = self.assess(stage.after, stages[stage.after].suite or suite.name, run.candidate)
            after = [_after_check(earlier, is_incumbent=stage.baseline == run.candidate)]
            against += after if earlier.is_blocked else []
        is_lacking = any(not (check.passed or check.is_moot) for check in (*after, *unfit))
        return Assessment(
            name,
            run.suite,
            run.candidate,
            run,
            [*barred, *after, *unfit, *own],
            found,
            onward=next(
                (self._run_remedy(key, run.suite) for key, each in stages.items() if each.after == name), None
            ),
            needs_run=is_lacking and not (against or barred),
            harmful_run=harm and harm[0],
        )

    def _judged_run(self, suite: QueriedSuite, name: str, candidate: str) -> RunSummary | None:
        """Choose the newest run that counts for the stage, or else the nearest miss, so that the checks can say why.

        A probe can be chosen, and then fails. Otherwise an older run would pass for a setup that has since
        changed.
        """
        runs = [run for run in suite.by_candidate.get(candidate, ()) if not run.void_reason]
        runs = [run for run in runs if not self._is_outdated(run)] or runs
        runs = [run for run in runs if run.stage == name] or runs
        runs = [run for run in runs if self._serves(run.stage, name)] or runs
        return runs[-1] if runs else None

    def _challengers(self, suite: QueriedSuite, name: str) -> list[str]:
        """List the candidates to judge when none is named: all that ran within a day of the newest, as in `gate`."""
        names = (each for each in suite.by_candidate if each != self.config.stages[name].baseline)
        runs = [run for each in names if (run := self._judged_run(suite, name, each))]
        runs = [run for run in runs if run.stage == name] or runs
        newest = max((run.run_at for run in runs), default=None)
        return [run.candidate for run in runs if newest and newest - run.run_at <= SAME_NIGHT]

    def _is_outdated(self, run: RunSummary) -> bool:
        changed = self.queues.new_version_at(run.candidate)
        return changed is not None and run.run_at <= changed

    def _serves(self, made_for: str | None, name: str) -> bool:
        """Whether a run counts for a stage: one made for it, for a later stage, or for none."""
        if made_for in (None, name):
            return True
        stage = self.config.stages.get(made_for or "")
        return bool(stage and stage.after and self._serves(stage.after, name))

    def _unfit(self, name: str, run: RunSummary) -> Iterator[Check]:
        remedy = self._run_remedy(name, run.suite)
        if self._is_outdated(run) and (changed := self.queues.new_version_at(run.candidate)):
            message = f"A new version was seen on {day(changed)}, after it ran."
            yield Check("watch", format_time(run.run_at), "a run after the change", message, remedy=remedy)
        elif not self._serves(run.stage, name):
            message = f"The run was made for {run.stage}."
            yield Check("evidence", run.stage, f"a run for {name}", message, remedy=remedy)

    def _registry_checks(self, candidate: str) -> Iterator[Check]:
        if unread := [each for each in self.queues.faulty_files if Path(each).stem.lower() != "prescreen"]:
            message = f"{listed(unread)} could not be read, and may tell of a new version."
            yield Check(
                "watch", None, "readable files", message, remedy="Fix what evalcard validate reports."
            )
        if self.is_watch_only(candidate):
            yield Check(
                "watch", "watch-only", "replay", "The registry has it as watch-only.", remedy=RAISE_PRIORITY
            )

    def _checks(
        self, stage: Stage, suite: QueriedSuite, run: RunSummary, found: Comparison | None
    ) -> Iterator[Check]:
        yield from evidence_checks(suite, run)
        if now := self._now:
            for failure in staleness(run.run_at, suite.settings, now):
                yield failure.with_remedy("Make a new run.")
            for failure in in_the_future((run, found.baseline) if found else (run,), now):
                yield failure.with_remedy("Correct the run's time.")
        gated = gated_part(suite, run)
        yield size_check(stage, found.shared, stage.baseline) if found else size_check(stage, gated.scored)
        yield error_check(stage, gated)
        yield from requirement_checks(stage, suite, gated)
        if stage.baseline == run.candidate:
            message = f"{run.candidate} is this stage's baseline, and cannot beat itself."
            failure = Check("baseline", run.candidate, "another candidate", message)
            check = failure.with_remedy("Name a challenger with --candidate.")
            yield replace(check, rule="baseline", is_moot=True)
        elif stage.baseline:
            yield from baseline_checks(suite, stage, run, found)

    def _no_run(self, name: str, suite: str | None, candidate: str | None) -> Assessment:
        chosen = [each for each in self.suites.values() if suite in (None, each.name)]
        known = sorted({run.candidate for each in chosen for run in each.runs if not run.void_reason})
        message = f"No run of {candidate or 'a challenger'}{f' in suite {suite}' if suite else ''} was found"
        message += f"; runs exist for {listed(known, 20)}." if known else "."
        check = Check("evidence", None, "a run", message, remedy=self._run_remedy(name, suite))
        return Assessment(name, suite, candidate, None, [check], needs_run=True)

    def _run_remedy(self, name: str, suite: str | None) -> str:
        suite = self.config.stages[name].suite or suite
        option = f" --suite {shlex.quote(suite)}" if suite and len(self.suites) > 1 else ""
        return f"Make a run for {name}: evalcard replay --stage {shlex.quote(name)}{option}"


def stage_named(config: Config, name: str, suite: str | None = None) -> Stage:
    if (stage := config.stages.get(name)) is None:
        known = f"the stages are {listed(list(config.stages), 20)}" if config.stages else "none is configured"
        raise EvalcardError(
            f"there is no stage {name!r}; {known}. A stage is a [stages.NAME] in evalcard.toml"
        )
    if suite and not stage.covers(suite):
        raise EvalcardError(f"stage {name!r} applies only to suite {stage.suite!r}, not to {suite!r}")
    return stage


def _is_harm(failure: Check) -> bool:
    return failure.name in (*HARMS, "newer_run") and failure.observed is not None


def _after_check(earlier: Assessment, *, is_incumbent: bool) -> Check:
    failed = list(dict.fromkeys(check.name for check in earlier.failed))
    outcome = f"is blocked by {listed(failed)}" if failed else "has passed"
    return Check(
        name="after",
        observed="blocked" if failed else "passed",
        required=f"{earlier.stage} passed",
        passed=not failed,
        message=f"The stage before it, {earlier.stage}, {outcome}.",
        remedy=f"Pass {earlier.stage} first.",
        shown="blocked" if failed else "passed",
        rule="after",
        is_moot=is_incumbent and bool(failed) and not earlier.blockers,
    )


def assess_inputs(
    inputs: Inputs, stage: str, *, suite: str | None, candidate: str | None, now: datetime
) -> list[Assessment]:
    stage_named(inputs.config, stage, suite)
    with load(inputs) as warehouse:
        warn_of_idle_notes(project := assess_health(warehouse), inputs)
        promotion = Promotion((each.suite for each in project.suites), warehouse, inputs.config, now)
        return promotion.gate(stage, suite=suite, candidate=candidate)


@contextmanager
def promotion_so_far(inputs: Inputs, now: datetime | None = None) -> Iterator[Promotion]:
    """Load whatever results exist. A project's first replay or watch comes before there are any."""
    present = [path for path in inputs.locations if path.exists()]
    if not (present and inputs.config.stages):
        yield Promotion([], None, inputs.config)
        return
    with load(replace(inputs, paths=present)) as warehouse:
        yield Promotion(load_suites(warehouse), warehouse, inputs.config, now)


def blockers_before(inputs: Inputs, stage: str, suite: str, candidate: str, now: datetime) -> list[Check]:
    """List the failed checks of the stage before `stage`, so that `replay` spends nothing too early."""
    if (after := stage_named(inputs.config, stage, suite).after) is None:
        return []
    suite = inputs.config.stages[after].suite or suite
    with promotion_so_far(inputs, now) as promotion:
        found = promotion.gate(after, suite=suite, candidate=candidate)
    # The baseline must be able to run the stage too, and never beats itself at the one before.
    is_incumbent = inputs.config.stages[stage].baseline == candidate
    return [check for each in found for check in (each.blockers if is_incumbent else each.failed)]
