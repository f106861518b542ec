"""Remove secrets and personal data from text."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate, filterfalse
from typing import NamedTuple

import re2

from evalcard.model.lookalikes import is_message
from evalcard.model.personal_data import CUT_SHORT, NAMES_OF_PERSONAL_DATA, PERSONAL_SHAPES
from evalcard.model.remembered import Found, Memory, places
from evalcard.model.secret_shapes import PASSWORD_NAME, SHAPES, STAND_IN, Shape

MARK = "[redacted]"
SHORT_HASH, LONG_HASH = 6, 10
"""Hex digits after a name that held a secret, and after one that held personal data, as thousands may."""

# Terminal colours can split a secret, and control characters are not allowed in HTML or XML.
_CONTROLS = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff"
_UNPRINTABLE = re.compile(rf"[{_CONTROLS}\ud800-\udfff](?:(?<=\x1b)\[[0-9;?]*[A-Za-z])?")
_WIDE_SPACE = re.compile(r"[\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
_ESCAPE = "%(?:25)*[2-7][0-9A-Fa-f]"
_ENCODED_WORD = re.compile(rf"(?<![^\s\"'<>])(?=[^\s\"'<>]*?{_ESCAPE})[^\s\"'<>]+")
_HASHED = re.compile(rf"(?s)(.*{re.escape(MARK)}.*) (#[0-9a-f]{{{SHORT_HASH}}}|#[0-9a-f]{{{LONG_HASH}}})")
_NAMES_A_PASSWORD = re.compile(rf"(?i)(?:{PASSWORD_NAME})$")
_SENSITIVE_NAME = re.compile(
    rf"(?i)(?:key|secret|token|{PASSWORD_NAME}|authorization|cookie|{NAMES_OF_PERSONAL_DATA})$"
)
_LONGEST_KEYWORD, _LONGEST_NAME = 40, 200
# A long text is searched a stretch at a time. No shape needs to see further on than this, but for one word.
_STRETCH, _REACH = 2000, 800
_GAP = re.compile(r"\s")
_SHORTEST_PASSWORD = 4
_SHORTEST_REMEMBERED_IN_A_NAME = 12

_Span = tuple[int, int]


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def fingerprint(name: str, digits: int = SHORT_HASH) -> str:
    """The short hash that follows a redacted name, and keeps it distinct."""
    return f"#{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:digits]}"


def true_fingerprint(name: str) -> str:
    """The fingerprint of a name's original spelling, even if the name is redacted already."""
    return hashed[2] if (hashed := _HASHED.fullmatch(name)) else fingerprint(name, LONG_HASH)


