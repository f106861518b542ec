"""A month of a team's life, through the steps of the workflows that `init` writes."""

import re
import sys
from pathlib import Path
from unittest.mock import patch

from tests.action.fake_chat import SECRET
from tests.action.remote import NIGHTLY, REPORT, RESULTS, hook, overtaken_by, pull_request
from tests.support import at

EVALUATE = f"{sys.executable} -S evaluate.py"


class Team:
    def __init__(self, remote, api, chat):
        self.remote, self.api, self.chat = remote, api, chat

    def run(self, workflow, day, provider="up", *, variables=None, needs=None, **options):
        """In a project with husky's hooks and a large file, neither of which may be touched."""
        self.job = self.remote.job({"provider.txt": f"{provider} {day}"}, now=at(day), **options)
        self.job.environment |= variables or {}
        workspace, touched = self.job.workspace, self.job.workspace.parent / "touched"
        for name in ("pre-push", "reference-transaction", "post-index-change"):
            hook(workspace / ".husky" / name, f'echo "$0" >> "{touched}"; exit 1')
        self.remote.git("config", "core.hooksPath", workspace / ".husky", inside=workspace)
        download = f'[ -n "$GIT_LFS_SKIP_SMUDGE" ] || echo %f >> "{touched}"; cat'
        self.remote.git("config", "filter.lfs.smudge", download, inside=workspace)
        finished = self.job.run_workflow(
            workflow, secrets={"EVALCARD_NOTIFY": self.chat.address}, needs=needs
        )
        assert finished.failed_step in (None, "Gate"), finished.log
        assert SECRET not in finished.log + finished.summary
        assert not touched.exists(), touched.read_text()
        return finished

    def night(self, day, provider="up", **options):
        finished = self.run(NIGHTLY, day, provider, **options)
        served = self.api.pages.served["history.jsonl"].decode().strip()
        assert served == self.remote.git("show", f"{RESULTS}:site/history.jsonl")
        return finished

    def quiet_nights(self, *days):
        for day in days:
            finished = self.night(day)
            assert (finished.failed_step, self.chat.read()) == (None, []), finished.summary

    def propose(self, day, branch, number):
        """Returns whether it passed, and its one comment."""
        before = self.remote.references()
        event = pull_request(number=number)
        # Even where the secret is there to be had.
        secret = {"EVALCARD_NOTIFY": self.chat.address}
        finished = self.run(REPORT, day, branch=branch, event=event, variables=secret)
        [comment] = self.api.thread(number)
        assert comment["body"].endswith(finished.summary)
        assert (self.remote.references(), finished.used, self.chat.read()) == (before, {}, [])
        return finished.failed_step is None, comment["body"]

    def hears(self):
        [message] = self.chat.read()
        story, link = message["message"].splitlines()
        assert link.removeprefix(self.api.pages.url) in self.api.pages.served
        return f"{message['title']}. {story}"

    def assert_reruns_got_no_secret(self):
        environment = (self.job.workspace / "rerun-environment.txt").read_text()
        assert "EVALCARD_OUT" in environment
        assert not re.search(f"job-token|request-token|Authorization|{SECRET}", environment)

    def badge(self):
        return self.api.pages.served["badge.json"].decode()


def test_a_month(remote, api, chat):
    team = Team(remote, api, chat)
    adoption(team, remote)
    sites_that_do_not_go_out(team, remote)
    an_expired_key(team, remote)
    an_outage(team, remote)
    a_break(team, remote)
    pull_requests_without_secrets(team, remote)
    a_harmful_pull_request(team, remote)
    an_accepted_change(team, remote)
    one_question_breaks(team, remote)
    a_race(team, remote)
    assert SECRET not in remote.git("log", "--patch", RESULTS)


def adoption(team, remote):
    harness = Path(__file__).with_name("example_harness.py").read_text()
    remote.commit({"evaluate.py": harness, "app.txt": "fine"})
    remote.commit({".gitattributes": "weights.bin filter=lfs\n", "weights.bin": "large"})
    remote.adopt("adopt", evaluate=EVALUATE)
    config = remote.git("show", "adopt:evalcard.toml")
    config = config.replace("[defaults]\n", '[defaults]\npass_when = ["faithfulness >= 0.7"]\n')
    remote.commit({"evalcard.toml": config.replace("fail_under = 0.7", "fail_under = 0.5")}, "adopt")
    passed, comment = team.propose(1.5, "adopt", 1)
    assert passed
    assert "33 of 36 scenarios passed" in comment
    remote.merge("adopt")
    team.quiet_nights(2, 3)
    assert "green" in team.badge()


def sites_that_do_not_go_out(team, remote):
    before = team.api.pages.served
    with patch.object(team.api, "is_private", True):
        assert team.run(NIGHTLY, 4).used["actions/upload-artifact"]["retention-days"] == "14"
    with patch.object(team.api.pages, "is_guarded", True):
        refused = team.run(NIGHTLY, 5, run_id=50)
    assert (refused.refused_jobs, len(remote.history()), team.api.pages.served) == (["deploy"], 4, before)

    team.quiet_nights(6)
    assert "was not deployed" in team.night(6.5, run_id=50, attempt=2, needs=refused.needs).log


