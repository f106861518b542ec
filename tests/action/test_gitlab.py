"""What differs on GitLab. test_real_runners.py runs the pipeline itself."""

import pytest

from tests.action.fake_gitlab import TOKEN, merge_request
from tests.action.remote import RESULTS
from tests.action.step_runner import in_this_process
from tests.support import run, scenarios

GOOD, BROKEN = scenarios("pppppppp pppppppp"), scenarios("pppppppp ffffffff")
PAST = {f"data/runs/{night}.json": run(GOOD, night=night) for night in range(1, 6)}


@pytest.fixture
def job(remote, gitlab):
    """Returns the exit status, the log, and the folder that becomes the artifact."""

    def call(wrote=None, *, commit=None, **variables):
        clone = remote.job({"r.json": wrote} if wrote else {}, commit=commit)
        environment = {key: value for key, value in clone.environment.items() if "GITHUB" not in key}
        environment |= gitlab.variables() | {
            "CI_COMMIT_BRANCH": "main",
            "CI_COMMIT_SHA": clone.environment["GITHUB_SHA"],
            "CI_PIPELINE_ID": clone.environment["GITHUB_RUN_ID"],
            "CI_JOB_ID": clone.environment["GITHUB_RUN_ID"],
            "CI_JOB_NAME": "evalcard",
            "EVALCARD_RESULTS": "r.json",
            "EVALCARD_TOKEN": TOKEN,
        }
        status, log = in_this_process("gitlab", clone.workspace, environment | variables)
        assert TOKEN not in log
        return status, log, clone.workspace / "evalcard-out"

    return call


@pytest.mark.parametrize(
    ("setting", "variables", "folder"),
    [
        ({}, {}, "public"),
        ({"pages_access_level": "public"}, {}, "site"),
        ({"has_access_control": False}, {}, "site"),
        ({}, {"EVALCARD_TOKEN": ""}, "site"),
        ({"pages_access_level": "public"}, {"EVALCARD_PUBLIC": "true"}, "public"),
    ],
    ids=["private", "public", "no access control", "cannot ask", "on purpose"],
)
def test_a_private_projects_site_is_public_only_on_purpose(gitlab, job, setting, variables, folder):
    vars(gitlab).update(setting, visibility="private")
    status, log, out = job(EVALCARD_RESULTS="", **variables)
    assert (status, [path.parent.name for path in out.glob("*/index.html")]) == (0, [folder])
    assert ("EVALCARD_PUBLIC" in log) == (folder == "site")


def test_a_merge_request_keeps_one_note_and_pushes_nothing(remote, gitlab, job):
    remote.commit(PAST, RESULTS)
    before = remote.references()
    status, _, out = job(run(BROKEN, night=6), **merge_request())
    assert (status, [path.name for path in out.iterdir()]) == (2, ["report.md"])
    assert "1 scenario broke: s2" in gitlab.notes[0]["body"]
    # A stranger's copy of the note is not ours to edit.
    gitlab.notes[0]["author"] = {"id": 99}
    for _ in range(2):
        assert job(run(GOOD, night=6), **merge_request())[0] == 0
    assert ["broke" in each["body"] for each in gitlab.notes] == [True, False]
    assert remote.references() == before


def test_a_forks_merge_request_is_not_evaluated(remote, gitlab, job):
    parent = remote.bare.as_uri().removesuffix(".git")
    fork = merge_request(CI_PROJECT_ID="2", CI_MERGE_REQUEST_PROJECT_URL=parent, EVALCARD_TOKEN="")
    status, log, _ = job(**fork)
    assert (status, gitlab.notes) == (2, [])
    assert "Not evaluated: GitLab runs a fork's pipeline without" in log


def test_a_refused_push_names_the_token_and_still_leaves_the_site(remote, job):
    remote.refuse_pushes_to("*")
    status, log, out = job(run(GOOD))
    assert (status, (out / "public/index.html").is_file()) == (2, True)
    assert "Set EVALCARD_TOKEN" in log


def test_a_retried_job_of_an_old_commit_leaves_no_site(remote, job):
    old = remote.git("rev-parse", "main")
    remote.commit({"app.txt": "broken"})
    job(run(BROKEN))
    status, _, out = job(run(GOOD, night=2), commit=old)
    assert (status, (out / "public").exists(), len(remote.history())) == (2, False, 1)
