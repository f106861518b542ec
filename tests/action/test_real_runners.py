"""The files that `init` writes, under runners that others wrote."""

import json

import pytest

from tests.action.fake_chat import SECRET
from tests.action.fake_gitlab import TOKEN, merge_request
from tests.action.real_runners import Machine, needs
from tests.action.remote import NIGHTLY, REPORT, RESULTS, pull_request
from tests.support import run, scenarios

GOOD, BROKEN = scenarios("pppppppp pppppppp"), scenarios("pppppppp ffffffff")


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "machine")


@pytest.fixture
def adopt(remote):
    """A project with five good nights, whose evaluation finds s2 broken and so exits with an error."""

    def call(*options):
        remote.commit({f"data/runs/{night}.json": run(GOOD, night=night) for night in range(1, 6)}, RESULTS)
        script = "env | grep -e ^EVALCARD_TOKEN -e ^EVALCARD_NOTIFY; mkdir new-results; cp tonight new-results/r.json; false"
        remote.commit({"evaluate.sh": script})
        remote.adopt("main", *options, evaluate="sh evaluate.sh")
        remote.commit({"tonight": json.dumps(run(BROKEN, night=6))})

    return call


@needs("act")
def test_github_blocks_a_harmful_change_then_records_deploys_and_tells_of_it(
    remote, api, chat, machine, adopt
):
    adopt()
    api.permissions = {"pages": "write", "pull-requests": "write"}
    before = remote.references()
    passed, log = machine.act(remote.job(event=pull_request()), REPORT)
    assert (passed, remote.references(), len(api.thread(5))) == (False, before, 1), log
    assert "1 scenario broke: s2" in api.thread(5)[0]["body"]

    passed, log = machine.act(remote.job(), NIGHTLY, EVALCARD_NOTIFY=chat.address)
    assert (passed, len(remote.history())) == (False, 6), log
    assert api.pages.served.get("history.jsonl", b"").count(b"\n") == 6, log
    assert "s2" in chat.read()[0]["message"]
    assert machine.installations == 1


@needs("act")
def test_github_passes_an_empty_private_project_and_holds_it_to_its_pins(remote, machine):
    remote.adopt("main", "--private")
    passed, log = machine.act(remote.job(), NIGHTLY)
    assert passed, log
    assert "evalcard add FILE" in (machine.folder / "artifact/index.html").read_text()

    remote.commit({".github/actions/evalcard/constraints.txt": "apprise==0.0.1\n"})
    passed, log = machine.act(remote.job(), NIGHTLY)
    assert (passed, "ResolutionImpossible" in log) == (False, True), log


@needs("gitlab-ci-local", "rsync")
def test_gitlab_blocks_a_harmful_change_then_records_deploys_and_tells_of_it(
    remote, gitlab, chat, machine, adopt
):
    adopt("--ci", "gitlab")
    variables = gitlab.variables() | {"EVALCARD_TOKEN": TOKEN, "EVALCARD_NOTIFY": chat.address}
    before = remote.references()
    passed, log = machine.gitlab(remote.job(), variables | merge_request())
    assert (passed, remote.references(), len(gitlab.notes), chat.read()) == (False, before, 1, []), log
    assert "1 scenario broke: s2" in gitlab.notes[0]["body"]

    night, variables = remote.job(), variables | {"CI_COMMIT_BRANCH": "main"}
    passed, log = machine.gitlab(night, variables)
    assert (passed, len(remote.history())) == (False, 6), log
    assert "PASS  evalcard-pages" in log
    assert (
        night.workspace / ".gitlab-ci-local/artifacts/evalcard-pages/evalcard-out/public/index.html"
    ).is_file()
    assert "s2" in chat.read()[0]["message"]
    assert not any(secret in log for secret in (TOKEN, SECRET))

    remote.commit({"later.txt": "A newer night."}, RESULTS)
    assert "has moved on" in machine.gitlab(night, variables, "evalcard-pages")[1].rpartition("> ")[2]
