"""Pages and reports of a suite that has metrics of whole runs."""

import re

from tests.support import figures, run, scenarios

HIGHER = 'metrics.f1.better = "higher"\n'
TWELVE = {f"m{n:02}": n / 100 for n in range(11)} | {"f1": 0.9}


def test_a_suite_of_only_metrics_shows_them_and_no_empty_counts(build):
    site = build(figures(1, metrics=TWELVE), figures(2, metrics=TWELVE | {"f1": 0.89}), config=HIGHER)
    assert "f1 is 0.89 ✓ Healthy" in site.words()
    assert "12 metrics of the whole run" in site.words()
    assert "Overview History About" in site.words()
    assert "f1 0.9 0.89" in site.words("suites/demo/runs/a/2026-03-02*.html")
    assert len(re.findall(r"\w+ is [\d.]+, from", site.raw("suites/demo/history.md"))) == 12
    for name in site.files():
        if name.endswith((".html", ".md", ".xml", ".txt", ".json")):
            assert not re.search(r"\b0(/| of )0\b|\b0 scenarios|No result|Outage", site.words(name)), name


def test_a_runs_own_figure_and_the_trials_mean_get_a_chart_each(build):
    runs = (run(scenarios("p f", metrics={"f1": 0.2}), night=n, metrics={"f1": 0.9}) for n in (1, 2))
    words = build(*runs).words("suites/demo/history.html")
    assert "f1 averages 0.2, from 0.2" in words
    assert "f1 is 0.9, from 0.9" in words


def test_candidates_are_compared_with_no_claim_of_a_test(build, evalcard):
    a, b = {"f1": 0.7, "size": 1}, {"f1": 0.8, "size": 2}
    site = build(figures(metrics=a), figures(candidate="b", metrics=b), config=HIGHER)
    assert "b is ahead of the baseline" in site.words("suites/demo/compare.html")
    assert evalcard("compare", "b", "a").stdout.splitlines() == [
        "Behind: a against b on demo",
        "f1: 0.8 -> 0.7 for the whole run; behind, not tested for significance",
        "size: 2 -> 1 for the whole run; not judged: set `better` under [metrics]",
    ]
    found = evalcard("compare", "a", "b", "--json").json()
    assert (found["winner"], found["metrics"][0]["after"], found["metrics"][0]["p"]) == (None, 0.8, None)


def test_a_metrics_name_stays_text(build, evalcard):
    name = "<img src=x>|f1"
    site = build(
        *(figures(n, candidate=c, metrics={name: 0.9 - 0.5 * (n > 8)}) for n in range(1, 10) for c in "ab")
    )
    assert [
        path for path, text in site.files().items() if b"<img" in text and path.endswith(("ml", "svg"))
    ] == []
    assert name not in evalcard("diff").stdout
