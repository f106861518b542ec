import os
import subprocess
from pathlib import Path

import pytest

from tests.support import json_lines, run, write

RUNS = "select run_at::date::text as day, passed from runs order by run_at"


def git(*arguments, day=1):
    date = f"2026-03-{day:02}T02:00:00Z"
    identity = ("-c", "user.name=Example", "-c", "user.email=someone@example.com")
    environment = os.environ | {"GIT_AUTHOR_DATE": date, "GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, env=environment)


def table(passes):
    return "id,passed\n" + "".join(f"question {number},{number < passes}\n" for number in range(9))


def commit(day, content=None, name="out/r.csv"):
    if content is not None:
        write(name, content)
    git("add", "out")
    git("commit", "-m", "night", day=day)


def days(rows):
    return [(int(row["day"][-2:]), row["passed"]) for row in rows]


@pytest.fixture(autouse=True)
def repository(project):
    git("init")


def test_each_version_is_a_run_across_a_rename_and_adding_again_changes_nothing(evalcard, query):
    commit(1, table(9), "out/old é.csv")
    commit(2, table(8), "out/old é.csv")
    git("mv", "out/old é.csv", "out/r.csv")
    commit(3)
    commit(4, table(9))
    commit(4, table(7))
    assert evalcard("add", "--from-git", "out/r.csv").stdout.count("added ") == 4
    assert evalcard("add", "--from-git", "out/r.csv").stdout.count("unchanged") == 4
    assert evalcard("add", "out/r.csv").stdout.startswith("unchanged")
    assert days(query(RUNS)) == [(1, 9), (2, 8), (4, 9), (4, 7)]


def test_a_version_that_was_added_plainly_is_not_added_again(evalcard, query):
    commit(1, table(9))
    commit(2, table(8))
    evalcard("add", "out/r.csv")
    evalcard("add", "--from-git", "out/r.csv")
    assert [row["passed"] for row in query(RUNS)] == [9, 8]


def test_a_bad_version_is_named_and_the_others_take_the_files_settings(evalcard, query):
    write("evalcard.toml", '[[sources]]\nglob = "out/*.json"\nsuite = "faq"')
    for day, content in enumerate(
        ('[{"id": "a", "pass": true}]', '[{"id', '[{"id": "a", "pass": false}]'), 1
    ):
        commit(day, content, "out/2020-01-01.json")
    result = evalcard("add", "--from-git", "out/2020-01-01.json")
    [warning] = result.stderr.splitlines()
    assert (result.status, "out/2020-01-01.json@" in warning, "not added: not valid JSON" in warning) == (
        0,
        True,
        True,
    )
    assert days(query(RUNS)) == [(1, 1), (3, 0)]
    assert query("select distinct suite from runs") == [{"suite": "faq"}]


def test_a_growing_file_with_times_of_its_own_gives_each_run_once(evalcard, query):
    for last in (1, 2):
        commit(9, json_lines(*(run(night=night) for night in range(1, last + 1))), "out/r.jsonl")
    assert evalcard("add", "--from-git", "out/r.jsonl").stdout.count("added ") == 2
    assert [day for day, _ in days(query(RUNS))] == [1, 2]


def test_a_file_that_began_as_a_copy_does_not_take_the_history_of_its_model(evalcard, query):
    commit(1, table(9), "out/other.csv")
    commit(2, table(8))
    evalcard("add", "--from-git", "out/r.csv")
    assert days(query(RUNS)) == [(2, 8)]


def test_a_shallow_clone_is_named(evalcard):
    commit(1, table(9))
    commit(2, table(8))
    git("clone", "--depth=1", Path.cwd().as_uri(), "clone")
    assert "git fetch --unshallow" in evalcard("add", "--from-git", "clone/out/r.csv").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["out"], "not a folder"),
        (["new.csv"], "no version of it"),
        (["out/r.csv"], "no committed version could"),
    ],
)
def test_nothing_to_add_is_an_error(evalcard, arguments, cause):
    commit(1, "Traceback (most recent call last):\n")
    result = evalcard("add", "--from-git", *arguments)
    assert (result.status, cause in result.stderr) == (1, True)


def test_earlier_nights_with_the_results_of_a_plainly_added_one_are_kept(evalcard, query):
    for day, passes in enumerate((9, 8, 9, 7, 9), start=1):
        commit(day, table(passes))
    evalcard("add", "out/r.csv")
    for _ in range(2):
        evalcard("add", "--from-git", "out/r.csv")
        assert [row["passed"] for row in query(RUNS)] == [9, 8, 9, 7, 9]


def test_versions_are_read_on_the_scale_of_the_oldest(evalcard, query):
    for day, scores in enumerate([(4, 5), (1, 0), (1, 1)], start=1):
        commit(day, "id,score\na,{}\nb,{}\n".format(*scores))
    assert evalcard("add", "--from-git", "out/r.csv").stdout.count("added ") == 3
    assert query("select outcome, count(*) as n from trials group by all") == [
        {"outcome": "measured", "n": 6}
    ]


def test_a_query_reads_each_version_at_the_file_s_own_path(evalcard, query):
    sql = (
        "select parse_path(filename)[2] as candidate, id as scenario, passed as outcome from read_csv($files)"
    )
    write("evalcard.toml", f"[[sources]]\nglob = 'out/*/r.csv'\nsql = '{sql}'\n")
    commit(1, table(9), "out/wren/r.csv")
    commit(2, table(4), "out/wren/r.csv")
    assert evalcard("add", "--from-git", "out/wren/r.csv").status == 0
    assert days(query(RUNS)) == [(1, 9), (2, 4)]
    assert query("select distinct candidate from runs") == [{"candidate": "wren"}]
