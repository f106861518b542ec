"""Numbers as spreadsheets format them."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import partial

from evalcard.formats.table.cells import Column, Columns, Table, as_outcome
from evalcard.formats.table.names import MILLISECONDS, SECONDS, fold
from evalcard.support.errors import quoted

_WRITTEN = re.compile(
    r"(?P<sign>[-+−]?)(?P<before>[$€£¥]|US\$|USD|EUR|GBP)?\s*(?P<digits>[.,]?\d(?:[\d.,'’\s]*\d)?[.,]?)"
    r"(?P<exponent>[eE][-+]?\d{1,3})?\s*(?P<after>[%$€£¥]|US\$|[A-Za-z]+)?"
)
# Most numbers are of this form, which has one reading and needs no more thought.
_PLAIN = re.compile(r"0\.\d+|\d+(?:\.(?:\d\d?|\d{4,}))?")
_STOPWATCH = re.compile(r"(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")
_GAP = re.compile(r"['’\s]")
_FORMS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group} ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{mark}]\d*)?"
    )
    for mark, group in (".,", ",.")
}
_MILLISECONDS_IN = {"ms": 1, "s": 1000, "sec": 1000, "secs": 1000, "seconds": 1000, "min": 60_000}
_DOLLARS = dict.fromkeys(("$", "us$", "usd"), Decimal(1))
_PERCENT = {"%": Decimal("0.01")}
COSTS = ("cost_usd", "judge_cost_usd")
TOKENS = ("input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens")
_COUNTS = (*TOKENS, "trial", "passed", "scored", "failed", "errored", "skipped")
_LARGEST = 10**15
_NOT_A_NUMBER = "is not a number; correct it, or list the column under `ignore` in [[sources]]"

NUMERIC_FIELDS = ("score", "confidence", "latency_ms", "latency_s", *COSTS, *_COUNTS)


def is_number(cell: object) -> bool:
    if isinstance(cell, str):
        return bool((match := _WRITTEN.fullmatch(cell.strip())) and match["after"] in (None, "%"))
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def as_measure(cell: object) -> float | None:
    """A cell's approximate value, for classifying a column: a number under either decimal mark, or a flag as 1 or 0."""
    if not is_number(cell):
        return {"pass": 1, "fail": 0}.get(as_outcome(cell) or "")
    if not (isinstance(cell, str) and (match := _WRITTEN.fullmatch(cell.strip()))):
        return float(str(cell))
    value = float(min(_readings(match["digits"]).values(), default=0)) * 10.0 ** min(
        int((match["exponent"] or "e0")[1:]), 99
    )
    return value * (-1 if match["sign"] in ("-", "−") else 1) / (100 if match["after"] else 1)


def is_duration(cell: object) -> bool:
    """Whether a cell is a duration, and not a date, a time of day or a Unix time."""
    if isinstance(cell, int | float):
        return cell < 1e7
    match = _WRITTEN.fullmatch(str(cell).strip())
    return bool(match and any(value < 1e7 for value in _readings(match["digits"]).values()))


def latency_unit(name: str) -> int | None:
    """The milliseconds in one of the units that a column's name states."""
    return 1 if fold(name) in MILLISECONDS else 1000 if fold(name) in SECONDS else None


def read_numbers(table: Table, columns: Columns) -> dict[str, list[float | None]]:
    """Parse numeric columns. They are read together, because one can show which decimal mark another uses."""
    marks = {field: _marks(column.cells, field) for field, column in columns.items()}
    table.marks.update(*marks.values())
    numbers = {}
    for field, column in columns.items():
        known = marks[field] or table.marks or _by_separator(field, column, table.separator)
        numbers[field] = column.each(partial(_read, field, _unit(field, column), known))
    return numbers


def _unit(field: str, column: Column) -> Decimal:
    if field.startswith("latency"):
        return Decimal(latency_unit(column.name) or (1000 if field == "latency_s" else 1))
    is_percent = field in ("score", "confidence") and fold(column.name).endswith(("pct", "percent"))
    return _PERCENT["%"] if is_percent else Decimal(1)


def _readings(digits: str) -> dict[str, Decimal]:
    """What the digits mean under each decimal mark that they allow."""
    digits = _GAP.sub(" ", digits)
    readings = {}
    for mark, form in _FORMS.items():
        if form.fullmatch(digits):
            whole, _, fraction = digits.partition(mark)
            if (not fraction or fraction.isdecimal()) and (mark == "." or "," not in fraction):
                readings[mark] = Decimal(f"{re.sub('[., ]', '', whole) or 0}.{fraction}")
    return readings


