import pytest

from tests.support import fake_key, json_lines, write
from tests.transcripts.logs import (
    claude_call,
    claude_reply,
    claude_result,
    claude_user,
    deliveries,
    said,
    tokens,
)


def test_usage_repeated_on_each_line_of_a_reply_counts_once(read):
    blocks = ["Looking.", claude_call("a"), claude_call("b")]
    transcript = read(claude_user("Go"), *(claude_reply(block, requestId="r1") for block in blocks))
    assert tokens(transcript) == (111, 100, 5)
    assert [len(step.tool_calls) for step in transcript.steps] == [0, 2]


def test_the_last_line_of_a_reply_has_its_usage(read):
    transcript = read(claude_reply("Looking.", output=2), claude_reply(claude_call("a"), output=70))
    assert tokens(transcript) == (111, 100, 70)


def test_replies_are_told_apart_without_a_request_id(read):
    transcript = read(claude_reply("One."), claude_reply("More."), claude_reply("Two.", reply="m2"))
    assert tokens(transcript) == (222, 200, 10)
    assert said(transcript, "agent") == ["One.\n\nMore.", "Two."]


def test_results_are_paired_by_id(read):
    calls = [claude_reply(claude_call(name)) for name in "abc"]
    transcript = read(*calls, claude_result("b", "no", is_error=True), claude_result("a", "yes"))
    outcomes = [(call.result and call.result.content, call.is_error) for call in transcript.calls()]
    assert outcomes == [("yes", False), ("no", True), (None, False)]


def test_only_what_a_person_typed_is_a_prompt(read):
    reminder = {"type": "text", "text": "<system-reminder>Be brief.</system-reminder>"}
    transcript = read(
        claude_user([reminder, {"type": "text", "text": "<b>Bold</b> it"}], uuid="u1"),
        claude_user([reminder, {"type": "text", "text": "<b>Bold</b> it"}], uuid="u1"),
        claude_user("<system-reminder>Be brief.</system-reminder>\nAgain"),
        claude_user("Caveat", isMeta=True),
        claude_user("Summary", isCompactSummary=True),
        claude_user("<command-name>/compact</command-name>"),
        claude_user("[Request interrupted by user]"),
        claude_user("Finished", origin={"kind": "task-notification"}),
    )
    assert said(transcript, "user") == [
        "<b>Bold</b> it",
        "<system-reminder>Be brief.</system-reminder>\nAgain",
    ]


def test_retries_and_replies_made_by_the_client(read):
    retry = {"type": "system", "subtype": "api_error", "retryAttempt": 1}
    transcript = read(
        claude_user("Go", at=9), retry, retry, claude_reply("API Error", model="<synthetic>", at=2)
    )
    assert (transcript.extra["retries"], transcript.duration_ms) == (2, 7000)
    assert said(transcript, "agent") == []
    assert tokens(transcript) == (None, None, None)


@pytest.mark.parametrize("place", ["log/subagents/agent-x1.jsonl", "agent-x1.jsonl", "inline"])
def test_a_subagent_is_embedded_with_its_own_tokens_and_shared_count_of_secrets(read, place):
    marks = {"isSidechain": True, "agentId": "x1"}
    child = [claude_user("Look", **marks), claude_reply(f"Found {fake_key()}", reply="c1", output=9, **marks)]
    if place != "inline":
        write(place, json_lines(*child))
    transcript = read(
        claude_reply(claude_call("a", "Agent", prompt="Look")),
        *(child if place == "inline" else []),
        claude_result("a", toolUseResult={"agentId": "x1", "status": "completed"}),
    )
    [call] = transcript.calls()
    [subagent] = transcript.subagents_of(call)
    assert call.result.subagent_trajectory_ref[0].trajectory_id == subagent.trajectory_id == "x1"
    assert (tokens(transcript)[2], tokens(subagent)[2], transcript.extra["redacted_secrets"]) == (5, 9, 1)
    assert deliveries(transcript) == [None]


def test_an_interrupted_subagent_is_linked_by_its_prompt(read):
    write("log/subagents/agent-x1.jsonl", json_lines(claude_user("Look", isSidechain=True)))
    transcript = read(claude_reply(claude_call("a", "Task", prompt="Look")))
    [call] = transcript.calls()
    assert call.result is None
    assert said(transcript.subagents_of(call)[0], "user") == ["Look"]


def test_an_agent_id_cannot_lead_out_of_the_folder(read, project):
    (project / "agent-x").mkdir()
    write("private.jsonl", json_lines(claude_user("Private")))
    result = claude_result("a", toolUseResult={"agentId": "x/../private"})
    assert read(claude_reply(claude_call("a", "Agent")), result).subagent_trajectories == []


def test_whether_a_background_result_reached_the_parent(read):
    def notice(task, status):
        return (
            f"<task-notification>\n<task-id>{task}</task-id>\n<status>{status}</status>\n</task-notification>"
        )

    records = []
    for name in "abcde":
        launch = {"agentId": f"x{name}", "status": "async_launched"}
        records += [claude_reply(claude_call(name, "Agent")), claude_result(name, toolUseResult=launch)]
    transcript = read(
        *records,
        claude_user(notice("xa", "completed")),
        claude_user(notice("xb", "failed")),
        {"type": "queue-operation", "operation": "enqueue", "content": notice("xc", "completed")},
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": notice("xd", "completed")}},
        claude_reply(claude_call("t", "TaskOutput", task_id="xe"), reply="m2"),
        claude_result("t", "<status>completed</status>"),
    )
    assert deliveries(transcript) == ["received", "failed", "pending", "received", "received"]


def test_text_after_a_server_side_call_follows_it(read):
    search = claude_call("c", "web_search") | {"type": "server_tool_use"}
    found = {"type": "web_search_tool_result", "tool_use_id": "c", "content": "a page"}
    reply = [claude_reply(block) for block in ("Searching", search, found, "Found it")]
    transcript = read(claude_user("Ask"), *reply, *reply)
    steps = [(step.message, len(step.tool_calls)) for step in transcript.steps]
    assert (steps, tokens(transcript)) == ([("Ask", 0), ("Searching", 1), ("Found it", 0)], (111, 100, 5))
