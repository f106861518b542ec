"""Runs taken together: `compare A@PERIOD`, the Compare page, and a track's months."""

import random

import numpy as np
import pytest

from evalcard.stats.drift import Cells, drift
from tests.publish.suites import absent
from tests.support import run

LOOSE = "[defaults]\nfail_under = 0\n"


def night(number, chance=0.8, size=40, candidate="a", seed=0, trial=None, **fields):
    """Night 1 is 1 March 2026."""
    luck = random.Random(f"{number} {candidate} {seed}")
    outcomes = ("pass" if luck.random() < chance else "fail" for _ in range(size))
    rows = [{"scenario": f"q{n}", "outcome": outcome, **(trial or {})} for n, outcome in enumerate(outcomes)]
    return run(rows, night=number, candidate=candidate, **fields)


def errors(number, count, candidate="b"):
    rows = [{"scenario": f"q{n}", "outcome": "error" if n < count else "pass"} for n in range(60)]
    return run(rows, night=number, candidate=candidate)


@pytest.mark.parametrize("period", ["2026-04", "2026-Q2", "2026-q2", "2026-04-01..2026-04-10"])
def test_a_period_pools_its_runs(evalcard, given, period):
    before = [night(n, trial={"cost_usd": 0.01}, params={"prompt": "v1"}) for n in range(22, 32)]
    after = [night(n, 0.5, 45, trial={"cost_usd": 0.02}, params={"prompt": "v2"}) for n in range(32, 42)]
    given(*before, *after, run(trials=[{"scenario": "q0", "outcome": "error"}], night=33, id="down"))
    found = evalcard("compare", "a@2026-03", f"a@{period}", "--json").json()
    assert (found["better"], found["shared"]) == ("baseline", 40)
    assert found["candidate"] == {"candidate": "a", "run": period, "runs": 10, "runs_left_out": 1}
    assert found["left_out"] == {"only_before": 0, "only_after": 5, "redefined": 0}
    assert found["changed"] == [{"name": "prompt", "before": "v1", "after": "v2"}]
    assert [found["cost_usd"][side] for side in ("before", "after")] == pytest.approx([0.01, 0.02])


def test_two_nights_whose_cost_doubled_say_so(evalcard, given):
    given(*(night(n, 1, trial={"cost_usd": 0.01 * n}) for n in (1, 2)))
    assert (
        "cost of a trial: $0.010 -> $0.020; more expensive" in evalcard("compare", "a@2026-03-01", "a").stdout
    )


@pytest.mark.parametrize(
    ("period", "words"), [("2026-13", "is not a period"), ("2025-01", "there is no run")]
)
def test_a_period_that_is_wrong_or_empty_is_an_error(evalcard, given, period, words):
    given(night(1))
    result = evalcard("compare", f"a@{period}", "a")
    assert (result.status, words in result.stderr) == (1, True)


def test_a_scenario_that_was_reworded_within_a_period_is_left_out(evalcard, given):
    old, new = {"version": "1"}, {"version": "2"}
    given(night(31, 1, trial=old), night(32, 1, trial=old), *(night(n, 0, trial=new) for n in (33, 34)))
    found = evalcard("compare", "a@2026-03", "a@2026-04", "--json").json()
    assert (found["shared"], found["left_out"]["redefined"]) == (0, 40)


def test_a_collapse_within_a_short_period_is_not_taken_for_drift(evalcard, given):
    given(*(night(n, 0.9 if n < 39 else 0.3, 150) for n in range(17, 47)))
    assert evalcard("compare", "a@2026-03", "a@2026-04", "--json").json()["better"] == "baseline"


def test_another_judge_makes_no_winner(build, evalcard):
    strict, lax = (night(n, rate, params={"judge": name}) for n, rate, name in ((1, 0.3, "x"), (32, 1, "y")))
    assert "judged differently from the 30 before" in build(strict, lax, config=LOOSE).words()
    assert evalcard("compare", "a@2026-03", "a@2026-04").stdout.startswith("Judged differently")


def test_a_candidate_that_only_errors_now_does_not_win_on_its_past(build):
    runs = (*(night(n, 0.2, 60) for n in (1, 2, 3)), errors(1, 0), errors(2, 60), errors(3, 60))
    words = build(*runs, config=LOOSE).words("suites/demo/compare.html")
    assert ("Too many errors" in words, "Better" in words) == (True, False)