def _possible(match: re.Match[str], field: str) -> dict[str, Decimal]:
    """The readings of a number that its field allows: a count is whole, and a confidence is at most 100%."""
    readings = _readings(match["digits"])
    if match["exponent"]:
        return {mark: value for mark, value in readings.items() if mark in match["digits"]} or readings
    if field in _COUNTS:
        return {mark: value for mark, value in readings.items() if value == int(value)} or readings
    if field == "confidence":
        return {mark: value for mark, value in readings.items() if value <= 100} or readings
    return readings


def _marks(cells: Iterable[object], field: str) -> set[str]:
    texts = {cell.strip() for cell in cells if isinstance(cell, str) and not cell.isdecimal()}
    plain = set(filter(_PLAIN.fullmatch, texts))
    readings = (_possible(match, field) for match in map(_WRITTEN.fullmatch, texts - plain) if match)
    return {mark for each in readings if len(each) == 1 for mark in each} | ({"."} if plain else set())


def _by_separator(field: str, column: Column, separator: str | None) -> set[str]:
    """Assume a decimal point in JSON and comma-separated files, unless the column's own cells cast doubt on it."""
    texts = [cell for cell in column.known if isinstance(cell, str)]
    has_comma = any("," in text for text in texts)
    if field in _COUNTS or (field == "latency_ms" and _unit(field, column) == 1):
        is_doubtful = not has_comma and separator is not None and any(map(str.isdecimal, texts))
    else:
        is_doubtful = has_comma
    return {"."} if separator in (",", None) and not is_doubtful else set()


def _read(field: str, unit: Decimal, marks: set[str], cell: object) -> float:
    is_graded = field == "score" or field.startswith("metrics.")
    if isinstance(cell, int | float) and (is_graded or not isinstance(cell, bool)):
        value = float(cell if unit == 1 else Decimal(repr(float(cell))) * unit)
    elif isinstance(cell, str) and unit == 1 and _PLAIN.fullmatch(cell):
        value = float(cell)
    elif isinstance(cell, str) and (match := _WRITTEN.fullmatch(cell.strip())):
        value = float(_written(match, field, unit, marks))
    elif field.startswith("latency") and (clock := _STOPWATCH.fullmatch(str(cell))):
        value = 1000 * (int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", ".")))
    elif is_graded and (outcome := as_outcome(cell)) in ("pass", "fail"):
        value = float(outcome == "pass")
    else:
        raise ValueError(f"{quoted(cell)} {_NOT_A_NUMBER}")
    if not math.isfinite(value) or abs(value) > _LARGEST or (value < 0 and not is_graded):
        raise ValueError(f"{quoted(cell)} is out of range; correct it or leave the cell blank")
    if field == "confidence" and value > 1:
        raise ValueError(
            f"{quoted(cell)} is not from 0 to 1; for percentages, put % in the cells or the header"
        )
    if field in _COUNTS and not value.is_integer():
        raise ValueError(f"{quoted(cell)} is not a whole number; correct it or leave the cell blank")
    return int(value) if field in _COUNTS else value


def _written(match: re.Match[str], field: str, unit: Decimal, marks: set[str]) -> Decimal:
    text, readings = match[0], _possible(match, field)
    values = set(readings.values())
    if len(values) > 1 and len(marks) == 1:
        values = {readings[mark] for mark in marks}
    if len(values) > 1:
        small, large = sorted(values)
        raise ValueError(f"{quoted(text)} could be {small} or {large}; write it as {small}0 or {large}")
    symbol = ((match["before"] or "") + (match["after"] or "")).lower()
    symbols = _symbols(field)
    if field in COSTS and symbol in ("€", "£", "¥", "eur", "gbp"):
        raise ValueError(
            f"{quoted(text)} is not in US dollars; convert it, or list the column under `ignore`"
        )
    if not values or (symbol and symbol not in symbols):
        raise ValueError(f"{quoted(text)} {_NOT_A_NUMBER}")
    value = values.pop().scaleb(int((match["exponent"] or "e0")[1:])) * symbols.get(symbol, unit)
    return -value if match["sign"] in ("-", "−") else value


def _symbols(field: str) -> dict[str, Decimal]:
    if field.startswith("latency"):
        return {symbol: Decimal(size) for symbol, size in _MILLISECONDS_IN.items()}
    if field.startswith("metrics."):
        return _PERCENT | _DOLLARS
    if field in COSTS:
        return _DOLLARS
    return {"score": _PERCENT, "confidence": _PERCENT}.get(field, {})
