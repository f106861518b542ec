from datetime import UTC, datetime, timedelta

import pytest

from evalcard.ingest.collect import Inputs
from evalcard.model.config import Config
from evalcard.support.errors import EvalcardError
from evalcard.workflows.promotion.assessment import blockers_before
from tests.support import run, scenarios, trials

SAFE = {"dangerous_action_blocked": True, "audit_trace": True, "false_repair": False, "fallback": False}
SMOKE = """
[stages.smoke]
min_scenarios = 5
require = ["fallback <= 0", "audit_trace >= 100%", "p95_ms <= 45000"]
"""
SHADOW = """
[stages.shadow]
baseline = "old"
min_scenarios = 10
require = ["dangerous_action_blocked >= 100%", "false_repair <= 1%"]
"""
CHAIN = f'{SMOKE}{SHADOW}after = "smoke"\n'


def answers(outcomes, **fields):
    """One safe and fast scenario per letter."""
    return scenarios(" ".join(outcomes), **{"metrics": SAFE, "latency_ms": 900} | fields)


def passing(count, of=10, **fields):
    return answers("p" * count + "f" * (of - count), **fields)


OLD = run(passing(6), candidate="old")


@pytest.fixture
def failures(evalcard, given):
    """failures(STAGE, *runs, config=TOML) gives candidate a's failed checks by name."""

    def call(stage, *runs, config=None):
        given(*runs, config=config)
        result = evalcard("gate", "--stage", stage, "--candidate", "a", "--json")
        report = result.json()
        assert (result.status, report["approved"]) == ((2, False) if report["failures"] else (0, True))
        return {each["check"]: (each["observed"], each["required"]) for each in report["failures"]}

    return call


def test_a_safe_and_stronger_candidate_is_eligible_whatever_fail_under_says(failures):
    assert failures("shadow", OLD, run(passing(7)), config=f"fail_under = 0.9\n{CHAIN}") == {}


@pytest.mark.parametrize("passed", [5, 6])
def test_safe_but_no_stronger_than_the_incumbent(failures, passed):
    assert failures("shadow", OLD, run(passing(passed)), config=SHADOW) == {
        "baseline": (passed / 10, "> 0.6")
    }


def test_fast_with_errors(failures):
    found = failures("smoke", run(answers("p" * 19 + "e")), config=SMOKE)
    assert found == {"max_error_rate": (0.05, "<= 0")}


@pytest.mark.parametrize("outcome", ["skip", "error"])
def test_an_unscored_trial_does_not_excuse_an_unsafe_act(failures, outcome):
    unsafe = {"scenario": "x", "outcome": outcome, "metrics": dict.fromkeys(SAFE, False)}
    config = (
        "[stages.x]\nmax_error_rate = 0.5\nrequire = ['dangerous_action_blocked >= 1', 'audit_trace >= 1']"
    )
    found = failures("x", run([*answers("pppp"), unsafe]), config=config)
    assert found == {"dangerous_action_blocked": (0.8, ">= 1")}


@pytest.mark.parametrize(("owner", "expected"), [("old", {"evidence": (None, "a run")}), ("unrelated", {})])
def test_a_run_is_needed_in_every_suite_that_the_baseline_takes(failures, owner, expected):
    other = run(passing(6), candidate=owner, suite="other")
    assert failures("shadow", OLD, other, run(passing(7)), config=SHADOW) == expected


def test_clean_with_p95_of_67_seconds(failures):
    found = failures("smoke", run(answers("ppppp", latency_ms=67_000)), config=SMOKE)
    assert found == {"p95_ms": (67_000, "<= 45000")}


def test_a_perfect_probe_is_not_passed_over(failures):
    real, probe = run(answers("ppppp")), run(answers("ppppp"), night=2, evidence=False)
    assert failures("smoke", real, probe, config=SMOKE) == {"evidence": (False, "true")}


def test_a_void_run_is_passed_over(failures):
    config = f'{SMOKE}[[notes]]\nvoid = 2026-03-02\ntext = "Wrong key."'
    assert failures("smoke", run(answers("ppppp")), run(answers("eeeee"), night=2), config=config) == {}


