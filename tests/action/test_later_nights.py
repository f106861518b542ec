"""Old commits, lost branches and large files, beyond what the month meets."""

import json
import shutil
from unittest.mock import patch

import pytest

from evalcard.health import project
from tests.action.remote import RESULTS, pull_request
from tests.support import at, run, scenarios

GOOD, BAD = scenarios("p p"), scenarios("f f")


def night(remote, wrote=None, *, inputs=None, **options):
    job = remote.job({"r.json": wrote} if wrote else {}, **options)
    return job.run(**{"results": "r.json" if wrote else "", "publish": "artifact"} | (inputs or {}))


def test_an_old_commit_that_lacks_a_committed_run_neither_publishes_nor_advises_pruning(remote):
    remote.commit({"data/runs/1.json": run(GOOD)})
    old = remote.git("rev-parse", "main")
    remote.commit({"data/runs/2.json": run(BAD, night=2)})
    night(remote)
    before = remote.references()
    late = night(remote, commit=old, inputs={"prune": "true"})
    assert (late.failed_step, late.used, remote.references()) == ("Gate", {}, before)
    assert "prune" not in late.log


@pytest.mark.parametrize("branch", [RESULTS, "current"])
def test_late_results_are_kept_but_do_not_count(remote, branch):
    remote.refuse_pushes_to("nothing")
    old, kept_on = remote.git("rev-parse", "main"), "main" if branch == "current" else branch
    remote.commit({"app.txt": "broken"})
    night(remote, run(BAD), inputs={"branch": branch})
    assert night(remote, run(GOOD, night=2), commit=old, inputs={"branch": branch}).failed_step == "Gate"
    assert any(name.startswith("data/runs/.late/") for name in remote.files(kept_on))
    assert night(remote, inputs={"branch": branch}).failed_step == "Gate"
    assert [line["status"] for line in remote.history(kept_on)] == ["fail"]


@pytest.mark.parametrize("other", [{"candidate": "big"}, {"suite": "slow"}])
def test_a_run_is_late_only_if_its_own_suite_and_candidate_ran_on_a_newer_commit(remote, other):
    old = remote.git("rev-parse", "main")
    remote.commit({"app.txt": "newer"})
    night(remote, run(GOOD))
    wrote = {"out/late.json": run(GOOD, night=2), "out/own.json": run(BAD, night=2, **other)}
    slow = remote.job(wrote, commit=old).run(results="out", publish="none")
    assert slow.failed_step == "Gate"
    assert "already recorded for demo / a" in slow.summary
    assert [line["status"] for line in remote.history()] == ["pass", "fail"]
    assert sum("/.late/" in name for name in remote.files()) == 1


def test_a_job_whose_runs_are_all_late_does_not_pass_on_the_newer_ones(remote):
    old = remote.git("rev-parse", "main")
    remote.commit({"app.txt": "newer"})
    night(remote, run(GOOD))
    late = night(remote, run(BAD, night=2), commit=old)
    assert (late.failed_step, "not judged" in late.summary) == ("Gate", True)


@pytest.mark.parametrize("absent", ["b.json", "b/*.json", "old.json"])
def test_an_entry_that_wrote_nothing_fails_the_job_and_is_told_while_the_rest_is_kept(remote, chat, absent):
    remote.commit({"old.json": run(GOOD, candidate="b")})
    job = remote.job({"a.json": run(GOOD)})
    job.environment["EVALCARD_NOTIFY"] = chat.address
    finished = job.run(results=f"a.json\n{absent}", publish="none")
    assert (finished.failed_step, len(remote.history())) == ("Gate", 1)
    [message] = chat.read()
    assert f"No results came from Scorecard ({absent})" in message["message"]


def test_a_night_s_jobs_without_results_raise_one_alert_which_the_last_to_return_closes(remote, chat):
    chat.is_down = True
    for day, wrote in ((1, False), (2, True)):
        for name in "ab":
            job = remote.job({"r.json": run(GOOD, night=day)} if wrote else {}, now=at(day))
            job.environment["EVALCARD_NOTIFY"] = chat.address
            job.run(results="r.json", candidate=name, publish="none")
            waiting = json.loads(remote.git("show", f"{RESULTS}:.evalcard-notified"))["waiting"]
            assert len(waiting) == 1 + (wrote and name == "b")
    assert waiting[0]["opens"] == waiting[1]["closes"] != []


