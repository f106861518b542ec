import gzip
import math
import shutil
from pathlib import Path

import pytest

from tests.support import json_lines, write

SAMPLES = Path(__file__).parent.parent / "samples/lm-eval"
TIME = "2026-03-01T03-00-00.123456"
RESULTS = f"data/runs/results_{TIME}.json"
LINES = f"data/runs/samples_my_task_{TIME}.jsonl"


def results(metrics, size=2, **fields):
    document = {
        "results": {"my_task": {"alias": "my_task", "sample_len": size} | metrics},
        "versions": {},
        "config": {"model": "hf", "model_args": "pretrained=acme/m"},
        "n-samples": {"my_task": {"original": 900, "effective": size}},
        "date": 1772330400.5,
    }
    return write(RESULTS, document | fields)


def line(doc_id, **fields):
    own = {"doc": {}, "resps": [["x"]], "filtered_resps": ["x"], "filter": "none", "metrics": ["acc"]}
    return {key: value for key, value in ({"doc_id": doc_id} | own | fields).items() if value is not None}


def outcomes(run):
    return [trial["outcome"] for trial in run.trials]


@pytest.fixture
def real(project):
    shutil.copytree(SAMPLES, "data/runs")


def test_each_task_is_a_suite_and_filters_are_not_trials(real, read):
    runs = {run.suite: run for run in read(config='[defaults]\npublish = "text"')}
    assert {name: (outcomes(run).count("pass"), len(run.trials)) for name, run in runs.items()} == {
        "sums": (3, 8),
        "animals": (2, 7),
    }
    sums, first = runs["sums"], runs["animals"].trials[0]
    assert (sums.candidate, sums.key) == ("mock/small", "2026-12-25T17:08:21Z")
    assert sum(trial["metrics"]["exact_match,flexible-extract"] for trial in sums.trials) == 6
    assert ["exact_match,strict-match: scored 0", "[target] 3"] in [
        trial.get("notes") for trial in sums.trials
    ]
    assert (first["scenario"], first["version"], first["output"]) == ("0", "4024edae2393", " cat")
    assert first["confidence"] == pytest.approx(1 / (1 + math.exp(-2.56) + math.exp(-1.62)), abs=1e-6)


@pytest.mark.parametrize("scorer", ["flexible-extract", "exact_match,flexible-extract"])
def test_scorer_picks_a_filter_or_a_metric(real, query, scorer):
    config = f'[suites.sums]\nscorer = "{scorer}"\n[suites.animals]\nscorer = "acc_norm"'
    sql = "select sum(score) as passes, count(confidence) as sure from trials group by suite order by suite"
    assert query(sql, config=config) == [{"passes": 2, "sure": 0}, {"passes": 6, "sure": 0}]


def test_a_samples_file_is_silent_in_a_folder_and_read_when_named(real, evalcard):
    assert evalcard("query", "select 1").stderr == ""
    [path] = Path("data/runs").glob("samples_sums*")
    reply = evalcard("query", "select suite, candidate, passed from runs", path, "--format", "json")
    assert reply.json() == [{"suite": "sums", "candidate": "mock/small", "passed": 3}]


def test_samples_without_their_results(evalcard):
    write(LINES, json_lines(line(0, acc=1), line(1, acc=0)))
    reply = evalcard("query", "select suite, passed, scored from runs", "--format", "json")
    assert reply.json() == [{"suite": "my_task", "passed": 1, "scored": 2}]
    assert "results file is missing" in reply.stderr


def test_samples_pair_by_time_and_may_be_gzipped(read):
    results({"acc,none": 0.5})
    write(f"{LINES}.gz", gzip.compress(json_lines(line(0, acc=True), line(1, acc=False)).encode()))
    write(RESULTS.replace("T03", "T04"), Path(RESULTS).read_text().replace("1772330400", "1772334000"))
    first, second = read()
    assert (outcomes(first), first.complete, second.grain) == (["pass", "fail"], True, "totals")


def test_old_lines_do_not_name_their_filter(read):
    results({"em,strict": 0.5, "em,loose": 1})
    rows = [(0, 0), (1, 1), (0, 1), (1, 1)]
    write(LINES, json_lines(*(line(doc, em=score, filter=None, metrics=None) for doc, score in rows)))
    assert outcomes(read()[0]) == ["fail", "pass"]


