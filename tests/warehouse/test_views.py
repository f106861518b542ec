import pytest

from tests.support import at, run, scenarios, tally, trials, write

COLUMNS = {
    "trials": "scenario trial outcome score confidence latency_ms input_tokens cached_tokens output_tokens "
    "cost_usd",
    "scenario_runs": "scenario status trials_passed trials_scored trials_errored confidence "
    "is_confidently_wrong is_underconfident",
    "runs": "status passed scored flaky errored pass_rate trial_pass_rate input_tokens output_tokens "
    "cost_usd p50_ms p95_ms model commit newly_failing newly_passing",
}


@pytest.mark.parametrize("view", COLUMNS)
def test_views_have_their_public_columns_even_with_no_runs(rows, view):
    write("data/runs/README.md", "")
    types = dict(rows(f"select column_name, column_type from (describe {view})"))
    assert types.keys() >= {"suite", "candidate", "run", *COLUMNS[view].split()}
    assert types["run_at"] == "TIMESTAMP"


def test_coarse_grains_invent_nothing(rows):
    runs = run(trials("x", "pppff")), run(night=2, tallies=[tally("x", 3, 5)])
    counted = "(select count(*) from {} v where v.run = runs.run)"
    sql = (
        f"select {counted.format('trials')}, {counted.format('scenario_runs')}, flaky from runs order by run"
    )
    found = rows(sql, *runs, run(night=3, totals={"passed": 0, "scored": 1}))
    assert found == [(5, 1, 1), (0, 1, 1), (0, 0, None)]


def test_rows_stay_with_their_run_whatever_the_file_order(rows):
    runs = [run(trials(f"n{night}", "p"), night=night) for night in (3, 12, 1, 7, 11, 2, 9, 4, 10, 6, 5, 8)]
    found = rows("select run_at, scenario from trials", run(trials=[], night=0), *runs)
    assert found == [(at(night), f"n{night}") for night in range(1, 13)]


def test_a_trial_keeps_every_field(query):
    fields = {
        "trial": 0,
        "score": -1.5,
        "confidence": 0.25,
        "latency_ms": 8.5,
        "gated": False,
        "version": "v2",
    }
    fields |= {
        "notes": ["it's <b>"],
        "metrics": {"a b": 1},
        "labels": {"path": "full"},
        "url": "https://t.example",
    }
    [row] = query("from trials", run(trials("日本語", "f", **fields)))
    assert {key: row[key] for key in ("scenario", *fields)} == {"scenario": "日本語", **fields}


def test_flips_since_the_run_before(by_case):
    def nights(*outcomes):
        return [run(scenarios(each), night=night) for night, each in enumerate(outcomes, 1)]

    cases = {
        "first": (nights("f"), ([], [])),
        "both ways": (nights("p p f pf", "f pf p f"), (["s1", "s2"], ["s3"])),
        "new or unscored": (nights("p e p", "e f p f"), ([], [])),
        "over an outage": (nights("p", "e", "f"), (["s1"], [])),
        "over a probe": ([*nights("p", "f"), run(scenarios("f"), night=1.5, evidence=False)], (["s1"], [])),
        "other candidate": ([*nights("p"), run(scenarios("f"), night=2, candidate="b")], ([], [])),
        "totals": ([*nights("p"), run(night=2, totals={"passed": 0, "scored": 1})], (None, None)),
    }
    found = by_case("newly_failing, newly_passing", {name: history for name, (history, _) in cases.items()})
    assert found == {name: expected for name, (_, expected) in cases.items()}


def test_a_successors_first_run_is_compared_with_its_predecessor(rows):
    runs = run(scenarios("f"), candidate="b"), run(night=2), run(scenarios("f"), night=3, candidate="b")
    config = 'candidate = ["a", { name = "b", from = 2026-03-03 }]'
    assert rows("select newly_failing from runs", *runs, config=config) == [[], [], ["s1"]]


def test_a_trial_may_hold_a_whole_log(rows):
    logged = run(trials("x", "f", output="…" * 12_000_000))
    assert rows("select len(output) from trials", logged, config='publish = "text"') == [12_000_000]


def test_calibration_weighs_each_scenario_the_same(rows):
    stated = run(trials("x", "pppf", confidence=1), trials("y", "f", confidence=0.5), trials("z", "p"))
    found = rows("select scenarios, mean_confidence, pass_rate, brier from calibration", stated, run(night=2))
    assert found == [(2, 0.75, 0.375, 0.25)]


def test_costs_keep_runs_reruns_and_the_judge_apart(rows):
    runs = (
        run(trials("x", "pf", cost_usd=1, judge_cost_usd=0.25)),
        run(trials("x", "p", cost_usd=1), night=2, usage={"judge_cost_usd": 3}),
        run(trials("x", "p", cost_usd=0.5, judge_cost_usd=0.125), night=3, confirms=at(2)),
        run(trials("x", "p"), night=40),
        run(trials("x", "p", cost_usd=7), candidate="b"),
    )
    assert rows("select candidate, month(month), purpose, cost_usd, is_partial from costs", *runs) == [
        ("a", 3, "judge", 3.625, False),
        ("a", 3, "rerun", 0.5, False),
        ("a", 3, "run", 3, False),
        ("a", 4, "judge", None, True),
        ("a", 4, "run", None, True),
        ("b", 3, "run", 7, False),
    ]


def test_latencies_leave_out_outages_and_probes(rows):
    runs = (
        run(trials("x", "p", latency_ms=100)),
        run(trials("x", "f", latency_ms=300), night=2),
        run(trials("x", "e", latency_ms=1), night=3),
        run(trials("x", "p", latency_ms=1), night=4, evidence=False),
    )
    assert rows("select scenario, trials, p50_ms, p95_ms from latencies", *runs) == [("x", 2, 200, 290)]


def test_a_large_project_gives_the_same_from_a_temporary_file(rows, monkeypatch):
    sql = "select *, current_setting('memory_limit') from runs"
    in_memory = rows(sql, run(scenarios("pp pf", cost_usd=1)), run(night=2))
    monkeypatch.setattr("evalcard.warehouse.database._MOST_IN_MEMORY", 0)
    assert rows(sql) == in_memory
