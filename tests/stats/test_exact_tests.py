import pytest
from pytest import approx
from scipy.stats import hypergeom

from evalcard.stats.exact_tests import fisher_p


def test_reference_value():
    assert fisher_p(0, 5, 35, 35) == approx(1.519738e-6)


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
