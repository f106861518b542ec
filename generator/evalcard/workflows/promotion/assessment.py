"""May a candidate move on? `gate --stage`, `replay --stage` and the Promotion page all ask here."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from evalcard.health.check import Check
from evalcard.health.idle_notes import warn_of_idle_notes
from evalcard.health.project import assess as assess_health
from evalcard.health.run_checks import staleness
from evalcard.history.records import RunSummary
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.history.suite import Suite, load_suites
from evalcard.ingest.collect import Inputs
from evalcard.model.config import Config
from evalcard.model.stages import Stage
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed
from evalcard.warehouse.loading import load
from evalcard.workflows.promotion.baseline import Contest, baseline_checks, contest
from evalcard.workflows.promotion.checks import (
    error_check,
    evidence_checks,
    requirement_checks,
    size_check,
)
from evalcard.workflows.promotion.later_events import HARMS, NEWER_RUN, WATCH, newer_run_checks, watch_checks
from evalcard.workflows.promotion.measurements import gated_part
from evalcard.workflows.watch.files import read_watchlist
from evalcard.workflows.watch.queues import WatchedSource, queues


@dataclass(frozen=True)
class Assessment:
    """One candidate at one stage. With nothing failed it is eligible; only people promote."""

    stage: str
    suite: str | None
    candidate: str | None
    run: RunSummary | None
    checks: list[Check]
    contest: Contest | None = None
    onward: Sequence[str] = ()
    """The stages that come after this one."""

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    @property
    def blockers(self) -> list[Check]:
        """The failures that say something of the candidate, even if it is the incumbent."""
        return [check for check in self.failed if not check.is_moot]

    @property
    def is_met(self) -> bool:
        """By its run, though a new version may have come out since."""
        return all(check.name == WATCH for check in self.blockers)

    @property
    def needs_run(self) -> bool:
        """It falls short only on a run made for another stage, and did no harm there."""
        if self.run is None:
            return True
        harmed = any(
            check.name in (*HARMS, NEWER_RUN) and check.observed is not None for check in self.blockers
        )
        return bool(self.blockers) and self.run.stage not in (None, self.stage) and not harmed

    @property
    def next_step(self) -> str:
        if self.failed:
            return " ".join(dict.fromkeys(check.remedy for check in self.failed))
        if self.onward:
            return (
                f"Make a run for {listed(self.onward)}: evalcard replay --stage {shlex.quote(self.onward[0])}"
            )
        return "To promote it, commit a decision record that names this run: evalcard schema decision"


class Promotion:
    def __init__(self, suites: Sequence[Suite], config: Config, now: datetime | None = None) -> None:
        """Without `now`, as on the site, no run is stale."""
        self.suites = {suite.name: suite for suite in suites}
        self.config = config
        self._now = now
        self._assessed: dict[tuple[str, RunSummary], Assessment] = {}

    @cached_property
    def _changes(self) -> list[WatchedSource]:
        return queues(read_watchlist(self.config)).changes

    def changes_of(self, candidate: str) -> list[WatchedSource]:
        """What the candidate watch saw, and nobody has accepted."""
        return [each for each in self._changes if each.candidate.name == candidate]

    def stages_of(self, suite: Suite) -> dict[str, Stage]:
        return {name: stage for name, stage in self.config.stages.items() if stage.covers(suite.name)}

    def gate(self, name: str, *, suite: str | None, candidate: str | None) -> list[Assessment]:
        """Never empty: missing evidence is a failed assessment."""
        stage = stage_named(self.config, name, suite)
        suite = suite or stage.suite
        chosen = [each for each in self.suites.values() if suite in (None, each.name)]
        subjects = [
            (each.name, one)
            for each in chosen
            for one in ([candidate] if candidate else _challengers(each, name, stage))
            if one in each.by_candidate
        ]
        # To replace the baseline, a candidate needs evidence in every suite where the stage compares them.
        subjects += [
            (each.name, one)
            for one in dict.fromkeys(one for _, one in subjects)
            for each in chosen
            if one not in each.by_candidate and stage.baseline and judged_run(each, name, stage.baseline)
        ]
        return [self.assess(name, *subject) for subject in subjects] or [self._no_run(name, suite, candidate)]

    def assess(self, name: str, suite: str, candidate: str) -> Assessment:
        """As things stand now. `assess_run` knows nothing of what came after its run."""
        found = self._assess_judged_run(name, suite, candidate)
        if found.run is None:
            return found
        later = [
            *newer_run_checks(self.config.stages[name], self.suites[suite], found.run),
            *watch_checks(self.changes_of(candidate), self._first_ran_at(name, found.run)),
        ]
        return replace(found, checks=[*found.checks, *later])

    def _first_ran_at(self, name: str, run: RunSummary) -> datetime:
        """Of the runs that took it through this stage and those before."""
        earlier = self.earlier(self.config.stages[name], run.suite, run.candidate)
        if earlier and earlier.run:
            return min(run.run_at, self._first_ran_at(earlier.stage, earlier.run))
        return run.run_at

    def _assess_judged_run(self, name: str, suite: str, candidate: str) -> Assessment:
        run = judged_run(self.suites[suite], name, candidate) if suite in self.suites else None
        return self.assess_run(name, run) if run else self._no_run(name, suite, candidate)

    def assess_run(self, name: str, run: RunSummary) -> Assessment:
        if (name, run) not in self._assessed:
            stage, suite = self.config.stages[name], self.suites[run.suite]
            is_challenger = stage.baseline not in (None, run.candidate)
            found = contest(suite, name, stage, run) if is_challenger else None
            checks = list(self._checks(stage, suite, run, found))
            onward = [other for other, each in self.config.stages.items() if each.after == name]
            self._assessed[name, run] = Assessment(name, run.suite, run.candidate, run, checks, found, onward)
        return self._assessed[name, run]

    def earlier(self, stage: Stage, suite: str, candidate: str) -> Assessment | None:
        """The stage that must be passed first, which may belong to another suite."""
        if stage.after is None:
            return None
        return self.assess(stage.after, self.config.stages[stage.after].suite or suite, candidate)

    def _checks(self, stage: Stage, suite: Suite, run: RunSummary, found: Contest | None) -> Iterator[Check]:
        if earlier := self.earlier(stage, suite.name, run.candidate):
            yield _after_check(earlier, is_incumbent=stage.baseline == run.candidate)
        yield from evidence_checks(suite, run)
        for failure in staleness(run.run_at, suite.settings, self._now) if self._now else ():
            yield failure.with_remedy("Make a new run.")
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
        remedy = f"Make a run for it: evalcard replay --stage {shlex.quote(name)}"
        remedy += f" --suite {shlex.quote(suite)}" if suite and len(self.suites) > 1 else ""
        check = Check("evidence", None, "a run", message).with_remedy(remedy)
        return Assessment(name, suite, candidate, None, [check])


def stage_named(config: Config, name: str, suite: str | None = None) -> Stage:
    if (stage := config.stages.get(name)) is None:
        known = f"the stages are {listed(list(config.stages), 20)}" if config.stages else "none is configured"
        raise EvalcardError(
            f"there is no stage {name!r}; {known}. A stage is a [stages.NAME] in evalcard.toml"
        )
    if suite and not stage.covers(suite):
        raise EvalcardError(f"stage {name!r} applies only to suite {stage.suite!r}, not to {suite!r}")
    return stage


def judged_run(suite: Suite, stage: str, candidate: str) -> RunSummary | None:
    """A probe is not passed over, or an older run would vouch for whatever was wired up last."""
    runs = [run for run in suite.by_candidate.get(candidate, ()) if not run.void_reason]
    runs = [run for run in runs if run.stage == stage] or runs
    return runs[-1] if runs else None


def _challengers(suite: Suite, name: str, stage: Stage) -> list[str]:
    """With no candidate named: as in the plain gate, all that ran within a day of the newest."""
    judged = (judged_run(suite, name, each) for each in suite.by_candidate if each != stage.baseline)
    runs = [run for run in judged if run]
    runs = [run for run in runs if run.stage == name] or runs
    newest = max((run.run_at for run in runs), default=None)
    return [run.candidate for run in runs if newest and newest - run.run_at <= SAME_NIGHT]


def _after_check(earlier: Assessment, *, is_incumbent: bool) -> Check:
    failed = list(dict.fromkeys(check.name for check in earlier.failed if check.name != WATCH))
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
        is_moot=is_incumbent and bool(failed) and earlier.is_met,
    )


def assess_inputs(
    inputs: Inputs, stage: str, *, suite: str | None, candidate: str | None, now: datetime
) -> list[Assessment]:
    stage_named(inputs.config, stage, suite)
    with load(inputs) as warehouse:
        warn_of_idle_notes(assess_health(warehouse), inputs)
        return Promotion(load_suites(warehouse), inputs.config, now).gate(
            stage, suite=suite, candidate=candidate
        )


def blockers_before(inputs: Inputs, stage: str, suite: str, candidate: str, now: datetime) -> list[Check]:
    """Why nothing should be spent on `stage` yet."""
    if (after := stage_named(inputs.config, stage, suite).after) is None:
        return []
    suite = inputs.config.stages[after].suite or suite
    # A project's first replay comes before any result, and so before the folder.
    if present := [path for path in inputs.locations if path.exists()]:
        found = assess_inputs(
            replace(inputs, paths=present), after, suite=suite, candidate=candidate, now=now
        )
    else:
        found = Promotion([], inputs.config).gate(after, suite=suite, candidate=candidate)
    # The baseline must be able to run the stage too, and never beats itself at the one before.
    is_incumbent = inputs.config.stages[stage].baseline == candidate
    return [check for each in found for check in (each.blockers if is_incumbent else each.failed)]