def test_a_long_evaluation_counts_though_a_push_was_published_meanwhile(remote):
    slow = remote.job({"r.json": run(GOOD, night=2)})
    remote.commit({"data/runs/1.json": run(GOOD), "evalcard.toml": 'title = "Renamed"\n'})
    night(remote)
    finished = slow.run(results="r.json")
    assert (finished.failed_step, len(remote.history())) == (None, 2), finished.log
    assert b"Renamed" in remote.api.pages.served["index.html"]


def test_a_branch_that_was_forced_back_is_the_newest(remote):
    old = remote.git("rev-parse", "main")
    remote.commit({"app.txt": "broken"})
    night(remote, run(BAD))
    remote.git("update-ref", "refs/heads/main", old)
    assert night(remote, run(GOOD, night=2)).failed_step is None
    assert len(remote.history()) == 2


def test_a_history_is_begun_again_only_on_purpose(remote):
    night(remote, run(BAD))
    for reference in (f"refs/heads/{RESULTS}", f"refs/evalcard/{RESULTS}"):
        remote.git("update-ref", "-d", reference)
    night(remote, run(GOOD, night=2))
    assert [line["status"] for line in remote.history()] == ["pass"]


def test_a_server_that_refuses_the_spare_reference_costs_no_night(remote):
    remote.refuse_pushes_to("refs/evalcard/*")
    finished = night(remote, run(GOOD))
    assert (finished.failed_step, len(remote.history())) == (None, 1)
    assert "could not be restored if it were deleted" in finished.log


def test_a_matrix_tells_once_of_its_jobs_without_results_and_again_after_they_had_some(remote, chat):
    def matrix(day, **wrote):
        for name, results in wrote.items():
            night(remote, results, inputs={"results": "r.json", "candidate": name, "publish": "none"})
        last = remote.job(now=at(day))
        last.environment["EVALCARD_NOTIFY"] = chat.address
        last.run(publish="none")
        return [each["message"].partition(". ")[0] for each in chat.read()]

    assert matrix(1, a=None, b=None) == ["No results came from Scorecard / a and Scorecard / b"]
    assert matrix(2, a=run(GOOD), b=None) == []
    assert matrix(3, a=None, b=None) == ["No results came from Scorecard / a"]


def test_a_night_is_assessed_once(remote, chat):
    job = remote.job({"r.json": run(GOOD)})
    job.environment["EVALCARD_NOTIFY"] = chat.address
    with patch.object(project, "load_suites", wraps=project.load_suites) as loads:
        assert job.run(results="r.json", gate="both").failed_step is None
    assert loads.call_count == 1


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="GIT LFS WAS NOT TRIED: no git-lfs")
def test_of_the_files_in_git_lfs_only_results_are_downloaded_and_new_ones_are_uploaded(remote, tmp_path):
    remote.git("lfs", "install", "--skip-repo", "--skip-smudge")
    attributes = {".gitattributes": "*.json filter=lfs\n*.bin filter=lfs\n"}
    remote.commit(attributes | {"data/runs/1.json": run(GOOD), "weights.bin": "large"})
    remote.commit({"data/runs/1.json": run(GOOD)}, RESULTS)
    shutil.copytree(tmp_path / "author/.git/lfs/objects", remote.bare / "lfs/objects")
    proposal, nightly = (
        remote.job({"r.json": run(BAD, night=2)}, event=event) for event in (pull_request(), None)
    )
    remote.git("lfs", "install", "--skip-repo", "--force")

    assert "nothing to compare" not in proposal.run(results="r.json").summary
    [downloaded] = (path for path in (proposal.workspace / ".git/lfs/objects").rglob("*") if path.is_file())
    assert b"demo" in downloaded.read_bytes()

    remote.git("lfs", "pull", inside=nightly.workspace)
    assert "not saved" not in nightly.run(results="r.json", publish="none").log
    assert len(remote.history()) == 2
    assert sum(path.is_file() for path in (remote.bare / "lfs/objects").rglob("*")) == 3
