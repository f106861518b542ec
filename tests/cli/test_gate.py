from tests.support import at, run, scenarios, trials, write


def test_a_green_run_exits_with_0(evalcard, given):
    given(run(scenarios("p p p f")))
    assert evalcard("gate") == (0, f"PASSED  demo / a / {at(1)}\n  3 of 4 gated scenarios passed.\n", "")


def test_one_red_suite_exits_with_2(evalcard, given):
    given(run(trials("x", "f", gated=False)), run(scenarios("p f"), suite="red"))
    result = evalcard("gate")
    assert result.status == 2
    assert result.stdout.splitlines()[1:] == [
        "  No scenario counts towards the gate.",
        f"BLOCKED  red / a / {at(1)}",
        "  pass_rate: 1 of 2 scenarios passed (50%); the gate needs 70%.",
    ]


def test_json(evalcard, given):
    given(run(), run(scenarios("p f"), candidate="b"))
    blocked, approved = evalcard("gate", "--json"), evalcard("gate", "--json", "--candidate", "a")
    [failure] = blocked.json()["failures"]
    assert (blocked.status, blocked.json()["approved"]) == (2, False)
    assert (
        failure.items()
        >= {"check": "pass_rate", "observed": 0.5, "required": ">= 0.7", "candidate": "b"}.items()
    )
    assert (approved.status, approved.json()["approved"], approved.json()["failures"]) == (0, True, [])


def test_a_stale_run_blocks(evalcard, given):
    given(run(at="2001-01-01"), config="max_age_hours = 36")
    result = evalcard("gate")
    assert result.status == 2
    assert "The run is stale" in result.stdout


def test_no_results_block(evalcard):
    write("data/runs/README.md", "")
    assert evalcard("gate") == (2, "BLOCKED\n  evidence: No run was found.\n", "")


def test_an_unreadable_file_is_never_passed_over(evalcard, given):
    given(run(), "{")
    assert evalcard("gate")[:2] == (1, "")


def test_a_name_cannot_start_a_line_of_the_log(evalcard, given):
    given(run(candidate="a\n::error::x"))
    assert evalcard("gate").stdout.startswith("PASSED  demo / a ::error::x / ")
