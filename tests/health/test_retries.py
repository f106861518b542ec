"""Retries and debug runs are shown, but no later run is compared with them."""

import pytest

from tests.health.nights import nights, note
from tests.support import at, run, scenarios

UP, QUARTER = "p " * 20, "f " * 5 + "p " * 15


def debugging(night, outcomes, count):
    return [run(scenarios(outcomes), night=night + n / 100) for n in range(count)]


def test_any_number_of_them_stays_partial(query):
    found = query("select status, summary from runs", *nights(*[UP] * 8), *debugging(8.3, "f", 9))
    assert found[-1] == {"status": "partial", "summary": "Only 1 scenario was scored, where 20 is usual"}


def test_on_a_day_without_a_full_run_they_count_as_one(query):
    found = query("select status, state from runs", *nights(*[UP] * 8), *debugging(9.4, "p", 6))
    assert found[-6:] == [{"status": "partial", "state": "incomplete"}] * 6


def test_a_suite_that_shrank_is_reported_though_it_runs_every_few_hours(query):
    runs = [run(scenarios(UP if n < 30 else "p " * 8), night=1 + n / 8) for n in range(70)]
    assert query("select kind from findings where confirmed", *runs) == [{"kind": "coverage"}]


def test_the_next_night_is_compared_with_the_last_full_run(query):
    runs = *nights(*[QUARTER] * 8), *debugging(8.1, "p p p p p", 1), *nights(QUARTER, start=9)
    retry, night = query("select changed, len(newly_failing) as flips from runs", *runs)[-2:]
    assert retry == night == {"changed": [], "flips": 0}


def test_compare_takes_the_full_run(evalcard, given):
    worse = "p " * 5 + "f " * 15
    given(*nights(QUARTER, QUARTER), *debugging(2.1, "f f f f f", 1), *nights(worse, worse, candidate="b"))
    assert "over 20 shared scenarios" in evalcard("compare", "a", "b").stdout


def test_the_gate_says_that_one_rules_nothing_out(evalcard, given):
    given(*nights(UP, UP), *debugging(2.1, "p", 1))
    assert "such as a retry" in evalcard("gate", "--no-regression").stdout


@pytest.mark.parametrize(
    ("before", "config"),
    [
        ([*nights(*[UP] * 8), run(scenarios("e " * 40), night=8.5)], ""),
        ([*nights(*[UP] * 8), run(scenarios(UP * 2), night=8.5)], ""),
        ([*nights(*[UP + "s " * 8] * 7), *nights(UP, start=8.5)], ""),
        (
            [*nights(*[UP + "p " * 10] * 7), *nights(UP, start=8.5)],
            note(accept=at(7.5)) + "levels = { coverage = 0.6667 }",
        ),
    ],
    ids=["a larger outage", "a larger run", "deleted skips", "an accepted trim"],
)
def test_a_run_of_the_usual_size_is_no_retry(query, before, config):
    found = query("select state from health", *before, *nights("f " * 10 + "p " * 10, start=9), config=config)
    assert found == [{"state": "regressed"}]
