import numpy as np
import pytest
from evalcard.stats.falls.naming import nights_to_confirm
from evalcard.stats.falls.scenarios import follow_scenarios

from tests.stats.simulation import nights_of


def among_solid(passes, trials, scenarios=50):
    """Scenario 0 has `passes`, with None for a night that it skipped; the rest pass every trial."""
    passed = np.full((len(passes), scenarios), trials)
    scored = passed.copy()
    passed[:, 0] = [count or 0 for count in passes]
    scored[:, 0] = [0 if count is None else trials for count in passes]
    return nights_of(passed, scored)


def breaks(nights):
    """Each as its first bad night, the night that confirmed it and the night that ended it."""
    falls = follow_scenarios(nights).falls
    return [(fall.first_bad, fall.confirmed, fall.ended) for fall in falls if fall.confirmed is not None]


@pytest.mark.parametrize(("trials", "named_on"), [(1, 31), (3, 28), (5, 28), (10**6, 28)])
def test_a_break_is_announced_once_and_then_stands(trials, named_on):
    assert breaks(among_solid([trials] * 28 + [0] * 100, trials)) == [(28, named_on, None)]


def test_a_break_that_deepens_is_not_announced_again():
    assert breaks(among_solid([5] * 28 + [2, 3] * 10 + [0] * 20, 5)) == [(28, 28, None)]


@pytest.mark.parametrize(
    ("trials", "bad", "good"), [(5, 1, 1), (3, 1, 3), (1, 4, 5), (5, 90, 1), (3, 90, 1), (1, 90, 3)]
)
def test_recovery_after_the_shortest_break_and_a_long_one(trials, bad, good):
    [(first_bad, _, ended)] = breaks(among_solid([trials] * 28 + [0] * bad + [trials] * 20, trials))
    assert (first_bad, ended) == (28, 27 + bad + good)


def test_one_miss_of_a_single_trial_is_no_break():
    assert breaks(among_solid([1] * 28 + [0] + [1] * 20, 1)) == []


def test_two_misses_after_a_clean_record_are_a_suspicion():
    story = follow_scenarios(among_solid([1] * 28 + [0, 0], 1))
    assert [(fall.first_bad, fall.confirmed) for fall in story.falls] == [(28, None)]
    assert story.suspects == [0]


def test_nights_that_a_broken_scenario_skips_do_not_count():
    assert breaks(among_solid([3] * 28 + [0] + [None] * 70 + [3, None, 3, None, 3], 3)) == [(28, 28, 103)]


def test_a_partial_rise_leaves_the_break_standing():
    assert breaks(among_solid([5] * 28 + [0] * 28 + [3] * 10, 5)) == [(28, 28, None)]


def test_breaks_end_together_even_if_luck_puts_one_out_of_step():
    passed = np.ones((37, 20))
    passed[28:34, :12] = passed[27, 0] = passed[34, 1] = passed[34:, 2] = 0
    assert sorted(ended or 0 for *_, ended in breaks(nights_of(passed, 1))) == [0, *[34] * 10, 35]


def test_a_scenario_can_break_again():
    assert breaks(among_solid([5] * 28 + [0] * 3 + [5] * 10 + [0] * 3, 5)) == [(28, 28, 31), (41, 41, None)]


@pytest.mark.parametrize(("trials", "before", "after"), [(1, 1, 0.05), (5, 0.99, 0.3), (1000, 0.95, 0.88)])
def test_luck_seldom_ends_a_break(rng, trials, before, after):
    chances = np.repeat([[before] * 200, [after] * 200], [28, 40], axis=0)
    found = breaks(nights_of(rng.binomial(trials, chances), trials))
    assert len(found) >= 190
    assert sum(ended is not None for *_, ended in found) <= 6


@pytest.mark.parametrize("trials", [1, 3, 5])
def test_real_recoveries_are_all_found(rng, trials):
    chances = np.repeat([[0.99] * 100, [0.01] * 100, [0.99] * 100], [28, 8, 15], axis=0)
    found = breaks(nights_of(rng.binomial(trials, chances), trials))
    assert len(found) >= 95
    assert all(ended for *_, ended in found)


@pytest.mark.parametrize("trials", [1, 3, 5])
def test_flaky_scenarios_are_seldom_named_for_a_streak(rng, trials):
    assert len(breaks(nights_of(rng.binomial(trials, rng.uniform(0.2, 0.8, 500), (200, 500)), trials))) <= 4


def test_trials_that_fail_together_are_not_taken_for_breaks(rng):
    odds = 9 * np.exp(rng.normal(0, 2, (150, 50)))
    assert len(breaks(nights_of(rng.binomial(5, odds / (1 + odds)), 5))) <= 4


@pytest.mark.parametrize("trials", [1, 2, 3, 5])
@pytest.mark.parametrize(("scenarios", "earlier"), [(6, 2), (50, 7), (50, 28), (200, 60)])
def test_nights_to_confirm_is_what_happens(trials, scenarios, earlier):
    found = breaks(among_solid([trials] * earlier + [0] * 28, trials, scenarios))
    assert nights_to_confirm(trials, scenarios, earlier) == (found[0][1] + 1 - earlier if found else None)
