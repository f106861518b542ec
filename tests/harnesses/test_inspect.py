import shutil

import pytest

from tests.support import write

pytestmark = pytest.mark.skipif(
    not shutil.which("inspect"), reason="Inspect is not installed; run `make harnesses`"
)

COMMAND = "inspect eval tasks.py --model scripted/small,scripted/large --limit 50 --log-dir new"
MODEL = """
import os, pathlib
from inspect_ai.model import ModelAPI, ModelOutput, modelapi

class Scripted(ModelAPI):
    async def generate(self, input, tools, tool_choice, config):
        asked = f"{self.model_name} {input[-1].text}"
        with open(os.environ["ASKED"], "a") as file:
            print(asked, file=file)
        is_wrong = any(word in asked for word in pathlib.Path("broken.txt").read_text().splitlines())
        return ModelOutput.from_content(self.model_name, "wrong" if is_wrong else "right")

@modelapi(name="scripted")
def scripted():
    return Scripted
"""
TASKS = """
import json, pathlib
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.solver import generate

@task
def named():
    ids = ["ticket #12", "a, b", "star*", "starling", "x[1]", "x1", "1", *(f"q{n}" for n in range(20))]
    return Task([Sample(f"named {each}.", target="right", id=each) for each in ids], solver=generate(), scorer=includes())

@task
def numbered():
    questions = json.loads(pathlib.Path("questions.json").read_text())
    return Task([Sample(each, target="right") for each in questions], solver=generate(), scorer=includes())
"""
QUESTIONS = [f"question {n}." for n in range(12)]


@pytest.fixture(autouse=True)
def files(team, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(extension := tmp_path_factory.mktemp("extension")))
    write(extension / "scripted.py", MODEL)
    write(extension / "scripted-1.dist-info/METADATA", "Name: scripted\nVersion: 1\n")
    write(extension / "scripted-1.dist-info/entry_points.txt", "[inspect_ai]\nscripted = scripted\n")
    write("tasks.py", TASKS)
    write("questions.json", QUESTIONS)
    team.breaks()


def test_one_model_takes_only_the_suspects_of_one_task(team, evalcard, broken):
    team.evaluates(COMMAND, range(28))
    suspects = [f"large named {each}." for each in ("1", "a, b", "star*", "x[1]")]
    team.breaks(*suspects)
    team.evaluates(COMMAND, [28])
    team.breaks(*suspects[1:])
    result = evalcard("confirm", "--harness", "inspect", "--command", COMMAND)
    assert result.status == 0, result.stderr
    assert team.asked() == dict.fromkeys(suspects, 4)
    assert broken() == [("scripted/large", each) for each in ("a, b", "star*", "x[1]")]


def test_a_question_without_an_id_is_found_where_it_has_moved_to(team, evalcard, broken):
    team.evaluates(COMMAND, range(28))
    write("questions.json", ["inserted.", *QUESTIONS])
    team.breaks("small question 4.")
    team.evaluates(COMMAND, [28])
    result = evalcard("confirm", "--harness", "inspect", "--command", COMMAND)
    assert result.status == 0, result.stderr
    assert team.asked() == {"small question 4.": 4}
    assert broken() == [("scripted/small", "5")]
    # At the good commit, that id is another question, which must not be taken for this one.
    result = evalcard("bisect", "--harness", "inspect", "--command", COMMAND)
    assert (result.status, "sample 6 is another question here" in result.stderr) == (1, True), result.stderr


def test_bisect_under_another_suite_name_and_with_a_cache(team, evalcard):
    command = "inspect eval tasks.py@named --model scripted/small --log-dir new"
    team.evaluates(command, range(28), "--suite", "faq")
    cause, _ = team.breaks("ticket"), team.breaks("ticket")
    team.evaluates(command, [28], "--suite", "faq")
    result = evalcard(
        "bisect",
        "--harness",
        "inspect",
        "--command",
        f"{command} --cache",
        "--scenario",
        "ticket #12",
        "--json",
    )
    assert result.status == 0, result.stderr
    assert result.json()["commit"] == cause
    assert team.asked() == {"small named ticket #12.": result.json()["trials"]}
