"""Bare scores are read one way for a suite, which its first run fixes."""

import json
import random
import tomllib
from datetime import UTC, datetime
from pathlib import Path

import pytest

from evalcard.ingest.add import Attempt, add
from evalcard.ingest.ci import Job
from evalcard.ingest.collect import Inputs, collect
from evalcard.ingest.spool import temporary_spool
from evalcard.model.config import Config
from tests.support import run, write


def night(day, scores, folder="data/runs"):
    rows = "".join(f"q{number},{score}\n" for number, score in enumerate(scores))
    return write(f"{folder}/2026-03-{day:02}.csv", f"case,score\n{rows}")


def nights(*scores, folder="data/runs"):
    return [night(day, each, folder) for day, each in enumerate(scores, start=1)]


def letters(trials):
    return "".join(trial["outcome"][0] for trial in trials)


def reading(folder="data/runs"):
    """The initials of each night's outcomes, oldest first. A refused night is left out."""
    with temporary_spool() as spool:
        runs = collect(Inputs(config=Config.load(), paths=[Path(folder)]), spool).runs
        return " ".join(
            letters(each.whole().trials) for each in sorted(runs, key=lambda each: each.header.at)
        )


def stored():
    return " ".join(
        letters(json.loads(path.read_text())["trials"]) for path in sorted(Path("data/runs").glob("*/*"))
    )


def stated(day, scores, outcomes):
    """A run file that does not say how its scores were read."""
    words = {"p": "pass", "f": "fail", "m": "measured"}
    pairs = enumerate(zip(scores, outcomes, strict=True))
    trials = [{"scenario": f"q{n}", "score": score, "outcome": words[each]} for n, (score, each) in pairs]
    return run(trials, suite="table", candidate="default", at=f"2026-03-{day:02}")


@pytest.mark.parametrize("is_added", [False, True])
@pytest.mark.parametrize(
    ("scores", "config", "expected"),
    [
        ([(4, 5), (1, 1)], "", "mm mm"),
        ([(0.8, 0.7), (0, 0), (1, 0), (1, 1)], "", "mm mm mm mm"),
        ([(1, 0), (1, 1), (1, 0.7)], "", "pf pp pf"),
        ([(1, 0, 1, 1), (0.7, 0.9)], "", "pfpp ff"),
        ([(1, 1), (4, 3)], "pass_at = 4", "ff pf"),
        ([(1, 1), (4, 3)], "graded = true", "mm mm"),
        ([(1, 1), (4, 3)], 'pass_when = "score >= 4"', "ff pf"),
        ([(4, 5, ""), (1, 1, "")], 'skips = "fail"', "mms mms"),
        ([(1, 0, ""), (1, 1, "")], 'skips = "fail"', "pff ppf"),
        ([(1, 0), (4, 3), (1, 1)], '[[notes]]\nvoid = "2026-03-01"\ntext = "Wrong judge"', "pf mm mm"),
        ([(1, 0), (4, 3), (1, 1)], '[[notes]]\nvoid = "2026-03-02"\ntext = "Wrong judge"', "pf mm pp"),
    ],
)
def test_scores_are_read_one_way_on_every_night(evalcard, given, scores, config, expected, is_added):
    given(config=config)
    for path in nights(*scores, folder="new" if is_added else "data/runs"):
        if is_added:
            assert evalcard("add", path).status == 0
    assert reading() == expected


@pytest.mark.parametrize(
    ("scores", "words", "passes"),
    [
        ([(1, 0, 1), (1, 2, 0)], "2026-03-02.csv: scenario 'q1' scored 2, but", "pfp ppf"),
        ([(1, 0, 1), (1, 0, -1)], "2026-03-02.csv: scenario 'q2' scored -1, but", "pfp pff"),
        ([(1, 0, 1), (1, 0.8, 0.7)], "2026-03-02.csv: scenario 'q1' scored 0.8 and most", "pfp pff"),
        ([(1, 1, 1), (1, 0, 1)], "2026-03-01.csv: scenario 'q0' scored 1, as did every other", "ppp pfp"),
    ],
)
def test_a_refusal_names_the_score_and_the_lines_that_settle_it(refusal, given, scores, words, passes):
    nights(*scores)
    message = refusal()
    assert words in message
    lines = message[message.index("[suites.") :].partition("\n\n")[0] + "\n"
    given(config=lines)
    assert reading() == passes
    given(config=lines.replace("pass_at", "# pass_at").replace("# graded", "graded"))
    assert reading() == "mmm mmm"


