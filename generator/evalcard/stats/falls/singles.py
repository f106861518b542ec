"""Test single scenarios, by counting their passes and misses."""

from collections.abc import Iterator
from functools import cached_property
from math import ceil, log, sqrt
from typing import NamedTuple

import numpy as np

from evalcard.stats.change_points import dispersion, gain
from evalcard.stats.exact_tests import Floats, fisher_p
from evalcard.stats.falls.alarm import Alarm, Evidence, Smallest
from evalcard.stats.falls.dating import likeliest
from evalcard.stats.falls.limits import (
    BASELINE,
    BUDGET,
    LEAST_NOISE,
    MEMORY,
    MOST_RERUNS,
    PLAUSIBLE,
    POSSIBLE,
    RISE_RARER,
    SHORTEST_RECORD,
    STEADY,
    STILL_DOWN,
    STREAK_BUDGET,
    USUAL_RERUNS,
    WORTH_WATCHING,
)
from evalcard.stats.falls.window import Indexes, Mask, Window

_ALL_SPANS = np.tri(BASELINE)[:, ::-1].copy()
# Fisher's test is slow, so a gain over a few spans picks the scenarios for it. Its log is never further from the gain.
_SOME_SPANS = _ALL_SPANS[[0, 1, 2, 3, 4, 6, 9, 13, 19, 27]]
_FISHER_MARGIN = 3


class Counts(NamedTuple):
    passed: float
    scored: float


class Suspect(NamedTuple):
    """A scenario that nearly always passes, and missed tonight."""

    column: int
    nights: int
    """How many in a row it has missed."""
    record: Counts
    """Its trials before those."""


def p_value_of(latest: Counts, record: Counts, dispersion: float = 1) -> float:
    """Fisher's p-value, with correlated trials counted as fewer independent ones."""
    worth = max(1, round(latest.scored / dispersion)) / latest.scored
    past = round(record.scored * worth)
    past_misses = min(past, ceil((record.scored - record.passed) * worth - 1e-9))
    return fisher_p(
        ceil(latest.passed * worth - 1e-9), round(latest.scored * worth), past - past_misses, past
    )


def nights_to_confirm(trials: int, scenarios: int, earlier_nights: int) -> int | None:
    """How many nights it takes to confirm a break in a scenario that always passed and starts to fail every trial."""
    for nights in range(1, BASELINE + 1):
        record = trials * min(earlier_nights, MEMORY - nights)
        if fisher_p(0, trials * nights, record, record) * scenarios * nights <= BUDGET:
            return nights
    return None


