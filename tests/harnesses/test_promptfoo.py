import shutil

import pytest

from tests.support import write

pytestmark = pytest.mark.skipif(
    not shutil.which("promptfoo"), reason="promptfoo is not installed; run `make harnesses`"
)

COMMAND = "promptfoo eval -c promptfooconfig.json -o new/results.json"
MODEL = """
const fs = require("node:fs");
module.exports = class {
  constructor(options) { this.name = options.config.name; }
  id() { return this.name; }
  async callApi(prompt) {
    const asked = this.name === "judge" ? "judge" : `${this.name} ${prompt}`;
    fs.appendFileSync(process.env.ASKED, asked + "\\n");
    if (this.name === "judge") return { output: '{"pass": true, "score": 1, "reason": "fine"}' };
    const words = fs.readFileSync("broken.txt", "utf8").split("\\n").filter(Boolean);
    return { output: words.some((word) => asked.includes(word)) ? "wrong" : "right", cost: 0.01 };
  }
};
"""
RETRIEVAL = """
module.exports = () => {
  require("node:fs").appendFileSync(process.env.ASKED, "retrieval\\n");
  return { output: "found" };
};
"""
HOOKS = """
import uuid
def each(hook, context):
    if hook == "beforeEach":
        context["test"]["vars"]["nonce"] = str(uuid.uuid4())
        return context
"""


def provider(name):
    return {"id": "file://model.cjs", "label": name, "config": {"name": name}}


TESTS = [
    {"description": "ticket #12", "vars": {"q": "ticket"}},
    {"description": "cities", "vars": {"q": ["Paris", "Rome", "Oslo"]}},
    {"vars": {"q": "undescribed"}},
    {"description": "twins", "vars": {"q": "twin"}},
    {"description": "twins", "vars": {"q": "twin"}, "assert": [{"type": "not-equals", "value": "x"}]},
    {
        "description": "judged",
        "vars": {"q": "file://retrieve.cjs"},
        "assert": [{"type": "llm-rubric", "value": "Kind"}],
    },
    *({"description": f"steady {n}", "vars": {"q": f"q{n}"}} for n in range(20)),
]
CONFIG = {
    "description": "faq",
    "providers": [provider("small"), provider("large")],
    "prompts": ["file://prompts.txt"],
    "defaultTest": {
        "assert": [{"type": "equals", "value": "right"}],
        "options": {"provider": provider("judge")},
    },
    "tests": TESTS,
    "scenarios": [
        {
            "config": [{"vars": {"q": "French"}}, {"vars": {"q": "German"}}],
            "tests": [{"description": "greets"}],
        }
    ],
}


@pytest.fixture(autouse=True)
def files(team):
    write("model.cjs", MODEL)
    write("retrieve.cjs", RETRIEVAL)
    write("prompts.txt", "short {{q}}\n---\nlong {{q}}")
    write("promptfooconfig.json", CONFIG)
    team.breaks()


@pytest.mark.parametrize("config", ["", '[defaults]\npublish = "text"'])
def test_only_the_plan_is_paid_for(team, evalcard, broken, project, config):
    write("evalcard.toml", config)
    team.evaluates(COMMAND, range(28))
    suspects = ["small short ticket", "small short Rome", "large long undescribed", "large long German"]
    team.breaks(*suspects)
    team.evaluates(COMMAND, [28])
    report = (project / "new/results.json").read_bytes()
    team.breaks(*suspects[1:])
    result = evalcard("confirm", "--harness", "promptfoo", "--command", COMMAND)
    assert result.status == 0, result.stderr
    assert team.asked() == dict.fromkeys(suspects, 4)
    assert [(candidate, name.partition(" #")[0]) for candidate, name in broken()] == [
        ("large / prompts.txt (2)", "greets"),
        ("large / prompts.txt (2)", "q=undescribed" if config else "test"),
        ("small / prompts.txt", "cities"),
    ]
    assert (project / "new/results.json").read_bytes() == report


def test_bisect_runs_one_test_for_one_candidate(team, evalcard, query):
    team.evaluates(COMMAND, range(28))
    cause, _ = team.breaks("large short twin"), team.breaks("large short twin")
    team.evaluates(COMMAND, [28])
    *_, last = query("select scenario from trials where outcome = 'fail' order by scenario")
    result = evalcard(
        "bisect", "--harness", "promptfoo", "--command", COMMAND, "--scenario", last["scenario"], "--json"
    )
    assert result.status == 0, result.stderr
    assert result.json()["commit"] == cause
    assert team.asked() == {"large short twin": result.json()["trials"]}


def test_the_team_s_own_hooks_and_prompt_functions_still_run(team, evalcard, broken):
    write("evalcard.toml", '[defaults]\nignore_vars = ["nonce"]')
    write("hooks.py", HOOKS)
    write("prompt.cjs", "module.exports = ({ vars }) => `made ${vars.q.toUpperCase()}`;")
    own = {
        "prompts": ["file://prompt.cjs"],
        "providers": [provider("small")],
        "extensions": ["file://hooks.py:each"],
    }
    write("promptfooconfig.json", CONFIG | own | {"tests": TESTS[:8], "scenarios": []})
    team.evaluates(COMMAND, range(28))
    team.breaks("FOUND")
    team.evaluates(COMMAND, [28])
    result = evalcard("confirm", "--harness", "promptfoo", "--command", COMMAND)
    assert result.status == 0, result.stderr
    assert team.asked() == {"retrieval": 4, "small made FOUND": 4, "judge": 4}
    assert len(broken()) == 1


def test_an_output_that_a_script_names_is_not_overwritten(team, evalcard, project):
    team.evaluates(COMMAND, range(28))
    team.breaks("small short ticket")
    team.evaluates(COMMAND, [28])
    report = (project / "new/results.json").read_bytes()
    write("eval.sh", f'{COMMAND} "$@"')
    result = evalcard("confirm", "--harness", "promptfoo", "--command", "sh eval.sh")
    assert (result.status, "would overwrite" in result.stderr) == (1, True), result.stderr
    assert (project / "new/results.json").read_bytes() == report
