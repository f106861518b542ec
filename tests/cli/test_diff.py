from markdown_it import MarkdownIt

from tests.health.nights import BROKEN, DOWN, GOOD, acknowledged, nights
from tests.support import run, trials, write_runs


def test_the_verdict_comes_first_and_other_flips_are_unconfirmed(evalcard, given):
    past = nights(*["ppppp ppppf ppppp"] * 3, each={"version": "1"}, model="m1")
    tonight = trials("s1", "fffff", version="2", notes=["no inode"]), trials("s2", "pppff"), trials("s4", "p")
    given(*past, run(*tonight, night=4, model="m2"), *nights(GOOD, GOOD, suite="calm"))
    result = evalcard("diff")
    assert result.status == 0
    header = "| Scenario | Before | Now | Note |\n|---|--:|--:|---|\n"
    assert result.stdout.split("\n\n") == [
        "### 🔴 Regressed: 1 scenario broke",
        "**demo**, a: 1 of 3 scenarios passed (33%, 95% interval 6–79%), against 3 of 3 on 3 Mar 2026.",
        "- Regression: 1 scenario broke. Since 4 Mar 2026. "
        "Chance alone would do this about once in 20,000 runs. Changed with it: model m1 → m2; a new version of s1.",
        "1 of 3 scenarios passed (33%); the gate needs 70%.",
        "| Run | Before | Now | State |\n|---|--:|--:|---|\n"
        "| 🔴 **demo**, a | 3/3 | 1/3 | Regressed: 1 scenario broke |\n"
        "| 🟢 **calm**, a | 3/3 | 3/3 | Healthy: No drop detected |",
        "🔴 **demo**, a:",
        "**Broke** (1)",
        f"{header}| s1 | 15/15 | 0/5 | no inode |",
        "**Stopped passing, most surprising first** (1)",
        f"{header}| s2 | 12/15 | 3/5 |  |",
        "**New scenarios:** s4",
        "**Missing scenarios:** s3\n",
    ]
    data = evalcard("diff", "--json").json()
    worst = data["runs"][0]
    assert (data["verdict"], worst["regressed"], worst["unconfirmed_failing"]) == (
        "regression",
        ["s1"],
        ["s2"],
    )


def test_nothing_is_green_without_evidence_or_with_a_standing_break(evalcard, given):
    given(
        *nights(GOOD, suite="first"),
        *nights(GOOD, DOWN, suite="outage"),
        *nights(GOOD, GOOD, GOOD, BROKEN, BROKEN, suite="standing"),
        run(totals={"passed": 1, "scored": 1}, suite="totals"),
        config='fail_under = 0.5\nerrors = "fail"',
    )
    lines = evalcard("diff").stdout.splitlines()
    assert [line for line in lines if line.startswith("###")] == [
        "### 🔴 Regressed since 4 Mar 2026: 1 scenario broke",
        "### 🟡 Incomplete: No trial passed or failed",
    ]
    assert [line for line in lines if line.startswith("| ⚪")] == [
        "| ⚪ **first**, a |  | 3/3 | Not compared: there is no earlier run |",
        "| ⚪ **totals**, a |  | 1/1 | Not compared: the run has only totals |",
    ]
    assert "**Broke earlier and not yet recovered** (1)" in lines


def test_a_fall_heads_the_report_for_as_long_as_it_stands(evalcard, given):
    up, down = "p " * 10, "f " * 10
    given(*nights(up, up, down, start=7, suite="early"), *nights(*[up] * 7, down, down, suite="later"))
    assert [line for line in evalcard("diff").stdout.splitlines() if line.startswith("###")] == [
        "### 🔴 Regressed: The pass rate fell from 100% to 0%",
        "### 🔴 Regressed since 8 Mar 2026: The pass rate fell from 100% to 0%",
    ]


def test_flips_are_listed_by_surprise_with_their_record(evalcard, given):
    given(*nights(*["p p f", "f p p", "p p p"] * 4, "f f f"))
    text = evalcard("diff").stdout
    assert "(3; about 1 would by chance)" in text
    assert "| s2 | 12/12 | 0/1 |  |\n| s1 | 8/12 | 0/1 |" in text


