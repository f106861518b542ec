"""A source that is one DuckDB query."""

import gzip
import json
from pathlib import Path

import duckdb
import pytest

from evalcard.formats import limits
from evalcard.ingest.collect import Inputs, collect
from evalcard.ingest.spool import temporary_spool
from evalcard.model.config import Config
from tests.support import fake_key, json_lines, write

CASES = """
select model as candidate, started as run_at, item.id as scenario, item.status = 1 as outcome
from (select *, unnest(cases) as item from read_json($files))
"""
RUNS = "select candidate, run_at::date::text as day, passed, scored from runs order by all"


def source(sql, glob="in/**/*.json", more=""):
    write("evalcard.toml", f"data = ['in']\n[[sources]]\nglob = '{glob}'\n{more}\nsql = '''\n{sql}'''\n")


def night(day, *statuses, model="wren", name=None):
    cases = [{"id": f"q{number}", "status": status} for number, status in enumerate(statuses)]
    document = {"model": model, "started": f"2026-03-{day:02}T02:00:00Z", "cases": cases}
    return write(f"in/{name or f'2026-03-{day:02}-{model}'}.json", document)


@pytest.fixture
def rows(evalcard):
    def call(sql=RUNS):
        result = evalcard("query", sql, "--format", "json")
        assert result.status == 0, result.stderr
        return [tuple(row.values()) for row in result.json()]

    return call


@pytest.fixture
def refused(evalcard):
    def call():
        result = evalcard("validate")
        assert result.status == 1
        return result.stderr

    return call


def test_rows_are_grouped_into_runs_across_files(rows):
    source(CASES)
    night(1, 1, 2)
    night(1, 1, 1, model="heron")
    night(2, 2, 2)
    assert rows() == [
        ("heron", "2026-03-01", 2, 2),
        ("wren", "2026-03-01", 1, 2),
        ("wren", "2026-03-02", 0, 2),
    ]


def test_every_column_of_the_trials_view_can_be_given(rows):
    source("""
    select 'faq' as suite, 'r1' as run, 'm' as model, 'abc' as commit, timestamptz '2026-03-01 03:00+01' as run_at,
        7 as scenario, 2 as trial, 'FAIL' as outcome, 0.25::decimal(3, 2) as score, 0.5 as confidence, 12 as latency_ms,
        9 as input_tokens, 4 as cached_tokens, 3 as output_tokens, 0.5 as cost_usd, false as gated, 'v2' as version,
        'too short' as notes, {'f1': 0.5, 'none': null} as metrics, map {'topic': 'tea'} as labels,
        {'top_k': 5, 'rerank': true, 'unset': null} as params
    """)
    write("in/a.json", {})
    assert rows("select * exclude (input, output, url, judge_cost_usd) from trials") == [
        (
            *(
                "faq",
                "m",
                "r1",
                "2026-03-01T02:00:00Z",
                "7",
                2,
                "fail",
                0.25,
                0.5,
                12,
                9,
                4,
                3,
                0.5,
                False,
                "v2",
            ),
            *(["too short"], {"f1": 0.5, "none": None}, {"topic": "tea"}),
        )
    ]
    assert rows("select name, value from params order by 1") == [("rerank", "true"), ("top_k", "5")]
    assert rows('select model, "commit" from runs') == [("m", "abc")]


def test_counts_are_a_run_without_a_scenario_and_a_tally_with_one(rows):
    write("in/2026-03-01.json", json_lines({"id": "a", "ok": 1, "n": 5}, {"id": "b", "ok": 5, "n": 5}))
    source("select sum(ok) as passed, sum(n) as scored, 0.5 as cost_usd from read_json($files)")
    assert rows("select passed, scored, cost_usd from runs") == [(6, 10, 0.5)]
    source("select id as scenario, ok as passed, n as scored from read_json($files)")
    assert rows("select passed, scored, trial_pass_rate from runs") == [(1, 2, 0.6)]


