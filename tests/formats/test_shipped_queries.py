import gzip
import json
import subprocess
import sys

import pytest

from tests.support import json_lines, write

TEXT = '[defaults]\npublish = "text"'


def outcomes(run):
    return [trial["outcome"] for trial in run.trials]


def spec(kind="basic.match:Match", models=("wren-1",)):
    return {
        "spec": {
            "completion_fns": models,
            "eval_name": "teas.dev.v0",
            "base_eval": "teas",
            "run_id": "260301020000ABCD",
            "created_at": "2026-03-01 02:00:00.5",
            "run_config": {
                "eval_spec": {
                    "cls": f"evals.elsuite.{kind}",
                    "args": {"samples_jsonl": "/home/kim/teas.jsonl"},
                },
                "command": "/home/kim/bin/oaieval wren-1 teas",
            },
        }
    }


def event(sample, kind, **data):
    return {"sample_id": f"teas.dev.{sample}", "type": kind, "data": data}


def call(sample, answer, tokens=5, model="wren-1-0301"):
    usage = {"prompt_tokens": tokens, "completion_tokens": 1}
    prompt = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Which tea?"}]
    return event(sample, "sampling", prompt=prompt, sampled=[answer], model=model, usage=usage)


MATCHES = [
    call(0, "sencha"),
    call(1, "cola"),
    event(1, "match", correct=False, expected="oolong"),
    event(0, "match", correct=True, expected="sencha"),
    event(0, "metrics", accuracy=1.0, f1_score=0.5),
]
REPORT = {
    "final_report": {
        "accuracy": 0.5,
        "f1_score": 0.5,
        "boostrap_std": 0.1,
        "usage_total_tokens": 12,
        "bleu": 9,
    }
}


def test_openai_evals_matches_are_trials(read):
    write("data/runs/log.jsonl", json_lines(spec(), REPORT, *MATCHES))
    [run] = read(config=TEXT)
    assert (run.suite, run.candidate, run.model, run.complete) == ("teas.dev", "wren-1", "wren-1-0301", True)
    assert (run.at.isoformat(), run.metrics) == ("2026-03-01T02:00:00+00:00", {"bleu": 9})
    assert run.params == {"eval": "teas.dev.v0", "dataset": "teas.jsonl"}
    passed, failed = run.trials
    assert (outcomes(run), passed["metrics"], passed["input_tokens"]) == (
        ["pass", "fail"],
        {"f1_score": 0.5},
        5,
    )
    assert (failed["input"], failed["output"], failed["notes"]) == ("Which tea?", "cola", ["[target] oolong"])


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([], []),
        ([REPORT], []),
        (MATCHES, ["pass", "fail"]),
        ([REPORT, *MATCHES[:3]], ["error", "fail"]),
    ],
)
def test_an_openai_evals_log_that_is_cut_short_is_unfinished(read, lines, expected):
    write("data/runs/log.jsonl", json_lines(spec(), *lines))
    [run] = read()
    assert (run.complete, [trial["outcome"] for trial in run.rows]) == (False, expected)


def test_a_model_graded_eval_leaves_out_its_judge_s_tokens_and_faults(read):
    lines = [spec("modelgraded.classify:ModelBasedClassify", ["wren-1", "owl"])]
    for sample, (choice, score) in enumerate([("Y", 1), ("N", 0), ("__invalid__", 0)]):
        lines += [call(sample, "tea"), call(sample, "Because.", 900, "owl")]
        lines += [event(sample, "metrics", choice=choice, score=score)]
    lines += [
        event(3, "error", type="RateLimitError", message="429"),
        {"final_report": {"score": 0.33, "counts/Y": 1}},
    ]
    write("data/runs/log.jsonl", json_lines(*lines))
    [run] = read(config=TEXT)
    assert outcomes(run) == ["pass", "fail", "error", "error"]
    assert (run.model, run.params["judge"], run.metrics, run.complete) == ("wren-1-0301", "owl", {}, True)
    assert [trial.get("input_tokens") for trial in run.trials] == [5, 5, 5, None]
    assert [run.trials[place]["notes"] for place in (1, 3)] == [
        ["[reason from judge] Because."],
        ["RateLimitError: 429"],
    ]