class SingleTests:
    """One night's tests of each scenario in a window of shares."""

    def __init__(self, window: Window, smallest: Smallest, tests: int) -> None:
        """`tests` is how many such tests share the night's budget."""
        assert window.trials is not None
        self._window, self._trials, self._smallest, self._tests = window, window.trials, smallest, tests
        self._passes = np.rint(np.where(window.trials > 0, window.values * window.trials, 0))
        self._passed, self._scored = self._passes.sum(axis=0), window.trials.sum(axis=0)

    def changes(self, in_broad_fall: Mask) -> Iterator[tuple[Alarm, bool]]:
        """Each scenario whose latest nights differ from its record, and whether it fell."""
        mixed = np.flatnonzero((self._passed > 0) & (self._passed < self._scored))
        rough = self._gains(mixed, _SOME_SPANS)[0].max(axis=0, initial=0)
        for column in mixed[rough >= log(self._tests / BUDGET) - _FISHER_MARGIN].tolist():
            gains, passed, scored = (side[:, 0] for side in self._gains(np.array([column]), _ALL_SPANS))
            past_passed, past_scored, best = (
                self._passed[column] - passed,
                self._scored[column] - scored,
                int(gains.argmax()),
            )
            latest, record = Counts(passed[best], scored[best]), Counts(past_passed[best], past_scored[best])
            depth = record.passed / record.scored - latest.passed / latest.scored
            # A change that is already over raises no alarm.
            if (record.passed / record.scored - self._window.values[-1, column]) / depth <= STILL_DOWN:
                continue
            if depth < 0:
                latest, record = (Counts(each.scored - each.passed, each.scored) for each in (latest, record))
            # The longer the span, the more ways there are to pick one by luck.
            budget = BUDGET / self._tests / (best + 1) / (1 if depth > 0 else RISE_RARER)
            if p_value_of(latest, record) > budget:
                continue
            spread = self._dispersion(best + 1)
            evidence = self._evidence(column, latest, record, spread)
            if (is_sure := evidence.confirms(budget)) is not None:
                can_start = ((passed * past_scored < past_passed * scored) == (depth > 0)) & (past_scored > 0)
                if not in_broad_fall[column]:
                    # A break does not begin on a night as good as the record.
                    can_start &= (
                        record.passed / record.scored - self._window.values[: -BASELINE - 1 : -1, column]
                    ) * depth > 0
                fits = np.where(can_start | (np.arange(BASELINE) == best), gains / spread, -np.inf)
                doubt = POSSIBLE if in_broad_fall[column] else PLAUSIBLE
                yield self._alarm(column, fits, doubt, evidence, is_sure=is_sure), depth > 0

    def _gains(self, columns: Indexes, spans: Floats) -> tuple[Floats, Floats, Floats]:
        """A row for each span: the gain from giving so many of the latest nights their own rate, and their counts."""
        passed, scored = (spans @ side[-BASELINE:, columns] for side in (self._passes, self._trials))
        return (
            gain(self._passed[columns] - passed, self._scored[columns] - scored, passed, scored),
            passed,
            scored,
        )

    @cached_property
    def suspects(self) -> list[Suspect]:
        values, found = self._window.values, []
        missed = np.flatnonzero((values[-1] <= 0.5) & (self._passed > 0))
        if not len(missed):
            return []
        in_streak = np.logical_and.accumulate(values[::-1, missed] <= 0.5, axis=0)[::-1]
        passed, scored = ((side[:, missed] * ~in_streak).sum(axis=0) for side in (self._passes, self._trials))
        has_record = scored >= SHORTEST_RECORD * self._trials[-1, missed]
        for place in np.flatnonzero(has_record & (passed >= STEADY * scored)).tolist():
            record = Counts(float(passed[place]), float(scored[place]))
            found.append(Suspect(int(missed[place]), int(in_streak[:, place].sum()), record))
        return found

    def streaks(self) -> Iterator[Alarm]:
        """Watch each suspect whose misses are unusual for it, or whose suite hardly ever changes its results."""
        budget = min(BUDGET, STREAK_BUDGET / self._tests)
        for each in self.suspects:
            latest = self._latest(each)
            is_unusual = p_value_of(latest, each.record) <= budget
            if (
                is_unusual and p_value_of(latest, each.record, self._dispersion(each.nights)) <= budget
            ) or self._is_quiet:
                yield self._of_suspect(each, latest, is_sure=False)

    @cached_property
    def _is_quiet(self) -> bool:
        passed, scored = self._passed.copy(), self._scored.copy()
        for each in self.suspects:
            passed[each.column], scored[each.column] = each.record
        return float((np.minimum(passed, scored - passed) / scored).sum()) <= WORTH_WATCHING

    def rechecked(self, fresh: dict[int, Counts]) -> Iterator[tuple[int, Alarm | None]]:
        """Each suspect that was rerun, with None if the reruns cleared it.

        The trial that raised a suspicion is left out of the test, or choosing the suspects would bias it.
        """
        for each in self.suspects:
            if (reruns := fresh.get(each.column)) is None:
                continue
            is_broken = self._is_confirmed_by(each, reruns)
            is_usual = p_value_of(reruns, each.record) > WORTH_WATCHING and 2 * reruns.passed == reruns.scored
            if not is_broken and (is_usual or 2 * reruns.passed > reruns.scored):
                yield each.column, None
            else:
                alarm = self._of_suspect(each, reruns, is_sure=is_broken)
                yield each.column, alarm._replace(reruns=int(reruns.scored) * is_broken)

    def reruns_wanted(self, suspect: Suspect) -> int:
        """How many reruns would confirm the break, should all of them miss."""
        counts = range(USUAL_RERUNS, MOST_RERUNS + 1)
        return next(
            (each for each in counts if self._is_confirmed_by(suspect, Counts(0, each))), USUAL_RERUNS
        )

    def _is_confirmed_by(self, suspect: Suspect, reruns: Counts) -> bool:
        return (
            p_value_of(reruns, suspect.record, self._dispersion(suspect.nights)) * len(self.suspects)
            <= BUDGET
        )

    def _latest(self, suspect: Suspect) -> Counts:
        column, record = suspect.column, suspect.record
        return Counts(self._passed[column] - record.passed, self._scored[column] - record.scored)

    def _dispersion(self, latest_nights: int) -> float:
        """The overdispersion before the latest nights, so that a break is not taken for noise."""
        if self._trials.max() < 2:
            return 1.0
        return dispersion(self._passes[:-latest_nights], self._trials[:-latest_nights])

    def _evidence(self, column: int, latest: Counts, record: Counts, spread: float) -> Evidence:
        rate, trials = record.passed / record.scored, self._trials[-1, column]
        # Every scenario gets the same noise, or a flaky one could never be said to have broken.
        noise = LEAST_NOISE * sqrt(min(spread / trials, 1))
        p_value, depth = p_value_of(latest, record, spread), rate - latest.passed / latest.scored
        return Evidence(
            p_value,
            0,
            float(depth),
            min(noise, sqrt(rate * (1 - rate) * spread / trials)),
            self._smallest.at(rate),
            noise,
        )

    def _of_suspect(self, suspect: Suspect, latest: Counts, *, is_sure: bool) -> Alarm:
        evidence = self._evidence(suspect.column, latest, suspect.record, self._dispersion(suspect.nights))
        fits = self._gains(np.array([suspect.column]), _ALL_SPANS[: suspect.nights])[0][:, 0]
        return self._alarm(suspect.column, fits, PLAUSIBLE, evidence, is_sure=is_sure)

    def _alarm(self, column: int, fits: Floats, doubt: float, evidence: Evidence, *, is_sure: bool) -> Alarm:
        """Build one scenario's alarm. `fits` is the log likelihood of a break on each night, the newest first."""
        nights = self._window.nights[:, column]
        onset = likeliest(nights[-len(fits) :], fits[::-1], doubt)
        before = nights < onset.first_bad
        level = self._passes[before, column].sum() / self._trials[before, column].sum()
        trial = float(1 / self._trials[-1, column])
        return Alarm(np.array([column]), np.array([level]), onset, evidence, is_sure, trial=trial)
