import numpy as np

from benchmarks.trust import power
from evalcard.stats.power import WEEK, noise_of, smallest_found


def noise(chances, drift=0.0):
    rng = np.random.default_rng(1)
    shares = rng.random((28, len(chances))) < np.array(chances) + drift * rng.normal(size=(28, 1))
    return noise_of(shares * 1.0, np.ones(len(chances)))


def test_more_nights_trials_and_scenarios_see_more_and_drift_less():
    plain = noise([0.7] * 200)
    now = smallest_found(plain, 1, 0.02)
    assert smallest_found(plain, WEEK, 0.02) < now
    assert (
        smallest_found(plain.with_more(trials=3), 1, 0.02)
        < smallest_found(plain.with_more(scenarios=2), 1, 0.02)
        < now
    )
    assert smallest_found(noise([0.7] * 200, drift=0.08), 1, 0.02) > 1.5 * now
    assert smallest_found(plain, 1, 0.3) > 0.3


def test_a_suite_that_can_see_nothing():
    assert smallest_found(noise([0.0] * 50), WEEK, 0.02) is None
    assert smallest_found(noise([0.5] * 3), 1, 0.02) is None


def test_the_real_tests_find_the_stated_fall():
    found = power("100×1", "as_it_is", 1, np.random.default_rng(0), suites=30)
    assert 19 <= found.hits <= 29
