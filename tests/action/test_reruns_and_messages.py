"""What the month does not meet."""

import json
from unittest.mock import patch

import pytest

from evalcard.evidence.reruns import confirming
from tests.action.remote import RESULTS
from tests.support import run, scenarios, trials

STEADY, ONE_MISS = scenarios("p " * 10), scenarios("f " + "p " * 9)
RERUN = "sh -c 'cp fresh.json $EVALCARD_OUT'"


@pytest.fixture
def suspicious(remote):
    """A job whose evaluation missed s1, which has always passed and now always fails."""
    past = (run(STEADY, night=night, candidate=name) for name in "ab" for night in range(1, 21))
    runs = [*past, run(ONE_MISS, night=21, candidate="b")]
    remote.commit({f"data/runs/{number}.json": each for number, each in enumerate(runs)}, RESULTS)
    job = remote.job({"r.json": run(ONE_MISS, night=21), "fresh.json": run(trials("s1", "f"))})
    inputs = {"results": "r.json", "gate": "both", "publish": "none"}
    return lambda command, **more: job.run(confirm_command=command, **inputs, **more)


def reruns(remote):
    names = (name for name in remote.files() if "rerun" in name)
    return [json.loads(remote.git("show", f"{RESULTS}:{name}"))["candidate"] for name in names]


def test_the_night_is_saved_before_its_reruns_and_they_survive_a_lost_race(remote, suspicious):
    def rerun(*arguments):
        assert any("2026-03-21" in name for name in remote.files())
        remote.commit({"notes.txt": "pushed meanwhile"}, RESULTS)
        return real(*arguments)

    real = confirming.rerun
    with patch.object(confirming, "rerun", rerun):
        finished = suspicious(RERUN)
    assert "demo / a: 1 scenario broke: s1" in finished.summary, finished.log
    assert "::warning::" not in finished.log
    # The other candidate is another job's.
    assert reruns(remote) == ["a"]
    assert len(remote.history()) == 42


@pytest.mark.parametrize("command", ["sh -c 'exit 3'", "no-such-program", "sh 'open"])
def test_a_broken_command_fails_the_job_and_loses_nothing(remote, suspicious, command):
    finished = suspicious(command)
    assert finished.failed_step == "Gate"
    assert "`confirm-command`" in finished.log
    assert "broke" not in finished.summary
    assert (len(remote.history()), reruns(remote)) == (42, [])


def test_the_harness_that_is_named_reaches_the_reruns(suspicious):
    with patch.object(confirming, "rerun", wraps=confirming.rerun) as rerun:
        suspicious("true", harness="pytest")
    assert rerun.call_args.args[1].name == "pytest"


def test_an_unknown_harness_fails_the_job_and_loses_nothing(remote, suspicious):
    assert "must be one of pytest, promptfoo, inspect" in suspicious(RERUN, harness="jest").log
    assert (len(remote.history()), reruns(remote)) == (42, [])


def test_an_empty_project_has_nothing_to_rerun_or_tell(remote, chat):
    job = remote.job()
    job.environment["EVALCARD_NOTIFY"] = chat.address
    finished = job.run(confirm_command=RERUN)
    assert (finished.failed_step, finished.log, chat.read()) == (None, "", [])


def test_the_team_hears_though_the_site_does_not_go_out_and_a_push_repeats_nothing(remote, api, chat):
    api.pages.source = None
    for wrote in ({"r.json": run(scenarios("e"))}, {}):
        job = remote.job(wrote, run_id=7)
        job.environment["EVALCARD_NOTIFY"] = chat.address
        assert "Pages is not enabled" in job.run(results="".join(wrote)).log
    [message] = chat.read()
    assert message["message"].endswith("/acme/agent/actions/runs/7/")
