import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom, t

from evalcard.stats.group_test import lower_tail, student_tail


@pytest.mark.parametrize("tonight", [4, 7, 10])
def test_the_tail_of_rare_misses_is_near_the_binomial_one_and_never_bolder(tonight):
    # Each of 30 scenarios missed once in 29 nights, so tonight's misses are binomial.
    window = np.ones((29, 30))
    window[[28] * tonight + [0] * (30 - tonight), np.arange(30)] = 0
    assert 1 <= lower_tail(window[:-1], window[-1:]) / binom.sf(tonight - 1, 30, 1 / 29) <= 1.4


def test_the_tail_of_scores_agrees_with_shuffling_the_nights(rng):
    window = rng.beta(5, 2, (15, 40))
    window[-1] -= (window[-1] - window.mean(axis=0)).mean() + 0.055
    sums = window[rng.integers(0, 15, (100_000, 40)), np.arange(40)].sum(axis=1)
    assert lower_tail(window[:-1], window[-1:]) == approx((sums <= window[-1].sum()).mean(), rel=0.1)


def test_scenarios_that_never_moved_or_lack_tonight_say_nothing():
    assert lower_tail(np.array([[0.1, 1], [0.1, 0]]), np.array([[0.1, np.nan]])) == 1


@pytest.mark.parametrize("nights", [2, 7, 24])
def test_several_nights_are_never_bolder_than_shuffling(rng, nights):
    window = rng.beta(5, 2, (30, 20))
    window[-nights:] -= 0.1 / min(nights, 30 - nights) ** 0.5
    shuffled = rng.permuted(np.broadcast_to(window, (20_000, 30, 20)), axis=1)[:, -nights:].sum(axis=(1, 2))
    exact = (shuffled <= window[-nights:].sum()).mean()
    assert 0.8 * exact <= lower_tail(window[:-nights], window[-nights:]) <= exact**0.6 + 1e-3


@pytest.mark.parametrize("freedom", [5, 12, 60])
@pytest.mark.parametrize("statistic", [-4, -2, 1])
def test_students_tail_is_near_scipys(statistic, freedom):
    assert student_tail(statistic, freedom) == approx(t.cdf(statistic, freedom), rel=0.08)
