import pytest

from tests.health.nights import note
from tests.support import run, scenarios, trials


def test_eight_wins_and_a_loss_name_a_winner(evalcard, given):
    ties = "p " * 41
    given(run(scenarios(f"p {'f ' * 8}{ties}")), run(scenarios(f"f {'p ' * 8}{ties} p"), candidate="b"))
    found = evalcard("compare", "a", "b", "--json").json()
    assert [found[key] for key in ("shared", "wins", "losses", "winner")] == [50, 8, 1, "b"]
    # p = 2 * (1 + 9) / 2^9
    assert [found["difference"], found["p"]] == pytest.approx([0.14, 0.0390625])
    assert evalcard("compare", "b", "a").stdout.splitlines()[:3] == [
        "Worse: a against b on demo",
        "  −14 points (95% interval −25 to −2) over 50 shared scenarios",
        "  1 win, 8 losses, p = 0.0391",
    ]


def test_too_few_to_tell_and_what_is_left_out(evalcard, given):
    given(
        run(scenarios("pp pp"), trials("edited", "p", version="1")),
        run(scenarios("pf ee"), trials("edited", "f", version="2"), candidate="b"),
    )
    lines = evalcard("compare", "a", "b").stdout.splitlines()
    assert lines[0] == "Too few to tell: b against a on demo"
    assert lines[3:] == [
        "  1 scenario left out: the versions differ",
        "  1 scenario left out: only a has a result",
        "  the run of b is partial",
        "  2/2 -> 1/2  s1",
    ]


def test_outages_probes_and_void_runs_are_passed_over(evalcard, given):
    later = [
        run(scenarios("e"), night=2, candidate="b"),
        run(scenarios("f"), night=3, candidate="b", evidence=False),
        run(scenarios("f"), night=4, candidate="b"),
    ]
    given(run(), run(candidate="b"), *later, config='errors = "fail"\n' + note(void="2026-03-04"))
    assert evalcard("compare", "a", "b", "--json").json()["difference"] == 0


def test_totals_share_nothing(evalcard, given):
    given(run(), run(totals={"passed": 1, "scored": 1}, candidate="b"))
    assert evalcard("compare", "a", "b").stdout == "Nothing shared: b against a on demo\n"


def test_a_wrong_name_or_an_open_choice_of_suite_is_explained(evalcard, given):
    given(*(run(suite=suite, candidate=name) for suite in ("x", "y") for name in "ab"))
    for arguments, message in (
        (["a", "c"], "the candidates are a and b"),
        (["a", "b"], "both ran x and y; choose one with --suite"),
        (["a", "b", "--suite", "z"], "the suites are x and y"),
    ):
        result = evalcard("compare", *arguments)
        assert (result.status, message in result.stderr) == (1, True)
    assert evalcard("compare", "a", "b", "--suite", "y", "--json").json()["suite"] == "y"


@pytest.mark.parametrize(
    ("wanted", "losses"),
    [
        ("v@1", 3),
        ("v@1@first", 0),
        ("v@1@2026-03-02", 2),
        ("v@1@2026-03-02T03:00:00+01:00", 1),
        ("v@1@void", 4),
    ],
)
def test_a_run_is_chosen_by_id_time_or_date_though_the_name_holds_an_at(evalcard, given, wanted, losses):
    nights = [(1, "first", 0), (2, None, 1), (2.25, None, 2), (2.5, "void", 4), (3, None, 3)]
    runs = (
        run(scenarios("f " * misses + "p " * (5 - misses)), night=night, id=key, candidate="v@1")
        for night, key, misses in nights
    )
    given(*runs, run(scenarios("p " * 5), candidate="v"), config=note(void="void"))
    assert evalcard("compare", "v", wanted, "--json").json()["losses"] == losses


def test_two_runs_of_one_candidate_are_named_with_what_changed(evalcard, given):
    given(run(id="x", params={"prompt": "1"}), run(id="y", night=2, params={"prompt": "2"}))
    lines = evalcard("compare", "a@x", "a").stdout.splitlines()
    assert (lines[0], lines[-1]) == (
        "Too few to tell: a@y against a@x on demo",
        "Settings that differ: prompt 1 → 2.",
    )
    missing = evalcard("compare", "a@2026-04-01", "a")
    assert (missing.status, "no run 'a@2026-04-01'" in missing.stderr, "y and x" in missing.stderr) == (
        1,
        True,
        True,
    )


def judged(candidate, count=8, **metrics):
    rows = [
        {"scenario": f"s{n}", "outcome": "measured", "metrics": {k: v * (1 + n) for k, v in metrics.items()}}
        for n in range(count)
    ]
    return run(rows, candidate=candidate)


def test_a_score_is_given_with_the_scenarios_that_moved_most(evalcard, given):
    given(judged("a", harm=1), judged("b", harm=2), config='[metrics.harm]\nbetter = "lower"')
    # p = 2 / 2^8
    assert evalcard("compare", "a", "b").stdout.splitlines()[:3] == [
        "Worse: b against a on demo",
        "harm: 4.5 -> 9 over 8 scenarios; worse, p = 0.00781",
        "  8 -> 16  s7",
    ]
    [harm] = evalcard("compare", "a", "b", "--json").json()["metrics"]
    assert (harm["before"], harm["after"], harm["moved"][0], len(harm["moved"])) == (4.5, 9, "s7", 8)


@pytest.mark.parametrize(
    ("config", "count", "word"),
    [
        ("", 8, "Direction not set"),
        ('metrics.x.better = "higher"', 5, "Too few to tell"),
        ('metrics.x.better = "higher"', 300, "Better"),
        ('metrics.x.better = "higher"\nmetrics.y.better = "lower"', 8, "Mixed"),
    ],
)
def test_only_metrics_of_known_direction_that_agree_name_a_winner(evalcard, given, config, count, word):
    given(judged("a", count, x=1, y=1), judged("b", count, x=2, y=2), config=config)
    assert evalcard("compare", "a", "b").stdout.startswith(f"{word}: ")
