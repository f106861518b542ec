"""One pass over a track's runs, which records what was known after each: the verdict and state of history.jsonl."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

from evalcard.health import kinds, summaries
from evalcard.health.acknowledgements import TrackHistory, acknowledgements
from evalcard.health.findings import Finding, Start
from evalcard.health.incidents import Incident, sort_into
from evalcard.health.tracking.past import Slots
from evalcard.health.tracking.tracker import Role, Step, Tracker
from evalcard.history.records import RunSummary
from evalcard.history.rhythm import SAME_NIGHT, STALE_AFTER_RUNS, rhythm
from evalcard.history.signals import Night
from evalcard.history.succession import Lineage
from evalcard.history.suite import Suite
from evalcard.model.run import State, Verdict


class News(NamedTuple):
    """A run's verdict, and the state that it left."""

    verdict: Verdict = "unknown"
    state: State | None = None
    regressed: Sequence[str] = ()
    """The scenarios that this run showed to be broken."""
    improved: Sequence[str] = ()
    down_since: RunSummary | None = None
    """The first bad run of the oldest open incident."""
    has_only_moved: bool = False
    """The only open finding was a move in a metric of unknown direction."""
    summary: str | None = None
    changed: Sequence[str] = ()


class Timeline:
    def __init__(self, suite: Suite, slots: Slots) -> None:
        self._suite = suite
        self.tracker = Tracker(suite, slots)
        self.runs: list[RunSummary] = []
        self.news: dict[int, News] = {}
        self.incidents: list[Incident] = []
        self.outcome = Step()
        """What the last run confirmed and closed."""
        self.failed: list[RunSummary] = []
        """The runs that were under the gate, since the last run of that size that met it."""
        self._closed: list[Finding] = []
        self._archived: Finding | None = None
        self._is_red_in_archive = self._has_lost_detail = False
        self._baseline: RunSummary | None = None
        self._night: Night | None = None
        self._ungated: set[int] = set()

    @property
    def standing(self) -> list[Finding]:
        found = [*self.tracker.standing, *filter(None, [self._archived])]
        return sorted(found, key=lambda each: each.first_bad.run_id)

    @property
    def findings(self) -> list[Finding]:
        """The findings that are open or were ever confirmed, oldest first."""
        return sorted([*self._closed, *self.standing], key=lambda each: each.first_bad.run_id)

    @property
    def known(self) -> TrackHistory:
        names = self._suite.signals.names
        latest = [names[each] for each in self._night.ids.tolist()] if self._night else []
        return TrackHistory(self.runs, self.incidents, latest, {names[each] for each in self._ungated})

    def step(self, run: RunSummary, *, is_provisional: bool, is_last: bool, is_proposed: bool) -> None:
        night = None if run.is_outage else self._suite.signals.night(run)
        self._note_archive(run)
        role = Role(
            may_confirm=not is_provisional,
            may_end=not (is_provisional or self._is_far_ahead(run)),
            is_last=is_last,
            is_proposed=is_proposed,
        )
        self.runs.append(run)
        self.outcome = outcome = self.tracker.step(night, role) if night else Step()
        if night and len(night.ids):
            self._note_ungated(night)
        if run.is_accepted:
            outcome.closed += self.tracker.accept(run, night)
        self._follow_archive(run, outcome)
        self._closed += (each for each in outcome.closed if each.confirmed_by)
        announced = sort_into(
            self.incidents, [each for each in outcome.confirmed if not each.is_advisory], self._suite
        )
        self._follow_gate(run, may_end=role.may_end)
        self.news[run.run_id] = self._news(run, announced)
        self._baseline = run if run.is_baseline else self._baseline

    def fork(self) -> "Timeline":
        """Copy the timeline for a successor to continue. Closed findings cannot change, so they are shared."""
        over = [each for each in self.incidents if not each.standing]
        shared = [
            self._suite,
            self._suite.settings,
            *self._suite.runs,
            *self._suite.annotations,
            *over,
            *self._closed,
            *self.news.values(),
        ]
        return deepcopy(self, {id(each): each for each in shared})

    def _is_far_ahead(self, run: RunSummary) -> bool:
        """Whether the run follows a long pause. Its date may be mistyped, so it must not end a finding."""
        if not self.runs or (gap := run.run_at - self.runs[-1].run_at) <= 2 * SAME_NIGHT:
            return False
        usual = rhythm(self.runs)
        return usual is not None and gap > usual.after_missing(STALE_AFTER_RUNS + 1)

    def _note_ungated(self, night: Night) -> None:
        self._night = night
        if self._ungated:
            self._ungated.difference_update(night.ids[night.is_counted].tolist())
        self._ungated.update(night.ids[night.is_ungated].tolist())

    def _note_archive(self, run: RunSummary) -> None:
        self._has_lost_detail |= run.status_is_recorded
        if verdict := run.archived_verdict:
            # Lines from before `state` was written say only that a run is still down.
            is_still_down = self._is_red_in_archive and verdict in ("dip", "unknown")
            is_red = run.archived_state == "regressed" or verdict == "regression" or is_still_down
            self._is_red_in_archive = is_red and not (run.is_accepted or run.archived_state == "healthy")

    def _follow_archive(self, run: RunSummary, outcome: Step) -> None:
        """Keep a regression that only archived lines can show, until a later line or a note ends it."""
        if self._archived and (run.is_accepted or not self._is_red_in_archive):
            ended, self._archived = self._archived, None
            ended.closed_by, ended.back_on = run, run
            ended.ending, self._is_red_in_archive = "accepted" if run.is_accepted else "recovered", False
            outcome.closed.append(ended)
        elif (
            self._is_red_in_archive
            and self._has_lost_detail
            and run.archived_verdict
            and not any(each.confirmed_by for each in self.standing)
        ):
            good = self.runs[-2] if len(self.runs) > 1 else None
            self._archived = Finding(
                kind=kinds.ARCHIVED, start=Start(run, good, run, run, good), noticed_by=run, confirmed_by=run
            )
            outcome.confirmed.append(self._archived)

    def _follow_gate(self, run: RunSummary, *, may_end: bool) -> None:
        """Update `failed`. Only a passing run of similar size clears it, as a smaller one may lack the failures."""
        least = self._suite.settings.min_coverage
        if run.is_accepted or (
            run.status in ("pass", "fail")
            and may_end
            and self.failed
            and run.size >= least * self.failing.size
        ):
            self.failed = self.failed if run.status == "fail" and not run.is_accepted else []
        if run.status == "fail":
            self.failed = [*self.failed, run]

    @property
    def failing(self) -> RunSummary:
        """The newest of the largest runs in `failed`."""
        least = self._suite.settings.min_coverage * max(run.size for run in self.failed)
        return next(run for run in reversed(self.failed) if run.size >= least)

    def _news(self, run: RunSummary, announced: Incident | None) -> News:
        outcome, standing = self.outcome, [each for each in self.standing if not each.is_advisory]
        recovered = [each for each in outcome.closed if each.ending == "recovered" and each.confirmed_by]
        is_over = (
            any(each.closed_by is run and each.ending == "recovered" for each in self.incidents)
            if recovered
            else False
        )
        verdict: Verdict = "steady" if outcome.is_compared else "unknown"
        if announced:
            verdict = "regression"
        elif is_over or ((outcome.has_risen or outcome.improved) and not standing):
            verdict = "improvement"
        elif standing and not run.is_outage:
            verdict = "dip"
        news = News(
            verdict,
            self._state(run, standing),
            sorted({each.scenario for each in outcome.confirmed if each.scenario}),
            sorted({*outcome.improved, *(each.scenario for each in recovered if each.scenario)}),
            next((each.first_bad for each in self.incidents if each.standing), None) if standing else None,
            has_only_moved=bool(standing) and not any(each.is_directed for each in standing),
            summary=summaries.summary(
                self._suite, run, outcome, announced, standing, self.failing if self.failed else None
            ),
            changed=summaries.changed(self._suite, self._baseline, run, announced),
        )
        if run.status_is_recorded and run.archived_verdict:
            state = run.archived_state or news.state
            recorded = run.recorded_regressed, run.recorded_improved
            news = News(run.archived_verdict, state, *recorded, news.down_since)
        # Keep the archived summary, which was written from full detail, while the verdict is unchanged.
        is_as_archived = (news.verdict, news.state) == (run.archived_verdict, run.archived_state)
        if self._has_lost_detail and is_as_archived and run.archived_summary:
            news = news._replace(summary=run.archived_summary, changed=run.archived_changed or ())
        return news

    def _state(self, run: RunSummary, standing: Sequence[Finding]) -> State:
        if confirmed := [each for each in standing if each.confirmed_by]:
            may_be_acknowledged = self._ungated or any(note.acknowledge for note in self._suite.annotations)
            acknowledged = (
                acknowledgements(self.known, self._suite.annotations, run.run_at)
                if may_be_acknowledged
                else {}
            )
            if any(each not in acknowledged for each in confirmed):
                return "regressed"
        return state_without_regression(run, is_failing=bool(self.failed), is_watched=bool(standing))


