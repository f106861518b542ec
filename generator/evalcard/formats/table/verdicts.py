"""Choose the column that says whether a row passed, and check it against the rest of the table.

A name such as `passed` or `correct` is a *plain* verdict. `success`, `status` or `result` may say no more than
that a call returned, or may be the answer itself, so such a column decides only if no other contradicts it.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from evalcard.formats.asking import AmbiguityError, Choice
from evalcard.formats.table.cells import (
    Column,
    Columns,
    Table,
    as_error,
    as_outcome,
    as_text,
    is_in_words,
    is_verdict_word,
)
from evalcard.formats.table.names import (
    ANSWERS,
    EXPECTED,
    FAILURE_FLAGS,
    NAMES,
    PASSES,
    SIZES,
    VAGUE_OUTCOMES,
    VERDICTS,
    better,
    fold,
    is_numeric_setting,
)
from evalcard.formats.table.numbers import as_measure, is_number

_CALL_RETURNED = ("ok", "success", "succeeded", "completed", "complete", "done", "finished")
_SAYS_RIGHT = {"pass", "passed", "correct"}
_INITIALS = {"t": "pass", "p": "pass", "f": "fail"}
_OPPOSITE = {"pass": "fail", "fail": "pass"}


def as_verdicts(column: Column) -> Column:
    """Read T and F, or P and F, as outcomes if the column holds nothing else. Otherwise F may be an answer."""
    seen = {as_text(cell).lower() for cell in column.known}
    if not (seen <= {"t", "f"} or seen <= {"p", "f"}):
        return column
    return replace(column, cells=[_INITIALS.get(text.lower()) for text in column.texts()])


def inverted(column: Column) -> Column:
    """Swap passes and failures, for a column such as `failed` in which true is a failure.

    A word such as "failed" or "correct" keeps its own meaning.
    """
    cells = [
        cell if is_verdict_word(cell) else _OPPOSITE.get(as_outcome(cell) or "", cell)
        for cell in column.cells
    ]
    return replace(column, cells=cells)


def choose_verdict(table: Table, columns: Columns) -> None:
    """Choose the `outcome` column, preferring one that is clearly a verdict to the first with a fitting name."""
    outcome = columns.get("outcome")
    if not (outcome and _is_plain(outcome) and not _expected_of(outcome, table)) and (
        plain := next(filter(_is_plain, _verdict_columns(table)), None)
    ):
        outcome = columns["outcome"] = plain
    if outcome is None:
        if table.is_keyed and columns.keys().isdisjoint({"score", "passed"}) and "value" in table.names:
            value = table.column("value")
            columns["score" if all(map(is_number, value.known)) else "outcome"] = value
        return
    name, known = fold(outcome.name), outcome.known
    if name in VAGUE_OUTCOMES and all(map(is_number, known)) and not all(map(as_outcome, known)):
        columns.setdefault("score", columns.pop("outcome"))
    elif name == "status" and "score" in columns:
        cells = [None if as_text(cell).lower() in _CALL_RETURNED else cell for cell in outcome.cells]
        columns["outcome"] = replace(outcome, cells=cells)
    elif name != "status" and (status := table.named(["status"])):
        # A script writes passed = false for a call that failed, and says so only under `status`.
        cells = [
            "error" if as_outcome(said) == "error" and as_outcome(cell) != "pass" else cell
            for cell, said in zip(outcome.cells, status[0].cells, strict=True)
        ]
        columns["outcome"] = replace(outcome, cells=cells)


def check_verdict(table: Table, columns: Columns, comparison: Callable[[], Choice]) -> None:
    """Refuse a table in which something contradicts a pass. `comparison` holds an answer against the expected one."""
    outcome = columns["outcome"]
    passes = [row for row, cell in enumerate(outcome.cells) if as_outcome(cell) == "pass"]
    as_it_is = {f"{outcome.name!r} is the verdict": _mapping(outcome)}
    if expected := _expected_of(outcome, table):
        raise AmbiguityError(
            f"column {outcome.name!r} could be a verdict, or an answer to compare with {expected.name!r}",
            {"it is the answer": comparison()} | as_it_is,
        )
    for other in _rival_verdicts(table, outcome):
        if against := [row for row in passes if as_outcome(other.cells[row]) == "fail"]:
            raise AmbiguityError(
                f"{table.places[against[0]]}: {outcome.name!r} passes it, but {other.name!r} does not",
                {f"{other.name!r} is the verdict": _mapping(other)} | as_it_is,
            )
    for score in () if _is_plain(outcome) else _scores(table, columns):
        if low := _low_among(passes, score, columns):
            raise AmbiguityError(
                f"{table.places[low[0]]}: {outcome.name!r} passes it, but its {score.name!r} is "
                f"{as_text(score.cells[low[0]])}, so {outcome.name!r} may only say that the call returned",
                {f"{score.name!r} decides": {"fields": {"score": score.name}}} | as_it_is,
            )


def _mapping(column: Column) -> Choice:
    return {"fields": {"failed" if fold(column.name) in FAILURE_FLAGS else "outcome": column.name}}


def _is_plain(column: Column) -> bool:
    """Whether the column's name or values show that it judges the answer."""
    says_right = any(as_text(cell).lower() in _SAYS_RIGHT for cell in column.known)
    return says_right or fold(column.name) in (*VERDICTS, *FAILURE_FLAGS, "grade")


