"""Tables whose rows are not plain trials, and the columns that no field takes."""

import json

import pytest

from tests.support import json_lines, write

CSV, JSON, JSONL = (f"data/runs/2026-03-01.{suffix}" for suffix in ("csv", "json", "jsonl"))
ROWS = [{"id": "a", "passed": True}, {"id": "b", "passed": False}]


def sources(*lines):
    return "\n".join(["[[sources]]", 'glob = "data/runs"', *lines])


def column(run, key):
    return [trial.get(key) for trial in run.trials]


def totals(runs):
    return [(run.totals.passed, run.totals.scored) for run in runs]


@pytest.mark.parametrize(
    "text",
    [
        "id,passed,total,resolved\na,39,40,false\nb,40,40,true\n",
        "id,passed,failed,status\na,39,1,FAIL\nb,40,0,PASS\n",
        "id,passed,total,trial\na,39,40,1\nb,40,40,1\n",
    ],
)
def test_counts_of_checks_are_partial_credit(read, text):
    write(CSV, text)
    [run] = read()
    assert (column(run, "outcome"), column(run, "score")) == (["fail", "pass"], [0.975, 1])


@pytest.mark.parametrize(
    "text",
    [
        "id,passed,trials,status\na,4,5,pass\n",
        "id,passed,total,status\na,4,5,ok\n",
        "id,passed,total,success\na,4,5,true\n",
    ],
)
def test_counts_of_trials_stay_tallies(read, text):
    write(CSV, text)
    assert [(each["passed"], each["scored"]) for each in read()[0].tallies] == [(4, 5)]


@pytest.mark.parametrize(
    "text",
    [
        "date,passed,total\n2026-03-01,19,20\n2026-03-02,9,20\n",
        "date,passed,total\n2026-03-01,19,20\n2026-03-01,9,20\n",
        "ts,n_passed,n_failed\n2026-03-01,19,1\n2026-03-02,9,11\n",
        "name,date,passed,total,status\nnightly,2026-03-01,19,20,pass\nnightly,2026-03-02,9,20,fail\n",
        "id,date,correct,total\nr1,2026-03-01,19,20\nr2,2026-03-02,9,20\n",
        "date,n,accuracy\n2026-03-01,20,0.95\n2026-03-02,20,0.45\n",
        "date;cases;Pass rate\n2026-03-01;20;95\n2026-03-02;20;45\n",
        "date,n_cases,n_scored,pass_rate\n2026-03-01,24,20,95%\n2026-03-02,24,20,45%\n",
    ],
)
def test_a_row_of_totals_is_a_run(read, text):
    write(CSV, text)
    assert totals(sorted(read(), key=lambda run: run.key)) == [(19, 20), (9, 20)]


@pytest.mark.parametrize(
    "text",
    ["topic,passed,total\nx,3,4\ny,2,4\n", "date,topic,passed,total\n2026-03-01,x,3,4\n2026-03-01,y,2,4\n"],
)
def test_a_breakdown_is_not_a_series_of_runs(read, text):
    write(CSV, text)
    assert read() == []


def test_a_rate_that_no_count_gives_is_a_metric_and_not_made_into_one(read):
    write(CSV, "date,n,accuracy\n2026-03-01,10,0.873\n")
    [run] = read()
    assert (run.metrics["accuracy"], run.totals.scored if run.totals else 0) == (0.873, 0)


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        (
            CSV,
            "date,f1,hops\n2026-03-01,0.9,3\n2026-03-02,0.8,4\n",
            [{"f1": 0.9, "hops": 3}, {"f1": 0.8, "hops": 4}],
        ),
        (CSV, "model;Recall\nx;0,9\ny;80%\n", [{"Recall": 0.9}, {"Recall": 0.8}]),
        (CSV, "date,passed,total,f1\n2026-03-01,1,2,0.9\n", [{"f1": 0.9}]),
        (JSON, {"model": "x", "metrics": {"f1": 0.9}}, [{"f1": 0.9}]),
        (JSON, {"runs": [{"model": "x", "f1": 0.9}, {"model": "y", "f1": 0.8}]}, [{"f1": 0.9}, {"f1": 0.8}]),
        (CSV, "Frage,f1\na,0.9\nb,0.8\n", []),
        (CSV, "Frage,f1,timestamp\na,0.9,2026-03-01 02:00\nb,0.8,2026-03-01 02:01\n", []),
        (CSV, "date,visitors\n2026-03-01,9\n", []),
        (JSON, {"train": {"f1": 0.9}, "test": {"f1": 0.8}}, []),
        ("data/runs/settings.json", {"quality": 80}, []),
    ],
)
def test_a_row_with_scores_and_no_scenario_is_a_run_s_metrics(read, path, content, expected):
    write(path, content)
    assert [run.metrics for run in read()] == expected


