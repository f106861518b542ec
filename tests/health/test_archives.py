"""Archiving old runs as lines of history.jsonl neither starts nor ends a regression."""

import pytest

from tests.health.nights import nights, note
from tests.support import at, run, scenarios, write

UP, QUARTER = "p " * 40, "f " * 10 + "p " * 30
PLAIN = "fail_under = 0\n"


@pytest.fixture
def archive(build, project):
    def call(count, *runs, config=PLAIN):
        history = build(*runs, config=config).raw("history.jsonl")
        for path in sorted((project / "data/runs").iterdir())[:count]:
            path.unlink()
        write("data/runs/archive.jsonl", history)

    return call


@pytest.mark.parametrize("count", [10, 14])
def test_hard_questions_that_were_added_do_not_become_a_fall(archive, query, count):
    archive(count, *nights(*[UP] * 10, *[UP + "f " * 12] * 16))
    assert query("from findings") == []


def test_a_fall_that_a_pull_requests_note_took_stays_accepted(archive, query):
    config = PLAIN + note(accept=at(10.5)) + "levels = { pass_rate = 0.75 }"
    archive(11, *nights(*[UP] * 10, *[QUARTER] * 12), config=config)
    assert query("from findings") == []


def test_deleting_the_broken_questions_does_not_end_an_archived_fall(archive, query):
    archive(14, *nights(*[UP] * 10, *[QUARTER] * 8))
    later = (run(scenarios(UP)[10:], night=night) for night in range(19, 25))
    assert query("select kind from findings where ended is null", *later)[0] == {"kind": "archived"}


def test_a_suite_that_only_ever_had_totals_can_still_recover(archive, query):
    def totals(passed, days):
        return [run(night=day, totals={"passed": passed, "scored": 200}) for day in days]

    archive(14, *totals(195, range(1, 11)), *totals(120, range(11, 15)))
    states = query("select state from runs", *totals(195, range(15, 20)))
    assert (states[13], states[-1]) == ({"state": "regressed"}, {"state": "healthy"})
