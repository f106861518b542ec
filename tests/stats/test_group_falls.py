import numpy as np
import pytest
from evalcard.stats.falls.nights import Measure, Slices
from evalcard.stats.falls.scenarios import follow_scenarios

from evalcard.stats.falls.groups import follow_groups
from tests.stats.simulation import mix, nights_of


def falls(nights):
    return follow_groups(nights, follow_scenarios(nights))[0]


def told(nights):
    return [
        (fall.kind, fall.first_bad, fall.confirmed, fall.ended)
        for fall in falls(nights)
        if fall.confirmed is not None
    ]


def level(*passes, **fields):
    """Forty scenarios of ten trials, alike each night: too small a move to name any of them."""
    return nights_of([[count] * 40 for count in passes], 10, **fields)


def scored(values, direction=1):
    return nights_of(np.ones_like(values), 1, Measure("faithfulness", values, direction))


def test_a_broad_fall_is_announced_once_and_stands_until_it_is_back():
    assert told(level(*[6] * 7, *[5] * 60)) == [("suite", 7, 7, None)]
    assert told(level(*[6] * 7, *[5] * 60, 6, 6)) == [("suite", 7, 7, 67)]


def test_a_rise_becomes_the_bar():
    assert told(level(*[5] * 7, *[6] * 20)) == []
    assert told(level(*[5] * 7, *[6] * 8, 5)) == [("suite", 15, 15, None)]


def test_an_accepted_level_is_protected_in_its_turn():
    first, second = falls(level(*[6] * 9, *[5] * 5, 4, accepted=frozenset({9})))
    assert (first.accepted, second.confirmed, second.before) == (9, 14, 0.5)


def test_a_fall_that_a_suite_often_has_is_soon_no_news():
    assert [night for _, night, *_ in told(level(*[7, 5] * 20)) if night > 3] == []


def test_one_wild_night_does_not_blunt_the_test():
    assert told(level(*[6] * 3, 3, *[6] * 12, 5))[-1] == ("suite", 16, 16, None)


def test_a_few_steady_scenarios_are_found_among_coin_flips(rng):
    passed = np.hstack((np.ones((29, 30)), rng.integers(0, 2, (29, 300))))
    passed[28, :6] = 0
    [fall] = [each for each in falls(nights_of(passed, 1)) if each.confirmed == 28]
    assert (sorted(fall.columns), fall.expected_misses) == (list(range(6)), 0)


def test_a_slice_is_named_and_not_the_suite(rng):
    chances = np.full((29, 150), 0.9)
    chances[28, :30] = 0.3
    slices = Slices([f"topic={n}" for n in range(5)], np.arange(150) // 30, np.arange(150))
    nights = nights_of(rng.binomial(1, chances), 1, slices=dict.fromkeys(range(29), slices))
    assert [(fall.kind, fall.label) for fall in falls(nights) if fall.confirmed] == [("label", "topic=0")]


@pytest.mark.parametrize(
    ("direction", "move", "expected"),
    [(1, -0.1, [28]), (1, 0.1, []), (-1, 0.1, [28]), (-1, -0.1, []), (0, 0.1, [None]), (0, -0.1, [None])],
)
def test_a_metric_falls_only_in_its_bad_direction(rng, direction, move, expected):
    values = rng.normal(0.7, 0.1, (29, 100))
    values[28] += move
    assert [fall.confirmed for fall in falls(scored(values, direction)) if fall.stands] == expected


def test_a_slow_decline_stands_after_it_has_left_the_window(rng):
    lost = np.clip(np.arange(120) - 28, 0, 30) * 0.002
    found = falls(scored(rng.normal(0.8, 0.1, (120, 100)) - lost[:, None]))
    first = next(fall for fall in found if fall.confirmed)
    assert first.stands
    assert 28 < first.first_bad <= first.confirmed < 50


@pytest.mark.parametrize(("trials", "drift"), [(1, 0), (5, 0), (5, 0.5), (10**6, 0)])
def test_unchanged_nights_seldom_alert(rng, trials, drift):
    chances = mix(rng)
    odds = chances / (1 - chances) * np.exp(rng.normal(0, drift, (400, 1)))
    assert len(told(nights_of(rng.binomial(trials, odds / (1 + odds)), trials))) <= (16 if drift else 6)


@pytest.mark.parametrize("trials", [1, 5])
def test_an_announcement_never_depends_on_later_nights(rng, trials):
    chances = np.tile(mix(rng, 40), (50, 1))
    chances[20:32, :8] = 0
    chances[42:] *= 0.5
    scored = trials * (rng.random(chances.shape) > 0.05)
    passed = rng.binomial(scored, chances)

    def announced(end):
        nights = nights_of(passed[:end], scored[:end])
        found = [*falls(nights), *follow_scenarios(nights).falls]
        return {(fall.confirmed, fall.kind, fall.first_bad) for fall in found if fall.confirmed is not None}

    whole = announced(50)
    assert {20, 42} <= {night for night, *_ in whole}
    for end in range(1, 50, 5):
        assert announced(end) == {each for each in whole if each[0] < end}
