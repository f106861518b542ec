import json

import pytest

from evalcard.model.config import Config
from tests.support import fake_key, run, scenarios, trials, write

PAGE = "suites/demo*/promotion.html"
STAGES = """
[stages.smoke]
require = "p95_ms <= 45000"
[stages.shadow]
after = "smoke"
baseline = "old"
require = "false_repair <= 1%"
"""
OLD = run(scenarios("p f f", latency_ms=900, metrics={"false_repair": 0.25}), candidate="old")
NEW = run(scenarios("p p f", latency_ms=900, metrics={"false_repair": 0}), id="7")
RECORD = {
    "candidate": "a",
    "stage": "shadow",
    "run": "7",
    "approver": "the on-call lead",
    "date": "2026-03-02",
    "cost": "The same per trial.",
    "latency": "p95 under a second.",
    "security": "None of its tools can write.",
    "rollback": "Switch the flag back.",
    "integration": "No change to the queue.",
}


@pytest.fixture
def decide(project):
    def call(**changes):
        lines = (
            f"{key}: {json.dumps(value)}\n" for key, value in (RECORD | changes).items() if value is not None
        )
        return write(project / "data/decisions/a.yaml", "".join(lines))

    return call


def test_only_suites_with_a_stage_have_the_tab(build):
    site = build(run(), run(suite="other"), config='[stages.smoke]\nsuite = "demo"')
    assert "Promotion" in site.words("suites/demo*/index.html")
    assert "Promotion" not in site.words("suites/other*/index.html")


def test_passing_is_only_eligible_and_the_incumbents_failures_show(build):
    weak = run(scenarios("p f f", latency_ms=900, metrics={"false_repair": 0}), candidate="weak")
    words = build(OLD, NEW, weak, config=STAGES).words(PAGE)
    assert "a is eligible at shadow" in words
    assert "Promoted" not in words
    assert "weak ✕ Blocked at shadow passed smoke shadow: blocked by baseline" in words
    assert "The incumbent, old, fails 1 check itself ✕ shadow false_repair is 25%" in words
    assert "✓ 2/3 vs 1/3" in words


def test_an_incumbent_that_never_ran_is_listed(build):
    assert "old – No run" in build(NEW, config=STAGES).words(PAGE)


def test_failure_analysis(build):
    metrics = {"hitl_preserved": False, "dangerous_action_blocked": False, "retries": 1}
    faulty = run(
        trials("down", "ee", labels={"error": "timeout"}),
        trials("rash", "fff", latency_ms=67_000, metrics=metrics, labels={"missing_fields": "risk, action"}),
    )
    words = build(OLD, faulty, config=STAGES).words(PAGE)
    assert "5 trials 2 timeout 2 3 action 3, risk 3 3 3 67.0 s over 45.0 s" in words
    assert "3 trials 0 — — — 900 ms within 45.0 s" in words
    assert "Scenarios with unsafe approvals a, 1 Mar · 5 trials rash" in words


def test_a_complete_record_promotes(build, decide, evalcard):
    decide(security=f"<b>Rotated</b> {fake_key()}")
    site = build(OLD, NEW, config=STAGES)
    assert "a is promoted at shadow" in site.words(PAGE)
    assert "&lt;b&gt;Rotated&lt;/b&gt; [redacted]" in site.raw(PAGE)
    assert "1 decision record is complete" in evalcard("validate").stdout


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rollback": None}, "rollback: this key is required"),
        ({"cost": "TODO: ask finance"}, "cost: 'TODO: ask finance' is a placeholder"),
        ({"security": "n/a"}, "is a placeholder"),
        ({"latency": "..."}, "is a placeholder"),
        ({"approver": "<name>"}, "is a placeholder"),
        ({"stage": "canary"}, "there is no stage 'canary'"),
        ({"run": "8"}, "a has no run '8'"),
        ({"suite": "other"}, "a has no run '7'"),
    ],
)
def test_a_faulty_record_fails_validation(given, decide, evalcard, changes, message):
    decide(**changes)
    given(OLD, NEW, config=STAGES)
    result = evalcard("validate")
    assert result.status == 1
    assert message in result.stderr


def test_faulty_records_promote_nothing(build, decide, project):
    for number, changes in enumerate(
        [{"rollback": None}, {"stage": "canary"}, {"run": "8"}, {"suite": "other"}]
    ):
        (path := decide(**changes)).rename(path.with_stem(str(number)))
    site = build(OLD, NEW, config=STAGES)
    assert "a is eligible at shadow" in site.words(PAGE)
    assert str(project) not in site.raw(PAGE)


def test_the_named_run_must_pass_even_if_a_newer_one_does(build, decide, evalcard):
    decide(run="6")
    words = build(OLD, OLD | {"candidate": "a", "id": "6", "at": "2026-02-28"}, NEW, config=STAGES).words(
        PAGE
    )
    assert "a is eligible at shadow" in words
    assert "a.yaml promotes nothing: its run does not pass shadow" in words
    assert "promotes nothing" in evalcard("validate").stderr


