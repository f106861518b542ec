"""Open, confirm, end, withdraw and accept findings of every kind, by the same rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evalcard.health import kinds
from evalcard.health.findings import Ending, Finding
from evalcard.health.tracking.accepting import describes
from evalcard.health.tracking.describing import describe
from evalcard.health.tracking.past import Past, Slots
from evalcard.health.tracking.signal import Raised, Rerun, Signal, Tonight
from evalcard.health.tracking.sources import PASSES, WHOLE_RUN, Sources
from evalcard.health.tracking.standing import Followed, OpenFindings
from evalcard.history.records import RunSummary
from evalcard.history.signals import Night
from evalcard.history.suite import Suite
from evalcard.stats.falls.groups import NO_MOVES
from evalcard.stats.falls.limits import (
    ALIKE,
    BASELINE,
    LASTS,
    LONGEST_SPAN,
    MOVED,
    RISEN,
    SHORTEST_RECORD,
    SHOWS,
    STANDS,
    STEADY,
)
from evalcard.stats.falls.singles import Counts
from evalcard.stats.falls.window import Indexes, Window


@dataclass(frozen=True, kw_only=True)
class Role:
    """Whether a run may confirm and end findings, and whether it is the last or a pull request's."""

    may_confirm: bool = True
    may_end: bool = True
    is_last: bool = False
    is_proposed: bool = False


@dataclass
class Step:
    """The findings that a run confirmed and closed, and what else it showed."""

    confirmed: list[Finding] = field(default_factory=list)
    closed: list[Finding] = field(default_factory=list)
    is_compared: bool = False
    has_risen: bool = False
    improved: list[str] = field(default_factory=list)
    reruns_wanted: dict[str, int] = field(default_factory=dict)
    """For each suspect that has had no reruns, how many would settle it."""


class _Accepted(NamedTuple):
    """The nights that a note accepts. A fall that began on one is accepted, however late it shows."""

    signal: str | None
    nights: range

    def takes(self, fall: Followed) -> bool:
        return self.signal in (None, fall.signal) and fall.first_bad in self.nights


@dataclass(eq=False)
class _Settling:
    """An accepted fall of a group, kept until a later night shows whether it lies in a few scenarios or all."""

    fall: Followed
    ids: Indexes
    before: Window


