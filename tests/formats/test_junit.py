import gzip
from collections import Counter
from pathlib import Path

import pytest

from evalcard.support.times import format_time
from tests.support import write

SAMPLE = Path(__file__).parents[1] / "samples/junit/agent.xml"


def case(name="t", body="", classname="c", **attributes):
    extra = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f'<testcase classname="{classname}" name="{name}"{extra}>{body}</testcase>'


def suite(*cases, name="evals", at="02:00", day="01", tests=""):
    stamp = f"2026-03-{day}T{at}:00" if at else ""
    return f'<testsuite name="{name}" timestamp="{stamp}" tests="{tests}">{"".join(cases)}</testsuite>'


def properties(*pairs):
    return f"<properties>{''.join(f'<property name={k!r} value={v!r}/>' for k, v in pairs)}</properties>"


def put(*contents, folder="data/runs"):
    for number, content in enumerate(contents):
        write(f"{folder}/r{number}.xml", content)


def outcomes(run):
    return [trial["outcome"] for trial in run.trials]


def test_a_pytest_report_with_reruns(read):
    put(SAMPLE.read_bytes())
    [run] = read()
    assert (run.suite, run.candidate, run.model) == ("pytest", "default", "mock-small")
    assert format_time(run.at) == "2026-12-25T17:01:50Z"
    assert Counter(outcomes(run)) == {"pass": 5, "fail": 8, "error": 1, "skip": 2}
    flaky = [t["outcome"] for t in run.trials if t["scenario"] == "tests.test_agent::test_flaky_then_passes"]
    assert flaky == ["fail", "fail", "pass"]
    figures = ("score", "input_tokens", "output_tokens", "cost_usd", "latency_ms")
    assert [run.trials[0][key] for key in figures] == [0.92, 120, 30, 0.0012, 41]
    assert all(trial["notes"] for trial in run.trials if trial["outcome"] != "pass")


def test_an_outage_in_a_test_body_is_an_error(read):
    put(suite(case(body='<failure type="java.net.ConnectException" message="refused"/>')))
    assert outcomes(read()[0]) == ["error"]


@pytest.mark.parametrize("tests", ["2", "5", "0", ""])
def test_repeated_names_are_no_reruns_unless_the_count_says_so(read, tests):
    put(suite(case(), case(), tests=tests))
    assert outcomes(read()[0]) == ["pass", "pass"]


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ([case(body="<failure/>"), case(body="<error/>")], ["fail", "error"]),
        ([case(body="<failure/><failure/>")], ["fail"]),
        ([case(body='<skipped type="pytest.xfail"/>')], ["skip"]),
        ([case(status="notrun")], ["skip"]),
        ([case(body="<flakyFailure/><flakyError/>")], ["fail", "error", "pass"]),
        ([case(body="<failure/><rerunFailure/><rerunError/>")], ["fail", "fail", "error"]),
        ([case(), "<error>crashed</error>"], ["pass", "error"]),
    ],
    ids=["teardown", "subtests", "xfail", "status", "flaky", "rerun", "suite error"],
)
def test_verdicts(read, cases, expected):
    put(suite(*cases, tests=1))
    assert outcomes(read()[0]) == expected


def test_nested_suites_count_once(read):
    put(f"<testsuites>{suite(case('a'), suite(case('b'), tests=1), tests=2)}</testsuites>")
    assert outcomes(read()[0]) == ["pass", "pass"]


def test_a_note_without_a_message_is_the_text_less_its_stack(read):
    put(suite(case(body="<failure>Error: no\n    at run (/home/me/a.js:1:2)</failure>")))
    assert read()[0].trials[0]["notes"] == ["Error: no"]


def test_a_collection_error_leaves_the_run_unfinished(read):
    put(suite(case(), case("m", '<error message="collection failure">x\nE   ImportError: y</error>', "")))
    [run] = read()
    assert not run.complete
    assert run.trials[1]["notes"] == ["collection failure: ImportError: y"]


def test_no_tests_is_not_green(query):
    put(suite())
    assert query("select status from runs") == [{"status": "error"}]


def test_properties_are_measurements_and_never_identity(read):
    pairs = [("score", "0.1"), ("score", "0.2"), ("confidence", "85"), ("latency_ms", "7"), ("cited", "True")]
    put(suite(case(body=properties(*pairs, ("scenario", "x"), ("trial", "9"), ("candidate", "3")), time=1)))
    [run] = read()
    assert run.candidate == "default"
    identity = {"scenario": "c::t", "trial": 1, "outcome": "pass"}
    assert run.trials == [identity | {"score": 0.2, "latency_ms": 7, "metrics": {"cited": 1}}]


