import re
import subprocess
import sys

import pytest

from evalcard.cli import console
from tests.support import run, trials


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Usage: evalcard"),
        (["frobnicate"], "No such command"),
        (["gate", "--sweet"], "No such option"),
        (["query"], "Missing argument"),
        (["query", "from runs", "--format", "xml"], "'xml' is not one of"),
        (["gate", "--at", "soon"], "'soon' is not a time"),
        (["gate", "--config", "none.toml"], "none.toml: No such file"),
        (["gate"], "data/runs: no such file or folder; name your results"),
        (["validate", "x", "y"], "y: no such file or folder"),
    ],
)
def test_a_command_that_cannot_run_exits_with_1_and_says_why(evalcard, arguments, message):
    result = evalcard(*arguments)
    assert result[:2] == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize("command", ["query", "gate", "validate", "schema"])
def test_help_gives_an_example(evalcard, command):
    result = evalcard(command, "--help")
    assert result.status == 0
    assert f"Example: evalcard {command}" in result.stdout


def test_help_leads_with_the_scorecard_and_cuts_no_summary(evalcard):
    commands = evalcard("--help").stdout.partition("Make the scorecard:")[2]
    assert commands.index("  gate ") < commands.index("(optional)") < commands.index("  replay ")
    assert "..." not in commands


def test_version_loads_nothing_heavy():
    script = "import sys; from evalcard.cli.main import main; main(['--version']); print(*sys.modules)"
    words = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert words[0] == "evalcard"
    assert not {"duckdb", "numpy", "pydantic"}.intersection(words)


def test_schemas(evalcard):
    run, config = evalcard("schema").json(), evalcard("schema", "config").json()
    assert run["required"] == ["suite", "candidate", "at"]
    assert run["$defs"]["Trial"]["required"] == ["scenario", "outcome"]
    assert run["$defs"]["Trial"]["properties"]["outcome"]["enum"] == [
        "pass",
        "fail",
        "error",
        "skip",
        "measured",
    ]
    assert config["$defs"]["Settings"]["properties"]["fail_under"]["default"] == 0.7


@pytest.mark.parametrize(
    ("terminal", "ci", "shown"), [(True, "", True), (True, "1", False), (False, "", False)]
)
def test_progress_shows_only_on_a_terminal_outside_ci(capsys, monkeypatch, terminal, ci, shown):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    for name, value in {"CI": ci, "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    assert list(console.track([1, 2])) == [1, 2]
    printed = capsys.readouterr()
    assert (printed.out, "Reading" in printed.err) == ("", shown)


@pytest.mark.parametrize(
    "arguments",
    [
        ["gate"],
        ["confirm", "--command", "true", "--dry-run"],
        ["validate", "--evidence"],
        ["compare", "@2026-03-01", "@2026-03-09"],
        ["query", "select distinct scenario, candidate from trials"],
    ],
)
def test_a_name_cannot_command_a_ci_runner_or_reorder_a_line(evalcard, given, arguments):
    names = {"suite": "::error::s", "candidate": "a\u202e##[warning]"}
    for night in range(1, 10):
        outcome = "p" if night < 9 else "f"
        given(run(trials("::error::x", outcome), trials("y\n ::error::", outcome), night=night, **names))
    result = evalcard(*(f"{names['candidate']}{each}" if each[0] == "@" else each for each in arguments))
    assert "warning]" in result.stdout
    assert not re.search(r"(?m)^\s*::|##\[|\u202e", result.stdout + result.stderr)
