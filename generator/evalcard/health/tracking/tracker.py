"""Open, confirm, end, withdraw and accept findings of every kind, by the same rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from statistics import fmean

import numpy as np

from evalcard.health import kinds
from evalcard.health.findings import Finding
from evalcard.health.tracking.accepting import describes
from evalcard.health.tracking.describing import describe
from evalcard.health.tracking.level import Level
from evalcard.health.tracking.past import Past, Slots
from evalcard.health.tracking.signal import Raised, Rerun, Signal, Tonight
from evalcard.health.tracking.sources import PASSES, WHOLE_RUN, Sources
from evalcard.history.records import RunSummary
from evalcard.history.signals import Night
from evalcard.history.suite import Suite
from evalcard.model.notes import Note
from evalcard.stats.falls.groups import NO_MOVES
from evalcard.stats.falls.limits import (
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
from evalcard.stats.falls.window import Indexes, Window


@dataclass(eq=False, kw_only=True)
class _Open:
    """A finding that stands, with what it takes to follow it."""

    finding: Finding
    level: Level
    signal: str
    is_sure: bool
    """It is confirmed, or would be if its direction were known."""
    is_rise: bool
    first_bad: int
    restarts_on: int
    """While it is sure, its scenarios are held against their nights from this one on."""
    earlier: Window
    """Its scenarios' values before it began."""
    run_size: int | None
    figure: float
    """The whole signal's, on the night that raised it."""


@dataclass(kw_only=True)
class Permits:
    """What a night may do."""

    confirms: bool = True
    ends: bool = True
    is_last: bool = False
    is_proposed: bool = False


@dataclass
class Outcome:
    """What a night did, apart from the findings themselves."""

    confirmed: list[Finding] = field(default_factory=list)
    closed: list[Finding] = field(default_factory=list)
    is_compared: bool = False
    has_risen: bool = False
    improved: list[str] = field(default_factory=list)
    reruns_wanted: dict[str, int] = field(default_factory=dict)
    """For each suspect that has had no reruns, how many would settle it."""