class _Clues:
    """Finds which of many patterns occur in a text, in one pass. `re` would take a pass for each."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = list(patterns)

    def found_in(self, text: str) -> list[int]:
        """The positions of the patterns that occur, in order. A lone surrogate is seen as its escape."""
        # RE2's \s is ASCII only, whereas the shapes' own patterns take any space.
        plain = text if text.isascii() else _WIDE_SPACE.sub(" ", text)
        return sorted(self._compiled.Match(plain.encode(errors="backslashreplace")) or ())

    @cached_property
    def _compiled(self) -> re2.Set:
        compiled = re2.Set.SearchSet()
        for pattern in self._patterns:
            compiled.Add(f"(?i){pattern}")
        compiled.Compile()
        return compiled


@cache
def _clue_of(shape: Shape) -> _Clues:
    return _Clues([shape.clue])


class _Shapes:
    def __init__(self, shapes: Sequence[Shape]) -> None:
        self._shapes, self._clues = shapes, _Clues(shape.clue for shape in shapes)

    def likely_in(self, text: str) -> list[Shape]:
        return [self._shapes[place] for place in self._clues.found_in(text)]


_SECRETS, _PERSONAL_DATA = _Shapes(SHAPES), _Shapes(PERSONAL_SHAPES)
# Most short texts hold no clue at all, and are read once.
_ANY_CLUE = _Clues(
    [rf"[{_CONTROLS}]|\\ud[89a-f]", _ESCAPE, *(shape.clue for shape in (*SHAPES, *PERSONAL_SHAPES))]
)


class _Redacted(NamedTuple):
    text: str
    secrets: int = 0
    personal: int = 0
    found: tuple[Found, ...] = ()
    """Values to look for elsewhere."""

    def without(self, spans: Iterable[_Span], *, is_secret: bool, remember: bool = True) -> "_Redacted":
        """Replace the spans, which must be in order, with the mark. Those that overlap become one."""
        kept, values, done = list[str](), [], 0
        for start, end in spans:
            if (value := self.text[start:end]) not in (MARK, ""):
                kept += [self.text[done:start]] * (start >= done)
                values += [Found(value, is_secret)] * remember
                done = max(done, end)
        return _Redacted(
            MARK.join([*kept, self.text[done:]]),
            self.secrets + len(kept) * is_secret,
            self.personal + len(kept) * (not is_secret),
            (*self.found, *values),
        )

    def without_shapes(self, shapes: _Shapes, *, is_secret: bool) -> "_Redacted":
        result, searches = self, [(_spans, shape) for shape in shapes.likely_in(self.text)]
        if re.search(_ESCAPE, self.text):
            searches += [(_encoded_spans, shape) for shape in shapes.likely_in(_decoded(self.text))]
        for search, shape in searches:
            remember = is_secret or shape.is_known_by_place
            result = result.without(search(shape, result.text), is_secret=is_secret, remember=remember)
        return result

    def without_remembered(self, memory: Memory, *, personal: bool, shortest: int = 0) -> "_Redacted":
        held = [each for each in memory.held_in(self.text) if len(each.value) >= shortest]
        result = self
        for is_secret in (True, False)[: 1 + personal] if held else ():
            spans = (places(each.value, result.text) for each in held if each.is_secret == is_secret)
            merged = sorted(span for each in spans for span in each)
            result = result.without(merged, is_secret=is_secret, remember=False)
        return result


class Redactor:
    """Replaces secrets and, if `personal`, personal data. `count` is of the secrets.

    Each text is judged by itself, until `learn` or `memory.settle` makes what was found count in the others.
    """

    def __init__(
        self, patterns: Sequence[str] = (), *, personal: bool = True, memory: Memory | None = None
    ) -> None:
        self._configured = tuple(map(re.compile, patterns))
        self._personal = personal
        self.memory = Memory() if memory is None else memory
        self.count = self.personal_count = 0
        self._learnt: dict[str, _Redacted] = {}
        self._harmless: set[str] = set()

    def learn(self, texts: Iterable[str], settings: Iterable[tuple[str, str]] = ()) -> bool:
        """Remember the values that these give away. Returns whether redaction could change any of them."""
        distinct = set(texts)
        unseen = distinct - self._harmless - self._learnt.keys()
        if not self._configured:
            self._harmless.update(filterfalse(_may_hold_something, unseen - {""}))
        for text in unseen - self._harmless:
            if (result := self._by_rule(text)).text == text and text:
                self._harmless.add(text)
            else:
                self._learnt[text] = result
                self.memory.add(result.found)
        named = [(value, self._by_name(name, value)) for name, value in set(settings)]
        self.memory.add(found for _, result in named for found in result.found)
        self.memory.settle()
        is_changed = any(result.text != value for value, result in named)
        return is_changed or bool(self.memory) or not distinct <= self._harmless

    def is_clean(self, text: str) -> bool:
        return self._by_rule(text).text == text

    def text(self, text: str) -> str:
        return self._finished(self._by_rule(text)).text

    def setting(self, name: str, value: str) -> str:
        """Redact a named value. The name counts as evidence, since a password has no shape of its own."""
        return self._finished(self._by_name(name, value)).text

    def name(self, name: str) -> str:
        """Like `text`, but names that differ only in what is removed stay distinct.

        One that was redacted before keeps its hash, which is that of its true spelling.
        """
        hashed = _HASHED.fullmatch(name) if MARK in name else None
        result = self._by_rule(hashed[1] if hashed else name)
        if self._personal and "…" in name:
            result = result.without(_spans(CUT_SHORT, result.text), is_secret=False, remember=False)
        result = self._finished(result, _SHORTEST_REMEMBERED_IN_A_NAME)
        if hashed:
            return f"{result.text} {hashed[2]}"
        if result.text and not (result.secrets or result.personal):
            return result.text
        is_personal = result.personal and not result.secrets
        return f"{result.text} {fingerprint(name, LONG_HASH if is_personal else SHORT_HASH)}".strip()

    def _finished(self, result: _Redacted, shortest: int = 0) -> _Redacted:
        if result.found:
            self.memory.add(result.found)
        if self.memory:
            result = result.without_remembered(self.memory, personal=self._personal, shortest=shortest)
        self.count += result.secrets
        self.personal_count += result.personal
        return result

    def _by_rule(self, text: str) -> _Redacted:
        if text in self._harmless or not (self._configured or _may_hold_something(text)):
            return _Redacted(text)
        search = _search_name if len(text) <= _LONGEST_NAME else _search
        return self._learnt.get(text) or search(text, self._configured, self._personal)

    def _by_name(self, name: str, value: str) -> _Redacted:
        result = self._by_rule(value)
        if not (result.personal or _SENSITIVE_NAME.search(name)) or not self.is_clean(label := f"{name}: "):
            return result
        is_word = len(value) >= _SHORTEST_PASSWORD and not (re.match(STAND_IN, value) or is_message(value))
        if is_word and _NAMES_A_PASSWORD.search(name):
            return _Redacted(MARK, 1, 0, (Found(printable(value), True),))
        labelled = self._by_rule(label + value)
        return labelled._replace(text=labelled.text.removeprefix(label))


def _may_hold_something(text: str) -> bool:
    if len(text) <= _LONGEST_NAME:
        return _name_has_a_clue(text)
    return len(text) > _STRETCH or bool(_ANY_CLUE.found_in(text))


@lru_cache(maxsize=2**15)
def _name_has_a_clue(name: str) -> bool:
    """The same names come in every night's file."""
    return bool(_ANY_CLUE.found_in(name))


