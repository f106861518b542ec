import pytest

from tests.support import at, json_lines, run, write

RUN = "data/runs/night"


def row(test="sky", score=1, **fields):
    return {"timestamp": at(1), "test_id": test, "suite": "colours", "target": "a", "score": score} | fields


def write_index(*rows, name="index.jsonl"):
    write(f"{RUN}/{name}", json_lines(*rows))


def grader(name, score, kind="contains", **fields):
    return {"name": name, "type": kind, "score": score, "verdict": "pass" if score else "fail"} | fields


@pytest.mark.parametrize(
    ("given_row", "outcome", "score"),
    [
        (row(score=0.67, execution_status="ok"), "pass", 0.67),
        (row(score=0.9, execution_status="quality_failure"), "fail", 0.9),
        (row(score=0, execution_status="execution_error"), "error", None),
        (row(score=0, error="503"), "error", None),
        (row(score=0, scores=[grader("judge", 0, verdict="skip")]), "error", None),
        (row(score=0.8), "pass", 0.8),
        (row(score=0.79), "fail", 0.79),
    ],
)
def test_outcomes(read, given_row, outcome, score):
    write_index(given_row)
    [trial] = read()[0].trials
    assert (trial["outcome"], trial.get("score")) == (outcome, score)
    assert bool(trial.get("notes")) == (outcome != "pass")


@pytest.mark.parametrize("setting", ["pass_at = 0.5", 'scorer = "red"'])
def test_settings_override_the_status(read, setting):
    write_index(
        row(score=0.5, execution_status="quality_failure", scores=[grader("red", 1), grader("blue", 0)])
    )
    [trial] = read(config=f"[defaults]\n{setting}")[0].trials
    assert (trial["outcome"], trial["metrics"]["blue"]) == ("pass", 0)


def test_notes_leave_out_what_a_judge_says_of_the_answer(read):
    plain = grader("blue", 0, assertions=[{"text": 'Output does not contain "blue"', "passed": False}])
    judge = grader("tone", 0, "llm-grader", assertions=[{"text": "It said 'go away'", "passed": False}])
    write_index(row(score=0, scores=[plain, judge]))
    assert read()[0].trials[0]["notes"] == ['blue: Output does not contain "blue"', "tone: scored 0"]


def test_camel_case(read):
    usage = {"tokenUsage": {"input": 10, "output": 5}, "costUsd": 0.5, "durationMs": 12}
    first = {
        "testId": "t",
        "target": "a",
        "score": 1,
        "executionStatus": "quality_failure",
        "timestamp": at(1),
    }
    write_index(first | usage)
    [night] = read()
    keys = ("outcome", "input_tokens", "cached_tokens", "cost_usd", "latency_ms")
    assert (night.suite, [night.trials[0].get(key) for key in keys]) == (
        "agentv",
        ["fail", 10, None, 0.5, 12],
    )


def test_cached_tokens_counted_apart_are_added(read):
    write_index(row(token_usage={"input": 10, "cached": 90}))
    assert read()[0].trials[0]["input_tokens"] == 100


def test_attempts_are_trials_and_the_rows_cost_counts_once(read):
    attempts = [{"attempt": 0, "score": 0, "verdict": "fail"}, {"attempt": 1, "score": 1, "verdict": "pass"}]
    write_index(row(attempts=attempts, execution_status="ok", cost_usd=0.5))
    assert [(t["outcome"], t.get("cost_usd")) for t in read()[0].trials] == [("fail", 0.5), ("pass", None)]


def test_attempts_of_an_errored_row_are_errors(read):
    write_index(row(score=0, attempts=[{"score": 0, "verdict": "fail"}], execution_status="execution_error"))
    assert read()[0].trials[0]["outcome"] == "error"


def test_a_resumed_test_replaces_its_error(read):
    write_index(row(score=0, execution_status="execution_error"), row(execution_status="ok"))
    assert [trial["outcome"] for trial in read()[0].trials] == ["pass"]


def test_the_benchmark_gives_the_time_and_the_plan(read):
    write_index(row(timestamp=at(1.5)))
    write(f"{RUN}/benchmark.json", {"metadata": {"timestamp": at(1), "planned_test_count": 2}})
    [night] = read()
    assert (night.key, night.complete, night.model) == (at(1), False, None)


def test_the_hidden_index_with_samples_and_retries(read):
    common = {"suite": None, "eval_path": "/home/me/refunds.eval.yaml", "experiment": "skills"}
    write_index(
        row(sample_index=2, retry_index=1, **common),
        row(score=0, sample_index=2, retry_index=0, execution_status="execution_error", **common),
        row(score=0, sample_index=1, output_path="sky/sample-1/answer.md", **common),
        name=".internal/index.jsonl",
    )
    write(f"{RUN}/sky/sample-1/answer.md", "green")
    for name in (".internal/events.jsonl", "sky/summary.json", "sky/sample-1/result.json"):
        write(f"{RUN}/{name}", "{half")
    [night] = read(config='[defaults]\npublish = "text"')
    assert (night.suite, night.candidate) == ("refunds", "a/skills")
    assert [(t["outcome"], t.get("output")) for t in night.trials] == [("fail", "green"), ("pass", None)]


def test_an_answer_that_targets_share_belongs_to_neither(read):
    paths = {"input_path": "sky/input.md", "output_path": "sky/answer.md"}
    write_index(row(**paths), row(target="b", **paths))
    write(f"{RUN}/sky/input.md", "Which colour?")
    write(f"{RUN}/sky/answer.md", "blue")
    runs = read(config='[defaults]\npublish = "text"')
    assert [(each.candidate, each.trials[0]["input"], each.trials[0].get("output")) for each in runs] == [
        ("a", "Which colour?", None),
        ("b", "Which colour?", None),
    ]


def test_paths_never_lead_out_of_the_run(read, project):
    private = write(project / "private.txt", "private")
    write_index(
        row("a", input_path="../../../private.txt", output_path=str(private)), row("b", input_path="link")
    )
    (project / RUN / "link").symlink_to(private)
    [night] = read(config='[defaults]\npublish = "text"')
    assert not any(trial.get("input") or trial.get("output") for trial in night.trials)


def test_side_files_are_silent_and_other_results_are_still_read(read_quietly):
    write_index(row())
    for name in ("benchmark.json", "timing.json", "sky/grading.json", "sky/task/files/data.json"):
        write(f"{RUN}/{name}", {})
    write(f"{RUN}/sky/outputs/transcript.jsonl", json_lines(row()))
    write(f"{RUN}/mine/summary.json", run())
    assert sorted(each.suite for each in read_quietly() for _ in each.trials) == ["colours", "demo"]


def test_side_files_named_by_a_shell_glob_are_passed_over(evalcard):
    index = write("run/index.jsonl", {"test_id": "a", "target": "t", "score": 1, "timestamp": "2026-03-01"})
    sides = [write(f"run/{name}.json", {"total_tokens": 5}) for name in ("timing", "benchmark")]
    reply = evalcard("validate", index, *sides)
    assert (reply.status, reply.stderr) == (0, "")
