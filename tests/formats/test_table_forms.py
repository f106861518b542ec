"""Tables as people and spreadsheets save them."""

import pytest

from evalcard.support.times import format_time
from tests.support import write

CSV = "data/runs/2026-03-01.csv"
PLAIN = "id,ok,score\n007,true,0.5\nb,false,0.25\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\r\n", 1),
        PLAIN.replace(",", "|"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("007,", '"007"  , '),
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace("\n", "," * 40 + "\n"),
        PLAIN.replace("007", '"=""007"""'),
        "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
        "Results, March, final\n\n" + PLAIN.replace(",", ";").replace(".", ",") + ";;\n",
        "Model,m\n" + PLAIN,
        PLAIN.replace("\nb", "\n\n,,\nID,OK,Score\nb"),
        PLAIN + "Total,1,0.75\n",
        PLAIN + "Average,50%,0.375\n",
        PLAIN + "\nExported by Kim,,\n",
        "id,score,ok\n007,50%,true\nb,25 %,false\n",
        'id,ok,score,x\n007,true,0.5,"one\ntwo, ""3"""\nb,false,0.25\n',
        pytest.param(f"id,ok,score,x\n007,true,0.5,{'x' * 3_000_000}\nb,false,0.25,\n", id="long cell"),
    ],
)
def test_layouts_give_the_same_trials(read, text):
    write(CSV, text)
    found = [(trial["scenario"], trial["outcome"], trial["score"]) for trial in read()[0].trials]
    assert found == [("007", "pass", 0.5), ("b", "fail", 0.25)]


def test_names_that_look_like_totals_or_blanks_stay_scenarios(read):
    write(CSV, "id,ok\nsum,1\nNA,0\n#3,1\naverage,pass\n")
    assert [trial["scenario"] for trial in read()[0].trials] == ["sum", "NA", "#3", "average"]


def column(name, *cells):
    return "\n".join([f"id;passed;{name}", *(f"s{index};1;{cell}" for index, cell in enumerate(cells))])


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("latency_ms", ["1.234", "0,5"], [1234, 0.5]),
        ("latency_ms", ["1.234", "0.5"], [1.234, 0.5]),
        ("latency_ms", ["1,234.5", "1\u202f234,5", "1'234", "1.2E+3"], [1234.5, 1234.5, 1234, 1200]),
        ("latency_ms", ["N/A", "-", "2 s", "0:01:02"], [None, None, 2000, 62_000]),
        ("input_tokens", ["1.234", "12.000", "1.234.567"], [1234, 12_000, 1_234_567]),
        ("input_tokens", ["1,23,456", "800.0"], [123_456, 800]),
        ("confidence", ["1,000", "90%"], [1, 0.9]),
        ("cost_usd", ["$0.012", "1.50 USD"], [0.012, 1.5]),
        ("score", ["−0,5", ",5"], [-0.5, 0.5]),
    ],
)
def test_numbers(read, name, cells, values):
    write(CSV, column(name, *cells))
    assert [trial.get(name) for trial in read()[0].trials] == values


