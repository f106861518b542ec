"""Rank a suite's candidates by quality and by cost, over the runs since each last changed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evalcard.health.project import SuiteHealth
from evalcard.history.changes import changed_settings, routine_settings, scenario_changes
from evalcard.history.compare import Comparison, adjusted, compare, measured, newest_scored
from evalcard.history.pools import PASSES, Pool, pooled
from evalcard.history.records import RunSummary
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.stats.falls.alarm import EPSILON
from evalcard.stats.paired import ALPHA


class Standings(NamedTuple):
    baseline: Pool
    comparisons: list[Comparison]
    """The best first."""
    pools: list[Pool]
    """Each candidate's runs since its own last change."""


class TradeOff(NamedTuple):
    pool: Pool
    price: float
    rate: float
    """The pass rate over the trials of the scenarios that every candidate took."""
    beaten_by: Pool | None
    """One that is clearly better, and costs no more."""


def standings(found: SuiteHealth) -> Standings | None:
    """Compare every other candidate with the baseline; None if the baseline has no scored run."""
    suite = found.suite
    home = found.home and found.home.track.last_answered
    if (name := suite.settings.baseline or (home and home.candidate)) not in newest_scored(suite):
        return None
    stretches = {each: _since_last_change(found, each) for each in suite.tracks}

    def pool_of(runs: Sequence[RunSummary]) -> Pool:
        return replace(pooled(suite, runs), is_down=runs[-1].has_widespread_errors)

    pools = {each: pool_of(runs) for each, runs in stretches.items()}

    def beside(own: str, other: str) -> Pool:
        """Pool a candidate's runs since the other last changed, or all of them if it has none that recent."""
        start = stretches[other][0].run_at - SAME_NIGHT / 2
        later = [run for run in stretches[own] if run.run_at >= start]
        is_cut = len(later) < len(stretches[own]) and not set(later).isdisjoint(pools[own].runs)
        return pool_of(later) if is_cut else pools[own]

    assert name
    comparisons = adjusted(
        [compare(beside(name, each), beside(each, name)) for each in pools if each != name]
    )
    comparisons.sort(
        key=lambda each: (each.after.has_widespread_errors, -each.test.difference if each.test else 2)
    )
    return Standings(pools[name], comparisons, list(pools.values()))


def _since_last_change(found: SuiteHealth, candidate: str) -> list[RunSummary]:
    """The candidate's runs since its last new model, param or set of questions, or an incident's last start or end."""
    runs = [run for run in found.suite.by_candidate[candidate] if run.evidence]
    answered = [run for run in runs if not run.is_outage]
    routine = routine_settings(answered)
    starts = [
        run.run_at
        for before, run in pairwise(answered)
        if any(each.name not in routine for each in changed_settings(before, run))
        or scenario_changes(found.suite, before, run).redefined > run.size / 2
    ]
    for incident in found.tracks[candidate].incidents:
        if incident.ending != "withdrawn" and incident.lead.kind.topic != "coverage":
            ended = incident.ended_on if incident.ending == "recovered" else None
            starts.append((ended or incident.first_bad).run_at)
    start = max(starts, default=runs[0].run_at)
    return [run for run in runs if run.run_at >= start]


def trade_offs(pools: Sequence[Pool], price: Callable[[Pool], float | None]) -> tuple[list[TradeOff], int]:
    """The price and pass rate of each candidate with a complete run, and the number of scenarios that they all share."""
    priced = [(pool, value) for pool in pools if is_whole(pool) and (value := price(pool)) is not None]
    sums = [pool.sample(PASSES).sums() for pool, _ in priced]
    if len(priced) < 2 or not len(shared := reduce(np.intersect1d, (each[0] for each in sums))):
        return [], 0
    rates = [fmean((passed / scored)[np.isin(scenarios, shared)]) for scenarios, passed, scored in sums]
    points = [TradeOff(pool, value, rate, None) for (pool, value), rate in zip(priced, rates, strict=True)]

    def beaten_by(own: TradeOff) -> Pool | None:
        rivals = (each for each in points if each.price <= own.price * (1 + EPSILON) and each.rate > own.rate)
        if best := max(rivals, key=lambda each: each.rate, default=None):
            found = measured(own.pool, best.pool, PASSES)
            return best.pool if found and found.gain > 0 and found.p * (len(points) - 1) <= ALPHA else None
        return None

    return [each._replace(beaten_by=beaten_by(each)) for each in points], len(shared)


def is_whole(pool: Pool) -> bool:
    return not pool.has_widespread_errors and any(run.status != "partial" and run.size for run in pool.runs)
