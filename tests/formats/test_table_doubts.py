"""Tables that could be read in two ways: read rightly, or refused with lines that work."""

import re

import pytest

from tests.support import write

CSV = "data/runs/2026-03-01.csv"


def table(header, rows):
    write(CSV, "\n".join([header, *re.sub(r",T(?=\d)", ",2026-03-01T", rows).split("|")]))


def letters(runs):
    """A word for each run, and a letter for each trial."""
    return " ".join("".join(trial["outcome"][0] for trial in run.trials) for run in runs)


def choices(message):
    """The entry as it is printed, and with its other choice in place of the first."""
    entry = message[message.index("[[sources]]") :].partition("\n\n")[0]
    head, first, second = re.split(r"\n# (?:If|Or, if) .*", entry)
    return head + first, head + second.replace("\n# ", "\n")


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("id,status,failed", "a,success,False|b,success,True", "pf"),
        ("id,status,failed", "a,success,0|b,success,1", "pf"),
        ("id,is_wrong", "a,no|b,yes", "pf"),
        ("id,success,grade", "a,true,correct|b,true,incorrect", "pf"),
        ("id,success,verdict", "a,true,yes|b,true,no", "pf"),
        ("id,ok,result", "a,true,PASS|b,true,FAIL", "pf"),
        ("id,passed,correct", "a,true,true|b,false,true", "pf"),
        ("id,passed,score", "a,true,0|b,false,0", "pf"),
        ("id,passed,safety", "a,true,fail|b,false,pass", "pf"),
        ("id,success,score", "a,true,0.9|b,false,0", "pf"),
        ("id,success,score", "a,true,0.3|b,false,0.2", "pf"),
        ("id,success,toxicity,cached", "a,true,0,false", "p"),
        ("id,result,expected", "a,PASS,no|b,FAIL,yes", "pf"),
        ("id,result,expected", "a,true,Paris|b,false,Rome", "pf"),
        ("id,expected,outcome,correct", "a,no,no,1|b,no,yes,0", "pf"),
        ("id,result,correct", "a,no,1|b,yes,0", "pf"),
        ("id,passed,success", "a,true,false|b,false,true", "pf"),
        ("id,correct,expected", "a,yes,no|b,no,no", "pf"),
        ("id,passed,error", "a,false,|b,false,KeyError: 'x'", "fe"),
        ("id,score,error", "a,0,|b,0,openai.RateLimitError: slow down|c,1,", "fep"),
        ("id,passed,error", "a,false,|b,false,AssertionError: 3 is not 4", "ff"),
        ("id,passed,error", "a,false,no citation|b,false,too long", "ff"),
        ("id,passed,output,error", "a,false,Rome,no citation|b,false,,it died", "fe"),
        ("id,passed,crashed", "a,false,false|b,false,true", "fe"),
        ("id,passed,status", "a,false,ok|b,false,timeout", "fe"),
        ("id,error", "a,quota|b,quota", "ee"),
    ],
)
def test_the_verdict_is_known(read, header, rows, expected):
    table(header, rows)
    assert letters(read()) == expected


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("model", "a,x|b,x|a,y", "pp p"),
        ("suite", "a,x|a,y", "p p"),
        ("run_id", "a,x|b,x|a,y", "pp p"),
        ("run_id", "a,x|b,y|c,z", "ppp"),
        ("run", "a,1|b,1|a,2|b,2", "pppp"),
        ("seed", "a,1|b,1|a,2|b,2", "pppp"),
        ("reply", "a,x|b,y|a,z|b,y", "pppp"),
        ("id", "a,1|a,2", "pp"),
        ("commit,at", "a,x,T02:00|b,x,T02:01|a,y,T02:02", "pp p"),
        ("date", "a,2026-03-01|b,2026-03-01|a,2026-03-01|b,2026-03-01", "pppp"),
        ("date", "a,2026-03-01|a,2026-03-01|b,2026-03-01|a,2026-03-02|c,2026-03-03", "ppp p p"),
        ("at", "a,T02:00:00|a,T02:00:09|b,T02:00:30|b,T02:00:41", "pppp"),
        ("at", "a,T02:00:00|b,T02:00:01|a,T02:00:02|c,T02:00:03|b,T02:00:04|c,T02:00:05", "pppppp"),
        ("at", "a,T02:00|b,T04:00|c,T07:00", "ppp"),
        ("at", "a,T02:00|b,T02:00|a,T02:03|b,T02:03", "pp pp"),
        ("at", "a,T02:00|b,T02:00|a,T02:00|b,T02:00|a,T02:03|b,T02:03", "pppp pp"),
        ("at", "a,T02:00|b,T02:05|a,T03:05|b,T03:10", "pp pp"),
        ("at,trial", "a,T02:00,1|b,T02:01,1|a,T02:02,2|a,T02:03,1|b,T02:04,1", "ppp pp"),
        ("at", "a,T23:59:50|b,2026-03-02T00:00:10", "pp"),
        ("date,time", "a,2026-03-01,02:00|a,2026-03-01,14:00", "p p"),
        ("ts,date", "a,T02:00,|a,2026-03-02T02:00,2026-03-02", "p p"),
    ],
)
def test_the_runs_are_known(read, header, rows, expected):
    table(f"outcome,scenario,{header}", "|".join(f"pass,{row}" for row in rows.split("|")))
    assert letters(read()) == expected