def state_without_regression(run: RunSummary, *, is_failing: bool, is_watched: bool) -> State:
    if is_failing:
        return "failing"
    return "incomplete" if run.status in ("partial", "error") else "watch" if is_watched else "healthy"


def timelines(suite: Suite, root: Lineage) -> dict[Lineage, Timeline]:
    """Follow a lineage, and every lineage that goes on from it."""
    family = list(_family(suite, root))
    slots = Slots(
        suite.signals.recurring({run for lineage in family for run in lineage.runs[lineage.inherited :]})
    )
    found = {root: Timeline(suite, slots)}
    for lineage in family:
        timeline, children = found[lineage], [each for each in family if each.parent is lineage]
        for count, run in enumerate(lineage.runs[lineage.inherited :], start=lineage.inherited + 1):
            is_provisional = run in lineage.provisional and run is not suite.proposed
            timeline.step(
                run,
                is_provisional=is_provisional,
                is_last=count == len(lineage.runs),
                is_proposed=run is suite.proposed,
            )
            found |= {child: timeline.fork() for child in children if child.inherited == count}
    return found


def _family(suite: Suite, root: Lineage) -> Iterator[Lineage]:
    members = {root}
    for lineage in suite.succession.lineages:
        if lineage is root or lineage.parent in members:
            members.add(lineage)
            yield lineage