def test_an_early_openai_evals_log_with_only_choices_gives_the_report_s_figures(read):
    header = spec("modelgraded.classify:ModelBasedClassify")
    header["spec"] |= {"completion_fns": None, "model_name": "wren-0"}
    lines = [header, event(0, "metrics", choice="A"), {"final_report": {"counts/choice/A": 1}}]
    write("data/runs/log.jsonl", json_lines(*lines))
    [run] = read()
    assert (run.candidate, run.metrics, run.rows) == ("wren-0", {"counts/choice/A": 1}, [])


def result(question, *marks, **fields):
    scores = [{"name": name, "score": mark} for name, mark in zip(("tone", "facts"), marks, strict=False)]
    return {
        "input": {"question": question},
        "output": "Green.",
        "status": "success",
        "scores": scores,
    } | fields


def export(*results, keys=("evals", "results"), **fields):
    entry = {"name": "Teas", "filepath": "/home/kim/app/shop.eval.ts", keys[1]: results} | fields
    run = {"id": 1, "runType": "full", "createdAt": "2026-03-01 02:00:00"}
    return write("data/runs/evalite.json", {"run": run, keys[0]: [entry]})


@pytest.mark.parametrize("keys", [("evals", "results"), ("suites", "evals")])
def test_evalite_scores_are_means_and_inputs_are_digested(read, keys):
    thrown = result("c", status="fail", output={"message": "429 in /home/kim/app/ask.ts", "stack": "at ask"})
    export(
        result("Ada's tea?", 1, 0.5), result("Ada's tea?", 0.2, 0.4), result("b", 1, None), thrown, keys=keys
    )
    [run] = read()
    assert (run.suite, run.at.hour, run.complete) == ("shop", 2, True)
    assert outcomes(run) == ["measured", "measured", "error", "error"]
    assert [trial.get("score") for trial in run.trials] == pytest.approx([0.75, 0.3, None, None])
    assert (run.trials[1]["trial"], run.trials[3]["notes"]) == (2, ["429 in ask.ts"])
    assert [word for word in ("Ada", "kim") if word in run.model_dump_json()] == []


def test_an_evalite_variant_is_a_candidate_and_a_scorer_can_decide(read):
    export(
        result("a", 0.9, 0.1),
        result("b", 0.1, 0.9),
        name="Teas [small]",
        variantName="small",
        variantGroup="Teas",
    )
    [run] = read(config='[defaults]\nscorer = "facts"\npass_at = 0.8')
    assert (run.candidate, run.trials[0]["scenario"][:6], outcomes(run)) == (
        "small",
        "Teas #",
        ["fail", "pass"],
    )


@pytest.mark.parametrize(
    "results", [[], [result("a", status="running")], [result("a", status="fail", input=None)]]
)
def test_an_evalite_eval_that_did_not_run_through_is_unfinished(read, results):
    export(*results)
    assert [run.complete for run in read()] == [False]


def test_evalite_s_report_gives_each_run_apart_and_adds_once(evalcard, query):
    def begin(minute, kind="FULL"):
        return {"startTime": f"2026-03-01T02:{minute}:00.100Z", "type": f"{kind}_RUN_BEGIN"}

    def line(*results):
        return {"filepath": "C:\\app\\shop.eval.ts", "name": "Teas", "results": results, "sourceCodeHash": ""}

    lines = [
        begin(10),
        line(result("a", 1)),
        begin(20, "PARTIAL"),
        line(result("b", 0)),
        begin(30, "PARTIAL"),
    ]
    write("evalite-report.jsonl", json_lines(*lines, begin(40)))
    assert evalcard("add", "evalite-report.jsonl").stdout.count("added") == 3
    assert evalcard("add", "evalite-report.jsonl").stdout.count("unchanged") == 3
    rows = query("select suite, minute(run_at), passed, scored, status from runs order by run_at")
    assert [tuple(row.values()) for row in rows] == [
        ("shop", 10, 1, 1, "pass"),
        ("shop", 20, 0, 1, "fail"),
        ("shop", 40, 0, 0, "error"),
    ]


