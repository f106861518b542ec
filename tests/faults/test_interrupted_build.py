import os
import shutil
import signal
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

import pytest

from evalcard.publish.site.output import write_site
from evalcard.support.errors import EvalcardError
from tests.faults.disk import contents, full, is_killed, visible
from tests.support import run, scenarios, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork, signals and resource limits")

INDEX = b'<meta name="generator" content="evalcard">'
OLD = {"a/kept.html": b"old", "b/c/gone.html": b"old", "history.jsonl": b"1\n", "index.html": INDEX + b"old"}
NEW = {"a/kept.html": b"new", "d/e/new.html": b"new", "history.jsonl": b"1\n2\n", "index.html": INDEX}
STARTS = ["empty", "built", "history alone", "manifest dropped"]

KILLED_BUILD = """
import sys
from evalcard.cli.main import main
from tests.faults.disk import die, watching

def watcher(event, path):
    if eval(sys.argv[1]):
        die(event, path)

with watching(watcher):
    main(["build"])
"""


def prepare(out, start):
    shutil.rmtree(out, ignore_errors=True)
    write(out / "CNAME", "mine")
    if start == "history alone":
        write(out / "history.jsonl", OLD["history.jsonl"])
    elif start != "empty":
        write_site(out, OLD.items())
    if start == "manifest dropped":
        (out / ".evalcard-files").unlink()
    return visible(out)


def assert_whole(now, before, after):
    """Each file is one version or the other, and a front page has every file of its own version."""
    assert [name for name, data in now.items() if data not in (before.get(name), after.get(name))] == []
    if now.get("index.html") == after["index.html"]:
        assert after.items() <= now.items()
    else:
        assert before.keys() <= now.keys()


def finished(out, start):
    prepare(out, start)
    write_site(out, NEW.items())
    return contents(out)


@pytest.mark.parametrize("start", STARTS)
def test_writing_a_site_survives_a_kill_at_every_point(project, start):
    out, expected = project / "site", finished(project / "undisturbed", start)
    for point in count():
        before = prepare(out, start)
        if not is_killed(lambda: write_site(out, NEW.items()), point):
            break
        assert_whole(visible(out), before, NEW)
        write_site(out, NEW.items())
        assert contents(out) == expected
    assert point > 2 * len(NEW)


@pytest.mark.parametrize("start", STARTS)
def test_writing_a_site_survives_a_full_disk_at_every_point(project, start):
    out, expected = project / "site", finished(project / "undisturbed", start)
    for point in count():
        before = prepare(out, start)
        try:
            with full(out, point) as refused:
                write_site(out, NEW.items())
        except EvalcardError as error:
            assert str(error).startswith(f"{out}: No space left on device")
        else:
            break
        assert_whole(visible(out), before, NEW)
        assert not (out / ".evalcard-staging").exists()
        write_site(out, NEW.items())
        assert contents(out) == expected
    assert (point > 2 * len(NEW), refused) == (True, [])


@pytest.fixture
def nights(build, given, evalcard, project):
    """A site of one night with a second night waiting: its files now, and what they should become."""
    before = build(run(scenarios("p f"))).files()
    given(run(scenarios("p p f"), night=2))
    assert evalcard("build", "--out", "undisturbed").status == 0
    (project / "scratch").mkdir()
    return before, contents(project / "undisturbed")


def python(project, *arguments):
    places = {"TMPDIR": str(project / "scratch"), "PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-B", "-c", *arguments]
    return subprocess.run(command, env=os.environ | places, capture_output=True, text=True)


def test_the_command_survives_one_kill_after_another(nights, build, project):
    before, after = nights
    for moment in (
        "event == 'open' and path.parent.name == '.evalcard-staging'",
        "event == 'os.rename' and open('site/history.jsonl').read().count('\\n') == 2",
    ):
        assert python(project, KILLED_BUILD, moment).returncode == -signal.SIGKILL
        now = visible(project / "site")
        assert_whole(now, {name: before[name] for name in before if name[0] != "."}, after)
    assert now["history.jsonl"] == after["history.jsonl"]
    assert build().files() == after


def test_a_write_that_the_system_refuses_is_explained(nights, build, site, project):
    limited = (
        "import resource, sys; from evalcard.cli.main import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)); sys.exit(main(['build']))"
    )
    result = python(project, limited)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "site: File too large" in result.stderr
    assert (site.files(), build().files()) == nights


def test_a_full_temporary_folder_is_named_at_every_point(nights, evalcard, site, project, monkeypatch):
    before, after = nights
    monkeypatch.setattr(tempfile, "tempdir", str(project / "scratch"))
    for point in count():
        with full(project / "scratch", point) as refused:
            result = evalcard("build")
        if not refused:
            break
        assert result.status == 1
        assert all(words in result.stderr for words in ("No space left on device", "scratch", "TMPDIR")), (
            result.stderr
        )
        assert (site.files(), list((project / "scratch").iterdir())) == (before, [])
    assert (point > 2, result.status, site.files()) == (True, 0, after)
