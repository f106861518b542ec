"""GitHub on loopback: issue comments, a job's identity token, and Pages."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.action.fake_pages import Pages

_LONGEST_COMMENT = 65_536
_FORBIDDEN = 403, {"message": "Resource not accessible by integration"}


class Api(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.comments = []
        self.requests = []
        """The method of each request about comments."""
        self.permissions = {"pull-requests": "write"}
        self.is_private = False
        self.pages = Pages(self.address)

    def thread(self, number):
        return [each for each in self.comments if each["issue_url"].endswith(f"/{number}")]

    def add_comment(self, body, author="User", number=5):
        self.comments.append(
            {
                "id": 1000 + len(self.comments),
                "issue_url": f"{self.address}/repos/acme/agent/issues/{number}",
                "body": body,
                "user": {"type": author},
                "author_association": "NONE",
            }
        )
        return self.comments[-1]

    def answer(self, method, target, token, body):
        place = urlsplit(target)
        if place.path.startswith("/agent/"):
            assert token is None, "the token was sent to the site"
            return self.pages.serve(place.path.removeprefix("/agent/"))
        if (place.path, token) == ("/identity", "Bearer request-token"):
            return 200, {"value": "identity"}
        if (method, place.path) == ("POST", "/artifacts"):
            return 200, self.pages.upload(body.decode())
        if token != "Bearer job-token":
            return 401, {"message": "Bad credentials"}
        if place.path == "/repos/acme/agent":
            return 200, {"private": self.is_private}
        if match := re.fullmatch(r"/repos/acme/agent/pages(.*)", place.path):
            if self.permissions.get("pages") not in ("write", method == "GET" and "read"):
                return _FORBIDDEN
            return self.pages.answer(method, match[1], body and json.loads(body))
        return self._comments(method, place, body)

    def _comments(self, method, place, body):
        self.requests.append(method)
        thread = re.fullmatch(r"/repos/acme/agent/issues/(\d+)/comments", place.path)
        if method == "GET" and thread:
            query = {"per_page": 30, "page": 1} | {key: int(v) for key, [v] in parse_qs(place.query).items()}
            size = min(query["per_page"], 100)
            return 200, self.thread(thread[1])[(query["page"] - 1) * size :][:size]
        if self.permissions.get("pull-requests") != "write":
            return _FORBIDDEN
        text = json.loads(body)["body"]
        if len(text) > _LONGEST_COMMENT:
            return 422, {"message": "Validation Failed"}
        if method == "POST" and thread:
            return 201, self.add_comment(text, "Bot", thread[1])
        if method == "PATCH" and (
            match := re.fullmatch(r"/repos/acme/agent/issues/comments/(\d+)", place.path)
        ):
            comment = self.comments[int(match[1]) - 1000]
            comment["body"] = text
            return 200, comment
        return 404, {"message": "Not Found"}


class Handler(BaseHTTPRequestHandler):
    def _serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers["Authorization"] or self.headers["PRIVATE-TOKEN"]
        status, answer = self.server.answer(self.command, self.path, token, body)
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        if status == 302:
            self.send_header("Location", answer)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_PUT = _serve

    def log_message(self, *_arguments):
        pass
