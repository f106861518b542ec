"""The pages of a run, of a scenario and of candidates side by side."""

import re

import pytest

from tests.support import run, scenarios, trials

TEXT = '[defaults]\npublish = "text"\n'
COMPARE = "suites/demo/compare.html"
SCENARIO = "suites/demo/scenarios/x.html"


def run_page(day):
    return f"suites/demo/runs/a/2026-03-{day:02}*.html"


def history(outcomes):
    """Of scenario x, a word a night, among twenty that pass."""
    nights = enumerate(outcomes.split(), start=1)
    return [run(scenarios("p " * 20), trials("x", word.strip("-")), night=n) for n, word in nights]


def test_a_run_lists_all_that_differs_from_the_run_it_is_held_against(build):
    site = build(
        run(scenarios("p f p e pppp"), trials("old", "p"), trials("edited", "p", version="1")),
        run(scenarios("e e"), night=2),
        run(scenarios("f p e p pppf"), trials("new", "p"), trials("edited", "p", version="2"), night=3),
    )
    assert (
        "Compared with the run of 1 Mar 2026, 02:00. Stopped passing (1) s1 (1/1 → 0/1) Started passing (1) s2 "
        "Passed less often (1) s5 No longer scored (1) s3 Scored again (1) s4 New version (1) edited "
        "Added (1) new Removed (1) old"
    ) in site.words(run_page(3))
    steps = [
        re.findall(r'a/2026-03-0(\d)[^"]*">(← Previous|Next →)', site.raw(run_page(n))) for n in (1, 2, 3)
    ]
    assert steps == [[("2", "Next →")], [("1", "← Previous"), ("3", "Next →")], [("2", "← Previous")]]


def test_long_lists_are_cut_with_a_link_and_long_answers_keep_a_page_small(build):
    def night(number, outcome):
        return run(scenarios(f"{outcome} " * 300, input="問" * 4000, output="答" * 4000), night=number)

    page = build(night(1, "p"), night(2, "f"), config=TEXT).raw(run_page(2))
    assert re.search(r'two-runs.html\?a=a/2026-03-01[^"]*b=a/2026-03-02[^"]*">100 more</a>', page)
    assert len(page.encode()) < 500_000


@pytest.mark.parametrize(
    ("outcomes", "said"),
    [
        ("p " * 10 + "e " * 15, "since 11 Mar"),
        ("e " * 15, "no result in its last 15 runs"),
        ("p " * 25 + "f f", "since 26 Mar"),
        ("p f p f p p f p f f", "did not pass in its last 2 runs"),
        ("p " * 10 + "-", "Not in the latest run"),
        ("p " * 20 + "f " * 8 + "p", "✕ Degraded 1 of 1 trial passed"),
    ],
)
def test_a_scenario_in_trouble_is_not_green(build, outcomes, said):
    site = build(*history(outcomes))
    assert said in site.words(SCENARIO)
    assert not re.search('notice pass|summary"><span class="pill pass', site.raw(SCENARIO))


def test_a_steady_scenario_is_passing_and_links_its_labels(build):
    site = build(*history("p p"), run(trials("x", "p", labels={"topic": "tax & fees"}), night=3))
    assert "Passing: at least 90%" in site.words(SCENARIO)
    assert 'scenarios.html?label=topic%3Dtax%20%26%20fees">topic: tax &amp; fees' in site.raw(SCENARIO)


def test_a_scenario_with_one_trial_is_told_in_a_sentence(build):
    site = build(run(trials("x", "f", score=0.25, latency_ms=1500)))
    assert "passed on 1 Mar 2026, 02:00. Score 0.25. Latency 1.5 s." in site.words(SCENARIO)


def test_two_candidates_answers_are_together_and_all_are_on_a_page(build):
    theirs = [*trials("x", "p", output="It is warm."), *trials("x", "f", output="It is cold.")]
    site = build(
        run(trials("x", "pp", output="It is hot.")),
        run(theirs, candidate="b"),
        config=TEXT + 'candidate = "a"',
    )
    for page in (COMPARE, SCENARIO):
        assert re.search("(?s)<del>hot</del>.*<ins>cold</ins>", site.raw(page))
    assert "It is hot." in site.raw("suites/demo/compare.md")
    assert "It is warm." in site.words(SCENARIO)


def test_the_heading_names_a_baseline_that_wins(build):
    site = build(run(scenarios("p " * 9)), run(scenarios("f " * 9), candidate="b"), config='baseline = "a"')
    assert "a, the baseline, beats b" in site.words(COMPARE)


@pytest.mark.parametrize("errors", ["", 'errors = "fail"'])
def test_a_run_that_mostly_errored_is_best_at_nothing(build, errors):
    def priced(name, outcomes, cost):
        return run(scenarios(outcomes, cost_usd=cost / 1e5, latency_ms=cost * 100), candidate=name)

    runs = (
        priced("a", "p " * 30, 9),
        priced("b", "p " * 25 + "f " * 5, 5),
        priced("c", "p p p " + "e " * 27, 1),
    )
    words = build(*runs, config=errors).words(COMPARE)
    assert words.count("None is beaten on both") == 2
    assert "27 of 30 errored" in words
    assert "Left out for errors or partial runs: c." in words
    assert "$0.00 " not in words


def test_candidates_with_scores_alone_are_compared(build):
    def judged(name, score):
        rows = [{"scenario": f"s{n}", "outcome": "measured", "score": score, "cost_usd": 1} for n in range(8)]
        return run(rows, candidate=name)

    words = build(judged("a", 0.5), judged("b", 0.8), config='baseline = "a"').words(COMPARE)
    for said in ("b beats the baseline", "score b ✓ Better 0.5 0.8", "s0 0.5 → 0.8"):
        assert said in words
    assert "Best for" not in words