@pytest.mark.parametrize("lines", [[], [line(0, acc=0)]], ids=["missing", "cut short"])
def test_totals_stand_in_for_samples(read, lines):
    results({"acc,none": 0.75, "acc_stderr,none": "N/A"}, size=8)
    if lines:
        write(LINES, json_lines(*lines))
    totals = read()[0].totals
    assert (totals.passed, totals.scored) == (6, 8)


def test_cut_samples_with_a_continuous_total_are_partial(read):
    results({"acc,none": 0.61}, size=8)
    write(LINES, json_lines(line(0, acc=0.7)))
    [run] = read(config="[defaults]\npass_at = 0.5")
    assert (outcomes(run), run.complete) == (["pass"], False)


@pytest.mark.parametrize(
    "groups", [{"groups": {"all": {}}}, {"group_subtasks": {"all": ["my_task"], "my_task": []}}]
)
def test_groups_are_not_counted(read, groups):
    results({}, results={"all": {"acc,none": 0.5}, "my_task": {"acc,none": 0.5}}, **groups)
    assert [run.suite for run in read(config='[[sources]]\nglob = "data"\ntotal = 2')] == ["my_task"]


def test_only_a_score_that_rises_with_quality_decides(read):
    metrics = {"loss,none": 1, "bleu,none": 0.5, "acc,none": 1}
    results(metrics, size=1, higher_is_better={"my_task": {"loss": False}})
    write(LINES, json_lines(line(0, loss=0, bleu=["a", "b"], acc=1)))
    [trial] = read()[0].trials
    assert (trial["outcome"], trial["metrics"]) == ("pass", {"loss": 0})


@pytest.mark.parametrize(
    ("name", "value"), [("word_perplexity", 1.0), ("f1", 0.5), ("bleu", 31.5), ("acc", 0.61), ("eqbench", 55)]
)
def test_a_task_with_no_pass_rate_has_only_metrics_of_the_whole_run(read, name, value):
    results({f"{name},none": value, f"{name}_stderr,none": "N/A"})
    [run] = read()
    assert (run.metrics, run.rows, run.totals.scored if run.totals else 0) == ({name: value}, [], 0)


def test_samples_of_a_corpus_metric_are_no_trials(read):
    results({"word_perplexity,none": 18.5, "bits_per_byte,none": 0.8}, size=1)
    write(LINES, json_lines(line(0, word_perplexity=[-40.0, 12], bits_per_byte=[-40.0, 70])))
    [run] = read()
    assert (run.metrics, run.rows) == ({"word_perplexity": 18.5, "bits_per_byte": 0.8}, [])


@pytest.mark.parametrize("has_samples", [True, False])
def test_corpus_metrics_stand_beside_a_pass_rate(read, has_samples):
    results({"perplexity,none": 4.5, "acc,none": 1, "acc_norm,none": 1}, size=1)
    if has_samples:
        write(LINES, json_lines(line(0, perplexity=-1.5, acc=1, acc_norm=1)))
    [run] = read()
    assert (run.metrics, len(run.rows) or run.totals.passed) == ({"perplexity": 4.5}, 1)


def test_a_task_with_no_figure_is_skipped(evalcard):
    results({"bleu,none": "N/A"})
    named = evalcard("validate", RESULTS)
    assert (named.status, "no metric by which an item passes" in named.stderr) == (1, True)
    assert "skipped: " in evalcard("validate").stderr


@pytest.mark.parametrize(
    ("metrics", "config"),
    [({"acc_stderr": math.sqrt(0.25 * 0.75 / 39)}, None), ({}, '[[sources]]\nglob = "data"\ntotal = 40')],
)
def test_version_0_3_gets_its_size_from_the_stderr_or_the_configuration(read, metrics, config):
    document = {"results": {"quiz": {"acc": 0.25} | metrics}, "versions": {"quiz": 0}}
    arguments = {"model": "hf-causal", "model_args": "pretrained=/srv/models/tiny,use_accelerate=True"}
    write("data/runs/2023-05-01.json", document | {"config": arguments})
    [run] = read(config=config)
    assert (run.candidate, run.totals.passed, run.totals.scored) == ("tiny", 10, 40)


@pytest.mark.parametrize(
    ("name", "arguments", "candidate"),
    [
        ("/srv/models/tiny", "", "tiny"),
        ("", {"model": "acme/m"}, "acme/m"),
        ("k3j9x0qa", {}, "dummy"),
        ("llama32b", "pretrained=llama32b", "llama32b"),
    ],
)
def test_candidate_names(read, name, arguments, candidate):
    results({"acc,none": 1}, model_name=name, config={"model": "dummy", "model_args": arguments})
    assert read()[0].candidate == candidate
