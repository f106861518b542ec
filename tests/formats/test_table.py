"""Column names, mappings and which rows make a run."""

import gzip

import pytest

from evalcard.support.times import format_time
from tests.support import json_lines, write

CSV, JSON, JSONL = (f"data/runs/2026-03-01.{suffix}" for suffix in ("csv", "json", "jsonl"))
UUID = "123e4567-e89b-12d3-a456-42661417400"
ROWS = [{"Test ID": "007", "isCorrect": True}, {"test_id": "b", "is_correct": "FAILED"}]


def mapped(*lines):
    return "\n".join(["[[sources]]", 'glob = "data/runs"', *lines])


def outcomes(run):
    return [(trial["scenario"], trial["outcome"]) for trial in run.trials]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Scenario,Passed\n007,TRUE\nb,0\n"),
        ("a[1].csv", "TEST CASE,Result\n007,✓\nb,❌ Fail\n"),
        ("a.tsv", "name\tsuccess\n007\tyes\nb\tno\n"),
        ("a.csv.gz", gzip.compress(b"id,score\n007,1\nb,0\n", mtime=0)),
        ("a.json", ROWS),
        ("a.jsonl", json_lines(*ROWS)),
        ("a.jsonl.gz", gzip.compress(json_lines(*ROWS).encode(), mtime=0)),
        ("a.csv", "name,scenario,status,passed\nx,007,pass,1\ny,b,pass,0\n"),
        ("a.csv", "task,id,result,score\nsums,007,Paris,1\nsums,b,Rome,0\n"),
        ("a.csv", "id,status,score\n007,success,1\nb,success,0\n"),
        ("a.csv", "id;passed\n007;WAHR\nb;FALSCH\n"),
        ("a.csv", "id,result\n007,P\nb,F\n"),
        ("a.csv", "id,passed\n007,t\nb,f\n"),
        ("a.csv", "id,result,score\n007,A,1\nb,F,0\n"),
        ("a.csv", "id,exact_match,time\n007,1,14:30:00\nb,0,14:30:05\n"),
        ("a.csv", "eval_id,name,is_resolved\nr1,007,1\nr1,b,0\n"),
        ("a.csv", f"id,name,passed\n{UUID}1,007,1\n{UUID}2,b,0\n"),
    ],
)
def test_conventional_tables_need_no_configuration(read, name, content):
    write(f"data/runs/2026-03-01/{name}", content)
    [run] = read()
    assert (run.suite, run.candidate, outcomes(run)) == ("table", "default", [("007", "pass"), ("b", "fail")])


@pytest.mark.parametrize(
    ("given_fields", "expected"),
    [
        ({"Latency (s)": 1.1}, {"latency_ms": 1100}),
        ({"duration_s": 9, "latency_ms": 5}, {"latency_ms": 5, "metrics": {"duration_s": 9}}),
        ({"Cost (€)": 3}, {"metrics": {"Cost (€)": 3}}),
        ({"Cost ($)": 3}, {"cost_usd": 3}),
        ({"latency": "1.5 s"}, {"latency_ms": 1500}),
        ({"Confidence (%)": 85, "cost": 0.5}, {"confidence": 0.85, "cost_usd": 0.5}),
        ({"usage": {"prompt_tokens": 9, "completion_tokens": 2}}, {"input_tokens": 9, "output_tokens": 2}),
        (
            {"usage": {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300}},
            {"input_tokens": 321, "cached_tokens": 20, "cache_write_tokens": 300},
        ),
        ({"prompt": "q", "response": {"a": 1}}, {"input": "q", "output": '{"a": 1}'}),
        ({"attempt": 3, "reason": ["x", "y"]}, {"trial": 3, "notes": ["x", "y"]}),
        ({"metrics": {"j": 0.5}, "Category": "c"}, {"metrics": {"j": 0.5}, "labels": {"category": "c"}}),
    ],
)
def test_optional_columns(read, given_fields, expected):
    write(JSON, [{"id": 7, "ok": True, **given_fields}])
    [run] = read(config='[defaults]\npublish = "text"')
    assert run.trials == [{"scenario": "7", "outcome": "pass", "trial": 1, **expected}]


@pytest.mark.parametrize(
    ("cells", "outcome"),
    [
        (",,", "skip"),
        ("N/A,,", "skip"),
        (",,timeout", "error"),
        ("false,,true", "error"),
        ("false,,expected 4", "fail"),
        ("true,,None", "pass"),
        (",0.8,", "pass"),
        (",0.6,", "fail"),
        ("fail,0.8,", "fail"),
    ],
)
def test_what_decides_the_outcome(read, cells, outcome):
    write(CSV, f"id,passed,score,error\nz,true,1,\na,{cells}\n")
    assert outcomes(read(config=mapped("pass_at = 0.7"))[0])[1] == ("a", outcome)


def test_counts_are_tallies(read):
    write(CSV, "id,passed,total\na,1,5\nb,0,5\n")
    assert [(each["passed"], each["scored"]) for each in read()[0].tallies] == [(1, 5), (0, 5)]


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        (
            {"out": {"all": [{"c": {"n": "a"}, "v": [1]}, {"c": {"n": "b"}, "v": [0]}]}},
            'records = "out.all"\nfields = { scenario = "c.n", outcome = "v.0" }',
        ),
        ({"cases": {"a": {"ok": True}, "b": {"ok": False}}}, 'records = "cases"'),
        ({"a": "pass", "b": "fail"}, 'records = "."'),
        ({"a": [1.0], "b": [0.0]}, 'records = "."'),
        (
            [{"id": "a", "j": 1, "status": "ok"}, {"id": "b", "j": 0, "status": "ok"}],
            'fields = { score = "j" }',
        ),
    ],
)
def test_mapped_layouts(read, content, settings):
    write(JSON, content)
    assert outcomes(read(config=mapped(settings))[0]) == [("a", "pass"), ("b", "fail")]


