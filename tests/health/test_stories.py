"""What follows from the laws, one story each."""

import json
import re
import tomllib

import pytest

from tests.health.nights import nights, note
from tests.support import at, run, scenarios, trials, write, write_runs

PLAIN = "[defaults]\nfail_under = 0\n"
UP, QUARTER = "p " * 20, "f " * 5 + "p " * 15
FINDINGS = "select kind, subject, day(first_bad) as first, day(ended) as ended, withdrawn from findings where confirmed"


def column(rows, name="state"):
    return [row[name] for row in rows]


def failing(*numbers, size=20):
    return " ".join("f" if number in numbers else "p" for number in range(1, size + 1))


def test_a_worse_successor_is_watched_then_regressed_and_its_predecessor_retires(query, evalcard):
    runs = *nights(*[UP] * 14), *nights(QUARTER, QUARTER, start=15, candidate="b")
    assert column(query("select state from runs", *runs, config=PLAIN))[-3:] == [
        "healthy",
        "watch",
        "regressed",
    ]
    assert query("select state, summary from health")[0] == {"state": "retired", "summary": "b replaced it"}
    assert "candidate a → b" in evalcard("diff").stdout


def test_a_newcomer_is_on_its_own_once_the_old_candidate_runs_again(query):
    runs = (
        *nights(*[UP] * 16),
        *(run(scenarios(QUARTER), night=night, candidate="b") for night in (14.5, 15.5)),
    )
    assert column(query("select state from runs where candidate = 'b'", *runs, config=PLAIN)) == [
        "watch",
        "healthy",
    ]
    assert column(query("select state from health")) == ["healthy", "healthy"]


def test_of_two_candidates_the_one_that_stopped_is_the_predecessor(query):
    strong = [run(scenarios(UP), night=night + 0.01, candidate="strong") for night in range(1, 18)]
    cheap = (
        *nights(*[QUARTER] * 14, candidate="cheap-1"),
        *nights(*[QUARTER] * 3, start=15, candidate="cheap-2"),
    )
    found = query("select candidate, state from health", *strong, *cheap, config=PLAIN)
    assert column(found) == ["retired", "healthy", "healthy"]


def test_a_revert_is_held_against_what_it_replaces(query):
    runs = (
        *nights(*[QUARTER] * 8),
        *nights(*[UP] * 12, start=9, candidate="b"),
        *nights(QUARTER, QUARTER, start=21),
    )
    assert column(query("select state from health", *runs, config=PLAIN)) == ["regressed", "retired"]


def test_candidates_that_pause_together_replace_nobody(query):
    runs = [*nights(*[UP] * 10, QUARTER), *nights(QUARTER, start=20)]
    runs += [run(scenarios(QUARTER), night=night + 0.3, candidate="b") for night in (*range(1, 12), 20)]
    assert column(query("select state from runs", *runs, config=PLAIN))[-2:] == ["regressed", "healthy"]


def test_a_stopped_candidate_retires_only_if_it_was_in_no_trouble(query):
    runs = nights(*[UP] * 30)
    runs += nights(*[UP] * 12, candidate="fine") + nights(*[UP] * 10, QUARTER, QUARTER, candidate="sick")
    assert column(query("select state from health", *runs, config=PLAIN)) == [
        "healthy",
        "retired",
        "regressed",
    ]


def test_a_small_run_does_not_end_a_failed_large_one(query, evalcard):
    week = ["f " * 15 + "p " * 5, *["p " * 5] * 6]
    assert column(query("select state from health", *nights(*week * 3))) == ["failing"]
    assert "In the last larger run, of 15 Mar 2026: 5 of 20" in evalcard("gate").stdout
    assert column(query("select state from health", *nights(UP, start=22))) == ["healthy"]


def test_a_renamed_break_can_recover_under_its_alias(query):
    renamed = [run(trials("new", "p"), scenarios(UP)[1:], night=night) for night in range(27, 34)]
    runs = *nights(*[UP] * 20, *[failing(1)] * 6), *renamed
    assert column(query("select state from health", *runs)) == ["regressed"]
    assert column(query("select state from health", config='aliases = { s1 = "new" }')) == ["healthy"]


