import json

import pytest

from tests.support import BuiltSite, run, write
from tests.workflows.acceptance.support import check

PAGE = "suites/matrix/acceptance.html"
BROKEN = check("U-2", "print('<b>' + 'loud'.upper()); raise SystemExit(3)", then="The cart adds up.")


@pytest.fixture
def build(evalcard, project):
    def call():
        assert evalcard("build").status == 0
        return BuiltSite(project / "site")

    return call


def test_the_page_groups_by_layer_keeps_live_apart_and_explains_a_failure(accept, build, monkeypatch):
    monkeypatch.delenv("DEMO_KEY", raising=False)
    live = check("A-1", layer="live", requires="DEMO_KEY")
    accept(live, BROKEN, check("U-1"), check("Z-1", layer="static"), config='publish = "text"')
    site = build()
    words = site.words(PAGE)
    expected = [
        "Not accepted: 2 of 4 passed, 1 not run",
        "Deterministic 2 of 3 1 failed Live Not run",
        "Deterministic results",
        "static Z-1",
        "unit U-1",
        "Live results",
        "live A-1 needs DEMO_KEY – Not run",
        "U-2 failed Id U-2 in the unit layer Assertion The cart adds up. Observed exited with 3, not 0",
        "Reproduce it with:",
        "Its output: <b>LOUD",
    ]
    places = [words.index(text) for text in expected]
    assert places == sorted(places)
    assert "&lt;b&gt;LOUD" in site.raw(PAGE)
    assert "LOUD" in site.raw("suites/matrix/acceptance.md")


@pytest.mark.parametrize(("publish", "shows_command"), [("notes", True), ("numbers", False)])
def test_the_site_and_the_log_obey_publish(accept, build, publish, shows_command):
    log = accept(BROKEN, config=f'publish = "{publish}"').stdout
    site = build()
    assert [name for name, content in site.files().items() if b"LOUD" in content] == []
    assert "LOUD" not in log
    assert ("SystemExit" in site.words(PAGE)) == ("SystemExit" in log) == shows_command


def test_the_site_and_badge_follow_the_stop_rule_and_build_runs_nothing(accept, build, project):
    accept(BROKEN, *(check(f"s{n}", "open('ran', 'w')") for n in range(4)))
    (project / "ran").unlink()
    site = build()
    assert "the gate needs 100%" in site.words()
    assert "70%" not in site.words()
    assert "only when every scenario passes" in site.words("suites/matrix/about.html")
    assert "red" in site.raw("badge.json")
    assert not (project / "ran").exists()


def test_a_suite_without_layers_has_no_tab(given, build):
    given(run())
    assert "Acceptance" not in build().words()


def test_a_failure_names_the_variables_needed_to_reproduce_it(accept, build, monkeypatch):
    monkeypatch.setenv("PROVIDER", "plain words")
    accept(check("a", "raise SystemExit(1)", requires="PROVIDER"))
    assert "Requires PROVIDER" in build().words(PAGE)


def test_the_page_says_when_the_matrix_has_outgrown_its_run(accept, build, project):
    accept(check("a"), check("b"))
    assert "untested" not in build().words(PAGE)
    write(project / "matrix/all.yaml", [check("a"), check("b", "1"), check("c")])
    words = build().words(PAGE)
    assert "untested: b and c." in words
    assert "meets the 100% gate" not in build().words()
    assert "Not accepted: 1 of 3 passed, 2 not run" in words


FOUR = [check(name) for name in "abcd"]


@pytest.mark.parametrize(
    "config", ["", '[suites.matrix]\nscenarios = "matrix"'], ids=["by path", "configured"]
)
@pytest.mark.parametrize(
    ("ran", "now", "heading", "state", "colour"),
    [
        (FOUR, FOUR, "Accepted: 4 of 4", "healthy", "brightgreen"),
        ([*FOUR, BROKEN], [*FOUR, BROKEN], "Not accepted: 4 of 5", "failing", "red"),
        ([*FOUR, check("e", requires="NO_SUCH_KEY")], None, "Not accepted: 4 of 5", "incomplete", "yellow"),
        (FOUR, [*FOUR, check("e")], "Not accepted: 4 of 5", "incomplete", "yellow"),
        (FOUR, [*FOUR[:3], check("d", "1")], "Not accepted: 3 of 4", "incomplete", "yellow"),
        (FOUR, "a: [", "Not accepted: 4 of 4", "incomplete", "yellow"),
    ],
    ids=["passes", "fails", "skips", "gained", "edited", "unreadable"],
)
def test_page_gate_badge_and_json_agree(evalcard, build, project, config, ran, now, heading, state, colour):
    write(project / "evalcard.toml", config)
    write(project / "matrix/all.yaml", ran)
    evalcard("accept", "matrix")
    write(project / "matrix/all.yaml", now or ran)
    gate = evalcard("gate", "--json").json()
    assert (gate["approved"], gate["runs"][0]["state"]) == (heading.startswith("Accepted"), state)
    if config and isinstance(now, str):
        assert evalcard("build").status == 1
        return
    site = build()
    assert heading in site.words(PAGE)
    assert state.capitalize() in site.words(PAGE)
    assert json.loads(site.raw("badge.json"))["color"] == colour


def test_a_trimmed_matrix_is_accepted_by_the_note_that_every_output_gives(accept, evalcard, build, project):
    accept(*(check(f"s{n}") for n in range(6)), *FOUR, options=["--at", "2026-03-01"])
    said = accept(*FOUR, options=["--at", "2026-03-02"]).stdout
    note = said.partition("add to evalcard.toml:")[2]
    assert note in evalcard("gate").stdout
    words = build().words(PAGE)
    assert "Only 4 scenarios were scored, where 10 is usual" in words
    assert " ".join(note.split()) in words
    write(project / "evalcard.toml", (project / "evalcard.toml").read_text() + note)
    site = build()
    assert (evalcard("gate").status, "Accepted: 4 of 4 passed" in site.words(PAGE)) == (0, True)
    assert json.loads(site.raw("badge.json"))["color"] == "brightgreen"


def test_a_run_cannot_name_a_matrix_outside_the_project(evalcard, given, tmp_path_factory):
    outside = write(tmp_path_factory.mktemp("outside") / "all.yaml", [check("private")])
    given(run(all_must_pass=True, params={"matrix": str(outside)}))
    assert evalcard("gate").status == 0
