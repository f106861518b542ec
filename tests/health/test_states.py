"""The state of a track, as the `health` view and the gate give it."""

import tomllib

import pytest

from tests.health.nights import BROKEN, DOWN, GOOD, acknowledged, nights, note
from tests.support import at, run, scenarios, trials, write, write_runs

UP, HALF, NONE = "p " * 20, "f " * 10 + "p " * 10, "f " * 20


@pytest.fixture
def states(query):
    """states({suite: runs}) gives each suite's state. Every history is moved to end on the same night."""

    def call(cases, config=""):
        runs = [each | {"suite": name} for name, history in cases.items() for each in history]
        rows = query("select suite, state from health", *runs, config=config)
        return {row["suite"]: row["state"] for row in rows}

    return call


def ending(*outcomes, **fields):
    """Nightly runs that end on night 30."""
    return nights(*outcomes, start=31 - len(outcomes), **fields)


def expect(states, cases, config=""):
    found = states({name: runs for name, (runs, _) in cases.items()}, config)
    assert found == {name: state for name, (_, state) in cases.items()}


def test_the_first_state_that_applies(states):
    cases = {
        "calm": (ending(GOOD, GOOD), "healthy"),
        "broke": (ending(GOOD, GOOD, GOOD, BROKEN), "regressed"),
        "still broken": (ending(GOOD, GOOD, GOOD, *[BROKEN] * 20), "regressed"),
        "broken, then an outage": (ending(GOOD, GOOD, GOOD, BROKEN, DOWN), "regressed"),
        "recovered": (ending(GOOD, GOOD, GOOD, BROKEN, GOOD), "healthy"),
        "always low": (ending(HALF, HALF), "failing"),
        "outage": (ending(GOOD, DOWN), "incomplete"),
        "early collapse": (ending(UP, UP, NONE), "regressed"),
        "collapse through errors": (ending(*[UP] * 8, "e " * 8 + "f " * 12, NONE, NONE), "regressed"),
        "two misses": (ending(*[UP] * 20, *["f " + "p " * 19] * 2), "watch"),
        "one miss, as on most nights": (
            ending(*("p " * n + "f " + "p " * (19 - n) for n in range(20))),
            "healthy",
        ),
    }
    expect(states, cases)


def test_a_dead_job_is_noticed_from_its_own_rhythm(states):
    weekdays = [run(night=night) for night in range(2, 28) if night % 7 not in (0, 1)]
    cases = {
        "running": (ending(GOOD), "healthy"),
        "missed two": (nights(*[GOOD] * 6, start=23), "healthy"),
        "missed three": (nights(*[GOOD] * 6, start=22), "stale"),
        "missed ten": (nights(*[GOOD] * 6, start=14), "stale"),
        "over a weekend": (weekdays, "healthy"),
        "weekly": ([run(night=night) for night in range(-12, 24, 7)], "healthy"),
        "now and then": ([run(night=night) for night in (1, 2, 6, 15, 17)], "healthy"),
        "noted": (nights(*[GOOD] * 6, start=22), "retired"),
    }
    expect(states, cases, '[[notes]]\ntext = "Renamed."\nsuite = "noted"\nretire = true\n')


def test_lost_evidence_is_not_green(states):
    past = nights(*[UP] * 8, start=18)

    def then(*groups):
        return [*past, *(run(*groups, night=night) for night in range(26, 31))]

    cases = {
        "shrunk": (then(scenarios("p p")), "regressed"),
        "renamed": (then(*(trials(f"new{n}", "p") for n in range(20))), "healthy"),
        "renamed and failing": (then(*(trials(f"new{n}", "pf"[n < 5]) for n in range(20))), "regressed"),
        "ungated": (then(scenarios(UP, gated=False)), "regressed"),
        "two error": (then(scenarios("e e " + "p " * 18)), "regressed"),
        "a fifth skipped": (then(scenarios("s " * 4 + "p " * 16)), "regressed"),
        "one tidied away": (then(scenarios("p " * 19)), "healthy"),
        "grown": (then(scenarios("p " * 30)), "healthy"),
        "one error": (ending(*[UP] * 8, "e " + "p " * 19), "healthy"),
        "several error at once": (ending(*["p " * 40] * 8, "e " * 3 + "p " * 37), "watch"),
        "a weekly full run": (ending(*[UP, *["p " * 5] * 6] * 4), "healthy"),
        "the full run stopped": (ending(*[UP, *["p " * 5] * 6] * 2, *["p " * 5] * 7), "regressed"),
        "new names nightly": (
            [run(*(trials(f"{night}-{n}", "p") for n in range(20)), night=night) for night in range(20, 31)],
            "healthy",
        ),
    }
    expect(states, cases)


def test_notes_excuse_one_fall_and_no_later_one(states):
    fell = [*[UP] * 8, *[HALF] * 8]
    cases = {
        "accepted": (ending(*[UP] * 4, *fell), "healthy"),
        "accepted, fell again": (ending(*fell, *[NONE] * 4), "regressed"),
        "acknowledged": (ending(*fell), "watch"),
        "acknowledged, fell again": (ending(*fell, *[NONE] * 4), "regressed"),
        "expired": (ending(*fell), "regressed"),
        "quarantined": (ending(GOOD, GOOD, GOOD, BROKEN), "watch"),
    }
    config = (
        'fail_under = 0\n[suites.quarantined]\nquarantine = ["s1"]\n'
        + note(accept="2026-03-23", suite="accepted")
        + note(accept="2026-03-19", suite="accepted, fell again")
        + acknowledged("*", suite="acknowledged")
        + acknowledged("*", suite="acknowledged, fell again")
        + acknowledged("*", suite="expired", expires="2026-03-29")
    )
    expect(states, cases, config)