def test_totals_win_over_a_list_of_only_the_failures(read):
    write(JSON, {"passed": 9, "total": 10, "results": ROWS[1:]})
    assert totals(read()) == [(9, 10)]


def test_a_summary_beside_its_rows_adds_no_run(read):
    write("data/runs/2026-03-01/rows.json", ROWS)
    write("data/runs/2026-03-01/summary.json", {"passed": 1, "total": 2})
    assert [column(run, "outcome") for run in read()] == [["pass", "fail"]]


@pytest.mark.parametrize(
    "content",
    [
        {
            "summary": {"passed": 1, "total": 2},
            "by_topic": {"x": {"passed": 1}, "y": {"passed": 0}},
            "results": ROWS,
        },
        {"a": {"passed": True}, "b": {"passed": False}},
        {"cases": {"a": "pass", "b": "fail"}},
        {"columns": ["id", "passed"], "data": [["a", True], ["b", False]]},
    ],
)
def test_rows_inside_a_document_need_no_mapping(read, content):
    write(JSON, content)
    [run] = read()
    assert (column(run, "scenario"), column(run, "outcome")) == (["a", "b"], ["pass", "fail"])


@pytest.mark.parametrize(
    "content",
    [
        {"before": ROWS, "after": ROWS},
        {"failures": ROWS[1:]},
        {"strict": True, "noEmit": False},
        {"services": [{"name": "db", "status": "ok"}]},
        [{"id": "a", "question": "When?", "year": 1999}],
    ],
)
def test_doubtful_rows_are_not_read(read, content):
    write(JSON, content)
    assert read() == []


@pytest.mark.parametrize(
    ("header", "rows", "candidates"),
    [
        ("solver", "x y", ["x", "y"]),
        ("experiment", "x x", ["x"]),
        ("solver,model", "x,m y,m", ["x/m", "y/m"]),
        ("experiment,model", "x,m x,n", ["m", "n"]),
        ("experiment", "run-2026-03-01 run-2026-03-01", ["default"]),
        ("solver", " x y", ["default", "x", "y"]),
    ],
)
def test_a_solver_or_experiment_names_the_candidate(read, header, rows, candidates):
    write(CSV, "\n".join([f"id,passed,{header}", *(f"a,1,{row}" for row in rows.split(" "))]))
    assert [run.candidate for run in read()] == candidates


def test_an_older_file_may_lack_a_mapped_column(read):
    write(CSV, "id,passed\na,1\n")
    write("data/runs/2026-03-02.csv", "id,passed,arm\na,1,x\n")
    assert [run.candidate for run in read(config=sources('fields = { candidate = "arm" }'))] == [
        "default",
        "x",
    ]


EXTRAS = """id,passed,faithfulness,cited,judge,temperature,area,expected,failure_mode,api_key
a,1,0.9,yes,j-1,0.2,billing,4,unset,hunter2
b,1,0.8,no,j-1,0.2,billing,5,unset,hunter2
c,0,,no,j-1,0.2,search,6,timeout,hunter2
"""


def test_further_columns_become_metrics_params_and_labels(read, evalcard):
    write(CSV, EXTRAS)
    [run] = read()
    assert column(run, "metrics") == [
        {"faithfulness": 0.9, "cited": 1},
        {"faithfulness": 0.8, "cited": 0},
        {"cited": 0},
    ]
    assert run.params == {"judge": "j-1", "temperature": "0.2"}
    assert [labels["area"] for labels in column(run, "labels")] == ["billing", "billing", "search"]
    assert evalcard("validate").stderr.count("not read: 'expected', 'failure_mode' and 'api_key'") == 1