def test_another_column_can_show_the_decimal_mark(read):
    write(CSV, "id;ok;confidence;latency_ms\na;1;0,9;1.234\n")
    assert read()[0].trials[0]["latency_ms"] == 1234


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["01/02/2026", "13/02/2026"], "2026-02-01T00:00:00Z"),
        (["1/2/26 2:00 PM", "2/13/26 2:00 PM"], "2026-01-02T14:00:00Z"),
        (["01.02.2026 02:00"], "2026-02-01T02:00:00Z"),
        (["1 Feb 2026"], "2026-02-01T00:00:00Z"),
        (["46054,5"], "2026-02-01T12:00:00Z"),
        (["1769904000"], "2026-02-01T00:00:00Z"),
    ],
)
def test_dates(read, cells, first):
    write(CSV, "\n".join(["id;passed;date", *(f"a;1;{cell}" for cell in cells)]))
    assert format_time(read()[0].at) == first


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (column("latency_ms", "1.234"), "line 2, column 'latency_ms': '1.234' could be 1.234 or 1234"),
        (column("date", "01/02/2026"), "line 2, column 'date': '01/02/2026' could be day-first"),
        (column("date", "13/02/2026", "02/13/2026"), "mixes day-first and month-first"),
        (column("cost", "0,50 €"), "not in US dollars"),
        (column("confidence", "85"), "not from 0 to 1"),
        (column("score", "#DIV/0!"), "not a number"),
        (column("model", "x", "", "y"), "line 3, column 'model': it is blank"),
        ('id,ok,x\n\na,1,"p\nq"\nb,maybe,\n', "line 5, column 'ok': 'maybe' is not an outcome"),
        ("id,ok\na,1\n,0\n", "line 3, column 'id': no scenario"),
        ("id,ok,score\na,1,0,9\n", "line 2 has 4 cells but the header has 3"),
        ("id,ok\na,1\nb\n", "line 3 has 1 of the header's 2 cells"),
        ('id,ok\na,1\n"b,0\nc,0\n', "line 3: a quoted cell is not closed"),
        ('id,ok,x\na,1,"cut\nb,0,\n', "line 2: a quoted cell is not closed"),
        ("id,ok,ok\na,1,0\n", "several columns are named 'ok'"),
        ("id,ok\na,1\nok,id\n0,b\n", "line 3: the columns change order"),
        ("id,ok\n", "no rows"),
        ("", "empty"),
    ],
)
def test_refusals_name_the_place_and_cause(refusal, text, message):
    write(CSV, text)
    assert message in refusal()


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("id,ok\na,1\nb,\n", "line 3: no outcome or score"),
        (PLAIN + "Total,1,0.75\n", "line 4: left out as totals"),
        ("id,ok,latency\na,1,12\n", "'latency' has no unit"),
        ('id,ok,x\na,1,"p\nb,0,q"\n', "line 2: a quoted cell seems to hold whole rows"),
    ],
)
def test_nothing_is_left_out_silently(evalcard, text, warning):
    write(CSV, text)
    result = evalcard("validate")
    assert (result.status, warning in result.stderr) == (0, True)


@pytest.mark.parametrize(
    ("text", "options", "answer"),
    [
        ('id,ok,x\na,true,"a \\"b\\", c"\nb,false,\n', "escape = '\\'", 'a "b", c'),
        ('id\tok\tx\na\ttrue\t"a" b\nb\tfalse\t\n', "quote = ''", '"a" b'),
    ],
)
def test_another_way_of_quoting_is_refused_and_a_query_reads_it(read, refusal, text, options, answer):
    write(CSV, text)
    assert "read it with a `sql` source" in refusal()
    sql = f"select coalesce(x, id) as scenario, ok as outcome from read_csv($files, {options})"
    write("evalcard.toml", f"[[sources]]\nglob = '**/*.csv'\nsql = '''{sql}'''")
    assert {each["scenario"]: each["outcome"] for each in read()[0].trials} == {answer: "pass", "b": "fail"}


def test_another_encoding_is_refused_by_its_line(refusal):
    write(CSV, "id,ok\na,1\ncafé,0\n".encode("cp1252"))
    assert "not UTF-8 text at line 3" in refusal()


@pytest.mark.parametrize(
    "text",
    [
        '{"id": "a", "ok": true} \r\n\r\n {"id": "b", "ok": false}',
        '[{"id": "a", "ok": true}\n,{"id": "b", "ok": false}]',
        '[\n{"id": "a", "ok": true},\n{"id": "b", "ok": false}\n]',
    ],
)
@pytest.mark.parametrize("suffix", ["json", "jsonl"])
def test_json_lines_are_told_from_a_document_by_content(read, text, suffix):
    write(f"data/runs/2026-03-01.{suffix}", text)
    assert [trial["outcome"] for trial in read()[0].trials] == ["pass", "fail"]
