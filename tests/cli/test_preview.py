import tomllib
from pathlib import Path

import pytest

from tests.support import fake_key, json_lines, write

SAMPLES = Path(__file__).parents[1] / "samples"
ROWS = [{"id": "a", "passed": True}, {"id": "b", "passed": False}]
JUNIT = '<testsuite tests="{tests}" failures="1"><testcase name="a"/><testcase name="b"><failure/></testcase></testsuite>'


@pytest.fixture
def preview(evalcard, project):
    def call(*paths):
        before = sorted(project.rglob("*"))
        result = evalcard("preview", *(paths or ["in"]))
        assert (result.status, result.stderr) == (0, "")
        assert sorted(project.rglob("*")) == before
        return result.stdout

    return call


def words(text):
    return " ".join(text.split())


def entry(said):
    return said[said.index("[[sources]]\n") :].partition("\n\n")[0]


def test_it_shows_how_a_series_is_read_and_what_is_left(preview):
    for day in (1, 2):
        rows = "".join(f"q{n},wren,{n < day},0.5,billing,a reply {n}\n" for n in range(3))
        write(f"in/2026-03-0{day}.csv", f"case,model,correct,f1,topic,reply\n{rows}")
    said = preview()
    for fact in (
        "in/*.csv: 2 files, read as table",
        "Runs 2, 1 Mar 2026 to 2 Mar 2026, dated by the path",
        "Candidates wren Scenarios 3: q0, q1 and q2 Decided by column 'correct'",
        "Metrics f1 Labels topic Newest run wren: 2 of 3 scenarios passed",
        "Not read 'reply'",
        "2 runs in 2 files.",
    ):
        assert fact in words(said)
    write("evalcard.toml", entry(said))
    assert "Not read" not in preview()


@pytest.mark.parametrize(
    ("name", "content", "verdict"),
    [
        (
            "json",
            {"summary": {"passed": 1, "total": 2}, "cases": ROWS},
            "agree with 'summary.passed' and 'summary.total'",
        ),
        ("json", {"accuracy": "50%", "cases": ROWS}, "agree with 'accuracy'"),
        ("json", {"pass_rate": 50, "cases": ROWS}, "agree with 'pass_rate'"),
        ("json", {"pass_rate": 0.9, "cases": ROWS}, "'pass_rate' is 0.9, but what was read gives 0.5"),
        ("json", {"n_cases": 3, "cases": ROWS}, "DISAGREE in 1 of 1 file"),
        ("csv", "id,passed\na,true\nb,false\nTotal,1\n", "agree with its row of totals"),
        ("csv", "id,passed\na,true\nb,false\nTotal,100%\n", "DISAGREE"),
        ("json", ROWS, "none found"),
        ("xml", JUNIT.format(tests=2), "agree with 'tests' and its count of passes"),
        ("xml", JUNIT.format(tests=3), "'tests' is 3, but what was read gives 2"),
    ],
)
def test_it_holds_the_result_against_the_totals_that_a_file_states(preview, name, content, verdict):
    write(f"in/2026-03-01.{name}", content)
    assert verdict in preview()


def test_a_harness_s_own_totals_are_checked_too(preview):
    assert "agree with 'results.stats.successes'" in preview(SAMPLES / "promptfoo/echo.json")


@pytest.mark.parametrize(
    ("name", "content", "blank", "found"),
    [
        (
            "json",
            {"cfg": {"model": "wren"}, "out": [{"eval_id": "a", "code": 1}, {"eval_id": "b", "code": 2}]},
            "(item.value ->> '$.code') = 1",
            "wren: 1 of 2 scenarios passed",
        ),
        (
            "jsonl",
            json_lines({"id": "a", "judge's say": "good"}, {"id": "b", "judge's say": "bad"}),
            "(file.json ->> '$.\"judge''s say\"') = 'good'",
            "default: 1 of 2 scenarios passed",
        ),
        (
            "csv",
            'id;"the ""mark"""\na;A\nb;F\n',
            '"the ""mark""" = \'A\'',
            "default: 1 of 2 scenarios passed",
        ),
        (
            "json",
            {
                month: {"x": {"model": "x", "date": f"2026-{month}-01", "hits": 0.5}}
                | {"y": {"model": "y", "date": f"2026-{month}-01", "hits": 0.25}}
                for month in ("01", "02")
            },
            None,
            "y: hits 0.25",
        ),
    ],
)
def test_a_draft_reads_the_file_once_it_is_finished(preview, name, content, blank, found):
    write(f"in/2026-03-01.{name}", content)
    said = preview()
    assert "not read" in said
    assert "Structure of" in said
    draft = entry(said)
    assert tomllib.loads(draft)["sources"][0]["glob"] == f"in/*.{name}"
    if blank:
        assert blank.partition(" = ")[0] in draft
        write("evalcard.toml", draft)
        assert "Refused" in preview()
    write("evalcard.toml", draft.replace("???", blank or ""))
    assert found in preview()


