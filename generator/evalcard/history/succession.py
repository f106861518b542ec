"""Choose the earlier runs that each run is compared with: its candidate's own, or those of the one it replaced.

Every choice uses only the runs before it, so that no later run changes a verdict.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import accumulate

from evalcard.history.likeness import Profile, distances, pairs
from evalcard.history.records import RunSummary
from evalcard.history.rhythm import RETIRED_AFTER_RUNS, SAME_NIGHT, STALE_AFTER_RUNS, Rhythm, rhythm, turns

ProfileOf = Callable[[Sequence[RunSummary]], Profile]


@dataclass(eq=False)
class Lineage:
    """Runs that are judged as one history, oldest first."""

    candidate: str
    runs: list[RunSummary]
    parent: "Lineage | None" = None
    inherited: int = 0
    """How many of the first runs are the parent's."""
    successor: "Lineage | None" = None
    """The lineage that took over from it for good."""
    resumed_as: "Lineage | None" = None
    """The lineage in which its own candidate went on after a pause."""
    provisional: set[RunSummary] = field(default_factory=set)
    """Runs made before it was known which candidate they replace. They can confirm and end nothing here."""

    def inherits(self, run: RunSummary) -> bool:
        """Whether a run of its parent came before this lineage branched off."""
        return self.runs[self.inherited - 1].run_id >= run.run_id

    def continued(self, candidate: str, until: RunSummary | None = None) -> "Lineage":
        count = self.runs.index(until) + 1 if until else len(self.runs)
        return Lineage(candidate, self.runs[:count], self, count)


@dataclass
class Succession:
    lineages: list[Lineage] = field(default_factory=list)
    """Each comes after its parent."""
    current: dict[str, Lineage] = field(default_factory=dict)
    """By candidate, as things stand after the last run."""
    judged_in: dict[RunSummary, Lineage] = field(default_factory=dict)


def succession(
    runs: Sequence[RunSummary], profile: ProfileOf, proposed: RunSummary | None = None
) -> Succession:
    """Arrange a suite's runs, given oldest first, into lineages. A pull request's run already has its baseline."""
    follower = _Follower(profile)
    for run in runs:
        follower.add(run, may_take_over=run is not proposed)
    for name in list(follower.stints):
        follower.place(name)
    return follower.found


@dataclass(eq=False)
class _Stint:
    """A candidate's runs since it arrived or came back, while it is not known whether it took over a job."""

    former: Lineage | None
    """Its own earlier runs."""
    after: int
    """How many runs the suite had before it."""
    runs: list[RunSummary] = field(default_factory=list)


