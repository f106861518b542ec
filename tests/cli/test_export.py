import csv
from pathlib import Path

import duckdb
import pytest

from evalcard.health.project import assess
from evalcard.health.views import VIEWS, add_views
from evalcard.ingest.collect import Inputs
from evalcard.model.config import Config
from evalcard.warehouse.loading import load
from tests.support import fake_key, run, scenarios, trials, write


def rows(name):
    with Path("export", name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_parquet_read_back_equals_the_views(evalcard, given):
    rich = scenarios(
        "ppf fe", input_tokens=10**9 + 1, confidence=0.9, metrics={"judge": 0.5}, labels={"a": "b"}
    )
    given(
        run(rich, params={"judge": "j-1"}),
        run(scenarios("f p", notes=["é"], gated=False), night=2),
        run(night=3, totals={"passed": 1, "scored": 2}),
        *(
            run(scenarios("p p", review="pass", latency_ms=5), night=night, suite="week")
            for night in range(1, 8)
        ),
    )
    result = evalcard("export")
    assert result.stdout.split() == [f"export/{view}.{kind}" for view in VIEWS for kind in ("parquet", "csv")]
    with load(Inputs(config=Config())) as warehouse:
        add_views(warehouse, assess(warehouse))
        for view in VIEWS:
            expected = warehouse.connection.view(view).fetchall()
            assert expected
            assert duckdb.read_parquet(f"export/{view}.parquet").fetchall() == expected
            assert len(rows(f"{view}.csv")) == len(expected)
    assert duckdb.sql("select typeof(input_tokens) from 'export/runs.parquet' limit 1").fetchall() == [
        ("BIGINT",)
    ]


def test_csv_text_cannot_be_a_formula_and_numbers_stay_numbers(evalcard, given):
    names = ["+1", "-1", "=1+1", "@SUM(A1)"]
    given(run(*(trials(name, "f", score=-0.5) for name in names)))
    assert evalcard("export", "--format", "csv").status == 0
    assert [(row["scenario"], row["score"]) for row in rows("trials.csv")] == [
        (f"'{name}", "-0.5") for name in names
    ]
    assert rows("runs.csv")[0]["run_at"] == "2026-03-01T02:00:00Z"
    assert not list(Path("export").glob("*.parquet"))


@pytest.mark.parametrize(
    ("publish", "shown"), [("numbers", []), ("notes", ["NOTE"]), ("text", ["NOTE", "ANSWER"])]
)
def test_only_what_may_be_published_is_exported(evalcard, given, publish, shown):
    given(run(scenarios("f", notes=["NOTE"], output=f"ANSWER {fake_key()}")), config=f'publish = "{publish}"')
    assert evalcard("export").status == 0
    tables = "".join(path.read_text(encoding="utf-8") for path in Path("export").glob("*.csv"))
    parquet = str([duckdb.sql(f"from 'export/{view}.parquet'").fetchall() for view in VIEWS])
    for text in (tables, parquet):
        assert [word for word in ("NOTE", "ANSWER", fake_key()) if word in text] == shown


def test_an_export_replaces_its_own_files_and_is_never_read_as_results(evalcard, given):
    given(run())
    assert evalcard("export", ".").status == 0
    given(run(night=2))
    assert evalcard("export", ".").status == 0
    assert len(rows("runs.csv")) == 2


def test_a_file_of_someone_elses_is_not_replaced(evalcard, given):
    given(run())
    mine = write("export/runs.csv", "mine")
    result = evalcard("export")
    assert (result.status, mine.read_text()) == (1, "mine")
    assert "choose another --out" in result.stderr


@pytest.mark.parametrize("out", ["data/runs", "data/runs/demo"])
def test_a_folder_of_results_is_refused(evalcard, out):
    write("data/runs/demo/a.json", run())
    result = evalcard("export", "--out", out)
    assert result.status == 1
    assert "a folder of its own" in result.stderr


def test_no_results_is_an_error(evalcard):
    Path("data/runs").mkdir(parents=True)
    assert evalcard("export").status == 1
    assert not Path("export").exists()
