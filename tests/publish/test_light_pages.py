"""Long lists are cut or paged, and nothing is lost by it."""

import re

import pytest

from evalcard.publish.site import build as building
from tests.publish.suites import built
from tests.support import run, trials

RUNS, SCENARIOS = 230, 1200


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    wide = [trial for n in range(SCENARIOS) for trial in trials(f"q{n:04}", "pf"[n % 2])]
    suites = {"long": [run(night=1 + n / 20) for n in range(RUNS)], "wide": [run(wide, night=12)]}
    return built(tmp_path_factory.mktemp("light"), suites)


def linked(site, pattern, *names):
    return {link for name in names for link in re.findall(pattern, site.raw(name))}


def test_history_lists_the_latest_runs_and_the_months_list_all(site):
    table = site.raw("suites/long/history.html").partition('id="runs"')[2]
    assert table.count("/runs/a/") == 100
    months = linked(site, r"suites/long/history/[^\"]+", "suites/long/history.html")
    assert months == {"suites/long/history/2026-03.html", "suites/long/history/2026-03-2.html"}
    assert len(linked(site, r"runs/a/[^\"]+", *months)) == RUNS


def test_a_wide_suite_lists_its_worst_and_links_to_every_name(site):
    assert "The 300 worst of 1,200 scenarios" in site.words("suites/wide/scenarios.html")
    assert "The worst 500 of 1,200 are shown" in site.words("suites/wide/history/2026-03.html")
    pages = linked(site, r"suites/wide/scenarios-\d+.html", "suites/wide/scenarios.html")
    assert len(pages) == 2
    assert len(linked(site, r"scenarios/q\d+.html", *pages)) == SCENARIOS


def test_build_warns_of_a_site_near_the_limit_of_its_host(given, evalcard, monkeypatch, project):
    given(run())
    assert "1 GB" not in evalcard("build").stderr
    written = [
        path for path in (project / "site").rglob("*") if path.is_file() and path.name != ".evalcard-files"
    ]
    monkeypatch.setattr(building, "LARGE_SITE", sum(path.stat().st_size for path in written) - 1)
    result = evalcard("build")
    assert result.status == 0
    assert "GitHub Pages serves at most 1 GB" in result.stderr
