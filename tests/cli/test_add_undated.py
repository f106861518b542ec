import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from evalcard.ingest.add import add
from evalcard.ingest.ci import Job
from evalcard.ingest.collect import Inputs
from evalcard.ingest.undated import source_digest
from evalcard.model.config import Config
from tests.support import run, scenarios, write

pytestmark = pytest.mark.usefixtures("project")

FIRST_NIGHT = datetime(2020, 3, 1, 2, tzinfo=UTC)
DAY = 24 * 60
RUNS = "select passed, scored from runs order by run_at"


def table(name, *, passed=True, scenario=None, minute=0):
    """One scenario's result, written that long after the first night began."""
    path = Path(write(f"{name}.csv", f"scenario,passed\n{scenario or name},{passed}\n"))
    os.utime(path, (moment := (FIRST_NIGHT + timedelta(minutes=minute)).timestamp(), moment))
    return path


def add_at(minute, *paths, commit=None):
    inputs, now = (
        Inputs(config=Config.load(), paths=paths),
        FIRST_NIGHT + timedelta(minutes=minute, seconds=5),
    )
    report = add(inputs, Path("data/runs"), keep_text=True, job=Job(commit), now=now)
    return " ".join(each.action for each in report.additions)


@pytest.fixture
def figures(query):
    return lambda: [(row["passed"], row["scored"]) for row in query(RUNS)]


@pytest.mark.parametrize("pause", [1, DAY])
def test_a_night_that_repeats_an_older_one_is_kept(figures, pause):
    for night, passed in enumerate([False, True, False]):
        assert add_at(night * pause, table("r", passed=passed, minute=night * pause)) == "added"
    assert figures() == [(0, 1), (1, 1), (0, 1)]


def test_nights_that_follow_within_a_second_keep_their_order(evalcard, figures):
    for passed in (False, True, False, True):
        evalcard("add", write("r.csv", f"scenario,passed\na,{passed}\n"))
    assert figures() == [(0, 1), (1, 1), (0, 1), (1, 1)]


def test_a_suite_that_gives_the_same_bytes_gains_a_run_each_night(figures):
    for minute in (0, DAY, 2 * DAY):
        assert add_at(minute, table("r", minute=minute)) == "added"
        assert add_at(minute + 1, table("r", minute=minute + 1)) == "unchanged"
    assert figures() == [(1, 1)] * 3


def test_the_same_bytes_for_another_commit_are_a_run(figures):
    for minute, commit in enumerate(["aaaa", "bbbb"]):
        add_at(minute, table("r", minute=minute), commit=commit)
    assert figures() == [(1, 1)] * 2


def test_a_file_that_nothing_has_written_since_is_never_a_new_night():
    old = table("old", scenario="a")
    add_at(0, old)
    assert add_at(DAY, old, commit="bbbb") == "unchanged"
    add_at(2 * DAY, table("new", scenario="a", passed=False, minute=2 * DAY))
    assert add_at(3 * DAY, old) == "unchanged"


def test_a_checkout_is_no_night_but_writing_a_committed_file_is():
    add_at(0, table("r"))
    checked_out = table("r", minute=DAY)
    for command in (["init"], ["add", "r.csv"]):
        subprocess.run(["git", *command], check=True, capture_output=True)
    assert add_at(DAY, checked_out, commit="bbbb") == "unchanged"
    assert add_at(2 * DAY, table("r", minute=2 * DAY)) == "added"


@pytest.mark.parametrize(
    "calls", ["abc a b c", "a b c abc", "a abc abc b", "a z abc", "ab bc", "ab bc ca cd", "ab cd bce"]
)
def test_parts_are_stored_once_however_they_are_grouped(query, calls):
    parts = {name: table(name) for name in set(calls) - {" "}}
    for minute, call in enumerate(calls.split()):
        add_at(minute, *map(parts.get, call))
    assert query("select count(*) as trials, count(distinct run) as runs from trials") == [
        {"trials": len(parts), "runs": 1}
    ]


@pytest.mark.parametrize("first", [["ab"], ["a", "b"], ["b", "a"]])
@pytest.mark.parametrize("pause", [5, DAY])
def test_a_part_that_came_out_as_before_stays_in_the_new_run(figures, first, pause):
    for call in first:
        add_at(0, *map(table, call))
    add_at(pause, table("a", minute=pause), table("b", passed=False, minute=pause))
    assert figures() == [(2, 2), (1, 2)]


def test_a_part_from_an_earlier_night_stays_in_tonight_s_run(figures):
    add_at(0, table("a"))
    add_at(DAY, table("a", minute=DAY), table("b", minute=DAY))
    assert figures() == [(1, 1), (2, 2)]


def test_files_that_swap_their_contents_are_a_new_run(evalcard, query):
    sql = "select filename as scenario, ok as outcome from read_json($files, filename = true)"
    write("evalcard.toml", f"[[sources]]\nglob = 'out/*.json'\nsql = '{sql}'")
    for night in ([True, False], [False, True]):
        for name, passed in zip("ab", night, strict=True):
            write(f"out/{name}.json", {"ok": passed})
        assert evalcard("add", "out").stdout.startswith("added")


@pytest.mark.parametrize("names", ["a", "ab"])
def test_a_run_with_one_digest_for_all_its_files_is_recognised(names):
    parts = list(map(table, names))
    stored = run(scenarios("p"), suite="table", candidate="default", at="2020-03-01T02:00:05Z")
    stored = {"stamped_from": source_digest(parts)} | stored
    write("data/runs/table/2020-03-01T02-00-05Z.default.json", json.dumps(stored))
    assert add_at(DAY, *parts) == "unchanged"


@pytest.mark.parametrize(
    "files",
    [
        ["scenario,passed\na,true\n", "scenario,passed\na,false\n"],
        ["scenario,run_id,passed\na,r1,true\n", "scenario,run_id,passed\na,r2,false\n"],
        ["scenario,run_id,passed\na,r1,true\na,r2,false\n"],
    ],
)
def test_several_undated_runs_are_refused(evalcard, project, files):
    result = evalcard("add", *(write(f"{name}.csv", text) for name, text in zip("ab", files, strict=False)))
    assert (result.status, "hold no time" in result.stderr) == (1, True)
    assert not list(project.glob("data/runs/*/*"))


def test_parts_added_at_the_same_moment_are_all_kept_and_leave_no_other_file(project, figures):
    # Each waits, with evalcard loaded, until all can start together.
    program = (
        "import evalcard.ingest.add; from evalcard.cli.main import main; print(flush=True); input(); main()"
    )
    adding = [
        subprocess.Popen([sys.executable, "-c", program, "add", table(name)], stdin=-1, stdout=-1)
        for name in "abcd"
    ]
    for process in adding:
        process.stdout.readline()
    for process in adding:
        os.write(process.stdin.fileno(), b"\n")
    assert [process.communicate()[0].split()[0] for process in adding] == [b"added"] * 4
    assert figures() == [(4, 4)]
    assert [path.name for path in (project / "data/runs").rglob(".*")] == []
