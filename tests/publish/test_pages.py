"""The root, the overview, History and About."""

import json

import pytest

from evalcard.stats.falls.limits import BASELINE
from tests.health.nights import BROKEN, DOWN, GOOD, nights, note
from tests.publish.suites import LAST, absent, built, lately
from tests.support import run, scenarios, trials, write


def tonight(*groups, **fields):
    return [run(*groups, night=LAST, **fields)]


def roster(night, *names):
    return run(scenarios("p " * 10), *(trials(name, "p") for name in names), night=LAST - 4 + night)


def topics(night):
    """Billing collapses on the last night, with a new prompt."""
    billing = scenarios(("f " if night == LAST else "p ") * 8, labels={"topic": "billing & tax"})
    others = [trial for n in range(24) for trial in trials(f"o{n}", "p", labels={"topic": f"t{n % 5}"})]
    return run(billing, others, night=night, params={"prompt": "v2" if night == LAST else "v1"})


def judged(night, metric):
    drop = 0.3 * (night == LAST)
    rows = [
        {"scenario": f"q{n}", "outcome": "measured", "metrics": {metric: 0.8 + (n * night % 5) / 100 - drop}}
        for n in range(20)
    ]
    return run(rows, night=night)


TEN_NIGHTS = range(LAST - 9, LAST + 1)
SUITES = {
    "passing": tonight(scenarios("p p p f")),
    "failing": tonight(scenarios("p f")),
    "down": tonight(scenarios("e e")),
    "partial": tonight(complete=False),
    "voteless": tonight(scenarios("f", gated=False)),
    "probes": tonight(evidence=False),
    "totals": tonight(totals={"passed": 9, "scored": 10}),
    "empty": tonight(trials=[]),
    "outage": lately("p p", "e e"),
    "roster": [roster(1, "old", "shy"), roster(2, "shy"), roster(3, "shy"), roster(4, "new")],
    "rivals": [*tonight(scenarios("p")), *tonight(scenarios("f"), candidate="b")],
    "must": tonight(scenarios("p p p f")),
    "streak": [*nights("f", "f", start=LAST - 2), *tonight(complete=False)],
    "topics": list(map(topics, TEN_NIGHTS)),
    "scores": [judged(night, "faithfulness") for night in TEN_NIGHTS],
    "undirected": [judged(night, "length") for night in TEN_NIGHTS],
    "order": lately(*["p " * 20 + "f " * 8] * 12, "p " * 19 + "f " * 9),
    "last-year": [*nights(GOOD, GOOD, GOOD, BROKEN, start=-80), *tonight(scenarios(BROKEN))],
    "stopped-1": nights(*[GOOD] * 6, start=LAST - 10),
    "stopped-2": nights(*[GOOD] * 6, start=LAST - 10),
    "void": lately(GOOD, GOOD, GOOD, BROKEN),
    "headless": lately(GOOD),
    "misses": lately(*["p " * 8] * 2, "e " * 8),
    "switch": [*nights(GOOD, GOOD, GOOD, start=LAST - 3), *lately(BROKEN, candidate="b")],
    "handover": [*nights(GOOD, GOOD, GOOD, BROKEN, start=LAST - 4), *lately(DOWN, candidate="b")],
    "aside": [*lately(GOOD, GOOD, GOOD, BROKEN, candidate="b"), *lately(GOOD)],
    "traced": tonight(candidate="x; rm y", commit="abcdef123456", url="https://example.com/job/1"),
    "renamed": [
        run(trials("old", "pp", version="v1"), night=LAST - 1),
        *tonight(trials("new", "pf", version="v2")),
    ],
}
SWITCH = 'candidate = ["a", { name = "b", from = 2026-03-20 }]'
CONFIG = f"""
repository = "https://example.com/a/b"
[metrics.faithfulness]
better = "higher"
[suites]
must = {{ must_pass = ["s*", "absent"] }}
headless = {{ candidate = "nobody" }}
misses = {{ errors = "fail" }}
switch = {{ {SWITCH} }}
handover = {{ {SWITCH} }}
aside = {{ candidate = "a" }}
traced = {{ reproduce = "eval --model {{candidate}}" }}
renamed = {{ aliases = {{ old = "new" }} }}
passing = {{ intro = "intro.md", fail_under = 0.72 }}
{note(void="2026-03-20", suite="void", text="Wrong key.")}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    write(folder / "intro.md", "# Scope\n**Ours** <script>x</script> ![i](https://example.com/i.png)")
    return built(folder, SUITES, CONFIG)


@pytest.mark.parametrize(
    ("suite", "colour", "said"),
    [
        ("passing", "brightgreen", ["3 of 4 scenarios pass ✓ Healthy It meets the 72% gate"]),
        ("failing", "red", ["1 of 2 scenarios pass ✕ Failing", "the gate needs 70%"]),
        ("down", "lightgrey", ["No result: the run hit an outage", "Every scenario errored"]),
        ("partial", "yellow", ["Partial run: 1 of 1", "Incomplete", "The run did not finish"]),
        ("voteless", "blue", ["No gate applies"]),
        ("probes", "lightgrey", ["No result yet", "marked as a probe"]),
        ("totals", "brightgreen", ["9 of 10 scenarios pass"]),
        ("empty", "lightgrey", ["No result: nothing was scored"]),
        ("outage", "lightgrey", ["In the last scored run, on 19 Mar 2026, 2 of 2 scenarios passed"]),
        ("rivals", "red", ["1 of 2 candidates is broken ✕ Failing", "b: 0 of 1 scenario passed"]),
        (
            "must",
            "red",
            ["s4 must pass and did not", "“absent” must pass, but the run holds no such scenario"],
        ),
        ("streak", "red", ["The last full run, on 19 Mar 2026, was under the gate"]),
        (
            "topics",
            "red",
            ["billing & tax fell from 100% to 0% ✕ Regressed Since 20 Mar 2026", "prompt v1 → v2"],
        ),
        ("last-year", "red", ["1 scenario broke ✕ Regressed Since 13 Dec 2025"]),
        ("stopped-1", "yellow", ["No run since 15 Mar 2026 ~ Stale"]),
        ("void", "brightgreen", ["A newer run, of 20 Mar 2026, 02:00, is void and left out: Wrong key."]),
        ("headless", "lightgrey", ["No run of nobody counts"]),
        ("misses", "yellow", ["No result: the run hit an outage", "errors count as misses"]),
        ("switch", "red", ["1 scenario broke ✕ Regressed", "Broke: s1. Changed with it: candidate a → b."]),
        ("handover", "red", ["1 scenario broke ✕ Regressed Since 19 Mar 2026.", "the run hit an outage"]),
        ("aside", "brightgreen", ["Healthy", "b: 1 scenario broke. Since 20 Mar 2026."]),
    ],
)
def test_the_overview_and_badge_state_the_result(site, suite, colour, said):
    assert absent(site.words(f"suites/{suite}/index.html"), *said) == []
    assert json.loads(site.raw(f"suites/{suite}/badge.json"))["color"] == colour


def test_no_overview_has_an_empty_tile_jargon_or_configuration_advice(site):
    for suite in SUITES:
        name = f"suites/{suite}/index.html"
        assert '<dd class="value">—' not in site.raw(name), suite
        found = [
            word for word in ("gated", "p95", "pass^k", "[[notes]]", "[metrics") if word in site.words(name)
        ]
        assert found == [], suite


def test_the_advice_that_an_overview_points_to_is_on_about(site):
    for suite, advice in (("stopped-1", "retire = true"), ("undirected", "under [metrics.length]")):
        assert "about.html#upkeep" in site.raw(f"suites/{suite}/index.html")
        assert advice in site.words(f"suites/{suite}/about.html")


def test_the_root_leads_with_what_broke_and_names_the_stale_together(site):
    words = site.words()
    assert not absent(
        words,
        "suites are broken ✕ Regressed",
        "Stopped running while other suites kept running: stopped-1, stopped-2.",
        "In aside, b: 1 scenario broke.",
    )
    table = words.partition("Suites, worst first")[2]
    places = [
        table.index(f" {suite} ")
        for suite in ("last-year", "topics", "failing", "down", "stopped-1", "passing")
    ]
    assert places == sorted(places)


def test_an_outage_is_never_drawn_as_zero(site):
    assert "<td>20 Mar 2026<td>—<td>no result" in site.raw("suites/outage/history.html")


def test_missing_and_retired_scenarios_are_named(site):
    assert "shy · Missing" in site.words("suites/roster/index.html")
    assert "Retired old" in site.words("suites/roster/scenarios.html")


def test_tonights_miss_comes_before_old_failures(site):
    table = site.words("suites/order/index.html").partition("The 6 worst of 28 scenarios")[2]
    assert table.index("s20 ") < table.index("s21 ")


def test_a_slice_links_to_its_scenarios(site):
    assert "billing & tax Worse since 20 Mar 2026 8 0%" in site.words("suites/topics/index.html")
    assert "topics/scenarios.html?label=topic%3Dbilling%20%26%20tax" in site.raw("suites/topics/index.html")


def test_history_lists_incidents_marks_params_and_draws_every_slice(site):
    assert not absent(
        site.words("suites/topics/history.html"),
        "1 incident What happened Now Trials passed From billing & tax fell from 100% to 0%",
        "Changes to the setup 20 Mar 2026: prompt v1 → v2",
        "━ billing & tax ━ t0 ━ t1 ━ t2 ━ t3 ••• t4",
    )
    assert ">◆</text>" in site.raw("suites/topics/history.html")


def test_a_suite_with_no_pass_rule_is_shown_by_its_scores(site):
    overview = site.words("suites/scores/index.html")
    assert not absent(
        overview, "faithfulness fell from", "faithfulness averages 0.5", "Scenario faithfulness q0 0.5"
    )
    assert "Pass rate" not in overview
    assert "faithfulness averages 0.5" in site.words()
    assert "Change faithfulness 20 Mar 2026" in site.words("suites/scores/history.html")


def test_a_run_links_its_commit_and_quotes_its_command(site):
    page = "suites/traced/runs/*/*.html"
    assert 'href="https://example.com/a/b/commit/abcdef123456"' in site.raw(page)
    assert 'href="https://example.com/job/1"' in site.raw(page)
    assert "eval --model 'x; rm y'" in site.words(page)


def test_a_scenario_page_spans_a_rename_and_dates_each_version(site):
    page = site.words("suites/renamed/scenarios/*.html")
    assert not absent(
        page,
        "its runs under the name old",
        "3 of 4 in the last 2 runs",
        "last changed on 20 Mar 2026",
        "#2 ✕ Fail",
    )


def test_about_names_the_fields_that_would_fill_what_is_left_out(site):
    fields = ("intro", "confidence", "latency_ms", "cost_usd", "labels", "params")
    assert not absent(site.raw("suites/failing/about.html"), *(f"<code>{field}</code>" for field in fields))
    assert "<code>labels</code>" not in site.raw("suites/topics/about.html")
    assert "Calibration" not in site.words("suites/failing/index.html")


def test_about_renders_the_intro_without_raw_html_and_lists_rules_and_files(site):
    page = site.raw("suites/passing/about.html")
    said = (
        "<h3>Scope</h3>",
        "<strong>Ours</strong> &lt;script&gt;",
        "at least 72% of",
        f"the {BASELINE} before them",
    )
    assert not absent(page, *said, "001.json")
    assert "<img" not in page
    assert str(site.folder.parent) not in page


@pytest.mark.parametrize("suites", [["one"], ["one", "two"]])
def test_the_front_page_names_skipped_files_and_points_to_idle_notes(tmp_path, suites):
    write(tmp_path / "data/runs/odd.json", {"colour": "blue"})
    own = built(tmp_path, dict.fromkeys(suites, tonight()), note(void="typo"))
    assert not absent(
        own.words(), "1 file was skipped:", "odd.json", "A note or setting from the team has no effect"
    )
    assert not absent(
        own.words("suites/one/about.html"), "1 file skipped", "voids “typo”, which matches no run's id"
    )
