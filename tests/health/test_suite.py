import pytest

from evalcard.history.suite import RECENT_RUNS
from tests.support import run, scenarios, trials


@pytest.mark.parametrize(
    ("config", "headline"),
    [
        ("", "b1 b2 b3"),
        ('candidate = "a"', "a1 a2"),
        ('candidate = [{ name = "b", from = 2026-03-02T02:00:00Z }, "a"]', "a1 b2 b3"),
        (
            'candidate = ["a", { name = "b", from = 2026-03-02 }, { name = "c", from = 2026-03-03 }]',
            "a1 b2 c3",
        ),
        ('candidate = "p"', ""),
    ],
    ids=["longest of the last night", "named", "dated", "two switches", "a probe"],
)
def test_headline(suite_of, config, headline):
    ids = ["c3", "b3", "b2", "b1", "a2", "a1", "p4"]
    runs = [run(id=name, candidate=name[0], night=int(name[1]), evidence=name != "p4") for name in ids]
    track = suite_of(*runs, config=config).headline
    assert [each.run for each in (track.runs if track else ())] == headline.split()


def test_the_last_scored_run_looks_past_an_outage(suite_of):
    track = suite_of(run(), run(scenarios("e"), night=2)).headline
    assert (track.latest.status, track.last_answered.status) == ("error", "pass")


def test_notes_are_those_of_misses_commonest_first(suite_of):
    noted = trials("x", "f", notes=["once", "twice"]), trials("x", "e", notes=["twice", " "])
    assert suite_of(run(*noted, trials("x", "p", notes=["fine"]))).notes == {(0, "x"): ["twice", "once"]}


def test_only_recent_runs_bring_their_trials(loaded):
    _, details = loaded(*(run(trials("x", "pf"), night=night) for night in range(RECENT_RUNS + 1)))
    assert [run_id for run_id, _ in details.recent_trials] == list(range(1, RECENT_RUNS + 1))
    assert [trial.outcome for trial in details.recent_trials[1, "x"]] == ["pass", "fail"]
