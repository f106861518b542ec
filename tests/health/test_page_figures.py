"""Calibration and shared reasons, as pages receive them."""

import pytest

from evalcard.history.reasons import shared_reasons
from tests.support import run, tally, trials


def test_the_brier_score_in_sql_is_the_pure_one(loaded):
    stated = (
        trials("x", "ppfe", confidence=0.9),
        trials("x", "p", confidence=0.5),
        trials("y", "f", confidence=0.2),
    )
    _, details = loaded(run(*stated, trials("z", "p")))
    found = details.calibrations["a"]
    # x: (0.01 + 0.01 + 0.81 + 0.25) / 4 = 0.27, and y: 0.04.
    assert [found.scores.brier, details.briers[0]] == pytest.approx([0.155, 0.155])
    kept = {group.confidence: (group.trials, group.rate) for group in found.accepted}
    assert (kept[0], kept[0.5], kept[0.9]) == ((5, 0.6), (4, 0.75), (3, pytest.approx(2 / 3)))
    assert (found.scores.mean_confidence, found.passed) == pytest.approx((0.5, 0.375))
    assert not found.is_approximate


def test_tallies_give_an_approximate_calibration(loaded):
    _, details = loaded(run(tallies=[tally("x", 3, 5, confidence=0.8)]))
    found = details.calibrations["a"]
    assert [found.scores.brier, details.briers[0]] == pytest.approx([0.28, 0.28])
    assert found.is_approximate


def test_misses_are_grouped_by_reason_whatever_their_ids(suite_of):
    notes = {
        "a": "HTTP 429 on request req_81a after 3.1s",
        "b": "HTTP 429 on request req_9f2 after 12s",
        "c": "HTTP 500 on request req_77c after 2s",
        "d": "missing: v1",
        "e": "missing: v2",
    }
    misses = (trials(name, "f", notes=[text]) for name, text in notes.items())
    suite = suite_of(run(*misses, trials("passing", "p", notes=[notes["a"]])))
    assert [(each.note, each.scenarios) for each in shared_reasons(suite, suite.runs[0])] == [
        (notes["a"], ["a", "b"])
    ]
