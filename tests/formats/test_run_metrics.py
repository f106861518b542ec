"""Metrics of whole runs: reading, joining and storing them."""

import json
import shutil

import pytest

from tests.support import at, fake_key, figures, json_lines, run, scenarios, trials, write

RUNS = "select run, status, scored, metrics from runs"


def row(metrics, scored=0, key=None, status="pass"):
    return {"run": key or at(1), "status": status, "scored": scored, "metrics": metrics}


def shard(number, **metrics):
    return run(trials(f"s{number}", "p"), id="job", shard=number, shards=2, metrics=metrics)


def test_a_run_may_have_only_metrics_and_blanks_are_unknown(query):
    found = query(RUNS, figures(metrics={"f1": 0.9, "a": None, "b": float("nan"), "c": ""}))
    assert found == [row({"f1": 0.9})]


def test_a_run_with_no_known_metric_or_no_answer_is_an_outage(query):
    runs = figures(metrics={"f1": None}), run(scenarios("e e"), night=2, metrics={"f1": 0})
    assert query("select status, metrics from runs", *runs) == [{"status": "error", "metrics": {}}] * 2


def test_metrics_do_not_hide_a_mistyped_list_of_trials(evalcard, given):
    given(figures(schema="evalcard.run/1", metrics={"f1": 0.9}, trails=scenarios("f")))
    result = evalcard("validate")
    assert (result.status, "'trails'" in result.stderr) == (1, True)


@pytest.mark.parametrize("key", ["scenario", "id"])
def test_rows_of_a_table_are_not_taken_for_runs(read, key):
    rows = [figures(metrics={"f1": 0.5}, **{key: name}) for name in ("q1", "q2")]
    write("data/runs/rows.jsonl", json_lines(*rows))
    assert len(read()) == 1


def test_a_runs_own_figure_hides_the_trials_mean_of_that_name(query):
    both = run(scenarios("p p", metrics={"f1": 0.2, "tone": 4}), metrics={"f1": 0.9})
    assert query("select metric, mean, trials, is_own from metrics", both) == [
        {"metric": "f1", "mean": 0.9, "trials": None, "is_own": True},
        {"metric": "tone", "mean": 4, "trials": 2, "is_own": False},
    ]
    assert query("select metrics, own_metrics from runs") == [
        {"metrics": {"f1": 0.9, "tone": 4}, "own_metrics": ["f1"]}
    ]


@pytest.mark.parametrize("minutes", [0, -20, 50])
@pytest.mark.parametrize(
    "results",
    [
        [run(scenarios("p p"))],
        [run(totals={"passed": 2, "scored": 2})],
        [shard(1), shard(2)],
        [run(trials("s1", "p")), run(trials("s2", "p"), night=1.001)],
    ],
)
def test_a_summary_joins_its_results_however_they_are_added(evalcard, read, results, minutes):
    summary = figures(night=1 + minutes / 1440, metrics={"f1": 0.9}, params={"prompt": "v2"})
    files = [write(f"in/{number}.json", each) for number, each in enumerate([*results, summary])]
    for batches in ([files], [[each] for each in files], [[each] for each in reversed(files)] + [files]):
        shutil.rmtree("data", ignore_errors=True)
        assert {evalcard("add", *batch).status for batch in batches} == {0}
        [joined] = read()
        assert (joined.key, joined.metrics, joined.params) == (
            results[0].get("id", at(1)),
            {"f1": 0.9},
            {"prompt": "v2"},
        )
        assert (joined.complete, len(joined.rows) or joined.totals.scored) == (True, 2)


def test_each_of_several_runs_in_an_hour_gets_its_own_summary(query):
    times = [1 + minutes / 1440 for minutes in (0, 15, 20, 35)]
    runs = [run(night=night) for night in times[::2]]
    runs += [figures(night, metrics={"f1": value}) for night, value in zip(times[1::2], (1, 2), strict=True)]
    assert query("select metrics['f1'] as f1, scored from runs", *runs) == [
        {"f1": 1, "scored": 1},
        {"f1": 2, "scored": 1},
    ]


def test_summaries_within_an_hour_join_unless_they_share_a_metric(read):
    runs = [figures(1 + n / 100, metrics={name: 0.5}) for n, name in enumerate(("f1", "mrr", "f1"))]
    assert [each.metrics for each in read(*runs)] == [{"f1": 0.5, "mrr": 0.5}, {"f1": 0.5}]