def test_a_mapping_reaches_metrics_labels_and_the_top_level(read):
    rows = [{"id": "a", "ok": 1, "j": 0.4, "lang": "de", "took": 2}]
    write(JSON, {"model": "m", "meta": {"when": "2026-05-01", "rev": "abc"}, "rows": rows})
    fields = (
        'at = "meta.when", commit = "meta.rev", latency_s = "took", "metrics.j" = "j", "labels.l" = "lang"'
    )
    [run] = read(config=mapped('records = "rows"', f"fields = {{ {fields} }}"))
    assert (run.candidate, run.commit, format_time(run.at)) == ("m", "abc", "2026-05-01T00:00:00Z")
    [trial] = run.trials
    assert (trial["latency_ms"], trial["metrics"], trial["labels"]) == (2000, {"j": 0.4}, {"l": "de"})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('records = "rows"\nfields = { outcom = "ok" }', "the nearest known one is 'outcome'"),
        ('records = "rows"\nfields = { outcome = "okk" }', "the nearest is 'ok'"),
        ('records = "row"', "set `records` to one of 'rows'"),
    ],
)
def test_a_mistyped_mapping_names_the_nearest(refusal, settings, message):
    write(JSON, {"rows": [{"id": "a", "ok": True}]})
    assert message in refusal(config=mapped(settings))


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (CSV, "Frage,Urteil\na,pass\nb,fail\n"),
        (JSON, {"results": [{"Frage": "a", "Urteil": True}, {"Frage": "b", "Urteil": False}]}),
    ],
)
def test_the_suggested_block_works(evalcard, read, path, content):
    write(path, content)
    result = evalcard("validate", path)
    assert (result.status, "'Frage' and 'Urteil'" in result.stderr) == (1, True)
    block = result.stderr[result.stderr.index("[[sources]]") :].partition("\n\n")[0]
    assert outcomes(read(config=block)[0]) == [("a", "pass"), ("b", "fail")]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (CSV, "file,url\na,b\n"),
        (CSV, "id,question,answer\n1,Is it?,yes\n"),
        (CSV, "name,status\nweb,active\n"),
        (JSON, {"name": "job", "status": "ok"}),
        (JSON, []),
        (JSONL, json_lines(*[{"id": "1", "parentId": None, "type": "end", "data": {"state": "failed"}}] * 2)),
        (JSONL, json_lines(*[{"uuid": "1", "parentUuid": None, "name": "x", "status": "ok"}] * 2)),
    ],
)
def test_other_files_in_a_folder_are_passed_over(read, path, content):
    write(path, content)
    assert read() == []


@pytest.mark.parametrize("content", ["thing,passed\na,true\n", "id,judged\na,pass\n"])
def test_results_that_lack_a_column_are_refused_even_in_a_folder(refusal, content):
    write(CSV, content)
    assert "[[sources]]" in refusal()


def test_an_error_under_status_is_no_wrong_answer(read):
    write(CSV, "id,status,passed\na,ok,true\nb,ok,false\nc,error,false\n")
    assert outcomes(read()[0]) == [("a", "pass"), ("b", "fail"), ("c", "error")]


@pytest.mark.parametrize("column", ["judge", "metrics.judge", "correct"])
def test_scorer_names_the_column_that_decides(read, column):
    write(CSV, f"id,passed,score,{column}\na,1,1,0\nb,0,0,1\n")
    assert outcomes(read(config=f"scorer = '{column.removeprefix('metrics.')}'")[0]) == [
        ("a", "fail"),
        ("b", "pass"),
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("a,x b,x a,y b,y", [("react/x", "x", 2), ("react/y", "y", 2)]),
        ("a,x b,y a,x b,y", [("react", None, 4)]),
        ("a,x b,x a,x b,x", [("react", "x", 4)]),
    ],
)
def test_an_agent_tried_with_several_models_is_several_candidates(read, rows, expected):
    write(CSV, "\n".join(["agent,passed,id,model", *(f"react,1,{row}" for row in rows.split())]))
    assert [(run.candidate, run.model, len(run.trials)) for run in read()] == expected


def test_a_date_that_may_start_with_its_year_is_refused(refusal):
    write(CSV, "id,passed,date\na,1,26-03-01\n")
    assert "line 2, column 'date': '26-03-01' could start or end with its year" in refusal()


def test_a_workbook_is_noticed_unless_it_was_also_saved_as_csv(evalcard):
    write("data/runs/2026-03-02.csv", "id,passed\na,1\n")
    for day in (1, 2):
        write(f"data/runs/2026-03-0{day}.xlsx", b"PK\x03\x04")
    result = evalcard("validate")
    assert (result.status, result.stderr.count("it is a workbook")) == (0, 1)
    assert "2026-03-01.xlsx: skipped" in result.stderr
    assert "save the sheet as CSV" in evalcard("validate", "data/runs/2026-03-01.xlsx").stderr