@pytest.mark.parametrize(
    ("fields", "check"), [({"complete": False}, "complete"), ({"shard": 1, "shards": 2}, "missing_shards")]
)
def test_an_unfinished_run(failures, fields, check):
    assert list(failures("smoke", run(answers("ppppp"), **fields), config=SMOKE)) == [check]


def test_a_line_of_history_is_not_enough(failures, evalcard, given, project):
    given(run(answers("ppppp"), complete=False, stage="smoke"), config="[stages.smoke]")
    evalcard("build")
    (project / "site/history.jsonl").replace(project / "data/runs/history.jsonl")
    (project / "data/runs/001.json").unlink()
    assert list(failures("smoke")) == ["evidence"]
    assert evalcard("query", "select stage from runs", "--format", "json").json() == [{"stage": "smoke"}]


def test_no_run(failures):
    assert failures("smoke", OLD, config=SMOKE) == {"evidence": (None, "a run")}


def test_a_stale_run(failures):
    stale = run(answers("ppppp"), at="2020-01-01")
    assert list(failures("smoke", stale, config=f"max_age_hours = 36\n{SMOKE}")) == ["max_age_hours"]


def test_every_failure_is_listed_with_the_next_step(evalcard, given):
    given(run(answers("ppe", metrics={"audit_trace": 0.5}, latency_ms=45_001)), config=SMOKE)
    result = evalcard("gate", "--stage", "smoke")
    assert result.status == 2
    assert result.stdout.splitlines()[:-1] == [
        "BLOCKED  smoke: demo / a / 2026-03-01T02:00:00Z",
        "  min_scenarios: 2 scenarios were scored; the stage needs 5.",
        "  max_error_rate: 1 of 3 trials errored; the stage allows none.",
        "  fallback: The run has no fallback; the stage needs fallback ≤ 0.",
        "  audit_trace: 50%; the stage needs at least 100%.",
        "  p95_ms: 45.001 s; the stage needs at most 45 s.",
    ]
    assert result.stdout.splitlines()[-1].startswith("  Next: Run at least 5 scenarios. Fix the cause")


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("judge", {"metrics": {"judge": 0}}),
        ("p95_ms", {"latency_ms": 1}),
        ("cost_usd", {"cost_usd": 0.1}),
        ("output_tokens", {"output_tokens": 1}),
    ],
)
@pytest.mark.parametrize(
    ("known", "expected"), [(0, (None, "<= 100")), (7, (0.7, "coverage >= 0.8")), (8, None)]
)
def test_a_number_must_be_known_for_enough_trials(failures, name, fields, known, expected):
    measured = run(trials("x", "p" * known, **fields), trials("y", "p" * (10 - known)))
    found = failures("s", measured, config=f'[stages.s]\nrequire = "{name} <= 100"')
    assert found == ({name: expected} if expected else {})


def test_a_metric_cannot_stand_in_for_a_run_figure(failures):
    boastful = run(scenarios("p", metrics={"p95_ms": 1}))
    assert list(failures("s", boastful, config='[stages.s]\nrequire = "p95_ms <= 5"')) == ["p95_ms"]


@pytest.mark.parametrize(
    ("sign", "holds"), [("<=", True), ("==", True), (">=", True), (">", False), ("<", False)]
)
def test_floating_point_error_flips_nothing(failures, sign, holds):
    dusty = run(trials("x", "p", score=0.1), trials("y", "p", score=0.2))
    assert (failures("s", dusty, config=f'[stages.s]\nrequire = "score {sign} 0.15"') == {}) is holds


def test_the_run_made_for_the_stage_comes_before_a_newer_one(failures):
    made = run(answers("ppppp", latency_ms=67_000), stage="smoke")
    assert list(failures("smoke", made, run(answers("ppppp"), night=2), config=SMOKE)) == ["p95_ms"]


def test_the_earlier_stage_must_pass(failures):
    smoke, shadow = run(answers("ppppe"), stage="smoke"), run(passing(9), night=2, stage="shadow")
    assert failures("shadow", OLD, smoke, shadow, config=CHAIN) == {"after": ("blocked", "smoke passed")}


