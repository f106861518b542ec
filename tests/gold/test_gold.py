"""A project exactly as release 78eeafb stored it: what it opens as, and what today's commands say of it."""

import json
import os
import shutil
from pathlib import Path

import pytest

from evalcard import load_runs
from tests.support import write

RELEASED = Path(__file__).with_name("78eeafb")
EXPECTED = Path(__file__).with_name("expected")
REPLIES = {
    "gate.txt": "gate",
    "gate-no-regression.json": "gate --no-regression --json",
    "diff.md": "diff",
    "compare.txt": "compare bot rival",
}
# The Markdown twins hold the same blocks as the pages, without the drawing library's coordinates.
READABLE = {".md", ".json", ".jsonl", ".xml", ".txt"}
RESTATABLE = {"verdict", "regressed", "improved"}


@pytest.fixture(autouse=True)
def released(project):
    shutil.copytree(RELEASED, project, dirs_exist_ok=True)


def texts(folder):
    paths = sorted(path for path in folder.rglob("*") if path.suffix in READABLE)
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def history(folder):
    return [json.loads(line) for line in (folder / "site/history.jsonl").read_text().splitlines()]


def test_the_site_and_the_replies_are_the_gold_ones(evalcard, project):
    assert evalcard("build").status == 0
    site = project / "site"
    found = {f"site/{name}": text for name, text in texts(site).items()}
    found["addresses.txt"] = "".join(f"{path.relative_to(site)}\n" for path in sorted(site.rglob("*.html")))
    found |= {name: evalcard(*command.split()).stdout for name, command in REPLIES.items()}
    if os.environ.get("EVALCARD_WRITE_GOLD"):
        shutil.rmtree(EXPECTED, ignore_errors=True)
        for name, text in found.items():
            write(EXPECTED / name, text)
    assert found == texts(EXPECTED), "If the change is meant, run `make gold` and read the diff."


def test_released_run_files_open_whole():
    stored = [json.loads(path.read_text()) for path in (RELEASED / "data/runs").rglob("*.json")]
    runs = {(run.suite, run.candidate, f"{run.at:%FT%TZ}"): run for run in load_runs()}
    assert len(runs) == len(stored) == 14
    for file in stored:
        rows = file.get("trials") or file.get("tallies") or []
        read = runs[file["suite"], file["candidate"], file["at"]].rows
        assert [{key: row[key] for key in kept} for kept, row in zip(rows, read, strict=True)] == rows


@pytest.mark.parametrize("has_run_files", [True, False])
def test_a_released_history_keeps_its_lines_keys_and_figures(evalcard, project, has_run_files):
    if not has_run_files:
        shutil.rmtree(project / "data/runs")
        write(project / "data/runs/history.jsonl", (RELEASED / "site/history.jsonl").read_bytes())
    assert evalcard("build").status == 0
    for old, new in zip(history(RELEASED), history(project), strict=True):
        assert new.keys() >= old.keys()
        assert {key for key in old if old[key] != new[key]} <= RESTATABLE