def test_ignored_columns_are_neither_read_nor_listed(read, evalcard):
    write(CSV, EXTRAS)
    [run] = read(config=sources('ignore = ["Judge", "cited", "expected", "failure_mode", "api_key"]'))
    assert (run.params, run.trials[0]["metrics"]) == ({"temperature": "0.2"}, {"faithfulness": 0.9})
    assert evalcard("validate").stderr == ""


def test_a_bad_cell_in_an_unmapped_metric_is_named_but_stops_nothing(read, evalcard):
    write(CSV, "id,passed,bleu\na,1,0.5\nb,1,0.5\nc,0,#DIV/0!\n")
    result = evalcard("validate")
    assert (result.status, "line 4: 'bleu' is not a number" in result.stderr) == (0, True)
    assert column(read()[0], "metrics") == [{"bleu": 0.5}, {"bleu": 0.5}, None]


def test_scores_without_a_rule_are_measured_and_the_question_stays_private(read):
    write(CSV, "user_input,faithfulness\nWhen is lunch?,1\nWhere?,0.2\nWhy?,NaN\nAverage,0.6\n")
    [run] = read()
    assert column(run, "outcome") == ["measured", "measured", "skip"]
    assert "lunch" not in run.model_dump_json()
    [run] = read(config='[defaults]\npass_when = ["faithfulness >= 0.7"]')
    assert column(run, "outcome") == ["pass", "fail", "skip"]


def test_langfuse_scores_are_gathered_by_trace(read):
    rows = [
        ("t1", "helpful", "NUMERIC", 1, None),
        ("t2", "helpful", "NUMERIC", 0, None),
        ("t1", "tone", "CATEGORICAL", 0, "curt"),
    ]
    names = ("traceId", "name", "dataType", "value", "stringValue")
    write(JSON, {"data": [dict(zip(names, row, strict=True), id=f"s{n}") for n, row in enumerate(rows)]})
    [run] = read()
    assert (column(run, "scenario"), column(run, "metrics")) == (
        ["t1", "t2"],
        [{"helpful": 1}, {"helpful": 0}],
    )
    assert run.trials[0]["labels"] == {"tone": "curt"}


def test_a_trial_in_several_score_rows_passes_only_if_all_do(read):
    write(CSV, "id,metric,score,passed\na,x,0.9,1\na,y,0.2,0\nb,x,0.9,1\nb,y,0.8,1\n")
    [run] = read()
    assert (column(run, "outcome"), run.trials[0]["metrics"]) == (["fail", "pass"], {"x": 0.9, "y": 0.2})


def test_bfcl_is_its_totals(read):
    first = {"accuracy": 0.8, "correct_count": 8, "total_count": 10}
    write(
        "data/runs/2026-03-01/score/m1/BFCL_v3_simple_score.json",
        json_lines(first, {"id": "s_3", "valid": False}),
    )
    assert [(run.suite, run.candidate, *totals([run])) for run in read()] == [("bfcl/simple", "m1", (8, 10))]


def test_a_skill_passes_when_all_its_expectations_hold(read):
    runs = [
        {
            "eval_id": 1,
            "configuration": name,
            "result": {"pass_rate": passed / 4, "passed": passed, "total": 4},
        }
        for name, passed in (("with_skill", 4), ("without_skill", 3))
    ]
    write(JSON, {"metadata": {"skill_name": "tidy", "executor_model": "<model-name>"}, "runs": runs})
    found = [(run.suite, run.candidate, run.model, *column(run, "outcome")) for run in read()]
    assert found == [("tidy", "with_skill", None, "pass"), ("tidy", "without_skill", None, "fail")]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (JSON, {"run_summary": {"pass_rate": {"mean": 1.0, "stddev": 0.0}}}),
        (CSV, "model,count,mean,name\nm,1.0,0.12,exact_match\nm,1.0,0.08,f1\n"),
        (CSV, "kind,split,count,mean,name\nk,test,1.0,0.91,exact_match\nk,test,1.0,0.92,exact_match\n"),
        (CSV, "when,accuracy\n2026-03-01T10:00:00Z,0.92\n2026-03-02T10:00:00Z,0.94\n"),
        (CSV, "id,caught,should_find\na,true,true\nb,false,false\n"),
    ],
)
def test_no_mapping_is_offered_that_the_values_do_not_bear_out(evalcard, path, content):
    write(path, content)
    result = evalcard("validate", path)
    assert (result.status, "fields = " in result.stderr) == (1, False)


