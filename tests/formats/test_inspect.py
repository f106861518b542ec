import gzip
import io
import json
import struct
import zipfile
import zlib
from pathlib import Path

import pytest

from evalcard.formats import limits
from evalcard.formats.inspect import samples as inspect_samples
from evalcard.formats.inspect.archive import zstd
from tests.support import at, write

SAMPLES = Path(__file__).parent.parent / "samples/inspect"
LOG = "data/runs/log.eval"
MODEL = "acme/m"
NAN = float("nan")


def header(results=None, **spec):
    own = {
        "task": "t",
        "task_id": "T1",
        "model": MODEL,
        "created": at(1),
        "packages": {"inspect_ai": "0.3.298"},
    }
    return {"version": 2, "status": "success", "eval": own | spec, "results": results}


def used(read, written, **fields):
    return {"input_tokens": read, "output_tokens": written, "total_tokens": read + written} | fields


def sample(id=1, value="C", **fields):
    own = {"scores": {"match": {"value": value}}, "model_usage": {MODEL: used(10, 2)}}
    return {"id": id, "epoch": 1, "input": "question"} | own | fields


def result(name="match", metric="accuracy", value=0.75, **fields):
    return {"name": name, "scorer": name, "metrics": {metric: {"value": value}}} | fields


def json_log(*samples, name="log.json", **fields):
    return write(f"data/runs/{name}", header(**fields) | {"samples": samples})


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content))
    return buffer.getvalue()


def archive(*samples, summaries=None, **fields):
    members = {f"samples/{each['id']}_epoch_{each['epoch']}.json": each for each in samples}
    summaries = summaries or [{key: each[key] for key in each.keys() - {"output"}} for each in samples]
    return zipped(members | {"summaries.json": summaries, "header.json": header(**fields)})


