import pytest

from tests.support import at, run, scenarios, trials, write

CONFIG = 'reviews = ["reviews/*.csv"]'
COUNTS = "select both_pass, both_fail, judge_only_pass, reviewer_only_pass from agreement"


def reviewed(both_pass, both_fail, judge_only, reviewer_only, *, passes=0, fails=0, **fields):
    kinds = [("p", "pass"), ("f", "fail"), ("p", "fail"), ("f", "pass"), ("p", None), ("f", None)]
    counts = both_pass, both_fail, judge_only, reviewer_only, passes, fails
    pairs = [kind for kind, count in zip(kinds, counts, strict=True) for _ in range(count)]
    return run(*(trials(f"s{n}", said, review=review) for n, (said, review) in enumerate(pairs)), **fields)


def sheet(*lines, header="run,scenario,outcome", name="reviews/a.csv"):
    write(name, "\n".join([header, *lines]) + "\n")


def test_the_reference_values(query):
    [row] = query("from agreement", reviewed(44, 8, 7, 1, passes=49, fails=11))
    wanted = {"reviewed": 60, "kappa": 0.589744, "corrected_rate": 0.717391, "low": 0.48652, "high": 0.908603}
    assert {key: row[key] for key in wanted} == pytest.approx(wanted, abs=1e-6)
    assert row["reviews_to_halve"] is None
    assert row["width_at_4x"] < row["high"] - row["low"]


def test_the_stated_reviews_do_halve_the_interval(query):
    [few] = query("from agreement", reviewed(24, 16, 4, 4, passes=972, fails=980))
    times = 1 + few["reviews_to_halve"] / 48
    counts = [round(times * count) for count in (24, 16, 4, 4)]
    more = reviewed(
        *counts, passes=1000 - counts[0] - counts[2], fails=1000 - counts[1] - counts[3], suite="z"
    )
    [_, many] = query("from agreement", more)
    assert (many["high"] - many["low"]) / (few["high"] - few["low"]) == pytest.approx(0.49, abs=0.02)


def test_no_rate_without_proof_that_the_judge_beats_a_coin(rows):
    cases = {
        "coin": (15, 15, 15, 15),
        "worse": (5, 5, 25, 25),
        "few": (3, 1, 1, 0),
        "no fails": (60, 0, 0, 0),
    }
    runs = [reviewed(*counts, suite=name) for name, counts in cases.items()]
    assert rows("select corrected_rate, low, high from agreement", *runs) == [(None, None, None)] * 4


def test_no_rate_for_a_run_that_the_judges_known_mistakes_cannot_explain(rows):
    runs = reviewed(100, 50, 50, 0), run(scenarios("f " * 200), night=2)
    assert rows("select judge_rate, corrected_rate from agreement", *runs) == [(0, None)]


def test_each_judge_corrects_its_own_last_whole_run(rows):
    old, new = {"judge": "j-1"}, {"judge": "j-1", "rubric": "v2", "prompt": "x"}
    runs = [
        reviewed(1, 1, 0, 0, params=old),
        run(scenarios("p p"), night=2, params=old),
        run(scenarios("f"), night=3, params=old, complete=False),
        reviewed(0, 2, 0, 0, night=4, params=new),
    ]
    found = rows("select judge, run, judge_rate from agreement", *runs)
    assert found == [("j-1", at(2), 1), ("j-1, rubric=v2", at(4), 0)]


def test_the_best_threshold_in_either_direction_even_with_no_pass_rule(rows):
    def graded(suite, field):
        said = enumerate(["fail", "fail", "pass", "fail", "pass", "pass", "pass"])
        own = [
            {"scenario": f"s{n}", "outcome": "measured", "review": review} | field(n) for n, review in said
        ]
        return run(own, suite=suite)

    up = graded("a", lambda n: {"score": n / 10, "metrics": {"noise": n % 3}})
    down = graded("b", lambda n: {"metrics": {"toxicity": 9 - n}})
    found = rows("select reviewed, best_rule, best_agreed, best_scored from agreement", up, down)
    assert found == [(0, "score >= 0.2", 6, 7), (0, "toxicity <= 5.0", 6, 7)]


