import json

import pytest

from tests.health.nights import BROKEN, DOWN, GOOD, SWITCH, nights, note
from tests.support import at, run, scenarios, tally, trials, write

STEADY = ("steady", [])
UNKNOWN = ("unknown", [])
S1_BROKE = ("regression", ["s1"])


def test_a_break_is_announced_once_and_so_is_its_recovery(rows):
    history = nights(GOOD, GOOD, GOOD, BROKEN, BROKEN, BROKEN, GOOD, GOOD)
    assert rows("select verdict, regressed, improved from runs", *history) == [
        ("unknown", [], []),
        *[("steady", [], [])] * 2,
        ("regression", ["s1"], []),
        *[("dip", [], [])] * 2,
        ("improvement", [], ["s1"]),
        ("steady", [], []),
    ]


def test_the_verdict_of_the_last_run(by_case):
    past = nights(GOOD, GOOD, GOOD)
    tallied = [run(tallies=[tally("s1", passed, 5)], night=n) for n, passed in enumerate((5, 5, 5, 0), 1)]
    cases = {
        "one miss": [*past, *nights("fpppp ppppp ppppp", start=4)],
        "tallies": tallied,
        "outage": [*past, *nights(DOWN, start=4)],
        "after an outage": [*past, *nights(DOWN, BROKEN, start=4)],
        "other candidate": [*past, *nights(BROKEN, start=3.01, candidate="b")],
        "probe": [*past, *nights(BROKEN, start=4, evidence=False)],
        "probes as the past": [*nights(GOOD, GOOD, GOOD, evidence=False), *nights(BROKEN, start=4)],
        "totals": [*past, run(totals={"passed": 0, "scored": 3}, night=4)],
        "a single flip": nights(*["p p p"] * 10, "f p p"),
        # Six of twenty miss after seven clean nights: p = (1/8)^6, though no one scenario can be named.
        "the whole suite": nights(*["p " * 20] * 7, "f " * 6 + "p " * 14),
    }
    assert by_case("verdict, regressed", cases) == {
        "one miss": STEADY,
        "tallies": S1_BROKE,
        "outage": UNKNOWN,
        "after an outage": S1_BROKE,
        "other candidate": UNKNOWN,
        "probe": UNKNOWN,
        "probes as the past": UNKNOWN,
        "totals": ("dip", []),
        "a single flip": ("dip", []),
        "the whole suite": ("regression", []),
    }


@pytest.mark.parametrize("allowance", [0.1, 1])
def test_an_outage_is_no_evidence_even_where_errors_are_misses(rows, allowance):
    history = nights(GOOD, GOOD, GOOD, DOWN, GOOD, "eeeee eeeee ppppp")
    config = f'errors = "fail"\nmax_error_rate = {allowance}'
    found = rows("select verdict, regressed, newly_passing from runs", *history, config=config)
    assert found[3:] == [("unknown", [], []), ("steady", [], []), ("steady", [], [])]
    assert rows("select distinct trend from scenario_trends") == ["passing"]


def test_a_successor_is_held_against_its_predecessor_and_inherits_the_break(rows):
    history = *nights(GOOD, GOOD, GOOD), *nights(DOWN, BROKEN, BROKEN, start=4, candidate="b")
    found = rows("select verdict, regressed from runs", *history, config=f'errors = "fail"\n{SWITCH}')
    assert found[3:] == [UNKNOWN, S1_BROKE, ("dip", [])]
    assert rows("select candidate, trend, day(since) from scenario_trends where scenario = 's1'") == [
        ("a", "passing", None),
        ("b", "broken", 5),
    ]


def test_every_trend(rows):
    before, after = "ppppp pppff fffff ppppp ppppp", "ppppp pppff fffff fffff ppfff"
    found = rows("select trend, day(since) from scenario_trends", *nights(*[before] * 10, *[after] * 4))
    assert found == [("passing", None), ("flaky", None), ("failing", None), ("broken", 11), ("degraded", 11)]


def test_single_trials_confirm_a_break_on_the_fourth_night_and_date_it_from_the_first(rows):
    # Among 20 scenarios, three misses after 28 passes have p = 1/4495, over 0.01/20/3. Four have 1/35960.
    history = nights(*(f"{first} " + "p " * 19 for first in "p" * 28 + "fffff"))
    assert rows("select day(run_at) from runs where regressed = ['s1']", *history) == [1]
    assert rows("select trend, day(since) from scenario_trends where scenario = 's1'") == [("broken", 29)]


@pytest.mark.parametrize("name", ["2026-03-04", "2026-03-04T03:00:00+01:00", "bad-night"])
def test_a_void_run_stays_listed_but_leaves_every_baseline(rows, name):
    history = *nights(GOOD, GOOD, GOOD), *nights(BROKEN, start=4, id="bad-night"), *nights(BROKEN, start=5)
    found = rows("select void, verdict, newly_failing from runs", *history, config=note(void=name))
    assert found[3:] == [(True, "unknown", []), (False, "regression", ["s1"])]


def test_a_line_read_back_keeps_its_verdict(rows):
    line = {"at": at(4), "suite": "demo", "candidate": "a", "status": "fail", "passed": 2, "scored": 3}
    write("data/runs/history.jsonl", json.dumps(line | {"verdict": "regression", "regressed": ["s1"]}))
    assert rows("select verdict, regressed from runs") == [S1_BROKE]


def test_pass_all_and_pass_any_go_as_far_as_the_fewest_trials(rows):
    # 3/5 gives 0.6, 0.3, 0.1 and 0.6, 0.9, 1; the other scenario always passes.
    sql = "select k, round(pass_all, 6), round(pass_any, 6) from reliability"
    assert rows(sql, run(scenarios("pppff ppp e"))) == [(1, 0.8, 0.8), (2, 0.65, 0.95), (3, 0.55, 1)]


def test_metrics_are_means_over_the_scored_trials_that_have_them(rows):
    measured = run(
        trials("x", "pp", score=1, metrics={"traced": True}),
        trials("y", "f", score=0.4, metrics={"traced": False}),
        trials("y", "p"),
        trials("z", "e", score=0),
    )
    sql = "select metric, round(mean, 3), trials from metrics"
    assert rows(sql, measured) == [("score", 0.8, 3), ("traced", 0.667, 3)]