def case(name, status, *statuses):
    checks = [
        {
            "metric_name": f"m{place}",
            "threshold": 0.8,
            "score": {1: 1, 2: 0.25, 4: 7}.get(each),
            "eval_status": each,
        }
        for place, each in enumerate(statuses)
    ]
    return {"eval_id": name, "final_eval_status": status, "overall_eval_metric_results": checks}


def adk(*cases, second=0):
    moment = 1772330400.5 + second
    header = {"eval_set_result_id": f"tea_agent_teas_{moment}", "eval_set_id": "teas"}
    return header | {"eval_case_results": cases, "creation_timestamp": moment}


@pytest.mark.parametrize("encode", [json.dumps, lambda value: json.dumps(json.dumps(value))])
def test_adk_crashes_and_broken_judges_are_errors(read, evalcard, encode):
    usage = {"prompt_token_count": 10, "candidates_token_count": 2, "thoughts_token_count": 3}
    events = [{"usage_metadata": None}, *[{"usage_metadata": usage, "model_version": "wren-1"}] * 2]
    cases = [case("a", 1, 1, 4) | {"session_details": {"events": events}}, case("b", 2, 3, 2), case("c", 2)]
    cases += [case("d", 1, 1, 3), case("e", 3, 3), case("f", 3, 4), {"eval_id": "g", "final_eval_status": 2}]
    write("data/runs/tea_agent/.adk/eval_history/x.evalset_result.json", encode(adk(*cases)))
    write("data/runs/tea_agent/.adk/artifacts/table.csv", "id,passed\na,1\n")
    [run] = read()
    assert (run.suite, run.candidate, run.model, run.at.hour) == ("teas", "tea_agent", "wren-1", 2)
    assert outcomes(run) == ["pass", "fail", "error", "error", "error", "measured", "fail"]
    assert (run.trials[0]["input_tokens"], run.trials[0]["output_tokens"]) == (20, 10)
    assert run.trials[1]["notes"] == ["m0 was not evaluated", "m1 missed its threshold of 0.8"]
    assert evalcard("validate").stderr == ""


def test_adk_files_of_one_case_each_are_one_run_and_an_empty_one_is_unfinished(read):
    for name, second in [("a", 0), ("b", 0.2), ("c", 30)]:
        write(f"data/runs/{name}.json", adk(case(name, 1, 1), second=second))
    write("data/runs/later.json", adk(second=90000))
    assert [(len(run.trials), run.complete) for run in read()] == [(3, True), (0, False)]


NIGHT = "2026-03-01-02-00-00--nightly"


def exercise(name, *tries, night=NIGHT, **fields):
    language, _, own = name.rpartition("/")
    folder = f"{language}/exercises/practice/{own}" if language else own
    document = {
        "testdir": f"/benchmarks/{night}/{folder}",
        "testcase": own,
        "model": "wren-1",
        "tests_outcomes": tries,
        "cost": 0.01,
        "duration": 1.5,
        "num_error_outputs": 0,
        "num_exhausted_context_windows": 0,
        "chat_hashes": [["a", "b"]] * len(tries),
    }
    return write(f"data/runs/{night[-7:]}/{folder}/.aider.results.json", document | fields)


def test_aider_s_folder_is_one_run_whose_last_try_decides(read, evalcard):
    write(exercise("go/bowling", False, True).with_name("package.json"), {"name": "bowling"})
    exercise("python/bowling", False, False)
    write(
        exercise("cpp/clock"),
        {"exception": 'Traceback:\n  File "/aider/x.py"\nValueError: no /home/kim/a.json\n'},
    )
    exercise("rust/down", False, False, num_error_outputs=8, chat_hashes=[])
    exercise("rust/long", False, num_error_outputs=1, num_exhausted_context_windows=1, chat_hashes=[])
    [run] = read()
    assert (run.suite, run.candidate, run.key, run.complete) == (
        "aider-polyglot",
        "wren-1",
        "2026-03-01T02:00:00Z",
        True,
    )
    assert {trial["scenario"]: trial["outcome"] for trial in run.trials} == {
        "cpp/clock": "error",
        "go/bowling": "pass",
        "python/bowling": "fail",
        "rust/down": "error",
        "rust/long": "fail",
    }
    crashed, passed = run.trials[:2]
    assert crashed["notes"] == ["ValueError: no a.json"]
    assert (passed["metrics"], passed["latency_ms"], passed["cost_usd"]) == ({"first_try": 0}, 1500, 0.01)
    assert evalcard("validate").stderr == ""