def test_a_null_outcome_is_left_to_the_score_and_is_never_a_pass(rows):
    source("select id as scenario, ok::boolean as outcome, score from read_json($files)", more="pass_at = 3")
    cases = [
        {"id": "a", "ok": True, "score": 1},
        {"id": "b", "score": 4},
        {"id": "c", "score": 2},
        {"id": "d"},
    ]
    write("in/2026-03-01.json", cases)
    assert rows("select outcome from trials") == [("pass",), ("pass",), ("fail",), ("skip",)]


def test_with_no_run_at_each_path_dates_its_own_rows(rows):
    source("select id as scenario, ok as outcome from read_csv($files)", "in/**/*.csv")
    for path, row in {"03-01/a": "a,true", "03-01/b": "b,false", "03-02/a": "a,false"}.items():
        write(f"in/2026-{path}.csv", f"id,ok\n{row}\n")
    assert rows() == [("default", "2026-03-01", 1, 2), ("default", "2026-03-02", 0, 1)]


def test_filename_is_the_path_from_the_configuration(evalcard, project, monkeypatch):
    source("select filename as scenario, true as outcome from read_json($files, filename = true)")
    write("in/2026-03-01/[a] *.json", {"a": 1})
    monkeypatch.chdir(project.parent)
    result = evalcard(
        "query", "select scenario from trials", "--format", "json", "--config", project / "evalcard.toml"
    )
    assert result.json() == [{"scenario": "in/2026-03-01/[a] *.json"}]
    assert Path.cwd() == project.parent


def test_a_glob_may_name_hidden_files_and_other_kinds(rows):
    source("from read_parquet($files)", "in/.runs/*.parquet")
    write("in/.runs/notes.txt", "not read")
    duckdb.sql("select 'a' as scenario, true as outcome").write_parquet("in/.runs/2026-03-01.parquet")
    assert rows() == [("default", "2026-03-01", 1, 1)]


def test_gzipped_files_are_read_and_held_to_the_size_limit(rows, refused, monkeypatch):
    source(CASES)
    plain = night(1, 1, 2)
    write(f"{plain}.gz", gzip.compress(plain.read_bytes() + b" " * 200_000))
    plain.unlink()
    assert rows() == [("wren", "2026-03-01", 1, 2)]
    monkeypatch.setattr(limits, "MOST_BYTES", 100_000)
    assert "its unpacked size is over the limit" in refused()


