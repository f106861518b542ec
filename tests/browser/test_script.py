"""What the one script adds: the stale banner, filtering, sorting and tooltips."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.awkward import GOES_STALE, MAX_AGE_HOURS
from tests.browser.sites import DESKTOP, PHONE
from tests.support import at, run, write, write_runs

MINUTE = timedelta(minutes=1)
OVERVIEW, HISTORY = "suites/incidents/index.html", "suites/incidents/history.html"


def point_at(mark):
    mark.scroll_into_view_if_needed()
    # Scrolling moves the tooltip, and its event comes with the next frame.
    mark.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    mark.hover(force=True)


@pytest.mark.parametrize("is_late", [False, True])
def test_the_stale_banner_appears_only_past_the_limit(open_tab, one_suite, is_late):
    tab = open_tab(one_suite, timezone_id="Pacific/Kiritimati")
    tab.clock.set_fixed_time(GOES_STALE + (MINUTE if is_late else -MINUTE))
    tab.goto(one_suite.url + "index.html")
    banners = tab.locator(".stale:visible").all_inner_texts()
    assert [f"{MAX_AGE_HOURS} hours old" in banner for banner in banners] == ([True] if is_late else [])


def test_a_page_left_open_goes_stale(open_tab, one_suite):
    tab = open_tab(one_suite)
    tab.clock.install(time=GOES_STALE - 60 * MINUTE)
    tab.goto(one_suite.url + "index.html")
    expect(tab.locator(".stale")).to_be_hidden()
    tab.clock.fast_forward("02:00:00")
    expect(tab.locator(".stale")).to_be_visible()


def test_a_site_with_no_limit_never_goes_stale(open_tab, example):
    tab = open_tab(example)
    tab.clock.set_fixed_time("2099-01-01T00:00:00Z")
    tab.goto(example.url + OVERVIEW)
    expect(tab.locator("h1")).to_be_visible()
    expect(tab.locator(".stale:visible")).to_have_count(0)


def test_several_stale_suites_make_one_short_banner_and_none_stays_green(open_tab, publish, tmp_path):
    write_runs(tmp_path / "data/runs", *(run(suite=f"suite-{n}") for n in range(5)))
    site = publish("stale", write(tmp_path / "evalcard.toml", "max_age_hours = 36"))
    tab = open_tab(site)
    tab.clock.set_fixed_time(at(2))
    tab.goto(site.url + "index.html")
    green = tab.locator("h1 + p .pill").evaluate("pill => getComputedStyle(pill).color")
    tab.clock.set_fixed_time(at(9))
    tab.reload()
    [banner] = tab.locator(".stale:visible").all_inner_texts()
    assert banner.count("8 days old") == 3
    assert "5 are stale in all" in banner
    assert green not in tab.locator(".pill").evaluate_all(
        "all => all.map(pill => getComputedStyle(pill).color)"
    )


def test_a_stale_candidate_does_not_stay_green_in_the_list_of_candidates(open_tab, publish, tmp_path):
    write_runs(tmp_path / "data/runs", run(candidate="a"), run(candidate="b"))
    site = publish("stale-candidates", write(tmp_path / "evalcard.toml", "max_age_hours = 36"))
    tab = open_tab(site)
    tab.clock.set_fixed_time(at(9))
    tab.goto(site.url + "suites/demo/index.html")
    expect(tab.locator("tr.is-stale .pill.pass")).to_have_count(2)


def test_the_filter_keeps_the_rows_that_hold_every_word(open_tab, example):
    tab = open_tab(example)
    tab.goto(example.url + HISTORY)
    card = tab.locator("#runs")
    search, rows = card.get_by_role("searchbox"), card.locator("tbody tr:visible")
    everything = rows.count()
    search.fill("ATLAS-1 incomplete")
    expect(rows).to_contain_text(["26 Nov"])
    expect(card.locator("output")).to_have_text(f"1 of {everything}")
    search.fill("")
    expect(rows).to_have_count(everything)


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_heading_sorts_names_one_way_and_then_the_other(open_tab, example, viewport):
    tab = open_tab(example, viewport=viewport)
    tab.goto(example.url + "suites/incidents/scenarios.html")
    table = tab.locator("#scenarios table")
    heading, names = table.locator("th.name"), table.locator("td.name a")
    ordered = sorted(names.all_inner_texts())
    assert names.all_inner_texts() != ordered
    for direction, expected in (("ascending", ordered), ("descending", ordered[::-1])):
        heading.get_by_role("button").click()
        expect(heading).to_have_attribute("aria-sort", direction)
        assert names.all_inner_texts() == expected


def test_numbers_sort_by_value_with_the_unknown_last_either_way(open_tab, example):
    tab = open_tab(example)
    tab.goto(example.url + HISTORY)
    table = tab.locator("#runs table")
    column = table.locator("th").all_inner_texts().index("Cost") + 1
    for descending in (False, True):
        table.get_by_role("button", name=re.compile("^Cost")).click()
        *known, outage = table.locator(f"td:nth-child({column})").all_inner_texts()
        costs = [float(text.split("$")[1].split()[0]) for text in known]
        assert len(set(costs)) > 5
        assert costs == sorted(costs, reverse=descending)
        assert "$" not in outage


@pytest.mark.parametrize("has_script", [True, False])
def test_the_keyboard_gets_past_a_grid(open_tab, example, has_script):
    tab = open_tab(example, java_script_enabled=has_script)
    tab.goto(example.url + HISTORY)
    if has_script:
        tab.locator("#grid .scroll").focus()
        tab.keyboard.press("ArrowDown")
        tab.keyboard.press("ArrowDown")
        expect(tab.locator(".grid tbody a").nth(1)).to_be_focused()
    else:
        tab.get_by_role("link", name="Skip the grid").press("Enter")
    tab.keyboard.press("Tab")
    expect(tab.locator("#grid ~ * :focus")).to_have_count(1)
