import pytest

from tests.action.step_runner import ROOT, load


@pytest.mark.parametrize("name", ["action.yml", "constraints.txt"])
def test_what_init_copies_is_current(name):
    copy = ROOT / "templates/starter" / name
    assert copy.read_bytes() == (ROOT / name).read_bytes(), f"run: cp {name} templates/starter"


def test_no_expression_is_pasted_into_a_script():
    steps = (
        load(ROOT / "action.yml")["runs"]["steps"]
        + load(ROOT / ".github/workflows/nightly.yml")["jobs"]["scorecard"]["steps"]
    )
    scripts = [step["run"] for step in steps if "run" in step]
    assert scripts
    assert [script for script in scripts if "${{" in script] == []


def test_every_input_reaches_a_step_and_is_documented():
    action, page = load(ROOT / "action.yml"), (ROOT / "docs/action.md").read_text(encoding="utf-8")
    passed = {
        value
        for step in action["runs"]["steps"]
        for value in (step.get("env", {}) | step.get("with", {})).values()
    }
    conditions = " ".join(step.get("if", "") for step in action["runs"]["steps"])
    for name in action["inputs"]:
        assert f"${{{{ inputs.{name} }}}}" in passed or f"inputs.{name} ==" in conditions
        assert f"| `{name}` |" in page