def test_a_runaway_query_is_stopped(refused, monkeypatch):
    monkeypatch.setattr(limits, "MOST_QUERY_ROWS", 1000)
    source("select range as scenario, true as outcome from range(1000000000000), read_json($files)")
    night(1, 1)
    assert "more than the limit of 1,000 rows" in refused()


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("from read_csv('private.csv')", "it may read only its own files"),
        ("from read_text('in/../private.csv')", "it may read only its own files"),
        ("from glob('*')", "it may read only its own files"),
        ("copy (select 1) to 'made.csv'", "it must be one SELECT"),
        ("set enable_external_access = true; from 'private.csv'", "it must be one SELECT"),
        ("selec 1", "syntax error"),
        ("select nope as outcome from read_json($files)", '"nope" not found'),
        (
            "select 'a' as senario, true as outcome",
            "column 'senario' is unknown; the nearest known one is 'scenario'",
        ),
        ("select 'a' as scenario, true as outcome, now() as at", "the nearest known one is 'run_at'"),
        ("select 'a' as scenario, true as outcome, false as OUTCOME", "column 'outcome' is given twice"),
        ("select 'a' as scenario", "it gives no result"),
        ("select 'a' as scenario, true as passed", "a pass or a failure is `outcome`"),
        ("select true as outcome", "column 'scenario' is missing or null"),
        ("select 'a' as scenario, 2 as outcome", "column 'outcome' of scenario 'a': 2 is not an outcome"),
        ("select 'a' as scenario, {'m': 'x'} as metrics", "column 'metrics.m' of scenario 'a'"),
        ("select 'a' as scenario, 1 as score, 'soon' as run_at", "column 'run_at': 'soon' is not a time"),
        ("select 'a' as scenario, 1 as score, 'x' as params", "column 'params' must be a struct or a map"),
        ("select unnest([1, 2]) as passed, 2 as scored", "column 'passed' has two values for one run"),
        ("select 3 as passed, 2 as scored", "more scenarios passed"),
        (
            "select 'a' as scenario, 1 as passed, 2 as scored, true as outcome",
            "column 'outcome' cannot be used where",
        ),
    ],
)
def test_a_failing_query_names_its_source_and_the_cause(refused, sql, message):
    source(sql)
    night(1, 1)
    write("private.csv", "scenario,outcome\nhidden-row,true\n")
    said = refused()
    assert "in/2026-03-01-wren.json: the `sql` of source 'in/**/*.json': " in said
    assert message in said
    assert "hidden-row" not in said
    assert not Path("made.csv").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"model": "wren", "cases": [', "Malformed JSON"),
        (
            {"model": "wren", "started": "2026-03-03", "cases": [{"status": 1}]},
            "column 'scenario' is missing or null",
        ),
        ({"model": "wren", "cases": [{"id": "a", "status": 1}]}, "column 'run_at' is null"),
        ("version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"),
    ],
)
def test_the_one_bad_file_is_named_and_the_others_are_still_read(refused, content, message):
    source(CASES)
    for day in (1, 2, 4, 5):
        night(day, 1)
    write("in/2026-03-03-wren.json", content)
    [line] = refused().splitlines()
    assert line.startswith("error: in/2026-03-03-wren.json: ")
    assert message in line
    with temporary_spool() as spool:
        assert len(collect(Inputs(config=Config.load()), spool).runs) == 4


def test_a_fault_of_the_query_is_told_once_for_all_its_files(refused):
    source("select nope from read_json($files)")
    for day in range(1, 9):
        night(day, 1)
    [line] = refused().splitlines()
    assert "and 3 more: the `sql`" in line


def test_a_night_that_gives_no_rows_stops_the_gate(evalcard):
    source(CASES)
    night(1, 1)
    night(1, 1, model="late", name="2026-03-02-late")
    assert evalcard("gate").status == 0
    write("in/2026-03-02-wren.json", {"error": "quota exceeded"})
    result = evalcard("gate")
    assert result.status == 1
    assert "error: in/2026-03-02-wren.json" in result.stderr


def test_add_stores_what_a_build_reads_even_where_the_glob_matches_the_store(evalcard, rows):
    source(CASES, "**/*.json")
    night(1, 1, 2)
    night(2, 1, 1)
    before = rows()
    assert evalcard("add", "in").stdout.count("added") == 2
    assert rows() == before
    assert evalcard("add", "in").stdout.count("unchanged") == 2


def test_a_given_name_replaces_or_prefixes_the_query_s(rows):
    source(CASES, more="suite = 'faq'\ncandidate = 'rag'")
    night(1, 1)
    night(1, 1, model="heron")
    assert rows("select suite, candidate from runs order by all") == [
        ("faq", "rag/heron"),
        ("faq", "rag/wren"),
    ]


def test_secrets_are_redacted_in_rows_and_in_messages(rows, refused):
    write("in/2026-03-01.json", {"note": f"key {fake_key()}"})
    source("select 'a' as scenario, false as outcome, note as notes from read_json($files)")
    assert fake_key() not in json.dumps(rows("select notes from trials"))
    source("select 'a' as scenario, note::int as score from read_json($files)")
    assert fake_key() not in refused()


def test_sql_does_not_go_with_a_mapping(refused):
    source("select 1", more="records = 'cases'")
    assert "`sql` and `records` cannot be used together" in refused()
