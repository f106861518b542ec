import pytest

from tests.support import run, scenarios, write
from tests.workflows.acceptance.support import check

FAILS = "raise SystemExit(3)"


def test_a_matrix_passes_when_every_scenario_does(accept, evalcard):
    result = accept(check("a"), check("b", layer="static"), config='candidate = "main"')
    assert result.status == 0
    assert result.stdout.endswith("  2 of 2 gated scenarios passed.\n")
    assert evalcard("gate", "--candidate", "main").status == 0


def test_nine_of_ten_is_no_pass_for_accept_or_for_the_gate(accept, evalcard):
    result = accept(*(check(f"s{n}") for n in range(9)), check("bad", FAILS), config="fail_under = 0.1")
    assert result.status == 2
    assert "pass_rate: 9 of 10 scenarios passed (90%); the gate needs 100%." in result.stdout
    assert evalcard("gate").status == 2


def test_the_field_raises_only_its_own_runs_bar(query):
    runs = [
        run(scenarios("p " * 10 + last), night=night, all_must_pass=strict)
        for night, (last, strict) in enumerate([("f", True), ("f", False), ("s", True), ("e", True)], 1)
    ]
    statuses = [row["status"] for row in query("select status from runs", *runs)]
    assert statuses == ["fail", "pass", "partial", "partial"]


def test_one_shard_is_enough_to_raise_the_bar(query):
    first = run(scenarios("p p p"), id="x", shard=1, shards=2)
    second = run([{"scenario": "z", "outcome": "fail"}], id="x", shard=2, shards=2, all_must_pass=True)
    assert query("select status from runs", first, second) == [{"status": "fail"}]


@pytest.mark.parametrize("value", [None, ""])
def test_a_live_scenario_without_its_environment_is_not_run(accept, recorded, monkeypatch, project, value):
    monkeypatch.delenv("DEMO_KEY", raising=False)
    if value is not None:
        monkeypatch.setenv("DEMO_KEY", value)
    result = accept(check("a"), check("b", "open('ran', 'w')", "live", requires="DEMO_KEY"))
    assert (result.status, "must pass, but 1 was not run" in result.stdout) == (2, True)
    assert recorded()["b"]["notes"] == ["not run: needs DEMO_KEY"]
    assert not (project / "ran").exists()


def test_some_layers_never_pass_for_the_whole(accept, evalcard, recorded):
    assert accept(check("a"), check("b"), check("c", layer="static"), options=["--layer", "Unit"]).status == 2
    assert [trial["outcome"] for trial in recorded().values()] == ["pass", "pass", "skip"]
    assert evalcard("gate").status == 2


def test_some_files_never_pass_for_the_whole(accept, recorded, project):
    write(project / "matrix/more.yaml", [check("b")])
    assert accept(check("a"), options=["matrix/all.yaml"]).status == 2
    assert recorded()["b"]["outcome"] == "skip"


def test_a_file_of_no_configured_suite_is_a_suite_of_its_own(evalcard, project):
    write(project / "checks/lint.yaml", [check("a")])
    assert evalcard("accept", "checks/lint.yaml").status == 0
    assert [path.name for path in project.glob("data/runs/*")] == ["lint"]


def test_a_matrix_that_shrinks_is_judged_as_the_gate_judges_it(accept, evalcard, project):
    when = ["--at", "2026-03-01"]
    assert accept(check("a"), check("b"), options=when).status == 0
    assert accept(check("a"), options=when).status == evalcard("gate").status == 2
    assert len(list(project.glob("data/runs/matrix/*"))) == 2


def test_a_missing_program_and_a_timeout_are_no_pass(accept, recorded):
    hangs = check("slow", "import time; time.sleep(600)", timeout_seconds=0.1)
    assert accept(hangs, {"id": "gone", "command": ["./absent"]}).status == 2
    assert [(trial["outcome"], trial["notes"][0]) for trial in recorded().values()] == [
        ("error", "could not start ./absent: No such file or directory"),
        ("fail", "did not finish in 0.1 s"),
    ]


def test_arguments_reach_the_program_with_no_shell_between(accept):
    scenario = check("a", "import sys; assert sys.argv[1:] == ['$HOME', '*', '; exit 1']")
    scenario["command"] += ["$HOME", "*", "; exit 1"]
    assert accept(scenario).status == 0


def test_accept_does_not_pass_where_the_gate_cannot_read_the_history(accept, evalcard, project):
    write(project / "data/runs/bad.json", {"schema": "evalcard.run/1"})
    assert accept(check("a")).status == evalcard("gate").status == 1
    assert len(list(project.glob("data/runs/matrix/*"))) == 1


def test_accept_is_blocked_by_whatever_blocks_the_gate(accept, evalcard):
    assert accept(check("a"), options=["--at", "2200-01-01"]).status == evalcard("gate").status == 2