@pytest.mark.parametrize(
    ("time", "expected"), [("1,234.5", 1234500), ("0,5", 500), ("1,234", None), ("", None), ("NaN", None)]
)
def test_latency(read, time, expected):
    put(suite(case(time=time)))
    assert read()[0].trials[0].get("latency_ms") == expected


@pytest.mark.parametrize(
    ("stamp", "hour"), [("2026-03-01T05:00:00 UTC", 5), ("2026-03-01T05:00:00-02:00", 7), ("1970-01-01", 0)]
)
def test_times(read, stamp, hour):
    put(f'<testsuite timestamp="{stamp}">{case()}</testsuite>', folder="data/runs/2026-03-01")
    assert format_time(read()[0].at) == f"2026-03-01T0{hour}:00:00Z"


@pytest.mark.parametrize(
    ("name", "classname", "expected"),
    [
        ("evals", "evals.test_a", "evals"),
        ("nightly 2026-03-01", "c", "nightly"),
        ("org.acme.ATest", "org.acme.ATest", "junit"),
        ("TestA-20260301020000", "TestA", "junit"),
        ("src/a.test.js", "c", "junit"),
    ],
)
def test_suite_names_are_stable(read, name, classname, expected):
    put(suite(case(classname=classname), name=name))
    assert read()[0].suite == expected


def test_local_paths_leave_names_but_routes_stay(read):
    names = ["/home/me/a/x.js", "/home/me/b/x.js", r"C:\Users\me\y.js", "get[/api/users]"]
    put(suite(*(case(name, classname="") for name in names)))
    assert [trial["scenario"] for trial in read()[0].trials] == [
        "a/x.js",
        "b/x.js",
        "y.js",
        "get[/api/users]",
    ]


@pytest.mark.parametrize(
    "content",
    [
        suite(case()).encode("utf-16"),
        suite(case()).encode("utf-8-sig"),
        gzip.compress(suite(case()).encode(), mtime=0),
        f'<!-- a --><testsuites xmlns="urn:x">{suite(case())}</testsuites>',
    ],
    ids=["utf-16", "bom", "gzip", "namespace"],
)
def test_spellings_of_the_file(read, content):
    put(content)
    assert outcomes(read()[0]) == ["pass"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE x [<!ENTITY a "b">]>' + suite(case("&a;")), "entities are refused"),
        ("<testsuite>" * 201 + "</testsuite>" * 201, "limit of 200 levels"),
        (suite(case())[:-5], "cut off"),
        ("", "empty"),
    ],
    ids=["entity", "depth", "cut", "empty"],
)
def test_refusals(refusal, content, cause):
    put(content)
    assert cause in refusal()


def test_nunit_is_unknown_and_side_files_are_silent(evalcard):
    put(suite(case()), "<test-run><test-suite/></test-run>", "<failsafe-summary/>")
    stderr = evalcard("validate").stderr
    assert "r1.xml: skipped" in stderr
    assert "r2.xml" not in stderr


def shapes(runs):
    return sorted((run.suite, f"{run.at:%d %H:%M}", len(run.trials)) for run in runs)


def test_files_within_an_hour_are_one_run(read):
    second = suite(case("b"), name="y", at="03:00")
    put(suite(case("a"), name="x"), second, second, suite(case("c"), at="03:01"))
    assert shapes(read()) == [("evals", "01 03:01", 1), ("junit", "01 02:00", 2)]


def test_a_shared_test_starts_another_run(read):
    put(*(suite(case(name), at=f"02:0{minute}") for minute, name in enumerate("abab")))
    assert shapes(read()) == [("evals", "01 02:00", 2), ("evals", "01 02:02", 2)]


def test_other_suites_in_other_folders_are_not_joined(read):
    put(suite(case("a"), name="x"))
    put(suite(case("b"), at="02:01"), folder="data/runs/other")
    assert len(read()) == 2


@pytest.mark.parametrize("key", ["suite", "candidate"])
def test_files_named_apart_are_not_joined(read, key):
    put(suite(case("a")), suite(case("b")))
    config = "".join(f'[[sources]]\nglob = "**/r{n}.xml"\n{key} = "n{n}"\n' for n in (0, 1))
    assert sorted(getattr(run, key) for run in read(config=config)) == ["n0", "n1"]


def test_inferred_times_join_but_still_collide(read, refusal):
    files = [suite(case("a"), at=None), suite(case("b"), at=None)]
    put(*files, folder="data/runs/2026-03-01")
    assert shapes(read()) == [("evals", "01 00:00", 2)]
    put(*files, suite(case("a", "<failure/>"), at=None), folder="data/runs/2026-03-01")
    assert "nothing says which came first" in refusal()


