"""`evalcard bisect` in real repositories, and its search under noise."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

from evalcard.evidence.reruns.bisecting import Bisector
from evalcard.evidence.reruns.repository import Range, Repository
from evalcard.stats.noisy_search import Record
from tests.evidence.reruns import Scripted, git
from tests.support import run, scenarios, trials, write, write_runs

GOOD, BAD, CRASH = {}, {"outcomes": {"s1": "f"}, "status": 1}, {"fault": "crash"}


def commit(script):
    write("harness.json", script)
    git("add", "harness.json")
    git("commit", "--allow-empty", "-m", f"Change {len(git('log', '--all', '--oneline').splitlines())}")
    return git("rev-parse", "HEAD")


def broke(good, bad, earlier=None):
    """s1 broke on night 11, and reruns confirmed it."""
    past = [
        run(scenarios("p p p"), night=n, commit=good if n == 10 else earlier or good) for n in range(1, 11)
    ]
    check = run(trials("s1", "ffff"), night=11.1, confirms="2026-03-11")
    write_runs("data/runs", *past, run(scenarios("f p p", cost_usd=0.1), night=11, commit=bad), check)


@pytest.fixture
def harness(project, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path_factory.mktemp("home")))
    git("init", "-b", "main")
    return Scripted(home)


@pytest.fixture
def history(harness):
    def make(*scripts):
        commits = list(map(commit, scripts))
        broke(commits[0], commits[-1])
        return commits

    return make


@pytest.fixture
def bisect(evalcard, harness):
    return lambda *arguments: evalcard("bisect", "--command", harness.command, "--json", *arguments)


def checkout():
    return (
        git("status", "--porcelain"),
        git("worktree", "list"),
        git("reflog"),
        Path("harness.json").read_text(),
    )


def test_it_finds_the_commit_and_leaves_a_dirty_checkout_alone(
    history, bisect, harness, monkeypatch, project
):
    commits = history(*[GOOD] * 5, *[BAD] * 3)
    write("harness.json", CRASH)
    write(".git/hooks/post-checkout", f"#!/bin/sh\ntouch {project}/hooked").chmod(0o755)
    monkeypatch.setenv("GIT_INDEX_FILE", str(project / ".git/index"))
    before = checkout()
    result = bisect()
    assert (result.status, result.json()["cause"], result.json()["commit"]) == (0, "commit", commits[5])
    assert result.json()["trials"] == sum(count for _, count in harness.calls)
    assert {tuple(names) for names, _ in harness.calls} == {("s1",)}
    assert "Change 5" in result.stderr
    assert checkout() == before


def test_if_the_good_commit_fails_too_the_cause_is_outside(history, bisect):
    history(BAD, BAD, BAD)
    result = bisect()
    assert (result.status, result.json()["cause"], result.json()["commit"]) == (0, "outside", None)


@pytest.mark.parametrize(("script", "cause"), [(BAD, "outside"), (GOOD, "unclear")])
def test_two_runs_of_one_commit(history, bisect, script, cause):
    history(script)
    assert bisect().json()["cause"] == cause


def test_a_lucky_last_good_run_is_not_taken_for_an_outside_cause(harness, bisect):
    commits = list(map(commit, [GOOD, GOOD, BAD, BAD, BAD]))
    broke(commits[3], commits[4], earlier=commits[0])
    assert bisect().json()["commit"] == commits[2]


def test_a_bad_commit_that_passes_now_is_unclear(history, bisect):
    commits = history(GOOD, GOOD, GOOD)
    result = bisect()
    assert (result.status, result.json()["cause"], result.json()["range"]) == (2, "unclear", commits[1:])
    assert "passes now" in result.stderr


def test_the_budget_leaves_a_range(history, bisect):
    commits = history(*[GOOD] * 7, *[BAD] * 2)
    found = bisect("--max-trials", 9).json()
    assert (found["cause"], found["trials"]) == ("unclear", 9)
    assert commits[7] in found["range"]


@pytest.mark.parametrize("script", [CRASH, {"default": "e"}, {"runs": ["s1", "s2"], "default": "f"}])
def test_a_commit_that_cannot_run_is_skipped(history, bisect, script):
    commits = history(GOOD, script, script, script, GOOD, BAD)
    result = bisect()
    assert result.json()["commit"] == commits[5]
    assert "skipped" in result.stderr


def test_commits_that_cannot_run_are_not_blamed_or_cleared(history, bisect):
    commits = history(GOOD, GOOD, CRASH, BAD, BAD)
    found = bisect().json()
    assert (found["cause"], found["range"]) == ("unclear", commits[2:4])


def test_an_end_that_cannot_run_is_an_error(history, bisect):
    history(CRASH, BAD)
    result = bisect()
    assert (result.status, result.stdout) == (1, "")
    assert "the good commit" in result.stderr
    assert len(git("worktree", "list").splitlines()) == 1


def test_it_looks_inside_a_merged_branch(harness, bisect):
    fork, good = commit(GOOD), commit(GOOD)
    commit(GOOD)
    git("checkout", "-b", "side", fork)
    side = [commit(script) for script in (GOOD, BAD, BAD)]
    git("checkout", "main")
    git("merge", "--no-edit", "side")
    broke(good, commit(BAD))
    assert bisect().json()["commit"] == side[1]


def test_it_runs_in_the_matching_subfolder(harness, bisect, project, monkeypatch):
    (project / "evals").mkdir()
    monkeypatch.chdir(project / "evals")
    commits = list(map(commit, [GOOD, BAD, BAD]))
    broke(commits[0][:7], commits[2][:7])
    assert bisect().json()["commit"] == commits[1]


def test_a_program_that_git_does_not_track_is_found(history, evalcard, harness):
    commits = history(GOOD, BAD)
    write("bin/rerun", f"#!/bin/sh\nexec {harness.command}").chmod(0o755)
    assert commits[1][:12] in evalcard("bisect", "--command", "bin/rerun").stdout


def test_a_shallow_clone_is_named(history, bisect, project, monkeypatch):
    history(GOOD, GOOD, BAD)
    git("clone", "--depth", 1, project.as_uri(), "shallow")
    monkeypatch.chdir("shallow")
    result = bisect(project / "data/runs")
    assert (result.status, "shallow clone" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("ends", "message"),
    [
        (lambda commits: (None, commits[1]), "records no commit"),
        (lambda commits: ("main", commits[1]), "no commit or tag 'main'"),
        (lambda commits: ("--output=x", commits[1]), "no commit or tag"),
        (reversed, "does not descend"),
    ],
)
def test_ends_that_give_no_range_are_named(harness, bisect, ends, message):
    broke(*ends([commit(GOOD), commit(BAD)]))
    result = bisect()
    assert (result.status, message in result.stderr, harness.calls) == (1, True, [])


def test_a_dry_run_shows_the_cost(history, evalcard, harness):
    history(GOOD, GOOD, BAD)
    result = evalcard("bisect", "--command", harness.command, "--dry-run")
    assert "over 2 commits" in result.stdout
    assert "the most is 200 (about $20.00)" in result.stdout
    assert harness.calls == []


def test_a_suspect_is_bisected_by_name(harness, bisect, given):
    commits = list(map(commit, [GOOD, GOOD, BAD]))
    given(*(run(scenarios("p p"), night=n, commit=commits[0]) for n in range(1, 11)))
    given(run(scenarios("f p"), night=11, commit=commits[2]))
    assert "--scenario" in bisect().stderr
    assert "no fall of a scenario named 's2'" in bisect("--scenario", "s2").stderr
    assert bisect("--scenario", "s1").json()["commit"] == commits[2]


def test_a_fall_in_a_score_is_bisected(harness, bisect, given):
    commits = [commit({"score": [score]}) for score in (0.8, 0.8, 0.5, 0.5)]
    rng = random.Random(1)
    for night in range(1, 13):
        mean, sha = (0.5, commits[3]) if night == 12 else (0.8, commits[0])
        rows = [
            {"scenario": f"s{n}", "outcome": "measured", "score": rng.gauss(mean, 0.05)} for n in range(20)
        ]
        given(run(rows, night=night, commit=sha))
    assert bisect().json()["commit"] == commits[2]
    assert len(harness.calls[0][0]) == 5


@pytest.mark.parametrize(
    ("scripts", "title"),
    [
        ((GOOD, BAD), "One commit caused it"),
        ((BAD, BAD), "No commit caused it"),
        ((GOOD, GOOD), "did not find"),
    ],
)
def test_a_saved_result_is_on_the_incident_s_page(history, bisect, evalcard, site, project, scripts, title):
    history(*scripts)
    bisect("--save")
    [saved] = project.rglob("*.bisect")
    assert json.loads(saved.read_text())["schema"] == "evalcard.bisect/1"
    assert saved.name not in evalcard("build").stderr
    assert title in site.words("**/incidents/a/*.html")


def test_a_damaged_saved_result_does_not_stop_the_build(history, bisect, evalcard, site, project):
    history(BAD, BAD)
    bisect("--save")
    write(next(project.rglob("*.bisect")), "<<<<<<<")
    assert evalcard("build").status == 0
    assert "cannot be read" in site.words("**/incidents/a/*.html")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process_and_no_worktree(history, harness, number):
    history(GOOD, {"fault": "hang"})
    before = checkout()
    status, survivors = harness.interrupt("bisect", number)
    assert (status != 0, survivors, checkout()) == (True, [], before)


def test_what_a_killed_bisect_left_is_removed_but_not_a_running_one_s(history, harness, bisect):
    commits = history(GOOD, BAD)
    leave = "import os, pathlib, sys; from evalcard.evidence.reruns.repository import Repository\n"
    leave += (
        "with Repository(pathlib.Path.cwd()).worktree('HEAD') as w: print(w.scratch, flush=True); os._exit(1)"
    )
    left, gone = (
        Path(subprocess.run([sys.executable, "-c", leave], capture_output=True, text=True).stdout.strip())
        for _ in "ab"
    )
    shutil.rmtree(gone)
    with Repository(Path.cwd()).worktree(commits[0]) as running:
        assert len(git("worktree", "list").splitlines()) == 4
        assert bisect().json()["commit"] == commits[1]
        assert (running.folder.exists(), left.exists(), gone.exists()) == (True, False, False)
    assert len(git("worktree", "list").splitlines()) == 1


RERUN = """
import json, os, pathlib, shop.bot
trials = [{"scenario": "s1", "outcome": shop.bot.OUTCOME}] * int(os.environ["EVALCARD_TRIALS"])
run = {"suite": "demo", "candidate": "a", "at": "2026-01-01T00:00:00Z", "trials": trials}
pathlib.Path(os.environ["EVALCARD_OUT"], "r.json").write_text(json.dumps(run))
"""
# As setuptools maps a package, where a line in a .pth file would put its folder on the path.
FINDER = """
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "shop" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture
def installed(harness, project, tmp_path_factory):
    """A package whose second commit of three broke, and an environment in which pip has recorded it."""
    commits = []
    for outcome in ("pass", "fail", "fail"):
        write("src/shop/__init__.py", "")
        write("src/shop/bot.py", f"OUTCOME = {outcome!r}")
        write("rerun.py", RERUN)
        git("add", "src", "rerun.py")
        commits.append(commit(GOOD))
    broke(commits[0], commits[2])
    venv.create(project / ".venv")
    [packages] = project.glob(".venv/lib/*/site-packages")

    def record(is_editable):
        origin = {"url": project.as_uri(), "dir_info": {"editable": is_editable}}
        write(packages / "shop-1.dist-info/direct_url.json", origin)
        write(packages / "shop-1.dist-info/RECORD", "shop/__init__.py,,\n")

    return SimpleNamespace(packages=packages, record=record, cause=commits[1])


