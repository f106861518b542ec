import numpy as np
from pytest import approx
from scipy.stats import binomtest, permutation_test

from evalcard.stats.paired import ALPHA, FEWEST_TO_TELL, holm, paired_test
from tests.stats.simulation import mix


def test_reference_values():
    single = paired_test([1] * 8 + [-1] + [0] * 41)
    assert (single.p, single.wins, single.losses, single.difference) == (0.0390625, 8, 1, 0.14)
    assert single.interval == approx((0.021179, 0.248052), abs=1e-6)
    graded = paired_test([0.4, 0.2, 0.6, -0.2, 0, 1])
    assert graded.p == 0.1875
    assert graded.interval == approx((-0.105032, 0.605032), abs=1e-6)


def test_p_matches_scipy(rng):
    for differences in rng.integers(-4, 6, (10, 9)):
        expected = permutation_test((differences,), np.sum, permutation_type="samples").pvalue
        assert paired_test((differences / 5).tolist()).p == approx(expected)
    assert paired_test([1] * 1600 + [-1] * 1450).p == approx(binomtest(1600, 3050).pvalue)


def test_too_few_differences_cannot_name_a_winner():
    assert paired_test([1] * (FEWEST_TO_TELL - 1)).p > ALPHA >= paired_test([1] * FEWEST_TO_TELL).p
    assert paired_test([0, 0]).p == 1


def test_equal_candidates_that_pass_different_scenarios_seldom_have_a_winner(rng):
    results = [
        paired_test((rng.binomial(5, rng.permutation(mix(rng))) - rng.binomial(5, mix(rng))) / 5)
        for _ in range(400)
    ]
    assert sum(result.p <= ALPHA for result in results) <= 28
    assert sum(result.interval.low <= 0 <= result.interval.high for result in results) >= 370


def test_a_ten_point_gap_is_found(rng):
    chances = mix(rng)
    results = [
        paired_test((rng.binomial(5, chances) - rng.binomial(5, 0.86 * chances)) / 5) for _ in range(200)
    ]
    assert sum(result.p <= ALPHA and result.difference > 0 for result in results) >= 160


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == approx([0.09, 0.04, 0.09, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]


def test_holm_keeps_a_real_winner_and_limits_false_ones(rng):
    families = [holm([0.001, *row]) for row in rng.random((1000, 5)).tolist()]
    assert all(family[0] <= ALPHA for family in families)
    assert sum(min(family[1:]) <= ALPHA for family in families) <= 70
