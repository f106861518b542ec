"""Estimate how far two periods' means differ through noise and drift, which moves every scenario together."""

from math import expm1, sqrt
from statistics import median
from typing import NamedTuple

import numpy as np

from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.window import Indexes
from evalcard.stats.group_test import MEDIAN_SQUARE, student_tail
from evalcard.stats.rates import Z

# Drift that lasts for days shows between stretches of runs, and not between neighbouring runs.
_STRETCH_RUNS, _MOST_STRETCHES = 6, 6
# A short period cannot show how long drift lasts. We allow for the worse of these correlations between runs.
_PERSISTENCES = (0, 0.75)
# A median of so few steps is about as sure as a variance with this many degrees of freedom.
_FREEDOM = 4
# Drift hardly ever gives a lasting step of this many times the noise between neighbouring runs.
_SHARP, _SHORTEST_LEVEL = 5, 2
_T = sqrt(_FREEDOM * expm1(Z**2 / (_FREEDOM - 0.5)))


class Cells(NamedTuple):
    """One value for each run and scenario. Runs are numbered in order of time."""

    runs: Indexes
    scenarios: Indexes
    values: Floats


class PeriodNoise(NamedTuple):
    error: float
    """The standard error of the difference between the two means; 0 if no scenario varied between runs."""

    def p(self, difference: float) -> float:
        return 2 * student_tail(-abs(difference) / self.error, _FREEDOM) if self.error > 1e-12 else 0

    @property
    def margin(self) -> float:
        """Half of the 95% interval."""
        return _T * self.error


def drift(first: Cells, second: Cells) -> PeriodNoise:
    """Estimate the standard error from each scenario's noise, plus the drift between stretches of runs.

    A real fall within a period is not drift, so a sharp step is taken out first, and of the rest the median is used.
    """
    periods = [_period(first), _period(second)]
    if not (repeats := sum(each.repeats for each in periods)):
        return PeriodNoise(0)
    noise = sum(each.squares for each in periods) / repeats

    def by_drift(persistence: float) -> float:
        variances = [
            (step**2 / MEDIAN_SQUARE - noise * weight)
            / (4 * (_of_mean(each.stretch_runs, persistence) - _of_mean(2 * each.stretch_runs, persistence)))
            for each in periods
            for step, weight in each.steps
        ]
        return median(variances) * sum(_of_mean(each.runs, persistence) for each in periods)

    return PeriodNoise(
        sqrt(noise * sum(each.weight for each in periods) + max(0, *map(by_drift, _PERSISTENCES)))
    )


class _Period(NamedTuple):
    """The sums of one period. Each weight is a variance, in units of one cell's."""

    runs: int
    stretch_runs: float
    squares: float
    """The cells' sum of squares about their scenario's mean, with `repeats` degrees of freedom."""
    repeats: int
    weight: float
    """The weight of the period's mean."""
    steps: list[tuple[float, float]]
    """From each stretch's mean to the next, with its weight."""


def _period(cells: Cells) -> _Period:
    runs, scenarios = (np.unique(each, return_inverse=True)[1] for each in cells[:2])
    count, seen = int(runs.max()) + 1, np.bincount(scenarios)
    residuals = _about_means(cells.values, scenarios)
    per_run = np.bincount(runs)
    least_noise = float(np.std(residuals)) / sqrt(per_run.mean())
    levels = _levels(np.bincount(runs, residuals) / per_run, least_noise)
    groups = np.unique(scenarios * count + levels[runs], return_inverse=True)[1]
    residuals = _about_means(cells.values, groups)
    stretches = min(count, max(2, count // _STRETCH_RUNS), _MOST_STRETCHES)
    sizes = np.bincount(stretch := runs * stretches // count)
    steps = np.diff(np.bincount(stretch, residuals) / sizes), 1 / sizes[1:] + 1 / sizes[:-1]
    return _Period(
        runs=count,
        stretch_runs=count / stretches,
        squares=float(np.sum(residuals**2)),
        repeats=len(residuals) - int(groups.max()) - 1,
        weight=float(np.mean(1 / seen)) / len(seen),
        steps=list(zip(*(each.tolist() for each in steps), strict=True)),
    )


def _about_means(values: Floats, groups: Indexes) -> Floats:
    return values - (np.bincount(groups, values) / np.bincount(groups))[groups]


def _levels(means: Floats, least_noise: float) -> Indexes:
    """Number each run by the first run of its level, splitting at every sharp step by binary segmentation."""
    if (count := len(means)) < 2 * _SHORTEST_LEVEL:
        return np.zeros(count, dtype=np.intp)
    noise = max(least_noise, sqrt(float(np.median(np.diff(means) ** 2)) / MEDIAN_SQUARE / 2))
    before = np.arange(_SHORTEST_LEVEL, count - _SHORTEST_LEVEL + 1)
    sums = np.cumsum(means)[before - 1]
    gaps = np.abs(sums / before - (means.sum() - sums) / (count - before))
    best = int(np.argmax(gaps * np.sqrt(before * (count - before))))
    if gaps[best] <= _SHARP * noise:
        return np.zeros(count, dtype=np.intp)
    split = int(before[best])
    return np.concatenate((_levels(means[:split], least_noise), split + _levels(means[split:], least_noise)))


def _of_mean(runs: float, kept: float) -> float:
    """The variance of the mean of so many runs, under drift of variance 1 that keeps this share from run to run."""
    return float((1 + kept) / (1 - kept) / runs - 2 * kept * (1 - kept**runs) / (runs * (1 - kept)) ** 2)
