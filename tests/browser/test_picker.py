"""Choosing any two runs."""

import pytest
from playwright.sync_api import expect

from tests.support import run, scenarios, trials, write, write_runs

ODD = "<img src=x onerror=alert(1)> 日本語"
PICKER = "suites/demo/two-runs.html"


@pytest.fixture(scope="module")
def picking(publish, tmp_path_factory):
    def rows(outcomes, word, many, version):
        odd = trials(
            ODD, many, input="Which?", output=f"It is {word}. {ODD}", score=0.3 if many == "f" else 0.9
        )
        crowd = (trial for n in range(30) for trial in trials(f"many-{n}", many))
        return [
            *scenarios(outcomes),
            *odd,
            *crowd,
            *trials("__proto__", "p", version=version),
            *trials(word, "p"),
        ]

    folder = tmp_path_factory.mktemp("picking")
    write_runs(
        folder / "data/runs",
        run(rows("p f p e pppp pppf", "red", "p", "1"), id="one", params={"prompt": "terse"}),
        run(rows("f p e p pppf pppp", "blue", "f", "2"), id="two", night=2, params={"prompt": "chatty"}),
        run(rows("f p e p pppf pppp", "blue", "f", "2"), id="three", night=3),
        run(rows("p p p p p p", "green", "p", "2"), id="one", candidate="b"),
    )
    return publish("picking", write(folder / "evalcard.toml", '[defaults]\npublish = "text"'))


@pytest.mark.parametrize("is_served", [True, False])
def test_a_run_page_leads_to_the_same_differences_and_only_two_runs_load(open_tab, picking, is_served):
    tab, loaded = open_tab(picking), []
    tab.on("request", lambda request: loaded.append(request.url.partition("/runs/")[2]))
    tab.goto((picking.url if is_served else f"{picking.folder.as_uri()}/") + "suites/demo/runs/a/two.html")
    kinds = [each for each in tab.locator("#differences dt").all_inner_texts() if each.endswith(")")]
    tab.get_by_role("link", name="Compare with another run").click()
    expect(tab.locator(".picked h2")).to_have_text(
        ["Settings that differ", *kinds, "score: 0.9 → 0.3", "Is it more than luck?"]
    )
    assert len(kinds) == 9
    assert sorted(name for name in loaded if name.endswith(".js")) == ["a/one.js", "a/two.js", "index.js"]
    tab.get_by_label("After: run").select_option("one")
    expect(tab.locator("#outcome")).to_contain_text("No result differs")


def test_the_choice_survives_reload_and_back(open_tab, picking):
    tab = open_tab(picking)
    tab.goto(picking.url + PICKER)
    expect(tab.locator("#outcome")).to_contain_text("No result differs")
    tab.get_by_label("After: candidate").select_option("b")
    expect(tab.locator(".picked")).to_contain_text("Started passing (32)")
    assert tab.url.endswith("?a=a/two&b=b")
    tab.reload()
    expect(tab.locator(".picked")).to_contain_text("Started passing (32)")
    expect(tab.locator(".picked pre")).to_have_text("evalcard compare --suite demo -- a@two b@one")
    tab.go_back()
    expect(tab.locator("#outcome")).to_contain_text("No result differs")
    expect(tab.get_by_label("After: candidate")).to_have_value("a")


def test_a_scenario_opens_on_both_answers_as_text_and_more_is_a_link(open_tab, picking):
    tab = open_tab(picking)
    tab.goto(f"{picking.url}{PICKER}?a=b&b=a")
    stopped = tab.locator(".picked section", has_text="Stopped passing")
    expect(stopped.locator("details")).to_have_count(25)
    stopped.get_by_role("link", name="And 7 more").click()
    expect(stopped.locator("details")).to_have_count(32)
    stopped.get_by_text(ODD).click()
    expect(stopped.locator("del, ins")).to_have_text(["green", "blue"])
    expect(stopped.locator("div > .said").last).to_have_text(f"It is blue. {ODD}")
    stopped.get_by_role("link", name="The scenario's page").click()
    expect(tab.locator("h1")).to_have_text(ODD)


def test_a_link_to_a_run_that_is_gone_says_so(open_tab, picking):
    tab = open_tab(picking)
    tab.goto(f"{picking.url}{PICKER}?a=a/pruned&b=b")
    expect(tab.locator("#outcome")).to_contain_text("not on the site")


def test_without_script_it_names_the_command(open_tab, picking):
    tab = open_tab(picking, java_script_enabled=False)
    tab.goto(picking.url + PICKER)
    assert "evalcard compare A@RUN B@RUN" in tab.locator("main").inner_text()