def test_a_pull_requests_note_waits_for_its_own_fall(states):
    other = "p " * 10 + "f " * 10
    cases = {
        "merged at once": (ending(*[UP] * 18, *[HALF] * 12), "healthy"),
        "merged after nine nights": (ending(*[UP] * 27, *[HALF] * 3), "healthy"),
        "merged, then fell again": (ending(*[UP] * 19, *[HALF] * 4, *[NONE] * 7), "regressed"),
        "another fall of the same size": (ending(*[UP] * 19, *[other] * 11), "regressed"),
        "a deeper fall": (ending(*[UP] * 19, *[NONE] * 11), "regressed"),
        "a fall that stood before it": (ending(*[UP] * 10, *[HALF] * 20), "regressed"),
    }
    printed = (
        note(accept=at(18.5), scenarios=[f"s{n}" for n in range(1, 11)]) + "levels = { pass_rate = 0.5 }\n"
    )
    expect(states, cases, "fail_under = 0\n" + printed)


def test_a_time_alone_accepts_what_stands_on_the_next_run_and_nothing_later(states):
    cases = {
        "stood": (ending(*[UP] * 10, *[HALF] * 20), "healthy"),
        "next run": (ending(*[UP] * 18, *[HALF] * 12), "healthy"),
        "the run after": (ending(*[UP] * 19, *[HALF] * 11), "regressed"),
    }
    expect(states, cases, "fail_under = 0\n" + note(accept=at(18.5)))


def test_scores_and_costs(states):
    def measured(field, *values):
        return [
            run(
                *(trials(f"s{n}", "p", **{field: value + (n + night) % 3 / 100}) for n in range(20)),
                night=night,
            )
            for night, value in enumerate(values, 31 - len(values))
        ]

    dearer = measured("cost_usd", *[1] * 8, *[3] * 15)
    cases = {
        "score fell": (measured("score", *[0.9] * 8, 0.6, 0.6), "regressed"),
        "score rose": (measured("score", *[0.6] * 8, 0.9, 0.9), "healthy"),
        "dearer": (dearer, "healthy"),
        "dearer, with a budget": (dearer, "regressed"),
    }
    expect(states, cases, '[suites."dearer, with a budget"]\ncost_budget_usd = 30\n')


def test_the_note_that_a_blocked_gate_prints_unblocks_it(evalcard, given):
    given(*nights(*[UP] * 8, HALF, HALF))
    printed = evalcard("gate", "--no-regression").stdout
    pasted = printed[printed.index("[[notes]]") :]
    assert len(tomllib.loads(pasted)["notes"]) == 1
    write("evalcard.toml", pasted)
    assert evalcard("gate", "--no-regression").status == 0
    write_runs("pr", *nights(NONE, start=11))
    assert evalcard("gate", "pr", "--against", "data/runs", "--no-regression").status == 2


def test_a_blanket_acknowledgement_does_not_wave_a_pull_request_through(evalcard, given):
    given(*nights(*[UP] * 8, HALF), config=acknowledged("*"))
    for outcomes, status in ((HALF, 0), (NONE, 2)):
        write("pr.json", run(scenarios(outcomes), night=10))
        assert evalcard("gate", "pr.json", "--against", "data/runs", "--no-regression").status == status


def test_a_run_from_the_future_hides_nothing(evalcard, query):
    runs = *nights(*[UP] * 8, NONE), run(scenarios(UP), at="2062-03-05T02:00:00Z")
    assert query("select state from health", *runs) == [{"state": "regressed"}]
    assert "future" in [each["check"] for each in evalcard("gate", "--json").json()["failures"]]


def test_runs_of_one_time_are_ordered_by_the_numbers_in_their_ids(query):
    runs = run(scenarios("f"), id="job-10", at=at(1)), run(scenarios("p"), id="job-9", at=at(1))
    assert query("select run, state from health", *runs) == [{"run": "job-10", "state": "failing"}]


def test_newer_runs_under_another_spelling_are_mentioned(evalcard, given):
    given(
        *nights(UP, UP, candidate="m"), *nights(NONE, NONE, start=3, candidate="M"), config='candidate = "m"'
    )
    assert "M has 2 newer runs" in evalcard("gate").stdout


def test_baseline_names_the_candidate_to_hold_a_pull_request_against(evalcard, given):
    given(*nights(UP, UP, UP), *nights(HALF, HALF, start=2, candidate="cheap"))
    write_runs("pr", *nights(HALF, start=4, candidate="edited"))
    gate = "gate", "pr", "--against", "data/runs", "--no-regression"
    assert [evalcard(*gate, *more).status for more in ((), ("--baseline", "cheap"))] == [2, 0]
    assert "the candidates are a and cheap" in evalcard(*gate, "--baseline", "chaep").stderr
