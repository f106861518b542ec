from collections import Counter
from pathlib import Path

import pytest

from evalcard.formats.names import digest
from tests.support import at, fake_key, json_lines, write

SAMPLES = Path(__file__).parents[1] / "samples/promptfoo"


def row(description="capital", variables=None, checks=(), **fields):
    test = {"description": description, "vars": variables or {"q": "Peru"}, "assert": list(checks)}
    return {
        "promptIdx": 0,
        "testIdx": 0,
        "success": True,
        "score": 1,
        "failureReason": 0,
        "latencyMs": 40,
        "provider": {"id": "acme:a", "label": ""},
        "prompt": {"raw": "Ask Peru", "label": "ask"},
        "testCase": test,
        "vars": test["vars"],
    } | fields


def failed(*results, **fields):
    grading = {"pass": False, "componentResults": [{"pass": False} | result for result in results]}
    return row(success=False, score=0, failureReason=1, error="no", gradingResult=grading, **fields)


def report(*rows):
    summary = {"version": 3, "timestamp": at(1), "stats": {}, "results": rows}
    return {"evalId": "eval-1", "results": summary, "config": {"description": "Geography"}}


@pytest.fixture
def runs(read):
    def call(*rows, config=None):
        write("data/runs/out.json", report(*rows))
        return read(config=config)

    return call


def names(run):
    return [trial["scenario"] for trial in run.trials]


def test_a_real_report_with_no_prices_or_descriptions(read):
    write("data/runs/echo.json", (SAMPLES / "echo.json").read_bytes())
    [run] = read(config='publish = "text"')
    assert (run.suite, run.candidate, run.model) == (
        "promptfoo",
        f"echo / prompt #{digest('Say {{word}}')}",
        "echo",
    )
    assert names(run) == ["word=yes please", "word=never", "word=unchecked"]
    assert [trial["outcome"] for trial in run.trials] == ["pass", "fail", "pass"]
    assert {trial.get(key) for trial in run.trials for key in ("cost_usd", "input_tokens")} == {None}


def test_version_2(read):
    write("data/runs/2026-03-01.json", (SAMPLES / "spelling-v2.json").read_bytes())
    runs = read()
    trials = [trial for run in runs for trial in run.trials]
    assert len(runs) == 2
    assert Counter(trial["outcome"] for trial in trials) == {"pass": 8, "fail": 2, "error": 2}
    assert {trial["scenario"].split()[0] for trial in trials} == {"cat", "rhythm", "test"}
    assert sum(trial.get("input_tokens") or 0 for trial in trials) == 601
    assert "rythm" not in str([trial.get("notes") for trial in trials])


def test_faults_are_errors_and_failed_assertions_are_not(runs):
    judge = {"assertion": {"type": "llm-rubric"}, "reason": "503", "metadata": {"graderError": True}}
    [run] = runs(
        failed({"assertion": {"type": "contains"}, "reason": "no Lima"}),
        row(success=False, score=0, failureReason=2, error="timeout"),
        failed({"componentResults": [judge]}),
    )
    assert [(trial["outcome"], trial.get("score"), trial["notes"]) for trial in run.trials] == [
        ("fail", 0, ["no Lima"]),
        ("error", None, ["timeout"]),
        ("error", None, ["the judge failed: 503"]),
    ]


def test_notes_do_not_quote_the_output(runs):
    result = {"assertion": {"type": "javascript"}, "reason": 'bad: "Cusco"'}
    assert runs(failed(result, response={"output": "Cusco"}))[0].trials[0]["notes"] == ["bad: [output]"]


@pytest.mark.parametrize(
    ("setting", "outcome"),
    [("", "pass"), ("pass_at = 0.8", "fail"), ('scorer = "exact"', "fail"), ('scorer = "tone"', "pass")],
)
def test_success_decides_unless_configured(runs, setting, outcome):
    [run] = runs(row(score=0.6, namedScores={"exact": 0, "tone": 1}), config=f"[defaults]\n{setting}")
    assert run.trials[0]["outcome"] == outcome


def test_repeats_are_trials_and_other_variables_are_other_scenarios(runs):
    repeat = row(variables={"q": "Peru", "__repeatIndex": 1}, testIdx=1)
    [run] = runs(row(), repeat, row(variables={"q": "Chile"}, testIdx=2))
    assert [trial["trial"] for trial in run.trials] == [1, 2, 1]


