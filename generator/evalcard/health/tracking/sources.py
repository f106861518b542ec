"""Turn each run into the signals that the tracker follows, and choose the tests of each."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import inf, log
from statistics import median
from typing import NamedTuple

import numpy as np

from evalcard.health import kinds
from evalcard.health.tracking import detectors
from evalcard.health.tracking.attendance import Absent, Attendance
from evalcard.health.tracking.past import Slots
from evalcard.health.tracking.signal import Signal, Swap
from evalcard.history.records import RunSummary
from evalcard.history.signals import Night, Values, repeats_passes
from evalcard.history.suite import Suite
from evalcard.model.notes import COVERAGE
from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.alarm import Smallest
from evalcard.stats.falls.limits import (
    BUDGET,
    LATENCY_PATIENCE,
    LONGEST_SPAN,
    MANY_LOST,
    PATIENCE,
    SETTLED_AFTER,
    SIDE_BUDGET,
    SMALLEST_SLICE,
    SPENDING_RISE,
    UNMEASURED,
)
from evalcard.stats.falls.window import Indexes, Mask
from evalcard.warehouse.extra_runs import BEFORE_NEXT_NIGHT

PASSES = "pass_rate"
WHOLE_RUN = np.array([-1])
"""The one id of a figure of the whole run."""


class _Budgets(NamedTuple):
    """The chance of a false alert that each signal of a kind is allowed."""

    passes: float
    directed: float
    undirected: float


class Sources:
    """Makes signals from runs. It remembers the expected scenarios, labels, score ranges and reference run."""

    def __init__(self, suite: Suite, slots: Slots) -> None:
        self._suite, self._settings = suite, suite.settings
        self._attendance: dict[str, Attendance] = defaultdict(partial(Attendance, slots))
        self._directed: dict[str | None, None] = {}
        self._directed_own: dict[str, None] = {}
        self._informative: set[str] = set()
        self._ranges: dict[str, deque[float]] = defaultdict(partial(deque, maxlen=SETTLED_AFTER))
        self._swaps: deque[Swap | None] = deque(maxlen=LONGEST_SPAN)
        self._last: Night | None = None
        self._last_full: Night | None = None
        self._last_swap: Swap | None = None
        self._counted = 0
        self._subsets: dict[bytes, int] = {}
        """By their scenarios, how many runs had counted when each extra run was first seen."""
        self._has_lost_detail = False
        self._reference: tuple[Night, int] | None = None
        self._pins = deque(suite.pinned)

    def signals(self, night: Night, number: int, *, is_last: bool, is_proposed: bool) -> list[Signal]:
        """Return the run's signals. With `is_last`, their tests also find the scenarios worth rerunning."""
        run, full = night.run, self._last_full
        is_extra = run.is_extra or (self._is_small_newcomer(night) and not is_proposed)
        self._counted += not is_extra
        self._has_lost_detail |= run.has_lost_detail
        # A subset that also ran on an earlier day is a job of its own, such as a smoke test.
        if is_extra and self._subsets.setdefault(night.ids.tobytes(), self._counted) == self._counted:
            return []
        is_known = self._attendance[COVERAGE].is_known(night.ids)
        is_whole = run.status != "partial" and not is_extra
        is_full = is_whole or (run.is_whole and not is_extra and not self._is_small(night))
        turnover = self._note_turnover(night, is_known) if is_full else None
        self._follow_pins(night, number)
        answers = list(self._of_answers(night, turnover, wants_suspects=is_last))
        is_all_new = bool(is_known.sum() <= MANY_LOST * (len(full.ids) if full else 0))
        # Archived totals cannot tell a fall from new questions. The state on their lines says which it was.
        is_all_new &= not (self._has_lost_detail and run.archived_verdict and full is None)
        found = [*answers, *self._of_cost(night)]
        found += self._of_whole_run(night, answers, is_all_new=is_all_new) if is_whole else ()
        found += self._of_own_metrics(night, self._budgets(night)) if is_whole else ()
        # Totals do not say which scenarios ran, but a run of only metrics shows that none did.
        if (len(night.ids) or run.grain == "metrics") and not is_extra:
            found += self._of_coverage(night, 1 if is_whole or is_proposed else PATIENCE)
        if len(night.ids):
            self._last, self._last_full = night, night if is_full else full
        return found

    def accept(self, night: Night, number: int, signal: str | None) -> None:
        """Make this night the new baseline for expected scenarios and the reference, in one signal or in all."""
        for name, attendance in self._attendance.items():
            if signal in (None, name):
                attendance.forget_absent()
        if signal in (None, PASSES, *night.measures):
            self._last_swap = None
            self._reference = self._reference and (night, number + 1)

    @property
    def reference(self) -> RunSummary | None:
        return self._reference[0].run if self._reference else None

    def _is_small(self, night: Night) -> bool:
        return self._last_full is not None and len(night.ids) < self._settings.min_coverage * len(
            self._last_full.ids
        )

    def _is_small_newcomer(self, night: Night) -> bool:
        """Whether the run would be an extra one of the candidate that it may replace."""
        if (full := self._last_full) is None or full.run.candidate == night.run.candidate:
            return False
        return night.run.run_at - full.run.run_at < BEFORE_NEXT_NIGHT and self._is_small(night)

    def _note_turnover(self, night: Night, is_known: Mask) -> Swap | None:
        last, turnover, swap = self._last_full, None, None
        if (
            last
            and last.ids.tobytes() != night.ids.tobytes()
            and len(leavers := np.setdiff1d(last.ids, night.ids))
        ):
            turnover = Swap(np.setdiff1d(night.ids, last.ids), leavers)
            # Scenarios that ran for one night have no record, so those that they replaced stand in for them.
            if self._last_swap and np.isin(leavers, self._last_swap.arrivals).any():
                leavers = np.union1d(np.setdiff1d(leavers, self._last_swap.arrivals), self._last_swap.leavers)
            swap = None if is_known.all() else Swap(night.ids[~is_known], leavers)
        self._swaps.append(swap)
        self._last_swap = swap
        return turnover

    def _follow_pins(self, night: Night, number: int) -> None:
        """Update the reference run. It applies to later runs of its own track and of the configured candidate."""
        while self._pins and self._pins[0].run_id <= night.run.run_id:
            if (pinned := self._pins.popleft()) is night.run:
                self._reference = night, number + 1
            elif night.run.is_configured and not (self._reference and self._reference[0].run.is_configured):
                self._reference = self._suite.signals.night(pinned), number

    def _of_answers(self, night: Night, turnover: Swap | None, *, wants_suspects: bool) -> Iterator[Signal]:
        config, suite = self._suite.config, self._suite.name
        directions: dict[str | None, int] = {None: 1} if night.scored.any() else {}
        directions |= {name: config.direction(suite, name) for name in night.measures}
        # Once a metric has differed from the passes, a night on which it matches them is chance.
        self._informative.update(
            name
            for name in night.measures
            if name not in self._informative and not repeats_passes(night, name)
        )
        tested = {name: way for name, way in directions.items() if name is None or name in self._informative}
        directed = [name for name, way in tested.items() if way]
        self._directed |= dict.fromkeys(directed)
        budgets = self._budgets(night)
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
                is_gated=night.is_counted[places],
                reruns=night.reruns.get(name, {}),
                turnover=turnover,
            )
            if name in directed:
                signal.budget = budgets.directed if name else budgets.passes
                signal.tests = [
                    detectors.of_collapses if name else detectors.of_counts,
                    detectors.of_groups,
                    detectors.of_replacements,
                    detectors.of_reference,
                ]
                if name and (wants_suspects or signal.reruns):
                    signal.tests.append(detectors.of_tonights_collapses)
                # Tonight's labels may follow from tonight's outcomes.
                signal.labels = self._last.labels if self._last else {}
                signal.swaps = list(filter(None, self._swaps))
                signal.reference = self._pinned(night, name, sign)
            elif name in tested:
                signal.budget, signal.tests = budgets.undirected, [detectors.of_groups]
            yield signal

    def _budgets(self, night: Night) -> _Budgets:
        """Split the false-alert budget: half to passes, and the rest among the measures of known direction."""
        names = [*(name for name in night.measures if name in self._informative), *night.run.own_metrics]
        directed = sum(bool(self._suite.config.direction(self._suite.name, name)) for name in names)
        share = BUDGET / (2 if directed and night.scored.any() else 1)
        return _Budgets(share, share / max(directed, 1), SIDE_BUDGET / max(len(names) - directed, 1))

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
        """Yield the whole run's figures. They are always recorded, but tested only where its scenarios cannot be."""
        run = night.run
        figure = partial(Signal, ids=WHOLE_RUN, run_size=run.size, tests=[detectors.of_figure])
        if run.scored:
            yield figure(
                name=f"{PASSES} of the run",
                kind=kinds.SUITE,
                values=np.array([run.passed / run.scored]),
                trials=np.array([float(run.scored)]),
                budget=BUDGET / 2,
                smallest=Smallest(self._settings.smallest_change),
                tests=[detectors.of_figure]
                if is_all_new or not (len(night.ids) or run.has_lost_detail)
                else (),
            )
        for each in (each for each in answers if each.measure and each.tests):
            is_tested = is_all_new or len(each.ids) < SMALLEST_SLICE
            yield figure(
                name=f"{each.name} of the run",
                kind=each.kind,
                values=each.values.mean(keepdims=True),
                tests=[detectors.of_figure] if is_tested else (),
                budget=each.budget,
                smallest=each.smallest,
                sign=each.sign,
                measure=each.measure,
                is_directed=each.is_directed,
            )
        yield from self._of_latency(night)

    def _of_own_metrics(self, night: Night, budgets: _Budgets) -> Iterator[Signal]:
        """Each metric of the whole run, and whether those of known direction are still recorded."""
        run, config = night.run, self._suite.config
        for name, value in run.own_metrics.items():
            if direction := config.direction(run.suite, name):
                self._directed_own[name] = None
            sign, scale = direction or 1, self._scale(_own(name), np.array([value]))
            yield Signal(
                name=_own(name),
                kind=kinds.SCORE if name == "score" else kinds.METRIC,
                ids=WHOLE_RUN,
                run_size=run.size,
                values=np.array([sign * value]),
                tests=[detectors.of_figure, detectors.of_early_figure],
                # At most half, as for a run's pass rate: Student's t is optimistic about a skewed figure.
                budget=min(budgets.directed, BUDGET / 2) if direction else budgets.undirected,
                smallest=Smallest(config.smallest_change(run.suite, name, scale)),
                sign=sign,
                measure=name,
                is_own=True,
                is_directed=bool(direction),
            )
        for name in self._directed_own:
            key, ids = f"{COVERAGE} of {_own(name)}", WHOLE_RUN[: name in run.own_metrics]
            if key not in self._attendance:
                self._attendance[key] = Attendance(Slots(WHOLE_RUN))
            absent = self._attendance[key].see(ids)
            for signal in _attendance(key, kinds.UNRECORDED, ids, absent, UNMEASURED, 1, name):
                yield replace(signal, run_size=0, is_own=True)

    def _of_latency(self, night: Night) -> Iterator[Signal]:
        """Yield the run's p95 latency. For tallies, which hold only medians, it is the p95 of those."""
        run, last = night.run, self._last_full
        medians = night.latency[~np.isnan(night.latency)] if run.p95_ms is None else ()
        if not (p95 := float(np.quantile(medians, 0.95)) if len(medians) else run.p95_ms):
            return
        is_broad = (
            last and run.p50_ms and last.run.p50_ms and run.p50_ms >= (1 + SPENDING_RISE) * last.run.p50_ms
        )
        is_over_budget = p95 > (self._settings.latency_budget_ms or inf)
        yield Signal(
            name="p95_ms",
            kind=kinds.LATENCY,
            ids=WHOLE_RUN,
            run_size=run.size,
            values=np.array([-log(p95)]),
            sign=-1,
            is_logged=True,
            tests=[detectors.of_figure],
            budget=SIDE_BUDGET,
            smallest=Smallest(log(1 + (self._settings.smallest_change if is_over_budget else SPENDING_RISE))),
            patience=1 if is_broad or is_over_budget else LATENCY_PATIENCE,
        )

    def _of_cost(self, night: Night) -> Iterator[Signal]:
        if (known := ~np.isnan(night.cost)).any():
            yield Signal(
                name="cost_usd",
                kind=kinds.COST,
                ids=night.ids[known],
                values=-night.cost[known],
                tests=[detectors.of_groups],
                budget=SIDE_BUDGET,
                smallest=Smallest(share=SPENDING_RISE),
                sign=-1,
            )

    def _of_coverage(self, night: Night, patience: int) -> Iterator[Signal]:
        for name, among, is_good, nights in (
            ("answered", ~night.is_skipped, ~night.is_erroring, PATIENCE),
            ("counted", ~night.is_erroring, night.is_counted, patience),
        ):
            if len(values := is_good[among].astype(float)):
                yield Signal(
                    name=name,
                    kind=kinds.LOST,
                    ids=night.ids[among],
                    values=values,
                    trials=np.ones(len(values)),
                    tests=()
                    if values.all()
                    else [detectors.of_lapses, detectors.of_counts, detectors.of_groups],
                    budget=SIDE_BUDGET,
                    smallest=Smallest(self._settings.smallest_change),
                    patience=nights,
                )
        if not night.run.is_whole:
            return
        absent = self._attendance[COVERAGE].see(night.ids)
        yield from _attendance(COVERAGE, kinds.LOST, night.ids, absent, MANY_LOST, patience)
        answered = night.ids[night.is_answered]
        for measure in self._directed:
            name, ids = f"{COVERAGE} of {measure or PASSES}", _values(night, measure).ids
            absent = self._attendance[name].see(ids, among=answered)
            yield from _attendance(name, kinds.UNMEASURED, ids, absent, UNMEASURED, patience, measure)


def _own(metric: str) -> str:
    """The signal name of a run's own metric, prefixed to keep it apart from the trials' mean of that name."""
    return f"metrics.{metric}"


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
) -> Iterator[Signal]:
    """Yield a coverage signal: 1 for each scenario that is present, and 0 for each that is overdue."""
    signal = Signal(
        name=name, kind=kind, ids=present, values=np.ones(len(present)), tests=(), measure=measure
    )
    if not len(absent.ids):
        yield from [signal] if len(present) else []
        return
    order = np.argsort(ids := np.concatenate((present, absent.ids)))
    weights = np.concatenate((np.zeros(len(present)), absent.unreplaced))[order]
    yield replace(
        signal,
        ids=ids[order],
        values=(weights == 0) * 1.0,
        weights=weights,
        tests=[detectors.of_absences],
        smallest=Smallest(smallest),
        patience=patience,
    )
