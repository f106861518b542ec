"""evalcard grade --transcript"""

import gzip

import pytest

from tests.checks.support import calls, delegating, says, session, trajectory, user
from tests.support import json_lines, write
from tests.transcripts import logs

FIX, DOCS = {"prompt": "Fix it"}, {"prompt": "Write the docs"}


def outcomes(trials):
    return [(trial["scenario"], trial["outcome"]) for trial in trials()]


def test_it_writes_an_ordinary_run(scenarios, grade, query):
    scenarios(fix=FIX)
    tokens = {"total_prompt_tokens": 900, "total_completion_tokens": 100}
    assert grade(log=session(final_metrics=tokens)).status == 0
    [row] = query("select suite, candidate, model, status, input_tokens, output_tokens, p50_ms from runs")
    assert list(row.values()) == ["coding", "coder/m1", "m1", "pass", 900, 100, 4000]


@pytest.mark.parametrize(
    "transcripts",
    [{"docs": session()}, {"log": session(session_id="docs")}, {"log": session(extra={"name": "docs"})}],
    ids=["file", "session", "test"],
)
def test_a_name_matches_before_a_prompt(scenarios, grade, trials, transcripts):
    scenarios(fix=FIX, docs=DOCS)
    grade(**transcripts)
    assert outcomes(trials) == [("docs", "pass"), ("fix", "skip")]


def test_a_prompt_matches_in_any_order_case_and_spacing(scenarios, grade, trials):
    scenarios(docs=DOCS, fix=FIX)
    grade(a=session(" fix\nIT"), b=session("Write the docs", "No."))
    assert outcomes(trials) == [("docs", "fail"), ("fix", "pass")]


def test_a_choice_overrides_both(scenarios, grade, trials):
    scenarios(fix=FIX, docs=DOCS)
    grade("--scenario", "docs", fix=session())
    assert outcomes(trials) == [("docs", "pass")]


@pytest.mark.parametrize(
    ("options", "transcripts", "message"),
    [
        ([], {"log": session("Something else")}, "no transcript matches a scenario"),
        (["--scenario", "fox"], {"log": session()}, "there is no 'fox'; there are fix"),
        ([], {"a": session(), "b": session(night=2, agent={"name": "other"})}, "pass --candidate"),
        (["--strict"], {"log": session()}, "are for a replay"),
        ([], {"log": session() | {"steps": [user("Fix it"), says("Fixed.")]}}, "pass --at"),
    ],
    ids=["never by position", "unknown choice", "two candidates", "option of a replay", "no time"],
)
def test_nothing_is_guessed(scenarios, grade, project, options, transcripts, message):
    scenarios(fix=FIX)
    result = grade(*options, **transcripts)
    assert result.status == 1
    assert message in result.stderr
    assert not (project / "data").exists()


def test_a_prompt_that_two_scenarios_share_needs_a_choice(scenarios, grade):
    scenarios(one=FIX, two=FIX)
    result = grade(log=session())
    assert result.status == 1
    assert "one and two; choose one with --scenario" in result.stderr


def test_an_uncovered_scenario_blocks_the_gate(scenarios, grade, evalcard):
    scenarios(fix=FIX, docs=DOCS)
    result = grade(log=session(), stray=session("Something else"))
    assert "stray.json: left out" in result.stderr
    assert "no transcript for docs, so the run is incomplete" in result.stderr
    assert evalcard("gate").status == 2


@pytest.mark.parametrize("night", [1, 3], ids=["older", "newer"])
def test_adding_the_missing_transcript_opens_the_gate(scenarios, grade, evalcard, night):
    scenarios(fix=FIX, docs=DOCS)
    grade(fix=session(night=2))
    grade(fix=session(night=2), docs=session(night=night))
    assert evalcard("gate").status == 0


def test_grading_again_replaces_the_run(scenarios, grade, trials):
    scenarios(fix=FIX)
    grade(log=session())
    scenarios(fix=FIX | {"checks": [{"tool_used": "Edit"}]})
    grade(log=session())
    assert [trial["notes"] for trial in trials()] == [["not met: tool_used: Edit"]]


