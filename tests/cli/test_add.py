import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evalcard.formats import limits
from tests.support import fake_key, run, scenarios, trials, write

TABLE = "scenario,outcome\na,pass\nb,fail\n"


@pytest.fixture(autouse=True)
def outside_ci(monkeypatch):
    for name in ("GITHUB_SHA", "CI_JOB_URL", "CIRCLE_BUILD_URL", "BUILDKITE_BUILD_URL", "BUILD_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def added(project):
    return lambda: [json.loads(path.read_text()) for path in sorted(project.glob("data/runs/*/*.json"))]


def test_text_is_kept_for_misses_and_one_pass_cut_and_redacted(evalcard, added):
    output = "x" * 1989 + " " + fake_key() + " and so on"
    write("in.json", run(trials("s", "ppf", input="question", output=output)))
    assert evalcard("add", "in.json", "--keep-text").status == 0
    first, second, failed = added()[0]["trials"]
    assert first == {"scenario": "s", "trial": 1, "outcome": "pass"} | {
        key: failed[key] for key in ("input", "output")
    }
    assert second == {"scenario": "s", "trial": 2, "outcome": "pass"}
    assert (failed["input"], failed["output"][-12:], len(failed["output"])) == (
        "question",
        "x [redacted…",
        2000,
    )


def test_no_text_keeps_notes_alone(evalcard, added):
    write("in.json", run(trials("s", "f", input="question", output="answer", notes=["why"])))
    evalcard("add", "in.json", "--no-text")
    assert added()[0]["trials"] == [{"scenario": "s", "trial": 1, "outcome": "fail", "notes": ["why"]}]


@pytest.mark.parametrize("content", [TABLE, json.dumps(run())])
def test_adding_twice_changes_nothing_even_from_another_job(evalcard, added, monkeypatch, content):
    name = "in.csv" if content == TABLE else "in.json"
    write(name, content)
    monkeypatch.setenv("GITHUB_SHA", "a" * 40)
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/agent")
    monkeypatch.setenv("GITHUB_RUN_ID", "7")
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://example.com")
    evalcard("add", name)
    [first] = added()
    assert (first["commit"], first["url"]) == ("a" * 40, "https://example.com/acme/agent/actions/runs/7")
    monkeypatch.setenv("GITHUB_RUN_ID", "8")
    assert evalcard("add", name).stdout.startswith("unchanged")
    assert added() == [first]


def test_undated_files_that_differ_are_separate_runs(evalcard, added):
    for content in (TABLE, TABLE.replace("fail", "pass")):
        evalcard("add", write("in.csv", content))
    evalcard("add", "in.csv", "--at", "2026-03-01")
    assert len({each["at"] for each in added()}) == 3


def test_other_results_for_a_run_are_refused_and_nothing_is_written(evalcard, added):
    evalcard("add", write("a.json", run(night=2)))
    before = added()
    result = evalcard("add", write("new.json", run()), write("a.json", run(scenarios("f"), night=2)))
    assert (result.status, "never overwritten" in result.stderr) == (1, True)
    assert added() == before


def test_a_finished_run_replaces_its_unfinished_self(evalcard, added):
    evalcard("add", write("a.json", run(scenarios("p"), id="n", complete=False)))
    assert evalcard("add", write("a.json", run(scenarios("p f"), id="n"))).stdout.startswith("updated")
    assert [len(each["trials"]) for each in added()] == [2]


def test_shards_added_by_different_jobs_make_one_run(evalcard, query):
    for shard in (1, 2):
        evalcard("add", write("in.json", run(trials("s", "p"), id="n", shard=shard, shards=2, night=shard)))
    assert query("select count(*) as n, count(distinct run) as runs from trials") == [{"n": 2, "runs": 1}]
    assert query("select status from runs") == [{"status": "pass"}]


def test_names_on_the_command_line_prefix_where_a_file_holds_several(evalcard, added):
    write("in.json", [run(candidate="a"), run(candidate="b")])
    evalcard("add", "in.json", "--suite", "mine", "--candidate", "pr")
    assert sorted((each["suite"], each["candidate"]) for each in added()) == [
        ("mine", "pr/a"),
        ("mine", "pr/b"),
    ]


@pytest.mark.parametrize(
    ("model", "fields", "expected"),
    [
        ("openai/gpt-4o-2024-08-06", {}, {"cost_usd": 2.5, "cost_basis": "list price"}),
        ("openai:chat:gpt-4o-2024-08-06", {}, {"cost_usd": 2.5, "cost_basis": "list price"}),
        ("grok/grok-3", {}, {"cost_usd": 3, "cost_basis": "list price"}),
        ("ollama/gpt-4o", {}, {"cost_usd": None, "cost_basis": None}),
        ("gpt-4o", {"cost_usd": 1}, {"cost_usd": 1, "cost_basis": "reported"}),
    ],
)
def test_tokens_without_a_cost_get_a_stamped_list_price(evalcard, query, model, fields, expected):
    rows = trials("s", "p", input_tokens=1_000_000, output_tokens=0, **fields)
    evalcard("add", write("in.json", run(rows, model=model)))
    assert query("select cost_usd, cost_basis from runs") == [expected]


def test_a_gzipped_file_opens_and_an_oversized_one_is_refused_by_name(evalcard, monkeypatch):
    write("in.json.gz", gzip.compress(json.dumps(run()).encode() + b" " * 5000))
    assert evalcard("validate", ".").status == 0
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    assert "in.json.gz: its unpacked size is over the limit" in evalcard("validate", ".").stderr
    write("in.json.gz", gzip.compress(b"{}" * 100)[:-9])
    assert "in.json.gz: the gzip data is damaged" in evalcard("validate", ".").stderr


def test_error_patterns_turn_matching_failures_into_errors(query):
    rows = (
        trials("a", "f", notes=["HTTP 429"])
        + trials("b", "f", notes=["wrong"])
        + trials("c", "p", notes=["HTTP 429"])
    )
    found = query("select outcome from trials", run(rows), config="error_patterns = ['HTTP (429|5\\d\\d)']")
    assert [row["outcome"] for row in found] == ["error", "fail", "pass"]


_names = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)
_amounts = st.none() | st.floats(0, 1e6)
_measurements = {
    "score": st.none() | st.floats(-10, 10),
    "confidence": st.none() | st.floats(0, 1),
    "latency_ms": _amounts,
    "cost_usd": _amounts,
    "input_tokens": st.integers(10, 10**9),
    "cached_tokens": st.integers(0, 10),
    "output_tokens": st.integers(0, 10**9),
    "gated": st.booleans(),
    "version": _names,
    "notes": st.lists(_names, min_size=1, max_size=2),
    "metrics": st.dictionaries(_names, st.booleans() | st.floats(-5, 5), min_size=1, max_size=2),
}
_trial = st.fixed_dictionaries(
    {
        "scenario": st.sampled_from("abc") | _names,
        "outcome": st.sampled_from(["pass", "fail", "error", "skip"]),
    },
    optional=_measurements,
)
_tally = st.fixed_dictionaries(
    {"scenario": _names, "passed": st.integers(0, 3), "scored": st.integers(3, 9)},
    optional=_measurements | {"errored": st.integers(0, 2)},
)
_results = st.one_of(
    st.fixed_dictionaries({"trials": st.lists(_trial, max_size=8)}),
    st.fixed_dictionaries({"tallies": st.lists(_tally, max_size=4, unique_by=lambda row: row["scenario"])}),
    st.fixed_dictionaries(
        {"totals": st.fixed_dictionaries({"passed": st.integers(0, 5), "scored": st.just(5)})}
    ),
)


