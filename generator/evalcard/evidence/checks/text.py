"""Checks on the final answer."""

import json
import re
from collections.abc import Callable

from evalcard.evidence.checks.findings import Finding, Subject, decided

_CONTEXT = 60
# Half of an address or of a grouped number would slip past redaction.
_UNBROKEN = re.compile(r"(?:\S|(?<=[\d)]) (?=[\d(]))+")


def contains(subject: Subject, term: str) -> Finding:
    return regex(subject, "(?i)" + r"\s+".join(map(re.escape, term.split())))


def regex(subject: Subject, pattern: str) -> Finding:
    def test(text: str) -> tuple[bool, str]:
        if not (found := re.search(pattern, text)):
            return False, "The final answer has no match."
        start, end = max(0, found.start() - _CONTEXT), found.end() + _CONTEXT
        for word in _UNBROKEN.finditer(text, max(0, start - _CONTEXT), end + _CONTEXT):
            if word.start() < end and word.end() > start:
                start, end = min(start, word.start()), max(end, word.end())
        return True, f"Found in: {text[start:end]}"

    return _on_answer(subject, test)


def equals(subject: Subject, wanted: str) -> Finding:
    return _on_answer(subject, lambda text: (text.strip() == wanted.strip(), f"The final answer is: {text}"))


def is_json(subject: Subject, _: bool) -> Finding:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    def test(text: str) -> tuple[bool, str]:
        try:
            json.loads(text, parse_constant=refuse)
        except (ValueError, RecursionError) as error:
            return False, f"The final answer is not JSON: {error}."
        return True, "The final answer is JSON."

    return _on_answer(subject, test)


def _on_answer(subject: Subject, test: Callable[[str], tuple[bool, str]]) -> Finding:
    if subject.answer is None:
        return Finding("fail", "There is no final answer.")
    return decided(*test(subject.answer.message), subject.answer)