def _expected_of(column: Column, table: Table) -> Column | None:
    """The expected answers, if they are in the same words as this column, which may then be the answer."""
    for expected in table.named(EXPECTED) if fold(column.name) in ANSWERS else ():
        outcomes = set(map(as_outcome, expected.known))
        if "fail" in outcomes and None not in outcomes and is_in_words(expected) == is_in_words(column):
            return expected
    return None


def _verdict_columns(table: Table) -> Iterator[Column]:
    """The columns that are named like a verdict and hold one. Numbers are a score under `grade`, and may be counts."""
    has_counts = bool(table.named(SIZES)) or any(
        all(map(is_number, each.known)) for each in table.named(PASSES)
    )
    for column in table.named((*NAMES["outcome"], "grade", *FAILURE_FLAGS)):
        name, said = fold(column.name), [as_outcome(cell) for cell in column.known]
        if any(map(is_number, column.known)):
            is_fit = all(said) and name != "grade" and not (has_counts and name in FAILURE_FLAGS)
        else:
            is_fit = 2 * sum(map(bool, said)) > len(said) or is_in_words(column)
        if is_fit and not _expected_of(column, table):
            yield inverted(column) if name in FAILURE_FLAGS else column


def _rival_verdicts(table: Table, outcome: Column) -> Iterator[Column]:
    """The columns that could contradict the outcome: other verdicts or, if it is vague, any column of passes and fails."""
    if _is_plain(outcome):
        yield from (each for each in _verdict_columns(table) if _is_plain(each) or is_in_words(each))
    else:
        yield from _verdict_columns(table)
        others = (table.column(name) for name in table.leaves if fold(name) not in EXPECTED)
        for each in others:
            is_verdict = is_in_words(each) or fold(each.name.rpartition(".")[2]) in VERDICTS
            if is_verdict and all(map(as_outcome, each.known)):
                yield each


def _scores(table: Table, columns: Columns) -> list[Column]:
    """The score, else the columns that are named like one. Beside a `status`, any share or flag may be one."""
    if "score" in columns:
        return [columns["score"]]
    is_status, taken = (
        fold(columns["outcome"].name).endswith("status"),
        {each.name for field, each in columns.items() if "." not in field},
    )
    names = (name for name in table.leaves if name not in taken and not is_numeric_setting(name))
    return [
        column
        for column in map(table.column, names)
        if better(column.name) == "higher"
        or (is_status and not better(column.name) and _are_shares(column.known))
    ]


def _are_shares(cells: Collection[object]) -> bool:
    return all((value := as_measure(cell)) is not None and 0 <= value <= 1 for cell in cells)


def _low_among(passes: list[int], score: Column, columns: Columns) -> list[int]:
    """The passes that scored under half of the best.

    If the outcome also fails some positive scores, only those that scored 0.
    """
    values = {row: value for row, cell in enumerate(score.cells) if (value := as_measure(cell)) is not None}
    outcomes, errors = columns["outcome"].cells, columns.get("error")
    has_own_bar = any(
        value > 0 and as_outcome(outcomes[row]) == "fail" and not (errors and as_error(errors.cells[row]))
        for row, value in values.items()
    )
    if has_own_bar:
        return [row for row in passes if values.get(row) == 0 and "score" in columns]
    half = max([1, *values.values()]) / 2
    return [row for row in passes if values.get(row, half) < half]
