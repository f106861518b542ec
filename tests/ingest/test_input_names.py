"""promptfoo tests that have no description, and so are named by their variables."""

import json

import pytest

from evalcard.model.redaction import fingerprint
from tests.support import fake_key, run, write

COUNTS = "select scenario, count(*) as runs from scenario_runs group by 1 order by 1"
TEXT = 'publish = "text"'


def evaluation(night, variables, description=None):
    row = {
        "provider": {"id": "echo"},
        "prompt": {"label": "p"},
        "promptIdx": 0,
        "testIdx": 0,
        "success": True,
    }
    row |= {"vars": variables, "testCase": {"vars": variables, "description": description}}
    results = {"version": 3, "timestamp": f"2026-03-0{night}T02:00:00Z", "results": [row], "stats": {}}
    return write(
        f"{night}.json", {"evalId": f"e{night}", "results": results, "config": {"description": "demo"}}
    )


def stored(name):
    """As the release wrote it."""
    return run([{"scenario": name, "outcome": "pass", "version": "0" * 8}], candidate="echo / p")


@pytest.mark.parametrize(
    "key", ["q", "Question (EN)?", "what the customer asked in the first of their mails"]
)
def test_a_variable_of_any_name_is_hidden_and_keeps_its_history(evalcard, query, key):
    assert evalcard("add", evaluation(2, {key: "private"})).status == 0
    [row] = query(COUNTS, stored(f"{key}=private"))
    assert (row["scenario"][:6], row["runs"]) == ("test #", 2)


def test_a_description_with_an_equals_sign_is_no_input(evalcard, query):
    evalcard("add", evaluation(2, {"q": "private"}, "solves x=4"))
    [row] = query(COUNTS)
    assert row["scenario"].startswith("solves x=4 #")
    assert query(COUNTS, stored(row["scenario"])) == [row | {"runs": 2}]


def test_a_name_that_was_stored_with_its_input_is_hidden_later_even_if_redacted(evalcard, query):
    variables = {"q": "write to ada@example.org"}
    for night, config in ((1, TEXT), (2, "")):
        write("evalcard.toml", config)
        assert evalcard("add", evaluation(night, variables)).status == 0
    [row] = query(COUNTS)
    assert (row["scenario"][:6], row["runs"]) == ("test #", 2)


@pytest.mark.parametrize(("publish", "shown"), [("", "test #"), (TEXT, "q=new")])
def test_an_alias_may_spell_both_inputs(evalcard, query, publish, shown):
    evalcard("add", evaluation(2, {"q": "old"}))
    write("evalcard.toml", f'{publish}\n[defaults.aliases]\n"q=old" = "q=new"')
    evalcard("add", evaluation(3, {"q": "new"}))
    [row] = query(COUNTS, stored("q=old"))
    assert (row["scenario"][:6], row["runs"]) == (shown, 3)


VALUES = {"plain": "private", "personal": "private ada@example.org", "secret": f"private {fake_key()}"}


@pytest.mark.parametrize("kind", VALUES)
def test_adding_again_what_the_release_stored_doubles_no_test(evalcard, query, project, kind):
    logs = [evaluation(night, {"q": VALUES[kind]}) for night in (1, 2, 3)]
    evalcard("add", *logs[:2])
    name = f"q={VALUES[kind]}"
    for path in (files := sorted(project.glob("data/runs/*/*.json"))):
        released = json.loads(path.read_text())
        del released["reader"]
        released["trials"][0]["scenario"] = (
            f"q=private [redacted] {fingerprint(name)}" if kind == "secret" else name
        )
        write(path, released)
    assert evalcard("add", *logs[1:]).status == 0
    assert [row["runs"] for row in query(COUNTS)] == [3]
    assert ["private" in path.read_text() for path in files] == [True, False]


@pytest.mark.parametrize("kind", VALUES)
def test_adding_again_after_publish_changes_doubles_no_test(evalcard, query, kind):
    logs = [evaluation(night, {"q": VALUES[kind]}) for night in (1, 2)]
    evalcard("add", *logs)
    write("evalcard.toml", TEXT)
    assert evalcard("add", logs[1]).status == 0
    assert [(row["scenario"][:9], row["runs"]) for row in query(COUNTS)] == [("q=private", 2)]
    assert [(row["scenario"][:6], row["runs"]) for row in query(COUNTS, config="")] == [("test #", 2)]


def test_a_home_made_name_that_looks_like_variables_is_kept(read):
    [kept] = read(run([{"scenario": "lang=de 001", "outcome": "pass", "version": "0" * 8}]))
    assert kept.rows[0]["scenario"] == "lang=de 001"