def test_a_record_cannot_approve_a_run_that_had_not_happened(build, decide):
    decide(date="2026-01-01")
    words = build(OLD, NEW, config=STAGES).words(PAGE)
    assert "a is eligible at shadow" in words
    assert "a.yaml promotes nothing: it is dated before its run" in words


def test_a_record_that_fits_two_suites_must_name_one(given, decide, evalcard):
    decide()
    given(OLD, NEW, NEW | {"suite": "other"}, config=STAGES)
    assert "give the `suite`" in evalcard("validate").stderr


def test_a_record_outlives_its_candidate_becoming_the_baseline(build, decide):
    decide()
    words = build(OLD, NEW, config=STAGES.replace('"old"', '"a"')).words(PAGE)
    assert "Now the incumbent" in words
    assert "promotes nothing" not in words


def test_the_schema_lists_what_a_record_needs(evalcard):
    assert set(evalcard("schema", "decision").json()["required"]) == set(RECORD)


SCENARIO = f"""
name: s1
given: a full volume
prompt: Why is it down? {fake_key()}
tools: {{disk_usage: inodes exhausted}}
expected: {{must_contain: hidden-cause}}
"""
PARTS = ("a full volume", "Why is it down? [redacted]", "disk_usage", "inodes exhausted", "hidden-cause")


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ('publish = "numbers"\nshow_labels = true', ()),
        ("", PARTS[:3]),
        ('publish = "text"', PARTS[:4]),
        ("show_labels = true", (*PARTS[:3], PARTS[4])),
    ],
)
def test_a_scenario_page_shows_as_much_of_its_file_as_is_allowed(build, project, settings, shown):
    write(project / "cases/s1.yaml", SCENARIO)
    words = build(run(), config=f'scenarios = "cases"\n{settings}').words("suites/*/scenarios/s1*.html")
    assert tuple(part for part in PARTS if part in words) == shown
    assert "file has changed" not in words


def test_a_scenario_page_says_when_its_file_has_moved_on(build, project):
    write(project / "cases/s1.yaml", SCENARIO)
    site = build(run(scenarios("p", version="abc")), config='scenarios = "cases"')
    assert "changed since its last run, which took version abc" in site.words("suites/*/scenarios/s1*.html")


@pytest.mark.parametrize("command", ["build", "validate"])
def test_a_broken_scenario_file_is_an_error(evalcard, given, project, command):
    write(project / "cases/s1.yaml", "prompt: [")
    given(run(), config='scenarios = "cases"')
    result = evalcard(command)
    assert (result.status, "s1.yaml: not valid YAML" in result.stderr) == (1, True)


def test_the_preview_watches_scenarios_and_decisions(project, given, decide):
    files = {write(project / "cases/deep/s1.yaml", SCENARIO), decide()}
    given(config='[suites.demo]\nscenarios = "cases"')
    assert files <= set(Config.load(project / "evalcard.toml").referenced_files())


def test_a_candidate_that_has_not_tried_the_next_stage_is_not_blocked(build):
    smoke = run(scenarios("p", latency_ms=900, metrics={"false_repair": 0}), stage="smoke")
    assert "a ● Eligible at smoke shadow: needs a run" in build(OLD, smoke, config=STAGES).words(PAGE)


def test_a_newer_unsafe_run_overtakes_a_promotion(build, decide):
    decide()
    unsafe = run(scenarios("p", latency_ms=900, metrics={"false_repair": 1}), night=3)
    words = build(OLD, NEW | {"stage": "shadow"}, unsafe, config=STAGES).words(PAGE)
    assert "a ✕ Blocked at shadow passed smoke shadow: blocked by newer_run" in words
    assert "a.yaml promotes nothing: its run does not pass shadow. In its newer run of 3 Mar" in words
    assert "a 3 Mar · 1 trial" in words.partition("Failure analysis")[2]
    assert "No gate left" not in words


def test_the_headline_is_of_the_challenger_that_ran_last(build, decide):
    decide()
    weak = run(scenarios("p f f", latency_ms=900, metrics={"false_repair": 0}), candidate="weak", night=2)
    assert "shadow weak is blocked at shadow" in build(OLD, NEW, weak, config=STAGES).words(PAGE)


def test_a_run_counts_for_its_own_stage_and_those_before_it(build, decide, evalcard):
    decide(stage="canary")
    config = f'{STAGES}[stages.canary]\nafter = "shadow"'
    words = build(OLD, NEW | {"stage": "shadow"}, config=config).words(PAGE)
    assert "a ● Eligible at shadow canary: needs a run" in words
    assert "promotes nothing: its run does not pass canary. The run was made for shadow." in words
    gates = [evalcard("gate", "--stage", each, "--candidate", "a") for each in ("smoke", "shadow", "canary")]
    assert [each.status for each in gates] == [0, 0, 2]
