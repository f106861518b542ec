import shlex
import sys

import pytest

from tests.support import write

COMMAND = f"{shlex.quote(sys.executable)} -m pytest evals -x -p no:cacheprovider"
NIGHTLY = f"{COMMAND} --maxfail=0 --junitxml=new/report.xml"
TESTS = """
import os, pathlib, pytest

def ask(question):
    with open(os.environ["ASKED"], "a") as asked:
        print(question, file=asked)
    return not any(word in question for word in pathlib.Path("broken.txt").read_text().splitlines())

@pytest.mark.parametrize("question", ["ticket #12", "a, b [c] or d", "naïve", *(f"q{n}" for n in range(12))])
def test_answer(question):
    assert ask(question)

@pytest.fixture(scope="module")
def kept_answer():
    return ask("kept")

class TestTone:
    def test_kept(self, kept_answer):
        assert kept_answer

@pytest.mark.parametrize("case", [object(), object()], ids=repr)
def test_object(case, request):
    assert ask(f"object {request.node.callspec.indices['case']}")
"""


@pytest.fixture(autouse=True)
def good_nights(team):
    write("evals/test_faq.py", TESTS)
    team.breaks()
    team.evaluates(NIGHTLY, range(28))


def test_only_the_suspects_are_rerun_each_in_a_fresh_process(team, evalcard, broken, project):
    suspects = ("a, b [c] or d", "kept", "object 1")
    team.breaks(*suspects)
    team.evaluates(NIGHTLY, [28])
    report = (project / "new/report.xml").read_bytes()
    team.breaks(*suspects[1:])
    result = evalcard("confirm", "--harness", "pytest", "--command", f"{COMMAND} --junitxml=new/report.xml")
    assert result.status == 0, result.stderr
    assert team.asked() == dict.fromkeys(suspects, 4)
    assert [name for _, name in broken()] == [
        "evals.test_faq.TestTone::test_kept",
        "evals.test_faq::test_object[<object object>] (2)",
    ]
    assert (project / "new/report.xml").read_bytes() == report


def test_bisect_finds_a_test_that_has_an_alias(team, evalcard):
    write("evalcard.toml", '[defaults]\naliases = { "evals.test_faq::test_answer[ticket #12]" = "ticket" }')
    cause, _ = team.breaks("ticket"), team.breaks("ticket")
    team.evaluates(NIGHTLY, [28])
    result = evalcard("bisect", "--harness", "pytest", "--command", COMMAND, "--scenario", "ticket", "--json")
    assert result.status == 0, result.stderr
    assert result.json()["commit"] == cause
    assert team.asked() == {"ticket #12": result.json()["trials"]}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{COMMAND} -k object", "collects no test named"),
        ("true", "wrote no report"),
        (f"{COMMAND} --nonesuch", "status 4"),
    ],
)
def test_a_command_that_cannot_run_the_suspect_asks_no_model(team, evalcard, command, message):
    team.breaks("ticket")
    team.evaluates(NIGHTLY, [28])
    result = evalcard("confirm", "--harness", "pytest", "--command", command)
    assert (result.status, message in result.stderr, team.asked()) == (1, True, {})