def test_a_log_that_has_grown_replaces_its_run(scenarios, grade, trials):
    scenarios(fix=FIX)
    grade(log=trajectory(user("Fix it"), calls("Read", None)))
    grade(log=session())
    assert outcomes(trials) == [("fix", "pass")]


def test_one_transcript_may_be_held_to_two_scenarios_in_turn(scenarios, grade, project):
    scenarios(fix=FIX, docs=DOCS)
    grade("--scenario", "fix", log=session())
    grade("--scenario", "docs", log=session())
    assert len(list(project.glob("data/runs/coding/*"))) == 2


def test_a_copy_counts_once_but_other_calls_make_another_trial(scenarios, grade, trials):
    scenarios(fix=FIX)
    grade(a=session(), copy=session(), b=trajectory(user("Fix it"), calls("Grep"), says("Fixed.")))
    assert [trial["trial"] for trial in trials()] == [1, 2]


def test_labels_are_matched_against_the_final_answer_alone(scenarios, grade, trials):
    write("evalcard.toml", "show_labels = true")
    scenarios(fix=FIX | {"checks": [], "expected": {"must_contain": ["a.py"], "distractors": ["cache"]}})
    grade(right=session(answer="It was a.py."), wrong=session(answer="It was the cache.", night=2))
    assert [(trial["outcome"], trial.get("notes")) for trial in trials()] == [
        ("pass", None),
        ("fail", ["missing: a.py", "blamed a distractor: cache"]),
    ]


def test_hidden_labels_stay_out_of_the_run(scenarios, grade, trials):
    scenarios(fix=FIX | {"checks": [], "expected": {"must_contain": ["zebra|horse"]}})
    grade(right=session(answer="A horse."), wrong=session(answer="A cow.", night=2))
    assert [trial.get("notes") for trial in trials()] == [None, ["missing 1 required term"]]
    assert "zebra" not in str(trials())


@pytest.mark.parametrize(
    "unanswerable", [{"checks": [{"max_tokens": 10}]}, {"expected": {"min_confidence": 0.5}}]
)
def test_what_cannot_be_judged_is_never_green(scenarios, grade, query, unanswerable):
    scenarios(fix=FIX, more=FIX, docs=unanswerable)
    result = grade(fix=session(), more=session(), docs=session())
    assert "not judged" in result.stderr
    assert query("select status, passed from runs") == [{"status": "partial", "passed": 2}]


def test_no_text_keeps_only_the_verdict(scenarios, grade, trials):
    scenarios(fix=FIX)
    grade("--no-text", log=session())
    assert outcomes(trials) == [("fix", "pass")]
    assert trials()[0].keys().isdisjoint({"input", "output", "transcript"})


def test_a_scenario_with_nothing_to_check_does_not_pass(scenarios, grade, trials):
    scenarios(fix={"checks": []})
    assert "has no `checks` or `expected`" in grade(fix=session()).stderr
    assert outcomes(trials) == [("fix", "skip")]


@pytest.mark.parametrize(
    ("own", "delegated", "tokens", "outcome"),
    [({}, 200, 1100, "fail"), ({"includes_subagents": True}, 200, 900, "pass"), ({}, None, 900, "skip")],
)
def test_a_sub_agents_tokens_count_once(scenarios, grade, trials, own, delegated, tokens, outcome):
    scenarios(fix={"checks": [{"max_tokens": 1000}]})
    transcript = delegating()
    [child] = transcript["subagent_trajectories"]
    transcript["final_metrics"] = {"total_prompt_tokens": 900, "total_completion_tokens": 1, "extra": own}
    child["final_metrics"] = {"total_prompt_tokens": delegated, "total_completion_tokens": 1}
    grade(fix=transcript)
    assert (trials()[0]["input_tokens"], trials()[0]["outcome"]) == (tokens, outcome)


