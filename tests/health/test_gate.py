from datetime import timedelta

import pytest

from evalcard.health.gate import Policy, judge
from evalcard.health.project import assess
from evalcard.ingest.collect import Inputs
from evalcard.model.config import Config
from evalcard.warehouse.loading import load
from tests.support import FIRST_NIGHT, at, run, scenarios, trials

RED = scenarios("f")
SWITCH = 'candidate = ["a", { name = "b", from = 2026-03-02 }]'


@pytest.fixture
def gate(given):
    def call(runs, config=None, hours_later=1, suite=None, candidate=None):
        given(*runs, config=config)
        now = FIRST_NIGHT + timedelta(hours=hours_later)
        with load(Inputs(config=Config.load())) as warehouse:
            return judge(assess(warehouse, now), Policy(now=now), suite=suite, candidate=candidate)

    return call


def test_each_failure_says_what_was_observed_and_required(gate):
    recorded = {"at": at(1), "candidate": "a", "status": "partial", "passed": 1, "scored": 1}
    cases = [
        (
            [run(scenarios("p p f"))],
            "pass_rate",
            2 / 3,
            ">= 0.7",
            "2 of 3 scenarios passed (67%); the gate needs 70%.",
        ),
        ([run(scenarios("e"))], "scored", 0, ">= 1", "Every scenario errored."),
        ([run(scenarios("s"))], "scored", 0, ">= 1", "Every scenario was skipped."),
        ([run(trials=[])], "scored", 0, ">= 1", "The run holds no results."),
        ([run(complete=False)], "complete", False, "true", "The run did not finish."),
        ([run(shard=1, shards=3)], "missing_shards", 2, "<= 0", "2 shards are missing."),
        (
            [run(scenarios("pppe"))],
            "max_error_rate",
            0.25,
            "<= 0.1",
            "1 of 4 trials errored, more than the 10% allowed.",
        ),
        ([run(scenarios("p s s s"))], "skipped", 0.75, "<= 0.5", "3 of 4 scenarios were skipped."),
        (
            [run(scenarios("p p"), night=0), run()],
            "min_coverage",
            0.5,
            ">= 0.8",
            "Only 1 scenario was scored, where 2 is usual.",
        ),
        (
            [run(trials("x", "s"), scenarios("p", gated=False))],
            "gated_scored",
            0,
            ">= 1",
            "No scenario that counts towards the gate was scored.",
        ),
        ([recorded], "status", "partial", "pass", "The history records this run as incomplete."),
        (
            [run(evidence=False)],
            "evidence",
            None,
            "a run",
            "No run counts yet: each is marked as a probe or as void.",
        ),
    ]
    runs = [
        each | {"suite": f"{number:02}"} for number, (history, *_) in enumerate(cases) for each in history
    ]
    found = [[(f.name, f.observed, f.required, f.message) for f in each.failures] for each in gate(runs)]
    assert found == [[case[1:]] for case in cases]


# Each case: the runs, how the gate is called, and each judged candidate's failed checks.
CASES = {
    "only the latest run counts": ([run(RED, night=0), run()], {}, {"a": []}),
    "a probe hides no red run": ([run(RED), run(night=2, evidence=False)], {}, {"a": ["pass_rate"]}),
    "within a day": ([run(RED, night=0, candidate="b"), run()], {}, {"a": [], "b": ["pass_rate"]}),
    "over a day": ([run(RED, night=-0.01, candidate="b"), run()], {}, {"a": []}),
    "configured": ([run(RED, candidate="b"), run()], {"config": 'candidate = "a"'}, {"a": []}),
    "configured but absent": ([run()], {"config": 'candidate = "b"'}, {None: ["evidence"]}),
    "before a switch": ([run()], {"config": SWITCH}, {"a": []}),
    "successor yet to run": ([run()], {"config": SWITCH, "hours_later": 48}, {"b": ["evidence"]}),
    "successor ran": (
        [run(RED), run(night=2, candidate="b")],
        {"config": SWITCH, "hours_later": 48},
        {"b": []},
    ),
    "chosen candidate": (
        [run(RED, candidate="b"), run(), run(suite="x", candidate="b")],
        {"candidate": "a"},
        {"a": []},
    ),
    "unknown candidate": ([run()], {"candidate": "z"}, {"z": ["evidence"]}),
    "chosen suite": ([run(RED, suite="x", candidate="b"), run()], {"suite": "demo"}, {"a": []}),
    "unknown suite": ([run()], {"suite": "z"}, {None: ["evidence"]}),
    "must_pass": ([run(RED)], {"config": 'must_pass = "s1"'}, {"a": ["pass_rate", "must_pass"]}),
    "just fresh": ([run()], {"config": "max_age_hours = 36", "hours_later": 36}, {"a": []}),
    "stale": ([run()], {"config": "max_age_hours = 36", "hours_later": 36.01}, {"a": ["max_age_hours"]}),
    "no age limit": ([run()], {"hours_later": 9999}, {"a": []}),
}


@pytest.mark.parametrize(("runs", "options", "expected"), CASES.values(), ids=CASES)
def test_which_runs_must_pass(gate, runs, options, expected):
    judgements = gate(runs, **options)
    assert {each.candidate: [failure.name for failure in each.failures] for each in judgements} == expected
