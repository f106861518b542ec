"""Read values from records whose shape no schema guarantees."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple, Self

from evalcard.formats.source import Record, parse_json
from evalcard.model.transcript import FinalMetrics, Metrics
from evalcard.support.errors import FormatError

# Far enough below the JSON parser's limit that a transcript can always be read back.
_MOST_DEPTH = 100
_MOST_AMOUNT = 1e18


def fields(value: object) -> Record:
    if value is not None and not isinstance(value, dict):
        raise FormatError("a value that should be an object is not one")
    return value or {}


def objects(value: object) -> list[Record]:
    if value is not None and not isinstance(value, list):
        raise FormatError("a value that should be a list is not one")
    return [fields(each) for each in value or []]


def dig(value: object, *keys: str) -> object:
    """Follow keys into nested objects. None if one is missing or has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def word(value: object) -> str:
    """Read a name or an id. Empty if there is none."""
    return str(value) if isinstance(value, (str, int)) else ""


def amount(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if 0 <= value < _MOST_AMOUNT else None


def count(value: object) -> int | None:
    return None if (number := amount(value)) is None else int(number)


def moment(value: object) -> datetime | None:
    """Parse a time, as UTC if it has no zone. None if it is not one."""
    if isinstance(value, str):
        with suppress(ValueError, OverflowError):
            parsed = datetime.fromisoformat(value)
            return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    return None


def text_of(content: object) -> str:
    """Join content parts into text. A part that is not text is named, as in [image]."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(isinstance(part, str) or _is_part(part) for part in content):
        return "\n".join(filter(None, map(_part_text, content)))
    return json.dumps(content, ensure_ascii=False)


def embedded(text: str) -> Record:
    """Parse the JSON object that a string holds. Empty if it holds none."""
    if text.lstrip().startswith("{"):
        with suppress(FormatError):
            return fields(parse_json(text))
    return {}


def arguments_of(value: object) -> Record:
    """Convert a call's arguments to the object that ATIF wants. Free text goes under `input`."""
    if isinstance(value, str) and value.strip() in ("", "{}"):
        return {}
    parsed = (embedded(value) or value) if isinstance(value, str) else value
    if is_too_deep(parsed):
        return {"input": json.dumps(parsed, ensure_ascii=False)}
    return parsed if isinstance(parsed, dict) else {} if parsed is None else {"input": parsed}


def is_too_deep(value: object, room: int = _MOST_DEPTH) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return room < 0 or any(is_too_deep(each, room - 1) for each in inner)


class Usage(NamedTuple):
    """Token counts. `input` includes both kinds of cache use. None is unknown."""

    input: int | None = None
    cached: int | None = None
    cache_write: int | None = None
    output: int | None = None

    @classmethod
    def read(cls, record: object, *keys: str) -> Self:
        return cls(*(count(fields(record).get(key)) for key in keys))

    def plus(self, other: "Usage") -> "Usage":
        return Usage(*(a if b is None else (a or 0) + b for a, b in zip(self, other, strict=True)))

    def minus(self, other: "Usage") -> "Usage":
        return Usage(*(a and max(a - (b or 0), 0) for a, b in zip(self, other, strict=True)))

    def is_below(self, other: "Usage") -> bool:
        return any(a is not None and a < (b or 0) for a, b in zip(self, other, strict=True))

    def metrics(self) -> Metrics:
        return Metrics(
            prompt_tokens=self.input,
            cached_tokens=self.cached,
            completion_tokens=self.output,
            extra=self._extra(),
        )

    def totals(self) -> FinalMetrics:
        return FinalMetrics(
            total_prompt_tokens=self.input,
            total_cached_tokens=self.cached,
            total_completion_tokens=self.output,
            extra=self._extra(),
        )

    def _extra(self) -> Record:
        return {} if self.cache_write is None else {"cache_write_tokens": self.cache_write}


def _is_part(part: object) -> bool:
    kind = dig(part, "type")
    kinds = ("image", "audio", "document", "tool_reference", "encrypted_content")
    return isinstance(kind, str) and (isinstance(dig(part, "text"), str) or kind.endswith(kinds))


def _part_text(part: str | Record) -> str:
    if isinstance(part, str):
        return part
    text = part.get("text")
    return text if isinstance(text, str) else f"[{part['type'].removeprefix('input_')}]"
