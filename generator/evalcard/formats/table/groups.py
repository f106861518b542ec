"""JSON that holds its scenarios under each model or category, as one list of rows."""

import re
from typing import Any

from evalcard.formats.source import Record
from evalcard.formats.table.names import NAMES, first_named, fold

_FIELDS = {"models": "model", "bymodel": "model", "categories": "category", "bycategory": "category"}
_MODEL = re.compile(
    r"(?i)(?<![a-z])(?:gpt|claude|gemini|gemma|llama|mi[sx]tral|qwen|deepseek|grok|o\d)(?![a-z])"
)


def ungrouped(document: Record) -> Record | None:
    """Flatten rows that are grouped by model or category, or return None.

    Keys could also be dates or metrics, so the key above them, or each one's own name, must show what they are.
    """
    holders = {key: value for key, value in document.items() if isinstance(value, list | dict)}
    around = {key: value for key, value in document.items() if key not in holders}
    field, groups = None, holders
    if len(holders) == 1 and isinstance(inner := next(iter(holders.values())), dict):
        field, groups = _FIELDS.get(fold(next(iter(holders)))), inner
    if not (field := field or ("model" if all(map(_MODEL.search, groups)) else None)):
        return None
    rows = {name: _rows(group) for name, group in groups.items() if group}
    if not rows or not all(rows.values()):
        return None
    # Each category may number its own scenarios from 1, and those are not trials of one scenario.
    names = [{str(row[first_named(row, NAMES["scenario"]) or ""]) for row in own} for own in rows.values()]
    if field == "category" and sum(map(len, names)) > len(set().union(*names)):
        return None
    return around | {"results": [{field: name} | row for name, own in rows.items() for row in own]}


def _rows(group: Any) -> list[Record]:
    if isinstance(group, dict) and all(isinstance(row, dict) for row in group.values()):
        return [row | {"scenario": name} for name, row in group.items()]
    is_listed = isinstance(group, list) and all(isinstance(row, dict) for row in group)
    return group if is_listed and all(first_named(row, NAMES["scenario"]) for row in group) else []