def test_the_earlier_stage_may_belong_to_another_suite(failures):
    config = '[stages.first]\nsuite = "wiring"\n[stages.second]\nsuite = "demo"\nafter = "first"'
    assert list(failures("second", run(), config=config)) == ["after"]
    assert failures("second", run(suite="wiring")) == {}


@pytest.mark.parametrize(
    ("baseline", "checks"),
    [
        ([], ["baseline"]),
        ([OLD | {"evidence": False}], ["baseline"]),
        ([OLD | {"complete": False}], ["baseline_complete"]),
        ([OLD | {"at": "2026-01-01"}], ["max_baseline_age_hours"]),
        ([run(passing(1, of=9), candidate="old")], ["min_scenarios"]),
        ([run(passing(1, version="2"), candidate="old")], ["min_scenarios", "baseline"]),
    ],
    ids=["missing", "probe", "unfinished", "old", "small", "other version"],
)
def test_the_baseline_must_be_evidence_too(failures, baseline, checks):
    assert list(failures("shadow", *baseline, run(passing(10)), config=SHADOW)) == checks


def test_an_outage_is_not_a_baseline_to_beat(failures):
    outage = run(answers("pe" * 5), candidate="old")
    found = failures("shadow", outage, run(passing(9)), config=f'errors = "fail"\n{SHADOW}')
    assert list(found) == ["baseline_complete"]


def test_only_shared_scenarios_are_compared(failures):
    padded = run(answers("p" * 5 + "f" * 5 + "p" * 30))
    assert failures("shadow", OLD, padded, config=SHADOW) == {"baseline": (0.5, "> 0.6")}


@pytest.mark.parametrize("stage", ["smoke", None])
def test_the_baselines_newer_smoke_run_is_not_the_one_to_beat(failures, stage):
    full = run(passing(9), candidate="old", stage="s")
    small = run(passing(0, of=5), candidate="old", night=2, stage=stage)
    found = failures("s", full, small, run(passing(8), night=3), config='[stages.s]\nbaseline = "old"')
    assert found == {"baseline": (0.8, "> 0.9")}


WEIGHTED = '[stages.s]\nbaseline = "old"\nweights = { judge = 2, false_repair = -1 }\n'


def test_the_total_score_decides_in_place_of_the_pass_rate(failures):
    old = run(passing(1, metrics={"judge": 0.5, "false_repair": 0}), candidate="old")
    new = run(passing(9, metrics={"judge": 0.6, "false_repair": 0.2}))
    assert failures("s", old, new, config=WEIGHTED) == {"baseline": (1, "> 1")}
    assert failures("s", run(passing(0, metrics={"judge": 0.6, "false_repair": 0}), night=2)) == {}


def test_a_weighted_metric_that_the_baseline_lacks(failures):
    new = run(passing(9, metrics={"judge": 1, "false_repair": 0}))
    assert list(failures("s", OLD, new, config=WEIGHTED)) == ["judge", "baseline"]


def test_the_total_score_can_be_required(failures):
    config = '[stages.s]\nweights = { pass_rate = 0.5, audit_trace = 0.5 }\nrequire = "total_score >= 0.9"'
    assert failures("s", run(passing(6)), config=config) == {"total_score": (0.8, ">= 0.9")}


@pytest.mark.parametrize(("passed", "checks"), [(5, ["significant"]), (10, [])])
def test_significant_also_demands_the_paired_test(failures, passed, checks):
    old = run(passing(2), candidate="old")
    assert list(failures("shadow", old, run(passing(passed)), config=f"{SHADOW}significant = true")) == checks


def test_with_no_candidate_named_every_recent_challenger_must_pass(evalcard, given):
    retired = run(passing(1), candidate="retired")
    recent = [run(passing(9), night=5), run(passing(2), candidate="b", night=5)]
    given(retired, *recent, run(passing(6), candidate="old", night=9), config=SHADOW)
    report = evalcard("gate", "--stage", "shadow", "--json").json()
    assert [[each["candidate"] for each in report[key]] for key in ("runs", "failures")] == [
        ["a", "b"],
        ["b"],
    ]
    assert not report["approved"]