def test_an_undated_run_in_several_files_is_added_once(evalcard, project):
    put(suite(case("a"), at=None), suite(case("b"), at=None), folder="reports")
    assert [evalcard("add", "reports").status for _ in range(2)] == [0, 0]
    assert len(list((project / "data/runs").rglob("*.json"))) == 1


def failing_pair():
    failure = '<failure message="quota for Ada"/>'
    put(suite(case("a", failure), name="x"), suite(case("b", failure), name="y"))


def test_a_joined_run_takes_the_settings_of_its_own_suite(read):
    failing_pair()
    config = '[suites.junit]\npublish = "numbers"\nerror_patterns = ["quota"]\naliases = {"c::a" = "first"}'
    [run] = read(config=config)
    assert [(each["scenario"], each["outcome"], each.get("notes")) for each in run.trials] == [
        ("first", "error", None),
        ("c::b", "error", None),
    ]


def test_a_configured_suite_keeps_its_name_and_its_rules(read):
    failing_pair()
    runs = read(config='[suites.x]\npublish = "numbers"')
    assert {run.suite: run.trials[0].get("notes") for run in runs} == {"x": None, "y": ["quota for Ada"]}


def one_report(read, cases):
    write("data/runs/2026-03-01.xml", f'<testsuite name="evals">{cases}</testsuite>')
    [run] = read()
    return run


@pytest.mark.parametrize(
    ("last", "outcomes"),
    [
        ('<testcase time="0.000" />', ["pass"]),
        (
            '<testcase classname="pytest" name="internal"><error message="internal error"/></testcase>',
            ["pass", "error"],
        ),
    ],
)
def test_a_pytest_session_that_was_cut_short_is_unfinished(read, last, outcomes):
    run = one_report(read, f'<testcase classname="t" name="a"/>{last}')
    assert (run.complete, [trial["outcome"] for trial in run.trials]) == (False, outcomes)


@pytest.mark.parametrize(
    ("names", "scenarios"),
    [
        ("a[1-2] a[2-2] b", "a a b"),
        ("a[x-1-2] a[x-2-2] a[y-1-1-2] a[y-1-2-2]", "a[x] a[x] a[y-1] a[y-1]"),
        ("a[1-1] a[1-2] a[2-1] a[2-2]", None),
        ("a[1-3] a[2-3]", None),
        ("a[1-2] a[5-2]", None),
    ],
)
def test_pytest_repeats_are_trials_but_numeric_parameters_are_not(read, names, scenarios):
    run = one_report(read, "".join(f'<testcase classname="" name="{name}"/>' for name in names.split()))
    assert [trial["scenario"] for trial in run.trials] == (scenarios or names).split()


def test_a_skip_given_only_as_a_result_is_no_pass(read):
    run = one_report(read, '<testcase name="a" status="run" result="skipped"/>')
    assert run.trials[0]["outcome"] == "skip"


@pytest.mark.parametrize("content", ['<?xml version="1.0"?>\n', "\0" * 9])
def test_a_report_cut_off_before_its_first_tag_is_refused(refusal, content):
    write("data/runs/2026-03-01.xml", content)
    assert "not valid XML" in refusal()


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ('name="orders"', 'name="abuse"', {"orders::c::t", "abuse::c::t"}),
        ('name="s" hostname="a"', 'name="s" hostname="b"', {"c::t (a)", "c::t (b)"}),
        ('name="s" hostname="a"', 'name="s" hostname="b" timestamp="2026-03-01T03:00:00"', {"c::t"}),
        ('name="s"', 'name="s"', {"c::t"}),
    ],
)
def test_groups_and_projects_are_not_trials_but_repeats_are(read, first, second, names):
    suites = "".join(f"<testsuite {each}>{case()}</testsuite>" for each in (first, second))
    write("data/runs/2026-03-01.xml", f"<testsuites>{suites}</testsuites>")
    assert {trial["scenario"] for trial in read()[0].trials} == names


def test_known_suite_properties_are_params(read):
    put(suite(properties(("prompt_version", "v7"), ("user.home", "/home/me")), case()))
    assert read()[0].params == {"prompt_version": "v7"}


def test_one_name_in_two_files_is_two_tests(read):
    put(suite(case(file="a.js"), case(file="b.js"), case("u", file="a.js"), case("u", file="a.js")))
    assert {trial["scenario"] for trial in read()[0].trials} == {"a.js::c::t", "b.js::c::t", "c::u"}


