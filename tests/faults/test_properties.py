import gzip
import json
import re
from random import Random

import pytest

from tests.faults.disk import contents
from tests.support import run, trials, write


def nights(seed, count=9):
    """Scenarios come and go, and some are steady while others flake, break or are skipped."""
    random = Random(seed)
    habits = {f"s{n}": random.choice(("p", "p", "pppf", "pf", "f", "pfes", "e", "s")) for n in range(12)}
    for night in range(1, count + 1):
        rows = trials("always", "p")
        habits[random.choice(sorted(habits))] = random.choice("pf")
        for name in random.sample(sorted(habits), 11):
            figures = {key: random.random() for key in ("confidence", "cost_usd", "latency_ms")}
            rows += trials(name, random.choices(habits[name], k=random.randint(1, 4)), **figures)
        yield run(rows, night=night)


def test_order_and_copies_of_files_change_nothing(build, evalcard, project):
    runs = [*nights(1, 4), *(each | {"candidate": "b"} for each in nights(2, 2))]
    before = build(*runs).files()
    for number, each in enumerate(Random(1).sample(runs * 2, 2 * len(runs))):
        text = json.dumps(each, indent=number).encode()
        name, data = (f"{number}.json.gz", gzip.compress(text)) if number % 3 else (f"a/{number}.json", text)
        write(project / "shuffled" / name, data)
    assert evalcard("build", "shuffled", "--out", "again").status == 0
    after = contents(project / "again")
    assert after.keys() == before.keys()
    # The About page lists the files that were read.
    assert {name.rpartition("/")[2] for name in before if before[name] != after[name]} <= {
        "about.html",
        "about.md",
    }


@pytest.mark.parametrize("seed", [3, 4])
def test_a_new_night_adds_one_line_and_changes_none(build, seed):
    *earlier, eighth, ninth = nights(seed)
    history = build(*earlier).raw("history.jsonl")
    for night in (eighth, ninth):
        longer = build(night).raw("history.jsonl")
        assert longer.startswith(history)
        assert json.loads(longer.removeprefix(history))["at"] == night["at"]
        history = longer


@pytest.mark.parametrize("seed", [5, 6])
def test_totals_agree_everywhere(build, evalcard, query, seed):
    runs = list(nights(seed, 4))
    site = build(*runs, config="[defaults]\nfail_under = 1.0")
    totals = [(row["passed"], row["scored"]) for row in query("from runs order by run_at")]
    judged = [
        {row["scenario"] for row in each["trials"] if row["outcome"] in ("pass", "fail")} for each in runs
    ]
    assert [scored for _, scored in totals] == list(map(len, judged))
    lines = map(json.loads, site.raw("history.jsonl").splitlines())
    assert [(line["passed"], line["scored"]) for line in lines] == totals
    listed = re.findall(r"(\d+)/(\d+) \d+%", site.words("suites/demo/history.html").partition("Every run")[2])
    assert [(int(passed), int(scored)) for passed, scored in reversed(listed)] == totals
    for day, (passed, scored) in enumerate(totals, start=1):
        assert f" {passed} of {scored} scenarios" in site.words(f"suites/demo/runs/a/2026-03-0{day}*.html")
    passed, scored = totals[-1]
    for name in ("index.html", "scorecard.md", "suites/demo/index.html", "suites/demo/index.md"):
        assert f" {passed} of {scored} scenarios pass" in site.words(name), name
    for name in ("badge.json", "badge.svg", "suites/demo/badge.json"):
        assert re.search(rf"\b{passed}/{scored} pass", site.raw(name)), name
    [failure] = [
        each for each in evalcard("gate", "--json").json()["failures"] if each["check"] == "pass_rate"
    ]
    assert failure["observed"] == pytest.approx(passed / scored)
    assert failure["message"].startswith(f"{passed} of {scored} scenarios")
