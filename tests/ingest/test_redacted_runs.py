"""Secrets and personal data on their way from result files to every output."""

import json

import pytest

from evalcard import Run, write_run
from tests.support import fake_key, run, scenarios, trials, write

ADA, BOB, CARD = "ada@example.org", "bob@example.org", "4111 1111 1111 1111"
PASSWORD = "Plum-Tree-77"
OFF = "[suites.people]\nredact_personal_data = false"
COUNTS = "select scenario, count(*) as runs from scenario_runs group by 1 order by 1"


def text_in(folder):
    files = (path for path in folder.rglob("*.*") if path.is_file() and not path.name.startswith("vega"))
    return "".join(f"{path}{path.read_text()}" for path in files)


def about(value, **fields):
    texts = dict.fromkeys(("input", "output", "version", "notes"), f"to {value}")
    rows = trials(f"mail {value}", "f", labels={value: value}, metrics={value: 1}, **texts)
    named = {"params": {value: value}, "metrics": {f"all {value}": 1}}
    return run(rows, candidate=f"bot {value}", model=value, id=value, **named, **fields)


@pytest.mark.parametrize("way", ["build", "add", "write_run"])
def test_personal_data_leaves_every_field(evalcard, given, project, way):
    given(config='publish = "text"')
    if way == "build":
        given(about(ADA))
    elif way == "add":
        assert "ada" not in evalcard("add", write("in.json", about(ADA))).stdout
    else:
        write_run(Run(**about(ADA)))
    assert evalcard("build").status == 0
    published = text_in(project / "site") + (text_in(project / "data") if way != "build" else "")
    assert ("example.org" in published, "ada-example" in published) == (False, False)
    assert "to [redacted]" in published


def test_a_suite_about_personal_data_keeps_it_but_no_secret(query):
    rows = trials("a", "f", notes=f"{CARD} {fake_key()}")
    runs = (run(rows, suite=suite) for suite in ("other", "people"))
    found = query("select notes from trials order by suite", *runs, config=OFF)
    assert [row["notes"] for row in found] == [["[redacted] [redacted]"], [f"{CARD} [redacted]"]]


def test_such_a_suite_gives_away_no_other_suite_s_names(query):
    runs = (run(trials(ADA, "p"), suite=suite) for suite in ("other", "people"))
    found = query("select scenario from trials order by suite", *runs, config=OFF)
    assert [row["scenario"] == ADA for row in found] == [False, True]


def test_names_keep_their_history_when_it_is_switched_off(evalcard, query):
    evalcard("add", write("in.json", run(trials(ADA, "p"), suite="people")))
    later = run(trials(ADA, "p"), suite="people", night=2)
    assert query(COUNTS, later, config=OFF) == [{"scenario": ADA, "runs": 2}]
    assert evalcard("add", "in.json").status == 0
    assert len(query("from trials")) == 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_value_that_one_row_gives_away_leaves_the_file_s_other_runs(query, order):
    lines = [f"one,a,0,DB_PASSWORD={PASSWORD}", f"two,a,0,it typed {PASSWORD}"][::order]
    write("data/runs/2026-03-01.csv", "\n".join(["model,id,passed,notes", *lines]))
    found = query("select notes from trials order by candidate")
    assert [row["notes"] for row in found] == [["DB_PASSWORD=[redacted]"], ["it typed [redacted]"]]


def test_a_note_loses_a_secret_that_only_its_withheld_input_shows(query):
    rows = trials("a", "f", input=f"my password is {PASSWORD}", notes=f"it repeated {PASSWORD}")
    assert query("select notes from trials", run(rows)) == [{"notes": ["it repeated [redacted]"]}]


def test_a_message_quotes_no_input_or_output(evalcard, given):
    given(run(trials("a", "f", input=["my question"], output={"my": "answer"})))
    said = evalcard("build").stderr
    assert ("trials[0].output: should be a valid string" in said, "my" in said) == (True, False)


def test_a_run_that_was_stored_with_personal_data_opens_whole_and_is_not_added_twice(
    evalcard, query, project
):
    def night(number):
        return run(trials(ADA, "pf", notes=CARD), trials(BOB, "p"), night=number)

    stored = write("data/runs/demo/2026-03-01T02-00-00Z.a.json", night(1))
    assert evalcard("add", write("1.json", night(1)), write("2.json", night(2))).status == 0
    assert [row["runs"] for row in query(COUNTS)] == [2, 2]
    assert len(query("from trials")) == 6
    assert (len(list(stored.parent.iterdir())), ADA in text_in(project / "data")) == (2, False)


def test_a_history_that_holds_personal_data_keeps_its_lines_and_loses_the_data(build, project):
    runs = [run(trials(ADA, outcomes), night=night) for night, outcomes in enumerate(["ppp", "fff"], start=1)]
    build(*runs, config="redact_personal_data = false")
    history = project / "site/history.jsonl"
    before = history.read_text()
    for path in (project / "data/runs").rglob("*.json"):
        path.unlink()
    write("data/runs/history.jsonl", before)
    build(run(trials(ADA, "fff"), night=3), config="")
    after = [json.loads(line) for line in history.read_text().splitlines()]
    assert [(line["passed"], line["scored"]) for line in after] == [(1, 1), (0, 1), (0, 1)]
    assert (ADA in before, ADA in text_in(project / "site")) == (True, False)


def test_the_configuration_may_spell_a_redacted_name_in_full(evalcard, given):
    given(run(trials(ADA, "f"), trials(BOB, "p"), scenarios("p p")), config=f'must_pass = ["{BOB}"]')
    assert evalcard("gate").status == 0
    given(config=f'must_pass = ["{ADA}"]')
    refused = evalcard("gate")
    assert (refused.status, ADA in refused.stdout + refused.stderr) == (2, False)


def test_an_alias_may_spell_it_in_full_too(evalcard, query):
    evalcard("add", write("in.json", run(trials(ADA, "p"))))
    found = query(COUNTS, run(trials("mail", "p"), night=2), config=f'[defaults.aliases]\n"{ADA}" = "mail"')
    assert found == [{"scenario": "mail", "runs": 2}]


def test_add_refuses_both_to_keep_text_and_to_drop_it(evalcard):
    refused = evalcard("add", write("in.json", run()), "--keep-text", "--no-text")
    assert (refused.status, "either" in refused.stderr) == (1, True)