class _Follower:
    def __init__(self, profile: ProfileOf) -> None:
        self._profile = profile
        self.found = Succession()
        self.stints: dict[str, _Stint] = {}
        self._configured: RunSummary | None = None
        self._times: list[datetime] = []

    def add(self, run: RunSummary, *, may_take_over: bool) -> None:
        name, found, handed_over = run.candidate, self.found, self._configured
        lineage = found.current.get(name)
        if name in self.stints and _has_lapsed(self.stints[name].runs, run):
            lineage = self.place(name)
            del self.stints[name]
        if run.is_configured and handed_over and handed_over.candidate != name:
            self.stints.pop(name, None)
            parent = found.current[handed_over.candidate]
            parent.successor = lineage = self._open(parent.continued(name, handed_over))
            lineage.runs.append(run)
        elif lineage and name not in self.stints and not (may_take_over and _may_be_back(lineage, run)):
            lineage.runs.append(run)
        else:
            if lineage is None:
                self._settle_one_offs(run)
            self.stints.setdefault(name, _Stint(lineage, len(self._times))).runs.append(run)
            lineage = self.place(name)
            self._settle(lineage, run)
        found.judged_in[run] = lineage
        self._times.append(run.run_at)
        self._configured = run if run.is_configured else handed_over

    def place(self, name: str) -> Lineage:
        """Put a stint after its likeliest predecessor or, with none, after the candidate's own runs."""
        stint, lineage = self.stints[name], self.found.current.get(name)
        parent = self._predecessor(stint) or stint.former
        if lineage is None or lineage is stint.former or lineage.parent is not parent:
            judged = [run for run in stint.runs if run in self.found.judged_in]
            lineage = self._open(parent.continued(name) if parent else Lineage(name, []))
            # They have had their verdicts, in another lineage.
            lineage.provisional.update(judged)
        lineage.runs[lineage.inherited :] = stint.runs
        return lineage

    def _settle(self, lineage: Lineage, run: RunSummary) -> None:
        stint, parent = self.stints[run.candidate], lineage.parent
        if parent is None or parent is stint.former:
            if not any(self._silent(stint)):
                del self.stints[run.candidate]
        elif (len(stint.runs) > 1 and _has_missed_its_turn(parent, run)) or _is_one_off(parent):
            del self.stints[run.candidate]
            parent.successor = parent.successor or lineage
        else:
            lineage.provisional.add(run)

    def _settle_one_offs(self, newcomer: RunSummary) -> None:
        """Make each one-run candidate the successor of the last, for suites where every run has a new name."""
        for name in list(self.stints):
            lineage, stint = self.place(name), self.stints[name]
            parent = lineage.parent if lineage.parent is not stint.former else None
            if parent and not parent.successor and _has_missed_its_turn(parent, newcomer):
                usual = turns(parent.runs)
                if usual and not usual.is_same_turn(newcomer.run_at - lineage.runs[-1].run_at):
                    del self.stints[name]
                    parent.successor = lineage

    def _predecessor(self, stint: _Stint) -> Lineage | None:
        """Of the candidates that it may have replaced, the one that is most like it."""
        first, last = stint.runs[0], stint.runs[-1]
        # One that ran beside the newcomer is not suspected until it misses its next turn.
        silent = {
            lineage: usual
            for lineage, usual in self._silent(stint)
            if not usual.is_same_turn(first.run_at - lineage.runs[-1].run_at)
            or _has_missed_its_turn(lineage, last)
        }
        if len(silent) < 2:
            return next(iter(silent), None)
        came, left = list(self.stints.values()), list(silent)
        apart = distances(
            [self._profile(each.runs) for each in came], [self._profile(each.runs) for each in left]
        )
        own = came.index(stint)
        paired = left[pairs(apart)[own]] if len(came) == len(left) else None
        taken = {each.parent for name, each in self.found.current.items() if name != first.candidate}

        def distance(lineage: Lineage) -> tuple[float, ...]:
            run = lineage.runs[-1]
            return (
                lineage in taken and not paired,
                run.model is None or run.model != first.model,
                not silent[lineage].is_due(last.run_at - run.run_at),
                lineage is not paired,
                apart[own, left.index(lineage)],
            )

        return min(left, key=distance)

    def _silent(self, stint: _Stint) -> Iterator[tuple[Lineage, Rhythm]]:
        """The other candidates that were running until the stint began, and have not run since."""
        first = stint.runs[0]
        for name, lineage in self.found.current.items():
            last = lineage.runs[-1]
            if name in self.stints or last.run_id > first.run_id or (usual := turns(lineage.runs)) is None:
                continue
            # Two newcomers of one night may both have replaced it, but no later one has.
            successor = lineage.successor and lineage.successor.runs[lineage.successor.inherited]
            is_taken = successor and not usual.is_same_turn(first.run_at - successor.run_at)
            # Where the newcomer was still running among its last few runs, the two run side by side.
            own = stint.former.runs[-1] if stint.former and not stint.former.successor else None
            is_beside = own and own.run_id > lineage.runs[-STALE_AFTER_RUNS - 1 :][0].run_id
            if not (is_taken or is_beside or self._had_stopped(lineage, usual, stint)):
                yield lineage, usual

    def _had_stopped(self, lineage: Lineage, usual: Rhythm, stint: _Stint) -> bool:
        """Whether it had missed many turns before the stint. A pause of the whole suite counts as one."""
        limit = usual.after_missing(RETIRED_AFTER_RUNS if rhythm(lineage.runs) else STALE_AFTER_RUNS)
        places = range(bisect_left(self._times, lineage.runs[-1].run_at) + 1, stint.after)
        gaps = (min(self._times[place] - self._times[place - 1], usual.pause) for place in places)
        return any(missed > limit for missed in accumulate(gaps, initial=timedelta()))

    def _open(self, lineage: Lineage) -> Lineage:
        if lineage.parent and lineage.parent.candidate == lineage.candidate:
            lineage.parent.resumed_as = lineage
        self.found.lineages.append(lineage)
        self.found.current[lineage.candidate] = lineage
        return lineage


def _has_missed_its_turn(lineage: Lineage, now: RunSummary) -> bool:
    usual = turns(lineage.runs)
    return usual is not None and usual.has_missed(now.run_at - lineage.runs[-1].run_at)


def _is_one_off(lineage: Lineage) -> bool:
    return (
        lineage.parent is not None
        and lineage.parent.successor is lineage
        and len(lineage.runs) == lineage.inherited + 1
    )


def _may_be_back(lineage: Lineage, run: RunSummary) -> bool:
    """Whether this run is a comeback: it was replaced with no word from the configuration, or was only tried before."""
    if lineage.successor:
        return not lineage.successor.runs[lineage.successor.inherited].is_configured
    return _has_lapsed(lineage.runs, run)


def _has_lapsed(runs: Sequence[RunSummary], run: RunSummary) -> bool:
    """Whether the run comes long after these, by their own rhythm or, where they have none, by a nightly one."""
    if (gap := run.run_at - runs[-1].run_at) <= STALE_AFTER_RUNS * SAME_NIGHT:
        return False
    usual = turns(runs)
    return usual is None or gap > usual.after_missing(STALE_AFTER_RUNS)
