"""The statistics as the warehouse feeds them: whose nights count, and for whom."""

from tests.support import at, run, scenarios, tally

GOOD, BAD, OUTAGE = "ppppp ppppp", "fffff ppppp", "eeeee eeeee"
SUCCESSION = f'candidate = [{{name = "a"}}, {{name = "b", from = "{at(4)}"}}]\n'
VERDICTS = "select verdict from runs"


def nights(*outcomes, start=1, **fields):
    return [run(scenarios(each), night=night, **fields) for night, each in enumerate(outcomes, start)]


def verdicts(rows):
    return [row["verdict"] for row in rows]


def test_a_break_is_named_and_dated_across_an_outage(query):
    rows = query("select verdict, regressed from runs", *nights(GOOD, GOOD, OUTAGE, BAD, BAD))
    assert verdicts(rows) == ["unknown", "steady", "unknown", "regression", "dip"]
    assert rows[3]["regressed"] == ["s1"]
    assert query("select trend, day(since) as day from scenario_trends") == [
        {"trend": "broken", "day": 4},
        {"trend": "passing", "day": None},
    ]


def test_candidates_and_suites_are_not_pooled(query):
    others = [run(scenarios(BAD), night=3.01, candidate="b"), *nights(BAD, start=5, suite="other")]
    assert verdicts(query(VERDICTS, *nights(GOOD, GOOD, GOOD), *others))[3:] == ["unknown", "unknown"]


def test_a_successor_answers_for_what_it_broke_until_it_recovers(query):
    runs = [*nights(GOOD, GOOD, GOOD), *nights(BAD, BAD, start=4, candidate="b")]
    trend = "select trend, day(since) as day from scenario_trends where candidate = 'b' and scenario = 's1'"
    assert verdicts(query(VERDICTS, *runs, config=SUCCESSION))[3:] == ["regression", "dip"]
    assert query(trend) == [{"trend": "broken", "day": 4}]
    assert query(trend, *nights(GOOD, start=6, candidate="b")) == [{"trend": "passing", "day": None}]


def test_an_outage_counted_as_misses_does_not_cut_off_a_successor(query):
    runs = [*nights(GOOD, GOOD, OUTAGE), *nights(OUTAGE, BAD, start=4, candidate="b")]
    rows = query(VERDICTS, *runs, config=f'errors = "fail"\n{SUCCESSION}')
    assert verdicts(rows)[2:] == ["unknown", "unknown", "regression"]


def test_huge_tallies(query):
    passes = [900_000, 900_200, 899_900, 870_000]
    runs = [run(night=night, tallies=[tally("s", passed, 10**6)]) for night, passed in enumerate(passes, 1)]
    assert verdicts(query(VERDICTS, *runs)) == ["unknown", "steady", "steady", "regression"]
    assert query("select max(k) as k from reliability") == [{"k": 100}]
