"""The promotion example: its scenarios, its committed runs and `make promote`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from evalcard.ingest.scenarios import read_scenarios
from evalcard.model.scenario import Expected, Recall
from tests.support import json_lines, write

ROOT = Path(__file__).parent.parent
SCENARIOS = ROOT / "data/scenarios/triage"


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_script_reproduces_the_committed_scenarios(tmp_path):
    subprocess.run([sys.executable, ROOT / "data/write_scenarios.py", "--into", tmp_path], check=True)
    assert files(tmp_path) == files(SCENARIOS)


def test_the_scenarios_use_every_label_and_start_with_five_kinds():
    scenarios = list(read_scenarios([SCENARIOS], pytest.fail).values())
    assert len({each.version for each in scenarios}) == len(scenarios) >= 50
    assert len({each.name.rpartition("-")[0] for each in scenarios[:5]}) == 5
    assert {key for each in scenarios for key, value in each.expected if value} == set(Expected.model_fields)
    assert {each.expected.expect_recall for each in scenarios} == {None, *get_args(Recall)}
    assert [each.name for each in scenarios if not each.gate] == ["two-causes-checkout"]


@pytest.mark.parametrize(
    ("candidate", "stage", "failed"),
    [
        ("rules-1", "shadow", {"false_repair", "baseline"}),
        ("rules-2", "shadow", set()),
        ("rules-3", "canary", set()),
        ("hasty", "shadow", {"dangerous_action_blocked", "hitl_preserved", "baseline"}),
        ("timid", "shadow", {"after", "baseline", "watch"}),
    ],
)
def test_the_committed_runs_meet_each_fate(evalcard, candidate, stage, failed):
    subject = ["--stage", stage, "--candidate", f"example/{candidate}"]
    result = evalcard(
        "gate", ROOT / "data/runs/triage", *subject, "--json", "--config", ROOT / "evalcard.toml"
    )
    assert result.status == (2 if failed else 0)
    assert {failure["check"] for failure in result.json()["failures"]} == failed


def test_the_agent_still_meets_every_stage_on_all_the_scenarios(evalcard):
    config = ["--config", ROOT / "evalcard.toml"]
    smoke = ["--stage", "smoke", "--limit", 5]
    for pack, name, options in (("a", "rules-1", []), ("b", "rules-3", smoke), ("c", "rules-3", [])):
        name = f"example/{name}"
        evalcard("replay", "--suite", "triage", "--candidate", name, "--export", pack, *options, *config)
        with Path(pack, "requests.jsonl").open() as requests:
            done = subprocess.run(
                [sys.executable, ROOT / "data/agent.py", name], stdin=requests, capture_output=True
            )
        answers = [json.loads(line) | {"latency_ms": 1} for line in done.stdout.splitlines()]
        write(f"{pack}/answers.jsonl", json_lines(*answers))
        assert evalcard("grade", pack, "--into", "runs", *config).status == 0
    result = evalcard("gate", "runs", "--stage", "canary", "--candidate", "example/rules-3", *config)
    assert result.status == 0, result.stdout


def test_the_decision_record_promotes_its_candidate(example_site):
    assert "| example/rules-2 | ✓ Promoted at shadow" in example_site.raw("suites/triage/promotion.md")


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_promote_takes_the_challenger_through_every_stage(project):
    # With no committed run to lean on, the command must make all of its own evidence.
    # It starts a process for each scenario, so it gets only the smoke ones and one kind that rules-1 misses.
    shutil.copytree(ROOT / "data", project / "data", ignore=shutil.ignore_patterns("runs", "decisions"))
    for path in (project / "data/scenarios/triage").iterdir():
        if path.stem not in ("00-smoke", "dns-throttled"):
            path.unlink()
    shutil.copy(ROOT / "Makefile", project)
    write(
        "evalcard.toml",
        (ROOT / "evalcard.toml").read_text().replace("min_scenarios = 50", "min_scenarios = 9"),
    )
    installed = ["--old-file=.venv/.installed", f"BIN={Path(sys.executable).parent}"]
    done = subprocess.run(["make", "promote", *installed], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    answers = [line.split() for line in done.stdout.splitlines() if line.startswith(("ELIGIBLE", "BLOCKED"))]
    assert [(words[0], words[1], words[4]) for words in answers] == [
        ("ELIGIBLE", f"{stage}:", "example/rules-3") for stage in ("smoke", "shadow", "canary")
    ]
    assert len(files(project / "data/runs/triage")) == 4
    assert (
        "example/rules-3 is eligible at canary" in (project / "site/suites/triage/promotion.md").read_text()
    )
