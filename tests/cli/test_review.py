import csv
import io
from pathlib import Path

from tests.support import fake_key, run, scenarios, trials

CONFIG = 'reviews = ["reviews/*.csv"]'
TWENTY = "p f " * 10


def drawn(evalcard, *arguments):
    result = evalcard("review", "--sample", *arguments)
    assert result.status == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_it_shows_the_answer_but_no_verdict_and_no_secret(evalcard, given):
    given(run(scenarios(TWENTY, input="Why?", output=f"Use {fake_key()}", score=0.3, notes=["Bad"])))
    rows = drawn(evalcard, 5)
    assert list(rows[0]) == ["suite", "candidate", "run", "scenario", "trial", "input", "output", "outcome"]
    assert [(row["input"], row["outcome"]) for row in rows] == [("Why?", "")] * 5
    assert rows[0]["output"].startswith("Use ")
    assert fake_key() not in rows[0]["output"]


def test_the_draw_follows_the_seed_and_not_the_verdicts(evalcard, given, project):
    given(run(scenarios(TWENTY)))
    first = drawn(evalcard, 8)
    assert drawn(evalcard, 8, "--seed", 1) != first
    (project / "data/runs/001.json").unlink()
    given(run(scenarios("f " * 20)))
    assert drawn(evalcard, 8) == first


def test_it_draws_answered_trials_of_the_present_judge_and_each_scenario_first_once(evalcard, given):
    judges = enumerate(("old", "new", "new"), start=1)
    given(*(run(scenarios("p f p e s"), night=night, params={"judge": judge}) for night, judge in judges))
    assert sorted(row["scenario"] for row in drawn(evalcard, 3)) == ["s1", "s2", "s3"]
    assert sorted(row["run"][:10] for row in drawn(evalcard, 99)) == ["2026-03-02"] * 3 + ["2026-03-03"] * 3


def test_awkward_names_stay_text_and_come_back(evalcard, given, query):
    names = ["007", "3.10", "1e5", "MAR1", "true", "=1+1", "-x", "'a", "1-2"]
    answers = (trials(name, "p", output=name) for name in names)
    given(run(*answers, id="0012345678901234567", candidate="4.10"), config=CONFIG)
    path = Path("reviews/a.csv")
    assert evalcard("review", "--sample", 9, "--out", path).status == 0
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert {row[key][0] for row in rows for key in ("candidate", "run", "scenario", "output")} == {"'"}
    path.write_bytes(path.read_bytes().replace(b",\r\n", b",pass\r\n", 6))
    assert query("select reviewed from agreement") == [{"reviewed": 6}]
    assert {row["scenario"] for row in drawn(evalcard, 9)} == {row["scenario"] for row in rows[6:]}
    graded = path.read_bytes()
    assert evalcard("review", "--sample", 1, "--out", path).status == 1
    assert path.read_bytes() == graded


def test_nothing_to_draw_from(evalcard, given):
    given(run(totals={"passed": 1, "scored": 2}))
    assert "no single trial" in evalcard("review", "--sample", 5).stderr
    assert "among demo / a" in evalcard("review", "--sample", 5, "--candidate", "b").stderr
