import numpy as np
import pytest
from evalcard.stats.falls.spending import has_stepped_up


@pytest.mark.parametrize(
    ("value", "past", "expected"),
    [
        (125, [100] * 7, False),
        (126, [100] * 7, True),
        (500, [100] * 3, False),
        (5, [0] * 7, False),
        (200, [100] * 6 + [210], False),
        # The median deviation is 10, so the bar is 100 + 5 × 14.826.
        (174, [80, 90, 90, 100, 110, 110, 120], False),
        (175, [80, 90, 90, 100, 110, 110, 120], True),
    ],
)
def test_each_bar_must_be_cleared(value, past, expected):
    assert has_stepped_up(value, past) is expected


def test_noise_is_seldom_flagged_and_a_doubling_is(rng):
    p95s = np.quantile(rng.lognormal(0, 0.5, (500, 8, 250)), 0.95, axis=2).tolist()
    assert sum(has_stepped_up(value, past) for *past, value in p95s) <= 5
    assert sum(has_stepped_up(2 * value, past) for *past, value in p95s) >= 475
