"""The Governance page and governance.json."""

import json
from pathlib import Path

import pytest
import yaml

from evalcard.model.config import Config
from evalcard.workflows.watch.files import read_watchlist
from evalcard.workflows.watch.prescreen import Prescreen
from evalcard.workflows.watch.ranking import ranking
from tests.support import at, run, scenarios, write

ROOT = Path(__file__).parents[3]
STAGES = """
[stages.smoke]
min_scenarios = 1
require = ["pass_rate >= 1"]
[stages.shadow]
after = "smoke"
min_scenarios = 50
baseline = "a"
"""


@pytest.fixture
def published(build):
    return lambda *runs: json.loads(build(*runs, config=STAGES).raw("governance.json"))


def passing(night=1):
    return run(scenarios("p p"), candidate="b", night=night, stage="smoke")


def standing(found):
    return [found["candidates"][0][key] for key in ("status", "current_gate", "next_gate")]


def test_no_data_no_page(build):
    assert not [name for name in build(run()).files() if "governance" in name]


def test_a_healthy_watch_with_a_decision(watch, published, site, project):
    watch()
    topics = dict.fromkeys(("approver", "cost", "latency", "security", "rollback", "integration"), "the team")
    decision = {"candidate": "b", "stage": "smoke", "run": at(1), "date": at(2), **topics}
    write(project / "data/decisions/b.yaml", decision)
    found = published(run(), passing())
    assert (found["health"], found["next_run"], found["stale_after"]) == ("ok", at(8), at(8.25))
    assert (found["production"]["incumbents"], found["production"]["decision"]["candidate"]) == (["a"], "b")
    assert standing(found) == ["promoted", "smoke", "shadow"]
    assert f'data-at="{at(1)}" data-hours="174' in site.raw("governance.html")


def test_only_a_run_after_the_change_moves_its_gate(watch, published, server, site):
    watch()
    server.reply("/b", {"v": "<b>2</b>"})
    watch()
    found = published(passing())
    assert (found["health"], standing(found)) == ("blocked", ["in-review", None, "smoke"])
    assert f"--accept {watch.paths[-1].name} --by NAME" in site.words("governance.html")
    assert "&lt;b&gt;2" in site.raw("governance.html")
    assert published(passing(night=9))["queues"]["review"][0]["next_gate"] == "shadow"
    assert "next: shadow" in watch().stdout


def test_watch_only_stops_at_prescreen_whatever_its_runs(watch, registry, published, server):
    registry(priority="watch-only")
    watch()
    assert standing(published(passing())) == ["eligible-for-prescreen", None, "prescreen"]
    server.reply("/b", status=404)
    watch()
    found = published()
    assert (found["blocked_by"], standing(found)[0]) == (["1 failed source"], "watching")


def test_no_report_is_not_healthy(registry, published, site):
    found = published(run())
    assert (found["health"], found["stale_after"]) == ("blocked", None)
    assert "The watch has not run yet" in site.words("governance.html")


def test_a_faulty_registry_blocks_without_stopping_the_build(registry, published, site):
    registry(priority="approved")
    assert published(run())["health"] == "blocked"
    assert "Could not read registry.yaml" in site.words("governance.html")


def test_prescreen_ranks_only_whole_scores_and_is_labelled(registry, published, site, project):
    def scored(**scores):
        return {key: {"score": score, "evidence": "https://example.com/e"} for key, score in scores.items()}

    content = {"weights": {"x": 3, "y": 1}, "scores": {"b": scored(x=1, y=0)}}
    write(project / "data/candidates/prescreen.yaml", content)
    assert published(run())["prescreen"]["is_replay_evidence"] is False
    assert "not replay evidence" in site.words("governance.html")
    content["scores"] |= {"a": scored(x=1), "c": scored(x=0.75, y=0.75), "d": scored(x=0, y=1)}
    ranks = [each[:3] for each in ranking(Prescreen.model_validate(content))]
    assert ranks == [("b", 1, 0.75), ("c", 1, 0.75), ("d", 3, 0.25), ("a", None, None)]


