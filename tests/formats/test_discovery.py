from pathlib import Path

import pytest

from evalcard.ingest.collect import Inputs, collect
from evalcard.ingest.discover import MANIFEST, find_files
from evalcard.ingest.spool import temporary_spool
from evalcard.model.config import Config
from tests.support import run, write


def test_a_folder_gives_its_result_files_and_never_a_built_site(project):
    wanted = ["A.JSON", "b.jsonl", "deep/c.ndjson"]
    unwanted = ["notes.md", ".x.json", ".git/x.json", "node_modules/x.json", "out/x.json", "old/x.json"]
    for name in (*wanted, *unwanted, f"old/{MANIFEST}"):
        write(f"runs/{name}", "{}")
    Path("runs/deep/loop").symlink_to(project / "runs")
    assert [found.name for found in find_files([Path("runs")], ignoring=[Path("runs/out")])] == wanted


def test_each_file_is_found_once_in_any_order_of_paths(project):
    paths = [write("runs/b.json", "{}"), write("runs/a.json", "{}").parent, project / "runs"]
    assert find_files(paths) == find_files(reversed(paths))
    assert [(found.name, found.is_named) for found in find_files(paths)] == [
        ("a.json", False),
        ("b.json", True),
    ]


def test_an_unknown_format_is_a_warning_in_a_folder_and_an_error_by_name(evalcard, given):
    given(run())
    write("data/runs/package.json", {"name": "package"})
    in_folder, by_name = evalcard("validate"), evalcard("validate", "data/runs/package.json")
    assert (in_folder.status, by_name.status) == (0, 1)
    assert in_folder.stderr.startswith("warning: data/runs/package.json: skipped: not a result format")
    assert by_name.stderr.startswith("error: data/runs/package.json: not a result format")


LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n"
TRACEBACK = 'Traceback (most recent call last):\n  File "x"\nKeyError\n'


def respelt(**keys):
    return {keys.get(key, key): value for key, value in run().items() if key != "schema"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *((f"n.{kind}", LFS, "Git LFS pointer") for kind in ("xml", "json", "csv", "eval", "jsonl.gz")),
        *((f"n.{kind}", TRACEBACK, "a traceback") for kind in ("xml", "json", "csv")),
        ("n.xml", "Killed\n", "plain text, not XML"),
        ("n.jsonl", '{"a": 1}\n<<<<<<< HEAD\n{"a": 2}\n', "merge conflict"),
        ("n.json", respelt(trials="trails"), "'trails'"),
        ("n.json", respelt(suite="suit", candidate="canddate"), "'canddate'"),
    ],
)
def test_what_stands_in_for_a_night_is_an_error_that_names_the_cause(refusal, name, content, cause):
    write(f"data/runs/{name}", content)
    assert cause in refusal(run())


def test_skipped_files_are_recorded_and_warned_of_once(given):
    given(run(), *[{"name": "package"}] * 30)
    warnings = []
    with temporary_spool() as spool:
        skipped = collect(Inputs(config=Config.load(), warn=warnings.append), spool).skipped
    assert (len(skipped), skipped[0].name) == (30, "002.json")
    assert skipped[0].reason.startswith("not a result format")
    assert [warning.partition(":")[0] for warning in warnings] == ["data/runs/002.json and 29 more files"]


def test_warnings_that_differ_only_in_particulars_are_cut_short(evalcard, given):
    given(*(run(night=night, **{f"x{night}": 1}) for night in range(1, 11)))
    warnings = evalcard("validate").stderr.splitlines()
    assert (len(warnings), warnings[-1]) == (4, "warning: and 7 more warnings like these, in 7 files")


def test_every_bad_file_is_listed_at_once(refusal):
    lines = refusal("{", run(), run(suite="")).splitlines()
    assert lines[-1].endswith(". See: evalcard preview data/runs/003.json")
    assert [line.split(": ")[1] for line in lines] == ["data/runs/001.json", "data/runs/003.json"]


ROWS = [{"id": "a", "passed": True}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("2026-03-02.json", "[]"),
        ("2026-03-02.json", {"model": "m", "results": []}),
        ("2026-03-02.csv", "error\nquota exceeded\n"),
        ("2026-03-02.xlsx", b"PK"),
        ("Results 2026-03-02.xlsx", b"PK"),
        ("2026-03-02.failed.json", {"error": {"code": 429}}),
    ],
)
def test_the_gate_does_not_pass_on_the_night_before_one_that_gives_no_run(evalcard, name, content):
    write("data/runs/2026-03-01.json", ROWS)
    write("data/runs/2026-03-02.settings.json", {"seed": 1})
    assert evalcard("gate").status == 0
    write(f"data/runs/{name}", content)
    result = evalcard("gate")
    assert (result.status, f"error: data/runs/{name}: it is newer than" in result.stderr) == (1, True)
    write("data/runs/2026-03-03.json", ROWS)
    assert evalcard("gate").status == 0


@pytest.mark.parametrize(("name", "status"), [("run-10.xlsx", 1), ("run-8.xlsx", 0), ("budget.xlsx", 0)])
def test_numbers_order_a_series_that_has_no_dates(evalcard, name, status):
    write("data/runs/run-9.json", run())
    write(f"data/runs/{name}", b"PK")
    assert evalcard("gate").status == status


def test_an_error_with_no_date_may_be_tonight_s(refusal):
    write("data/runs/latest.json", {"error": "quota exceeded"})
    assert "latest.json: it holds only an error" in refusal(run())


@pytest.mark.parametrize("command", [["query", "from runs"], ["build"], ["add", "data/runs"], ["preview"]])
def test_a_folder_with_no_run_says_what_was_passed_over(evalcard, command):
    for name in (".hidden.json", "report.html", ".gitkeep"):
        write(f"data/runs/{name}", "{}")
    result = evalcard(*command)
    said = result.stdout + result.stderr
    assert "Passed over (hidden): data/runs/.hidden.json\n" in said
    assert "data/runs/report.html" in said
