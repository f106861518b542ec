"""Merge warnings that have one cause, however many files gave them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from evalcard.support.formatting import plural

# Places, numbers and quoted values differ from file to file while the cause stays the same.
_PARTICULARS = re.compile(r"""^[^:]*\d[^:]*: |\d[\d,.]*|(?<!\w)'[^']*'|"[^"]*\"""")
_MOST_WORDINGS = 3


def grouped(warnings: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Turn (path, message) pairs into a few lines for each cause."""
    causes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path, message in warnings:
        causes[_PARTICULARS.sub("", message)][message].append(path)
    for wordings in causes.values():
        for message, (first, *others) in list(wordings.items())[:_MOST_WORDINGS]:
            more = f" and {plural(len(others), 'more file')}" if others else ""
            yield f"{first}{more}: {message}"
        if rest := [path for paths in list(wordings.values())[_MOST_WORDINGS:] for path in paths]:
            yield f"and {plural(len(rest), 'more warning')} like these, in {plural(len(set(rest)), 'file')}"
