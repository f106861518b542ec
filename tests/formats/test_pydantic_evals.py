from pathlib import Path

import pytest

from tests.support import write

SAMPLE = Path(__file__).parent.parent / "samples/pydantic-evals/colours.json"
REPORT = "data/runs/2026-03-01.json"
CRASH = [{"name": "LLMJudge", "error_message": "503"}]


def case(name="a", assertions=None, scores=None, **fields):
    def results(values):
        return {key: {"value": value, "reason": "it said purple"} for key, value in (values or {}).items()}

    own = {"assertions": results(assertions), "scores": results(scores), "task_duration": 1}
    return {"name": name, "inputs": name} | own | fields


def report(*cases, path=REPORT, **fields):
    write(path, {"name": "experiment", "cases": cases, "failures": []} | fields)


def test_a_real_report(read):
    write(REPORT, SAMPLE.read_bytes())
    [run] = read()
    assert (run.suite, run.candidate, run.key) == ("colours", "mock-small", "2026-03-01T00:00:00Z")
    assert [(trial["scenario"], trial["outcome"], trial.get("notes")) for trial in run.trials] == [
        ("sky", "pass", None),
        ("grass", "fail", ["assertion failed: EqualsExpected", "assertion failed: short"]),
        ("coal", "fail", ["assertion failed: EqualsExpected"]),
        ("snow", "error", ["RuntimeError: provider 503"]),
    ]
    sky = run.trials[0]
    assert [sky[key] for key in ("input_tokens", "output_tokens", "cost_usd", "latency_ms")] == [
        59,
        4,
        0.004,
        21.459,
    ]
    assert (sky["metrics"], sky["labels"]) == (
        {"EqualsExpected": 1, "short": 1, "fluency": 0.5},
        {"tone": "plain"},
    )


@pytest.mark.parametrize(
    ("given_case", "settings", "outcome", "notes"),
    [
        (
            case(assertions={"x": True}, evaluator_failures=CRASH),
            "",
            "error",
            ["evaluator LLMJudge failed: 503"],
        ),
        (case(assertions={"x": True}, evaluator_failures=CRASH), 'scorer = "x"', "pass", None),
        (case(), "", "skip", ["no assertion or score"]),
        (case(scores={"s": None}), "", "skip", ["s: not scored"]),
        (case(scores={"s": 0.8}), "pass_at = 1", "fail", ["s: scored 0.8"]),
        (case(assertions={"x": False}, scores={"s": 0.8}), 'scorer = "s"\npass_at = 0.7', "pass", None),
    ],
)
def test_outcomes(read, given_case, settings, outcome, notes):
    report(given_case)
    [trial] = read(config=f"[defaults]\n{settings}")[0].trials
    assert (trial["outcome"], trial.get("notes"), trial.get("input_tokens")) == (outcome, notes, None)


def test_an_unknown_scorer_is_refused(refusal):
    report(case(assertions={"x": True}))
    assert "one of assertions and x" in refusal(config='[defaults]\nscorer = "y"')


def test_repeats_are_trials(read):
    failure = {"name": "a [1/2]", "source_case_name": "a", "error_message": "503"}
    report(case("a [2/2]", source_case_name="a"), case("part [1/2]"), failures=[failure])
    [run] = read()
    assert [(trial["scenario"], trial["trial"]) for trial in run.trials] == [
        ("a", 2),
        ("part [1/2]", 1),
        ("a", 1),
    ]
    assert (run.suite, run.candidate) == ("experiment", "default")


def test_an_outage_has_no_pass_rate(query):
    report(failures=[{"name": "a", "error_message": "503"}])
    assert query("select status, pass_rate from runs") == [{"status": "error", "pass_rate": None}]


def test_an_unnamed_case_keeps_its_name_when_it_moves(read):
    report(case("Case 1", inputs={"q": 1}))
    report(case("Case 1", inputs={"q": 0}), case("Case 2", inputs={"q": 1}), path="data/runs/2026-03-02.json")
    before, after = ([trial["scenario"] for trial in run.trials] for run in read())
    assert before[0] == after[1] != after[0]


def test_cached_tokens_and_other_metrics(read):
    report(case(metrics={"input_tokens": 90, "cache_read_tokens": 40, "requests": 2}))
    [trial] = read()[0].trials
    assert (trial["input_tokens"], trial["cached_tokens"], trial["metrics"]) == (90, 40, {"requests": 2})


def test_cache_writes_are_tokens_and_no_metric(read):
    report(case(metrics={"input_tokens": 90, "cache_write_tokens": 40}))
    assert read()[0].trials[0]["cache_write_tokens"] == 40


def test_metadata_under_an_unknown_name_shows_only_that_it_changed(read):
    report(case(), experiment_metadata={"customer": "Acme Corp", "retriever": "bm25", "depth": 3})
    params = read()[0].params
    assert (params.pop("customer")[0], params) == ("#", {"retriever": "bm25", "depth": "3"})
