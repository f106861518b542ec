"""Charts as the build draws them, and as Vega draws them again."""

import gzip
import re

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.browser.sites import DESKTOP, PHONE
from tests.browser.test_pages import FINDINGS, OPEN_DETAILS
from tests.support import run, scenarios, write, write_runs

COST = "suites/incidents/cost.html"
KINDS = [COST, "suites/incidents/calibration.html", "suites/triage/compare.html", "pages/tries.html"]
MISPLACED_TEXT = """() => [...document.querySelectorAll(".chart")].flatMap(chart => {
    const card = chart.closest(".card").getBoundingClientRect();
    const shown = [...chart.querySelectorAll("text:not([opacity='0'], [stroke])")].filter(text => text.textContent);
    const texts = shown.map(text => [text.textContent, text.getBoundingClientRect()]);
    const overlap = (a, b) => a !== b && a.left < b.right - 1 && b.left < a.right - 1 && Math.abs(a.top - b.top) < 9;
    const isOut = (box) => box.left < card.left || box.right > card.right || box.height < 11;
    return texts.filter(([, box]) => isOut(box) || texts.some(([, b]) => overlap(box, b))).map(([text]) => text);
})"""
at_both_widths = pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])


@pytest.fixture(scope="module")
def long(publish, tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    nights = (run(scenarios("f f" if night == 300 else "p p"), night=night) for night in range(1, 516))
    write(folder / "data/runs/all.json", list(nights))
    write_runs(folder / "data/runs", run(night=514, candidate="b"), run(night=515, candidate="b"))
    return publish("long", write(folder / "evalcard.toml", 'candidate = "a"'))


def live_cards(tab):
    for card in tab.locator(".has-chart").all():
        card.locator(".chart").scroll_into_view_if_needed()
        expect(card.locator(".chart.is-live svg")).to_be_visible(timeout=30_000)
        yield card


def dates(card):
    return card.locator(".role-axis-label").first.locator("text:not([opacity='0'])")


def point_at(tab, card, across, down=0.5):
    box = card.locator(".chart").bounding_box()
    tab.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])


@at_both_widths
@pytest.mark.parametrize("has_script", [True, False])
def test_text_is_legible_and_in_its_place(open_tab, example, viewport, has_script):
    tab = open_tab(example, viewport=viewport, java_script_enabled=has_script)
    for name in KINDS[: None if has_script else -1]:
        tab.goto(example.url + name)
        for card in live_cards(tab) if has_script else ():
            drawing, box = (card.locator(each).first.bounding_box() for each in (".chart svg", ".chart"))
            assert drawing["width"] == pytest.approx(box["width"], abs=2), name
        assert tab.locator(".chart svg").count() == tab.locator(".chart").count() > 0
        assert tab.evaluate(MISPLACED_TEXT) == [], name


@at_both_widths
def test_pointing_reads_the_nearest_value_within_the_screen(open_tab, example, viewport):
    tab = open_tab(example, viewport=viewport)
    tab.goto((example.folder / COST).as_uri())
    tooltip, card = tab.locator(".tooltip"), next(live_cards(tab))
    point_at(tab, card, 0.92)
    expect(tooltip).to_have_text(re.compile(r"\d\d Dec 2026: .*\$\d"))
    box = tooltip.bounding_box()
    assert 0 <= box["x"] <= viewport["width"] - box["width"]
    card.locator("svg text", has_text="✎").hover()
    expect(tooltip).to_contain_text("16 Dec 2026: ")
    tab.mouse.move(0, 0)
    expect(tooltip).to_be_hidden()


def test_the_legend_picks_out_a_line_from_the_keyboard_too(open_tab, example):
    tab = open_tab(example, viewport=DESKTOP)
    tab.goto(example.url + COST)
    _, card = live_cards(tab)
    p95, p50 = (card.locator(f".mark-line path[stroke='var(--{ink})']") for ink in ("accent", "second"))
    button = card.get_by_role("button", name="p50")
    button.click()
    expect(p95).to_have_attribute("opacity", "0.15")
    expect(p50).to_have_attribute("opacity", "1")
    expect(button).to_have_attribute("aria-pressed", "true")
    point_at(tab, card, 0.5, 0.2)
    expect(tab.locator(".tooltip")).to_contain_text("p50")
    button.press("Enter")
    expect(p95).to_have_attribute("opacity", "1")


@at_both_widths
def test_a_long_history_zooms_by_button_and_by_dragging(open_tab, long, viewport):
    tab = open_tab(long, viewport=viewport)
    tab.goto(long.url + "suites/demo/history.html")
    card = next(live_cards(tab))
    whole = dates(card).all_text_contents()
    assert len(whole) >= 5
    card.get_by_role("button", name="30 days").click()
    expect(dates(card).last).to_have_text(re.compile(r"\d+ Jul"))
    expect(card.locator("svg text", has_text="▼")).to_have_count(0)
    card.get_by_role("button", name="All").click()
    expect(dates(card)).to_have_count(len(whole))
    assert sorted(dates(card).all_text_contents()) == sorted(whole)
    card.locator(".chart").scroll_into_view_if_needed()
    point_at(tab, card, 0.54)
    tab.mouse.down()
    point_at(tab, card, 0.64)
    tab.mouse.up()
    expect(dates(card).filter(has_text=re.compile(r"\d+ Dec")).first).to_be_visible()
    expect(card.get_by_role("button", name="All")).to_have_attribute("aria-pressed", "false")
    assert card.locator(".drag_brush_bg path").bounding_box()["width"] < 2


def test_a_chart_follows_the_window_s_width(open_tab, long):
    tab = open_tab(long, viewport=DESKTOP)
    tab.goto(long.url + "suites/demo/candidates/b/history.html")
    drawing = next(live_cards(tab)).locator(".chart svg")
    tab.set_viewport_size(PHONE)
    expect(drawing).to_have_attribute("width", re.compile(r"^3\d\d$"))


def test_live_charts_and_their_tables_are_accessible(open_tab, example):
    tab = open_tab(example, viewport=PHONE, color_scheme="dark")
    tab.goto(example.url + COST)
    assert len(list(live_cards(tab))) == 2
    tab.evaluate(OPEN_DETAILS)
    tab.evaluate(AXE_SCRIPT)
    assert tab.evaluate(FINDINGS) == []


def test_the_first_page_is_light_and_vega_comes_after_it_is_painted(open_tab, long):
    tab = open_tab(long, viewport=DESKTOP)
    tab.goto(long.url + "index.html")
    next(live_cards(tab))
    loads = tab.evaluate(
        "performance.getEntriesByType('resource').map(({ name, startTime }) => [name, startTime])"
    )
    [painted] = tab.evaluate("performance.getEntriesByName('first-paint').map(({ startTime }) => startTime)")
    early = [name.removeprefix(long.url).partition("?")[0] for name, start in loads if start < painted]
    assert sorted(early) == ["assets/script.js", "assets/style.css"]
    assert (
        sum(len(gzip.compress((long.folder / name).read_bytes())) for name in ["index.html", *early]) < 60_000
    )
