"""The job on GitLab, where its inputs are variables and its steps are one process."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

import httpx

from evalcard.action.repository import Repository
from evalcard.action.runner import Context, Pages, Runner, Thread
from evalcard.ingest import ci

# The pipeline keeps this folder as its artifact, and gives `public` in it to Pages.
_OUT = Path("evalcard-out")


class GitLab(Runner):
    PREFIX = "EVALCARD_"
    DESTINATIONS = ("pages", "artifact", "none")
    TO_COMMENT = "EVALCARD_TOKEN must be a token with the scope `api`."
    TO_PUSH = (
        "Set EVALCARD_TOKEN to a Developer's token with the scope `api`, or let the job token push under "
        "Settings > CI/CD."
    )

    def __init__(self, environment: Mapping[str, str]) -> None:
        super().__init__(environment)
        self._outputs: dict[str, str] = {}

    @cached_property
    def context(self) -> Context:
        branch, default = self.variable("CI_COMMIT_BRANCH"), self.variable("CI_DEFAULT_BRANCH")
        is_night = branch and (branch == default or self.input("branch") == "current")
        return Context(
            origin=ci.Job(self.variable("CI_COMMIT_SHA") or None, self.variable("CI_PIPELINE_URL") or None),
            job=(self.variable("CI_JOB_NAME"),),
            pipeline=self.variable("CI_PIPELINE_ID"),
            attempt=self.variable("CI_JOB_ID"),
            branch=branch,
            base=self.variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME") or (None if is_night else default),
            no_secrets="GitLab runs a fork's pipeline without this project's variables"
            if self._is_in_fork
            else None,
            definition=".gitlab/evalcard/constraints.txt",
            repository_url=self.variable("CI_PROJECT_URL"),
            server=self.variable("CI_SERVER_URL"),
            # A fork's own copy of the results stopped on the day it was made.
            remote=f"{self.variable('CI_MERGE_REQUEST_PROJECT_URL')}.git" if self._is_in_fork else "origin",
            user="oauth2" if self.input("token") else "gitlab-ci-token",
            token=self.input("token") or self.variable("CI_JOB_TOKEN"),
            committer=("evalcard", f"noreply@{self.variable('CI_SERVER_HOST')}"),
        )

    @property
    def _is_in_fork(self) -> bool:
        return self.variable("CI_MERGE_REQUEST_PROJECT_ID") not in ("", self.variable("CI_PROJECT_ID"))

    def pages(self) -> Pages:
        address = self.variable("CI_PAGES_URL")
        if self.variable("CI_PROJECT_VISIBILITY") == "public":
            return Pages(address, may_expose=False)
        with suppress(httpx.HTTPError, ValueError), self._api() as api:
            level = api.get(self._project).raise_for_status().json().get("pages_access_level")
            if level in ("private", "enabled"):
                # An instance without access control ignores that level, so a stranger must be sent to sign in.
                sent_to = httpx.get(address, timeout=30).next_request
                return Pages(address, may_expose=not (sent_to and sent_to.url.path.endswith("/auth")))
        return Pages(address, may_expose=True)

    def thread(self) -> Thread | None:
        if self._is_in_fork or not (number := self.variable("CI_MERGE_REQUEST_IID")):
            return None
        api, path = self._api(), f"{self._project}/merge_requests/{number}/notes"
        own_user = cache(lambda: api.get("user").raise_for_status().json()["id"])
        return Thread(
            api,
            path,
            lambda note, body: api.put(f"{path}/{note}", json=body),
            lambda each: each["author"]["id"] == own_user(),
        )

    @property
    def _project(self) -> str:
        return f"projects/{self.variable('CI_PROJECT_ID')}"

    def _api(self) -> httpx.Client:
        """Open a client with EVALCARD_TOKEN, since the job's own token can neither comment nor read settings."""
        headers = {"PRIVATE-TOKEN": self.input("token")}
        return httpx.Client(base_url=self.variable("CI_API_V4_URL"), headers=headers, timeout=30)

    def input(self, name: str) -> str:
        return self._outputs.get(name, super().input(name))

    def output(self, name: str, value: str) -> None:
        self._outputs[name] = value

    def deliver(self, site: Path, destination: str) -> None:
        if destination != "none":
            _OUT.mkdir(exist_ok=True)
            shutil.move(site, _OUT / ("public" if destination == "pages" else "site"))

    def summarise(self, markdown: str) -> None:
        print(markdown, flush=True)
        _OUT.mkdir(exist_ok=True)
        with (_OUT / "report.md").open("a", encoding="utf-8") as file:
            file.write(markdown)

    def setting(self, name: str, value: str) -> str:
        return f'the variable `{self.PREFIX}{name.upper()}: "{value}"`'

    def _log(self, level: str, message: str) -> None:
        print(f"{level}: {message}", flush=True)


def every_step(runner: GitLab) -> int:
    from evalcard.action import conclusion, notifying, phases

    # A runner may keep its folder from one job to the next.
    shutil.rmtree(_OUT, ignore_errors=True)
    phases.run(runner)
    if runner.input("outbox"):
        notifying.notify(runner)
    if (_OUT / "public").exists():
        # The job that deploys compares this, since it can be retried long after a newer night.
        branch = runner.input("branch")
        tip = Repository(runner).tip_if_known(branch)
        (_OUT / "results").write_text(f"refs/heads/{branch} {tip}\n", encoding="utf-8")
    return conclusion.conclude(runner)
