from collections import Counter

import numpy as np
from pytest import approx
from scipy.optimize import isotonic_regression
from scipy.stats import norm

from evalcard.stats.calibration import Claim, brier, calibrate


def claims(confidences, passes, trials=1):
    return [
        Claim(n, f, passed, trials) for n, (f, passed) in enumerate(zip(confidences, passes, strict=True))
    ]


def test_reference_values():
    confidences, outcomes = [0.2, 0.4, 0.6, 0.7, 0.9, 0.9], [0, 1, 0, 1, 1, 0]
    result = calibrate(claims(confidences, outcomes))
    fit = [dict(result.curve)[confidence] for confidence in confidences]
    fitted_brier = brier(claims(fit, outcomes))
    assert fit == approx([0, 1 / 2, 1 / 2, 2 / 3, 2 / 3, 2 / 3])
    assert result.brier == approx(0.278333, abs=1e-6)
    assert result.brier - fitted_brier == approx(0.083889, abs=1e-6)
    assert 0.25 - fitted_brier == approx(0.055556, abs=1e-6)
    assert (result.z, 2 * norm.cdf(result.z)) == approx((-0.689730, 0.490364), abs=1e-6)
    assert result.bias == "unsure"


def test_the_curve_matches_scipy(rng):
    confidences = np.sort(rng.random(200))
    passes = rng.binomial(5, confidences)
    curve = calibrate(claims(confidences, passes, 5)).curve
    assert [rate for _, rate in curve] == approx(isotonic_regression(passes / 5).x)


def test_each_scenario_has_equal_weight():
    result = calibrate([Claim("a", 1.0, 50, 50), Claim("a", 0.5, 50, 50), Claim("b", 0.5, 0, 1)])
    assert (result.brier, result.mean_confidence) == approx(((0.125 + 0.25) / 2, 0.625))


def test_certainty_gives_no_verdict():
    assert calibrate(claims([1.0, 0.0], [0, 1])).bias == "unknown"


def biases(rng, shift):
    """Every trial of a scenario ends alike, the worst case for a test that counts trials."""
    rows = rng.uniform(0.3, 0.7, (300, 100))
    return Counter(
        calibrate(claims(row.tolist(), (5 * rng.binomial(1, row + shift)).tolist(), 5)).bias for row in rows
    )


def test_a_calibrated_candidate_seldom_gets_a_verdict(rng):
    found = biases(rng, 0)
    assert found["none"] + found["unsure"] >= 275


def test_planted_bias_is_found_in_its_direction(rng):
    assert biases(rng, -0.2)["overconfident"] >= 285
    assert biases(rng, 0.2)["underconfident"] >= 285