def test_the_example_is_sound_and_labelled():
    watchlist = read_watchlist(Config.load(ROOT / "evalcard.toml"))
    assert watchlist.require_sound().example
    assert {report.example for report in watchlist.reports.values()} == {True}


def test_the_workflow_takes_turns_with_the_nightly_and_accepts_nothing():
    weekly, nightly = ((ROOT / f".github/workflows/{name}.yml").read_text() for name in ("watch", "nightly"))
    own, theirs = (
        {job["concurrency"]["group"] for job in yaml.safe_load(text)["jobs"].values() if "concurrency" in job}
        for text in (weekly, nightly)
    )
    assert own >= theirs == {"nightly", "nightly-deploy"}
    assert "--accept" not in weekly


def test_an_example_never_goes_stale(watch, registry, published, site):
    watch()
    registry(example=True)
    assert published(run())["stale_after"] is None
    assert "data-hours" not in site.raw("governance.html")


def test_an_accepted_version_still_needs_its_own_runs(watch, server, published, evalcard):
    watch()
    server.reply("/b", {"v": "2.0"})
    watch()
    watch.accept()
    assert published(passing())["blocked_by"] == ["1 new version to test"]
    assert "STAGE     b has a new version. Make a run for smoke" in watch().stdout
    for path in watch.paths[:-1]:
        path.unlink()
    assert evalcard("gate", "--stage", "smoke").status == 2
    assert published(passing(night=9))["health"] == "ok"
    assert evalcard("gate", "--stage", "smoke").status == 0


@pytest.mark.parametrize(("name", "status"), [("reports/lost.json", 2), ("prescreen.yaml", 0)])
def test_the_gate_fails_closed_on_a_file_that_may_hide_a_version(
    registry, given, evalcard, project, name, status
):
    given(passing(), config=STAGES)
    write(project / "data/candidates" / name, "{")
    assert evalcard("gate", "--stage", "smoke").status == status


def test_an_unreadable_result_needs_a_person_but_does_not_stop_the_report(watch, given, project):
    given(config=STAGES)
    write(project / "data/runs/bad.json", {"schema": "evalcard.run/1"})
    result = watch()
    assert (result.status, "bad.json" in result.stderr, len(watch.paths)) == (2, True, 1)
    assert "Nothing is waiting" not in result.stdout


def test_accepting_a_new_version_of_the_incumbent_does_not_stand_in_for_a_run(
    watch, server, given, evalcard, build
):
    def challenge():
        return evalcard("gate", "--stage", "shadow", "--candidate", "a").status

    given(run(scenarios("p f"), candidate="b"), run(scenarios("p p"), night=2))
    given(config='[stages.shadow]\nbaseline = "b"')
    watch()
    assert challenge() == 0
    server.reply("/b", {"v": "2.0"})
    watch()
    assert "b has a new version" in watch.accept().stdout
    assert (watch().status, challenge()) == (2, 2)
    assert "b has a new version" in build().words("governance.html")
    given(run(scenarios("p f"), candidate="b", night=9))
    assert (watch().status, challenge()) == (0, 0)


@pytest.mark.parametrize("has_folder", [False, True])
def test_a_registry_builds_before_there_is_any_run(watch, evalcard, site, project, has_folder):
    watch()
    if has_folder:
        (project / "data/runs").mkdir()
    for command in (["build"], ["build"], ["build", "--check"]):
        result = evalcard(*command)
        assert result.status == 0, result.stderr
    assert "No results yet" in site.words()
    assert 'href="governance.html"' in site.raw("index.html")
    assert json.loads(site.raw("badge.json"))["message"] == "no result"
    assert standing(json.loads(site.raw("governance.json")))[0] == "no-stage-passed"


def test_a_registry_does_not_excuse_runs_that_went_missing(registry, build, evalcard, project):
    build(run())
    (project / "data/runs/001.json").unlink()
    assert [evalcard("build", *options).status for options in ([], ["--prune"])] == [1, 1]
