"""A bare repository with a protected main branch, and the jobs that run against it."""

import json
import os
import re
from contextlib import chdir, contextmanager
from datetime import datetime
from itertools import count
from unittest.mock import patch

from evalcard.action.ledger import FILE_NAME as LEDGER
from evalcard.action.repository import Repository
from evalcard.cli.main import main
from tests.action.isolation import git, private_environment
from tests.action.step_runner import ROOT, StepRunner
from tests.support import write

RESULTS = "evalcard-results"
NIGHTLY, REPORT = ".github/workflows/evalcard.yml", ".github/workflows/evalcard-report.yml"
PIPELINE = ".gitlab-ci.yml"
_SUGGESTED = re.compile(
    r"# (- name: Evaluate|  [a-z]|results:|confirm-command:|- env |EVALCARD_(RESULTS|CONFIRM))"
)
_COMMAND = re.compile(r"\./evaluate --output new-results|sh rerun\.sh")
_EVERY_PERMISSION = dict.fromkeys(("pages", "id-token", "pull-requests"), "write")


def hook(path, script):
    write(path, f"#!/bin/sh\n{script}\n").chmod(0o755)


class Remote:
    def __init__(self, folder, api):
        self.folder, self.bare = folder, folder / "remote.git"
        self.api, api.pages.repository = api, self.bare
        self._numbers = count(1)
        self._environment = private_environment(folder / "home") | {
            "GITHUB_API_URL": api.address,
            "GITHUB_SERVER_URL": api.address,
            "GITHUB_REPOSITORY": "acme/agent",
            "GITHUB_WORKFLOW": "Scorecard",
        }
        self.git("init", "--bare", self.bare, inside=folder)
        self._author = folder / "author"
        self.git("init", self._author, inside=folder)
        self.commit({"README.md": "An agent.\n"})
        self.refuse_pushes_to("refs/heads/main")

    def git(self, *arguments, inside=None):
        return git(inside or self.bare, *arguments, environment=self._environment)

    def refuse_pushes_to(self, pattern):
        hook(
            self.bare / "hooks/update", f'case "$1" in {pattern}) echo "protected branch" >&2; exit 1;; esac'
        )

    def commit(self, files, branch="main"):
        """A new branch starts from main. Like a merge on GitHub, this does not go through the protection."""
        self._check_out(branch)
        for name, content in files.items():
            write(self._author / name, content)
        self._land(branch)

    def adopt(self, branch, *options, evaluate=None):
        """Commit what `evalcard init` writes. `evaluate` is the command for the Evaluate steps and for reruns."""
        self._check_out(branch)
        with chdir(self._author), patch.dict(os.environ, self._environment, clear=True):
            assert main(["init", "--action", "local", *options]) == 0
        for path in (self._author / name for name in (NIGHTLY, REPORT, PIPELINE)) if evaluate else ():
            if path.exists():
                filled = _SUGGESTED.sub(r"\1", path.read_text())
                write(path, _COMMAND.sub(lambda _example: evaluate, filled))
        self._land(branch)

    def merge(self, branch):
        self._check_out("main", merging=branch)
        self._land("main")

    def _check_out(self, branch, *, merging=None):
        if tip := self.git("branch", "--list", branch) or self.git("branch", "--list", "main"):
            self.git("fetch", self.bare, tip.lstrip("* "), inside=self._author)
            self.git("switch", "--detach", "FETCH_HEAD", inside=self._author)
        if merging:
            self.git("pull", "--no-rebase", "--no-edit", self.bare, merging, inside=self._author)

    def _land(self, branch):
        self.git("add", "--all", inside=self._author)
        self.git("commit", "--allow-empty", "--message", "Edit", inside=self._author)
        self.git("fetch", self._author, f"HEAD:refs/heads/{branch}")

    def references(self):
        return self.git("for-each-ref")

    def files(self, branch=RESULTS):
        names = self.git("ls-tree", "-r", "--name-only", branch).splitlines()
        return [name for name in names if not name.endswith(LEDGER)]

    def history(self, branch=RESULTS):
        return list(map(json.loads, self.git("show", f"{branch}:site/history.jsonl").splitlines()))

    def job(self, wrote=None, *, branch="main", commit=None, event=None, run_id=None, attempt=1, now=None):
        """A fresh shallow clone, in which the evaluation wrote the files `wrote`.

        `commit` is one that the branch has since left behind. `now` sets the job's clock.
        """
        number = next(self._numbers)
        folder = self.folder / f"job-{number}"
        workspace = folder / "workspace"
        event = {"repository": {"default_branch": "main", "private": self.api.is_private}} | (event or {})
        if proposal := event.get("pull_request"):
            # GitHub checks out what merging would give.
            self._check_out("main", merging=branch)
            name, reference = "pull_request", f"refs/pull/{proposal['number']}/merge"
        else:
            self._check_out(branch)
            if commit:
                self.git("switch", "--detach", commit, inside=self._author)
            name, reference = "workflow_dispatch", f"refs/heads/{branch}"
        self.git("clone", "--depth=1", self._author.as_uri(), workspace)
        self.git("remote", "set-url", "origin", self.bare.as_uri(), inside=workspace)
        for path, content in (wrote or {}).items():
            write(workspace / path, content)
        variables = {
            "RUNNER_TEMP": str(folder),
            "GITHUB_EVENT_PATH": str(write(folder / "event.json", event)),
            "GITHUB_EVENT_NAME": name,
            "GITHUB_REF": reference,
            "GITHUB_REF_NAME": reference.split("/", 2)[2],
            "GITHUB_SHA": self.git("rev-parse", "HEAD", inside=workspace),
            "GITHUB_RUN_ID": str(run_id or number),
            "GITHUB_RUN_ATTEMPT": str(attempt),
        }
        return Job(workspace, self._environment | variables, self.api, now)


class Job:
    def __init__(self, workspace, environment, api, now):
        self.workspace, self.environment, self._api, self._now = workspace, environment, api, now

    def run(self, *, permissions=None, **inputs):
        """The action alone."""
        with self._runner() as runner:
            runner.grant(_EVERY_PERMISSION | (permissions or {}))
            runner.action(ROOT, {name.replace("_", "-"): value for name, value in inputs.items()})
        return runner.finished

    def run_workflow(self, path, *, secrets=None, needs=None):
        """Every step of a workflow in the checkout, with the API permissions that it asks for."""
        with self._runner(secrets=secrets) as runner:
            runner.workflow(path, needs)
        return runner.finished

    @contextmanager
    def _runner(self, **options):
        runner = StepRunner(self.workspace, self.environment, self._api, **options)
        with (
            patch("evalcard.action.job.datetime", wraps=datetime) as clock,
            # A job that overtakes another must not leave it with other permissions.
            patch.object(self._api, "permissions"),
        ):
            if self._now:
                clock.now.return_value = datetime.fromisoformat(self._now)
            yield runner
        assert "Traceback" not in runner.finished.log, runner.finished.log


@contextmanager
def overtaken_by(rival):
    """Calls `rival`, which runs another job, at the instant before the first push."""
    push = Repository.push

    def late(*arguments, **options):
        Repository.push = push
        rival()
        return push(*arguments, **options)

    with patch.object(Repository, "push", late):
        yield


def pull_request(source="acme/agent", number=5):
    head = {"repo": {"full_name": source}}
    return {"pull_request": {"number": number, "base": {"ref": "main"}, "head": head}}