@pytest.fixture
def undated():
    """A summary and a table of trials that hold no time, in `folder`."""

    def put(folder):
        source = """
        [[sources]]
        glob = "**/summary.json"
        sql = "select {'f1': f1} as metrics from read_json($files)"
        [[sources]]
        glob = "**/*"
        suite = "demo"
        """
        write("evalcard.toml", source)
        return write(f"{folder}/summary.json", {"f1": 0.9}), write(
            f"{folder}/rows.csv", "scenario,outcome\nq1,pass\n"
        )

    return put


@pytest.mark.parametrize("calls", ["01 0 1", "0 1 01", "1 01 0", "0 01 1"])
def test_undated_files_added_together_and_singly_make_one_run(evalcard, read, undated, calls):
    files = undated("in")
    assert {evalcard("add", *(files[int(n)] for n in call)).status for call in calls.split()} == {0}
    assert [(len(each.trials), each.metrics) for each in read()] == [(1, {"f1": 0.9})]


def test_parts_that_each_give_a_metric_leave_it_unknown(evalcard, query):
    parts = (run(trials(f"s{n}", "p"), night=1 + n / 100, metrics={"f1": n}) for n in range(2))
    assert query(RUNS, *parts) == [row({}, 2)]
    assert "each give their own f1" in evalcard("validate").stderr


def test_files_that_their_folder_dates_make_one_run(query, undated):
    undated("data/runs/2026-03-01")
    assert query(RUNS) == [row({"f1": 0.9}, 1, "2026-03-01T00:00:00Z")]


@pytest.mark.parametrize("other", [figures(metrics={"f1": 0.8}), run(metrics={"f1": 0.8})])
def test_two_values_of_one_metric_are_a_conflict(evalcard, other):
    first, second = write("in/a.json", run(metrics={"f1": 0.9})), write("in/b.json", other)
    result = evalcard("validate", "in")
    assert (result.status, "'f1' as 0.9 and 0.8" in result.stderr) == (1, True)
    assert [evalcard("add", each).status for each in (first, second)] == [0, 1]


def test_what_shards_disagree_about_is_unknown_until_a_summary_gives_it(evalcard, query):
    assert query(RUNS, shard(1, f1=0.9, size=7), shard(2, f1=0.5, size=7)) == [row({"size": 7}, 2, "job")]
    assert "each give their own f1" in evalcard("validate").stderr
    assert query(RUNS, figures(id="job", metrics={"f1": 0.6})) == [row({"f1": 0.6, "size": 7}, 2, "job")]
    assert evalcard("validate").stderr == ""
    assert evalcard("add", "data/runs", "--into", "copy").status == 0
    assert evalcard("query", RUNS, "copy").stdout == evalcard("query", RUNS).stdout


def test_a_summary_does_not_stand_in_for_a_missing_shard(query):
    found = query(RUNS, shard(1), figures(id="job", metrics={"f1": 0.6}))
    assert found == [row({"f1": 0.6}, 1, "job", "partial")]


def test_a_stored_run_is_clean_redacted_and_completed_by_adding_again(evalcard, project):
    evalcard("add", write("in/a.json", figures(metrics={"size": 7, "f1": None})))
    evalcard("add", write("in/a.json", figures(metrics={"f1": 0.9})))
    [stored] = project.glob("data/runs/demo/*")
    assert stored.read_text() == (
        f'{{"schema":"evalcard.run/1","suite":"demo","candidate":"a","at":"{at(1)}",'
        '"metrics":{"f1":0.9,"size":7}}\n'
    )
    assert evalcard("add", "in/a.json").stdout.startswith("unchanged")
    evalcard("add", write("in/a.json", figures(metrics={fake_key(): 1})))
    assert len(json.loads(stored.read_text())["metrics"]) == 3
    assert fake_key() not in stored.read_text()


@pytest.mark.parametrize("deleted", ["*.json", "001.json"])
def test_history_read_back_keeps_every_metric(build, evalcard, project, deleted):
    many = {f"m{n}": 1 / 3 * 10 ** (n - 12) for n in range(25)}
    site = build(
        run(scenarios("p f", metrics={"tone": 1 / 3})),
        figures(night=1.01, metrics={"f1": 2 / 3}),
        figures(suite="figures", metrics=many),
        run([{"scenario": "s", "outcome": "measured", "score": 3.5}], suite="scores"),
    )
    before = site.raw("history.jsonl")
    assert '"metrics":{"f1":0.6667,"tone":0.3333}' in before
    assert '"own_metrics":["f1"]' in before
    for path in project.glob(f"data/runs/{deleted}"):
        path.unlink()
    write("data/runs/archive.jsonl", before)
    assert evalcard("build").status == 0
    assert site.raw("history.jsonl") == before
    assert "score averages 3.5" in site.words("suites/scores/index.html")
