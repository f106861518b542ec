"""`confirm` and `bisect` through real harnesses. Each test's model is a script that notes what it was asked."""

import json
import os
import shlex
import shutil
import subprocess
from collections import Counter
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.action.fake_chat import serving
from tests.evidence.reruns import git
from tests.support import write

QUIET = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")


class Team:
    """Its model reads broken.txt from the working folder, and fails a question that holds one of its lines."""

    def __init__(self, evalcard, asked):
        self._evalcard, self._asked = evalcard, asked

    def breaks(self, *words):
        write("broken.txt", "\n".join(words))
        git("add", "--all", "--", ".", ":!data", ":!new")
        git("commit", "--allow-empty", "-m", "Change")
        return git("rev-parse", "HEAD")

    def evaluates(self, command, nights, *options):
        """Runs the command once, and stores what it wrote into new/ as each of these nights."""
        shutil.rmtree("new", ignore_errors=True)
        done = subprocess.run(shlex.split(command), capture_output=True, text=True)
        shutil.rmtree(once := self._asked.with_name("once"), ignore_errors=True)
        added = self._evalcard("add", "new", "--into", once, *options)
        assert added.status == 0, f"{added.stderr}\n{done.stdout}\n{done.stderr}"
        for number, path in enumerate(once.rglob("*.json")):
            for night in nights:
                at = f"{datetime.fromisoformat('2026-03-01') + timedelta(days=night):%Y-%m-%dT%H:%M:%SZ}"
                header = {"at": at, "id": f"night-{night}-{number}", "commit": git("rev-parse", "HEAD")}
                write(f"data/runs/{night}-{number}.json", json.loads(path.read_text()) | header)
        self.asked()

    def asked(self):
        """What the model was asked since the last look, and how often."""
        lines = self._asked.read_text().splitlines() if self._asked.exists() else []
        self._asked.unlink(missing_ok=True)
        return Counter(lines)


@pytest.fixture
def team(evalcard, project, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    variables = {f"PROMPTFOO_DISABLE_{each}": "1" for each in QUIET} | {"HOME": home, "ASKED": home / "asked"}
    variables |= {"PYTHONDONTWRITEBYTECODE": "1", "XDG_DATA_HOME": home}
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    # promptfoo reports even that its telemetry is off, so every request goes to a proxy that refuses it.
    with serving(HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler)) as nowhere:
        variables |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{nowhere.server_port}")
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        git("init", "-b", "main")
        yield Team(evalcard, home / "asked")


@pytest.fixture
def broken(query):
    sql = "select candidate, subject from findings where confirmed and kind = 'scenario' and ended is null order by all"
    return lambda: [tuple(row.values()) for row in query(sql)]