def an_expired_key(team, remote):
    assert team.night(7, "no-key").failed_step
    [message] = team.chat.read()
    assert "No results came from Scorecard / scorecard" in message["message"]
    assert team.night(8, "no-key").failed_step
    assert (team.chat.read(), len(remote.history())) == ([], 5)


def an_outage(team, remote):
    assert team.night(9, "down").failed_step
    outage, back = team.chat.titles()
    assert ("support, atlas: Outage" in outage, "writes results again" in back) == (True, True)
    assert "green" not in team.badge()
    assert team.night(10, "down").failed_step
    assert team.chat.read() == []

    team.chat.is_down = True
    unheard = team.night(11)
    assert (unheard.failed_step, len(remote.history())) == (None, 8)
    assert "Address 1 in EVALCARD_NOTIFY (JSON) did not take" in unheard.summary
    team.chat.is_down = False
    team.night(12)
    assert "The outage is over" in team.hears()


def a_break(team, remote):
    good = remote.git("rev-parse", "main")
    remote.commit({"app.txt": "billing"})
    broke = team.night(13, run_id=100)
    assert broke.failed_step
    assert re.search("Regression: .*billing fell", broke.summary)
    assert "[[notes]]" in broke.summary
    heard = team.hears()
    assert re.search("Regression: .*billing fell", heard)
    assert f"Since 13 Mar 2026. Changed with it: commit {good[:8]}" in heard

    assert team.night(13.1, run_id=100, attempt=2).failed_step
    history = remote.history()
    late = team.night(14, commit=good, run_id=90, attempt=2)
    assert (late.failed_step, late.used, remote.history()) == ("Gate", {}, history)
    assert "a newer commit is already recorded" in late.summary

    remote.git("branch", "--delete", "--force", RESULTS)
    restored = team.night(16)
    assert "had been deleted, and is restored" in restored.summary
    assert "Regressed since 13 Mar 2026" in restored.summary
    assert remote.history()[:-1] == history
    assert team.chat.read() == []
    assert "green" not in team.badge()

    remote.commit({"app.txt": "fine"})
    team.night(17)
    assert team.night(18).failed_step is None
    assert re.search("Recovered: .*billing fell", team.hears())


def pull_requests_without_secrets(team, remote):
    """One evaluation stops at once, and the other records an error for every question."""
    remote.commit({"README.md": "Reworded."}, "tidy")
    fork = team.run(REPORT, 18.2, "no-key", branch="tidy", event=pull_request("stranger/agent", 8))
    actor = {"GITHUB_ACTOR": "dependabot[bot]"}
    bot = team.run(REPORT, 18.3, "down", branch="tidy", event=pull_request(number=9), variables=actor)
    assert fork.failed_step == bot.failed_step == "Gate"
    assert "Not evaluated: GitHub gives no secrets to a pull request from a fork" in fork.summary
    assert "wrote no results" not in fork.log
    assert "Not evaluated: GitHub gives Dependabot only" in team.api.thread(9)[0]["body"]


def a_harmful_pull_request(team, remote):
    """One miss in one trial proves nothing, so it is rerun."""
    remote.commit({"app.txt": "returns-3"}, "harmful")
    passed, comment = team.propose(18.5, "harmful", 2)
    assert not passed
    assert "1 scenario broke: returns-3" in comment
    assert re.search(r"Confirmed by \d+ reruns", comment)
    team.assert_reruns_got_no_secret()


def an_accepted_change(team, remote):
    remote.commit({"app.txt": "strict-judge"}, "judge")
    passed, comment = team.propose(19.5, "judge", 3)
    assert not passed
    assert "faithfulness fell" in comment
    [note] = re.findall(r"(?s)```\n(.*?)\n```", comment)
    remote.commit({"evalcard.toml": f"{remote.git('show', 'main:evalcard.toml')}\n{note}\n"}, "judge")
    team.quiet_nights(20)
    assert team.propose(20.5, "judge", 3)[0]
    remote.merge("judge")
    team.quiet_nights(21, 23, 24)
    assert "green" in team.badge()


def one_question_breaks(team, remote):
    remote.commit({"app.txt": "strict-judge returns-5"})
    assert team.night(25).failed_step
    assert "1 scenario broke. Broke: returns-5" in team.hears()
    assert sum("rerun" in name for name in remote.files()) >= 1
    team.assert_reruns_got_no_secret()


def a_race(team, remote):
    """The accepted level is protected, and of two jobs that see a fall only one tells of it."""
    remote.commit({"app.txt": "strict-judge returns-5 delivery"})
    before = len(remote.history())
    with overtaken_by(lambda: team.night(30)):
        assert team.night(30.01).failed_step
    assert len(remote.history()) == before + 2
    assert re.search("Regression: .*delivery fell", team.hears())
