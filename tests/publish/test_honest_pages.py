"""Pages and reports that could mislead."""

import re

from tests.health.nights import nights
from tests.publish.suites import absent
from tests.support import run, scenarios, trials, write

LOOSE = "[defaults]\nfail_under = 0\n"


def test_an_outage_is_never_zero_even_where_errors_are_misses(build):
    down = run(scenarios("e e e", cost_usd=0), night=2, id="down")
    site = build(run(scenarios("p p f")), down, config='[defaults]\nerrors = "fail"\n')
    for page in ("index.html", "suites/demo/runs/a/down.html"):
        assert "No result: the run hit an outage" in site.words(page)
        assert not re.search(r"0 of 3 |\(0%\)|Pass rate 0%|\$0\.00 ", site.words(page))


def test_the_slowest_are_listed_and_so_is_each_that_slowed(build):
    def night(number):
        slow = 2 if number > 12 else 1
        rows = (
            trials(f"q{n}", "p", cost_usd=0.01, latency_ms=(1000 + n + number) * (slow if n < 20 else 1))
            for n in range(60)
        )
        return run(*rows, night=number)

    words = build(*map(night, range(1, 19))).words("suites/demo/cost.html")
    assert not absent(
        words, "20 of 60 scenarios slowed on 13 Mar 2026", "The slowest scenario, ", "the spend is even"
    )
    assert not absent(words, *(f"q{n} 1.0 s 2." for n in range(20)))


def test_the_judge_is_counted_apart_or_said_to_be_left_out(build):
    judged = [run(trials("x", "p" * n, cost_usd=1, judge_cost_usd=0.5), night=n) for n in (1, 2)]
    site = build(*judged, run(trials("x", "p", cost_usd=2), suite="other"))
    assert not absent(
        site.words("suites/demo/cost.html"),
        "By month: $4.50 in all",
        "Grading took $1.50 of it",
        "On 2 Mar 2026, a run went from 1 to 2 trials",
    )
    assert "What a judge cost is not recorded" in site.words("suites/other/cost.html")
    assert "Spend: $6.50 in all" in site.words()


def test_the_worst_are_breaks_and_what_never_passed_before_any_fluke(build):
    def night(number):
        flukes = (trials(f"a-fluke{n}", "f" if number == 20 and n < 2 else "p") for n in range(30))
        never = (trials(f"never{n}", "f") for n in range(5))
        return run(*flukes, *never, trials("z-broke", "fffff" if number > 14 else "ppppp"), night=number)

    worst = build(*map(night, range(1, 21)), config=LOOSE).words().partition("The 6 worst")[2]
    assert re.findall(r"z-broke|never\d|a-fluke\d", worst) == ["z-broke", *(f"never{n}" for n in range(5))]


def test_a_reason_of_every_night_is_not_new(evalcard, given):
    def night(number):
        rows = (
            trials(f"q{n}", "pf"[(n + number) % 2], notes=["the answer was far too vague"]) for n in range(8)
        )
        return run(*rows, night=number)

    given(*map(night, range(1, 9)), config=LOOSE)
    report = evalcard("diff").stdout
    assert ("Stopped passing" in report, "New failure reasons" in report) == (True, False)


def test_several_candidates_get_a_table_and_only_trouble_gets_more(evalcard, given):
    given(
        *(
            run(scenarios("f" if name == "c" else "p"), candidate=name, night=n)
            for name in "abcd"
            for n in (1, 2)
        )
    )
    lines = evalcard("diff").stdout.splitlines()
    rows = lines[lines.index("| Run | Before | Now | State |") + 2 :]
    assert (len(rows), rows[0].startswith("| 🔴 **demo**, c | 0/1 | 0/1 |")) == (4, True)
    assert sum(line.startswith("###") for line in lines) == 1


def test_a_short_history_can_be_stale_and_the_banner_names_the_candidate(build):
    page = build(run(), run(candidate="b")).raw("suites/demo/candidates/b/index.html")
    assert re.search(r'data-hours="720[.0]*"[^>]*>The latest run of <b>b in demo</b>', page)


def test_about_states_skips_and_budgets(build):
    site = build(run(), config='[defaults]\nskips = "fail"\nlatency_budget_ms = 2000\n')
    assert not absent(
        site.words("suites/demo/about.html"), "Skipped trials count as misses", "Latency (p95): 2.0 s"
    )


def test_a_changed_digest_links_to_the_commits(build):
    runs = (run(night=n, commit=f"{n}" * 8, params={"prompt": f"#{n}abcdef0"}, id=f"r{n}") for n in (1, 2))
    page = build(*runs, config='repository = "https://example.com/r"').raw("suites/demo/runs/a/r2.html")
    assert '<a href="https://example.com/r/compare/11111111...22222222">See the change</a>' in page


def test_a_teams_own_page_warns_as_the_front_page_does(evalcard, given, project):
    given(*nights("p p", "p p", "p p"), config='pages = ["mine.md"]')
    write(project / "mine.md", "```sql\nselect state from runs\n```\n")
    write(project / "data/runs/cut.json", "{")
    evalcard("build", "--keep-going")
    twin = (project / "site/pages/mine.md").read_text()
    assert not absent(twin, "1 result file could not be read", "Treat it as stale")


def test_diff_is_not_green_while_a_suite_waits_for_its_candidate(evalcard, given):
    runs = (*nights("p p", "p p"), *nights("p p", "p p", suite="waiting"))
    given(*runs, config='[suites.waiting]\ncandidate = "z"')
    assert evalcard("diff").stdout.startswith("### 🟡 Incomplete: No run of z counts")
    found = evalcard("diff", "--json").json()
    assert (found["state"], [each["suite"] for each in found["runs"]]) == ("incomplete", ["demo"])


def test_llms_txt_does_not_call_a_suite_with_no_gate_healthy(build, project):
    assert "No gate" in build(run(scenarios("f f", gated=False))).words()
    assert re.findall(r"State: (.*?)\.", (project / "site/llms.txt").read_text()) == ["no gate", "no gate"]


def test_the_history_gives_a_broad_fall_the_size_that_its_title_has(build):
    def night(number):
        failing = 10 if number < 21 else 35 if number < 24 else 42
        return run(
            *(trials(f"q{n}", "pf"[(n * 7 + number * 31) % 100 < failing]) for n in range(100)), night=number
        )

    words = build(*map(night, range(1, 31)), config=LOOSE).words("suites/demo/history.html")
    before, after, shown = re.search(r"from (\d+%) to (\d+%).*?Open (\d+% → \d+%)", words).groups()
    assert shown == f"{before} → {after}"


def test_the_versions_of_a_scenario_with_no_pass_rule_show_no_passes(build):
    site = build(
        *(
            run([{"scenario": "x", "outcome": "measured", "score": 0.5, "version": "1"}], night=n)
            for n in (1, 2)
        )
    )
    assert "0/0" not in site.words("suites/demo/scenarios/x.html")


def test_the_cost_chart_marks_a_rise_only_once_it_is_confirmed(build):
    def night(number):
        cost = 0.01 * (1.4 if number == 12 else 1 + 0.12 * (number % 3 - 1))
        return run(scenarios("p " * 20, cost_usd=cost), night=number)

    words = build(*map(night, range(1, 13))).words("suites/demo/cost.html")
    assert "Not confirmed" in words
    assert "stepped up" not in words
