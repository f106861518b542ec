import pytest

from tests.health.nights import BROKEN, DOWN, GOOD, SWITCH, acknowledged, nights, note
from tests.support import at, run, scenarios, tally, trials, write, write_runs

PAST = nights(GOOD, GOOD, GOOD)
STANDING = nights(GOOD, GOOD, GOOD, BROKEN, BROKEN)
TEN = " ppppp" * 9


def without_s1(night):
    return run(scenarios("ppppp" + TEN)[5:], night=night)


def checks_by_suite(result):
    report = result.json()
    assert result.status == (0 if report["approved"] else 2)
    found = {each["suite"]: [] for each in report["runs"]}
    for failure in report["failures"]:
        found[failure["suite"]].append(failure["check"])
    return found


def in_suite(name, runs):
    return [each | {"suite": name} for each in runs]


def test_no_regression(evalcard, given):
    ten_with_a_break = nights(*["ppppp" + TEN] * 3, "fffff" + TEN)
    recorded = {"passed": 3, "scored": 3, "recorded": {"status": "pass", "verdict": "steady"}}
    cases = {
        "under the threshold": (nights("f f p", "f f p"), []),
        "regression": ([*PAST, *nights(BROKEN, start=4)], ["regression"]),
        "standing": (STANDING, ["standing_break"]),
        "recovered": ([*STANDING, *nights(GOOD, start=6)], []),
        "acknowledged": (STANDING, []),
        "expired": (STANDING, ["standing_break"]),
        "another's note": (STANDING, ["standing_break"]),
        "ungated": (nights(GOOD, GOOD, GOOD, BROKEN, each={"gated": False}), []),
        "left out": ([*ten_with_a_break, without_s1(5)], ["standing_break"]),
        "left out for good": ([*ten_with_a_break, *map(without_s1, range(5, 45))], ["standing_break"]),
        "whole suite": (nights(*["p " * 20] * 7, "f " * 6 + "p " * 14), ["regression"]),
        "first run": (nights(GOOD), ["baseline"]),
        "outage": ([*PAST, *nights(DOWN, start=4)], ["scored"]),
        "outage as misses": ([*PAST, *nights(DOWN, start=4)], ["scored"]),
        "unfinished": ([*PAST, *nights(GOOD, start=4, complete=False)], ["complete"]),
        "must pass": (nights("f p", "f p"), ["must_pass"]),
        "totals": ([run(totals=recorded)], ["evidence"]),
        "probes": (nights(GOOD, GOOD, evidence=False), ["evidence"]),
    }
    config = (
        '[suites."outage as misses"]\nerrors = "fail"\nmax_error_rate = 1\n'
        '[suites."must pass"]\nmust_pass = "s1"\n'
        + acknowledged("s?", suite="acknowledged")
        + acknowledged(suite="expired", expires="2026-03-04")
        + acknowledged(suite="another's note", candidate="b")
    )
    given(*(each for name, (runs, _) in cases.items() for each in in_suite(name, runs)), config=config)
    found = checks_by_suite(evalcard("gate", "--no-regression", "--json"))
    assert found == {name: checks for name, (_, checks) in cases.items()}


@pytest.mark.parametrize(("successor", "checks"), [("sssss", ["standing_break"]), ("ppppp", [])])
def test_a_successor_ends_a_break_only_by_passing(evalcard, given, successor, checks):
    before = nights("ppppp" + TEN, "ppppp" + TEN, "fffff" + TEN)
    given(*before, *nights(*[successor + TEN] * 2, start=4, candidate="b"), config=SWITCH)
    assert checks_by_suite(evalcard("gate", "--no-regression", "--json")) == {"demo": checks}


def test_a_collapse_blocks_even_before_there_is_history_enough_for_a_verdict(evalcard, given):
    # Ten losses and no win: p = 2/1024.
    given(*nights("p " * 10, "f " * 10))
    assert evalcard("gate", "--no-regression").status == 2