def test_a_file_with_no_time_is_shown_and_told_what_it_needs(preview):
    write("in/results.json", ROWS)
    said = words(preview())
    assert "Runs 1, with no time" in said
    assert "A build needs a time" in said
    assert "1999" not in said


def test_a_failing_query_is_shown_beside_the_structure(preview):
    write("in/2026-03-01.json", ROWS)
    write("evalcard.toml", "[[sources]]\nglob = 'in'\nsql = 'select nope from read_json($files)'")
    said = words(preview())
    assert '"nope" not found' in said
    assert "2 rows id: a, b passed: true, false" in said
    assert said.endswith("A build would refuse 1 file.")


def test_values_cannot_leak_a_secret_or_drive_the_terminal(preview):
    write("in/a.json", [{"x": fake_key("a1B2"), "y": "\x1b[2Jgone", "z": "a\n::error::b"}] * 2)
    said = preview()
    assert not any(text in said for text in (fake_key("a1B2"), "\x1b", "\n::"))
    assert "gone" in said


def test_files_that_are_read_together_are_one_group(preview):
    for name in "abc":
        result = {
            "testcase": name,
            "model": "wren",
            "tests_outcomes": [name != "c"],
            "chat_hashes": [["a", "b"]],
        }
        write(f"in/2026-03-01/{name}/.aider.results.json", result)
    said = preview()
    assert "3 files, read as aider" in said
    assert "2 of 3 scenarios passed" in said
    assert "side file" not in said


@pytest.mark.parametrize(
    ("content", "blanks", "found"),
    [
        ("metric,score\nrecall,1.0\nprecision,0.5\n", [], "default: recall 1, precision 0.5"),
        (
            "recall,precision\n0.2,0.5\n0.4,0.7\n",
            ["row_number() over ()", "recall > 0.3"],
            "1 of 2 scenarios",
        ),
        (
            "ts,id,a_ok,b_ok\n2026-03-01T02:00:00,x,true,true\n2026-03-01T02:09:00,x,true,false\n"
            "2026-03-01T04:00:00,y,true,true\n",
            ['"ts"::timestamp::date', "a_ok and b_ok"],
            "1 of 2 scenarios passed Totals none found to check against 1 run",
        ),
        (
            "ts,questions,wren\n2026-03-01,91,53/91 (58%)\n2026-03-02,91,66/91 (73%)\n",
            ["split_part(wren, '/', 1)"],
            "66 of 91 scenarios passed",
        ),
    ],
)
def test_a_draft_asks_for_all_that_it_cannot_know(preview, content, blanks, found):
    write("in/2026-03-01.csv", content)
    draft = entry(preview())
    assert draft.count("???") == len(blanks)
    for blank in blanks:
        draft = draft.replace("???", blank, 1)
    write("evalcard.toml", draft)
    assert found in words(preview())


def test_it_says_how_to_read_the_rows_behind_a_file_s_totals(preview):
    rows = [{"fixture": "a.json", "passed": True}, {"fixture": "b.json", "passed": False}]
    write("in/2026-03-01.json", {"n_cases": 2, "n_passed": 1, "cases": rows})
    [warning] = [line for line in preview().splitlines() if "only its totals are read" in line]
    write("evalcard.toml", "\n".join(["[[sources]]", "glob = 'in'", *warning.split("`")[1::2]]))
    assert "Scenarios 2: a.json and b.json" in words(preview())


def test_long_names_of_scenarios_are_shown_by_their_start(preview):
    write("in/2026-03-01.json", [{"id": "refund " * 20, "passed": True}])
    assert "Scenarios 1: refund refund" in words(preview())


def test_the_totals_of_deepeval_s_latest_report_are_checked(preview):
    report = {"testCases": [{"name": "a", "success": True}], "testPassed": 1}
    assert "agree with 'testRunData.testPassed'" in preview(write("latest.json", {"testRunData": report}))