def test_names_survive_additions(runs):
    [before] = runs(row())
    after = runs(
        row(variables={"q": "Chile"}),
        row(testIdx=1),
        row(testIdx=2, checks=[{"type": "is-json"}]),
        row(promptIdx=1, prompt={"label": "Other"}),
        row(promptIdx=2, provider={"id": "acme:a", "label": "hot"}),
    )
    assert [run.candidate for run in after] == [before.candidate, "acme:a / Other", "hot / ask"]
    assert names(after[0])[1] == names(before)[0]
    assert len(set(names(after[0]))) == 3


def test_an_edited_assertion_changes_the_version_not_the_name(runs):
    before, after = (runs(row(checks=[{"type": "contains", "value": v}]))[0].trials[0] for v in "ab")
    assert before["scenario"] == after["scenario"]
    assert before["version"] != after["version"]


def test_columns_with_one_name_are_not_pooled(runs):
    assert len(runs(row(), row(promptIdx=1))) == 2


def test_names_hold_no_local_path_or_part_of_a_secret(runs):
    def on(home):
        provider, prompt = {"id": f"file://{home}/p.py"}, {"label": f"{home}/a.txt: {'x ' * 20}{fake_key()}"}
        [run] = runs(row(None, {"doc": f"file://{home}/d.md"}, provider=provider, prompt=prompt))
        return run.candidate, run.model, names(run)

    assert on("/home/me/evals") == on("/builds/7")
    assert "sk-" not in str(on("/builds/7"))


def test_a_cache_hit_has_no_latency_or_tokens(runs):
    usage = {"prompt": 0, "completion": 0, "cached": 80, "total": 80}
    [trial] = runs(row(response={"cached": True, "tokenUsage": usage}))[0].trials
    assert not trial.keys() & {"latency_ms", "input_tokens", "cached_tokens"}


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"total": 110, "cached": 40, "assertions": {"prompt": 900}}, (100, 40, 10)),
        ({"total": 150, "completionDetails": {"cacheReadInputTokens": 40}}, (140, 40, 10)),
        ({"total": 115, "completionDetails": {"reasoning": 5}}, (100, None, 15)),
        ({"total": 110, "completionDetails": {"reasoning": 5}}, (100, None, 10)),
    ],
)
def test_tokens(runs, usage, expected):
    [trial] = runs(row(response={"tokenUsage": {"prompt": 100, "completion": 10} | usage}))[0].trials
    assert tuple(map(trial.get, ("input_tokens", "cached_tokens", "output_tokens"))) == expected


def test_cache_writes_are_kept_for_their_own_rate(runs):
    usage = {
        "prompt": 100,
        "completion": 10,
        "total": 150,
        "completionDetails": {"cacheCreationInputTokens": 40},
    }
    [trial] = runs(row(response={"tokenUsage": usage}))[0].trials
    assert (trial["input_tokens"], trial["cache_write_tokens"]) == (140, 40)


@pytest.mark.parametrize("name", ["out.jsonl", "rows.jsonl"])
@pytest.mark.parametrize("named", [False, True])
def test_both_files_of_one_run_count_once(read_quietly, name, named):
    rows = [row(id="a"), failed(id="b", testIdx=1)]
    files = [write("r/out.json", report(*rows)), write(f"r/{name}", json_lines(*reversed(rows)))]
    assert [len(run.trials) for run in read_quietly(*(files if named else ["r"]))] == [2]


def test_lines_of_another_run_count(runs):
    write("data/runs/2026-03-02.jsonl", json_lines(row(id="b")))
    assert sorted(run.suite for run in runs(row(id="a"))) == ["Geography", "promptfoo"]


def test_a_variable_that_changes_daily_is_named_with_its_remedy(evalcard, runs):
    def night(today, config=None):
        return names(runs(*(row(variables={"q": q, "today": today}) for q in "ab"), config=config)[0])

    night("1999-01-01")
    assert evalcard("validate").stderr == ""
    night(at(1)[:10])
    assert 'ignore_vars = ["today"]' in evalcard("validate").stderr
    assert night(at(1)[:10], 'ignore_vars = ["today"]') == night(at(2)[:10])
    assert evalcard("validate").stderr == ""


def test_an_edited_prompt_and_the_settings_are_params(read):
    def params(template):
        content = report(row())
        content["results"]["prompts"] = [{"raw": template}]
        content["config"]["providers"] = [{"id": "acme:a", "config": {"temperature": 0.2, "apiKey": "k"}}]
        content["config"]["defaultTest"] = {"options": {"provider": {"id": "acme:judge"}}}
        write("data/runs/out.json", content)
        return read()[0].params

    before, after = params("Ask {{q}}"), params("Ask {{q}} politely")
    assert before.pop("prompt") != after.pop("prompt")
    assert before == after == {"temperature": "0.2", "judge": "acme:judge"}


