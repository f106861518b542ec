import pytest
from pytest import approx
from scipy.stats import chi2_contingency

from evalcard.stats.change_points import gain


@pytest.mark.parametrize(
    ("good", "bad", "trials", "expected"), [(10, 1, 5, 16.75499), (30, 2, 1, 7.481333), (30, 4, 1, 12.31516)]
)
def test_reference_values(good, bad, trials, expected):
    assert gain(good * trials, good * trials, 0, bad * trials) == approx(expected)


def test_gain_is_half_the_g_statistic():
    g = chi2_contingency([[40, 10], [7, 13]], correction=False, lambda_="log-likelihood").statistic
    assert gain(40, 50, 7, 20) == approx(g / 2)
