import pytest

from tests.support import write

FILE = "data/runs/night/results.json"


def message(role, tokens=None):
    return {
        "role": role,
        "content": "Hi",
        "usage": tokens and {"prompt_tokens": tokens, "completion_tokens": 1},
    }


def simulation(trial=0, reward=1.0, ending="user_stop", **fields):
    return {
        "id": f"sim-{trial}",
        "task_id": "007",
        "trial": trial,
        "start_time": "2026-03-01T02:00:01",
        "duration": 1.5,
        "termination_reason": ending,
        "agent_cost": 0.25,
        "user_cost": 9,
        "reward_info": {"reward": reward, "reward_breakdown": {"DB": reward, "COMMUNICATE": 1.0}},
        "messages": [
            message("assistant"),
            message("user", 999),
            message("assistant", 10),
            message("assistant", 20),
        ],
    } | fields


def write_results(*simulations, planned=1, **fields):
    info = {
        "num_trials": planned,
        "agent_info": {"implementation": "llm_agent", "llm": "acme/agent"},
        "user_info": {"llm": "acme/customer"},
        "environment_info": {"domain_name": "airline"},
    }
    plan = {"timestamp": "2026-03-01T02:00:00.5", "info": info, "tasks": [{"id": "007"}]}
    write(FILE, plan | {"simulations": simulations} | fields)


def test_only_the_agent_is_measured(read):
    write_results(simulation())
    [run] = read()
    assert (run.suite, run.candidate, run.key, run.complete) == (
        "airline",
        "acme/agent",
        "2026-03-01T02:00:00Z",
        True,
    )
    keys = ("scenario", "trial", "input_tokens", "output_tokens", "cost_usd", "latency_ms")
    assert [run.trials[0][key] for key in keys] == ["007", 1, 30, 2, 0.25, 1500]


def test_what_was_not_measured_is_unknown(read):
    write_results(simulation(agent_cost=0.0, duration=0.0, messages=[message("assistant")]))
    assert [read()[0].trials[0].get(key) for key in ("cost_usd", "latency_ms", "input_tokens")] == [None] * 3


@pytest.mark.parametrize(
    ("ending", "outcome", "note"),
    [
        ("user_stop", "fail", "the DB check failed"),
        ("max_steps", "fail", "ended by max_steps"),
        ("infrastructure_error", "error", "ended by infrastructure_error"),
        ("user_error", "error", "ended by user_error"),
    ],
)
def test_endings(read, ending, outcome, note):
    write_results(simulation(reward=0.0, ending=ending))
    [trial] = read()[0].trials
    assert (trial["outcome"], trial["notes"]) == (outcome, [note])


def test_a_part_of_the_reward_can_decide(read):
    write_results(simulation(reward=0.0), simulation(1, ending="max_steps", reward_info={"reward": 0.0}))
    [run] = read(config='[defaults]\nscorer = "COMMUNICATE"')
    assert [trial["outcome"] for trial in run.trials] == ["pass", "fail"]


@pytest.mark.parametrize(
    ("simulations", "status", "rate"), [([simulation()], "partial", 1), ([], "error", None)]
)
def test_an_interrupted_run_is_never_green(query, simulations, status, rate):
    write_results(*simulations, planned=2)
    assert query("select status, pass_rate from runs") == [{"status": status, "pass_rate": rate}]


def test_simulations_stored_apart_and_in_the_index(read_quietly):
    index = [{"id": f"sim-{trial}", "task_id": "007", "trial": trial, "reward": 1.0} for trial in (0, 1)]
    write_results(planned=2, simulation_index=index)
    ticks = [
        {"agent_chunk": message("assistant", 5), "user_chunk": message("user", 999)},
        {"agent_chunk": None},
    ]
    write("data/runs/night/simulations/sim-0.json", simulation(messages=None, ticks=ticks))
    [run] = read_quietly()
    assert [trial.get("input_tokens") for trial in run.trials] == [5, None]