def test_a_prompt_that_is_edited_every_night_is_never_pooled(build):
    edits = (night(n, 0.3 if n < 6 else 1, candidate="b", params={"prompt": f"v{n}"}) for n in range(1, 7))
    site = build(*(night(n, 0.5) for n in range(1, 7)), *edits, config=LOOSE)
    assert "b 1 run on 6 Mar 2026 ✓ Better 100%" in site.words("suites/demo/compare.html")


def test_a_month_counts_the_runs_that_are_only_totals(build):
    totals = (run(night=n, totals={"passed": 20, "scored": 40}) for n in (1, 2, 3))
    assert "March 2026 4 63%" in build(*totals, night(4, 1), config=LOOSE).words("suites/demo/history.html")


@pytest.mark.parametrize("kept", [0, 0.7])
def test_drift_names_few_false_winners_and_hides_no_large_fall(kept):
    rng, false, found = np.random.default_rng(0), 0, 0
    for _ in range(200):
        shift = rng.normal(size=60)
        for place in range(1, 60):
            shift[place] = kept * shift[place - 1] + np.sqrt(1 - kept**2) * shift[place]
        passes = 1.0 * (rng.random((60, 100)) < 0.7 + 0.03 * shift[:, None])
        runs, scenarios = np.indices((30, 100)).reshape(2, -1)
        error = drift(*(Cells(runs, scenarios, half.ravel()) for half in (passes[:30], passes[30:])))
        gap = passes[30:].mean() - passes[:30].mean()
        false, found = false + (error.p(gap) <= 0.05), found + (error.p(gap - 0.15) <= 0.05)
    assert false <= 10
    assert found >= 190


def test_compare_pools_the_runs_since_either_changed(build):
    def pair(n):
        prompt, better = ("old", 0.2) if n < 5 else ("new", 0.9)
        return (
            night(n, 0.7, trial={"cost_usd": 0.01}, params={"seed": str(n)}),
            night(n, better, candidate="b", trial={"cost_usd": 0.02}, params={"prompt": prompt}),
        )

    site = build(*(each for n in range(1, 21) for each in pair(n)), config=LOOSE)
    words = site.words("suites/demo/compare.html")
    assert not absent(
        words, "b beats the baseline", "16 runs, 5 Mar 2026 to 20 Mar 2026", "None is beaten on both"
    )


def test_a_cheaper_candidate_beats_another_only_on_shared_scenarios_and_beyond_luck(build):
    hard = [{"scenario": f"hard{n}", "outcome": "fail", "cost_usd": 0.02} for n in range(40)]
    dear, weak = (
        night(1, rate, candidate=name, trial={"cost_usd": 0.02}) for name, rate in (("b", 1), ("c", 0))
    )
    site = build(
        night(1, 1, trial={"cost_usd": 0.01}), dear | {"trials": dear["trials"] + hard}, weak, config=LOOSE
    )
    assert "Best for their cost: a and b" in site.words("suites/demo/compare.html")


def test_errors_never_win_and_never_vanish(build, evalcard):
    site = build(night(1, 0, 60), errors(1, 50), errors(1, 60, "c"), config=LOOSE)
    words = site.words("suites/demo/compare.html")
    assert not absent(words, "Too many errors", "50 of 60 errored", "No result", "60 of 60 errored")
    assert "Better" not in words
    assert evalcard("compare", "a", "b", "--json").json()["winner"] is None


def test_the_overview_and_history_tell_the_months(build):
    site = build(*(night(n, 0.9 if n < 93 else 0.6, 20) for n in range(1, 123)), config=LOOSE)
    assert not absent(
        site.words(),
        "the last 30 days were worse than the 30 before",
        "worse than the first 30, from March 2026",
    )
    assert not absent(
        site.words("suites/demo/history.html"), "June 2026 ✕ Worse −", "7-day average", "Compare any two"
    )


def test_new_hard_scenarios_are_marked_and_are_no_fall(build):
    hard = [{"scenario": f"hard{n}", "outcome": "fail"} for n in range(10)]
    runs = [night(n, 1, 20) for n in range(1, 41)]
    site = build(*runs[:35], *(each | {"trials": each["trials"] + hard} for each in runs[35:]), config=LOOSE)
    assert not absent(
        site.words(),
        "10 scenarios added",
        "the 20 unchanged scenarios went from 100% to 100%",
        "not clearly different from",
    )