@settings(
    max_examples=4,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.lists(st.tuples(_results, st.booleans()), min_size=1, max_size=5), min_size=4, max_size=4))
def test_adding_a_run_file_keeps_every_figure(evalcard, tmp_path_factory, suites):
    folder = tmp_path_factory.mktemp("round-trip")
    runs = [
        run(suite=f"s{place}", night=n, complete=complete, **results)
        for place, nights in enumerate(suites)
        for n, (results, complete) in enumerate(nights, start=1)
    ]
    assert evalcard("add", write(folder / "in.json", runs), "--into", folder / "out").status == 0
    sql = " union all ".join(
        f"select to_json(r) as line from {view} as r" for view in ("runs", "scenario_runs", "trials")
    )
    before, after = (evalcard("query", sql, folder / name, "--format", "json") for name in ("in.json", "out"))
    assert before.status == 0, before.stderr
    assert [json.loads(row["line"]) for row in after.json()] == [
        json.loads(row["line"]) for row in before.json()
    ]


def test_a_gzipped_copy_of_an_undated_file_is_the_same_source(evalcard, added):
    evalcard("add", write("results.csv", TABLE))
    evalcard("add", write("results.csv.gz", gzip.compress(TABLE.encode())))
    assert len(added()) == 1


@pytest.mark.parametrize("name", ["in.csv", "2026-03-01.csv"])
def test_adding_again_takes_back_text_that_is_now_ruled_out(evalcard, added, name):
    evalcard("add", write(name, "id,passed,output\na,0,hello CUST-7\n"), "--keep-text")
    write("evalcard.toml", r"redact = ['CUST-\d+']")
    for options, action, output in [
        (["--keep-text"], "updated", "hello [redacted]"),
        ([], "unchanged", "hello [redacted]"),
        (["--no-text"], "updated", None),
        ([], "unchanged", None),
    ]:
        assert evalcard("add", name, *options).stdout.startswith(action)
        assert [each["trials"][0].get("output") for each in added()] == [output]


