from datetime import UTC, datetime

import pytest

from evalcard.model.notes import Note
from tests.health.nights import BROKEN, GOOD, acknowledged, nights, note
from tests.support import run


def test_a_note_that_does_nothing_warns(evalcard, given):
    idle = note(void="2026-04-01") + acknowledged("z*") + note(date="2026-03-01", suite="dmeo")
    given(run(), run(night=2), config=idle + acknowledged("s*") + note(void="2026-03-02"))
    for command in (["gate"], ["diff"], ["compare", "a", "a"]):
        assert evalcard(*command).stderr.splitlines() == [
            "warning: [[notes]] entry 1 voids “2026-04-01”, which matches no run's id, time or date.",
            "warning: [[notes]] entry 2 acknowledges “z*”, which matches no scenario.",
            "warning: [[notes]] entry 3 is limited to “dmeo”, which has no run.",
        ]
    assert evalcard("gate", "data/runs/001.json").stderr == ""


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (note(), "exactly one of"),
        (note(date="2026-03-01", void="x"), "exactly one of"),
        (note(acknowledge="s1", owner="Ada"), "needs an owner and the date that it expires"),
        (note(void="x", expires="2026-03-01"), "only an acknowledgement expires"),
    ],
)
def test_a_malformed_note_is_refused(evalcard, given, config, message):
    given(run(), config=config)
    result = evalcard("gate")
    assert (result.status, message in result.stderr) == (1, True)


@pytest.mark.parametrize("expires", ["2026-03-05", "2026-03-05T18:00:00Z"])
def test_an_acknowledgement_holds_to_the_end_of_its_last_day(expires):
    known = Note(text="Known.", acknowledge=["s1"], owner="Ada", expires=expires)
    assert known.holds_at(datetime(2026, 3, 5, 23, 59, tzinfo=UTC))
    assert not known.holds_at(datetime(2026, 3, 6, tzinfo=UTC))


def test_another_suites_run_expires_no_acknowledgement(query):
    runs = *nights(*[GOOD] * 5, BROKEN), *nights(GOOD, start=40, suite="other")
    found = query(
        "select state from health", *runs, config="fail_under = 0\n" + acknowledged(expires="2026-03-20")
    )
    assert found[0] == {"state": "stale"}