def test_only_known_or_chosen_properties_are_published_and_the_rest_is_said_once(evalcard, read):
    private = [("customer", "Acme"), ("email", "a@b.example"), ("question", "why"), ("answer", "so")]
    own = properties(*private, ("category", "billing"), ("labels.shelf", "7"))
    settings = properties(("top_k", "5"), ("embeddingModel", "e1"), ("params.mode", "fast"), ("owner", "Ann"))
    put(*(suite(settings, case("a", own), case("b", own), day=day) for day in ("01", "02")))
    run = read()[0]
    assert run.params == {"top_k": "5", "embeddingModel": "e1", "mode": "fast"}
    assert (run.trials[0]["labels"], run.trials[0].get("metrics")) == (
        {"category": "billing", "shelf": "7"},
        None,
    )
    said = evalcard("validate").stderr
    assert [said.count(repr(name)) for name in ("customer", "answer", "owner", "category")] == [1, 1, 1, 0]
    assert "Acme" not in said
    read(config='[[sources]]\nglob = "data"\nignore = ["customer", "email", "question", "answer", "owner"]')
    assert evalcard("validate").stderr == ""


@pytest.mark.parametrize(
    ("name", "lasting"),
    [
        ("t[&lt;Case object at 0x7f5d44480030&gt;]", "t[<Case object>]"),
        ("t[&lt;function f at 0x0000021AB3C4D5E0&gt;]", "t[<function f>]"),
        ("t[&lt;Mock id='140245123456789'&gt;]", "t[<Mock>]"),
        ("[1] com.acme.Case@1b6d3586", "[1] com.acme.Case"),
        ("[1] [Ljava.lang.String;@4554617c", "[1] [Ljava.lang.String;"),
        ("[1] T$$Lambda$14/0x0000000800c03000@5e91993f", "[1] T$$Lambda$14"),
        ("is #&lt;Case:0x000055d5c8a1b2c0 @n=1&gt;", "is #<Case @n=1>"),
        ("TestAsk/(*main.Case)(0xc000123456)", "TestAsk/(*main.Case)()"),
        *(
            (name, name)
            for name in ("t[0xdeadbeef]", "t[0xffffffffffffffff]", "t[Ann@facade.org]", "t[Pass@10]")
        ),
        ("t[Claude@20240229]", "t[Claude@20240229]"),
    ],
)
def test_an_address_is_no_part_of_a_name(read, name, lasting):
    write("evalcard.toml", "redact_personal_data = false")
    put(suite(case(name)))
    assert read()[0].trials[0]["scenario"] == f"c::{lasting}"


def test_cases_that_differ_only_in_an_address_stay_apart_in_their_order(read):
    def night(day, first, second):
        return suite(case(f"t[Case at 0x7f{first}]", "<failure/>"), case(f"t[Case at 0x7f{second}]"), day=day)

    put(night("01", "aa0000", "bb0000"), night("02", "ee0000", "cc0000"))
    found = [[(trial["scenario"], trial["outcome"]) for trial in run.trials] for run in read()]
    assert found == [[("c::t[Case]", "fail"), ("c::t[Case] (2)", "pass")]] * 2


@pytest.mark.parametrize(
    ("content", "outcomes"),
    [
        ('<testcase name="a" status="timeout"/>', ["error"]),
        ('<testcase name="a" status="FAILURE"/>', ["fail"]),
        ('<testcase name="a" status="run" result="failed"/>', ["fail"]),
        ('<testcase name="a" status="pending"/>', ["skip"]),
        ('<testcase name="a" status="run" result="completed"/>', ["pass"]),
        ('<testcase name="a"><testcase name="b"><failure/></testcase></testcase>', ["fail"]),
        ('<testcase name="a"/><failure message="a hook failed"/>', ["pass", "fail"]),
    ],
)
def test_a_failure_counts_wherever_the_report_puts_it(read, content, outcomes):
    write("data/runs/2026-03-01.xml", f"<testsuite>{content}</testsuite>")
    assert [trial["outcome"] for trial in read()[0].trials] == outcomes


def test_failures_that_only_the_totals_show_stop_the_gate(evalcard):
    write("data/runs/2026-03-01.xml", '<testsuite tests="2" failures="1"><testcase name="a"/></testsuite>')
    result = evalcard("gate")
    assert (result.status, "failures that no test case shows" in result.stderr) == (2, True)


def test_a_model_on_disk_does_not_show_its_folders(read):
    write("data/runs/out.xml", suite(properties(("model", "/home/kim/tuned")), case("a")))
    assert read()[0].model == "tuned"