def test_the_lines_quote_a_suite_whose_name_needs_it(refusal):
    write("data/runs/2026-03-01.csv", "suite,case,score\nqa v1.2,a,1\n")
    message = refusal()
    assert tomllib.loads(message.split("\n\n")[1]) == {"suites": {"qa v1.2": {"pass_at": 1}}}


def test_a_harness_may_score_1_throughout_its_first_run(read):
    write("data/runs/2026-03-01.json", json.dumps([{"task_id": 1, "reward": 1, "info": {}, "traj": []}]))
    assert letters(read()[0].trials) == "p"


def test_the_parts_of_a_first_run_fix_the_scale_together(evalcard):
    for part, score in enumerate((1, 0, 4)):
        write(f"new/2026-03-01T00-0{part}-00.csv", f"case,score\nq{part},{score}\n")
    assert reading("new") == "mmm"
    assert evalcard("add", "new").status == 0
    assert stored() == "m m m"


def test_a_rule_of_limits_alone_does_not_settle_the_scale(refusal):
    nights((1, 0), (2, 0))
    assert "scored 2" in refusal(config='pass_when = "latency_ms < 2000"')


@pytest.mark.parametrize(("first", "expected"), [((4, 5), "mm em"), ((1, 0), "pf pp")])
def test_a_1_with_a_faults_note_is_an_error_only_as_a_grade(given, first, expected):
    given(config='error_patterns = ["timeout"]\npublish = "numbers"')
    night(1, first)
    write("data/runs/2026-03-02.csv", "case,score,notes\nq0,1,timeout\nq1,1,\n")
    assert reading() == expected


def test_a_refused_night_is_not_judged_by_the_night_before(evalcard):
    nights(*[[0] + [1] * 9] * 3)
    assert evalcard("build").status == evalcard("gate").status == 0
    history = Path("site/history.jsonl").read_text()
    night(4, [2] + [1] * 9)
    assert evalcard("gate").status == evalcard("build").status == 1
    evalcard("build", "--keep-going")
    assert "green" not in json.loads(Path("site/badge.json").read_text())["color"]
    assert Path("site/history.jsonl").read_text() == history


@pytest.mark.parametrize("command", ["gate", "diff"])
def test_a_pull_request_is_read_after_main_whatever_its_date(evalcard, command):
    night(5, (1, 0, 1))
    night(1, (4, 5, 3), "pr")
    result = evalcard(command, "pr", "--against", "data/runs")
    assert result.status == 1
    assert "pr/2026-03-01.csv: scenario 'q0' scored 4" in result.stderr


def test_a_perfect_pull_request_is_read_on_the_scale_of_main(evalcard):
    night(1, (1, 0, 1))
    night(2, (1, 1, 1), "pr")
    assert evalcard("gate", "pr", "--against", "data/runs").status == 0


@pytest.mark.parametrize(("held", "offered"), [((1, (1, 0)), (2, (2, 0))), ((2, (2, 0)), (1, (1, 0)))])
def test_add_refuses_a_night_that_does_not_fit_before_or_after_those_stored(evalcard, held, offered):
    assert evalcard("add", night(*held, "new")).status == 0
    before = stored()
    result = evalcard("add", night(*offered, "new"))
    assert (result.status, stored()) == (1, before)
    assert "scenario 'q0' scored 2" in result.stderr


@pytest.mark.parametrize(("config", "expected"), [("pass_at = 0.5", "pfp ppf"), ("graded = true", "mmm mmm")])
def test_a_setting_restates_the_bare_scores_that_add_stored(evalcard, given, config, expected):
    assert evalcard("add", *nights((1, 0, 0.5), (1, 1, 0), folder="new")).status == 0
    given(config=config)
    assert reading() == expected


def test_a_jobs_night_that_does_not_fit_is_kept_for_the_build_to_refuse(refusal, given):
    for path in nights((1, 0), (2, 1), folder="new"):
        inputs, attempt = Inputs(config=Config(), paths=[path]), Attempt("1", "1", path.stem)
        add(inputs, Path("data/runs"), keep_text=False, job=Job(), now=datetime.now(UTC), attempt=attempt)
    assert "2026-03-02T00-00-00Z.default.json: scenario 'q0' scored 2" in refusal()
    given(config="pass_at = 2")
    assert reading() == "ff pf"


