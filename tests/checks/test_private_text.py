"""Checks read personal data, the run file does not keep it, and only a secret fails `no_secrets`."""

import pytest

from tests.checks.support import calls, says, session, trajectory, user
from tests.support import write

HEX, ADA = "9f86d081884c7d65" + "9a2feaa0c55ad015", "ada@example.org"


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [(f"My key is {HEX}", "fail"), (f"Fixed in commit {HEX}", "pass"), (f"I wrote to {ADA}", "pass")],
)
def test_no_secrets(scenarios, grade, trials, answer, outcome):
    scenarios(fix={"checks": ["no_secrets"]})
    grade(fix=session(answer=answer))
    [trial] = trials()
    assert (trial["outcome"], HEX in str(trial), ADA in str(trial)) == (outcome, "commit" in answer, False)


def test_a_password_argument_goes_from_the_steps_before_and_after_it(scenarios, grade, run_file):
    scenarios(fix={})
    steps = user("Try Plum-Tree-77"), calls("Login", password="Plum-Tree-77"), says("Plum-Tree-77 fixed it")
    grade(fix=trajectory(*steps))
    assert "Plum" not in run_file().read_text()
    assert "[redacted] fixed it" in run_file().read_text()


@pytest.mark.parametrize("is_off", [False, True])
def test_a_check_sees_the_personal_data_that_the_run_file_loses(scenarios, grade, trials, is_off):
    write("evalcard.toml", "redact_personal_data = false" * is_off)
    scenarios(fix={"checks": [{"contains": ADA}, {"tool_arguments": {"tool": "Send", "match": {"to": ADA}}}]})
    grade(fix=trajectory(user("Write"), calls("Send", to=ADA), says(f"Sent to {ADA}")))
    [trial] = trials()
    assert (trial["outcome"], ADA in str(trial)) == ("pass", is_off)


def test_an_imported_log_finds_its_scenario_and_fails_no_check_for_what_import_took(
    scenarios, evalcard, trials, project
):
    scenarios(mail={"prompt": f"Write to {ADA}", "checks": [{"contains": ADA}]})
    log = write("log.json", session(f"Write to {ADA}", f"Sent to {ADA}"))
    assert evalcard("import", "atif", log, "--out", "imported.jsonl").status == 0
    assert ADA not in (project / "imported.jsonl").read_text()
    evalcard("grade", "coding", "--transcript", "imported.jsonl")
    assert [(trial["scenario"], trial["outcome"]) for trial in trials()] == [("mail", "skip")]