def test_a_fallen_score_is_given_with_the_scenarios_that_moved_most(evalcard, given):
    def night(number, fall=0):
        graded = (trials(f"q{n}", "p", metrics={"faithfulness": 0.9 - fall * n}) for n in range(20))
        return run(*graded, night=number)

    given(*map(night, range(1, 9)), night(9, 0.02), config='[metrics.faithfulness]\nbetter = "higher"')
    text = evalcard("diff").stdout
    assert text.startswith("### 🔴 Regressed: faithfulness fell from 0.9 to 0.71")
    assert "| faithfulness | 0.9 | 0.71 | q19 0.9 → 0.52, q18 0.9 → 0.54," in text


def test_scenarios_that_stop_being_scored_are_listed(evalcard, given):
    given(*nights("p p s " + "p " * 17, "e s s " + "p " * 17))
    assert evalcard("diff", "--json").json()["runs"][0]["unscored"] == ["s1", "s2"]
    assert evalcard("diff").stdout.startswith("### 🟡 Watch: 1 scenario that used to count is skipped")


def test_an_acknowledged_break_names_its_owner(evalcard, given):
    given(*nights(GOOD, GOOD, GOOD, BROKEN), config=acknowledged(expires="2026-03-31"))
    assert "Acknowledged by Ada until 31 Mar 2026: Known." in evalcard("diff").stdout


def test_against_names_both_candidates(evalcard):
    write_runs("main", *nights(GOOD, GOOD, GOOD, model="m1"))
    write_runs("pr", *nights(BROKEN, start=2, candidate="edited"))
    text = evalcard("diff", "pr", "--against", "main").stdout
    assert text.startswith("### 🔴 Regressed: 1 scenario broke\n\n**demo**, edited: 2 of 3 ")
    assert "against 3 of 3 for a on 3 Mar 2026" in text
    assert "Nothing recorded changed." in text
    assert evalcard("diff", "main", "--against", "main").stdout.startswith(
        "### ⚪ Not compared: there is no new run"
    )


def test_text_from_results_stays_text(evalcard, given):
    text = "<img src=x> [a](http://b.test) | `c` **d** @team\n# e"
    given(
        *(
            run(trials(text, word, notes=[text]), night=n, suite=text, candidate=text)
            for n, word in ((1, "p"), (2, "f"))
        )
    )
    html = MarkdownIt("commonmark").enable("table").render(evalcard("diff").stdout)
    assert html.count("&lt;img src=x&gt; [a](http://b.test) | `c` **d** @\u200bteam # e") == 4


def test_notes_are_withheld_where_only_numbers_are_published(evalcard, given):
    given(*nights("p", "f", each={"notes": ["private"]}), config='publish = "numbers"')
    text = evalcard("diff").stdout
    assert ("| s1 | 1/1 | 0/1 |" in text, "private" in text) == (True, False)


def test_it_fits_a_comment_and_keeps_the_verdict_however_long_the_text(evalcard, given):
    def night(number, *outcomes):
        long = "@a" * 100
        groups = (
            trials(f"{kind}{n}{long}", word, notes=[long])
            for kind, word in enumerate(outcomes)
            for n in range(21)
        )
        return run(*groups, night=number)

    before = ("ppppp", "fffff", "ppppf", "pppff")
    given(*(night(n, *before) for n in range(1, 9)), night(9, "fffff", "ppppp", "pppff", "ppppf"))
    given(*(run(suite=f"{n}{'@a' * 60}", candidate="@a" * 60) for n in range(70)))
    text = evalcard("diff").stdout
    assert len(text) < 65_536
    assert text.startswith("### 🔴 Regressed: 21 scenarios broke")
    assert "Its scenarios did not fit" in text
    assert "| and 51 more |" in text


def test_any_incident_gives_the_scenarios_whose_score_moved_most(evalcard, given):
    def night(number, outcome="p", score=0.9):
        steady = (trials(f"q{each}", "ppppp", score=0.5 + (each * number % 5) / 50) for each in range(12))
        return run(trials("s1", outcome * 5, score=score), *steady, night=number)

    given(*map(night, range(1, 4)))
    assert "| Mean | Before | Now |\n|---|--:|--:|\n" in evalcard("diff").stdout
    given(night(4, "f", 0.7))
    assert [each["kind"] for each in evalcard("diff", "--json").json()["runs"][0]["findings"]] == ["scenario"]
    assert "| s1 0.9 → 0.7, q" in evalcard("diff").stdout
