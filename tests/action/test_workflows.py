"""The workflows that `init` writes, step by step."""

from tests.action.remote import NIGHTLY, REPORT, RESULTS, pull_request
from tests.support import run


def test_an_empty_project_is_green_from_its_first_pull_request(remote, api):
    remote.adopt("adopt")
    assert remote.job(branch="adopt", event=pull_request()).run_workflow(REPORT).failed_step is None
    remote.merge("adopt")
    finished = remote.job().run_workflow(NIGHTLY)
    assert finished.failed_step is None, finished.log
    assert "No results yet" in finished.summary
    assert b"evalcard add FILE" in api.pages.served["index.html"]


def test_a_results_branch_that_is_gone_blocks_a_pull_request(remote):
    remote.adopt("main", evaluate="mkdir new-results && cp tonight.json new-results")
    lost = remote.job({"tonight.json": run()}, event=pull_request()).run_workflow(REPORT)
    assert lost.failed_step == "Gate"
    assert f"The branch {RESULTS} does not exist" in lost.log
