"""The GitHub Actions runner: its variables, event, API and step outputs."""

import json
import uuid
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import httpx

from evalcard.action.github import served
from evalcard.action.runner import Context, Pages, Runner, Thread
from evalcard.ingest.ci import current_job

# A token other than the job's own comments as a person, who must be able to write to the repository.
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")


class GitHub(Runner):
    PREFIX = "INPUT_"
    DESTINATIONS = ("pages", "branch", "artifact", "none")
    TO_PUSH = "The job needs `contents: write`."
    TO_COMMENT = "The job needs `pull-requests: write`."

    @cached_property
    def context(self) -> Context:
        server = self.variable("GITHUB_SERVER_URL") or "https://github.com"
        return Context(
            origin=current_job(self.environment),
            job=(self.variable("GITHUB_WORKFLOW"), self.variable("GITHUB_JOB")),
            pipeline=self.variable("GITHUB_RUN_ID") or "0",
            attempt=self.variable("GITHUB_RUN_ATTEMPT") or "1",
            branch=self.variable("GITHUB_REF_NAME"),
            base=self._base(),
            no_secrets=self._no_secrets(),
            # OWNER/REPOSITORY/PATH@REF
            definition=self.variable("GITHUB_WORKFLOW_REF").partition("@")[0].split("/", 2)[-1],
            repository_url=f"{server}/{self.variable('GITHUB_REPOSITORY')}",
            server=server,
            user="x-access-token",
            token=self.input("token"),
            committer=("github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com"),
        )

    def _base(self) -> str | None:
        if base := self._event("pull_request", "base", "ref"):
            return str(base)
        branch = self.variable("GITHUB_REF_NAME")
        # Scheduled events may not say; they run on the default branch anyway.
        default = str(self._event("repository", "default_branch") or branch)
        is_unmerged = (
            not self.variable("GITHUB_REF").startswith("refs/heads/")
            or (branch != default and self.input("branch") != "current")
            or self.variable("GITHUB_EVENT_NAME") == "merge_group"
            # These run in the default branch's name, but on a pull request's behalf.
            or self._event("issue", "pull_request")
            or str(self._event("workflow_run", "event")).startswith("pull_request")
        )
        return default if is_unmerged else None

    def _no_secrets(self) -> str | None:
        if self._is_from_fork and self.variable("GITHUB_EVENT_NAME") != "pull_request_target":
            return "GitHub gives no secrets to a pull request from a fork"
        # A re-run keeps this actor, and its rights.
        if self.variable("GITHUB_ACTOR") == "dependabot[bot]":
            return (
                "GitHub gives Dependabot only the secrets under Settings > Secrets and variables > Dependabot"
            )
        return None

    @property
    def _is_from_fork(self) -> bool:
        source = self._event("pull_request", "head", "repo", "full_name")
        return bool(self._event("pull_request") and source != self.variable("GITHUB_REPOSITORY"))

    def pages(self) -> Pages:
        is_private, settings = self._event("repository", "private"), {}
        with suppress(httpx.HTTPError, ValueError), self.api() as api:
            if is_private is None:
                is_private = api.get(str(api.base_url).rstrip("/")).json().get("private")
            settings = api.get("pages").raise_for_status().json()
        may_expose = is_private is not False and settings.get("public") is not False
        return Pages(settings.get("html_url") or "", may_expose)

    def thread(self) -> Thread | None:
        # A fork's token cannot write, and must not be made to.
        if self._is_from_fork or not (number := self._event("pull_request", "number")):
            return None
        api = self.api(self.input("token"))
        return Thread(
            api,
            f"issues/{int(number)}/comments",
            lambda comment, body: api.patch(f"issues/comments/{comment}", json=body),
            lambda each: (
                (each.get("user") or {}).get("type") == "Bot" or each.get("author_association") in _INSIDERS
            ),
        )

    def api(self, token: str = "") -> httpx.Client:
        """Open a client for this repository's REST API, by default with the job's own token."""
        token = token or self.input("job-token") or self.input("token")
        return httpx.Client(
            base_url=f"{self.variable('GITHUB_API_URL')}/repos/{self.variable('GITHUB_REPOSITORY')}",
            headers={"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"},
            timeout=30,
        )

    def output(self, name: str, value: str) -> None:
        fence = uuid.uuid4().hex
        self._append("GITHUB_OUTPUT", f"{name}<<{fence}\n{value}\n{fence}\n")

    def deliver(self, site: Path, destination: str) -> None:
        if destination in ("pages", "branch"):
            self.output("stamp", served.stamp(site))
        self.output("site", str(site))
        self.output("publish", destination)
        # Artifact names must differ between the jobs and the attempts of one workflow run.
        self.output(
            "artifact", f"scorecard-{self.context.pipeline}-{self.context.attempt}-{uuid.uuid4().hex[:6]}"
        )

    def summarise(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def setting(self, name: str, value: str) -> str:
        return f"the input `{name}: {value}`"

    def _log(self, level: str, message: str) -> None:
        """Print an annotation. Line breaks are encoded, so that text from results cannot start a command."""
        encoded = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
        print(f"::{level}::{encoded}", flush=True)

    def _event(self, *keys: str) -> Any:
        found = self._payload
        for key in keys:
            found = (found or {}).get(key)
        return found

    @cached_property
    def _payload(self) -> Any:
        path = self.variable("GITHUB_EVENT_PATH")
        return json.loads(Path(path).read_bytes()) if path else {}

    def _append(self, variable: str, text: str) -> None:
        if path := self.variable(variable):
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(text)
