"""What nobody chose to publish reaches no output and no stored file."""

import csv
import io
import json
import random
from pathlib import Path

import pytest

from tests.support import json_lines, run, trials, write

SAMPLES = Path(__file__).parents[1] / "samples"
TEXTS = [
    "customer",
    "reporter",
    "message",
    "feedback",
    "Account Name",
    "link",
    "city",
    "agent_reply",
    "body",
    "who",
]
NUMBERS = ["phone", "card_number", "salary", "order", "Zip", "amount"]
INPUTS = ["question", "response", "expected", "context"]
MARK, NUMBER = "zzmark", "8675309"


def everything(evalcard, project):
    """The site, the stored runs, an export and what the commands print."""
    assert evalcard("build").status == 0
    assert evalcard("export", "--out", "exported", "--format", "csv").status == 0
    printed = [evalcard(command).stdout for command in ("gate", "diff")]
    files = (path for name in ("site", "data", "exported") for path in (project / name).rglob("*.*"))
    texts = [path.read_text() for path in files if path.is_file() and not path.name.startswith("vega")]
    return "".join([*printed, *texts]).replace(",", "")


def table(chance, night):
    # One value throughout looks like a setting, a few like a category, and many like prose.
    spread = {name: chance.choice([1, 2, 99]) for name in TEXTS + NUMBERS}
    for number in range(8):
        passed = number < 7 - 4 * (night == 3)
        row = {"id": f"q{number}", "passed": passed, "topic": "ab"[number % 2], "zest": number % 5}
        row |= {name: f"{MARK}{number % spread[name]}" for name in TEXTS}
        row |= {name: int(f"{NUMBER}{number % spread[name]}") for name in NUMBERS}
        yield row | dict.fromkeys(INPUTS, f"{MARK} {number}") | {"comment": MARK if passed else "too vague"}


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


FORMS = {
    "csv": as_csv,
    "jsonl": lambda rows: json_lines(*rows),
    "json": lambda rows: {"owner": MARK, "meta": {"requested_by": MARK}, "results": rows},
}


@pytest.mark.parametrize("seed", range(6))
def test_a_marker_in_every_unmapped_column_and_input_is_in_no_output(evalcard, project, seed):
    chance, (suffix, form) = random.Random(seed), list(FORMS.items())[seed % 3]
    names = chance.sample(TEXTS + NUMBERS + INPUTS, 12)
    for night in (1, 2, 3):
        kept = ["id", "passed", "topic", "zest", "comment", *names]
        write(
            f"in/2026-03-0{night}.{suffix}",
            form([{name: row[name] for name in kept} for row in table(chance, night)]),
        )
    if seed < 3:
        assert evalcard("add", "in").status == 0
    else:
        write("evalcard.toml", 'data = ["in"]')
    said = everything(evalcard, project)
    assert (MARK in said, NUMBER in said) == (False, False)
    assert all(word in said for word in ("zest", "topic", "too vague"))


@pytest.mark.parametrize(
    ("config", "is_read"),
    [
        ("", False),
        ('publish = "text"', True),
        ('[[sources]]\nglob = "data"\nfields = { notes = "comment" }', True),
    ],
)
def test_a_comment_beside_only_a_score_is_read_only_on_request(read, config, is_read):
    write("data/runs/2026-03-01.csv", f"id,score,comment\na,0.9,{MARK}\nb,0.2,{MARK}\n")
    [found] = read(config=f"[defaults]\npass_at = 0.5\n{config}")
    assert (MARK in str(found.trials)) == is_read


@pytest.mark.parametrize(
    ("column", "rule"), [("score", "pass_at = 0.5"), ("accuracy", 'pass_when = ["accuracy >= 0.5"]')]
)
def test_add_drops_the_notes_of_rows_that_pass_the_rule(evalcard, project, column, rule):
    write("evalcard.toml", f"[defaults]\n{rule}")
    write("in/2026-03-01.csv", f"id,{column},reason\na,0.9,{MARK}\nb,0.2,too vague\n")
    assert evalcard("add", "in").status == 0
    [stored] = (json.loads(path.read_text()) for path in project.glob("data/runs/*/*.json"))
    assert [each.get("notes") for each in stored["trials"]] == [None, ["too vague"]]


