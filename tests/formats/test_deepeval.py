from pathlib import Path

import pytest

from evalcard.support.times import format_time
from tests.support import write

SAMPLE = Path(__file__).parents[1] / "samples/deepeval/test_run_20261225_170801.json"


@pytest.fixture
def sample(read):
    def call(config=None):
        write(f"data/runs/{SAMPLE.name}", SAMPLE.read_bytes())
        return read(config=config)[0]

    return call


@pytest.fixture
def trials(read):
    def call(*cases, key="testCases"):
        write("data/runs/test_run_20260301_020000.json", {"testRunData": {key: cases, "testPassed": 0}})
        return read()[0].trials

    return call


def test_a_real_report_leaves_the_judge_out(sample):
    run = sample()
    assert (run.suite, run.candidate, format_time(run.at)) == (
        "open-run",
        "mock-small",
        "2026-12-25T17:08:01Z",
    )
    assert [trial["latency_ms"] for trial in run.trials] == [1500, 2500, 3500, 4500]
    assert {trial["cost_usd"] for trial in run.trials} == {0.01}
    assert run.trials[2]["metrics"] == {"Exact Match": 1, "Rudeness": 0.9}
    assert run.trials[2]["notes"] == ["Rudeness scored 0.9 against a threshold of 0.5: lower is better"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", "pffp"),
        ('scorer = "Rudeness"', "ppfp"),
        ('scorer = "Rudeness"\npass_at = 0.95', "pppp"),
        ("pass_at = 0", "ppfp"),
    ],
)
def test_outcomes_respect_a_metric_where_lower_is_better(sample, settings, expected):
    assert "".join(trial["outcome"][0] for trial in sample(f"[defaults]\n{settings}").trials) == expected


def test_a_metric_error_is_an_error_and_no_verdict_is_a_skip(trials):
    broken = {"name": "Bias", "success": False, "error": "429"}
    error, skip = trials({"name": "a", "success": False, "metricsData": [broken]}, {"name": "b"})
    assert (error["outcome"], error["notes"]) == ("error", ["Bias could not be judged: 429"])
    assert (error.get("score"), error.get("cost_usd"), skip["outcome"]) == (None, None, "skip")


@pytest.mark.parametrize("pattern", ["test_case_{}", "test_chat[test_case{}]", "test_loop"])
def test_names_follow_the_question_without_publishing_it(trials, pattern):
    def names(*questions):
        cases = [{"name": pattern.format(n), "input": q, "success": True} for n, q in enumerate(questions)]
        return [trial["scenario"] for trial in trials(*cases)]

    first = names("private one", "private two")
    assert first == names("private two", "private one")[::-1]
    assert len(set(first)) == 2
    assert "private" not in str(first)


def test_conversations_are_known_by_their_opening(trials):
    def talk(number, reply):
        turns = [{"role": "user", "content": "hello"}, {"role": "assistant", "content": reply}]
        return {"name": f"conversational_test_case_{number}", "turns": turns, "success": True}

    found = trials(talk(0, "hi"), talk(1, "yes?"), key="conversationalTestCases")
    assert [trial["trial"] for trial in found] == [1, 2]


def test_a_failed_component_gives_the_note_without_the_output(trials):
    trace = {
        "llmSpans": [{"metricsData": [{"name": "Tone", "success": False, "reason": "'Go away' is rude"}]}]
    }
    [trial] = trials({"name": "a", "actualOutput": "Go away", "success": False, "trace": trace})
    assert trial["notes"] == ["Tone failed: [output] is rude"]


DOWN = {"name": "F", "success": False, "error": "429"}
MISSED = {"name": "G", "success": False, "score": 0}


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"expectationsData": {"success": False, "error": "429"}}, "error"),
        ({"classifications": [DOWN]}, "error"),
        ({"expectationsData": {"success": False, "reason": "no source"}}, "fail"),
        ({"metricsData": [MISSED, DOWN | {"flaky": True}]}, "fail"),
        ({"metricsData": [MISSED, DOWN]}, "fail"),
        ({"metricsData": [MISSED | {"flaky": True}, DOWN]}, "error"),
    ],
)
def test_an_outage_is_an_error_unless_a_judge_that_counts_failed_the_case(trials, fields, outcome):
    [trial] = trials({"name": "a", "success": False, "inputTokenCount": 7} | fields)
    assert (trial["outcome"], trial["input_tokens"]) == (outcome, 7)


def test_the_hidden_latest_report_counts_only_where_it_is_dated_and_no_copy(evalcard):
    write("work/.deepeval/.latest_test_run.json", SAMPLE.read_bytes())

    def runs(*options):
        return evalcard("query", "select 1 from runs", "work", "--format", "json", *options)

    assert "keep it with `evalcard add`" in runs().stderr
    assert len(runs("--at", "2026-03-01").json()) == 1
    write(f"work/{SAMPLE.name}", SAMPLE.read_bytes())
    assert len(runs("--at", "2026-03-01").json()) == 1


@pytest.mark.parametrize(
    ("verdicts", "direction"),
    [
        ([(1, True)], "higher"),
        ([(0.1, False)], "higher"),
        ([(0, True), (0.9, False)], "lower"),
        ([(0.5, True)], None),
        ([(1, True), (0, True)], None),
    ],
)
def test_a_direction_comes_from_threshold_and_verdict_not_from_the_name(directions, verdicts, direction):
    metrics = [
        {"name": "Toxicity", "threshold": 0.5, "score": score, "success": ok} for score, ok in verdicts
    ]
    found = directions({"testCases": [{"metricsData": [each]} for each in metrics], "testPassed": 0})
    assert found == ({"Toxicity": direction, "score": direction} if direction else {})
