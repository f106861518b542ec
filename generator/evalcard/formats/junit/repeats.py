"""Recognise pytest-repeat's names, test[1-3] and test[parameter-1-3], as trials of one test."""

import re
from collections import defaultdict
from collections.abc import Iterable

_REPEAT = re.compile(r"(?s)(?P<test>.*)(?P<mark>[-\[])(?P<number>\d{1,5})-(?P<count>\d{1,5})\]")


def tests_of(names: Iterable[str]) -> dict[str, str]:
    """The test that each repeat belongs to."""
    by_function: dict[str, list[str]] = defaultdict(list)
    for name in names:
        if name.endswith("]"):
            by_function[name.partition("[")[0]].append(name)
    return {name: test for own in by_function.values() for name, test in _repeats(own).items()}


def _repeats(names: list[str]) -> dict[str, str]:
    """Map one function's cases to their tests, if all run from 1 to one count. Two numeric parameters look the same."""
    matches = list(filter(None, map(_REPEAT.fullmatch, names)))
    counts = {int(match["count"]) for match in matches}
    if len(matches) < len(names) or len(counts) != 1 or (count := counts.pop()) < 2:
        return {}
    tests = {match[0]: match["test"] + "]" * (match["mark"] == "-") for match in matches}
    is_whole = len(tests) == count * len(set(tests.values()))
    return tests if is_whole and all(1 <= int(match["number"]) <= count for match in matches) else {}