@pytest.mark.parametrize("way", ["path", "finder", "variable"])
def test_an_editable_install_runs_each_commit_s_code(installed, evalcard, project, monkeypatch, way):
    installed.record(is_editable=True)
    write(installed.packages / "finder.py", FINDER.format(str(project / "src/shop/__init__.py")))
    write(installed.packages / "shop.pth", {"path": f"{project}/src", "finder": "import finder"}.get(way, ""))
    monkeypatch.setenv("PYTHONPATH", f"{project}/src" * (way == "variable"))
    assert (
        evalcard("bisect", "--command", ".venv/bin/python rerun.py", "--json").json()["commit"]
        == installed.cause
    )


def test_an_installed_copy_is_refused(installed, evalcard):
    installed.record(is_editable=False)
    shutil.copytree("src/shop", installed.packages / "shop")
    result = evalcard("bisect", "--command", ".venv/bin/python rerun.py")
    assert (result.status, "use `pip install -e`" in result.stderr) == (1, True)


def test_a_command_that_drops_the_redirection_is_not_taken_for_an_outside_cause(
    installed, evalcard, project, monkeypatch
):
    installed.record(is_editable=True)
    write(installed.packages / "shop.pth", f"{project}/src")
    monkeypatch.syspath_prepend(installed.packages)
    result = evalcard("bisect", "--command", f"env PYTHONPATH= {project}/.venv/bin/python rerun.py", "--json")
    assert (result.json()["cause"], "PYTHONPATH" in result.stderr) == ("unclear", True)


