"""The stateless tests, each on a window whose answer can be worked out by hand."""

import numpy as np
import pytest
from pytest import approx

from evalcard.stats.falls.alarm import Evidence, Smallest
from evalcard.stats.falls.dating import onset_of_mean
from evalcard.stats.falls.figures import figure_alarms
from evalcard.stats.falls.groups import Drift, GroupTests, Labels, drift_in
from evalcard.stats.falls.limits import BUDGET, MEMORY
from evalcard.stats.falls.singles import SingleTests, nights_to_confirm
from evalcard.stats.falls.window import Window

SMALLEST = Smallest(0.02)


def window(values, trials=None):
    """A row a night."""
    values = np.array(values, dtype=float)[-MEMORY:]
    padded = np.vstack((np.full((MEMORY - len(values), values.shape[1]), np.nan), values))
    nights = np.where(np.isnan(padded), -1, np.arange(len(values) - MEMORY, len(values))[:, None])
    return Window(padded, nights, trials and (nights >= 0) * float(trials))


def group_falls(values, trials=None, labels=None, drift=1.0):
    tests = GroupTests(window(values, trials), labels, with_steady=bool(trials))
    return list(tests.falls(BUDGET / 2, SMALLEST, lambda *_: drift and Drift(drift, 27)))


@pytest.mark.parametrize(
    ("chance", "with_drift", "depth", "expected"),
    [
        (1e-4, 0, 0.2, True),
        (1e-4, 0, 0.05, False),
        (1e-9, 0, 0.019, None),
        (2e-3, 0, 0.2, False),
        (4e-3, 0, 0.2, None),
        (1e-6, 0.01, 0.2, False),
        (1e-6, 0.03, 0.2, None),
        (1e-4, None, 0.2, False),
        (1e-5, None, 0.2, True),
    ],
)
def test_a_fall_is_confirmed_only_if_it_is_unlikely_deep_and_large(chance, with_drift, depth, expected):
    assert Evidence(chance, with_drift, depth, scatter=0.03, smallest=0.02).confirms(1e-3) is expected


def test_a_few_steady_scenarios_are_found_among_coin_flips(rng):
    passed = np.hstack((np.ones((29, 30)), rng.integers(0, 2, (29, 300))))
    passed[28, :6] = 0
    [alarm] = group_falls(passed, 1)
    assert (alarm.group, alarm.is_sure, alarm.onset.first_bad, len(alarm.columns)) == ("steady", True, 28, 30)


def test_a_label_is_named_only_if_it_fell_apart_from_the_rest(rng):
    labels = Labels([f"topic={n}" for n in range(5)], np.arange(150) // 30 == np.arange(5)[:, None])
    for fallen, expected in ((30, ["topic=0"]), (150, ["all"])):
        scores = rng.normal(0.8, 0.1, (29, 150))
        scores[28, :fallen] -= 0.2
        assert [alarm.group for alarm in group_falls(scores, labels=labels)] == expected


@pytest.mark.parametrize(("drift", "expected"), [(1.0, [True]), (6.0, [False]), (30.0, [])])
def test_the_more_a_suite_drifts_the_less_a_fall_means(rng, drift, expected):
    scores = rng.normal(0.8, 0.1, (29, 100))
    scores[28] += 0.735 - scores[28].mean()
    assert [alarm.is_sure for alarm in group_falls(scores, drift=drift)] == expected


def test_drift_is_how_much_scenarios_move_together_and_one_wild_night_is_none(rng):
    def ratio(moves):
        return drift_in(np.stack((moves.sum(axis=1) ** 2, (moves**2).sum(axis=1)), axis=1)).ratio

    own = rng.normal(size=(60, 100))
    assert ratio(own + 5 * (np.arange(60) == 9)[:, None]) < 1.4
    assert ratio(own + 0.3 * rng.normal(size=(60, 1))) == approx(9, rel=0.4)
    assert drift_in(np.ones((5, 2))) is None


def test_a_step_is_dated_and_told_from_a_slide(rng):
    noise, nights = rng.normal(0, 0.1, (40, 100)), np.arange(40)[:, None]
    step = noise - 0.1 * (nights >= 37) - 0.02 * (nights == 36)
    assert onset_of_mean(window(step), 0.01) == (37, 37, 37, False)
    slide = onset_of_mean(window(noise - 0.005 * np.maximum(nights - 24, 0)), 0.01)
    assert slide.is_slow
    assert slide.earliest <= 25 <= slide.latest


@pytest.mark.parametrize(("tonight", "expected"), [(0.5, [True]), (0.79, []), (0.95, [])])
def test_one_figure_a_night(rng, tonight, expected):
    values = [*rng.normal(0.8, 0.01, (14, 1)), [tonight]]
    assert [alarm.is_sure for alarm in figure_alarms(window(values), BUDGET, SMALLEST)] == expected


@pytest.mark.parametrize("trials", [1, 2, 3, 5, 10**6])
@pytest.mark.parametrize(("scenarios", "earlier"), [(6, 2), (50, 7), (20, 28), (200, 28), (200, 90)])
def test_nights_to_confirm_is_what_happens(trials, scenarios, earlier):
    def is_named(misses):
        tests = SingleTests(window([[1]] * earlier + [[0]] * misses, trials), SMALLEST, scenarios)
        return any(alarm.is_sure and is_fall for alarm, is_fall in tests.changes(np.zeros(1, dtype=bool)))

    assert nights_to_confirm(trials, scenarios, earlier) == next(filter(is_named, range(1, 29)), None)
