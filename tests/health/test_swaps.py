"""Which of several candidates, or of several wordings, a newcomer is held against."""

import pytest

from tests.health.nights import nights
from tests.support import run, scenarios, trials, write_runs

PLAIN = "fail_under = 0"


def series(name, misses, days, hour=0, **fields):
    outcomes = "f " * misses + "p " * (40 - misses)
    return [run(scenarios(outcomes), night=day + hour / 24, candidate=name, **fields) for day in days]


@pytest.fixture
def states(query):
    def call(*runs):
        return {row["candidate"]: row["state"] for row in query("from health", *runs, config=PLAIN)}

    return call


def test_of_two_swaps_the_best_replaces_the_best(states):
    before, after = range(1, 15), range(15, 19)
    found = states(
        *series("big", 0, before),
        *series("small", 12, before, 1),
        *series("big2", 9, after),
        *series("small2", 12, after, 1),
    )
    assert found == {"big": "retired", "big2": "regressed", "small": "retired", "small2": "healthy"}


def test_candidates_with_only_scores_are_paired_by_them(states):
    def graded(name, score, days, hour):
        rows = [{"scenario": f"s{n}", "outcome": "measured", "score": score} for n in range(20)]
        return [run(rows, night=day + hour / 24, candidate=name) for day in days]

    before, after = range(1, 15), range(15, 19)
    runs = *graded("a", 3.2, before, 0), *graded("b", 4.4, before, 1)
    found = states(*runs, *graded("c", 4.4, after, 0), *graded("d", 3.2, after, 1))
    assert found == {"a": "retired", "b": "retired", "c": "healthy", "d": "healthy"}


def test_a_nightly_newcomer_does_not_replace_a_weekly_candidate_that_is_not_due(states):
    runs = *series("big", 0, range(1, 37)), *series("small", 12, range(1, 37, 7), 5)
    assert states(*runs, *series("big2", 11, range(37, 40)))["big2"] == "regressed"


def test_a_swap_during_a_pause_of_the_whole_suite_is_still_a_swap(states):
    runs = *series("small", 12, [*range(1, 15), *range(30, 34)]), *series("big", 0, range(1, 15), 1)
    assert states(*runs, *series("big2", 11, range(30, 34), 1))["big2"] == "regressed"


@pytest.mark.parametrize(("letter", "state"), [("f", "regressed"), ("p", "healthy")])
def test_rewording_on_two_nights_running_is_held_against_the_first_wording(states, letter, state):
    def night(number, wording, outcome):
        reworded = (trials(f"{wording}{n}", outcome) for n in range(6))
        return run(scenarios("p " * 40)[6:], *reworded, night=number)

    assert states(*series("a", 0, range(1, 15)), night(15, "b", "p"), night(16, "c", letter)) == {"a": state}


def test_a_newcomers_line_stays_once_the_old_candidate_runs_again(query):
    sql = "select changed from runs where candidate = 'b'"
    first = query(sql, *nights(*["p p"] * 8), run(scenarios("p p"), night=8.95, candidate="b"))
    assert query(sql, *nights("p p", start=9)) == first == [{"changed": ["candidate a → b"]}]


@pytest.mark.parametrize(("kept", "swapped", "status"), [("small", "big", 2), ("big", "small", 0)])
def test_a_pull_requests_newcomer_replaces_the_candidate_that_it_left_out(evalcard, kept, swapped, status):
    misses = {"big": 0, "small": 11}
    write_runs(
        "main", *series(kept, misses[kept], range(1, 16)), *series(swapped, misses[swapped], range(2, 16), 1)
    )
    write_runs("pr", *series(kept, misses[kept], [16]), *series("new", 11, [16], 1))
    result = evalcard("gate", "pr", "--against", "main", "--no-regression")
    assert (result.status, f"Compared with {swapped}," in result.stdout) == (status, True)


def test_a_successor_that_starts_broken_is_known_by_the_questions_that_it_misses(states):
    def missing(name, misses, days, hour):
        outcomes = " ".join("f" if number in misses else "p" for number in range(40))
        return [run(scenarios(outcomes), night=day + hour / 24, candidate=name) for day in days]

    found = states(
        *missing("big", [], range(1, 15), 0),
        *missing("small", range(30, 40), range(1, 15), 1),
        *missing("small2", range(30, 40), range(15, 25), 0),
        *missing("big2", range(16), range(15, 18), 1),
        *missing("big2", [], range(18, 25), 1),
    )
    assert (found["big2"], found["small2"]) == ("healthy", "healthy")


def test_a_pull_requests_newcomer_meets_a_configured_candidate(evalcard, given):
    given(
        *series("prod", 0, range(1, 16)), *series("small", 11, range(1, 16), 1), config='candidate = "prod"'
    )
    write_runs("pr", *series("prod", 0, [16]), *series("new", 11, [16], 1))
    result = evalcard("gate", "pr", "--against", "data/runs", "--no-regression")
    assert (result.status, "Compared with prod," in result.stdout) == (2, True)