def zstandard_header(frames, declared):
    """An archive whose header.json is `frames`, and which claims that it unpacks to `declared`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        file.writestr("summaries.json", json.dumps([sample()]))
        file.writestr("header.json", b"".join(map(zstd.compress, frames)))
    data = bytearray(buffer.getvalue())
    entry = data.rindex(b"PK\x01\x02")
    for method in (file.getinfo("header.json").header_offset + 8, entry + 10):
        struct.pack_into("<H", data, method, 93)
        struct.pack_into("<I", data, method + 6, zlib.crc32(declared))
        struct.pack_into("<I", data, method + 14, len(declared))
    return bytes(data)


def column(run, key):
    return [trial.get(key) for trial in run.trials]


@pytest.fixture
def real(read):
    def call(name, config=None):
        write(LOG, (SAMPLES / f"{name}.eval").read_bytes())
        [run] = read(config=config)
        return run

    return call


def test_epochs_are_trials_and_the_journal_does_not_double_them(real):
    run = real("capitals-epochs3", '[defaults]\npublish = "text"')
    assert (run.suite, run.candidate, run.model, run.complete) == ("capitals", *["mockllm/model"] * 2, True)
    assert [column(run, "outcome").count(word) for word in ("pass", "fail", "error")] == [8, 6, 1]
    assert (sum(column(run, "input_tokens")), sum(column(run, "cached_tokens"))) == (1398, 300)
    assert sum(column(run, "cost_usd")) == pytest.approx(0.006564)
    assert run.trials[-2] == {
        "scenario": "peru",
        "trial": 2,
        "version": "2",
        "outcome": "fail",
        "score": 0,
        "confidence": 0.64,
        "input_tokens": 177,
        "cached_tokens": 100,
        "output_tokens": 9,
        "cost_usd": pytest.approx(0.000396),
        "latency_ms": 366,
        "input": "Capital of Peru? (cached)",
        "output": "Cusco",
        "metrics": {"letter_grade": 0, "closeness": 0, "rubric.correct": 0, "rubric.style": 5},
        "labels": {"area": "core"},
        "notes": ["letter_grade: I (incorrect)", "[reason from letter_grade] graded I", "[target] Lima"],
    }


@pytest.mark.parametrize(
    ("settings", "passes"), [('scorer = "rubric.correct"', 9), ('scorer = "rubric.style"\npass_at = 5', 6)]
)
def test_scorer_and_pass_at(real, settings, passes):
    assert column(real("capitals-epochs3", f"[defaults]\n{settings}"), "outcome").count("pass") == passes


def test_an_unknown_scorer_lists_the_known_ones(refusal):
    json_log(sample())
    assert "set `scorer` to one of match" in refusal(config='[defaults]\nscorer = "x"')


def test_the_headline_decides(read):
    scores = {"style": {"value": 3}, "rubric": {"value": {"tone": 0, "right": "C"}}}
    json_log(sample(scores=scores), results={"headline": {"scorer": "rubric", "score": "right"}})
    [trial] = read()[0].trials
    assert (trial["outcome"], trial["metrics"]) == ("pass", {"style": 3, "rubric.right": 1, "rubric.tone": 0})


@pytest.mark.parametrize(
    ("name", "outcomes"),
    [("arithmetic-killed", "pass fail pass"), ("arithmetic-cancelled", "pass fail pass error")],
)
def test_an_interrupted_run_is_unfinished(real, name, outcomes):
    run = real(name)
    assert (column(run, "outcome"), run.complete) == (outcomes.split(), False)


def test_the_last_journal_row_wins(read):
    pages = {"_journal/summaries/10.json": [sample()], "_journal/summaries/9.json": [sample(error="503")]}
    write(LOG, zipped(pages | {"_journal/start.json": {"eval": header()["eval"]}}))
    assert column(read()[0], "outcome") == ["pass"]


def test_a_run_killed_before_its_first_sample_is_an_error(query):
    write(LOG, zipped({"_journal/start.json": {"eval": header()["eval"]}}))
    assert query("select status, pass_rate from runs") == [{"status": "error", "pass_rate": None}]


@pytest.mark.parametrize("change", [{"results": {"completed_samples": 2}}, {"invalidated": True}])
def test_missing_or_invalidated_samples_make_a_run_partial(read, change):
    write("data/runs/log.json", header() | {"samples": [sample()]} | change)
    assert not read()[0].complete


def test_score_values(read):
    values = ["C", "P", "I", "N", "Yes", "false", True, "0.25", NAN, "a reply", [1]]
    json_log(*(sample(f"{number:02}", value) for number, value in enumerate(values)))
    [run] = read()
    assert column(run, "score") == [1, 0.5, 0, 0, 1, 0, 1, 0.25, None, None, None]
    assert column(run, "outcome")[-4:] == ["fail", "skip", "skip", "skip"]
    assert "a reply" not in str(column(run, "notes"))


@pytest.mark.parametrize(
    ("fields", "outcome", "notes"),
    [
        ({"error": {"message": "503", "traceback": "..."}}, "error", ["503"]),
        ({"scores": None}, "skip", ["not scored"]),
        ({"limit": {"type": "token", "limit": 9}}, "pass", None),
        ({"value": "I", "limit": "time"}, "fail", ["match: I (incorrect)", "stopped by the time limit"]),
        (
            {"scores": {"j": {"value": 0, "reason": "refusal", "explanation": "No."}}},
            "fail",
            ["j: scored 0, refusal"],
        ),
        (
            {"scores": {"j": {"value": NAN, "reason": "grader_failed"}}},
            "error",
            ["j: the judge gave no grade"],
        ),
        (
            {"scores": {"j": {"value": "I", "explanation": "Grade not found in model output: hm"}}},
            "error",
            ["j: the judge gave no grade"],
        ),
    ],
)
def test_outcomes_and_notes(read, fields, outcome, notes):
    json_log(sample(**fields))
    [trial] = read()[0].trials
    assert (trial["outcome"], trial.get("notes")) == (outcome, notes)


def test_totals_without_samples(real):
    run = real("arithmetic-no-samples")
    assert (run.totals.passed, run.totals.scored, run.usage.input_tokens, run.usage.cost_usd) == (
        5,
        6,
        388,
        None,
    )


def test_totals_count_scenarios_and_take_the_first_reducer(read):
    scores = [result(reducer="mean", scored_samples=4), result(value=1, reducer="max", scored_samples=4)]
    results = {"total_samples": 10, "completed_samples": 8, "scores": scores}
    json_log(results=results, config={"epochs": 2}, dataset={"samples": 500})
    totals = read()[0].totals
    assert (totals.passed, totals.scored, totals.errored) == (3, 4, 1)


def test_a_mean_is_not_turned_into_passes(refusal):
    json_log(
        results={"total_samples": 4, "completed_samples": 4, "scores": [result(metric="mean", value=0.6)]}
    )
    assert "--no-log-samples" in refusal()


@pytest.mark.parametrize(
    ("version", "usage", "expected"),
    [
        ("0.3.184", used(50, 5, input_tokens_cache_read=30, total_tokens=85), (80, 30, 5)),
        ("0.3.100", used(50, 5, input_tokens_cache_read=30), (50, 30, 5)),
        (
            "0.3.100",
            used(50, 5, input_tokens_cache_read=30, input_tokens_cache_write=7, total_tokens=92),
            (87, 30, 5),
        ),
        ("0.3.298", used(50, 5, reasoning_tokens=3), (50, 0, 5)),
        ("0.3.298", used(50, 5, reasoning_tokens=3, total_tokens=58), (50, 0, 8)),
    ],
)
def test_tokens_follow_our_convention(read, version, usage, expected):
    json_log(sample(model_usage={MODEL: usage}), packages={"inspect_ai": version})
    [trial] = read()[0].trials
    assert (trial["input_tokens"], trial["cached_tokens"], trial["output_tokens"]) == expected
    assert trial.get("cache_write_tokens") == usage.get("input_tokens_cache_write")
    assert "cost_usd" not in trial


@pytest.mark.parametrize("roles", [{}, {"grader": {"model": "acme/judge"}, "user": {"model": MODEL}}])
def test_judges_stay_out_of_the_cost(read, roles):
    judge, user = used(5, 1, total_cost=9), used(30, 4, total_cost=1)
    models = {MODEL: used(100, 10, total_cost=3), "acme/judge": judge}
    json_log(sample(model_usage=models, role_usage={"grader": judge, "user": user}), model_roles=roles)
    [trial] = read()[0].trials
    assert (trial["input_tokens"], trial["output_tokens"], trial["cost_usd"]) == (70, 6, 2)


def test_a_cached_reply_has_no_latency(read):
    json_log(sample(1, total_time=9, working_time=2), sample(2, total_time=0.01, model_usage={}))
    [run] = read()
    assert (column(run, "latency_ms"), column(run, "input_tokens")) == ([2000, None], [10, None])


def test_old_summaries_are_filled_from_the_samples(read):
    summaries = [{"id": number, "epoch": 1, "scores": {}} for number in (1, 2)]
    write(LOG, archive(sample(1), sample(2, error={"message": "503"}), summaries=summaries))
    [run] = read()
    assert (column(run, "outcome"), column(run, "input_tokens")) == (["pass", "error"], [10, 10])


def test_odd_ids_and_attachments(read):
    ids = ["007", "a/b", "x_epoch_2"]
    output = {"choices": [{"message": {"content": [{"type": "text", "text": "attachment://k"}]}}]}
    fields = {"output": output, "attachments": {"k": "long"}, "input": [{"role": "user", "content": "why?"}]}
    write(LOG, archive(*(sample(each, "I", **fields) for each in reversed(ids))))
    [run] = read(config='[defaults]\npublish = "text"')
    assert [column(run, key) for key in ("scenario", "input", "output")] == [ids, ["why?"] * 3, ["long"] * 3]


def test_text_is_fetched_for_misses_within_a_budget(read, monkeypatch):
    monkeypatch.setattr(inspect_samples, "MOST_TEXTS", 1)
    write(LOG, archive(*(sample(n, value, output={"completion": "no"}) for n, value in enumerate("CII"))))
    assert column(read(config='[defaults]\npublish = "text"')[0], "output") == [None, "no", None]


def test_a_converted_log_counts_once(read):
    write(LOG, archive(sample()))
    write(f"{LOG}.gz", gzip.compress(archive(sample())))
    json_log(sample(), eval_id="gained-on-conversion", created="2026-02-28T21:00:00-05:00")
    [run] = read()
    assert len(run.trials) == 1


def test_retries_and_sibling_tasks_are_runs_of_their_own(read):
    json_log(sample(), run_id="R")
    json_log(sample(value="I"), name="sibling.json", run_id="R", task_id="T2")
    json_log(sample(value="I"), name="retry.json", created=at(1.1))
    assert len(read()) == 3


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("hf//srv/models/tiny", "hf/tiny"),
        ("vllm//srv/tiny/checkpoint-50/", "vllm/tiny/checkpoint-50"),
        ("hf/C:\\models\\tiny", "hf/tiny"),
        ("hf//srv/hub/models--acme--tiny/snapshots/0a1b", "hf/acme/tiny"),
        ("openai/azure/gpt", "openai/azure/gpt"),
    ],
)
def test_local_paths_stay_out_of_names(read, model, name):
    json_log(sample(), model=model)
    assert read()[0].candidate == name


@pytest.mark.parametrize(
    ("name", "index"),
    [
        ("logs.json", {"t_T1.eval": header()}),
        ("listing.json", {"t_T1.eval": {"task_id": "T1", "task": "t"}}),
        ("eval-set.json", {"eval_set_id": "S", "tasks": [{"task_id": "T1"}]}),
    ],
)
def test_a_list_of_logs_is_a_side_file(evalcard, read, name, index):
    write("data/runs/t_T1.eval", archive(sample()))
    path = write(f"data/runs/{name}", index)
    assert (len(read()), evalcard("validate").stderr) == (1, "")
    assert evalcard("validate", path).status == 1


def test_a_member_of_several_zstandard_frames(read):
    content = json.dumps(header()).encode()
    write(LOG, zstandard_header([content[:40], content[40:]], content))
    assert read()[0].suite == "t"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (archive(sample())[:-30], "cut off"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        (zipped({"notes.json": {}}), "not an Inspect log"),
        (zstandard_header([b" " * 10**6], b"{}"), "damaged"),
    ],
    ids=["cut", "pointer", "other zip", "lying size"],
)
def test_bad_archives(refusal, content, cause):
    write(LOG, content)
    assert cause in refusal()


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("MOST_BYTES", "size of summaries.json is over"), ("MOST_ARCHIVE_BYTES", "its unpacked size")],
)
def test_limits(refusal, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 5000)
    write(LOG, archive(sample(input="x" * 5000)))
    assert cause in refusal()


def test_a_log_that_was_never_scored_says_so(evalcard):
    spec = {"task": "t", "model": "m/m", "created": "2026-03-01T02:00:00Z"}
    log = write("log.json", {"status": "success", "eval": spec, "samples": [{"id": 1, "epoch": 1}]})
    assert "run `inspect score`" in evalcard("validate", log).stderr


def two_scorers(id, answer, citation, **fields):
    scores = {"answer": {"value": answer}, "cites": {"value": citation, "explanation": "It names no source."}}
    return sample(id, scores=scores, **fields)


def test_scorers_that_disagree_are_named_until_a_rule_is_set(evalcard, read):
    json_log(two_scorers(1, "C", "I"), two_scorers(2, "C", "C"), two_scorers(3, "I", "C"))
    assert "only answer decides, and some of its passes scored 0 on cites" in evalcard("validate").stderr
    [run] = read(config='pass_when = ["answer >= 1", "cites >= 1"]')
    assert (column(run, "outcome"), evalcard("validate").stderr) == (["fail", "pass", "fail"], "")


def test_a_rule_can_name_a_lone_scorer(read):
    json_log(sample(1, "P"), sample(2, "I"))
    assert column(read(config='pass_when = "match >= 0.5"')[0], "outcome") == ["pass", "fail"]


def test_reasons_choices_and_targets_go_only_where_text_does(read):
    fields = {"choices": ["Lima", "Cusco"], "target": "A", "output": {"completion": "B"}}
    write(LOG, archive(two_scorers(1, "I", "I", **fields), two_scorers(2, "C", "I", **fields)))
    assert column(read()[0], "notes") == [["answer: I (incorrect)"], None]
    failed, passed = read(config='publish = "text"')[0].trials
    assert failed["input"] == "question\nA) Lima\nB) Cusco"
    assert failed["notes"][1:] == ["[reason from cites] It names no source.", "[target] A"]
    assert (passed["output"], passed["notes"]) == ("B", ["[reason from cites] It names no source."])


def test_only_metadata_that_groups_scenarios_is_a_label(read):
    shared = {"answer": "A", "api_key": "k", "story": "x" * 61, "tools": ["a"], "hard": True}
    json_log(*(sample(n, metadata=shared | {"topic": "ab"[n % 2], "customer": f"c{n}"}) for n in range(4)))
    assert read()[0].trials[1]["labels"] == {"topic": "b"}


def test_params_say_how_a_run_was_made_without_publishing_prompts_or_keys(read):
    spec = {
        "task_args": {"split": "dev", "system": "Be brief."},
        "model_args": {"api_key": "hunter2", "api_base": "http://10.0.0.1/v1"},
        "model_generate_config": {"temperature": 0, "max_connections": 9},
        "model_roles": {"grader": {"model": "acme/judge"}},
        "dataset": {"name": "/home/me/faq.jsonl"},
    }
    json_log(sample(), solver="react", **spec)
    params = read()[0].params
    assert [params.pop(name)[0] for name in ("system", "api_base")] == ["#", "#"]
    assert params == {
        "split": "dev",
        "temperature": "0",
        "solver": "react",
        "judge": "acme/judge",
        "dataset": "faq.jsonl",
        "scorer": "match",
    }


@pytest.mark.parametrize(("reducer", "warns"), [("max", True), ("pass_at_2", True), ("mean", False)])
def test_a_reducer_that_is_not_applied_is_named(evalcard, reducer, warns):
    json_log(sample(), sample(value="I", epoch=2), config={"epochs": 2, "epochs_reducer": [reducer]})
    assert (f"`{reducer}` reducer" in evalcard("validate").stderr) == warns


@pytest.mark.parametrize(("merged", "sizes"), [(None, [2]), ("b.eval", [2]), ("a.eval", [2, 2])])
def test_shards_count_once_unless_they_are_newer_than_their_merged_log(read, merged, sizes):
    for number in (0, 1):
        write(f"data/runs/n.shards/{number}/b.eval", archive(sample(number), task_id=f"S{number}"))
    if merged:
        ledger = [{"shard": str(number), "log": merged, "status": "success"} for number in (0, 1)]
        write("data/runs/n.eval", archive(sample(0), sample(1), shards={"ledger": ledger}, created=at(1.01)))
    assert [len(run.trials) for run in read()] == sizes


@pytest.mark.parametrize(("tasks", "suites"), [("ab", ["mine/a", "mine/b"]), ("aa", ["mine", "mine"])])
def test_one_suite_name_does_not_pool_tasks(evalcard, read, tasks, suites):
    for number, task in enumerate(tasks):
        write(f"logs/{number}.eval", archive(sample(), task=task, task_id=f"T{number}"))
    assert ("must not be pooled" in evalcard("add", "logs", "--suite", "mine").stderr) == (tasks == "ab")
    assert sorted(run.suite for run in read()) == suites


def test_merging_shards_restates_their_lines_of_history(evalcard):
    write("data/runs/n.shards/0/a.eval", archive(sample(), task_id="S"))
    assert evalcard("build").status == 0
    ledger = [{"shard": "0", "log": "a.eval", "status": "success"}]
    write("data/runs/n.eval", archive(sample(), shards={"ledger": ledger}, created=at(1.01)))
    result = evalcard("build")
    assert (result.status, "now read as part of another run" in result.stderr) == (0, True)
