"""Query results as JSON and CSV."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from json import dumps
from typing import TextIO

from evalcard.support.times import format_time

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def json_value(value: object) -> object:
    """A DuckDB value as strict JSON can hold it."""
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, datetime):
        return format_time(value)
    if isinstance(value, list | tuple):
        return [json_value(item) for item in value]
    if isinstance(value, dict):
        return {str(key): json_value(item) for key, item in value.items()}
    return value if value is None or isinstance(value, str | int) else str(value)


def cell_text(value: object) -> str:
    plain = json_value(value)
    return "" if plain is None else plain if isinstance(plain, str) else dumps(plain, ensure_ascii=False)


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(stream)
    writer.writerow(map(_inert, columns))
    writer.writerows(map(_inert, row) for row in rows)


def _inert(value: object) -> str:
    """Format a cell, with a leading apostrophe where a spreadsheet would run it as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else cell_text(value)
