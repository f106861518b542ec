"""Turn each run into the signals that the tracker follows, and choose the tests of each."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import inf, log
from statistics import median

import numpy as np

from evalcard.health import kinds
from evalcard.health.tracking import tests
from evalcard.health.tracking.attendance import Absent, Attendance
from evalcard.health.tracking.past import Slots
from evalcard.health.tracking.signal import Signal, Swap
from evalcard.history.records import RunSummary
from evalcard.history.signals import Night, Presence, Values, repeats_passes
from evalcard.history.suite import SAME_NIGHT, Suite
from evalcard.model.notes import COVERAGE
from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.alarm import Smallest
from evalcard.stats.falls.limits import (
    BUDGET,
    LONGEST_SPAN,
    MANY_LOST,
    PATIENCE,
    SETTLED_AFTER,
    SIDE_BUDGET,
    SMALLEST_SLICE,
    SPENDING_RISE,
    UNMEASURED,
)
from evalcard.stats.falls.window import Indexes

PASSES = "pass_rate"
WHOLE_RUN = np.array([-1])
"""The one id of a figure of the whole run."""


class Sources:
    """Remembers what that takes: which scenarios are expected, the labels, the scale of each score and the reference."""

    def __init__(self, suite: Suite, slots: Slots) -> None:
        self._suite, self._settings = suite, suite.settings
        self._attendance: dict[str, Attendance] = defaultdict(partial(Attendance, slots))
        self._directed: dict[str | None, None] = {}
        self._ranges: dict[str, deque[float]] = defaultdict(partial(deque, maxlen=SETTLED_AFTER))
        self._swaps: deque[Swap | None] = deque(maxlen=LONGEST_SPAN)
        self._last: Night | None = None
        self._last_whole: Night | None = None
        self._reference: tuple[Night, int] | None = None
        self._pins = deque(suite.pinned)

    def signals(self, night: Night, number: int, *, is_last: bool, is_proposed: bool) -> list[Signal]:
        """`is_last` asks which scenarios are worth rerunning, too."""
        run, whole = night.run, self._last_whole
        is_known = self._attendance[COVERAGE].is_known(night.ids)
        is_whole = run.status != "partial" and not self._is_retry(night)
        self._note_swap(night, is_known, is_whole=is_whole)
        self._follow_pins(night, number)
        answers = list(self._of_answers(night, wants_suspects=is_last))
        is_all_new = is_known.sum() <= MANY_LOST * (len(whole.ids) if whole else 0)
        figures = self._of_whole_run(night, answers, is_all_new=bool(is_all_new)) if is_whole else ()
        found = [*answers, *figures, *self._of_cost(night)]
        if len(night.ids):
            # A pull request has only this run, and its author is there to ask.
            found += self._of_coverage(night, 1 if is_whole or is_proposed else PATIENCE)
            self._last = night
            self._last_whole = night if is_whole else whole
        return found

    def accept(self, night: Night, number: int) -> None:
        """Make this night the new normal for what is expected, and for a reference that it comes after."""
        for attendance in self._attendance.values():
            attendance.forget_absent()
        self._swaps.clear()
        self._reference = self._reference and (night, number + 1)

    @property
    def reference(self) -> RunSummary | None:
        return self._reference[0].run if self._reference else None

    def _is_retry(self, night: Night) -> bool:
        """Part of the suite, run again soon after the whole."""
        whole = self._last_whole
        is_soon = whole is not None and night.run.run_at - whole.run.run_at < SAME_NIGHT / 2
        return is_soon and whole is not None and len(night.ids) < self._settings.min_coverage * len(whole.ids)

    def _note_swap(self, night: Night, is_known: np.ndarray, *, is_whole: bool) -> None:
        swap = None
        if is_whole and self._last_whole and not is_known.all():
            swap = Swap(night.ids[~is_known], np.setdiff1d(self._last_whole.ids, night.ids))
        self._swaps.append(swap if swap and len(swap.leavers) else None)

    def _follow_pins(self, night: Night, number: int) -> None:
        """A pinned run holds the later runs of its own track, and those of the configured candidate."""
        while self._pins and self._pins[0].run_id <= night.run.run_id:
            if (pinned := self._pins.popleft()) is night.run:
                self._reference = night, number + 1
            elif night.run.is_configured and not (self._reference and self._reference[0].run.is_configured):
                self._reference = self._suite.signals.night(pinned), number

    def _of_answers(self, night: Night, *, wants_suspects: bool) -> Iterator[Signal]:
        config, suite = self._suite.warehouse.config, self._suite.name
        directions: dict[str | None, int] = {None: 1} if night.scored.any() else {}
        directions |= {name: config.direction(suite, name) for name in night.measures}
        tested = {
            name: way for name, way in directions.items() if name is None or not repeats_passes(night, name)
        }
        directed = [name for name, way in tested.items() if way]
        self._directed |= dict.fromkeys(directed)
        # Passes take half of the budget, and the other measures share the rest.
        shares = {
            is_passes: sum((name is None) == is_passes for name in directed) for is_passes in (True, False)
        }
        for name, direction in directions.items():
            sign, (ids, values) = direction or 1, _values(night, name)
            places, scale = np.searchsorted(night.ids, ids), self._scale(name, values) if name else 1
            signal = Signal(
                name=name or PASSES,
                kind=kinds.SUITE if name is None else kinds.SCORE if name == "score" else kinds.METRIC,
                ids=ids,
                values=sign * values,
                tests=(),
                smallest=Smallest(config.smallest_change(suite, name, scale)),
                trials=night.scored[places] if name is None else None,
                sign=sign,
                measure=name,
                is_directed=bool(direction),
                scale=scale,
                has_vote=night.presence[places] == Presence.COUNTED,
                reruns=night.reruns.get(name, {}),
            )
            if name in directed:
                signal.budget = BUDGET / shares[name is None] / sum(map(bool, shares.values()))
                signal.tests = [
                    tests.of_collapses if name else tests.of_counts,
                    tests.of_groups,
                    tests.of_replacements,
                    tests.of_reference,
                ]
                signal.tests += [tests.of_tonights_collapses] * bool(
                    name and (wants_suspects or signal.reruns)
                )
                # Tonight's labels may follow from tonight's outcomes.
                signal.labels, signal.swaps = (
                    self._last.labels if self._last else {},
                    list(filter(None, self._swaps)),
                )
                signal.reference = self._pinned(night, name, sign)
            elif name in tested:
                signal.budget, signal.tests = SIDE_BUDGET / (len(tested) - len(directed)), [tests.of_groups]
            yield signal

    def _scale(self, name: str, values: Floats) -> float:
        """The range from zero to the largest score, and at least 1. One odd cell does not change it."""
        self._ranges[name].append(max(1.0, float(max(values.max(), 0) - min(values.min(), 0))))
        return median(self._ranges[name])

    def _pinned(self, night: Night, name: str | None, sign: int) -> tuple[Values, int] | None:
        if self._reference is None or self._reference[0] is night:
            return None
        ids, values = _values(self._reference[0], name)
        return Values(ids, sign * values), self._reference[1]

    def _of_whole_run(self, night: Night, answers: list[Signal], *, is_all_new: bool) -> Iterator[Signal]:
        """A run's own figures are always remembered, but tested only where its scenarios cannot be."""
        run = night.run
        figure = partial(Signal, ids=WHOLE_RUN, run_size=run.size, tests=[tests.of_figure])
        if run.scored:
            yield figure(
                name=f"{PASSES} of the run",
                kind=kinds.SUITE,
                values=np.array([run.passed / run.scored]),
                trials=np.array([float(run.scored)]),
                budget=BUDGET / 2,
                smallest=Smallest(self._settings.smallest_change),
                tests=[tests.of_figure] * (is_all_new or not len(night.ids)),
            )
        for each in (each for each in answers if each.measure and each.tests):
            is_tested = is_all_new or len(each.ids) < SMALLEST_SLICE
            yield figure(
                name=f"{each.name} of the run",
                kind=each.kind,
                values=each.values.mean(keepdims=True),
                tests=[tests.of_figure] * is_tested,
                budget=each.budget,
                smallest=each.smallest,
                sign=each.sign,
                measure=each.measure,
                is_directed=each.is_directed,
            )
        yield from self._of_latency(night)

    def _of_latency(self, night: Night) -> Iterator[Signal]:
        """Its p95. Tallies hold only each scenario's median, so that of those stands in."""
        run, last = night.run, self._last_whole
        medians = night.latency[~np.isnan(night.latency)] if run.p95_ms is None else ()
        if not (p95 := float(np.quantile(medians, 0.95)) if len(medians) else run.p95_ms):
            return
        # A few slow answers on one night are common, unless they break the budget or the median rose with them.
        is_broad = (
            last and run.p50_ms and last.run.p50_ms and run.p50_ms >= (1 + SPENDING_RISE) * last.run.p50_ms
        )
        yield Signal(
            name="p95_ms",
            kind=kinds.LATENCY,
            ids=WHOLE_RUN,
            run_size=run.size,
            values=np.array([-log(p95)]),
            sign=-1,
            is_logged=True,
            tests=[tests.of_figure],
            budget=SIDE_BUDGET,
            smallest=Smallest(log(1 + SPENDING_RISE)),
            patience=1 if is_broad or p95 > (self._settings.latency_budget_ms or inf) else 2,
        )

    def _of_cost(self, night: Night) -> Iterator[Signal]:
        if (known := ~np.isnan(night.cost)).any():
            yield Signal(
                name="cost_usd",
                kind=kinds.COST,
                ids=night.ids[known],
                values=-night.cost[known],
                tests=[tests.of_groups],
                budget=SIDE_BUDGET,
                smallest=Smallest(share=SPENDING_RISE),
                sign=-1,
            )

    def _of_coverage(self, night: Night, patience: int) -> Iterator[Signal]:
        is_error = night.presence == Presence.ERRORING
        for name, among, is_good, nights in (
            ("answered", night.presence != Presence.SKIPPED, ~is_error, PATIENCE),
            ("counted", ~is_error, night.presence == Presence.COUNTED, patience),
        ):
            if len(values := is_good[among] * 1.0):
                yield Signal(
                    name=name,
                    kind=kinds.LOST,
                    ids=night.ids[among],
                    values=values,
                    trials=np.ones(len(values)),
                    tests=() if values.all() else [tests.of_lapses, tests.of_counts, tests.of_groups],
                    budget=SIDE_BUDGET,
                    smallest=Smallest(self._settings.smallest_change),
                    patience=nights,
                )
        if not night.run.is_whole or (patience > 1 and self._is_retry(night)):
            return
        absent = self._attendance[COVERAGE].see(night.ids)
        yield _attendance(COVERAGE, kinds.LOST, night.ids, absent, MANY_LOST, patience)
        answered = night.ids[night.is_answered]
        for measure in self._directed:
            name, ids = f"{COVERAGE} of {measure or PASSES}", _values(night, measure).ids
            absent = self._attendance[name].see(ids, among=answered)
            if len(ids) or len(absent.ids):
                yield _attendance(name, kinds.UNMEASURED, ids, absent, UNMEASURED, patience, measure)


def _values(night: Night, measure: str | None) -> Values:
    if measure is not None:
        return night.measures.get(measure) or Values(night.ids[:0], np.zeros(0))
    is_scored = night.scored > 0
    return Values(night.ids[is_scored], night.passed[is_scored] / night.scored[is_scored])


def _attendance(
    name: str,
    kind: kinds.Kind,
    present: Indexes,
    absent: Absent,
    smallest: float,
    patience: int,
    measure: str | None = None,
) -> Signal:
    """1 for each scenario that is there, and 0 for each that is overdue."""
    signal = Signal(
        name=name, kind=kind, ids=present, values=np.ones(len(present)), tests=(), measure=measure
    )
    if not len(absent.ids):
        return signal
    order = np.argsort(ids := np.concatenate((present, absent.ids)))
    weights = np.concatenate((np.zeros(len(present)), absent.unreplaced))[order]
    return replace(
        signal,
        ids=ids[order],
        values=(weights == 0) * 1.0,
        weights=weights,
        tests=[tests.of_absences],
        smallest=Smallest(smallest),
        patience=patience,
    )