def test_an_offer_shows_what_it_would_read(evalcard):
    write(CSV, "Frage,Urteil\na,pass\nb,fail\n")
    assert "2 scenarios such as 'a', with 1 of 2 rows passing" in evalcard("validate", CSV).stderr


def test_json_numbers_written_as_text(read, refusal):
    rows = [{"id": "a", "ok": 1, "latency_ms": "812.345"}, {"id": "b", "ok": 1, "latency_ms": "900"}]
    write(JSONL, json_lines(*rows))
    assert column(read()[0], "latency_ms") == [812.345, 900]
    write(JSON, [{"id": "a", "ok": 1, "cost": "1,234"}])
    assert "record 1, column 'cost': '1,234' could be 1.234 or 1234" in refusal()


@pytest.mark.parametrize("name", ["apikey", "authorization", "pwd", "passwd", "cookie", "headers.x-team"])
def test_a_column_named_like_a_credential_is_not_published(read, name):
    write(JSON, json.dumps({"setup": {name: "plain"}, "results": [row | {name: "plain"} for row in ROWS]}))
    assert read()[0].params == {}


def test_a_prompt_is_a_digest_unless_it_is_mapped_and_an_unknown_setting_is_left_out(read):
    write(
        CSV,
        "id,passed,system_prompt,server\na,1,Be brief,http://llm.example\nb,0,Be brief,http://llm.example",
    )
    assert [value[0] for value in read()[0].params.values()] == ["#"]
    [run] = read(config=sources('fields = { "params.style" = "system_prompt" }'))
    assert run.params["style"] == "Be brief"


@pytest.mark.parametrize("total", [{}, {"total": 82}])
def test_totals_keep_their_skips_and_errors(read, total):
    write(JSON, json.dumps({"passed": 11, "failed": 37, "skipped": 32, "errors": 2} | total))
    [run] = read()
    assert (run.totals.scored, run.totals.skipped, run.totals.errored) == (48, 32, 2)
    assert totals(read(config='skips = "fail"')) == [(11, 80)]


def test_tallies_keep_their_skips_and_errors(read):
    write(CSV, "id,passed,failed,skipped,errored\na,1,1,3,2\n")
    assert read()[0].tallies == [{"scenario": "a", "passed": 1, "scored": 2, "skipped": 3, "errored": 2}]


@pytest.mark.parametrize(
    "content",
    [
        {"id": {"0": "a", "3": "b"}, "passed": {"0": True, "3": False}},
        {"id": ["a", "b"], "passed": [True, False]},
    ],
)
def test_a_data_frame_saved_by_column(read, content):
    write(JSON, json.dumps(content))
    [run] = read()
    assert (column(run, "scenario"), column(run, "outcome")) == (["a", "b"], ["pass", "fail"])


def test_a_row_of_scores_needs_the_scores_name(refusal):
    write(CSV, "id,metric,value\na,faith,1\na,,0.5\n")
    assert "line 3, column 'metric': no score is named" in refusal()


@pytest.mark.parametrize(("name", "is_said"), [("citation_ok", True), ("faithful", True), ("cached", False)])
def test_a_failed_check_beside_a_pass_is_pointed_out(evalcard, given, name, is_said):
    write(CSV, f"id,correct,{name}\na,1,0\nb,1,1\n")
    assert ("only correct decides" in evalcard("validate").stderr) == is_said