class Tracker:
    def __init__(self, suite: Suite, slots: Slots) -> None:
        self._suite, self._slots = suite, slots
        self._sources = Sources(suite, slots)
        self._pasts: dict[str, Past] = {}
        self._standing = OpenFindings()
        self._runs: list[RunSummary] = []
        """Indexed by night, as is `_sizes`."""
        self._sizes: list[int] = []
        self._accepted: list[_Accepted] = []
        self._settling: list[_Settling] = []
        self._used_notes: set[tuple[int, str]] = set()
        self._cleared: dict[int, int] = {}
        """By scenario, the last night on which reruns showed its miss to be luck."""
        self._last_rise = -1
        self._outcome, self._role = Step(), Role()

    @property
    def standing(self) -> list[Finding]:
        return [each.finding for each in self._standing]

    @property
    def _tonight(self) -> int:
        return len(self._runs) - 1

    def step(self, night: Night, role: Role) -> Step:
        """Process the next run, which must not be an outage."""
        self._runs.append(night.run)
        self._sizes.append(night.run.size)
        self._outcome, self._role = Step(), role
        for signal in self._sources.signals(
            night, self._tonight, is_last=role.is_last, is_proposed=role.is_proposed
        ):
            if (past := self._pasts.get(signal.name)) is None:
                slots = self._slots if signal.run_size is None else Slots(WHOLE_RUN)
                past = self._pasts[signal.name] = Past(slots, has_trials=signal.trials is not None)
            past.add(self._tonight, signal.ids, signal.values, signal.trials)
            for settling in [each for each in self._settling if each.fall.signal == signal.name]:
                settling.fall.read(self._tonight, signal)
                self._settle(settling)
            if self._standing:
                self._follow(signal)
            if signal.tests:
                self._test(signal, past, night)
            else:
                past.note_moves(self._tonight, NO_MOVES)
            if role.is_last:
                past.drop_cache()
        return self._outcome

    def accept(self, run: RunSummary, night: Night | None) -> list[Finding]:
        """Close every finding that had begun by this run, and make its level the baseline."""
        return self._accept(_Accepted(None, range(len(self._runs))), run, night)

    def is_back(self, finding: Finding) -> bool:
        """Whether the last night was as good as before the finding."""
        return finding.level is not None and finding.level.is_back_on(self._tonight)

    def levels(self, findings: Sequence[Finding]) -> dict[str, float]:
        """The level of each of these findings' signals, for a pull request's note."""
        return {each.signal: each.figure for each in self._standing if each.finding in findings}

    def records(self) -> dict[str, Counts]:
        """Count each recurring scenario's recent trials, since its own break if it has one."""
        if (past := self._pasts.get(PASSES)) is None:
            return {}
        ids, names = self._slots.ids, self._suite.signals.names
        window = past.window(ids).rows(slice(-BASELINE, None))
        values, _, trials = window.only(window.nights >= self._standing.floors(PASSES, ids)).arrays
        counts = map(Counts, np.nansum(values * trials, axis=0).tolist(), trials.sum(axis=0).tolist())
        return dict(zip(map(names.__getitem__, ids.tolist()), counts, strict=True))

    def _follow(self, signal: Signal) -> None:
        """Compare tonight with the level of each open finding, groups first."""
        recovered: dict[Followed, int] = {}
        for each in sorted(self._standing.of(signal.name), key=lambda each: each.is_single):
            self._follow_turnover(each, signal)
            least = self._suite.settings.min_coverage * (each.run_size or 0)
            if (
                each.finding.closed_by
                or (signal.run_size or 0) < least
                or not each.read(self._tonight, signal)
            ):
                continue
            if not each.is_sure:
                self._follow_unconfirmed(each)
            elif self._role.may_end:
                self._follow_confirmed(each, recovered)

    def _follow_unconfirmed(self, each: Followed) -> None:
        level = each.level
        # One good night outweighs a suspicion that rests on one scenario, or on a night or two.
        is_slight = each.is_single or len(level.gaps) <= SHORTEST_RECORD
        if fmean(level.later_gaps) < level.bar(SHOWS) or (is_slight and level.is_back_on(self._tonight)):
            self._close(each, "withdrawn")
        elif not each.is_single and level.has_lasted(LASTS) and self._role.may_confirm:
            self._confirm(each)

    def _follow_confirmed(self, each: Followed, recovered: dict[Followed, int]) -> None:
        level = each.level
        first_good = level.first_good_night() or self._with_its_group(each, recovered)
        has_faded = not first_good and level.has_faded
        if has_faded and level.was_sustained:
            first_good = level.first_good_night(needs_proof=False)
        if first_good:
            self._close(each, "recovered")
            each.finding.back_on, recovered[each] = self._runs[first_good], first_good
            is_free = self._standing.floors(each.signal, level.ids) == 0
            self._pasts[each.signal].restore(level.ids[is_free], each.earlier.of(is_free), first_good)
        elif has_faded:
            self._close(each, "withdrawn")
            # A real fall that is too shallow to stay red stays in view.
            if len(level.later_gaps) >= SHORTEST_RECORD and fmean(level.later_gaps) >= level.bar(SHOWS):
                rest = replace(
                    each.finding, noticed_by=self._runs[-1], confirmed_by=None, closed_by=None, ending=None
                )
                self._standing.append(replace(each, finding=rest, is_sure=False))

    def _with_its_group(self, each: Followed, recovered: dict[Followed, int]) -> int | None:
        """The first good night of a scenario that fell and recovered with a group, whose evidence it shares."""
        if not (each.is_single and each.level.is_back_on(self._tonight)):
            return None
        groups = (
            group for group in recovered if not group.is_single and each.level.ids[0] in group.level.ids
        )
        return next(
            (recovered[group] for group in groups if each.finding.start.overlaps(group.finding.start)), None
        )

    def _follow_turnover(self, each: Followed, signal: Signal) -> None:
        """Move a replacement finding to the scenarios that arrived, and withdraw an unconfirmed one that lost its own."""
        if (turnover := signal.turnover) and each.finding.kind is kinds.REPLACEMENT:
            places = np.flatnonzero(np.isin(signal.ids, turnover.arrivals))
            worst = signal.ids[places[np.argsort(signal.values[places], kind="stable")]]
            each.level.hand_over(
                turnover.leavers, worst, [self._suite.signals.names[n] for n in worst.tolist()]
            )
        is_replaced = (
            turnover and len(turnover.arrivals) and each.is_single and each.level.ids[0] in turnover.leavers
        )
        if not each.is_sure and (is_replaced or self._tonight - each.level.nights[-1] > LONGEST_SPAN):
            self._close(each, "withdrawn")

    def _of_like_size(self, window: Window, size: int) -> Window:
        """A window of one column, without the nights of much larger or smaller runs. A size of 0 is unknown."""
        nights = window.nights[:, 0]
        recent = self._sizes[nights[nights >= 0][0] :]
        if not size or max(recent) < ALIKE * min(recent):
            return window
        sizes = np.array(self._sizes)[nights]
        is_alike = (sizes == 0) | ((sizes < ALIKE * size) & (size < ALIKE * sizes))
        return window.only(((nights >= 0) & is_alike)[:, None]).packed()

    def _close(self, each: Followed, ending: Ending) -> None:
        self._standing.remove(each)
        each.finding.closed_by, each.finding.ending = self._runs[-1], ending
        self._outcome.closed.append(each.finding)

    def _confirm(self, each: Followed) -> None:
        each.is_sure = True
        if each.finding.kind.is_slow:
            each.restarts_on = max(each.first_bad, len(self._runs) - SHORTEST_RECORD)
        if each.first_bad < self._tonight and not each.is_single:
            self._pasts[each.signal].forget_moves(each.first_bad)
        if each.finding.is_directed:
            each.finding.confirmed_by = self._runs[-1]
            self._outcome.confirmed.append(each.finding)

    def _test(self, signal: Signal, past: Past, night: Night) -> None:
        """Run the signal's tests, and act on what they raise."""
        window = past.latest
        if signal.run_size is not None:
            window = self._of_like_size(window, signal.run_size)
        if signal.kind.topic == "answers" and (last := window.nights[-2].max()) >= 0:
            # Totals can show a collapse, but cannot rule out a break.
            self._outcome.is_compared |= self._runs[last].is_comparable and night.run.is_comparable
        tonight = self._standing.tonight(signal, past, window, night.run)
        found = [each for test in signal.tests for each in test(tonight)]
        for each in found:
            if isinstance(each, Rerun):
                self._note_rerun(int(signal.ids[each.column]), each.trials)
        alarms = [each for each in found if isinstance(each, Raised)]
        falls = (
            self._followed(each, tonight, night)
            for each in alarms
            if not (each.is_rise and signal.is_directed)
        )
        # Confirmed scenarios come before their groups; an unconfirmed group comes first, and covers its scenarios.
        for new in sorted(
            filter(None, falls), key=lambda each: (not each.is_sure, each.is_sure != each.is_single)
        ):
            if not (self._standing.already_reports(new, night.run) or self._lies_in_reruns(new, signal)):
                self._open(new, tonight, night)
        for rise in (each for each in alarms if each.is_rise and signal.is_directed):
            self._rise(rise, tonight)
        for dip in self._standing.of(signal.name) if signal.reruns else ():
            if not (dip.is_sure or dip.is_single) and dip.finding.noticed_by is night.run:
                self._recheck(dip, signal)

    def _note_rerun(self, scenario: int, trials: int) -> None:
        name, wanted = self._suite.signals.names[scenario], self._outcome.reruns_wanted
        if trials:
            wanted[name] = max(trials, wanted.get(name, 0))
        else:
            self._cleared[scenario] = self._tonight

    def _followed(self, raised: Raised, tonight: Tonight, night: Night) -> Followed | None:
        signal, alarm = tonight.signal, raised.alarm
        ids = signal.ids[alarm.columns]
        # A miss that reruns showed to be luck neither raises nor dates a finding.
        if raised.kind.is_single and (cleared := self._cleared.get(int(ids[0]), -1)) >= alarm.onset.earliest:
            if cleared == self._tonight:
                return None
            own = tonight.records.nights[:, alarm.columns[0]]
            alarm = alarm._replace(onset=alarm.onset.no_earlier_than(int(own[own > cleared].min())))
        first_bad = alarm.onset.first_bad
        finding, level = describe(raised._replace(alarm=alarm), tonight, night, self._runs, self._suite)
        is_sure = alarm.is_sure and level.was_down_for(signal.patience) and self._role.may_confirm
        if not (is_sure or signal.is_directed):
            return None
        if finding.kind is kinds.REFERENCE:
            pinned = self._sources.reference
            finding.start = finding.start._replace(last_good=pinned, surely_good=pinned)
        earlier = tonight.past.window(ids)
        return Followed(
            finding=finding,
            level=level,
            signal=signal.name,
            is_sure=is_sure,
            is_rise=raised.is_rise,
            first_bad=first_bad,
            restarts_on=first_bad,
            earlier=earlier.only(earlier.nights < first_bad),
            run_size=signal.run_size,
            figure=signal.figure,
        )

    def _open(self, new: Followed, tonight: Tonight, night: Night) -> None:
        if any(each.takes(new) for each in self._accepted):
            self._restart(new)
            return
        for old in [each for each in self._standing if not each.is_sure and new.overlaps(each)]:
            self._standing.remove(old)
            new.finding.noticed_by = old.finding.noticed_by
        self._standing.append(new)
        if new.is_sure:
            self._confirm(new)
            self._apply_waiting_notes(new, tonight, night)

    def _apply_waiting_notes(self, new: Followed, tonight: Tonight, night: Night) -> None:
        """Accept a new finding if a pull request's note describes it.

        A note covers each scenario that it names, and one fall of a group in each of its measures.
        """
        run, start = night.run, new.finding.start
        for number, note in enumerate(self._suite.annotations):
            if not (note.covers(run.suite, run.candidate) and note.awaits(start.latest.run_at)):
                continue
            if new.is_single and new.level.names[0] in note.scenarios:
                self._outcome.closed += self._take([new], run)
                return
            is_unused = not new.is_single and (number, new.signal) not in self._used_notes
            if is_unused and describes(note, new.finding, tonight, new.first_bad, run):
                self._used_notes.add((number, new.signal))
                nights = range(self._runs.index(start.earliest), self._runs.index(start.latest) + 1)
                self._outcome.closed += self._accept(_Accepted(new.signal, nights), run, night)
                return

    def _lies_in_reruns(self, new: Followed, signal: Signal) -> bool:
        """Whether it is an unconfirmed fall of only a few rerun scenarios, which their own reruns decide."""
        if new.is_sure or new.is_single or new.level.gap_of(dict.fromkeys(signal.reruns, 0)) is not None:
            return False
        return new.finding.lies_within({self._suite.signals.names[each] for each in signal.reruns})

    def _recheck(self, dip: Followed, signal: Signal) -> None:
        """Withdraw or confirm a group's fall by its reruns. They share the night's drift, so they must be as deep."""
        level = dip.level
        if (gap := level.gap_of({n: signal.sign * fresh.mean for n, fresh in signal.reruns.items()})) is None:
            return
        if gap < max(level.bar(STANDS), level.gaps[-1] / 2):
            self._close(dip, "withdrawn")
        elif gap >= level.bar(MOVED) and self._role.may_confirm:
            dip.finding.reruns = sum(
                signal.reruns[n].trials for n in level.ids.tolist() if n in signal.reruns
            )
            self._confirm(dip)

    def _rise(self, raised: Raised, tonight: Tonight) -> None:
        """Note an improvement, and make it the baseline if it is beyond doubt."""
        signal, alarm = tonight.signal, raised.alarm
        ids, first = signal.ids[alarm.columns], alarm.onset.first_bad
        # The end of a fall is reported once, as its recovery.
        fallen = (each.level.ids for each in self._standing.of(signal.name) if each.is_sure)
        if not alarm.is_sure or any(np.isin(ids, each).any() for each in fallen):
            return
        if raised.kind.is_single:
            tonight.past.restart(ids, first)
            if raised.kind.topic == "answers" and alarm.level[0] < STEADY:
                self._outcome.improved.append(self._suite.signals.names[ids[0]])
            return
        self._outcome.has_risen |= alarm.onset.earliest > self._last_rise
        self._last_rise, nights = self._tonight, len(self._runs) - first
        # One lucky night, or a lucky week, must not become the baseline.
        if nights > 1 and alarm.evidence.depth * sqrt(nights) >= RISEN * alarm.evidence.noise:
            tonight.past.restart(tonight.past.ids, first)
            tonight.past.forget_moves(first)

    def _accept(self, accepted: _Accepted, run: RunSummary, night: Night | None) -> list[Finding]:
        self._accepted.append(accepted)
        if night:
            self._sources.accept(night, self._tonight, accepted.signal)
        return self._take(list(filter(accepted.takes, self._standing)), run)

    def _take(self, accepted: list[Followed], run: RunSummary) -> list[Finding]:
        for each in accepted:
            self._restart(each)
        for each in accepted:
            self._standing.remove(each)
            each.finding.closed_by, each.finding.ending = run, "accepted"
        return [each.finding for each in accepted]

    def _restart(self, each: Followed) -> None:
        """Make a fall's level the baseline of the scenarios that it is about, and of no others."""
        past, finding, level = self._pasts[each.signal], each.finding, each.level
        if each.is_single or finding.kind is kinds.REPLACEMENT:
            past.restart(level.ids, each.restarts_on)
            return
        ids = level.ids if finding.label else past.ids
        before = past.window(ids)
        past.restart(ids, each.restarts_on)
        if finding.scenarios and not finding.is_broad:
            self._settling.append(_Settling(each, ids, before.only(before.nights < each.restarts_on)))
            self._settle(self._settling[-1])

    def _settle(self, settling: _Settling) -> None:
        """Restore the other scenarios' history, once an accepted fall is seen to stay in those that moved."""
        fall, level = settling.fall, settling.fall.level
        if (stays := level.stays_in(set(fall.finding.scenarios))) is None:
            return
        self._settling.remove(settling)
        if stays:
            moved = level.ids[np.isin(level.names, fall.finding.scenarios)]
            is_other = ~np.isin(settling.ids, moved)
            self._pasts[fall.signal].restore(
                settling.ids[is_other], settling.before.of(is_other), fall.restarts_on
            )
