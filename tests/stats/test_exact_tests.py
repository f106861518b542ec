from itertools import product

import numpy as np
import pytest
from evalcard.stats.falls.naming import _WORTH_TESTING_Z
from evalcard.stats.falls.nights import ALPHA
from pytest import approx
from scipy.stats import false_discovery_control, hypergeom

from evalcard.stats.exact_tests import Tables, benjamini_hochberg, fisher_p


def tables(*rows):
    return Tables(*np.array(rows, dtype=float).T)


def test_reference_values():
    three = tables((3, 5, 34, 35), (1, 5, 20, 35), (5, 5, 35, 35))
    assert fisher_p(0, 5, 35, 35) == approx(1.519738e-6)
    assert three.moments()[1].sum() == approx(1.430288)
    assert benjamini_hochberg([0.001, 0.004, 0.03, 0.5]) == approx([0.004, 0.008, 0.04, 0.5])


@pytest.mark.parametrize(
    ("counts", "tolerance"),
    [
        ((0, 1, 28, 28), 1e-9),
        ((5, 5, 3, 9), 1e-9),
        ((4_400, 9_000, 126_000, 252_000), 1e-6),
        ((10**6 - 9, 10**6, 28 * 10**6 - 30, 28 * 10**6), 1e-6),
        # From here the normal curve stands in.
        ((9_830, 20_000, 280_000, 560_000), 0.01),
        ((996_850, 10**6, 27_916_000, 28 * 10**6), 0.06),
    ],
)
def test_fisher_matches_scipy(counts, tolerance):
    passed, scored, past_passed, past_scored = counts
    expected = hypergeom.cdf(passed, scored + past_scored, passed + past_passed, scored)
    assert fisher_p(*counts) == approx(expected, rel=tolerance)


def test_tallies_of_billions_need_no_table_of_that_size():
    assert fisher_p(0, 1e9, 28e9, 28e9) == 0
    assert fisher_p(5e8, 1e9, 14e9, 28e9) == approx(0.5, abs=1e-3)
    assert fisher_p(1e9 - 1, 1e9, 28e9, 28e9) == approx(1 / 29)
    assert fisher_p(0, 2000, 10**6 - 2000, 10**6) == approx(0, abs=1e-30)


def test_a_scenario_missing_on_one_side_or_never_varying_says_nothing():
    silent = [(0, 5, 0, 0), (0, 0, 35, 35), (5, 5, 35, 35), (0, 1, 0, 0)]
    assert {fisher_p(*counts) for counts in silent} == {1}


def test_benjamini_hochberg_matches_scipy_given_all_or_only_the_smallest(rng):
    p_values = [*rng.uniform(0, 1e-4, 5), *rng.uniform(0.05, 1, 45)]
    expected = false_discovery_control(p_values)
    assert benjamini_hochberg(p_values) == approx(expected)
    assert benjamini_hochberg(p_values[:5], tests=50) == approx(expected[:5])
    assert [p <= 0.01 for p in expected] == [True] * 5 + [False] * 45


def test_benjamini_hochberg_seldom_names_anything_in_noise(rng):
    assert sum(min(benjamini_hochberg(row)) <= 0.01 for row in rng.random((1000, 20)).tolist()) <= 20


def test_the_shortcut_hides_no_significant_scenario():
    for scored, past_scored in product((1, 2, 3, 5, 10, 40, 200), (1, 2, 3, 5, 10, 28, 140, 1000)):
        passed, past_passed = (grid.ravel() for grid in np.indices((scored + 1, past_scored + 1)))
        surplus, variance = Tables(passed, scored, past_passed, past_scored).moments()
        # For given margins p only rises with the passes, so the edge of the skipped region is enough.
        edge = -_WORTH_TESTING_Z * np.sqrt(variance)
        skipped = (surplus >= edge) & (surplus <= edge + 1)
        p = hypergeom.cdf(passed[skipped], scored + past_scored, (passed + past_passed)[skipped], scored)
        assert p.min() > ALPHA
