"""Follow docs/tutorial.md as written. In its quoted output, ... stands for any text."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

TUTORIAL = (Path(__file__).parent.parent / "docs/tutorial.md").read_text(encoding="utf-8")


def steps():
    """Each command, with the output that the page quotes for it."""
    for kind, block in re.findall(r"(?ms)^```(sh|console)\n(.*?)^```", TUTORIAL):
        if kind == "sh":
            yield block, ""
        else:
            yield from (step.split("\n", 1) for step in re.split(r"(?m)^\$ ", block)[1:])


@pytest.fixture
def shell(project):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = {"PATH": path, "HOME": str(project), "GITHUB_RUN_ID": "22"}

    def run(script):
        done = subprocess.run(["sh", "-ec", script], env=variables, capture_output=True, encoding="utf-8")
        assert (done.returncode, done.stderr) == (0, ""), script
        return done.stdout

    return run


def test_the_tutorial_does_what_it_says(shell, project):
    front_pages = []
    for command, quoted in steps():
        printed = shell(command)
        assert re.fullmatch(".*".join(map(re.escape, quoted.split("..."))), printed, re.DOTALL), printed
        if command == "evalcard build":
            front_pages.append((project / "site/index.html").read_text(encoding="utf-8"))

    before, after = front_pages
    assert "Healthy" in before
    incident = re.search(r'href="([^"]+)"[^>]*>See what went wrong', after)[1]
    assert "20 misses share one new reason" in (project / "site" / incident).read_text(encoding="utf-8")

    for name in ("evalcard.yml", "evalcard-report.yml"):
        workflow = (project / ".github/workflows" / name).read_text(encoding="utf-8")
        assert "# - name: Evaluate" in workflow
        assert "# results: new-results" in workflow
    shell(re.search(r"(?m)^run: (.*)", TUTORIAL)[1])
    assert "PASSED" in shell("evalcard add new-results && evalcard gate --no-regression")
