"""Old commits, lost branches and large files, beyond what the month meets."""

import shutil
from unittest.mock import patch

import pytest

from evalcard.health import project
from tests.action.remote import RESULTS, pull_request
from tests.support import run, scenarios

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
    def matrix(**wrote):
        for name, results in wrote.items():
            night(remote, results, inputs={"results": "r.json", "candidate": name, "publish": "none"})
        last = remote.job()
        last.environment["EVALCARD_NOTIFY"] = chat.address
        last.run(publish="none")
        return [each["message"].partition(". ")[0] for each in chat.read()]

    assert matrix(a=None, b=None) == ["No results came from Scorecard / a and Scorecard / b"]
    assert matrix(a=run(GOOD), b=None) == []
    assert matrix(a=None, b=None) == ["No results came from Scorecard / a"]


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