def test_a_trial_counts_once_and_by_the_majority(rows):
    votes = {"s1": "pass pass", "s2": "pass fail", "s3": "fail pass fail", "s4": "fail"}
    sheet(*(f"2026-03-01,{name},{word}" for name, words in votes.items() for word in words.split()))
    sql = "select reviewed, both_pass, judge_only_pass, disputed from agreement"
    assert rows(sql, run(scenarios("p p p e")), config=CONFIG) == [(2, 1, 1, 1)]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffRun;Scenario;Outcome;Reviewer\r\n21.03.2026;s1;FALSCH;Ann\r\n21.03.2026;s2;;\r\n;;;\r\n",
        "March reviews,,\n\nrun,scenario,outcome\n3/21/2026,s1,0\n",
        "run\tscenario\toutcome\n2026-03-21 02:00:00\t's1\t Fail \n",
        "run,scenario,trial,outcome\n46102,old,1.00,no\n",
        "scenario,outcome,run,trial\ns1,fail,job-7,n/a\n",
    ],
)
def test_sheets_as_spreadsheets_save_them(rows, text):
    write("reviews/a.csv", text)
    config = CONFIG + '\naliases = { old = "s1" }'
    assert rows(COUNTS, run(scenarios("p p"), night=21, id="job-7"), config=config) == [(0, 0, 1, 0)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("2026-03-01,nope,pass,a,", "line 3: run '2026-03-01' has no trial of 'nope'"),
        ("2026-03-09,s1,pass,a,", "line 3: there is no run '2026-03-09' of 'a'"),
        ("2026-03-01,s1,pass,,", "line 3: 's1' in run '2026-03-01' fits 2 trials; under `candidate`"),
        ("2026-03-01,s2,pass,a,", "under `trial`, write one of 1 and 2"),
        ("2026-03-01,s2,pass,a,3", "has no trial '3' of 's2'"),
        ("2026-03-02,s1,pass,a,", "line 3: run '2026-03-02' holds only counts"),
        ("2026-03-01,s1,maybe,a,", "line 3, column 'outcome': 'maybe' is not a review"),
        ("3/1/2026,s1,pass,a,", "could be day-first or month-first"),
        (",s1,pass,a,", "line 3: there is no run ''"),
    ],
)
def test_a_review_that_fits_no_single_trial_names_its_row(evalcard, given, line, message):
    counts = run(night=2, totals={"passed": 1, "scored": 1})
    given(run(scenarios("p pp")), run(scenarios("p"), candidate="b"), counts, config=CONFIG)
    sheet("2026-03-01,s1,pass,a,", line, header="run,scenario,outcome,candidate,trial")
    for command in ("build", "validate", "export"):
        result = evalcard(command)
        assert result.status == 1
        assert "reviews/a.csv: " in result.stderr
        assert message in result.stderr


def test_a_bad_review_stops_neither_a_gate_nor_a_build_that_keeps_going(evalcard, given, site):
    given(run(scenarios("p p")), config=CONFIG)
    sheet("2026-03-01,s1,fail", "2026-03-01,nope,fail")
    assert evalcard("gate").status == 0
    assert evalcard("build", "--keep-going").status == 1
    assert "green" in site.raw("badge.json")
    assert "passed 1 of the 1 answer" in site.words("suites/demo/calibration.html")


def test_named_paths_may_lack_a_reviewed_run(evalcard, given):
    given(run(), run(night=2), config=CONFIG)
    sheet("2026-03-01,s1,fail")
    result = evalcard("query", "from agreement", "data/runs/002.json")
    assert result.status == 0
    assert "line 2: left out" in result.stderr


def test_reviews_among_the_results_are_not_read_as_results(rows):
    sheet("2026-03-01,s1,fail", name="data/runs/2026-03-02-reviews.csv")
    config = 'reviews = ["data/runs/*.csv"]'
    assert rows("select passed, scored from runs", run(), config=config) == [(1, 1)]
    assert rows(COUNTS) == [(0, 0, 1, 0)]


@pytest.mark.parametrize(
    "source",
    [
        'fields = { review = "verdict" }',
        'sql = "select id as scenario, passed as outcome, verdict as review from read_csv($files)"',
    ],
)
def test_a_column_of_a_results_table(rows, evalcard, source):
    write("new/2026-03-01.csv", "id,passed,verdict\na,true,fail\nb,true,pass\nc,false,\n")
    write("evalcard.toml", f'[[sources]]\nglob = "new/*.csv"\n{source}')
    assert evalcard("add", "new").status == 0
    assert rows(COUNTS) == [(1, 0, 1, 0)]
    assert rows("select passed, scored from runs") == [(2, 3)]
