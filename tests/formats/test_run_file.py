import json

import pytest

from tests.support import json_lines, run, scenarios, tally, trials

CLEAN = run(trials("café", "ff", confidence=0.5, notes=["late"]))


def with_trial(**fields):
    return run([{"scenario": "s", "outcome": "fail"} | fields])


def without(key):
    return {name: value for name, value in run().items() if name != key}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + json.dumps(CLEAN, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
        [CLEAN],
        "\n" + json_lines(CLEAN, CLEAN) + "\n",
        {key.upper(): value for key, value in CLEAN.items()},
        {key: value for key, value in CLEAN.items() if key != "schema"} | {"$schema": "run.schema.json"},
        CLEAN | {"at": "2026-03-01 03:00+01:00", "suite": " demo "},
        run(trials("café ", "ff", Confidence="0.5", notes="late")),
    ],
    ids=["windows", "array", "lines", "capitals", "no schema", "zone and spaces", "loose values"],
)
def test_a_file_as_users_save_it_gives_the_clean_result(read, saved):
    [result] = read(saved)
    expected = CLEAN | {"trials": [trial | {"trial": n} for n, trial in enumerate(CLEAN["trials"], 1)]}
    assert {key: result.model_dump(mode="json")[key] for key in CLEAN} == expected


@pytest.mark.parametrize(
    ("outcome", "spellings"),
    [
        ("pass", ["PASS", " Passed ", True, 1, 1.0, "ok", "✔\ufe0f"]),
        ("fail", ["Failed", False, 0, "no", "❌"]),
        ("error", ["ERROR", "errored"]),
        ("skip", ["skipped"]),
    ],
)
def test_outcome_spellings(read, outcome, spellings):
    [result] = read(run([{"scenario": "s", "outcome": spelling} for spelling in spellings]))
    assert [trial["outcome"] for trial in result.trials] == [outcome] * len(spellings)


@pytest.mark.parametrize(
    ("key", "written", "value"),
    [
        ("confidence", float("nan"), None),
        ("latency_ms", "", None),
        ("input_tokens", 12.0, 12),
        ("scenario", 7, "7"),
        ("metrics", {"ok": True, "judge": None}, {"ok": 1.0, "judge": None}),
        ("labels", {"warm": True, "tier": 2}, {"warm": "true", "tier": "2"}),
        ("notes", ["cut \ud83d", "whole 😀", r"\ud83d"], ["cut \ufffd", "whole 😀", r"\ud83d"]),
    ],
)
def test_values_as_exporters_write_them(read, key, written, value):
    assert read(with_trial(**{key: written}))[0].trials[0][key] == value


def test_unnumbered_trials_take_the_lowest_free_numbers_of_their_scenario(read):
    [result] = read(run(trials("x", "pp"), trials("x", "f", trial=2), trials("y", "p")))
    assert [trial["trial"] for trial in result.trials] == [1, 3, 2, 1]


def test_a_numbered_trial_given_twice_counts_once(read):
    assert len(read(run(trials("x", "pp", trial=1)))[0].trials) == 1


def test_an_unknown_key_is_one_warning_that_names_the_nearest(evalcard, given):
    given(run(scenarios("pp", confidense=0.9), comit="abc"))
    result = evalcard("validate")
    assert result.status == 0
    assert result.stderr.splitlines() == [
        "warning: data/runs/001.json: unknown key 'comit'; the nearest known one is 'commit'; ignored",
        "warning: data/runs/001.json: trials: unknown key 'confidense'; "
        "the nearest known one is 'confidence'; ignored",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        *((without(key), f"{key}: this key is required; add it") for key in ("suite", "candidate", "at")),
        (without("trials"), "exactly one of trials, tallies and totals"),
        (run(scenarios("p"), totals={"passed": 1, "scored": 1}), "exactly one of"),
        (run([{"outcome": "pass"}]), "trials[0].scenario: this key is required"),
        (run([{"scenario": "s"}]), "trials[0].outcome: this key is required"),
        (run(["s"]), "trials[0]: should be a valid dictionary"),
        (with_trial(outcome=0.5), "trials[0].outcome: 0.5 is not an outcome; use pass, fail, error or skip"),
        (with_trial(outcome=None), "None is not an outcome"),
        (with_trial(confidence=90), "trials[0].confidence: should be less than or equal to 1, not 90"),
        (with_trial(latency_ms=-1), "trials[0].latency_ms: should be greater than or equal to 0"),
        (with_trial(cost_usd=float("inf")), "trials[0].cost_usd: should be a finite number"),
        (with_trial(input_tokens=10**30), "trials[0].input_tokens: should be less than"),
        (with_trial(input_tokens=0, cached_tokens=5), "input_tokens must include the cached ones"),
        (run(usage={"input_tokens": 4, "cached_tokens": 5}), "usage: more cached_tokens than input_tokens"),
        (with_trial(Outcome="fail"), "given twice, in different spellings"),
        (run(trials("x", "pf", trial=1)), "scenario 'x', trial 1, appears twice with different results"),
        (run(tallies=[tally("x", 1, 2), tally("x", 2, 2)]), "scenario 'x' appears twice"),
        (run(tallies=[tally("x", 3, 2)]), "'x' passed more trials than it scored"),
        (run(totals={"passed": 2, "flaky": 1, "scored": 2}), "than the 2 scored"),
        (run(totals=3), "totals: should be an object, not 3"),
        (run(shard=1), "give both or neither"),
        (run(shard=3, shards=2), "beyond the 2 shards"),
        (run(at="01/02/2026"), "at: '01/02/2026' could be day-first or month-first"),
        (run(schema="evalcard.run/2"), "upgrade evalcard"),
        (run(schema="evalcard/1"), "reads evalcard.run/1, not evalcard/1"),
        (json_lines(run(), without("at")), "record 2: at: this key is required"),
        (json_lines(run(), run()) + '{"suite"', "at line 3 "),
        (json.dumps(run())[:-9], "it looks cut off"),
        ('{"suite": "demo",\n}', "trailing comma at line 2"),
        ("[" * 5000, "nests deeper than the limit of 200"),
        (" \n", "the file is empty"),
        (json.dumps(run()).encode("utf-16"), "save it as UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_names_the_file_the_place_and_the_fix(refusal, content, message):
    error = refusal(content)
    assert error.startswith("error: data/runs/001.json: ")
    assert message in error


def test_a_fault_in_every_trial_gives_a_short_message(refusal):
    assert refusal(run(trials("x", "p" * 100, confidence=2))).partition(". See")[0].endswith("; and 95 more")


def test_an_unknown_key_inside_a_transcript_is_an_error(evalcard, given):
    given(run(trials("x", "p", transcript={"entries": [], "checks": [], "odd": 1})))
    assert "odd" in evalcard("validate").stderr