class Tracker:
    def __init__(self, suite: Suite, slots: Slots) -> None:
        self._suite, self._slots = suite, slots
        self._sources = Sources(suite, slots)
        self._pasts: dict[str, Past] = {}
        self._open: list[_Open] = []
        self._runs: list[RunSummary] = []
        self._accepted: list[tuple[int, int]] = []
        """Ranges of nights. A fall that began in one is accepted, however late it shows."""
        self._waiting = [note for note in suite.annotations if note.levels]
        self._cleared: dict[int, int] = {}
        """By scenario, the last night on which reruns showed its miss to be luck."""
        self._last_rise = -LONGEST_SPAN
        self._outcome, self._permits = Outcome(), Permits()

    @property
    def standing(self) -> list[Finding]:
        return [each.finding for each in self._open]

    def step(self, night: Night, permits: Permits) -> Outcome:
        """Take in the next run that is no outage."""
        self._runs.append(night.run)
        self._outcome, self._permits, number = Outcome(), permits, len(self._runs) - 1
        for signal in self._sources.signals(
            night, number, is_last=permits.is_last, is_proposed=permits.is_proposed
        ):
            if (past := self._pasts.get(signal.name)) is None:
                slots = self._slots if signal.run_size is None else Slots(WHOLE_RUN)
                past = self._pasts[signal.name] = Past(slots, has_trials=signal.trials is not None)
            past.add(number, signal.ids, signal.values, signal.trials)
            self._follow(signal, past)
            if signal.tests:
                self._test(self._tonight(signal, past), night)
            else:
                past.note_moves(number, NO_MOVES)
        return self._outcome

    def accept(self, run: RunSummary, night: Night | None) -> list[Finding]:
        """Close every finding that had begun by this run, and make their levels the new baseline."""
        return self._accept(run, 0, len(self._runs) - 1, night)

    def is_back(self, finding: Finding) -> bool:
        """Whether the last night was as good as before the finding."""
        return finding.level is not None and finding.level.is_back_on(len(self._runs) - 1)

    def levels(self, findings: Sequence[Finding]) -> dict[str, float]:
        """For a pull request's note: where each signal of these findings stood."""
        return {each.signal: each.figure for each in self._open if each.finding in findings}

    def record_starts(self) -> dict[str, RunSummary]:
        """By scenario, the run from which its passes describe it as it is now."""
        if (past := self._pasts.get(PASSES)) is None:
            return {}
        ids = self._slots.ids
        nights = past.window(ids).nights
        starts = np.maximum(
            np.where(nights < 0, len(self._runs) - 1, nights).min(axis=0), self._floors(PASSES, ids)[0]
        )
        return {
            self._suite.signals.names[each]: self._runs[n]
            for each, n in zip(ids.tolist(), starts.tolist(), strict=True)
        }

    # Following what stands.

    def _follow(self, signal: Signal, past: Past) -> None:
        """Hold tonight against each standing finding's level."""
        number, recovered = len(self._runs) - 1, dict[_Open, int]()
        own = (each for each in self._open if each.signal == signal.name)
        for each in sorted(own, key=lambda each: each.finding.kind.is_single):
            level, values = each.level, -signal.values if each.is_rise else signal.values
            if not (
                self._is_alike(each.run_size, signal.run_size) and level.read(number, signal.ids, values)
            ):
                continue
            if not each.is_sure:
                # One good night outweighs a suspicion that rests on one scenario, or on a night or two.
                is_slight = each.finding.kind.is_single or len(level.gaps) <= SHORTEST_RECORD
                if fmean(level.later_gaps) < level.bar(SHOWS) or (is_slight and level.is_back_on(number)):
                    self._close(each, "withdrawn")
                elif not each.finding.kind.is_single and level.has_lasted(LASTS) and self._permits.confirms:
                    self._confirm(each, past)
            elif not self._permits.ends:
                continue
            elif (first_good := level.first_good_night()) is not None or (
                first_good := _with_group(each, recovered)
            ) is not None:
                self._close(each, "recovered")
                each.finding.back_on, recovered[each] = self._runs[first_good], first_good
                is_free = self._floors(signal.name, level.ids)[0] == 0
                past.restore(level.ids[is_free], each.earlier.of(is_free), first_good)
            elif fmean(level.gaps[-BASELINE:]) < level.bar(STANDS):
                self._close(each, "withdrawn")
                # A real fall that is too shallow to stay red stays in view.
                if len(level.later_gaps) >= SHORTEST_RECORD and fmean(level.later_gaps) >= level.bar(SHOWS):
                    rest = replace(
                        each.finding,
                        noticed_by=self._runs[-1],
                        confirmed_by=None,
                        closed_by=None,
                        ending=None,
                    )
                    self._open.append(replace(each, finding=rest, is_sure=False))

    def _is_alike(self, size: int | None, other: int | None) -> bool:
        return (
            size is None
            or other is None
            or min(size, other) >= self._suite.settings.min_coverage * max(size, other)
        )

    def _close(self, each: _Open, ending: str) -> None:
        self._open.remove(each)
        each.finding.closed_by, each.finding.ending = self._runs[-1], ending  # type: ignore[assignment]
        self._outcome.closed.append(each.finding)

    def _confirm(self, each: _Open, past: Past) -> None:
        each.is_sure, number = True, len(self._runs) - 1
        if each.finding.kind.is_slow:
            each.restarts_on = max(each.first_bad, number + 1 - SHORTEST_RECORD)
        if each.first_bad < number and not each.finding.kind.is_single:
            past.forget_moves(each.first_bad)
        if each.finding.is_directed:
            each.finding.confirmed_by = self._runs[-1]
            self._outcome.confirmed.append(each.finding)

    # Testing for what is new.

    def _floors(self, signal: str, ids: Indexes) -> tuple[Indexes, Indexes]:
        """By scenario, the first night that counts: after its own break, and after a fall of its group."""
        own, shared = np.zeros((2, len(ids)), dtype=np.intp)
        sure = [each for each in self._open if each.signal == signal and each.is_sure]
        named = self._named() if sure else set()
        for each in sure:
            # Once a group's fall is all in scenarios that have findings of their own, the others have their past back.
            if (is_single := each.finding.kind.is_single) or not each.finding.lies_within(named):
                floors = own if is_single else shared
                floors[:] = np.maximum(floors, np.isin(ids, each.level.ids) * each.restarts_on)
        return own, shared

    def _named(self) -> set[str]:
        return {each.level.names[0] for each in self._open if each.is_sure and each.finding.kind.is_single}

    def _tonight(self, signal: Signal, past: Past) -> Tonight:
        window = past.latest
        if signal.run_size is not None:
            alike = [
                n
                for n in window.nights[:, 0].tolist()
                if n >= 0 and self._is_alike(self._runs[n].size, signal.run_size)
            ]
            window = window.only(np.isin(window.nights, alike)).packed()
        if signal.kind.topic == "answers":
            self._outcome.is_compared |= bool((window.nights[-2] >= 0).any())
        records, nobody = window, np.zeros(len(signal.ids), dtype=bool)
        if not self._open:
            return Tonight(signal, past, window, records, nobody, nobody)
        own, shared = self._floors(signal.name, signal.ids)
        records = window.only(window.nights >= own) if own.any() else window
        window = records.only(records.nights >= shared) if shared.any() else records
        told = [each.level.ids[0] for each in self._open if self._tells(each, signal)]
        return Tonight(signal, past, window, records, np.isin(signal.ids, told), shared > 0)

    def _tells(self, each: _Open, signal: Signal) -> bool:
        """Whether it is one scenario's finding, which tells any fall of that scenario in this signal too."""
        kind = each.finding.kind
        is_related = each.signal == signal.name or (
            kind.topic == signal.kind.topic == "answers" and each.finding.noticed_by is not self._runs[-1]
        )
        return kind.is_single and is_related

    def _test(self, tonight: Tonight, night: Night) -> None:
        signal, number, falls = tonight.signal, len(self._runs) - 1, []
        found = [each for test in signal.tests for each in test(tonight)]
        for column, trials in (each for each in found if isinstance(each, Rerun)):
            name, wanted = self._suite.signals.names[signal.ids[column]], self._outcome.reruns_wanted
            if trials:
                wanted[name] = max(trials, wanted.get(name, 0))
            else:
                self._cleared[int(signal.ids[column])] = number
        for raised in (each for each in found if isinstance(each, Raised)):
            if raised.is_rise and signal.is_directed:
                self._rise(raised, tonight)
            elif each := self._candidate(raised, tonight, night):
                falls.append(each)
        # What is sure comes first, and then scenarios before groups.
        for each in sorted(
            falls, key=lambda each: (not each.is_sure, each.is_sure != each.finding.kind.is_single)
        ):
            if self._is_news(each):
                self._admit(each, tonight, night)
        for each in [each for each in self._open if each.signal == signal.name and not each.is_sure]:
            self._recheck(each, signal, tonight.past)

    def _candidate(self, raised: Raised, tonight: Tonight, night: Night) -> _Open | None:
        signal, alarm, number = tonight.signal, raised.alarm, len(self._runs) - 1
        ids = signal.ids[alarm.columns]
        if raised.kind.is_single and (cleared := self._cleared.get(int(ids[0]), -1)) >= alarm.onset.earliest:
            if cleared == number:
                return None
            later = tonight.records.nights[:, alarm.columns[0]]
            first = int(later[later > cleared].min())
            alarm = alarm._replace(onset=alarm.onset.no_earlier_than(first))
        has_lasted = number + 1 - alarm.onset.first_bad >= signal.patience
        is_sure = alarm.is_sure and has_lasted and self._permits.confirms
        if not (is_sure or signal.is_directed):
            return None
        finding = describe(raised._replace(alarm=alarm), tonight, night, self._runs, self._suite)
        if finding.kind is kinds.REFERENCE:
            finding.start = finding.start._replace(
                last_good=self._sources.reference, surely_good=self._sources.reference
            )
        assert finding.level is not None
        earlier = tonight.past.window(ids)
        return _Open(
            finding=finding,
            level=finding.level,
            signal=signal.name,
            is_sure=is_sure,
            is_rise=raised.is_rise,
            first_bad=alarm.onset.first_bad,
            restarts_on=alarm.onset.first_bad,
            earlier=earlier.only(earlier.nights < alarm.onset.first_bad),
            run_size=signal.run_size,
            figure=signal.figure,
        )

    def _is_news(self, new: _Open) -> bool:
        """False if a finding that stands tells it already."""
        finding, run = new.finding, self._runs[-1]
        others = [
            each for each in self._open if each.signal == new.signal and (each.is_sure or not new.is_sure)
        ]
        if finding.kind.is_single:
            name = new.level.names[0]
            is_own = (
                each.level.names[0] == name and (each.is_sure or not new.is_sure)
                for each in self._open
                if each.finding.kind.is_single and each.finding.kind.topic == finding.kind.topic
            )
            is_listed = (name in each.finding.scenarios for each in others)
            return not any(is_own) and (new.is_sure or not any(is_listed))
        # Reruns must not change how a night is told.
        named = {
            each.level.names[0]
            for each in others
            if each.finding.kind.is_single and each.finding.confirmed_by is run and not each.finding.reruns
        }
        if named and not finding.label and finding.lies_within(named):
            return False
        return not any(
            self._overlaps(new, each) and (not each.is_sure or each.finding.noticed_by is run)
            for each in others
        )

    def _overlaps(self, new: _Open, old: _Open) -> bool:
        """Whether two findings of one signal are about the same scenarios."""
        if old.signal != new.signal or old.finding.kind.is_single != new.finding.kind.is_single:
            return False
        shared = len(np.intersect1d(old.level.ids, new.level.ids))
        return 2 * shared > min(len(old.level.ids), len(new.level.ids))

    def _admit(self, new: _Open, tonight: Tonight, night: Night) -> None:
        if any(first <= new.first_bad <= last for first, last in self._accepted):
            self._restart(new)
            return
        for old in [each for each in self._open if not each.is_sure and self._overlaps(new, each)]:
            self._open.remove(old)
            new.finding.noticed_by = old.finding.noticed_by
        self._open.append(new)
        if not new.is_sure:
            return
        self._confirm(new, tonight.past)
        run = self._runs[-1]
        for note in self._notes_for(run):
            if describes(note, new.finding, tonight, new.first_bad, run):
                self._waiting.remove(note)
                start = new.finding.start
                self._outcome.closed += self._accept(
                    run, self._runs.index(start.earliest), self._runs.index(start.latest), night
                )
                return

    def _notes_for(self, run: RunSummary) -> Iterator[Note]:
        return (note for note in self._waiting if note.covers(run.suite, run.candidate))

    def _recheck(self, each: _Open, signal: Signal, past: Past) -> None:
        """Reruns of a whole group end a dip, or confirm it. They share the night's drift, so they must be as deep."""
        if not signal.reruns or each.finding.kind.is_single or each.finding.noticed_by is not self._runs[-1]:
            return
        gap = each.level.gap_of({n: signal.sign * fresh.mean for n, fresh in signal.reruns.items()})
        if gap is not None and gap < max(each.level.bar(STANDS), each.level.gaps[-1] / 2):
            self._close(each, "withdrawn")
        elif gap is not None and gap >= each.level.bar(MOVED) and self._permits.confirms:
            each.finding.reruns = sum(
                signal.reruns[n].trials for n in each.level.ids.tolist() if n in signal.reruns
            )
            self._confirm(each, past)

    def _rise(self, raised: Raised, tonight: Tonight) -> None:
        signal, alarm, number = tonight.signal, raised.alarm, len(self._runs) - 1
        ids, nights = signal.ids[alarm.columns], number + 1 - alarm.onset.first_bad
        # The end of a fall is told once, as its recovery.
        if not alarm.is_sure or any(
            each.signal == signal.name and np.isin(ids, each.level.ids).any()
            for each in self._open
            if each.is_sure
        ):
            return
        if raised.kind.is_single:
            tonight.past.restart(ids, alarm.onset.first_bad)
            if raised.kind.topic == "answers" and alarm.level[0] < STEADY:
                self._outcome.improved.append(self._suite.signals.names[ids[0]])
            return
        self._outcome.has_risen |= alarm.onset.earliest > self._last_rise
        self._last_rise = number
        # One lucky night, or a lucky week, must not become the bar.
        if nights > 1 and alarm.evidence.depth * sqrt(nights) >= RISEN * alarm.evidence.noise:
            tonight.past.restart(None, alarm.onset.first_bad)
            tonight.past.forget_moves(alarm.onset.first_bad)

    # Accepting.

    def _accept(self, run: RunSummary, first: int, last: int, night: Night | None) -> list[Finding]:
        self._accepted.append((first, last))
        taken = [each for each in self._open if first <= each.first_bad <= last]
        for each in taken:
            self._restart(each)
        for each in taken:
            self._open.remove(each)
            each.finding.closed_by, each.finding.ending = run, "accepted"
        if night:
            self._sources.accept(night, len(self._runs) - 1)
        return [each.finding for each in taken]

    def _restart(self, each: _Open) -> None:
        """Make a fall's level the baseline of the scenarios that it is about, and of no others."""
        finding, past = each.finding, self._pasts[each.signal]
        if finding.kind.is_single or finding.label:
            past.restart(each.level.ids, each.restarts_on)
        elif not finding.lies_within(self._named()):
            past.restart(None, each.restarts_on)


def _with_group(single: _Open, recovered: dict[_Open, int]) -> int | None:
    """Scenarios that fell together and come back together prove what none could alone. Gives the first good night."""
    level = single.level
    for group, first_good in recovered.items() if single.finding.kind.is_single else ():
        is_part = not group.finding.kind.is_single and single.finding.start.overlaps(group.finding.start)
        if is_part and level.ids[0] in group.level.ids and level.is_back_on(level.nights[-1]):
            return first_good
    return None