@pytest.mark.parametrize(
    ("header", "rows", "word", "first", "second"),
    [
        ("id,success,score", "a,true,1|b,true,0", "'success'", "pf", "pp"),
        ("id,ok,score", "a,true,1|b,true,5", "'ok'", "mm", "pp"),
        ("id,status,faithfulness", "a,success,0.1|b,success,0.2", "'status'", "mm", "pp"),
        ("id,status,judge", "a,success,1|b,success,0", "'judge'", "pf", "pp"),
        ("id,success,judgement", "a,true,correct|b,true,incorrect", "'judgement'", "pf", "pp"),
        ("id,passed,failed", "a,true,false|b,true,true", "'failed'", "pf", "pp"),
        ("id,result,expected", "a,yes,no|b,No,no", "'expected'", "fp", "pf"),
        ("id,verdict,expected_verdict", "a,pass,fail|b,fail,fail", "'expected_verdict'", "fp", "pf"),
        ("id,passed,error", "a,false,|b,false,it died|c,true,", "'error'", "ffp", "fep"),
        ("id,created_at,passed", "a,2026-01-20,1|b,2026-01-21,0", "'created_at'", "pf", "p f"),
        ("id,at,passed", "a,T02:00,1|b,T02:02,1|a,T02:24,0|b,T02:26,0", "`run_id`", "pp ff", "ppff"),
        (
            "id,date,passed",
            "a,2026-02-28,1|a,2026-03-01,1|b,2026-03-01,1|a,2026-03-01,0|b,2026-03-01,0",
            "`run_id`",
            "p pp ff",
            "p ppff",
        ),
        ("id,run_id,passed", "a,r9,1|a,r10,0", "order is unknown", "p f", "pf"),
        ("id,commit,passed", "a,x,1|a,y,0", "order is unknown", "p f", "pf"),
        ("id,provider,passed", "a,x,1|b,x,1|a,y,0|b,y,0", "'provider'", "pp ff", "ppff"),
        ("task_name,id,passed", "sums,1,1|sums,2,0", "'id'", "pf", "pf"),
        ("id,category,passed", "1,x,1|2,x,1|1,y,0|2,y,0", "'category'", "ppff", "ppff"),
    ],
)
def test_a_doubt_is_refused_and_either_choice_settles_it(refusal, read, header, rows, word, first, second):
    table(header, rows)
    message = refusal()
    assert word in message.partition("\n")[0]
    assert [letters(read(config=lines)) for lines in choices(message)] == [first, second]


def test_names_that_start_over_in_each_category_can_be_kept_apart(refusal, read):
    table("id,category,passed", "1,x,1|1,y,0")
    [run] = read(config=choices(refusal())[0])
    assert [trial["scenario"] for trial in run.trials] == ["x/1", "y/1"]


def test_the_lines_keep_an_earlier_mapping_and_are_printed_once_for_a_series(refusal, read):
    for day in range(1, 6):
        write(f"data/runs/2026-03-0{day}.csv", "q,success,score\na,true,1\nb,true,0\n")
    mapping = '[[sources]]\nglob = "data/runs"\nfields = { scenario = "q" }\n'
    message = refusal(config=mapping)
    assert message.count("[[sources]]") == 1
    assert "The same goes for data/runs/2026-03-02.csv, data/runs/2026-03-03.csv and 2 more." in message
    assert letters(read(config=mapping + choices(message)[0])) == "pf pf pf pf pf"


@pytest.mark.parametrize("settings", ["", "records = 'tasks'\nfields = { outcome = 'good' }"])
def test_a_night_of_nothing_but_errors_is_an_outage(query, settings):
    write("data/runs/2026-03-01.json", {"tasks": [{"id": "a", "passed": True, "good": True}]})
    write("data/runs/2026-03-02.json", {"tasks": [{"id": "a", "error": "slow down"}]})
    found = query("select status from runs", config=f"[[sources]]\nglob = 'data'\n{settings}")
    assert found == [{"status": "pass"}, {"status": "error"}]


def test_a_list_of_errors_beside_the_results_is_no_outage(read):
    write("data/runs/2026-03-01/results.csv", "id,passed\na,1\nb,0\n")
    write("data/runs/2026-03-01/errors.csv", "id,error\nb,slow down\n")
    assert letters(read()) == "pf"