def test_luck_seldom_blames_the_wrong_commit():
    rng, right = random.Random(16), 0
    span = Range(list(map(str, range(17))), [[], *([n] for n in range(16))])
    for cause in list(range(1, 17)) * 10:

        def attempt(commit, count, cause=cause):
            return Record(
                sum(rng.random() < (0.95 if int(commit) < cause else 0.05) for _ in range(count)), count
            )

        records = {"before": Record(27, 28), "after": Record(0, 5)}
        verdict = Bisector(attempt=attempt, scenarios=1, budget=200, tell=len, **records).find(span, None)
        right += (verdict.cause, verdict.commits) == ("commit", [str(cause)])
    assert right >= 0.95 * 160


@pytest.mark.parametrize(
    "command",
    [
        "{python} {project}/untracked.py",
        "sh spelled.sh",
        "sh {project}/beside.sh",
    ],
    ids=["Python opens it", "a committed file names it", "the command names a committed file"],
)
def test_a_prompt_read_from_the_checkout_is_not_taken_for_an_outside_cause(
    harness, evalcard, project, command
):
    script = Path(__file__).with_name("scripted_harness.py")
    write(
        "untracked.py",
        f"import os, runpy; os.chdir(os.path.dirname(__file__)); runpy.run_path({str(script)!r})",
    )
    write("spelled.sh", f"cp {project}/harness.json . && exec {harness.command}")
    write("beside.sh", f'cd "$(dirname "$0")" && exec {harness.command}')
    git("add", "spelled.sh", "beside.sh")
    broke(commit(GOOD), commit(BAD))
    command = f"{command.format(python=sys.executable, project=project)} {os.devnull}"
    result = evalcard("bisect", "--command", command, "--json")
    assert (result.status, result.json()["cause"]) == (2, "unclear")
    assert "from your checkout" in result.stderr


def test_an_unchanged_file_of_the_checkout_leaves_the_cause_outside(history, evalcard, project):
    shutil.copy(Path(__file__).with_name("scripted_harness.py"), "rerun.py")
    write("data/runs/notes.md", f"A failure in {project}/harness.json")
    git("add", "rerun.py", "data")
    history(BAD, BAD | {"edited": True})
    result = evalcard("bisect", "--command", f"{sys.executable} {project}/rerun.py {os.devnull}", "--json")
    assert (result.status, result.json()["cause"]) == (0, "outside")
