"""Odd links, locales and signals around any command."""

import os
import signal
import subprocess
import sys
import time

import pytest

from evalcard import EvalcardError, build
from tests.support import run, trials, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links, locales and signals")

EVALCARD = (sys.executable, "-m", "evalcard")


@pytest.mark.parametrize(
    "command",
    [
        "build --out loop",
        "build --out loop/site",
        "build loop",
        "export --out loop",
        "add data/runs --into loop",
        "import claude loop --out loop",
    ],
)
def test_a_loop_of_links_is_named(evalcard, given, project, command):
    given(run())
    (project / "loop").symlink_to("loop")
    result = evalcard(*command.split())
    assert result.status == 1
    assert result.stderr.startswith("error: ")
    assert "loop" in result.stderr.split(": ")[1]


def test_a_loop_in_place_of_the_site_stops_only_a_build(evalcard, given, project):
    given(run(trials("x", "p")))
    (project / "site").symlink_to("site")
    assert evalcard("gate").status == 0
    with pytest.raises(EvalcardError, match="site: this path holds a broken symbolic link"):
        build()


@pytest.mark.parametrize(
    "settings",
    [{"LC_ALL": "C"}, {"PYTHONIOENCODING": "ascii"}],
)
def test_names_survive_an_ascii_locale(given, settings):
    given(run(suite="é", candidate="模型"))
    command = [*EVALCARD, "query", "select candidate from runs where suite = 'é'"]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "模型" in done.stdout.decode()


def test_a_termination_ends_a_query_and_leaves_no_temporary_folder(given, project):
    given(run())
    scratch = write(project / "tmp/.keep", "").parent
    endless = "copy (select 1) to 'started'; select sum(hash(range)) from range(1000000000000)"
    settings = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen([*EVALCARD, "query", endless], env=settings, stderr=subprocess.PIPE) as process:
        try:
            while not (project / "started").exists() and process.poll() is None:
                time.sleep(0.05)
            assert list(scratch.glob("evalcard-*"))
            process.send_signal(signal.SIGTERM)
            _, said = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, said, list(scratch.glob("evalcard-*"))) == (130, b"", [])


def test_an_interrupt_inside_duckdb_is_no_traceback(evalcard, given, monkeypatch):
    def interrupted(*_):
        raise RuntimeError("Query interrupted")

    given(run())
    monkeypatch.setattr("evalcard.warehouse.database._stage", interrupted)
    assert evalcard("gate") == (1, "", "Interrupted.\n")
