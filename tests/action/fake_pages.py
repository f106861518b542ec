"""GitHub Pages: its API and the site that it serves.

Beyond the REST documentation, this follows what users report: a version that is no commit of the repository
gives 404, and one that was deployed before succeeds but is never served.
"""

import io
import re
import subprocess
import tarfile
from pathlib import Path


class Pages:
    def __init__(self, address):
        self.url = f"{address}/agent/"
        self.repository = None
        """The bare repository."""
        self.source = "workflow"
        """Or the name of a branch, or None while Pages is off."""
        self.is_public = True
        self.is_behind_login = False
        self.is_guarded = False
        """Whether the environment github-pages refuses every job that names it."""
        self.only_accepts = None
        """A commit, if every other is refused."""
        self.statuses = []
        """What a deployment reports before it succeeds; a number is an HTTP error."""
        self.artifacts, self.versions, self.cancelled, self.served = [], [], [], {}
        self._pending = {}

    def upload(self, folder):
        """As actions/upload-pages-artifact does, this leaves out hidden files. Returns the artifact's id."""
        paths = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
        self.artifacts.append({path.relative_to(folder).as_posix(): path.read_bytes() for path in paths})
        return len(self.artifacts)

    def serve(self, name):
        if self.is_behind_login or not self.is_public:
            return 200, b"<title>Sign in</title>"
        content = self.served.get(name or "index.html")
        return (404, b"Not found") if content is None else (200, content)

    def answer(self, method, path, body):
        """`path` is what follows /repos/OWNER/NAME/pages."""
        if self.source is None:
            return 404, {"message": "Not Found"}
        is_workflow = self.source == "workflow"
        if (method, path) == ("GET", ""):
            return 200, {
                "html_url": self.url,
                "public": self.is_public,
                "build_type": "workflow" if is_workflow else "legacy",
                "source": {"branch": "main" if is_workflow else self.source, "path": "/"},
            }
        if (method, path) == ("POST", "/builds") and not is_workflow:
            with tarfile.open(fileobj=io.BytesIO(self._git("archive", self.source).stdout)) as tar:
                self.served = {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}
            return 201, {"status": "queued"}
        if (method, path) == ("POST", "/deployments"):
            return self._create(body)
        if match := re.fullmatch(r"/deployments/(\w+)(/cancel)?", path):
            if match[2]:
                self.cancelled.append(match[1])
                return 204, b""
            return self._status(match[1])
        return 404, {"message": "Not Found"}

    def _create(self, body):
        version, artifact = body["pages_build_version"], body["artifact_id"]
        if body["oidc_token"] != "identity" or artifact not in range(1, len(self.artifacts) + 1):
            return 400, {"message": "Invalid request"}
        is_commit = self._git("cat-file", "-t", version).stdout == b"commit\n"
        if not is_commit or self.only_accepts not in (None, version):
            return 404, {"message": "Not Found"}
        if version not in self.versions:
            self._pending[version] = self.artifacts[artifact - 1]
        self.versions.append(version)
        return 200, {"id": version, "page_url": self.url}

    def _status(self, version):
        if self.statuses:
            status = self.statuses.pop(0)
            return (status, {}) if isinstance(status, int) else (200, {"status": status})
        self.served = self._pending.pop(version, self.served)
        return 200, {"status": "succeed"}

    def _git(self, *arguments):
        return subprocess.run(["git", f"--git-dir={self.repository}", *arguments], capture_output=True)
