"""A user's own SQL over the views."""

from dataclasses import dataclass
from typing import Any

import duckdb

from evalcard.support.errors import EvalcardError
from evalcard.support.interrupts import interruptibly
from evalcard.warehouse.database import Warehouse


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[tuple[Any, ...]]


def run_query(warehouse: Warehouse, sql: str) -> Answer:
    return interruptibly(warehouse.connection, lambda: _answer(warehouse, sql))


def _answer(warehouse: Warehouse, sql: str) -> Answer:
    try:
        relation = warehouse.connection.sql(sql)
        if relation is None:
            return Answer([], [])
        # Zoned times would need pytz; the session is in UTC, so dropping the zone loses nothing.
        columns = (
            f"#{place}::timestamp" if str(kind) == "TIMESTAMP WITH TIME ZONE" else f"#{place}"
            for place, kind in enumerate(relation.types, start=1)
        )
        return Answer(_distinct(relation.columns), relation.project(", ".join(columns)).fetchall())
    except duckdb.Error as error:
        views = ", ".join(name for (name,) in warehouse.rows("view_names"))
        raise EvalcardError(f"the query failed: {error}\nThe views are {views}; try: describe runs") from None


def _distinct(names: list[str]) -> list[str]:
    """Repeated column names would overwrite one another in a JSON object."""
    distinct: list[str] = []
    for name in names:
        spellings = (name, *(f"{name}_{number}" for number in range(2, len(names) + 2)))
        distinct.append(next(spelling for spelling in spellings if spelling not in distinct))
    return distinct
