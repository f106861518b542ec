"""What readers are served, whatever GitHub says of a deployment."""

from pathlib import Path

import pytest

from evalcard.action.github import served
from tests.action.remote import RESULTS
from tests.support import run

PUBLISH = "Publish, and check what is served"


@pytest.fixture
def retitle(remote):
    """Changes the site of a project with no results, which is quick to build."""
    return lambda title: remote.commit({"evalcard.toml": f'title = "{title}"\n'})


def test_each_job_deploys_under_a_new_commit_though_it_records_nothing(remote, api, retitle):
    api.pages.statuses = ["deployment_in_progress", 502, "deployment_attempt_error"]
    for title in ("First", "<b>Second"):
        retitle(title)
        finished = remote.job().run()
        assert (finished.failed_step, finished.outputs["page-url"]) == (None, api.pages.url), finished.log
    assert api.pages.versions == remote.git("rev-list", "--reverse", RESULTS).split()
    assert b"&lt;b&gt;Second" in api.pages.served["index.html"]


def test_a_matrix_last_job_deploys_what_the_others_recorded(remote, api):
    remote.job().run()
    remote.job({"r.json": run()}).run(results="r.json", publish="none")
    assert remote.job().run().failed_step is None
    assert b'"suite":"demo"' in api.pages.served["history.jsonl"]


def test_a_repeated_version_that_is_never_served_fails_the_job(remote, api):
    api.pages.only_accepts = remote.git("rev-parse", "main")
    assert remote.job().run().failed_step is None
    # The same site again is not stale.
    assert remote.job().run().failed_step is None
    stale = remote.job({"r.json": run()}).run(results="r.json")
    assert (stale.failed_step, stale.outputs["passed"]) == (PUBLISH, "false")
    assert "still serves another build" in stale.summary
    assert len(remote.history()) == 1


def test_the_current_branch_gets_no_empty_commits(remote, api):
    before = remote.references()
    assert remote.job().run(branch="current").failed_step is None
    assert remote.references() == before
    assert api.pages.versions == [remote.git("rev-parse", "main")]


@pytest.mark.parametrize("setting", [{"is_public": False}, {"is_behind_login": True}], ids=str)
def test_a_site_that_cannot_be_read_passes_and_says_so(remote, api, setting):
    vars(api.pages).update(setting)
    finished = remote.job().run()
    assert finished.failed_step is None
    assert "what it serves was not checked" in finished.log


def test_a_site_that_arrives_late_passes(remote, api):
    early, serve = [(404, b""), (503, b""), (200, b"0" * 64)], api.pages.serve
    api.pages.serve = lambda name: early.pop(0) if early else serve(name)
    finished = remote.job().run()
    assert (finished.failed_step, finished.log, early) == (None, "", [])


@pytest.mark.parametrize(
    ("setting", "permissions", "advice"),
    [
        ({"source": None}, {}, "Pages is not enabled"),
        ({}, {"pages": "none"}, "needs `pages: write`"),
        ({}, {"id-token": "none"}, "needs `id-token: write`"),
        ({"statuses": ["deployment_failed"]}, {}, "deployment_failed"),
        ({"statuses": ["deployment_queued"] * 1000}, {}, "did not finish"),
    ],
    ids=["off", "no pages permission", "no identity", "failed", "stuck"],
)
def test_a_failed_deployment_names_its_cause(remote, api, setting, permissions, advice):
    vars(api.pages).update(setting)
    finished = remote.job().run(permissions=permissions)
    assert (finished.failed_step, finished.outputs["passed"]) == (PUBLISH, "false")
    assert advice in finished.log
    assert bool(api.pages.cancelled) == (advice == "did not finish")


def test_a_branch_is_built_and_checked_and_keeps_the_files_of_others(remote, api):
    remote.commit({"CNAME": "scores.example.com"}, "gh-pages")
    api.pages.source = "gh-pages"
    assert remote.job().run(publish="branch").failed_step is None
    assert "style.css" in remote.files("gh-pages")
    finished = remote.job({"r.json": run()}).run(results="r.json", publish="branch")
    assert (finished.failed_step, finished.used) == (None, {}), finished.log
    assert finished.outputs["page-url"] == api.pages.url
    assert {"CNAME", ".nojekyll", "history.jsonl"} <= api.pages.served.keys()
    assert "style.css" not in remote.files("gh-pages")


def test_a_branch_that_pages_does_not_serve_is_pushed_with_a_warning(remote):
    finished = remote.job().run(publish="branch")
    assert finished.failed_step is None
    assert "Pages does not serve that branch" in finished.log
    assert "index.html" in remote.files("gh-pages")


def test_another_site_on_the_branch_is_not_replaced(remote):
    remote.commit({"index.html": "Our manual"}, "gh-pages")
    assert "holds another site" in remote.job().run(publish="branch").log
    assert remote.git("show", "gh-pages:index.html") == "Our manual"


def test_run_files_are_not_kept_on_the_published_branch(remote):
    assert "would publish the run files" in remote.job().run(publish="branch", branch="gh-pages").log


def test_the_stamp_follows_names_and_contents(tmp_path):
    def stamp(number, name, text):
        (site := Path(tmp_path, str(number))).mkdir()
        (site / name).write_text(text)
        served.stamp(site)
        return (site / "build.txt").read_text()

    assert stamp(1, "a", "x") == stamp(2, "a", "x")
    assert len({stamp(3, "a", "x"), stamp(4, "b", "x"), stamp(5, "a", "y")}) == 3


@pytest.mark.parametrize(
    ("setting", "event", "inputs", "is_published"),
    [
        ({}, {}, {}, False),
        ({}, {}, {"publish": "branch"}, False),
        ({}, {"repository": None}, {}, False),
        ({"source": None}, {}, {}, False),
        ({"is_public": False}, {}, {"permissions": {"pages": "none"}}, False),
        ({"is_public": False}, {}, {}, True),
        ({}, {}, {"public": "true"}, True),
    ],
    ids=["public", "branch", "silent event", "off", "cannot ask", "private", "on purpose"],
)
def test_a_private_repositorys_site_is_public_only_on_purpose(
    remote, api, setting, event, inputs, is_published
):
    api.is_private = True
    vars(api.pages).update(setting)
    finished = remote.job(event=event).run(**inputs)
    assert finished.failed_step is None, finished.log
    assert bool(api.pages.served) == is_published
    assert ("actions/upload-artifact" in finished.used) != is_published
    assert ("`public: true`" in finished.log) != is_published
    assert "gh-pages" not in remote.references()


def test_a_public_repository_is_published_though_its_event_does_not_say_so(remote, api):
    assert remote.job(event={"repository": None}).run().failed_step is None
    assert "index.html" in api.pages.served
