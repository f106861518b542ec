"""A user's own SQL over the views."""

import re
from dataclasses import dataclass
from typing import Any

import duckdb

from evalcard.support.errors import EvalcardError
from evalcard.support.interrupts import interruptibly
from evalcard.warehouse.database import Warehouse, view_names

MOST_ROWS, MOST_SECONDS = 10_000, 10
"""The limits of a query on a team's own page."""


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[tuple[Any, ...]]


class QueryError(EvalcardError):
    @property
    def line(self) -> int:
        """The line of the query that failed, from 1."""
        found = re.search(r"(?m)^LINE (\d+):", str(self))
        return int(found[1]) if found else 1


def run_query(warehouse: Warehouse, sql: str) -> Answer:
    return interruptibly(warehouse.connection, lambda: _answer(warehouse, sql))


def confine(warehouse: Warehouse) -> None:
    """Stop all later queries from reading a file or an address. Add the views first."""
    warehouse.connection.execute("set enable_external_access = false")


def run_confined(warehouse: Warehouse, sql: str) -> Answer:
    """Run one SELECT, of limited size and time. It uses one thread, so its rows come in a fixed order."""
    connection = warehouse.connection.execute("set threads = 1")
    try:
        answer = interruptibly(connection, lambda: _answer(warehouse, sql, MOST_ROWS + 1), MOST_SECONDS)
    except TimeoutError:
        raise QueryError(f"the query took more than the limit of {MOST_SECONDS} seconds; narrow it") from None
    connection.execute("reset threads")
    if len(answer.rows) > MOST_ROWS:
        raise QueryError(
            f"the query gives more than the limit of {MOST_ROWS:,} rows; group them, or add a `limit`"
        )
    return answer


def _answer(warehouse: Warehouse, sql: str, limit: int | None = None) -> Answer:
    """Run the SQL and fetch its rows. With a `limit`, it must be one SELECT."""
    try:
        kinds = [statement.type for statement in warehouse.connection.extract_statements(sql)]
        if limit and kinds != [duckdb.StatementType.SELECT]:
            raise QueryError("the query must be one SELECT; a PIVOT is one if it lists its values with IN")
        if limit:
            # Only this way of asking says at which line a name is unknown.
            warehouse.connection.execute(f"describe {sql}").fetchall()
        relation = warehouse.connection.sql(sql)
        if relation is None:
            return Answer([], [])
        # Zoned times would need pytz; the session is in UTC, so dropping the zone loses nothing.
        columns = (
            f"#{place}::timestamp" if str(kind) == "TIMESTAMP WITH TIME ZONE" else f"#{place}"
            for place, kind in enumerate(relation.types, start=1)
        )
        plain = relation.project(", ".join(columns))
        return Answer(_distinct(relation.columns), (plain.limit(limit) if limit else plain).fetchall())
    except duckdb.InterruptException:
        raise
    except duckdb.Error as error:
        views = ", ".join(view_names())
        raise QueryError(f"the query failed: {error}\nThe views are {views}; try: describe runs") from None


def _distinct(names: list[str]) -> list[str]:
    """Number repeated column names, which would overwrite one another in a JSON object."""
    distinct: list[str] = []
    for name in names:
        spellings = (name, *(f"{name}_{number}" for number in range(2, len(names) + 2)))
        distinct.append(next(spelling for spelling in spellings if spelling not in distinct))
    return distinct
