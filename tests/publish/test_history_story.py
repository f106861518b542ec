"""A line of history.jsonl begins with what happened and what changed."""

import json
import shutil

from tests.support import run, scenarios, write_runs

LEAD = ["at", "suite", "candidate", "verdict", "state", "passed", "scored", "summary", "changed", "metrics"]
LOOSE = "[defaults]\nfail_under = 0.1\n"


def night(number, billing="p", prompt="v7", size=20, **fields):
    return run(
        [
            {
                "scenario": f"q{n}",
                "outcome": "fail" if n < 8 and billing == "f" else "pass",
                "labels": {"topic": "billing" if n < 8 else "other"},
                **fields,
            }
            for n in range(size)
        ],
        night=number,
        params={"prompt": prompt},
    )


def lines(site):
    return [json.loads(line) for line in site.raw("history.jsonl").splitlines()]


def life():
    return [
        *(night(n) for n in range(1, 11)),
        *(night(n, "f", "v8") for n in (11, 12)),
        *(night(n, prompt="v9") for n in range(13, 19)),
    ]


def test_a_line_says_what_began_stands_and_ended(build):
    found = lines(build(*life(), config=LOOSE))
    assert list(found[10])[:10] == LEAD
    assert (found[9]["summary"], found[9]["changed"]) == ("Nothing is known to be wrong", [])
    assert found[10]["summary"].startswith("billing fell from 100% to 0%")
    assert found[10]["changed"] == ["prompt v7 → v8"]
    assert found[11]["summary"].startswith("Still open: billing fell")
    assert any(line["summary"].startswith("Recovered: ") for line in found[12:])


def test_archived_lines_keep_their_words(build, project, evalcard, site):
    before = lines(build(*life(), config=LOOSE))
    shutil.rmtree(project / "data/runs")
    write_runs(project / "data/runs", *life()[12:])
    shutil.copy(project / "site/history.jsonl", project / "data/runs/archive.jsonl")
    assert evalcard("build").status == 0
    assert lines(site)[:12] == before[:12]


def test_changed_counts_scenarios_and_shows_where_a_long_param_differs(build):
    opening = "You are a helpful assistant. " * 5
    runs = (
        night(1, prompt=opening + "Be brief.", version="a"),
        night(2, prompt=opening + "Be chatty.", size=23, version="b"),
    )
    prompt, *counts = lines(build(*runs))[1]["changed"]
    assert "Be brief. → …" in prompt
    assert prompt.endswith("Be chatty.")
    assert counts == ["3 scenarios added", "20 scenarios redefined"]


def test_flips_within_luck_are_called_so(build):
    runs = [run(scenarios("p f " * 5 if n % 2 else "f p " * 5), night=n) for n in range(1, 12)]
    last = lines(build(*runs, config=LOOSE))[-1]
    assert (last["verdict"], last["summary"]) == (
        "steady",
        "No more change than chance explains: 5 stopped passing and 5 started",
    )


def test_an_outage_and_a_probe_say_what_they_are(build):
    runs = run(), run(scenarios("e"), night=2), run(night=3, evidence=False)
    assert [line["summary"] for line in lines(build(*runs))[1:]] == [
        "Every scenario errored",
        "A probe, so it is left out of every baseline",
    ]
