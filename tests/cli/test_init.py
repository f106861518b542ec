import os
import re
import shutil
import subprocess
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml

from evalcard.starter import action_source
from tests.action.isolation import git, private_environment
from tests.support import run, write

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests/samples"
INSPECT = (SAMPLES / "inspect/capitals-epochs3.eval").read_bytes()
PROMPTFOO = (SAMPLES / "promptfoo/echo.json").read_bytes()
TABLE = "scenario,passed\ns1,true\n"
NIGHTLY, REPORT = Path(".github/workflows/evalcard.yml"), Path(".github/workflows/evalcard-report.yml")


@pytest.fixture(autouse=True)
def _private_git(project, tmp_path_factory, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    for name, value in private_environment(tmp_path_factory.mktemp("home")).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def init(evalcard, project):
    def call(files, *options, in_git=True):
        if in_git:
            git(project, "init")
        for name, content in files.items():
            write(name, content)
        result = evalcard("init", *options)
        assert result.status == 0, result.stderr
        return result

    return call


@pytest.fixture
def runs_in_a_clone(evalcard, project, tmp_path_factory, monkeypatch):
    """Commits everything, moves to where CI would be, and counts the runs there."""

    def call():
        clone = tmp_path_factory.mktemp("clone")
        git(project, "add", "--all")
        git(project, "commit", "--message", "Adopt evalcard")
        git(project, "clone", ".", clone)
        monkeypatch.chdir(clone)
        result = evalcard("query", "select count(*) as n from runs", "--format", "json")
        assert result.status == 0, result.stderr
        return result.json()[0]["n"]

    return call


def contents():
    return {
        path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and ".git" not in path.parts
    }


def workflow(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def action_step(path):
    return next(iter(workflow(path)["jobs"].values()))["steps"][-1]


@pytest.mark.parametrize(
    ("name", "content"), [("logs/a.eval", INSPECT), ("output.json", PROMPTFOO)], ids=["inspect", "promptfoo"]
)
def test_init_then_build_gives_a_site_with_no_edits(init, evalcard, runs_in_a_clone, name, content):
    result = init({name: content})
    assert "failure notes, but no inputs or outputs" in result.stdout
    assert "its Pages are not, it is kept as an artifact" in result.stdout
    built = evalcard("build")
    assert built.status == 0, built.stderr
    assert Path("site/index.html").is_file()
    assert runs_in_a_clone() == 1
    assert not Path("site").exists()


@pytest.mark.parametrize(
    ("files", "runs"),
    [
        ({"logs/a.eval": INSPECT, ".gitignore": "logs/\n"}, 1),
        ({"data/a.eval": INSPECT, ".gitignore": "data/\n"}, 1),
        ({"results/a.csv": TABLE, "results/b.csv": TABLE.replace("s1", "s2")}, 1),
        (
            {
                "e/out.json": PROMPTFOO,
                "e/tsconfig.json": "{// no\n}",
                "package.json": {},
                "p.csv": "a,b\n1,2\n",
            },
            1,
        ),
        ({"logs/a.eval": INSPECT, "data/runs/mine.json": "{", "site/index.html": "mine"}, 1),
        ({"a.eval": INSPECT, "data": "a file"}, 1),
        ({"data/runs/a.json": run()}, 1),
    ],
    ids=[
        "ignored",
        "data is ignored",
        "undated",
        "unrelated files",
        "names taken",
        "data is a file",
        "run files",
    ],
)
def test_every_result_reaches_ci_and_nothing_is_overwritten(init, runs_in_a_clone, files, runs):
    for name, content in files.items():
        write(name, content)
    before = contents()
    init({})
    assert before.items() <= contents().items()
    assert runs_in_a_clone() == runs


def test_another_site_is_left_alone(init):
    init({"a.eval": INSPECT, "site/index.html": "mine"})
    assert 'out = "scorecard-site"' in Path("evalcard.toml").read_text()
    assert list(Path("site").iterdir()) == [Path("site/index.html")]


def test_a_committed_history_is_not_taken_for_results(init):
    line = {
        "at": "2026-03-01T02:00:00Z",
        "suite": "demo",
        "candidate": "a",
        "status": "pass",
        "passed": 1,
        "scored": 1,
    }
    init({"data/runs/a.json": run(), "site/history.jsonl": line})
    assert 'data = ["data/runs", "data"]' in Path("evalcard.toml").read_text()


def test_outside_git(init, evalcard):
    init({"logs/a.eval": INSPECT}, in_git=False)
    assert evalcard("validate").status == 0
    assert 'branches: ["main"]' in NIGHTLY.read_text()


def test_it_warns_against_overwriting_a_result_that_is_read_in_place(init):
    assert "Give each later run a new file in results:" in init({"results/output.json": PROMPTFOO}).stdout


def test_with_no_results_it_says_how_to_add_some(init, runs_in_a_clone, evalcard):
    result = init({})
    assert "Found no results" in result.stdout
    assert "evalcard add FILE" in result.stdout
    assert evalcard("add", SAMPLES / "promptfoo/echo.json").status == 0
    assert runs_in_a_clone() == 1


def test_a_second_init_changes_nothing_and_does_not_claim_to_be_private(init):
    init({"r.csv": TABLE})
    before = contents()
    again = init({}, "--private")
    assert contents() == before
    assert "--private changed nothing" in again.stderr
    assert "still decides where the site goes" in again.stdout


def test_existing_files_are_kept_and_a_suite_that_publishes_more_is_declared(init):
    mine = {"evalcard.toml": '[suites.demo]\npublish = "text"\n', str(REPORT): "mine"}
    result = init(mine)
    assert {name: Path(name).read_text() for name in mine} == mine
    assert "failure notes, inputs and outputs" in result.stdout
    assert NIGHTLY.is_file()


def test_private_never_asks_for_pages(init):
    assert "Pages" not in init({}, "--private").stdout
    assert action_step(NIGHTLY)["with"]["publish"] == "artifact"
    assert workflow(NIGHTLY)["jobs"]["scorecard"]["permissions"] == {"contents": "write"}


def test_on_a_feature_branch_the_workflow_still_follows_the_main_one(init, project):
    git(project, "init", "--initial-branch=master")
    git(project, "commit", "--allow-empty", "--message", "Start")
    git(project, "switch", "--create", "adopt")
    init({})
    assert 'branches: ["master"]' in NIGHTLY.read_text()


def test_below_the_top_of_a_repository(init, project, monkeypatch):
    git(project, "init")
    monkeypatch.chdir(write("evals/a.eval", INSPECT).parent.resolve())
    assert "move .github there" in init({}).stderr
    assert action_step(REPORT)["with"]["config"] == "evals/evalcard.toml"


def test_the_copied_action_holds_this_evalcard_and_git_must_not_ignore_it(init):
    result = init({".gitignore": "*.whl\n"})
    folder = Path(action_step(NIGHTLY)["uses"])
    [wheel] = folder.glob("*.whl")
    assert (folder / "action.yml").is_file()
    assert {"evalcard/action/__main__.py", "evalcard_templates/frame.html"} <= set(
        zipfile.ZipFile(wheel).namelist()
    )
    metadata = zipfile.ZipFile(wheel).read(f"{wheel.name.partition('-py3')[0]}.dist-info/METADATA").decode()
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    notify = [f'{each}; extra == "notify"' for each in declared["optional-dependencies"]["notify"]]
    assert re.findall(r"Requires-Dist: (.*)", metadata) == declared["dependencies"] + notify
    assert "\napprise==" in (folder / "constraints.txt").read_text()
    assert f"{wheel}: git ignores this" in result.stderr


def test_a_named_action_is_not_copied(init, evalcard):
    assert evalcard("init", "--action", "no-reference").status == 1
    init({}, "--action", "acme/evalcard@v1")
    assert action_step(NIGHTLY)["uses"] == action_step(REPORT)["uses"] == "acme/evalcard@v1"
    assert not Path(".github/actions").exists()


@pytest.fixture
def _installed_from_github(monkeypatch):
    installed = action_source.distribution("evalcard")
    origin = '{"url": "https://github.com/acme/evalcard.git", "vcs_info": {"commit_id": "abc123"}}'
    read = installed.read_text
    installed.read_text = lambda name: origin if name == "direct_url.json" else read(name)
    monkeypatch.setattr(action_source, "distribution", lambda _name: installed)


@pytest.mark.usefixtures("_installed_from_github")
def test_a_copy_installed_from_github_points_at_its_own_commit(init):
    assert "--action local" in init({}).stdout
    assert action_step(NIGHTLY)["uses"] == "acme/evalcard@abc123"
    assert "--action did not change" in init({}, "--action", "local").stderr


@pytest.mark.usefixtures("_installed_from_github")
def test_the_local_copy_can_be_forced(init):
    init({}, "--action", "local")
    assert action_step(NIGHTLY)["uses"] == action_step(REPORT)["uses"] == "./.github/actions/evalcard"
    assert Path(".github/actions/evalcard/action.yml").is_file()


@pytest.mark.skipif(
    not shutil.which("actionlint"), reason="THE GENERATED WORKFLOWS WERE NOT CHECKED: no actionlint"
)
@pytest.mark.parametrize("options", [[], ["--private"]], ids=["pages", "private"])
def test_the_workflows_are_actionlint_clean_also_with_the_evaluation_filled_in(init, options):
    init({"logs/a.eval": INSPECT}, *options)
    for path in (NIGHTLY, REPORT):
        filled = re.sub(
            r"# (- name: Evaluate|  \S|results:|confirm-command:|harness:)", r"\1", path.read_text()
        )
        copy = write(path.with_stem(f"{path.stem}-filled"), filled)
        assert f"--log-dir {action_step(copy)['with']['results']}" in filled
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_gitlab_project_with_a_pipeline_gets_a_file_to_include(init):
    result = init({".gitlab-ci.yml": "build: {script: make}\n"}, "--ci", "gitlab", "--private")
    assert Path(".gitlab-ci.yml").read_text() == "build: {script: make}\n"
    assert "add .gitlab/evalcard.yml under `include`" in result.stdout
    jobs = workflow(Path(".gitlab/evalcard.yml"))
    assert (jobs["evalcard"]["variables"]["EVALCARD_PUBLISH"], "evalcard-pages" in jobs) == (
        "artifact",
        False,
    )
    assert not Path(".github").exists()


@pytest.mark.usefixtures("_installed_from_github")
def test_gitlab_gets_a_copy_and_one_pipeline_however_often_init_runs(init, evalcard):
    assert evalcard("init", "--ci", "gitlab", "--action", "acme/evalcard@v1").status == 1
    init({}, "--ci", "gitlab")
    assert {path.suffix for path in Path(".gitlab/evalcard").iterdir()} == {".txt", ".whl"}
    before = contents()
    init({}, "--ci", "gitlab")
    assert contents() == before


def settings():
    return tomllib.loads(Path("evalcard.toml").read_text(encoding="utf-8"))


def night(passes, size=40):
    rows = (f"q{n},{'pass' if n < passes else 'fail'},0.8,0.1,3" for n in range(size))
    return "\n".join(["Frage,Urteil,faithfulness,toxicity,hops", *rows])


def test_init_writes_a_mapping_and_a_bar_that_suit_the_data(init, evalcard, runs_in_a_clone):
    result = init({f"evals/2026-03-0{day}.csv": night(passes) for day, passes in enumerate((22, 22, 4), 1)})
    written = settings()
    assert written["sources"] == [
        {"glob": "evals/*.csv", "fields": {"scenario": "Frage", "outcome": "Urteil"}}
    ]
    assert "metrics" not in written
    assert "which way is `better` for faithfulness, hops and toxicity" in result.stdout
    assert written["defaults"]["fail_under"] == 0.4
    assert "usually 22 of 40 scenarios passed" in result.stdout
    assert "Frage as scenario, Urteil as outcome" in result.stdout
    assert evalcard("gate").status == 2
    assert runs_in_a_clone() == 3


def test_init_maps_a_file_for_each_trial_and_gives_each_suite_a_bar(init):
    rows = [("x", "a", True), ("x", "b", False), ('y "2"', "a", True)]
    init(
        {
            f"results/2026-03-01/{n}.json": {"suite": suite, "task_id": name, "passed": passed}
            for n, (suite, name, passed) in enumerate(rows)
        }
    )
    assert settings()["suites"] == {"x": {"fail_under": 0.35}, 'y "2"': {"fail_under": 0.95}}


def test_init_maps_neither_unrelated_files_nor_one_of_several_lists(init):
    rows = [{"id": "a", "passed": True}]
    result = init(
        {"config/flags.csv": "name,enabled\na,true\nb,false\n", "evals/a.json": {"x": rows, "y": rows}}
    )
    assert "sources" not in settings()
    assert ("evals/a.json: left out" in result.stderr, "flags.csv" in result.stderr) == (True, False)


def test_init_offers_the_versions_of_an_overwritten_file(init, project):
    git(project, "init")
    for count in range(1, 4):
        write("my results.csv", TABLE + "s2,false\n" * count)
        git(project, "add", "--all")
        git(project, "commit", "--message", "Nightly")
    assert "Recover 3 versions from git: evalcard add --from-git './my results.csv'" in init({}).stdout


def test_undated_runs_are_given_no_made_up_order(init, project):
    git(project, "init")
    for step in (2, 30, 100):
        write(f"results/ckpt_{step}.csv", TABLE + "s2,false\n" * step)
        git(project, "add", "--all")
        git(project, "commit", "--message", "Checkpoint")
    result = init({})
    assert not list(Path("data").rglob("*.json"))
    assert "nothing says which came first" in result.stderr
    assert "Recover 3 versions from git: evalcard add --from-git ./results/ckpt_100.csv" in result.stdout


def test_versions_are_counted_across_renames(init, project):
    git(project, "init")
    for count, name in enumerate(["a.csv", "a.csv", "b.csv", "c.csv"], start=1):
        for earlier in project.glob("*.csv"):
            earlier.unlink()
        write(name, TABLE + "".join(f"case{number},true\n" for number in range(20 + min(count, 3))))
        git(project, "add", "--all")
        git(project, "commit", "--message", "Nightly")
    assert "Recover 3 versions from git: evalcard add --from-git ./c.csv" in init({}).stdout


def test_labels_and_params_are_listed(init):
    rows = "".join(f"q{number},true,{'ab'[number % 2]},j-1\n" for number in range(8))
    said = init({"results.csv": f"case,passed,category,judge_model\n{rows}"}).stdout
    assert "  labels: category\n  params: judge_model\n" in said


def test_a_night_of_ones_among_grades_suggests_no_pass_rate(init):
    files = {f"results/2026-03-0{day}.csv": f"case,score\na,{day}\nb,1\n" for day in (1, 4)}
    assert "no pass rate" in init(files).stdout
