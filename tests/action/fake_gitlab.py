"""GitLab on loopback: a project's settings, the notes on a merge request, and the door to its Pages."""

import json
import re
from http.server import HTTPServer
from urllib.parse import urlsplit

from tests.action.fake_api import Handler

TOKEN, OWN_USER = "project-token", 7


class GitLabApi(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.notes = []
        self.visibility = "public"
        self.pages_access_level = "private"
        self.has_access_control = True

    def variables(self):
        """What every job is told of its project."""
        return {
            "CI_API_V4_URL": f"{self.address}/api/v4",
            "CI_SERVER_URL": self.address,
            "CI_SERVER_HOST": "127.0.0.1",
            "CI_PROJECT_URL": f"{self.address}/acme/agent",
            "CI_PROJECT_ID": "1",
            "CI_PROJECT_VISIBILITY": self.visibility,
            "CI_PAGES_URL": f"{self.address}/pages/",
            "CI_DEFAULT_BRANCH": "main",
            "CI_JOB_TOKEN": "job-token",
        }

    def answer(self, method, target, token, body):
        path = urlsplit(target).path
        if path == "/pages/":
            assert token is None, "the token was sent to the site"
            return (302, f"{self.address}/auth?state=1") if self.has_access_control else (200, b"The site")
        if token != TOKEN:
            return 401, {"message": "401 Unauthorized"}
        if path == "/api/v4/user":
            return 200, {"id": OWN_USER}
        if path == "/api/v4/projects/1":
            return 200, {"pages_access_level": self.pages_access_level}
        if not (match := re.fullmatch(r"/api/v4/projects/1/merge_requests/5/notes(?:/(\d+))?", path)):
            return 404, {"message": "404 Not Found"}
        if method == "POST":
            self.notes.append({"id": len(self.notes), "author": {"id": OWN_USER}, **json.loads(body)})
            return 201, self.notes[-1]
        if method == "PUT":
            self.notes[int(match[1])] |= json.loads(body)
            return 200, self.notes[int(match[1])]
        return 200, self.notes


def merge_request(**changes):
    return {
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_COMMIT_BRANCH": "",
        "CI_MERGE_REQUEST_IID": "5",
        "CI_MERGE_REQUEST_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    } | changes