def test_a_recovery_is_dated_by_its_first_good_night(query):
    found = query(FINDINGS, *nights(*[UP] * 20, *[failing(1)] * 5, *[UP] * 5))
    assert found == [{"kind": "scenario", "subject": "s1", "first": 21, "ended": 26, "withdrawn": False}]


def test_an_alert_that_is_not_borne_out_is_withdrawn_and_its_line_stays(query, build):
    def night(number):
        shift = -0.032 * (number == 25)
        scores = (0.7 + shift + 0.05 * (-1) ** (n + number // (1 + n % 3)) for n in range(30))
        return run(
            [{"scenario": f"s{n}", "outcome": "measured", "score": s} for n, s in enumerate(scores)],
            night=number,
        )

    site = build(*map(night, range(1, 29)))
    assert column(query(FINDINGS), "withdrawn") == [True]
    assert column(query("select state from runs"))[24::3] == ["regressed", "healthy"]
    assert "did not confirm it" in site.words("suites/demo/incidents/*/*")
    assert "Withdrawn: score fell" in site.raw("feed.xml")


@pytest.mark.parametrize(
    ("fall", "config", "state"),
    [
        (0.001, "", "healthy"),
        (0.03, "", "regressed"),
        (0.03, "smallest_change = 0.05", "healthy"),
        (0.001, "[metrics.score]\nsmallest_change = 0.0005", "regressed"),
    ],
)
def test_smallest_change(query, fall, config, state):
    runs = *nights(*[UP] * 10, each={"score": 0.9}), *nights(UP, start=11, each={"score": 0.9 - fall})
    assert column(query("select state from health", *runs, config=config)) == [state]


def test_latency_is_judged_by_its_tail(query):
    def night(number):
        times = [1000 + 37 * ((n + number) % 9) + 2000 * (n < 2 and number > 12) for n in range(20)]
        return run(*(trials(f"s{n}", "p", latency_ms=ms) for n, ms in enumerate(times)), night=number)

    found = query(FINDINGS, *map(night, range(1, 14)), config="latency_budget_ms = 2500")
    assert [(each["kind"], each["first"]) for each in found] == [("latency", 13)]


def test_two_breaks_two_nights_apart_each_name_their_own_change(build):
    site = build(
        *nights(*[UP] * 20, params={"prompt": "v1", "index": "i1"}),
        *nights(*[failing(1)] * 2, start=21, params={"prompt": "v2", "index": "i1"}),
        *nights(*[failing(1, 2)] * 7, start=23, params={"prompt": "v2", "index": "i2"}),
    )
    for scenario, change in (
        ("s1", "21 Mar 2026. Changed with it: prompt v1 → v2."),
        ("s2", "23 Mar 2026. Changed with it: index i1 → i2."),
    ):
        assert change in site.words(f"suites/demo/scenarios/{scenario}.html")


def test_an_uncertain_date_lists_every_change_that_could_be_the_cause(evalcard, given):
    def night(number, fall, **params):
        scores = (0.7 - fall + 0.05 * (-1) ** (n + number // (1 + n % 3)) for n in range(30))
        rows = [{"scenario": f"s{n}", "outcome": "measured", "score": s} for n, s in enumerate(scores)]
        return run(rows, night=number, params={"prompt": "v1", "index": "i1"} | params)

    given(
        *(night(n, 0) for n in range(1, 24)),
        night(24, 0.019, prompt="v2"),
        night(25, 0.04, prompt="v2", index="i2"),
    )
    assert re.search(r"Changed with it: (?=.*prompt v1 → v2)(?=.*index i1 → i2)", evalcard("diff").stdout)


def test_an_incident_lists_only_the_scenarios_that_moved(build):
    def night(number):
        def score(n):
            return 0.8 + (n * 7 + number * 3) % 10 / 100 - 0.6 * (n < 6 and number == 20)

        return run(
            [{"scenario": f"s{n}", "outcome": "measured", "score": score(n)} for n in range(120)],
            night=number,
        )

    assert "6 scenarios moved" in build(*map(night, range(1, 21))).words("suites/demo/incidents/*/*")


def test_a_new_judge_is_one_incident_for_all_candidates(build, query):
    def history(name, every):
        fields = {"candidate": name}
        before = [run(scenarios(UP), night=n, params={"judge": "j1"}, **fields) for n in range(1, 22, every)]
        after = [
            run(scenarios(QUARTER), night=n, params={"judge": "j2"}, **fields)
            for n in range(21 + every, 33, every)
        ]
        return [*before, *after]

    site = build(*history("a", 1), *history("b", 1), *history("c", 2), config=PLAIN)
    assert query("select count(distinct incident) as n, count(distinct candidate) as hit from findings") == [
        {"n": 1, "hit": 3}
    ]
    assert "3 candidates fell with the same change" in site.words("suites/demo/incidents/c/*")
    assert site.raw("feed.xml").count("Regression:") == 1


def test_a_metric_of_unknown_direction_stays_watched_until_it_is_accepted(evalcard, given, site):
    runs = (
        *nights(*[UP] * 10, each={"metrics": {"words": 50}}),
        *nights(*[UP] * 45, start=11, each={"metrics": {"words": 90}}),
    )
    given(*runs)
    assert evalcard("diff").stdout.startswith("### 🟡 Watch: words rose from 50 to 90")
    assert evalcard("build").status == 0
    pages = sorted(site.folder.glob("suites/demo/runs/**/*.html"))
    assert ["No drop" in page.read_text() for page in pages[9:]] == [True] + [False] * 45
    given(config=note(accept="2026-03-11"))
    assert evalcard("diff").stdout.startswith("### 🟢")


def test_a_break_that_began_on_main_is_not_blamed_on_the_pull_request(evalcard):
    write_runs("main", *nights(*[UP] * 28, *[failing(1)] * 3))
    write_runs("pr", *nights(failing(1), start=32))
    both = "pr", "--against", "main"
    report = evalcard("diff", *both).stdout
    assert report.startswith("### 🔴 Already regressed on the main branch since 29 Mar 2026")
    [failure] = evalcard("gate", *both, "--no-regression", "--json").json()["failures"]
    assert (failure["check"], "on the main branch" in failure["message"]) == ("standing_break", True)


def test_a_pull_request_is_not_blamed_on_a_closed_incident(evalcard):
    write_runs("main", *nights(*[UP] * 14, *[QUARTER] * 2, *[UP] * 2, params={"prompt": "v1"}))
    write_runs("pr", *nights(QUARTER, start=19, params={"prompt": "v2"}))
    report = evalcard("diff", "pr", "--against", "main").stdout
    assert report.startswith("### 🔴 Regressed: ")
    assert re.search(r"Since 19 Mar 2026\..*prompt v1 → v2", report)


def test_a_report_names_the_suites_that_a_pull_request_did_not_run(evalcard):
    write_runs("main", *nights(UP, UP), *nights(UP, UP, suite="safety"))
    write_runs("pr", *nights(UP, start=3))
    assert "there is no new run of safety" in evalcard("diff", "pr", "--against", "main").stdout
    assert evalcard("diff", "pr", "--against", "main", "--json").json()["not_run"] == ["safety"]


@pytest.mark.parametrize(
    ("proposed", "other"),
    [
        ({"outcomes": QUARTER}, {"outcomes": "p " * 15 + "f " * 5}),
        ({"outcomes": UP, "score": 0.7}, {"outcomes": UP, "score": 0.4}),
        ({"outcomes": "p " * 12}, {"outcomes": "p " * 4}),
    ],
    ids=["passes", "score", "coverage"],
)
def test_a_pull_requests_note_takes_its_own_fall_and_no_other(evalcard, proposed, other):
    def night(number, outcomes=UP, score=0.9):
        return run(scenarios(outcomes, score=score), night=number)

    def gate(*arguments):
        return evalcard("gate", *arguments, "--no-regression")

    write_runs("main", *map(night, range(1, 15)))
    write_runs("pr", night(14.4, **proposed))
    printed = gate("pr", "--against", "main").stdout
    pasted = printed[printed.index("[[notes]]") :]
    assert tomllib.loads(pasted)["notes"][0]["accept"].isoformat()[:19] == at(14.4)[:19]
    write("evalcard.toml", pasted)
    assert gate("pr", "--against", "main").status == 0
    write_runs("main", *map(night, range(15, 25)))
    for name, after, status in (("merged", proposed, 0), ("unrelated", other, 2)):
        write_runs(name, *(night(number, **after) for number in range(25, 33)))
        assert gate("main", name).status == status


def test_a_pull_requests_note_takes_no_other_measures_fall(query):
    printed = note(accept=at(14.4)) + "levels = { score = 0.7 }\n"
    runs = *nights(*[UP] * 14, each={"score": 0.9}), *nights(QUARTER, start=15, each={"score": 0.7})
    found = query("select kind, accepted from findings order by kind", *runs, config=printed)
    assert found == [{"kind": "score", "accepted": True}, {"kind": "suite", "accepted": False}]


def test_accepting_a_fall_of_some_scenarios_leaves_the_others_their_past(query):
    runs = nights(*[UP] * 28, QUARTER, *[failing(1, 2, 3, 4, 5, 9)] * 6)
    found = query(
        "select subject from findings where not accepted", *runs, config=PLAIN + note(accept=at(29))
    )
    assert column(found, "subject") == ["s9"]


@pytest.mark.parametrize(
    "successors",
    [
        [("b", 5.5), ("b", 15), ("b", 16)],
        [("b", 14.05), ("b", 15), ("b", 16)],
        [(f"v{night}", night) for night in range(15, 30)],
    ],
    ids=["tried once before", "on the same night", "a new name each night"],
)
def test_other_ways_to_take_over_a_job(evalcard, given, successors):
    given(
        *nights(*[UP] * 14),
        *(run(scenarios(QUARTER), night=night, candidate=name) for name, night in successors),
    )
    assert evalcard("diff", "--json").json()["state"] == "regressed"


@pytest.mark.parametrize("names", ["s1 s2 s3", "c1 c2 c3"], ids=["reverted", "reworded again"])
def test_what_replaces_a_bad_rewording_can_end_it(query, names):
    def night(number, names, letter):
        return run(scenarios(UP)[3:], *(trials(name, letter) for name in names.split()), night=number)

    runs = *nights(*[UP] * 20), night(21, "b1 b2 b3", "f"), night(22, "b1 b2 b3", "f"), night(23, names, "p")
    assert column(query("select state from runs", *runs))[-3:] == ["regressed", "regressed", "healthy"]


def test_debug_runs_are_no_evidence_but_a_regular_subset_is(query):
    debugging = [run(scenarios("f"), night=20.5 + n / 50) for n in range(8)]
    assert query(FINDINGS, *nights(*[UP] * 20), *debugging, *nights(UP, start=21)) == []
    smoke = [
        run(scenarios("p p p" if n < 19 else "f f f"), night=n + hour, suite="smoke")
        for n in range(1, 20)
        for hour in (0.3, 0.5)
    ]
    assert column(query(FINDINGS, *nights(*[UP] * 19, suite="smoke"), *smoke), "first")[0] == 19


def test_a_suite_that_grows_keeps_its_latency_baseline(query):
    runs = (
        *nights(*[UP] * 14, each={"latency_ms": 1000}),
        *nights("p " * 28, start=15, each={"latency_ms": 5000}),
    )
    assert column(query(FINDINGS, *runs, config="latency_budget_ms = 2000"), "kind") == ["latency"]


def test_a_steady_slide_is_one_incident(query):
    runs = [run(scenarios(UP, score=0.9 - 0.004 * max(0, night - 28)), night=night) for night in range(1, 70)]
    assert query("select count(distinct incident) as n, bool_or(withdrawn) as w from findings", *runs) == [
        {"n": 1, "w": False}
    ]


def test_a_grade_that_falls_to_1_is_not_taken_for_the_passes(query):
    runs = (
        *nights(*[UP] * 10, each={"metrics": {"stars": 5}}),
        *nights(UP, start=11, each={"metrics": {"stars": 1}}),
    )
    assert column(query(FINDINGS, *runs, config='[metrics.stars]\nbetter = "higher"'), "subject") == ["stars"]


def test_an_archive_from_before_state_was_written_keeps_its_regression(build, query, project):
    site = build(*nights(*[UP] * 20, *[failing(1)] * 12))
    lines = [
        {key: value for key, value in json.loads(line).items() if key != "state"}
        for line in site.raw("history.jsonl").splitlines()
    ]
    for path in sorted((project / "data/runs").iterdir())[:28]:
        path.unlink()
    write("data/runs/archive.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    assert column(query("select state from health")) == ["regressed"]
    assert column(query("select state from health", config=note(accept=at(32)))) == ["healthy"]