def test_a_fall_of_the_whole_suite(evalcard, given):
    up, down = "p " * 30, "f " * 20 + "p " * 10
    masked = nights(*["ppppp " * 30] * 7, "fffff " + "ppppf " * 29)
    cut_short = nights("p", start=9, complete=False)
    cases = {
        "run again": (nights(*[up] * 7, down, down), ["standing_break"]),
        "run again, early": (nights(up, up, down, down), ["standing_break"]),
        "after a partial run": (
            [*nights(*[up] * 7, down), *cut_short, *nights(down, start=10)],
            ["standing_break"],
        ),
        "after one lucky run": (nights(up, *["f " * 8 + "p " * 22] * 2), []),
        "came back": (nights(*[up] * 7, down, up), []),
        "acknowledged": (nights(*[up] * 7, down, down), []),
        "acknowledged tonight": (nights(*[up] * 7, down), []),
        "behind an acknowledged break": (masked, ["regression"]),
        "after one good night": (nights(*[down] * 7, up, down), []),
        "after two": (nights(*[down] * 7, up, up, down), ["regression"]),
        # Pooled, p = (1/6)^6; against the last run alone it is only 1/64.
        "small and early": (nights(*["p " * 6] * 5, "f " * 6), ["regression"]),
        "one flip, early": (nights(*["p " * 6] * 5, "f " + "p " * 5), []),
        "successor": ([*nights(up, up, up), *nights(down, down, start=4, candidate="b")], ["standing_break"]),
    }
    config = (
        f"[suites.successor]\n{SWITCH}"
        + acknowledged("*", suite="acknowledged")
        + acknowledged(["s?", "s1?", "s20"], suite="acknowledged tonight")
        + acknowledged("s1", suite="behind an acknowledged break")
    )
    given(*(each for name, (runs, _) in cases.items() for each in in_suite(name, runs)), config=config)
    found = checks_by_suite(evalcard("gate", "--no-regression", "--json"))
    assert found == {name: checks for name, (_, checks) in cases.items()}


def test_a_pull_request_is_held_against_the_candidate_that_it_replaces(evalcard):
    def ran(name, *days, outcomes=GOOD, **fields):
        return [run(scenarios(outcomes), night=day, candidate=name, **fields) for day in days]

    pair = [*ran("a", 1, 2, 3, model="small"), *ran("b", 1, 2, 3, model="large")]
    weak = {"outcomes": BROKEN}
    cases = {
        "same model": (pair, ran("c", 4, model="large"), "b"),
        "like name": ([*ran("large-1", 1, 2), *ran("small-1", 2)], ran("small-2", 3), "large-1"),
        "no hint": (pair, ran("z", 4), "a"),
        "same name": ([*ran("old", 1, 2, **weak), *ran("new", 3, 4, 5)], ran("old", 6), "old"),
        "weaker newcomer": ([*ran("a", 1, 2), *ran("b", 9, **weak)], ran("a", 10), "a"),
        "weekly": ([*ran("a", *range(1, 13)), *ran("b", 1, 8, **weak)], ran("b", 13), "b"),
        "beside the headline": (
            [*ran("b", 1, **weak), *ran("a", 4, 5)],
            [*ran("a", 6), *ran("b", 6)],
            "b",
        ),
        "renamed in the configuration": (ran("a", 1, 2), ran("z", 3), "a"),
    }
    for name, (main, proposed, _) in cases.items():
        write_runs("main", *in_suite(name, main))
        write_runs("pr", *in_suite(name, proposed))
    write("evalcard.toml", '[suites."renamed in the configuration"]\ncandidate = "z"\n')
    runs = evalcard("diff", "pr", "--against", "main", "--json").json()["runs"]
    last = {each["suite"]: each["baseline"] for each in sorted(runs, key=lambda each: each["candidate"])}
    assert {name: each["candidate"] for name, each in last.items()} == {
        name: baseline for name, (*_, baseline) in cases.items()
    }


