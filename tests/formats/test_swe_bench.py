import pytest

from tests.support import write

NIGHT = "data/runs/2026-03-01"
LOGS = f"{NIGHT}/logs/run_evaluation/nightly/acme__m-4.1"
REPORT = {
    "total_instances": 5,
    "submitted_ids": ["a", "b", "c", "d"],
    "completed_ids": ["a", "b", "c"],
    "resolved_ids": ["a", "a"],
    "unresolved_ids": ["b"],
    "error_ids": ["c"],
    "empty_patch_ids": ["d"],
    "incomplete_ids": ["e"],
    "infra_failure_ids": ["c"],
    "failure_reasons": {"c": "no network"},
    "schema_version": 2,
}
ID_LISTS = {"resolved": ["a", "a"], "generated": ["a", "b", "c"], "no_apply": ["c"], "no_generation": []}


def outcomes(run):
    return {trial["scenario"]: trial["outcome"] for trial in run.trials}


def instance(name, resolved):
    tests = {"FAIL_TO_PASS": {"failure": [] if resolved else ["test_x"]}}
    return {name: {"resolved": resolved, "patch_successfully_applied": True, "tests_status": tests}}


def write_instances(folder=LOGS):
    write(f"{folder}/a/report.json", instance("a", True))
    write(f"{folder}/b/report.json", instance("b", False))


def total(number):
    return f'[[sources]]\nglob = "data/runs"\ntotal = {number}'


def test_everything_submitted_counts_once_and_errors_are_misses(read):
    write(f"{NIGHT}/m.nightly.json", REPORT)
    [run] = read()
    assert outcomes(run) == {"a": "pass", "b": "fail", "c": "fail", "d": "fail"}
    assert run.trials[2]["notes"][1:] == ["the harness suspects its infrastructure", "no network"]
    assert (run.trials[3]["notes"], run.complete) == (["the patch was empty"], True)


@pytest.mark.parametrize(("size", "expected"), [(5, None), (6, "fail")])
def test_a_prediction_with_no_verdict_counts_only_inside_the_dataset(read, size, expected):
    write(f"{NIGHT}/m.nightly.json", REPORT | {"submitted_ids": ["z"], "total_instances": size})
    assert outcomes(read()[0]).get("z") == expected


@pytest.mark.parametrize(
    ("name", "candidate"),
    [
        ("acme__m-4.1.run-7.json", "acme/m-4.1"),
        ("__home__me__models__tuned.run-7.json", "tuned"),
        ("2026-03-01.report.json", "default"),
        ("report.json", "default"),
    ],
)
def test_the_candidate_comes_from_the_file_name(read, name, candidate):
    write(f"{NIGHT}/{name}", REPORT)
    assert read()[0].candidate == candidate


def test_the_log_folder_settles_a_run_id_with_dots(read):
    write(f"{NIGHT}/m.v1.2.json", REPORT)
    write_instances(f"{NIGHT}/logs/run_evaluation/v1.2/m")
    assert [run.candidate for run in read()] == ["m"]


@pytest.mark.parametrize(("config", "words"), [(None, "set `total`"), (total(2), "names 3 instances")])
def test_id_lists_need_a_true_total(refusal, config, words):
    write(f"{NIGHT}/report.json", ID_LISTS)
    assert words in refusal(config=config)


def test_id_lists_with_unnamed_misses_are_totals(read):
    write("data/runs/20240402_agent_m/results/results.json", ID_LISTS)
    [run] = read(config=total(300))
    assert (run.candidate, run.key) == ("agent_m", "2024-04-02T00:00:00Z")
    assert (run.totals.passed, run.totals.scored) == (1, 300)


def test_id_lists_that_name_everything_are_trials(read):
    write(f"{NIGHT}/report.json", ID_LISTS)
    [run] = read(config=total(3))
    assert outcomes(run) == {"a": "pass", "b": "fail", "c": "fail"}
    assert run.trials[2]["notes"] == ["the patch did not apply"]


def test_a_folder_of_instances_is_one_run_including_those_with_only_a_log(read):
    write_instances()
    write(f"{LOGS}/c/run_instance.log", "")
    [run] = read()
    assert (run.candidate, outcomes(run)) == ("acme/m-4.1", {"a": "pass", "b": "fail", "c": "fail"})
    assert run.trials[1]["notes"] == ["still failing: test_x"]


