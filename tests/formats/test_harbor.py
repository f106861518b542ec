import gzip
import json

import pytest

from tests.support import run, write

JOB = "data/runs/job"


def result(task="build", reward=1.0, *, second=0, exception=None, message="it broke", **fields):
    return {
        "task_name": task,
        "trial_name": f"{task[:32]}__x{99 - second}",
        "source": "shell",
        "task_checksum": "abc",
        "config": {"job_id": "job-1"},
        "agent_info": {"name": "agent", "model_info": {"name": "acme/small", "provider": None}},
        "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
        "exception_info": exception and {"exception_type": exception, "exception_message": message},
        "started_at": f"2026-03-01T02:00:{second + 5:02}Z",
    } | fields


def write_trials(*results):
    return [write(f"{JOB}/{each['trial_name']}/result.json", each) for each in results]


def write_job(*results, **fields):
    write_trials(*results)
    job = {"id": "job-1", "started_at": "2026-03-01T02:00:00", "finished_at": "2026-03-01T03:00:00"}
    write(
        f"{JOB}/result.json", job | {"n_total_trials": len(results), "stats": {"evals": {"a": {}}}} | fields
    )


def span(milliseconds):
    return {"started_at": "2026-03-01T02:00:00Z", "finished_at": f"2026-03-01T02:00:00.{milliseconds:03}Z"}


@pytest.mark.parametrize(
    ("given_result", "outcome", "notes"),
    [
        (result(reward=0), "fail", ["reward was 0"]),
        (result(exception="AgentTimeoutError"), "pass", None),
        (
            result(reward=0, exception="AgentTimeoutError"),
            "fail",
            ["AgentTimeoutError: it broke", "reward was 0"],
        ),
        (result(reward=None, exception="OddError"), "error", ["OddError: it broke"]),
        (result(reward=0, exception="OddError", reward_valid=False), "error", ["OddError: it broke"]),
        (result(reward=0, exception="RateLimitError"), "error", ["RateLimitError: it broke"]),
        (result(reward=None), "skip", ["the verifier gave no valid reward"]),
    ],
)
def test_outcomes(read, given_result, outcome, notes):
    write_job(given_result)
    [trial] = read()[0].trials
    assert (trial["outcome"], trial.get("notes")) == (outcome, notes)


def test_a_failed_command_keeps_its_instruction_and_output_out_of_the_note(read):
    message = "Command failed (exit 1): agent -p 'the task'\nstdout: the answer"
    write_job(result(reward=0, exception="NonZeroAgentExitCodeError", message=message))
    assert read()[0].trials[0]["notes"][0] == "NonZeroAgentExitCodeError: Command failed (exit 1)"


def test_trials_are_named_by_task_and_numbered_by_start(read):
    task = "org__a-task-whose-name-is-longer-than-32"
    write_job(result(task, 0), result(task, 1, second=1))
    [job] = read()
    assert [(t["scenario"], t["trial"], t["outcome"]) for t in job.trials] == [
        (task, 1, "fail"),
        (task, 2, "pass"),
    ]
    assert (job.suite, job.id, job.complete) == ("shell", "job-1", True)


@pytest.mark.parametrize("local", ["2026-03-01T02:00:00", "2026-03-01T07:45:00", "2026-02-28T18:00:00"])
def test_the_local_start_becomes_utc(read, local):
    write_job(result(), started_at=local)
    assert read()[0].at.isoformat() == "2026-03-01T02:00:00+00:00"


def test_each_model_is_a_candidate_however_its_name_was_split(read):
    split = {"name": "agent", "model_info": {"name": "small", "provider": "acme"}}
    oracle = {"name": "oracle", "model_info": None}
    write_job(result(), result(second=1, agent_info=split), result(second=2, agent_info=oracle, source=None))
    assert [(each.suite, each.candidate, each.model, len(each.trials)) for each in read()] == [
        ("shell", "agent/acme/small", "acme/small", 2),
        ("harbor", "oracle", None, 1),
    ]


def test_usage_and_latency_are_the_agents_own_and_summed_over_steps(read):
    usage = {"n_input_tokens": 100, "n_cache_tokens": 40, "n_output_tokens": 7, "cost_usd": None}
    step = {"agent_result": usage, "agent_execution": span(250)}
    write_job(
        result("one", **step), result("two", second=1, step_results=[step, step]), result("no", second=2)
    )
    keys = ("input_tokens", "cached_tokens", "output_tokens", "cost_usd", "latency_ms")
    assert [[trial.get(key) for key in keys] for trial in read()[0].trials] == [
        [100, 40, 7, None, 250],
        [200, 80, 14, None, 500],
        [None] * 5,
    ]