def test_a_harness_s_metadata_is_a_label_only_if_it_is_known_or_listed(read):
    cases = [
        {
            "name": f"c{n}",
            "assertions": {"ok": {"value": True}},
            "scores": {},
            "labels": {},
            "task_duration": 1,
        }
        | {"metadata": {"customer": "ab"[n % 2], "topic": "x"}}
        for n in range(4)
    ]
    write("data/runs/2026-03-01.json", {"name": "demo", "cases": cases, "failures": []})
    assert read()[0].trials[0]["labels"] == {"topic": "x"}
    [listed] = read(config='[[sources]]\nglob = "data"\nlabels = ["customer"]')
    assert listed.trials[0]["labels"] == {"topic": "x", "customer": "a"}


def test_a_column_is_published_once_the_configuration_names_it(read):
    write("data/runs/2026-03-01.csv", "id,passed,Product,elo\na,1,tea,1500\nb,0,cups,1400\n")
    assert read()[0].trials[0] == {"scenario": "a", "outcome": "pass", "trial": 1}
    [named] = read(
        config='[metrics.elo]\nbetter = "higher"\n[[sources]]\nglob = "data"\nlabels = ["product"]'
    )
    assert (named.trials[0]["labels"], named.trials[0]["metrics"]) == ({"Product": "tea"}, {"elo": 1500})


def test_a_junit_property_that_is_no_score_is_no_metric(read):
    values = {"phone": 4155550142, "zest": 3, "metrics.elo": 1500}
    listed = "".join(f'<property name="{name}" value="{value}"/>' for name, value in values.items())
    write(
        "data/runs/2026-03-01.xml",
        f'<testsuite><testcase name="t"><properties>{listed}</properties></testcase></testsuite>',
    )
    assert read()[0].trials[0]["metrics"] == {"zest": 3, "elo": 1500}


@pytest.mark.parametrize(
    ("publish", "flags", "kept"),
    [
        ("notes", [], {"notes"}),
        ("numbers", [], set()),
        ("text", [], {"notes", "input", "output"}),
        ("notes", ["--keep-text"], {"notes", "input", "output"}),
        ("text", ["--no-text"], {"notes"}),
    ],
)
def test_add_stores_what_publish_allows_unless_told_otherwise(evalcard, project, publish, flags, kept):
    write("evalcard.toml", f'publish = "{publish}"')
    assert (
        evalcard(
            "add", write("r.json", run(trials("s", "f", notes="n", input="i", output="o"))), *flags
        ).status
        == 0
    )
    [stored] = project.glob("data/runs/*/*.json")
    assert json.loads(stored.read_text())["trials"][0].keys() & {"notes", "input", "output"} == kept


def test_adding_again_takes_back_no_text_that_was_kept_on_purpose(evalcard, project):
    source = write("r.json", run(trials("s", "f", output="an answer")))
    evalcard("add", source, "--keep-text")
    assert evalcard("add", source).stdout.startswith("unchanged")
    assert "an answer" in next(project.glob("data/runs/*/*.json")).read_text()


def promptfoo(night):
    rows = [
        {"provider": {"id": "echo"}, "prompt": {"label": "p"}, "promptIdx": 0, "testIdx": n, "success": n < 1}
        | {"vars": {"question": f"{MARK} {n}"}, "testCase": {"vars": {"question": f"{MARK} {n}"}}}
        for n in range(2)
    ]
    results = {"version": 3, "timestamp": f"2026-03-0{night}T02:00:00Z", "results": rows, "stats": {}}
    return write(
        f"in/{night}.json", {"evalId": f"e{night}", "results": results, "config": {"description": "demo"}}
    )


def test_a_test_that_its_inputs_name_keeps_its_history_whatever_is_published(evalcard, query, project):
    named = [{"scenario": f"question={MARK} {n}", "outcome": "pass", "version": "0" * 8} for n in range(2)]
    stored = write("data/runs/old.json", run(named, candidate="echo / p"))
    assert evalcard("add", promptfoo(2)).status == 0
    counts = "select scenario, count(*) as runs from scenario_runs group by 1 order by 1"
    assert [row["runs"] for row in query(counts)] == [2, 2]
    assert MARK not in everything(evalcard, project).replace(stored.read_text().replace(",", ""), "")
    stored.unlink()
    write("evalcard.toml", 'publish = "text"')
    assert evalcard("add", promptfoo(3)).status == 0
    assert query(counts) == [{"scenario": f"question={MARK} {n}", "runs": 2} for n in range(2)]
    assert evalcard("add", promptfoo(2)).status == 0
    assert len(query("from trials")) == 4
