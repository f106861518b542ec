import pytest

from tests.publish.suites import LAST, absent, built, lately
from tests.support import at, run, scenarios, tally, trials

TEN = "p " * 10
USUAL = {"input_tokens": 1000, "output_tokens": 100, "cost_usd": 1}


def step(**last):
    return [*lately(*[TEN] * 6, each=USUAL)[:-1], *lately(TEN, each=USUAL | last)]


def path(name, outcome, tokens):
    return trials(name, outcome, input_tokens=tokens, output_tokens=0, latency_ms=3000, labels={"path": name})


def runaway():
    rows = [
        *trials("loop", "pppp", cost_usd=1),
        *trials("loop", "e", cost_usd=96),
        *trials("dear", "ppppp", cost_usd=20),
    ]
    return run(rows, night=LAST)


SUITES = {
    "tokens": step(input_tokens=3000, cost_usd=2.5),
    "price": step(cost_usd=2),
    "cache": [
        *lately(*[TEN] * 6, each=USUAL | {"cached_tokens": 800})[:-1],
        *lately(TEN, each=USUAL | {"cost_usd": 2}),
    ],
    "untold": [*lately(TEN, TEN, each={"cost_usd": 1})[:1], *lately("pp " * 10, each={"cost_usd": 3})],
    "trials": lately(TEN, "ppp " * 10, each=USUAL),
    "months": [
        run(scenarios(TEN, cost_usd=1), night=0),
        *lately(TEN, TEN, each={"cost_usd": 2}),
        run(trials("s1", "ppp", cost_usd=2), night=LAST + 0.1, confirms=at(LAST)),
        run(trials("s2", "p"), night=LAST + 0.2, confirms=at(LAST), usage={"cost_usd": 1}),
        run(scenarios("p", cost_usd=3), night=LAST - 1, candidate="b"),
        run(scenarios("p"), night=LAST, candidate="b"),
    ],
    "runaway": [runaway()],
    "paths": [run(path("full", "f", 900_000), path("recall", "p", 100_000), night=LAST, candidate="priced")],
    "partial": [
        run(scenarios(TEN, cost_usd=1, confidence=0.9), night=LAST - 1),
        run(scenarios("p", cost_usd=1, confidence=0.1), night=LAST, complete=False),
    ],
    "outage": [
        run(scenarios("p", input_tokens=10**6, output_tokens=0), night=LAST - 2, candidate="priced"),
        run(scenarios("p", input_tokens=10**6, output_tokens=0), night=LAST - 1, candidate="priced"),
        run(scenarios("e", input_tokens=0, output_tokens=0), night=LAST, candidate="priced"),
    ],
    "tallied": [
        run(tallies=[tally("bold", 0, 5, confidence=0.9), tally("shy", 5, 5, confidence=0.3)], night=LAST)
    ],
    # By trial it passes 90 of 100 at a confidence of 0.9. By scenario it passes 1 of 11.
    "weighed": [run(scenarios("f " * 10 + "p" * 90, confidence=0.9), night=LAST)],
}
CONFIG = "[suites.paths]\nlatency_budget_ms = 2000\n[prices.priced]\ninput = 1"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return built(tmp_path_factory.mktemp("cost"), SUITES, CONFIG)


@pytest.mark.parametrize(
    ("suite", "said"),
    [
        (
            "tokens",
            "$2.50 on 20 Mar 2026, on the same scenarios. What moved: tokens in per trial, 1.0k → 3.0k.",
        ),
        ("price", "$2.00 on 20 Mar 2026, on the same scenarios. What moved: the price of a token."),
        ("cache", "same scenarios. What moved: the share of tokens read from a cache, 80% → 0%."),
        (
            "untold",
            "trials, 10 → 20; the cost of a trial, $1.00 → $3.00, with no tokens on record to say why.",
        ),
        ("trials", "$30.00, against $10.00 on 19 Mar 2026 What moved: the number of trials, 10 → 30."),
    ],
)
def test_a_step_says_what_moved(site, suite, said):
    assert said in site.words(f"suites/{suite}/cost.html")


def test_totals_by_month_and_candidate_hold_reruns_and_own_up_to_gaps(site):
    assert not absent(
        site.words("suites/months/candidates/a/cost.html"),
        "By month: $57.00 in all",
        "March 2026 2 $47.00 $40.00 $7.00 February 2026 1 $10.00",
        "By candidate: ≥ $60.00 in all",
        "a $47.00 $57.00 b ≥ $3.00 ≥ $3.00",
    )


def test_a_runaway_trial_shows_in_its_scenarios_share(site):
    assert "loop 50% $100.00 $20.00 $96.00" in site.words("suites/runaway/cost.html")


def test_cost_is_split_by_path_and_latency_is_held_to_the_budget(site):
    said = (
        "Run cost ≈ $1.00",
        "Per passing trial ≈ $1.00",
        "full 1 1 900.0k 0 ≈ $0.90",
        "over the 2.0 s budget",
    )
    assert not absent(site.words("suites/paths/cost.html"), *said)


def test_a_partial_run_supplies_no_headline_without_a_warning(site):
    assert not absent(site.words("suites/partial/cost.html"), "Run cost $10.00", "of the last complete one")
    assert "Run cost $1.00 as reported of a partial run" in site.words("suites/partial/index.html")
    said = ("1 of these 2 runs is partial", "Brier score 0.01 on 19 Mar 2026")
    assert not absent(site.words("suites/partial/calibration.html"), *said)


def test_an_outage_does_not_cost_nothing(site):
    assert "Run cost ≈ $1.00" in site.words("suites/outage/cost.html")
    for name in ("cost.html", "cost.md", "index.html", "history.html"):
        assert "≈ $0.00" not in site.raw(f"suites/outage/{name}"), name
    assert "| 20 Mar 2026 | — |" in site.raw("suites/outage/cost.md")


def test_calibration_names_both_kinds_of_misplaced_confidence(site):
    page = site.words("suites/tallied/calibration.html")
    wrong, under = page.split("Underconfident")
    assert ("bold" in wrong, "shy" in wrong, "shy" in under) == (True, False, True)
    assert not absent(page, "States 60% confidence, passes 50% of trials", "Approximate")


def test_a_bias_and_the_rates_under_it_weigh_trials_alike(site):
    said = ("Overconfident", "States 90% confidence, passes 9% of trials")
    assert not absent(site.words("suites/weighed/calibration.html"), *said)