def test_an_undated_run_with_an_id_is_held_once(evalcard, added):
    first = "id,run_id,passed\na,r1,1\nb,r1,1\n"
    evalcard("add", write("in.csv", first))
    evalcard("add", write("in.csv", first + "a,r2,0\nb,r2,1\n"))
    assert sorted(each["id"] for each in added()) == ["r1", "r2"]
    result = evalcard("add", write("in.csv", first.replace("a,r1,1", "a,r1,0")))
    assert (result.status, "its own `id`" in result.stderr, len(added())) == (1, True, 2)


def test_a_source_that_also_covers_the_added_files_keeps_their_candidates_apart(evalcard, query):
    write(
        "logs/2026-03-01.json",
        '[{"id": "s", "model": "a", "pass": true}, {"id": "s", "model": "b", "pass": false}]',
    )
    write("evalcard.toml", '[[sources]]\nglob = "**/*.json"\ncandidate = "x"')
    assert evalcard("add", "logs").status == 0
    assert query("select candidate, passed from runs order by 1") == [
        {"candidate": "x/a", "passed": 1},
        {"candidate": "x/b", "passed": 0},
    ]


def test_a_stored_run_gains_what_a_later_reading_adds_but_no_figure_changes(evalcard, added):
    evalcard("add", write("in.json", run(trials("s", "p", metrics={"a": 1}))))
    fuller = run(trials("s", "p", metrics={"a": 1, "b": 2}, labels={"topic": "x"}), params={"judge": "j"})
    assert evalcard("add", write("in.json", fuller)).stdout.startswith("updated")
    [held] = added()
    assert (held["params"], held["trials"][0]["metrics"]) == ({"judge": "j"}, {"a": 1, "b": 2})
    assert evalcard("add", write("in.json", run(trials("s", "p", metrics={"a": 0})))).status == 1


def test_a_commit_that_is_given_outranks_the_job_s_but_not_the_file_s(evalcard, added, monkeypatch):
    monkeypatch.setenv("GITHUB_SHA", "a" * 40)
    write("in.json", [run(), run(night=2, commit="c" * 40)])
    assert evalcard("add", "in.json", "--commit", "b" * 40).status == 0
    assert [each["commit"] for each in added()] == ["b" * 40, "c" * 40]


@pytest.mark.parametrize("name", ["in.csv", "2026-03-01.csv"])
def test_adding_again_gives_a_stored_run_its_commit(evalcard, added, name):
    evalcard("add", write(name, TABLE))
    actions = [evalcard("add", name, "--commit", "abc123").stdout.split()[0] for _ in range(2)]
    assert (actions, [each["commit"] for each in added()]) == (["updated", "unchanged"], ["abc123"])


@pytest.mark.parametrize(
    "options", [["--commit", "HEAD"], ["--commit", ""], ["--commit", "abc123", "--from-git"]]
)
def test_a_commit_must_be_a_hash_of_the_user_s_own(evalcard, added, options):
    result = evalcard("add", write("in.csv", TABLE), *options)
    assert (result.status, "--commit" in result.stderr, added()) == (1, True, [])