@pytest.mark.parametrize("prefix", ["", "go/"])
def test_an_aider_run_with_exercises_left_is_unfinished(read, prefix):
    write(exercise(f"{prefix}a", True).parent.with_name("b") / ".docs/instructions.md", "Brew.")
    exercise(f"{prefix}a", False, night="2026-03-02-02-00-00--another")
    assert sorted((run.at.day, outcomes(run), run.complete) for run in read()) == [
        (1, ["pass"], False),
        (2, ["fail"], True),
    ]


def test_an_undated_aider_folder_is_known_by_all_its_files(evalcard):
    actions = []
    for is_solved in (True, True, False):
        exercise("a", True, night="undated")
        exercise("b", is_solved, night="undated")
        actions += evalcard("add", "data/runs/undated", "--into", "kept").stdout.split()[:1]
    assert actions == ["added", "unchanged", "added"]


def test_a_damaged_aider_file_is_named(refusal):
    exercise("a", True)
    write(exercise("b", True), '{"testcase": ')
    assert "../b/.aider.results.json: not valid JSON" in refusal()


def test_lighteval_tasks_are_runs_with_only_metrics(read):
    results = {
        "lighteval|gsm8k|5": {"em": 0.25, "em_stderr": 0.1, "maj@8": 0.5},
        "mmlu:anatomy|0": {"acc": 0.0, "acc_stderr": float("nan")},
        "wikitext|0": {"ppl": float("nan")},
        "mmlu:_average|0": {"acc": 0.0},
        "all": {"em": 0.25},
    }
    config = {"lighteval_sha": "?", "start_time": 1772330400.5, "model_name": "/home/kim/models/wren"}
    write("data/runs/results_2026-04-02T03-04-05.678.json", {"config_general": config, "results": results})
    runs = {run.suite: run for run in read()}
    assert {name: (run.metrics, run.complete) for name, run in runs.items()} == {
        "gsm8k": ({"em": 0.25, "maj@8": 0.5}, True),
        "mmlu:anatomy": ({"acc": 0}, True),
        "wikitext": ({}, False),
    }
    run = runs["gsm8k"]
    assert (run.candidate, run.model, run.key, run.params) == (
        "wren",
        "wren",
        "2026-04-02T03:04:05Z",
        {"fewshot": "5"},
    )


def test_a_packed_file_with_a_byte_order_mark_and_a_huge_value_is_read(read):
    document = adk(case("a", 1, 1) | {"user_id": "\ud83d" + "x" * 20 * 2**20})
    write("data/runs/[x].json.gz", gzip.compress(b"\xef\xbb\xbf" + json.dumps(document).encode(), 1))
    assert outcomes(read()[0]) == ["pass"]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (adk(case(None, 1, 1)), "looks like adk results, but column 'scenario'"),
        (adk(case("a", 1, 1)) | {"creation_timestamp": 0}, "pass --at TIME"),
        ({"config_general": {"lighteval_sha": "?", "model_name": "m"}, "results": {}}, "but holds none"),
    ],
)
def test_a_fault_names_its_fix(refusal, document, cause):
    write("data/runs/x.json", document)
    assert cause in refusal()


def test_adding_another_format_does_not_load_duckdb(project):
    write("r.csv", "id,passed\na,1\n")
    program = "import sys; from evalcard.cli.main import main; main(['add', 'r.csv']); print('duckdb' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split()[-1] == "False"