def _search(text: str, configured: tuple[re.Pattern[str], ...], personal: bool) -> _Redacted:
    result = _Redacted(printable(text)).without_shapes(_SECRETS, is_secret=True)
    for pattern in configured:
        matches = pattern.finditer(result.text)
        spans = (match.span("secret" if match.groupdict().get("secret") else 0) for match in matches)
        result = result.without(spans, is_secret=True)
    if personal:
        result = result.without_shapes(_PERSONAL_DATA, is_secret=False)
    if not result.found:
        return result
    own = Memory()
    own.add(result.found)
    own.settle()
    return result.without_remembered(own, personal=personal)


# Every run repeats the same names.
_search_name = lru_cache(maxsize=50_000)(_search)


def _spans(shape: Shape, text: str) -> Iterator[_Span]:
    place = 0
    while match := _next_match(shape, text, place):
        if accepted := _accepted(shape, match):
            yield accepted.span("secret")
            place = accepted.end()
        else:
            # A harmless value may end in the keyword of a secret. Going back further would take quadratic time.
            start, end = match.span("secret")
            place = max(match.start() + 1, start, end - _LONGEST_KEYWORD)


def _next_match(shape: Shape, text: str, place: int) -> re.Match[str] | None:
    """Like `search`, but it passes over each stretch that holds no clue."""
    pattern = re.compile(shape.pattern)
    while gap := _GAP.search(text, place + _STRETCH + _REACH, place + 2 * _STRETCH):
        stretch = text[max(0, place - _LONGEST_KEYWORD) : gap.end()]
        if _clue_of(shape).found_in(stretch) and pattern.search(text, place, gap.end()):
            break
        place += _STRETCH
    return pattern.search(text, place)


def _accepted(shape: Shape, match: re.Match[str] | None) -> re.Match[str] | None:
    while match and not shape.is_secret(match):
        last_gap = match.string.rfind(" ", *match.span("secret")) if shape.may_overrun else -1
        match = match.re.match(match.string, match.start(), last_gap) if last_gap > 0 else None
    return match


def _encoded_spans(shape: Shape, text: str) -> Iterator[_Span]:
    """Find secrets in percent-encoded words by decoding them, and return their spans in the original text."""
    for word in _ENCODED_WORD.finditer(text):
        if spans := list(_spans(shape, _decoded(word[0]))):
            starts = list(accumulate(map(len, re.findall(f"{_ESCAPE}|.", word[0])), initial=word.start()))
            yield from ((starts[start], starts[end]) for start, end in spans)


def _decoded(text: str) -> str:
    return re.sub(_ESCAPE, lambda escape: chr(int(escape[0][-2:], 16)), text)