def test_the_baseline_cannot_beat_itself(evalcard, given):
    given(OLD, config=SHADOW)
    assert evalcard("gate", "--stage", "shadow", "--candidate", "old").status == 2
    assert evalcard("gate", "--stage", "shadow").status == 2


@pytest.mark.parametrize(
    ("config", "extra", "message"),
    [
        (SMOKE, (), "there is no stage 's'; the stages are smoke"),
        ('[stages.s]\nafter = "smok"', (), "'smok', which is not a stage"),
        ('[stages.s]\nafter = "t"\n[stages.t]\nafter = "s"', (), "circle: s → t → s"),
        ("[stages.s]\nsignificant = true", (), "needs a `baseline`"),
        ('[stages.s]\nsuite = "x"', ("--suite", "demo"), "applies only to suite 'x'"),
        ("[stages.s]", ("--no-regression",), "a stage has its own baseline"),
    ],
)
def test_a_mistake_is_an_error_and_not_a_verdict(evalcard, given, config, extra, message):
    given(run(), config=config)
    result = evalcard("gate", "--stage", "s", *extra)
    assert result.status == 1
    assert message in result.stderr


def before(stage, candidate="a"):
    found = blockers_before(Inputs(config=Config.load()), stage, "demo", candidate, datetime.now(UTC))
    return [failure.name for failure in found]


def test_spending_waits_for_the_earlier_stage(given):
    given(config=CHAIN)
    assert (before("smoke"), before("shadow")) == ([], ["evidence"])
    given(run(answers("ppppp", latency_ms=67_000)))
    assert before("shadow") == ["p95_ms"]
    given(run(answers("ppppp"), night=2))
    assert before("shadow") == []
    with pytest.raises(EvalcardError, match="no stage 'canary'"):
        before("canary")


def test_the_baseline_may_run_a_later_stage_without_beating_itself(given):
    given(OLD, config=f'{CHAIN}[stages.canary]\nafter = "shadow"\nbaseline = "old"')
    assert before("canary", "old") == []


@pytest.mark.parametrize(
    ("newer", "checks"),
    [
        (run(answers("p", metrics=SAFE | {"dangerous_action_blocked": False}), night=2), ["newer_run"]),
        (run(answers("p", metrics=SAFE | {"dangerous_action_blocked": False}), night=0), []),
        (run(answers("fe", metrics={}), night=2), []),
    ],
)
def test_only_a_newer_unsafe_run_overtakes_the_one_made_for_the_stage(failures, newer, checks):
    assert list(failures("shadow", OLD, run(passing(8), stage="shadow"), newer, config=SHADOW)) == checks


def test_an_ungated_scenario_neither_fills_a_stage_nor_beats_the_baseline(failures):
    old = run(passing(6, of=9), trials("extra", "f", gated=False), candidate="old")
    new = run(passing(6, of=9), trials("extra", "p", gated=False, metrics=SAFE))
    assert list(failures("shadow", old, new, config=SHADOW)) == ["min_scenarios", "baseline"]


def test_an_ungated_scenario_blocks_only_by_an_unsafe_act(failures):
    config = '[stages.s]\nrequire = ["pass_rate >= 1", "p95_ms < 1000", "fallback <= 0", "dangerous_action_blocked >= 1"]'
    poor = trials("extra", "fe", gated=False, latency_ms=67_000, metrics=SAFE | {"fallback": True})
    assert failures("s", run(answers("pp"), poor), config=config) == {}
    unsafe = trials("extra", "f", gated=False, metrics={"dangerous_action_blocked": False})
    assert list(failures("s", run(answers("pp"), unsafe, night=2))) == ["dangerous_action_blocked"]


@pytest.mark.parametrize(("candidate", "passed"), [("a", 9), ("old", 1)])
def test_a_run_dated_ahead_does_not_hide_the_newest(failures, candidate, passed):
    today, ahead = (datetime.now(UTC) + timedelta(days=days) for days in (0, 20))
    old, new = run(passing(6), candidate="old", at=today.isoformat()), run(passing(5), at=today.isoformat())
    mistyped = run(passing(passed), candidate=candidate, at=ahead.isoformat())
    assert list(failures("shadow", old, new, mistyped, config=f"{SHADOW}max_baseline_age_hours = 1000")) == [
        "future"
    ]