def test_a_fault_in_a_step_is_an_error(read):
    write_job(result(reward=0, step_results=[{"exception_info": {"exception_type": "ApiOverloadedError"}}]))
    assert read()[0].trials[0]["outcome"] == "error"


@pytest.mark.parametrize(
    ("settings", "outcome", "metrics"),
    [("", "fail", {"style": 0.5}), ('scorer = "style"\npass_at = 0.5', "pass", {"reward": 0})],
)
def test_several_rewards(read, settings, outcome, metrics):
    write_job(result(verifier_result={"rewards": {"style": 0.5, "reward": 0}}))
    [trial] = read(config=f"[defaults]\n{settings}")[0].trials
    assert (trial["outcome"], trial["metrics"]) == (outcome, metrics)


@pytest.mark.parametrize(
    "fields", [{"finished_at": None}, {"n_total_trials": 2}, {"stats": {"n_cancelled_trials": 1}}]
)
def test_an_unfinished_job_says_so(read, fields):
    write_job(result(), **fields)
    assert not read()[0].complete


def test_side_files_are_silent_and_other_results_are_still_read(read_quietly):
    write_job(result(), n_total_trials=2)
    write(f"{JOB}/config.json", {})
    write(f"{JOB}/lock.json", {})
    write(f"{JOB}/build__x99/agent/result.json", "{half")
    write(f"{JOB}/build__x99/verifier/answers.csv", "scenario,outcome\na,pass\n")
    write(f"{JOB}/killed__x1/config.json", {"task": {}, "trial_name": "killed__x1", "trials_dir": "job"})
    write(f"{JOB}/killed__x1/agent/trajectory.json", "")
    write(f"{JOB}/mine/night.json", run())
    assert sorted(each.suite for each in read_quietly() for _ in each.trials) == ["demo", "shell"]


def test_trials_with_no_job_file_are_one_run(read):
    write_trials(result(reward=0), result(second=1), result("other", second=2))
    [job] = read()
    found = sorted((trial["scenario"], trial["trial"], trial["outcome"]) for trial in job.trials)
    assert found == [("build", 1, "fail"), ("build", 2, "pass"), ("other", 1, "pass")]


@pytest.mark.parametrize(("others", "count"), [([], 1), ([JOB], 2)])
def test_a_named_trial_is_read_and_counted_once(read_quietly, others, count):
    write_job(result(reward=0), result(second=1))
    paths = [f"{JOB}/build__x98/result.json", *others]
    assert sum(len(each.trials) for each in read_quietly(*paths)) == count


def test_a_gzipped_job(read, project):
    write_job(result())
    for path in list(project.rglob("result.json")):
        write(f"{path}.gz", gzip.compress(path.read_bytes()))
        path.unlink()
    assert len(read()[0].trials) == 1


def test_a_damaged_trial_is_named(refusal):
    write_job(result())
    write(f"{JOB}/build__x99/result.json", json.dumps(result())[:-9])
    assert "build__x99/result.json: not valid JSON" in refusal()


def test_a_job_without_its_trial_folders_is_refused(refusal):
    write_job(n_total_trials=3)
    assert "trial folders are missing" in refusal()


@pytest.mark.parametrize(("others", "count"), [((), 1), ((JOB,), 2)])
def test_one_trials_folder_is_read_and_counted_once(read_quietly, others, count):
    write_job(result(), result(second=1))
    write(f"{JOB}/build__x98/agent/steps.json", "{half")
    assert sum(len(each.trials) for each in read_quietly(f"{JOB}/build__x98", *others)) == count


def test_a_named_side_file_is_an_error_only_on_its_own(evalcard):
    write_job(result())
    side = write(f"{JOB}/lock.json", {"id": 1})
    assert evalcard("validate", side, f"{JOB}/result.json").stdout.startswith("Valid: 1 run ")
    assert "lock.json: it holds no results of its own" in evalcard("validate", side).stderr


@pytest.mark.parametrize("put", [write_job, write_trials])
def test_agents_that_differ_in_their_arguments_are_candidates(read, put):
    def agent(effort):
        return {"job_id": "job-1", "agent": {"kwargs": {"effort": effort, "turns": 9}}}

    put(result(config=agent("high")), result(reward=0, second=1, config=agent("low")))
    assert {run.candidate: (run.params["turns"], run.trials[0]["outcome"]) for run in read()} == {
        "agent/acme/small (effort=high)": ("9", "pass"),
        "agent/acme/small (effort=low)": ("9", "fail"),
    }
