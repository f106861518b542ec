import json
import shutil

import pytest

from tests.support import run, scenarios, trials, write


def lines(site):
    return site.raw("history.jsonl").split("\n")[:-1]


def test_a_line_has_the_columns_of_runs(build, query):
    site = build(run(scenarios("p p f", cost_usd=0.1234567, latency_ms=1234.56)))
    [line] = map(json.loads, lines(site))
    columns = [row["column_name"] for row in query("describe runs")]
    assert line.keys() == {"at", *columns} - {"run_at"}
    assert (line["at"], line["pass_rate"], line["cost_usd"], line["p50_ms"], line["model"]) == (
        "2026-03-01T02:00:00Z",
        0.6667,
        0.37037,
        1234.6,
        None,
    )


def test_a_new_night_adds_one_line_even_from_another_candidate(build):
    before = lines(build(run(scenarios("p p")), run(scenarios("p f"), night=2)))
    after = lines(build(run(scenarios("f f"), night=3, candidate="b")))
    assert after[:-1] == before


def test_lists_are_cut_at_twenty_names(build):
    site = build(run(scenarios("p " * 30)), run(scenarios("f " * 30), night=2))
    assert len(json.loads(lines(site)[-1])["newly_failing"]) == 20


def test_a_changed_rule_reports_how_many_lines_it_restates(build, given, evalcard):
    build(run(scenarios("p f")), run(scenarios("p p"), night=2))
    given(config="[defaults]\nfail_under = 0.5")
    assert "1 line restated" in evalcard("build").stdout


def test_a_lost_run_stops_the_build_and_offers_both_ways_on(build, evalcard, project):
    site = build(run(scenarios("p f", latency_ms=5), id="n1"), run(scenarios("p f"), night=2))
    before = site.files()
    (project / "data/runs/001.json").unlink()
    result = evalcard("build")
    assert result.status == 1
    assert "copy this file among the inputs" in result.stderr
    assert "--prune" in result.stderr
    assert site.files() == before

    shutil.copy(site.folder / "history.jsonl", project / "data/runs")
    result = evalcard("build")
    # Totals name no scenarios, so the second run has lost the baseline of its verdict.
    assert (result.status, "1 line restated" in result.stdout) == (0, True)
    assert site.files()["history.jsonl"] == before["history.jsonl"].replace(b'"steady"', b'"unknown"')

    (project / "data/runs/history.jsonl").unlink()
    assert "1 line dropped" in evalcard("build", "--prune").stdout
    assert len(lines(site)) == 1


def test_check_writes_nothing_and_says_whether_the_file_is_current(build, given, evalcard, site):
    given(run())
    assert evalcard("build", "--check").status == 2
    assert not site.folder.exists()
    build()
    write(site.folder / "history.jsonl", site.raw("history.jsonl").replace("\n", "\r\n"))
    assert evalcard("build", "--check").status == 0
    given(run(night=2))
    before = site.files()
    assert evalcard("build", "--check").status == 2
    assert site.files() == before


def test_a_damaged_history_is_named_and_left_alone(build, evalcard):
    site = build(run())
    damaged = write(site.folder / "history.jsonl", site.raw("history.jsonl") + "oops\n")
    result = evalcard("build")
    assert (result.status, "line 2" in result.stderr) == (1, True)
    assert "oops" in damaged.read_text()


@pytest.mark.parametrize("has_inputs", [True, False])
def test_a_merge_conflict_is_named_and_rebuilt_from_both_sides(build, evalcard, project, has_inputs):
    site = build(run(), run(night=2), run(night=3, candidate="b"))
    first, ours, theirs = lines(site)
    base = ours.replace("03-02", "02-02")
    conflict = [first, "<<<<<<< HEAD", ours, "||||||| base", base, "=======", theirs, ">>>>>>> other", ""]
    write(site.folder / "history.jsonl", "\n".join(conflict))
    if not has_inputs:
        (project / "data/runs/003.json").unlink()
    assert evalcard("build", "--check").status == 2
    result = evalcard("build")
    assert (result.status, "merge conflict" in result.stderr) == (0, True)
    assert ("copy this file among the inputs" in result.stderr) != has_inputs
    assert lines(site) == [first, ours, theirs]


def test_a_run_that_turns_out_to_be_a_part_is_restated(build, given, evalcard):
    site = build(run(trials("y", "p"), night=1.01))
    given(run(trials("x", "f")))
    result = evalcard("build")
    assert (result.status, "now read as part of another run" in result.stderr) == (0, True)
    assert [json.loads(line)["scored"] for line in lines(site)] == [2]


@pytest.mark.parametrize(
    ("old", "new", "status"), [("default", "home", 0), ("a", "a (n=2)", 0), ("a", "ab", 1)]
)
def test_a_corrected_name_is_restated_but_another_candidate_is_not(build, evalcard, old, new, status):
    site = build(run(candidate=old))
    write("data/runs/001.json", run(candidate=new))
    assert evalcard("build").status == status
    assert [json.loads(line)["candidate"] for line in lines(site)] == [old if status else new]


@pytest.mark.parametrize(("column", "status"), [("generated_at", 0), ("timestamp", 1)])
def test_a_time_that_a_release_did_not_read_is_restated(build, evalcard, column, status):
    write("data/runs/2026-03-01.csv", "id,passed\nq,true\n")
    site = build()
    write("data/runs/2026-03-01.csv", f"id,passed,{column}\nq,true,2026-03-01T02:00:00Z\n")
    assert evalcard("build").status == status
    assert [json.loads(line)["at"][11:16] for line in lines(site)] == ["00:00" if status else "02:00"]


def test_a_swe_bench_run_that_was_dated_by_at_is_restated(evalcard, site):
    write("data/runs/m.r1.json", {"total_instances": 1, "resolved_ids": ["a"], "unresolved_ids": []})
    assert evalcard("build", "--at", "2026-03-01").status == 0
    described = {"dataset": "Lite", "split": "test", "task_repo": None, "created_at": "2026-03-04T10:00:00Z"}
    write("data/runs/logs/run_evaluation/r1/run.json", described)
    assert "1 line restated" in evalcard("build", "--at", "2026-03-01").stderr
    assert [json.loads(line)["at"] for line in lines(site)] == ["2026-03-04T10:00:00Z"]


def test_changed_verdicts_are_counted(build, evalcard):
    site = build(run(), run(night=2))
    first, second = lines(site)
    write(site.folder / "history.jsonl", f"{first}\n{json.dumps(json.loads(second) | {'verdict': 'dip'})}\n")
    assert "1 line restated, 1 verdict changed" in evalcard("build").stdout


def test_a_line_separator_in_a_name_does_not_split_a_line(build):
    site = build(run(trials("a\u2028b", "p")), run(trials("a\u2028b", "f"), night=2))
    assert len(site.raw("history.jsonl").splitlines()) == 2