def test_against(evalcard):
    totals = [run(totals={"passed": 3, "scored": 3}, night=night) for night in (1, 2, 3)]
    summary = run(tallies=[tally(f"s{number}", 5, 5) for number in (1, 2, 3)], night=9)
    successor = nights(GOOD, GOOD, start=4, candidate="b")
    older = nights(BROKEN, start=1.5)
    cases = {
        "unchanged": (PAST, nights(GOOD, start=4), []),
        "broken": (PAST, nights(BROKEN, start=4), ["regression"]),
        "renamed": (PAST, nights(BROKEN, start=4, candidate="edited"), ["regression"]),
        "no baseline": ([], nights(GOOD), ["baseline"]),
        "totals": (totals, nights(GOOD, start=4), ["baseline"]),
        "older than main": (PAST, older, ["regression"]),
        "holds main's runs": (PAST, [*PAST, *older], ["regression"]),
        "holds them in more detail": ([*PAST, summary], [*older, *nights(GOOD, start=9)], ["regression"]),
        "overwrites a run": (PAST, nights(BROKEN, start=3), ["regression"]),
        "drops scenarios": (PAST, nights("ppppp", start=4), ["min_coverage", "regression"]),
        "drops the broken one": (
            nights(*["ppppp" + TEN] * 3, "fffff" + TEN),
            [without_s1(5)],
            ["standing_break"],
        ),
        "keeps a break": (STANDING, nights(BROKEN, start=6), ["standing_break"]),
        "fixes a break": (STANDING, nights("ppppf ppppp ppppp", start=6), []),
        "switch": (PAST, nights(BROKEN, start=4, candidate="b"), ["regression"]),
        "switched": ([*PAST, *successor], nights(BROKEN, start=6, candidate="edited"), ["regression"]),
        "void on main": ([*PAST, *nights(BROKEN, start=4)], nights(GOOD, start=1.5), []),
    }
    for name, (main, proposed, _) in cases.items():
        write_runs("main", *in_suite(name, main))
        write_runs("pr", *in_suite(name, proposed))
    config = f"[suites.switch]\n{SWITCH}[suites.switched]\n{SWITCH}"
    write("evalcard.toml", config + note(void="2026-03-04", suite="void on main"))
    found = checks_by_suite(evalcard("gate", "pr", "--against", "main", "--no-regression", "--json"))
    assert found == {name: checks for name, (*_, checks) in cases.items()}


def test_against_alone_keeps_the_threshold_and_the_run_keeps_its_name(evalcard):
    write_runs("main", *PAST)
    write_runs("pr", *nights(BROKEN, start=4, candidate="edited"))
    assert evalcard("gate", "pr", "--against", "main").stdout.splitlines()[:4] == [
        f"BLOCKED  demo / edited / {at(4)}",
        "  pass_rate: 2 of 3 scenarios passed (67%); the gate needs 70%.",
        "  regression: 1 scenario broke: s1.",
        "  Compared with a, which is the headline candidate; --baseline NAME chooses another.",
    ]


@pytest.mark.parametrize(("pr", "main"), [("all", "all/main"), ("all/pr", "all")])
def test_either_path_may_lie_inside_the_other(evalcard, pr, main):
    write_runs("all/main", *PAST)
    write_runs("all/pr", *nights(BROKEN, start=3))
    result = evalcard("gate", pr, "--against", main, "--no-regression", "--json")
    assert checks_by_suite(result) == {"demo": ["regression"]}


def test_a_missing_baseline_folder_blocks_and_is_named(evalcard, given):
    given(run())
    result = evalcard("gate", "--against", "mian", "--json")
    assert checks_by_suite(result) == {"demo": ["baseline"]}
    assert "mian: no such file or folder" in result.stderr


def test_without_a_new_run_that_is_evidence_the_gate_blocks(evalcard):
    write_runs("main", *PAST)
    write_runs("pr", *PAST, run(trials("s1", "p"), night=4, evidence=False), *nights(GOOD, start=5))
    write("evalcard.toml", note(void="2026-03-05"))
    for path in ("pr", "main"):
        assert checks_by_suite(evalcard("gate", path, "--against", "main", "--json")) == {None: ["evidence"]}
