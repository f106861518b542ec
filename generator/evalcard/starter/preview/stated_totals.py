"""Compare what was read from a file with the totals that the file itself states."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from evalcard.formats.reading import Reading, Stated
from evalcard.formats.source import Source
from evalcard.formats.table.names import PASSES, RATES, SIZES, fold, words
from evalcard.formats.table.numbers import as_measure, is_number
from evalcard.starter.preview.groups import RunSeen

_SUMMARIES = words("summary stats totals results aggregate overall metrics finalreport metadata testrundata")
_KINDS = {
    **dict.fromkeys((*PASSES, "testpassed", "resolvedinstances"), "passes"),
    **dict.fromkeys(SIZES, "size"),
    **dict.fromkeys(RATES, "rate"),
}
# A rate that was rounded to a whole percent.
_ROUNDING = 0.00501


class Total(NamedTuple):
    name: str
    stated: float
    found: float
    """The figure nearest to it, since a file may count trials or scenarios, with errors or without."""
    agrees: bool


def compared(source: Source, reading: Reading, runs: Sequence[RunSeen]) -> Iterator[Total]:
    """Compare each total that the file states with `runs`, which must be all of its runs and come from it alone."""
    trials = sum((run.trials for run in runs), Counter[str]())
    scenarios = sum((Counter(run.scenarios) for run in runs), Counter[str]())
    counts = [
        (trials["pass"], trials["pass"] + trials["fail"]),
        (trials["pass"], trials.total()),
        (scenarios["passed"], scenarios["scored"]),
        (scenarios["passed"], scenarios.total() - scenarios["passed"]),
    ]
    passes, sizes = zip(*counts, strict=True)
    rates = [passed / size for passed, size in counts if size and scenarios["scored"]]
    for name, kind, value in (*reading.totals, *_in_json(source, reading)):
        scale = 100 if kind == "rate" and value > 1 else 1
        figures: dict[str, Sequence[float]] = {
            "size": sizes,
            "passes": passes if rates else (),
            "rate": [scale * rate for rate in rates],
        }
        if figures[kind]:
            found = min(figures[kind], key=lambda each: abs(each - value))
            yield Total(name, value, found, abs(found - value) <= _ROUNDING * scale)


def _in_json(source: Source, reading: Reading) -> Iterator[Stated]:
    # In JSON Lines, a line that is unlike all the others is a header or a summary.
    shapes = Counter(frozenset(record) for record in source.records)
    is_alone = isinstance(source.json, dict) or max(shapes.values(), default=0) > 1
    for record in source.records if is_alone else ():
        if shapes[frozenset(record)] == 1 and reading.columns.get("scenario") not in record:
            yield from _numbers(record, "")


def _numbers(summary: dict[str, Any], prefix: str) -> Iterator[Stated]:
    for key, value in summary.items():
        name = fold(key)
        if isinstance(value, dict) and name in _SUMMARIES:
            yield from _numbers(value, f"{prefix}{key}.")
        elif name in _KINDS and is_number(value) and (number := as_measure(value)) is not None:
            yield Stated(repr(prefix + key), _KINDS[name], number)
