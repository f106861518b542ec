import shutil
import sys
import tempfile
from itertools import count

import pytest

from evalcard.cli.main import main
from tests.faults.disk import contents, full, is_killed, visible
from tests.support import run, scenarios, write, write_runs

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")

ADD = ("add", "new", "--into", "kept", "--at", "2026-03-09")


@pytest.fixture
def adding(project, evalcard, monkeypatch):
    """An add that updates one run and brings three: how to start over, and the files before and after."""
    (project / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(project / "scratch"))
    write_runs(project / "old", run(), run(scenarios("p"), night=2, complete=False))
    write_runs(project / "new", run(scenarios("p f"), night=2), run(night=3), run(suite="other"))
    write(project / "new/table.csv", "scenario,outcome\ns1,pass\n")
    assert evalcard("add", "old", "--into", "start").status == 0

    def start_over():
        shutil.rmtree(project / "kept", ignore_errors=True)
        shutil.copytree(project / "start", project / "kept")

    start_over()
    assert evalcard(*ADD).stdout.count("updated") == 1
    return start_over, contents(project / "start"), contents(project / "kept")


def assert_recovers(evalcard, folder, before, after):
    now = visible(folder)
    assert before.keys() <= now.keys()
    assert [name for name, data in now.items() if data not in (before.get(name), after.get(name))] == []
    assert evalcard("add", folder, "--into", folder).stdout.count("unchanged") == len(now)
    assert evalcard(*ADD).status == 0
    assert visible(folder) == after


def test_add_survives_a_kill_at_every_point(adding, evalcard, project):
    start_over, before, after = adding
    for point in count():
        start_over()
        if not is_killed(lambda: main(list(ADD)), point):
            break
        assert_recovers(evalcard, project / "kept", before, after)
    assert point > 2 * len(after)


@pytest.mark.parametrize("place", ["kept", "scratch"])
def test_add_survives_a_full_disk_at_every_point(adding, evalcard, project, place):
    start_over, before, after = adding
    for point in count():
        start_over()
        with full(project / place, point) as refused:
            result = evalcard(*ADD)
        if not refused:
            break
        assert (result.status, "No space left on device" in result.stderr) == (1, True)
        assert place in result.stderr
        assert not list((project / "kept").rglob("*.draft"))
        assert_recovers(evalcard, project / "kept", before, after)
    assert point > 4


def test_an_undated_file_is_kept_once_however_often_add_is_killed(project, evalcard, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(project))
    write(project / "table.csv", "candidate,scenario,outcome\na,s1,pass\nb,s1,fail\n")
    point = 0
    while is_killed(lambda: main(["add", "table.csv", "--into", "kept"]), point):
        point += 1
    assert evalcard("validate", "kept").stdout == "Valid: 2 runs of 1 suite in 2 files.\n"