@pytest.mark.parametrize("name", ["hallucinated", "refused", "expected"])
def test_no_hint_takes_a_flag_that_is_true_of_failures_for_the_outcome(evalcard, name):
    result = evalcard("validate", str(write(CSV, f"id,{name}\na,true\nb,false\nc,false\n")))
    assert (result.status, "no outcome column" in result.stderr) == (1, True)
    assert "passing" not in result.stderr


def test_mlflows_yes_and_no_are_metrics(read):
    write(CSV, "request,response,correctness/value\nWhen?,Noon,yes\nWhere?,Unsure,no\n")
    assert column(read()[0], "metrics") == [{"correctness/value": 1}, {"correctness/value": 0}]


@pytest.mark.parametrize(("order", "is_said"), [("xyxy", True), ("xxyy", False)])
def test_models_that_only_the_path_names_are_pointed_out(evalcard, given, order, is_said):
    for day, model in enumerate(order, start=1):
        write(f"data/runs/{model}_2026-03-0{day}.json", json.dumps(ROWS))
    assert ("alternate as runs of table / default" in evalcard("validate").stderr) == is_said


_TWO = [{"id": "a", "passed": True}, {"id": "b", "passed": False}]
_KEYED = {"a": {"passed": True}, "b": {"passed": False}}


@pytest.mark.parametrize(
    ("document", "candidates"),
    [
        ({"gpt-4o": _TWO, "claude-3": _TWO}, ["claude-3", "gpt-4o"]),
        ({"results": {"gpt-4o": _KEYED, "qwen2.5": _KEYED}}, ["gpt-4o", "qwen2.5"]),
        ({"commit": "abc1234", "models": {"ours": _TWO, "theirs": _TWO}}, ["ours", "theirs"]),
        ({"by_category": {"math": _TWO[:1], "law": _TWO[1:]}}, ["default"]),
    ],
)
def test_scenarios_may_be_grouped_by_model_or_category(read, document, candidates):
    write("data/runs/2026-03-01.json", document)
    found = sorted((run.candidate, column(run, "outcome")) for run in read())
    assert found == [(name, ["pass", "fail"]) for name in candidates]


@pytest.mark.parametrize(
    "document",
    [
        {name: {"summary": {"score": 0.8}, "config": {"seed": 1}} for name in ("gpt-4o", "claude-3")},
        {"monday": _TWO, "tuesday": _TWO},
        {
            "models": {
                "ours": {"math": {"accuracy": 0.8}, "law": {"accuracy": 0.7}},
                "theirs": {"law": {"accuracy": 1}},
            }
        },
    ],
)
def test_groups_that_could_be_anything_are_not_guessed(evalcard, document):
    write("data/runs/2026-03-01.json", document)
    assert evalcard("validate").status == 1


def test_one_name_in_two_categories_is_not_taken_for_two_trials(evalcard):
    write("data/runs/2026-03-01.json", {"categories": {"math": _TWO, "law": _TWO}})
    assert evalcard("validate").status == 1


def test_a_fraction_of_passes_is_two_counts(read):
    write("data/runs/totals.csv", "date,suite,passed\n2026-03-01,all,19/20\n")
    write("data/runs/2026-03-02.csv", "case,passed\na,4 / 5\n")
    found = {each.suite: each for each in read()}
    assert (found["all"].totals.passed, found["all"].totals.scored) == (19, 20)
    assert found["table"].tallies == [{"scenario": "a", "passed": 4, "scored": 5}]


def test_a_word_under_failed_keeps_its_meaning(read):
    write(CSV, "id,failed\na,failed\nb,passed\nc,yes\nd,no\n")
    assert column(read()[0], "outcome") == ["fail", "pass", "fail", "pass"]


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("passed,error\na,x,1,pass,\na,y,,skip,", "skip"),
        ("passed,error\na,x,,skip,\na,y,1,pass,", "skip"),
        ("passed,error\na,x,,error,\na,y,0,fail,", "fail"),
        ("passed,error\na,x,1,pass,\na,y,,,RateLimitError: 429", "error"),
        ("passed,error\na,x,1,pass,\na,y,0.5,,", "pass"),
        ("failed\na,x,1,false\na,y,0,true", "fail"),
    ],
)
def test_the_worst_row_of_scores_decides_in_any_order(read, text, outcome):
    write(CSV, f"id,metric,score,{text}\n")
    assert column(read()[0], "outcome") == [outcome]