def evaluation(*prompts, night=1, rows=None, **config):
    """One column for each label and template."""
    columns = enumerate(prompts)
    content = report(
        *(
            each | {"promptIdx": place, "prompt": each["prompt"] | {"label": label}}
            for place, (label, _) in columns
            for each in rows or [row()]
        )
    )
    content["evalId"], content["results"]["timestamp"] = f"eval-{night}", at(night)
    content["results"]["prompts"] = [{"label": label, "raw": raw} for label, raw in prompts]
    content["config"] |= config
    return content


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("main: prompts/a.txt: {text}", "main"),
        ("v2: short: my prompts/a.txt: {text}", "v2: short"),
        ("/home/me/a.txt: {text}", "a.txt"),
        ("a.md: {text:.50}...", "a.md"),
        ("a.j2: {text:.50}...", "a.j2"),
        ("a.yaml: {text:.80}", "a.yaml"),
        ("a.json: {text}", "a.json"),
        ("a.py: {text}", "a.py"),
        ("lines: {text}", "lines"),
        ("Prompt 1 - {text}", "Prompt 1"),
        ("a.py:build", "a.py:build"),
        ("a.md: concise", "a.md: concise"),
    ],
)
def test_a_prompt_in_a_file_stays_one_candidate_when_it_is_edited(read, label, name):
    for night, opening in enumerate(("Note: cite it.", "Be brief."), start=1):
        text = f"{opening}\nSee policy.md: {'and so on ' * 9}{{{{q}}}}"
        write(f"data/runs/{night}.json", evaluation((label.format(text=text), text), night=night))
    before, after = read()
    assert before.candidate == after.candidate == f"acme:a / {name}"
    assert before.params["prompt"] != after.params["prompt"]


@pytest.mark.parametrize("text", ["Never mention Project Wren. {{q}}", "Never mention Project Wren.\n" * 9])
def test_a_prompt_with_no_label_is_not_published_and_has_one_name_in_either_file(read, text):
    content = evaluation((text, text), rows=[row(prompt={"raw": text.replace("{{q}}", "Peru")})])
    write("data/runs/out.json", content)
    write("data/runs/2026-03-02/out.jsonl", json_lines(*content["results"]["results"]))
    first, second = read()
    assert first.candidate == second.candidate == f"acme:a / prompt #{digest(text.strip())}"
    assert "Wren" not in first.model_dump_json() + second.model_dump_json()


def test_the_prompts_of_one_file_go_by_their_order(evalcard, read):
    write("data/runs/out.json", evaluation(("a.txt: Z", "Z"), ("a.txt: A", "A")))
    assert [run.candidate for run in read()] == ["acme:a / a.txt", "acme:a / a.txt (2)"]
    assert evalcard("validate").stderr == ""


def judged(judge, place):
    options = {"provider": judge} if place == "test" else {}
    checks = [{"type": "assert-set", "assert": [{"type": "llm-rubric", "provider": judge}]}] * (not options)
    return row(checks=checks, prompt={"config": options})


@pytest.mark.parametrize("place", ["test", "assertion"])
@pytest.mark.parametrize(
    "judges",
    [
        ("acme:j1", "acme:j2"),
        [{"id": "file://j.js", "config": {"model": model, "apiKey": "hunter2"}} for model in ("j1", "j2")],
    ],
)
def test_a_changed_judge_is_the_param_judge(read, judges, place):
    for night, judge in enumerate(judges, start=1):
        write(f"data/runs/{night}.json", evaluation(("p", "P"), night=night, rows=[judged(judge, place)]))
    before, after = (run.params for run in read())
    assert {name for name in before | after if before[name] != after[name]} == {"judge"}
    assert ("j2" in after["judge"], "hunter2" in after["judge"]) == (True, False)


def test_derived_metrics_are_the_whole_run_s(read):
    content = evaluation(("p", "P"), derivedMetrics=[{"name": "f1"}, {"name": "undefined"}])
    content["results"]["prompts"][0]["metrics"] = {"namedScores": {"hits": 7, "f1": 0.8, "undefined": None}}
    write("data/runs/out.json", content)
    assert read()[0].metrics == {"f1": 0.8}


def test_directions_come_from_verdicts(directions):
    def graded(has_passed, **scores):
        results = [
            {"assertion": {"metric": name, "threshold": 900}, "pass": has_passed, "score": score}
            for name, score in scores.items()
        ]
        return row(
            success=has_passed,
            score=has_passed,
            namedScores=scores,
            gradingResult={"componentResults": results},
        )

    found = directions(report(graded(True, fast=1, edits=2, alone=1), graded(False, fast=0, edits=9)))
    assert found == {"score": "higher", "fast": "higher", "edits": "lower"}