def test_instances_side_by_side_are_one_run(read):
    write(f"{NIGHT}/a.json", instance("a", True))
    write(f"{NIGHT}/b.json", instance("b", False))
    assert [outcomes(run) for run in read()] == [{"a": "pass", "b": "fail"}]


@pytest.mark.parametrize("folder", [LOGS, f"{NIGHT}/instances"])
def test_a_harness_report_covers_its_instances(read_quietly, folder):
    write_instances(folder)
    write(f"{NIGHT}/acme__m-4.1.nightly.json", REPORT)
    assert [len(run.trials) for run in read_quietly()] == [4]


def test_another_runs_report_covers_nothing(read):
    write_instances(f"{NIGHT}/instances")
    write(f"{NIGHT}/m.nightly.json", REPORT | {"resolved_ids": ["b"], "unresolved_ids": ["a"]})
    assert sorted(run.candidate for run in read()) == ["default", "m"]


def test_a_named_instance_stands_alone(read_quietly):
    write_instances()
    [run] = read_quietly(f"{LOGS}/b/report.json")
    assert [trial["scenario"] for trial in run.trials] == ["b"]


def test_cost_details(read):
    details = {"a": {"resolved": True, "cost": 0.5, "api_calls": 9}, "b": {"resolved": False, "api_calls": 2}}
    write(f"{NIGHT}/details.json", {"one": details, "two": details})
    runs = read()
    assert [run.candidate for run in runs] == ["one", "two"]
    assert [(t["outcome"], t.get("cost_usd"), t["metrics"]) for t in runs[0].trials] == [
        ("pass", 0.5, {"api_calls": 9}),
        ("fail", None, {"api_calls": 2}),
    ]


def counts(runs):
    return [
        (run.candidate, sum(each["outcome"] == "pass" for each in run.trials), len(run.trials))
        for run in runs
    ]


@pytest.mark.parametrize("others", [(), (f"{NIGHT}/acme__m-4.1.nightly.json",)])
def test_the_log_folder_alone_is_read_from_the_report_outside_it(read_quietly, others):
    write_instances()
    write(f"{LOGS}/c/report.json", "")
    write(f"{NIGHT}/acme__m-4.1.nightly.json", REPORT)
    assert counts(read_quietly(f"{NIGHT}/logs", *others)) == [("acme/m-4.1", 1, 4)]


def test_named_instances_are_one_run(read_quietly):
    write_instances()
    write(f"{LOGS}/c/report.json", instance("c", True))
    assert counts(read_quietly(f"{LOGS}/c/report.json", f"{LOGS}/b/report.json")) == [("acme/m-4.1", 1, 2)]


@pytest.mark.parametrize("folder", [LOGS, f"{NIGHT}/instances"])
def test_an_empty_report_is_refused_unless_the_harness_covers_it(read_quietly, refusal, folder):
    write_instances(folder)
    write(f"{folder}/c/report.json", "")
    assert "c/report.json: the file is empty" in refusal()
    write(f"{NIGHT}/acme__m-4.1.nightly.json", REPORT)
    assert counts(read_quietly()) == [("acme/m-4.1", 1, 4)]


def test_undated_folders_that_differ_in_a_later_report_are_both_added(evalcard):
    write_instances("reports")
    actions = [evalcard("add", "reports").stdout.split()[0] for _ in range(2)]
    write("reports/b/report.json", instance("b", True))
    assert [*actions, evalcard("add", "reports").stdout.split()[0]] == ["added", "unchanged", "added"]


def test_run_json_gives_the_time_and_the_dataset(read, evalcard):
    described = {"dataset": "Lite", "split": "test", "task_repo": None, "created_at": "2026-03-04T10:00:00Z"}
    write("data/runs/logs/run_evaluation/r1/run.json", described)
    write("data/runs/m-4.1.r1.json", {"total_instances": 1, "resolved_ids": ["a"], "unresolved_ids": []})
    [run] = read()
    assert (run.at.day, run.params) == (4, {"dataset": "Lite", "split": "test"})
    assert evalcard("validate").stderr == ""
