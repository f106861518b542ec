"""Rows of one scenario are repeated trials, unless another column shows them to be different things."""

from collections import Counter
from collections.abc import Callable, Sequence

from evalcard.formats.asking import AmbiguityError, Choice
from evalcard.formats.table.cells import Column, Columns, as_text, is_uuid
from evalcard.formats.table.names import NAMES, fold


def check_repeats(
    columns: Columns, unread: Sequence[Column], run: list[int], draft: Callable[[str], Choice]
) -> None:
    """Refuse rows of one scenario that another column shows to be different things, which would read as flaky.

    `run` holds the positions of one run's rows.
    """
    scenario = columns["scenario"]
    names = [as_text(scenario.cells[row]) for row in run]
    if "trial" in columns or len(set(names)) == len(names):
        return
    labels = [
        column for field, column in columns.items() if field.startswith("labels.") and field != "labels.path"
    ]
    for column in (*labels, *unread):
        values = [as_text(column.cells[row]) for row in run]
        pairs = Counter(pair for pair in zip(names, values, strict=True) if pair[1])
        if len(pairs) <= len({name for name, _ in pairs}):
            continue
        if column in labels:
            other = {f"each {column.name!r} has scenarios of its own": draft(column.name)}
        elif _names_scenarios(column, scenario, values):
            other = {f"{column.name!r} names the scenarios": {"fields": {"scenario": column.name}}}
        elif _names_candidates(column, pairs):
            other = {f"{column.name!r} names candidates": {"fields": {"candidate": column.name}}}
        else:
            continue
        raise AmbiguityError(
            f"rows with the same {scenario.name!r} differ in {column.name!r}, so they may not be repeated trials",
            other | {"they are repeated trials": {"repeats": "trials"}},
        )


def _names_scenarios(column: Column, scenario: Column, values: list[str]) -> bool:
    """Whether `column` could be the real scenario name. Beside a plain `scenario`, an `id` is only the row's."""
    is_plain = fold(scenario.name).startswith(("scenario", "case", "testcase", "testid"))
    return fold(column.name) in NAMES["scenario"] and not is_plain and not is_uuid(values[0])


def _names_candidates(column: Column, pairs: Counter[tuple[str, str]]) -> bool:
    """Whether nearly every scenario meets each of the column's values once. Whole numbers are repeats or seeds."""
    scenarios, values = (set(side) for side in zip(*pairs, strict=True))
    is_name = fold(column.name) not in (*NAMES["outcome"], *NAMES["scenario"]) and not all(
        map(str.isdecimal, values)
    )
    usual = Counter(pairs.values()).most_common(1)[0][1]
    return is_name and len(scenarios) > 1 and usual > 0.9 * len(scenarios) * len(values)
