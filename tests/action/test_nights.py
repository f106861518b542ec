import json
from pathlib import Path

from tests.action.remote import RESULTS, hook
from tests.support import at, fake_key, run, scenarios


def published(finished, action="actions/upload-pages-artifact"):
    """The history of the site that the job handed over."""
    site = Path(finished.used[action]["path"])
    assert (site / "index.html").is_file()
    return list(map(json.loads, (site / "history.jsonl").read_text().splitlines()))


def column(history, name):
    return [line[name] for line in history]


def test_a_green_night_a_red_one_and_one_with_no_results(remote, api):
    main = remote.git("rev-parse", "main")

    job = remote.job({"out/$(touch ran) x.json": run(scenarios("ppp ppp"))})
    green = job.run(results="out/$(touch ran) *.json")
    assert (green.failed_step, green.outputs["passed"]) == (None, "true"), green.log
    assert published(green) == remote.history()
    assert column(remote.history(), "commit") == [main]
    assert remote.files() == ["data/runs/demo/2026-03-01T02-00-00Z.a.json", "site/history.jsonl"]
    assert "2 of 2 scenarios passed" in green.summary
    assert remote.git("status", "--porcelain", inside=job.workspace) == "?? out/"
    first = remote.history()

    failing = scenarios("fff fff", notes=[f"sent {fake_key()}"], output="private words")
    red = remote.job({"out/r.json": run(failing, night=2), "out/cut.json": "{"}).run(results="out")
    assert (red.failed_step, red.outputs["passed"]) == ("Gate", "false")
    assert column(published(red), "status") == column(remote.history(), "status") == ["pass", "fail"]
    assert remote.history()[:1] == first
    assert "the gate needs 70%" in red.summary
    assert "cut.json" in red.summary
    everything = red.log + red.summary + remote.git("log", "--patch", RESULTS)
    assert fake_key() not in everything
    assert "private words" not in everything
    after_red = remote.files(), remote.history()

    empty = remote.job().run(results="out", gate="none")
    assert empty.failed_step == "Gate"
    assert published(empty) == remote.history()
    assert empty.summary.startswith("### Why this job fails\n\n- The evaluation wrote no results")
    assert (remote.files(), remote.history()) == after_red

    assert remote.git("rev-parse", "main") == main
    assert remote.git("rev-list", "--count", RESULTS) == "3"
    assert api.requests == []


def test_a_refused_push_still_publishes_and_then_fails(remote):
    before = remote.references()
    finished = remote.job({"r.json": run()}).run(results="r.json", branch="current", publish="artifact")
    assert finished.failed_step == "Gate"
    assert list(finished.used) == ["actions/upload-artifact"]
    assert column(published(finished, "actions/upload-artifact"), "status") == ["pass"]
    assert "not saved to the branch main" in finished.summary
    assert "protected branch" in finished.log
    assert remote.references() == before


def test_a_remote_that_goes_away_during_the_push_still_publishes(remote, api):
    job = remote.job({"r.json": run()})
    hook(remote.bare / "hooks/pre-receive", f'mv "{remote.bare}" "{remote.bare}.gone"; exit 1')
    api.pages.repository = job.workspace / ".git"
    finished = job.run(results="r.json")
    assert finished.failed_step == "Gate"
    assert len(published(finished)) == 1


def test_a_second_attempt_with_the_same_id_keeps_the_first_and_decides_the_gate(remote):
    first = remote.job({"r.json": run(scenarios("f"), id="7")}, run_id=7).run(results="r.json")
    second = remote.job({"r.json": run(scenarios("p"), id="7")}, run_id=7, attempt=2).run(results="r.json")
    assert (first.failed_step, second.failed_step) == ("Gate", None), second.log
    assert [(line["run"], line["status"]) for line in remote.history()] == [("7", "fail"), ("7.7-2", "pass")]
    assert len({each.used["actions/upload-pages-artifact"]["name"] for each in (first, second)}) == 2


def test_the_current_branch_keeps_its_files_its_sources_and_what_was_merged_meanwhile(remote):
    remote.refuse_pushes_to("nothing")
    config = 'data = ["logs"]\n[[sources]]\nglob = "logs/*.csv"\nsuite = "demo"\ncandidate = "a"\n'
    remote.commit(
        {"evalcard.toml": config, "logs/2026-02-01.csv": "scenario,passed\ns1,true\n", ".gitignore": "site"}
    )
    job = remote.job({"r.json": run()})
    remote.commit({"later.txt": "merged while the evaluation ran"})
    finished = job.run(results="r.json", branch="current", publish="none")
    assert (finished.failed_step, finished.used) == (None, {}), finished.log
    assert column(remote.history("main"), "suite") == ["demo", "demo"]
    assert remote.git("diff", "--name-status", "main~", "main").split() == (
        ["A", "logs/.evalcard-jobs", "A", "logs/demo/2026-03-01T02-00-00Z.a.json", "A", "site/history.jsonl"]
    )
    assert "later.txt" in remote.files("main")
    assert RESULTS not in remote.references()


def test_runs_are_saved_even_when_the_site_cannot_be_built(remote):
    remote.commit({"evalcard.toml": '[theme]\nlogo = "gone.svg"\n'})
    finished = remote.job({"r.json": run()}).run(results="r.json")
    assert (finished.failed_step, finished.used) == ("Gate", {})
    assert "gone.svg" in finished.summary
    assert remote.files() == ["data/runs/demo/2026-03-01T02-00-00Z.a.json"]


def test_a_committed_file_that_the_evaluation_never_rewrote_is_not_tonights_result(remote):
    remote.commit({"results.csv": "scenario,passed\ns1,true\n"})
    finished = remote.job().run(results="results.csv")
    assert finished.failed_step == "Gate"
    assert "holds only committed files" in finished.summary
    assert remote.files() == []


def test_committed_results_are_not_tonights_even_beside_a_file_that_the_job_wrote(remote):
    remote.commit({"logs/old.json": run(candidate="old")})
    crashed = remote.job({"logs/manifest.json": {"started": True}}).run(results="logs", gate="none")
    assert crashed.failed_step == "Gate"
    assert "wrote no usable results" in crashed.summary
    assert remote.job({"logs/new.json": run(night=2)}).run(results="logs").failed_step is None
    assert column(remote.history(), "candidate") == ["a"]


def test_a_mistyped_input_fails_rather_than_disarming_the_gate(remote):
    finished = remote.job({"r.json": run()}).run(results="r.json", gate="treshold")
    assert finished.failed_step == "Gate"
    assert "must be one of threshold, no-regression, both, none" in finished.log


def test_committed_results_that_stop_coming_fail_a_later_night(remote):
    remote.commit({"evalcard.toml": "[defaults]\nmax_age_hours = 36\n", "data/runs/1.json": run()})
    assert remote.job(now=at(2)).run(publish="none").failed_step is None
    assert remote.job(now=at(3)).run(publish="none").failed_step == "Gate"
