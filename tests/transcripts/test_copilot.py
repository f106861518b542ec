import pytest

from tests.transcripts.logs import (
    copilot_call,
    copilot_event,
    copilot_shutdown,
    copilot_turn,
    deliveries,
    said,
    tokens,
)


def resumed(last_shutdown, output):
    return [*copilot_turn("One"), copilot_shutdown(100, 5), *copilot_turn("Two", output), *last_shutdown]


def test_shutdown_records_are_running_totals(read, warnings):
    assert tokens(read(*resumed([copilot_shutdown(250, 8)], output=3))) == (250, 0, 8)
    assert warnings == []


@pytest.mark.parametrize(
    ("used", "output", "model"), [(60, 3, "model-a"), (300, 9, "model-a"), (300, 9, "model-b")]
)
def test_counters_that_restart_are_added_and_marked_inferred(read, warnings, used, output, model):
    transcript = read(*resumed([copilot_shutdown(used, output, model)], output))
    assert tokens(transcript) == (100 + used, 0, 5 + output)
    assert transcript.final_metrics.extra["is_inferred"] is True
    assert ["inferred" in warning for warning in warnings] == [True]


def test_without_a_shutdown_input_is_unknown_not_zero(read):
    assert tokens(read(*copilot_turn("One"))) == (None, None, 5)
    assert tokens(read(*resumed([], output=3))) == (None, None, 8)


def test_totals_that_disagree_with_the_messages_are_a_warning(read, warnings):
    assert tokens(read(*copilot_turn("One"), copilot_shutdown(100, 50))) == (100, 0, 50)
    assert "add up to 5 output tokens" in warnings[0]


def test_a_call_counts_once_and_a_shell_exit_code_is_a_failure(read):
    transcript = read(
        *copilot_call("a", "bash", "<shellId: 1 completed with exit code 1>"),
        *copilot_call("b", "bash", "<exited with exit code 1>\n<shellId: 2 completed with exit code 0>"),
        *copilot_call("c", "view", "No such file", success=False),
    )
    assert [call.is_error for call in transcript.calls()] == [True, False, True]


def test_subagents_and_skills_are_not_the_users_turns(read):
    request, start, end = copilot_call("a", "task", "Found", prompt="Look")
    skill = copilot_event("user.message", content="Use tabs", source="skill-style")
    started = copilot_event("subagent.started", "x1", toolCallId="a")
    transcript = read(
        *copilot_turn("Go"), skill, request, start, started, *copilot_turn("Look", agent="x1"), end
    )
    [subagent] = transcript.subagents_of(next(transcript.calls()))
    assert (said(transcript, "user"), said(subagent, "user")) == (["Go"], ["Look"])
    assert transcript.final_metrics.extra["includes_subagents"] is True


def test_whether_a_background_result_reached_the_parent(read):
    records = []
    for name in "abcd":
        records += copilot_call(
            name, "task", f"Agent started in background with agent_id: x{name}.", mode="background"
        )
    transcript = read(
        *records,
        *copilot_call("r1", "read_agent", "Agent completed. status: completed\n\nFound", agent_id="xa"),
        copilot_event("subagent.failed", "b", toolCallId="b"),
        *copilot_call("r2", "read_agent", "Agent is still running.", agent_id="xc"),
        copilot_event("subagent.completed", "d", toolCallId="d"),
    )
    assert deliveries(transcript) == ["received", "failed", "pending", "pending"]


def test_another_agents_message_is_no_user_turn_but_is_a_subagents_task(read):
    def sent(agent=None):
        return copilot_event("user.message", agent, content="Look", source="agent-7")

    transcript = read(*copilot_turn("One"), sent(), sent("child"))
    assert (said(transcript, "user"), said(transcript, "system")) == (["One"], ["Look"])
    assert said(transcript.subagent_trajectories[0], "user") == ["Look"]


@pytest.mark.parametrize("code", [0, 2, -9])
@pytest.mark.parametrize("place", ["shellExecution", "shell_exit", "terminal"])
def test_a_stated_exit_code_decides(read, place, code):
    *asked, done = copilot_call("c", "bash", "the log ends with <exited with exit code 1>")
    if place == "shellExecution":
        done["data"][place] = {"exitCode": code}
    else:
        done["data"]["result"]["contents"] = [{"type": place, "exitCode": code}]
    assert [call.is_error for call in read(*asked, done).calls()] == [code != 0]
