import pytest

from evalcard.model.config import Config
from tests.support import run, tally, trials, write

RULE = 'pass_when = ["faith >= 0.7", "toxic <= 10%"]'


def outcomes(runs):
    return [trial["outcome"] for each in runs for trial in each.trials]


def scored(*scores):
    rows = "".join(f"q{number},{score}\n" for number, score in enumerate(scores))
    return write("data/runs/2026-03-01.csv", f"case,score\n{rows}")


@pytest.mark.parametrize(
    ("before", "metrics", "after"),
    [
        ("measured", {"faith": 0.7, "toxic": 0.1}, "pass"),
        ("fail", {"faith": 0.1 * 7, "toxic": 0}, "pass"),
        ("pass", {"faith": 0.69, "toxic": 0}, "fail"),
        ("pass", {"faith": 0.5}, "fail"),
        ("pass", {"faith": 0.9}, "error"),
        ("measured", {"faith": 0.9, "toxic": None}, "error"),
        ("fail", {"faith": 0.9}, "fail"),
        ("skip", {"faith": 0.9}, "skip"),
        ("error", {"faith": 0.9, "toxic": 0}, "error"),
    ],
)
def test_pass_when_decides_each_scored_trial(read, before, metrics, after):
    trial = {"scenario": "x", "outcome": before, "metrics": metrics}
    assert outcomes(read(run([trial]), config=RULE)) == [after]


def test_a_metric_that_no_trial_has_is_named_beside_those_there_are(evalcard, given):
    given(run(trials("x", "p", metrics={"faithful": 1, "toxic": 0})), config=RULE)
    result = evalcard("gate")
    assert result.status == 2
    assert "needs 'faith'" in result.stderr
    assert "has faithful, passed and toxic" in result.stderr


def test_counts_say_that_the_rule_does_not_reach_them(evalcard, given):
    given(run(tallies=[tally("x", 1, 1)]), config=RULE)
    assert "only counts" in evalcard("validate").stderr


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ((1, 0.5, 0), ["pass", "fail", "fail"]),
        ((1, 1, 0, 1, 0.9), ["pass", "pass", "fail", "pass", "fail"]),
        ((1, 0.9, 0.7, 0), ["measured"] * 4),
        ((1, 1, 1, 1, 5), ["measured"] * 5),
    ],
)
def test_scores_are_partial_credit_or_grades_for_a_whole_run(read, scores, expected):
    scored(*scores)
    assert outcomes(read()) == expected


@pytest.mark.parametrize("rule", ["pass_at = 0.8", 'pass_when = "score >= 0.8"'])
def test_a_later_rule_decides_what_add_stored(read, evalcard, rule):
    scored(0.9, 0.7).rename("2026-03-01.csv")
    write("evalcard.toml", 'pass_when = "score >= 0.1"')
    assert evalcard("add", "2026-03-01.csv").status == 0
    assert outcomes(read(config="title = 'no rule'")) == ["measured", "measured"]
    assert outcomes(read(config=rule)) == ["pass", "fail"]


def test_skips_can_count_as_misses_at_every_grain(query):
    runs = (
        run(trials("x", "p"), trials("y", "s")),
        run(tallies=[tally("x", 1, 1), tally("y", 0, 0, skipped=1)], night=2),
        run(totals={"passed": 1, "scored": 1, "skipped": 1, "trial_pass_rate": 1}, night=3),
    )
    rows = query("select passed, scored, skipped, trial_pass_rate from runs", *runs, config='skips = "fail"')
    assert [list(row.values()) for row in rows] == [[1, 2, 0, 0.5]] * 3


def test_skips_do_not_turn_a_measured_run_into_zero_percent(read):
    graded = [{"scenario": "x", "outcome": "measured", "score": 3}]
    assert outcomes(read(run(graded, trials("y", "s")), config='skips = "fail"')) == ["measured", "skip"]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("id,correct,cited\na,1,1\nb,1,0\nc,0,1", ["correct == 1", "cited == 1"]),
        ("id,result,cited\na,pass,1\nb,pass,0\nc,fail,1", ["passed == 1", "cited == 1"]),
        ("id,reward,latency_s\na,0.9,1\nb,0.9,3\nc,0.2,1", ["reward >= 0.5", "latency_s < 2"]),
        ("ID;Answer Relevancy\na;0,9\nb;0,2\nc;0,1", ["answer_relevancy >= 0.7"]),
        ("id,passed,latency_ms\na,1,10\nb,1,3000\nc,0,10", ["latency_ms < 2000"]),
    ],
)
def test_a_rule_names_columns_as_the_table_does_and_a_limit_excuses_no_failure(read, text, rule):
    write("data/runs/2026-03-01.csv", text)
    assert outcomes(read(config=f"pass_when = {rule}")) == ["pass", "fail", "fail"]


@pytest.mark.parametrize("rule", ["faith >= 0.7 and toxic < 0.1", "toxic != 1", "faith => 0.7"])
def test_a_rule_is_one_known_comparison(refusal, rule):
    assert "is not one comparison" in refusal(run(trials("x", "p")), config=f"pass_when = {[rule]}")


def test_a_rule_gives_its_direction_to_a_metric_however_it_is_spelled(given):
    given(config='pass_when = ["answer_relevancy >= 0.7"]')
    assert Config.load().direction("demo", "Answer Relevancy") == 1


@pytest.mark.parametrize(
    ("column", "config", "times"),
    [
        ("total", "", 1),
        ("failed", "", 1),
        ("trials", "", 0),
        ("total", "trial_bar = 1", 0),
        ("total", '[[sources]]\nglob = "**/*.csv"\nfields = { scored = "total" }', 0),
    ],
)
def test_counts_that_could_be_checks_are_questioned_once(evalcard, given, column, config, times):
    given(config=config)
    for day in (1, 2, 3):
        write(f"data/runs/2026-03-0{day}.csv", f"case,passed,{column}\na,4,5\nb,5,5\n")
    result = evalcard("validate")
    assert (result.status, result.stderr.count("counts of repeated trials")) == (0, times)


def test_a_rule_finds_a_suite_and_a_metric_whose_names_are_redacted(read):
    trial = {"scenario": "x", "outcome": "pass", "metrics": {"acme_tone": 0.2}}
    config = 'redact = ["acme"]\n[suites.acme]\npass_when = "acme_tone >= 0.5"'
    [found] = read(run([trial], suite="acme"), config=config)
    assert outcomes([found]) == ["fail"]
    assert "acme" not in found.model_dump_json()


def test_a_rule_leaves_no_note_where_only_numbers_are_published(read):
    scored(0.9, 0.2)
    [found] = read(config='publish = "numbers"\npass_when = "score >= 0.5"')
    assert [(each["outcome"], each.get("notes")) for each in found.trials] == [("pass", None), ("fail", None)]
