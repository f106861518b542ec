"""Build the DuckDB database."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from pydantic_core import to_json

from evalcard.ingest.spool import SpooledRun
from evalcard.model.config import Config
from evalcard.warehouse.staging import fields_of, in_order, row_files, rule_rows, run_rows

_SQL = files("evalcard.warehouse") / "sql"
_LEAST_BUFFER = 2**24
# More bytes of rows than this go into a temporary file, where DuckDB compresses them.
_MOST_IN_MEMORY = 2**27
_LOADING_BYTES = 500_000_000
# In the order they depend on one another.
_RULES = (
    "staged_runs",
    "results",
    "scenario_runs",
    "run_figures",
    "flips",
    "runs",
    "metrics",
    "places",
    "judge_costs",
    "filed_reviews",
)


@dataclass(frozen=True)
class Warehouse:
    """Runs the files of sql/ by name. Even a query that finds nothing takes milliseconds to plan, so two comments help:

    `-- Needs: a b` skips a query unless the results hold one of these fields.
    `-- Views: a b` creates the public views that a file reads.
    """

    connection: duckdb.DuckDBPyConnection
    config: Config
    scratch: Path
    fields: set[str]
    """The keys that some run, trial or tally has."""
    views: set[str] = field(default_factory=set)

    def rows(self, query: str, **parameters: object) -> list[tuple[Any, ...]]:
        """Run the query of this name in sql/queries, and return its rows."""
        needs = _declared(f"queries/{query}", "Needs")
        if needs and self.fields.isdisjoint(needs):
            return []
        return self._run(f"queries/{query}", parameters).fetchall()

    def records(self, query: str, **parameters: object) -> list[dict[str, Any]]:
        rows = self.rows(query, **parameters)
        # Interned names match keyword arguments many times faster.
        names = [sys.intern(column[0]) for column in self.connection.description] if rows else []
        return [dict(zip(names, row, strict=True)) for row in rows]

    def columns(self, query: str) -> dict[str, Any]:
        """Run a query and return NumPy arrays, for answers too long to make a tuple of each row."""
        return self._run(f"queries/{query}").fetchnumpy()

    def add_view(self, name: str, rows: Iterable[object] | None = None) -> None:
        """Create a public view, once. `rows` are any that Python computed for it, with the columns in sql/computed."""
        if name not in self.views:
            if rows is not None:
                self._run(f"computed/{name}", {"file": _write(self.scratch / f"{name}.json", rows)})
            self._run(f"views/{name}")
            self.views.add(name)

    def add_reviews(self, rows: Iterable[object]) -> None:
        self._run("staging/reviews", {"file": _write(self.scratch / "reviews.json", rows)})
        self.fields.add("review")

    def _run(self, name: str, parameters: dict[str, object] | None = None) -> duckdb.DuckDBPyConnection:
        for view in _declared(name, "Views"):
            self.add_view(view)
        return self.connection.execute(_sql(name), parameters)


@contextmanager
def open_warehouse(runs: Sequence[SpooledRun], config: Config, scratch: Path) -> Iterator[Warehouse]:
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "temp_directory": str(scratch / "spill"),
    }
    with (
        TemporaryDirectory(dir=scratch) as folder,
        duckdb.connect(
            f"{folder}/warehouse.db" if _is_large(runs) else ":memory:", config=settings
        ) as connection,
    ):
        connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false; create schema internal")
        connection.execute(_sql("rules/macros"))
        _stage(connection, in_order(runs), config, scratch)
        for relation in _RULES:
            connection.execute(_sql(f"rules/{relation}"))
        yield Warehouse(connection, config, scratch, fields_of(runs))


def _stage(
    connection: duckdb.DuckDBPyConnection, runs: Sequence[SpooledRun], config: Config, scratch: Path
) -> None:
    connection.execute(_sql("staging/runs"), {"file": _write(scratch / "runs.json", run_rows(runs, config))})
    # The empty file keeps the list from being empty.
    (scratch / "none.jsonl").touch()
    spooled = [str(file) for file in row_files(runs) or [scratch / "none.jsonl"]]
    # DuckDB refuses a row longer than it was told to expect; no row is longer than its run.
    longest = max([_LEAST_BUFFER, *(run.rows.size for run in runs)])
    # Keeping the files' order nearly doubles the time, and every query sorts for itself.
    connection.execute("set preserve_insertion_order = false")
    if _is_large(runs):
        # DuckDB would hold every row uncompressed until the last is read. Under a limit it spills them to disk.
        connection.execute(f"set threads = 2; set memory_limit = '{_LOADING_BYTES + 8 * longest}B'")
    connection.execute(_sql("staging/rows"), {"files": spooled, "longest": longest})
    connection.execute("reset preserve_insertion_order; reset threads; reset memory_limit")
    connection.execute(
        _sql("staging/rules"), {"file": _write(scratch / "rules.json", rule_rows(runs, config))}
    )


def _is_large(runs: Sequence[SpooledRun]) -> bool:
    return sum(run.rows.size for run in runs) > _MOST_IN_MEMORY


def _write(path: Path, rows: Iterable[object]) -> str:
    path.write_bytes(to_json(list(rows)))
    return str(path)


def view_names() -> list[str]:
    return sorted(each.name.removesuffix(".sql") for each in (_SQL / "views").iterdir())


@cache
def _sql(name: str) -> str:
    return (_SQL / f"{name}.sql").read_text(encoding="utf-8")


@cache
def _declared(name: str, key: str) -> list[str]:
    return " ".join(re.findall(rf"(?m)^-- {key}: (.*)", _sql(name))).split()
