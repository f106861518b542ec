"""Values that were redacted in one place, and so must go from every other place in the same file."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import re2

# Passwords that are also everyday words in logs and in names.
_COMMON = re.compile(
    r"(?i)(?:(?:admin(?:istrator)?|auth(?:entication)?|change(?:me|it)|database|default|dev(?:elopment)?|example"
    r"|local(?:host)?|my|pass(?:word)?|placeholder|postgres(?:ql)?|prod(?:uction)?|redacted|secret|staging"
    r"|test(?:ing)?|user(?:name)?)[-_ ]?){1,3}"
)
_SHORTEST_WORD, _SHORTEST_MIXED = 8, 6
_SHORTEST_WITHIN_A_WORD = 16
_WORD_START = re.compile(r"(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})")
_WORD_END = re.compile(r"(?![A-Za-z0-9])")
_MOST_ONE_BY_ONE, _GROUP_SIZE = 10, 200


class Found(NamedTuple):
    value: str
    is_secret: bool
    """Otherwise it is personal data."""


class Memory:
    """The values that were redacted so far. One that is added is searched for only after the next `settle`.

    A text then comes out the same whether it stands before or after the one in which a value was found.
    """

    def __init__(self) -> None:
        self._values: set[Found] = set()
        self._settled = 0
        self._index = _Index(())

    def __bool__(self) -> bool:
        return bool(self._settled)

    def add(self, values: Iterable[Found]) -> None:
        self._values.update(each for each in values if _is_distinctive(each.value))

    def settle(self) -> None:
        if self._settled < len(self._values):
            self._settled, self._index = len(self._values), _Index(self._values)

    def held_in(self, text: str) -> Iterator[Found]:
        for any_ending, group in self._index.groups:
            if any_ending is None or any_ending.search(text.encode(errors="replace")):
                yield from (each for each in group if each.value in text)


class _Index:
    def __init__(self, values: Iterable[Found]) -> None:
        self._values = tuple(values)

    @cached_property
    def groups(self) -> list[tuple[Any, list[Found]]]:
        """The values in groups, each large one with a pattern that rules it out in one pass. A file may hold thousands."""
        spelled = sorted({each._replace(value=form) for each in self._values for form in _forms(each.value)})
        groups = [spelled[at : at + _GROUP_SIZE] for at in range(0, len(spelled), _GROUP_SIZE)]
        return [(_any_ending(group) if len(group) > _MOST_ONE_BY_ONE else None, group) for group in groups]


def _any_ending(group: list[Found]) -> Any:
    return re2.compile(b"|".join(re2.escape(each.value[-20:].encode(errors="replace")) for each in group))


def places(value: str, text: str) -> Iterator[tuple[int, int]]:
    """The spans at which the value occurs in the text. A short value counts only as a whole word."""
    start = -1
    while (start := text.find(value, start + 1)) >= 0:
        end = start + len(value)
        if len(value) >= _SHORTEST_WITHIN_A_WORD or (
            _WORD_START.match(text, start) and _WORD_END.match(text, end)
        ):
            yield start, end


def _is_distinctive(value: str) -> bool:
    is_mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    is_long = len(value) >= (_SHORTEST_MIXED if is_mixed else _SHORTEST_WORD)
    return is_long and len(set(value)) > 3 and not _COMMON.fullmatch(value)


def _forms(value: str) -> Iterator[str]:
    """The spellings of a value: as it is, without a closing full stop, and escaped for a URL or JSON."""
    escaped = (quote(value, safe=""), unquote(value), json.dumps(value, ensure_ascii=False)[1:-1])
    return filter(_is_distinctive, (value, value.rstrip(".:"), *escaped))