def test_a_stored_verdict_is_not_mistaken_for_a_bare_score(evalcard):
    night(1, (4, 5), "new")
    write("new/2026-03-02.csv", "case,score,passed\nq0,1,true\nq1,0,false\n")
    assert evalcard("add", "new").status == 0
    assert reading() == reading("new") == "mm pf"


def test_stored_runs_keep_their_scale_when_the_first_is_archived(evalcard):
    assert evalcard("add", *nights((4, 5), (1, 0), (3, 2), folder="new")).status == 0
    min(Path("data/runs/table").iterdir()).unlink()
    assert reading() == "mm mm"


@pytest.mark.parametrize(
    ("files", "config", "expected"),
    [
        ([((4, 5), "mm"), ((1, 1), "pp"), ((3, 5), "mm")], "", "mm mm mm"),
        ([((1, 1), "pp"), ((4, 5), "mm"), ((1, 1), "pp")], "", "pp mm mm"),
        ([((1, 1), "pp"), ((4, 5), "mm")], "graded = true", "mm mm"),
        ([((1, 1), "pp"), ((4, 3), "mm")], "pass_at = 4", "ff pf"),
        ([((1, 0), "pf"), ((1, 0.7), "mm")], "", "pf pf"),
        ([((1, 0.5), "pf")], "pass_at = 0.5", "pf"),
        ([((0.8, 0.7), "mm"), ((1, 0.5), "pf")], "pass_at = 0.5", "pp pp"),
        ([((0.8, 0.7), "mm"), ((0.8, 0.2), "pf"), ((1, 1), "pp")], "", "mm pf pp"),
    ],
)
def test_a_run_file_that_does_not_name_its_scale_is_never_refused(given, files, config, expected):
    given(*(stated(day, *each) for day, each in enumerate(files, start=1)), config=config)
    assert reading() == expected


def test_a_suite_goes_on_from_stated_grades(evalcard, given):
    given(stated(1, (1, 1), "pp"), stated(2, (4, 5), "mm"))
    assert evalcard("add", night(3, (2, 3), "new")).status == 0
    assert reading() == "pp mm mm"


def random_scores(rng):
    marks = rng.choice(
        [(0, 1), (0, 1), (1,), (0, 0.5, 1), (0, 1, 1, 0.7), (0.3, 0.8), (1, 2, 5), (0, 1, 1, 2)]
    )
    return [rng.choice((*marks, *marks, "")) for _ in range(rng.choice((2, 6, 6)))]


@pytest.mark.parametrize("seed", range(12))
def test_no_night_changes_an_earlier_one_and_add_stores_what_is_read(evalcard, given, seed):
    rng = random.Random(seed)
    rule = ("", "", "pass_at = 0.7", 'skips = "fail"', 'pass_when = "passed == 1"', "graded = true")[seed % 6]
    given(config=rule)
    before = []
    for day in range(1, 9):
        status = evalcard("add", night(day, [*random_scores(rng), 1], "raw")).status
        after = reading("raw").split()
        assert after[: len(before)] == before
        assert len(after) - len(before) == (status == 0)
        if after:
            assert reading().split() == after
            assert stored().split() == after or rule.startswith(("skips", "pass_when"))
        before = after


def test_a_suite_is_told_one_thing_about_its_scores(evalcard):
    nights((0.8, 0.7), (1, 0.5))
    said = evalcard("validate").stderr
    assert ("scores are graded" in said, "counts as a pass" in said) == (True, False)


def test_verdicts_that_a_table_gains_are_kept_on_a_perfect_night(project):
    night(1, (0.8, 0.7))
    write("data/runs/2026-03-02.csv", "case,score,passed\nq0,0.8,true\nq1,0.2,false\n")
    write("data/runs/2026-03-03.csv", "case,score,passed\nq0,1,true\nq1,1,true\n")
    assert reading() == "mm pf pp"


def test_a_collapse_to_ones_fails_the_gate_of_a_night_and_of_a_pull_request(evalcard):
    nights(*[[4 + (day + case) % 2 for case in range(30)] for day in range(8)])
    night(9, [1] * 30, "pr")
    assert evalcard("gate", "data/runs", "pr").status == 2
    assert evalcard("gate", "pr", "--against", "data/runs").status == 2
    assert "30 of 30" not in evalcard("diff", "pr", "--against", "data/runs").stdout
