"""Inputs and outputs as text, and notes that do not repeat them."""

import json
from collections.abc import Iterable

_SHORTEST_ECHO = 20
_REASON, _TARGET = "[reason from ", "[target] "


def without_echoes(note: str, **texts: str | None) -> str:
    """Replace each whole text that the note repeats with its keyword, as in [output]."""
    for label, text in texts.items():
        if text := (text or "").strip():
            for quote in "\"'":
                note = note.replace(f"{quote}{text}{quote}", f"[{label}]")
            # Unquoted, a short text may be an ordinary word of the sentence.
            if len(text) >= _SHORTEST_ECHO:
                note = note.replace(text, f"[{label}]")
    return note


def explanations(reasons: Iterable[tuple[object, object]], output: str | None) -> list[str]:
    """Each scorer's reasoning as a note; none where it only repeats the answer, as simple scorers do."""
    return [
        f"{_REASON}{scorer}] {reason.strip()}"
        for scorer, reason in reasons
        if isinstance(reason, str) and reason.strip() not in (output or "")
    ]


def target(expected: object) -> list[str]:
    return [] if expected in (None, "", []) else [f"{_TARGET}{as_text(expected)}"]


def is_quotation(note: str) -> bool:
    """Whether the note quotes a judge's reason or the expected answer. It is kept only where answers are."""
    return note.startswith((_REASON, _TARGET))


def as_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
