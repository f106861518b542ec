"""Run one SELECT over some files, and hand back its rows a run at a time."""

import glob
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from functools import cache
from importlib.resources import files as package_files
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from pydantic_core import from_json

from evalcard.formats import limits
from evalcard.formats.source import Record
from evalcard.support.errors import FormatError
from evalcard.support.interrupts import interruptibly

_BATCH = 10_000
_NO_EXTRAS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    # One thread adds up floats in one order, so that the same files always give the same figures.
    "threads": 1,
}


class Query:
    """A query with its one parameter bound. A fault in it, or in the files, is a FormatError."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, sql: str, given: Record, folder: Path) -> None:
        """Check and bind the query. Paths in `given` are relative to `folder`."""
        self._connection, self._folder = connection, folder
        with self._running():
            statements = connection.extract_statements(sql)
            if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
                raise FormatError("it must be one SELECT")
            bound = given if statements[0].named_parameters else None
            self._relation = connection.sql(sql, params=bound)
        self.columns = [name.lower() for name in self._relation.columns]

    def groups(self, keys: Sequence[str]) -> Iterator[list[Record]]:
        """Yield the rows in groups that agree on these SQL expressions, in the query's order and without nulls."""
        key = f"to_json(({', '.join(keys)}, 0))"
        with self._running():
            result = self._connection.execute(
                f"select {key} as key, to_json(answer) from answer order by key, rowid"
            )
        batches = iter(lambda: result.fetchmany(_BATCH), [])
        for _, group in groupby(chain.from_iterable(batches), key=itemgetter(0)):
            rows = (from_json(text) for _, text in group)
            yield [{name.lower(): value for name, value in row.items() if value is not None} for row in rows]

    def run(self) -> None:
        """Run the query into a table inside DuckDB, which spills to disk if it is large."""
        with self._running():
            self._connection.execute("drop table if exists answer")
            bounded = self._relation.limit(limits.MOST_QUERY_ROWS + 1)
            interruptibly(self._connection, lambda: bounded.create("answer"))
        if self._connection.execute("select count(*) from answer").fetchall()[0][0] > limits.MOST_QUERY_ROWS:
            raise FormatError(f"it gives more than the limit of {limits.MOST_QUERY_ROWS:,} rows; narrow it")

    def distinct(self, expression: str) -> set[str]:
        rows = self._connection.execute(f"select distinct ({expression})::varchar from answer").fetchall()
        return {value for (value,) in rows}

    @contextmanager
    def _running(self) -> Iterator[None]:
        # Relative paths keep this machine's folders, and any date in them, out of `filename`.
        with chdir(self._folder):
            try:
                yield
            except duckdb.PermissionException:
                raise FormatError(
                    "it may read only its own files; write read_json($files) or the like"
                ) from None
            except duckdb.Error as error:
                raise FormatError(" ".join(str(error).partition("\n\nLINE ")[0].split())) from None


@contextmanager
def users_query(sql: str, files: Sequence[Path], folder: Path) -> Iterator[Query]:
    """Open a source's `sql` in a database that can read only those files, and can write nothing."""
    names = [Path(os.path.relpath(file, folder)).as_posix() for file in files]
    with (
        TemporaryDirectory(prefix="evalcard-") as spill,
        duckdb.connect(config=_NO_EXTRAS | {"temp_directory": spill}) as connection,
    ):
        with chdir(folder):
            connection.execute("set allowed_paths = $1", [sorted({*names, *map(glob.escape, names)})])
        _prepare(connection).execute("set enable_external_access = false; set lock_configuration = true")
        yield Query(connection, sql, {"files": list(map(glob.escape, names))}, folder)


def shipped_query(name: str, records: list[Record]) -> Query:
    """Open one of evalcard's own queries over records that are already parsed."""
    return Query(
        _shared(os.getpid()), _shipped(name), {"records": json.dumps(records, sort_keys=True)}, Path()
    )


@cache
def _shared(_process: int) -> duckdb.DuckDBPyConnection:
    """This process's database for shipped queries. It is reused, since opening one takes longer than reading a file."""
    return _prepare(duckdb.connect(config=_NO_EXTRAS | {"temp_directory": ""})).execute(_shipped("macros"))


def _shipped(name: str) -> str:
    return (package_files(__package__) / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def _prepare(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    return connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
