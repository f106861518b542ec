"""What must hold on every kind of page. open_tab also fails on console errors and outside requests."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.browser.sites import DESKTOP, PHONE

FINDINGS = """async () => {
    // With preload, axe fetches the stylesheet, which the page's policy forbids.
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    return violations
        .map(({ id, nodes }) => `${id} ×${nodes.length}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}"""
OPEN_DETAILS = "document.querySelectorAll('details').forEach(details => details.open = true)"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
CUT_OFF_TABLES = """[...document.querySelectorAll(".scroll:has(.data)")]
    .filter(box => box.scrollWidth > box.clientWidth).map(box => box.ariaLabel)"""
UNREADABLE_CELLS = """[...document.querySelectorAll(".data td, .grid tbody th")]
    .filter(cell => cell.textContent && (!cell.checkVisibility() || cell.scrollWidth > cell.clientWidth + 1))
    .map(cell => cell.textContent)"""
BACKGROUND = "[document.documentElement, document.body].map(each => getComputedStyle(each).backgroundColor)"
CONTENT = """() => ({
    text: [...document.querySelectorAll("main :is(h1, h2, h3, p, li, dd, td)")]
        .filter(element => element.checkVisibility() && !element.closest(".stale"))
        .map(element => element.innerText).filter(Boolean),
    values: document.querySelectorAll(".values td").length,
})"""


def test_nothing_scrolls_sideways_on_a_phone(open_tab, site):
    tab = open_tab(site, viewport=PHONE)
    too_wide = {}
    for name in site.sample:
        tab.goto(site.url + name)
        tab.evaluate(OPEN_DETAILS)
        if pixels := tab.evaluate(OVERFLOW):
            too_wide[name] = pixels
    assert too_wide == {}


def test_no_table_of_the_example_is_cut_off_on_a_desktop(open_tab, example):
    tab = open_tab(example, viewport=DESKTOP)
    cut_off = []
    for name in example.sample_with(".data"):
        tab.goto(example.url + name)
        cut_off += [f"{name}: {title}" for title in tab.evaluate(CUT_OFF_TABLES)]
    assert cut_off == []


def test_a_phone_loses_no_column_and_cuts_no_name(open_tab, example):
    tab = open_tab(example, viewport=PHONE)
    for name in ("incidents/history.html", "incidents/cost.html", "assistant/index.html"):
        tab.goto(f"{example.url}suites/{name}")
        assert tab.evaluate(CUT_OFF_TABLES) == [], name
        assert tab.evaluate(UNREADABLE_CELLS) == [], name


def test_an_overview_takes_two_screens(open_tab, example):
    tab = open_tab(example, viewport=DESKTOP)
    for name in ("index.html", "suites/assistant/index.html", "suites/incidents/index.html"):
        tab.goto(example.url + name)
        assert tab.evaluate("document.documentElement.scrollHeight") <= 2 * DESKTOP["height"], name


def test_a_linked_mark_keeps_the_colour_of_its_status(open_tab, example):
    tab = open_tab(example)
    tab.goto(example.url + "suites/incidents/scenarios/db-pool-exhausted.html")
    expect(tab.locator(".strip a.fail")).to_have_css("color", "rgb(255, 255, 255)")


# Some findings show only where tables scroll, so one colour scheme is checked at each width.
@pytest.mark.parametrize(("scheme", "viewport"), [("light", DESKTOP), ("dark", PHONE)], ids=["light", "dark"])
def test_axe_finds_nothing(open_tab, site, scheme, viewport):
    tab = open_tab(site, color_scheme=scheme, viewport=viewport)
    findings = []
    for name in site.sample:
        tab.goto(site.url + name)
        tab.evaluate(AXE_SCRIPT)
        findings += [f"{name}: {finding}" for finding in tab.evaluate(FINDINGS)]
    assert not findings, "\n".join(findings)


def test_the_colours_follow_the_readers_scheme(open_tab, example):
    tab = open_tab(example, color_scheme="light")
    tab.goto(example.url + "index.html")
    light = tab.evaluate(BACKGROUND)
    tab.emulate_media(color_scheme="dark")
    assert tab.evaluate(BACKGROUND) != light


def test_pages_are_whole_without_javascript(open_tab, site):
    scripted, plain = open_tab(site), open_tab(site, java_script_enabled=False)
    for name in site.sample:
        scripted.goto(site.url + name)
        plain.goto(site.url + name)
        content = plain.evaluate(CONTENT)
        assert content["text"], name
        # Choosing two runs is the one thing that takes script, and its page says so.
        assert ".picker-page" in site.pages[name].styles or content == scripted.evaluate(CONTENT), name
        assert plain.locator("input:visible, button:visible").count() == 0, f"{name} has a dead control"


def test_pages_are_the_same_from_disk_as_under_a_sub_path(open_tab, site):
    tab = open_tab(site, color_scheme="dark")

    def look(url):
        tab.goto(url)
        return (
            tab.evaluate(CONTENT),
            tab.evaluate(BACKGROUND),
            tab.locator("input:visible, th button").count(),
        )

    for name in site.sample:
        assert look((site.folder / name).as_uri()) == look(site.url + name), name
