"""Find a scenario's hidden labels where they should not be.

It looks for the labels' key names and for hidden prose. Their terms are allowed, since the evidence must show
the cause.
"""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches

from evalcard.model.scenario import LABEL_KEYS, Scenario
from evalcard.support.matching import plain_key, plain_text

_SHORTEST_PROSE = 40
_VALUE_REACH = 200
# Real configuration and plain speech use these too, so they give a label away only beside its value.
_EVERYDAY = frozenset({"min_confidence", "ground_truth", "distractors"})
_HOME_MADE = re.compile(r"expect(ed)?_.+|expectations?|root_?cause|(correct_)?answer|solution")
_KEYS_IN_TEXT = {
    key: re.compile(
        rf"""(?<![A-Za-z0-9_]){key.replace("_", "[_-]?")}\\?["']?\s*[:=]""",
        re.NOFLAG if key in _EVERYDAY else re.IGNORECASE,
    )
    for key in sorted(LABEL_KEYS)
}


def is_label(key: str, value: object, scenario: Scenario | None, *, is_outermost: bool) -> bool:
    plain = plain_key(key)
    if plain == "expected" and isinstance(value, dict) and LABEL_KEYS & set(map(plain_key, value)):
        return True
    if not is_outermost:
        return plain in LABEL_KEYS and _gives_away(plain, json.dumps(value, ensure_ascii=False), scenario)
    # A mistyped `expected` would otherwise travel as context.
    return plain != "unexpected" and bool(get_close_matches(plain, ["expected", *LABEL_KEYS], cutoff=0.87))


def is_home_made_label(key: str, value: object) -> bool:
    """Whether a scenario's extra key looks like a label. Not for answers, which may well have a `root_cause`."""
    plain = plain_key(key)
    if plain == "check":
        return isinstance(value, list | dict)
    # A number, as in `expected_replicas: 3`, is evidence.
    return bool(_HOME_MADE.fullmatch(plain)) and isinstance(value, str | list | dict)


def label_in_text(text: str, scenario: Scenario | None) -> str | None:
    """Return the name of a label that `text` gives away, if any."""
    text = _unescaped(text)
    for key, pattern in _KEYS_IN_TEXT.items():
        for found in pattern.finditer(text):
            if _gives_away(key, text[found.end() : found.end() + _VALUE_REACH], scenario):
                return key
    hidden = [prose for prose in texts(scenario and scenario.ground_truth) if len(prose) >= _SHORTEST_PROSE]
    return (
        "ground_truth" if any(plain_text(_unescaped(prose)) in plain_text(text) for prose in hidden) else None
    )


def leaks(
    value: object, scenario: Scenario | None, place: str = "", *, is_outermost: bool = True
) -> Iterator[str]:
    """Yield each place in `value` that holds a label."""
    if isinstance(value, str) and (label := label_in_text(value, scenario)):
        yield f"{place} quotes the label {label}"
    for key, item in _children(value):
        inner = f"{place}.{key}".lstrip(".")
        if is_label(key, item, scenario, is_outermost=is_outermost):
            yield f"{inner} is a label"
        else:
            yield from leaks(item, scenario, inner, is_outermost=False)


def texts(value: object, *, with_keys: bool = False) -> Iterator[str]:
    """Yield every string in `value`, however deep."""
    if isinstance(value, str):
        yield value
    for key, item in _children(value):
        if with_keys and isinstance(value, dict):
            yield key
        yield from texts(item, with_keys=with_keys)


def _unescaped(text: str) -> str:
    """Undo JSON's escapes, since the n of an escaped line break would join the next word."""
    return re.sub(r"\\[nrt]", " ", text).replace('\\"', '"')


def _gives_away(key: str, beside: str, scenario: Scenario | None) -> bool:
    if key not in _EVERYDAY or scenario is None:
        return key not in _EVERYDAY
    if key == "min_confidence":
        number = re.match(r"""[\s"']*(\d*\.?\d+)""", beside)
        return number is not None and float(number[1]) == scenario.expected.min_confidence
    own = scenario.expected.distractors if key == "distractors" else texts(scenario.ground_truth)
    return any(term.strip() and plain_text(term) in plain_text(beside) for term in own)


def _children(value: object) -> list[tuple[str, object]]:
    pairs = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [(str(key), item) for key, item in pairs]