@pytest.mark.parametrize("options", [["--keep-text"], []])
def test_add_keeps_the_conversation_of_a_miss(scenarios, grade, evalcard, project, trials, options):
    scenarios(fix=FIX)
    grade("--into", "elsewhere", log=session(answer="No."))
    assert evalcard("add", "elsewhere", *options).status == 0
    assert ("transcript" in trials()[0]) == bool(options)


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_an_earlier_copy_of_a_session_is_not_another_trial(scenarios, grade, trials, names):
    scenarios(fix=FIX)
    earlier = trajectory(user("Fix it"), calls("Read", None), session_id="s")
    grade(**dict(sorted(zip(names, (earlier, session(session_id="s")), strict=True))))
    assert outcomes(trials) == [("fix", "pass")]


@pytest.mark.parametrize("child", ["rollout-0.jsonl", "rollout-2.jsonl"])
def test_a_sub_agents_log_beside_its_parents_is_not_a_trial(scenarios, evalcard, project, trials, child):
    scenarios(fix=FIX)
    spawn = logs.codex_call("a", "spawn_agent", {"agent_id": logs.uuid7(5)}, message="Look")
    parent = [logs.codex_meta(), *spawn, *logs.codex_turn(2, "Fix it", "Fixed.")]
    write(project / "logs/rollout-1.jsonl", json_lines(*parent))
    write(project / "logs" / child, json_lines(logs.codex_meta(5, 1), *logs.codex_turn(6, "Look", "Found")))
    evalcard("grade", "coding", "--transcript", "logs", "--scenario", "fix")
    assert outcomes(trials) == [("fix", "pass")]


def test_a_folder_gives_its_compressed_logs_too_and_must_give_some(scenarios, evalcard, project, trials):
    scenarios(fix=FIX)
    write(project / "logs/day/a.jsonl", json_lines(session()))
    write(project / "logs/day/b.jsonl.gz", gzip.compress(json_lines(session(answer="No.", night=2)).encode()))
    assert "sub-folders are not read" in evalcard("grade", "coding", "--transcript", "logs").stderr
    evalcard("grade", "coding", "--transcript", "logs/day")
    assert outcomes(trials) == [("fix", "pass"), ("fix", "fail")]


def test_results_with_no_status_are_not_zero_errors(scenarios, grade, trials):
    scenarios(fix=FIX)
    unstated = calls("Read")
    del unstated["observation"]["results"][0]["extra"]
    grade(log=trajectory(user("Fix it"), unstated, says("Fixed.")))
    assert trials()[0]["metrics"] == {"tool_calls": 1}


def test_the_default_candidates_prices_apply(scenarios, grade, project, trials):
    scenarios(fix=FIX | {"checks": [{"max_cost_usd": 1}]})
    write(project / "evalcard.toml", '[prices."coder/m1"]\ninput = 1000\noutput = 1000')
    grade(log=session(final_metrics={"total_prompt_tokens": 900, "total_completion_tokens": 100}))
    assert outcomes(trials) == [("fix", "pass")]


def test_cache_writes_cost_their_own_rate(scenarios, grade, project, trials):
    scenarios(fix=FIX | {"checks": [{"max_cost_usd": 1}]})
    write(project / "evalcard.toml", "[prices.m1]\ninput = 1000\ncache_write = 1250\noutput = 1000")
    tokens = {"total_prompt_tokens": 900, "total_completion_tokens": 100}
    grade(log=session(final_metrics=tokens | {"extra": {"cache_write_tokens": 400}}))
    assert [(trial["outcome"], trial["cache_write_tokens"]) for trial in trials()] == [("fail", 400)]


def test_an_agentv_session_is_dated_by_its_source(scenarios, grade, run_file):
    scenarios(fix=FIX)
    source = {"provider": "coder", "timestamp": "2026-04-01T12:00:00+02:00"}
    grade(log={"input": "Fix it", "output": [{"role": "assistant", "content": "Fixed."}], "source": source})
    assert run_file().name.startswith("2026-04-01T10-00-00Z.")
