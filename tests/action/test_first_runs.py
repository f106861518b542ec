"""A first run passes; a baseline that should exist does not go missing in silence."""

import pytest

from tests.action.remote import RESULTS, pull_request
from tests.support import at, run, scenarios, trials

GOOD = scenarios("ppp ppp")
LINE = {"at": at(1), "suite": "demo", "candidate": "a", "status": "pass", "passed": 2, "scored": 2}
TOTALS = {"passed": 9, "scored": 10}


@pytest.mark.parametrize(
    ("branch", "files", "reason"),
    [
        (RESULTS, {"data/runs/1.json": run(GOOD, suite="other")}, None),
        (RESULTS, {"data/runs/1.json": run(scenarios("eee eee"))}, None),
        (RESULTS, {"data/runs/1.json": run(trials("renamed", "ppp"))}, "No earlier run"),
        (RESULTS, {"site/history.jsonl": LINE, "elsewhere/1.json": run(GOOD)}, "baseline is missing"),
        ("main", {"site/history.jsonl": LINE}, "baseline is missing"),
    ],
    ids=["a new suite", "only an outage before", "all renamed", "runs moved", "runs deleted"],
)
def test_a_pull_request_with_nothing_to_compare(remote, branch, files, reason):
    remote.commit(files, branch)
    job = remote.job({"r.json": run(GOOD, night=2)}, event=pull_request())
    finished = job.run(results="r.json", gate="no-regression")
    assert finished.failed_step == (reason and "Gate"), finished.log
    assert (reason or "nothing to compare yet") in finished.summary


@pytest.mark.parametrize(
    ("gate", "runs", "passes"),
    [
        ("no-regression", [run(GOOD), run(GOOD, candidate="b", night=1.01)], True),
        ("no-regression", [run(GOOD), run(GOOD, candidate="b", night=3)], False),
        ("both", [run(GOOD), run(GOOD, candidate="b", night=3)], True),
        ("both", [run(totals=TOTALS), run(totals=TOTALS, night=2)], True),
        ("both", [run(GOOD), run(totals=TOTALS, night=2)], False),
        ("both", [run(GOOD), run(trials("renamed", "ppp"), night=2)], False),
        ("both", [run(scenarios("fff fff"))], False),
    ],
    ids=[
        "two first candidates",
        "no gate at all would hold a new candidate",
        "the threshold holds a new candidate",
        "always totals",
        "detail lost",
        "all renamed",
        "a first run under the threshold",
    ],
)
def test_a_night_with_nothing_to_compare(remote, gate, runs, passes):
    remote.commit({f"data/runs/{number}.json": each for number, each in enumerate(runs)})
    finished = remote.job().run(gate=gate, publish="none")
    assert (finished.failed_step is None) == passes, finished.log


@pytest.mark.parametrize(
    "files",
    [
        {"site/history.jsonl": LINE},
        {"evalcard.toml": 'data = ["data/runs", "mistyped"]'},
        {"data/runs/1.json": "{"},
    ],
    ids=["history", "a missing folder", "a bad file"],
)
def test_a_project_whose_results_went_astray_is_not_a_new_one(remote, api, files):
    remote.commit(files)
    assert remote.job().run().failed_step == "Gate"
    assert api.pages.served == {}


def test_a_query_reads_the_results_of_a_pull_request(remote):
    sql = "select 'demo' as suite, 'a' as candidate, q as scenario, code = 1 as outcome from read_csv($files)"
    remote.commit({"evalcard.toml": f'[[sources]]\nglob = "out/.*.csv"\nsql = "{sql}"\n'}, "main")
    remote.commit({"data/runs/1.json": run(GOOD)}, RESULTS)
    job = remote.job({"out/.r.csv": "q,code\ns1,1\ns2,2\n"}, event=pull_request())
    assert "1 of 2 scenarios passed" in job.run(results="out", gate="no-regression").summary