@pytest.mark.parametrize(
    "text",
    [
        "id,failed\na,1\nb,0\nTotal,1\n",
        "model,passed,total\na,4,5\nb,3,5\nTotal,7,10\n",
        "model,f1\na,0.9\nb,0.7\nAverage,0.8\n",
    ],
)
def test_a_closing_total_is_no_scenario_or_candidate(read, text):
    write(CSV, text)
    assert [name for run in read() for name in (column(run, "scenario") if run.trials else [run.model])] == [
        "a",
        "b",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,n_passed,n_total\n2026-03-01,1,200,1,300\n", "line 2 has 5 cells"),
        ("model,f1\nm,0,9\n", "line 2 has 3 cells"),
        ("f1,recall\n0,9,0,8\n", "line 2 has 4 cells"),
        ("date,passed,failed,total\n2026-03-01,8,5,10\n", "add up to more than the total"),
        ("date,passed,total\n2026-03-01,9,9\n2026-03-02,#REF!,9\n", "line 3, column 'passed'"),
        ("id,passed,total,trial\na,7,5,1\n", "line 2, column 'passed': more passed than the total"),
    ],
)
def test_shifted_or_impossible_figures_are_refused_in_every_shape(refusal, text, message):
    write(CSV, text)
    assert message in refusal()


@pytest.mark.parametrize(
    "content",
    [
        {"passed": [{"id": "a", "score": 1}], "failed": []},
        {"results": ROWS[:1], "failures": [{"id": "b", "reason": "wrong city"}]},
        {"results": ROWS[:1], "failed": ["b"]},
    ],
)
def test_a_list_of_only_the_passes_is_not_read_as_the_run(evalcard, content):
    result = evalcard("validate", write(JSON, content))
    assert (result.status, "only part of its results" in result.stderr) == (1, True)


def test_a_list_that_repeats_the_failures_changes_nothing(read):
    write(JSON, {"results": ROWS, "failures": [{"id": "b", "reason": "wrong city"}]})
    assert column(read()[0], "outcome") == ["pass", "fail"]


def test_a_model_with_no_rows_renames_no_other(read):
    write(JSON, {"gpt-4o": ROWS, "gpt-5": []})
    assert [run.candidate for run in read()] == ["gpt-4o"]


@pytest.mark.parametrize(("path", "labels"), [("cache", {"path": "cache"}), ("tickets/acme.pdf", None)])
def test_a_file_s_path_is_no_label(read, path, labels):
    write(CSV, f"id,passed,path\na,1,{path}\n")
    assert column(read()[0], "labels") == [labels]


def test_a_verdict_inside_an_object_contradicts_a_bare_success(refusal):
    write(JSON, [{"id": "a", "success": True, "result": {"passed": False}}])
    assert "'success' passes it, but 'result.passed' does not" in refusal()


@pytest.mark.parametrize("name", ["judge_rationale", "grader_comment", "judgeFeedback"])
def test_what_a_judge_said_is_no_param(read, name):
    write(CSV, f"id,passed,judge,{name}\na,0,j-1,Kim was told the wrong dose\n")
    assert read()[0].params == {"judge": "j-1"}


def test_a_list_of_errors_by_kind_is_not_taken_for_more_results(read, project):
    write("data/runs/2026-03-01.json", {"results": ROWS, "top_errors": [{"id": "E_TIMEOUT", "count": 3}]})
    assert len(read()[0].rows) == len(ROWS)


def test_trials_beside_a_runs_counts_need_not_be_their_total(read, project):
    write("data/runs/r.csv", "date,model,passed,failed,trials\n2026-03-01,a,140,10,3\n")
    assert (read()[0].totals.passed, read()[0].totals.scored) == (140, 150)
