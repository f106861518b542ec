"""Parse what a candidate or a judge sends back."""

import json
import re
from collections.abc import Iterable

from evalcard.formats.source import Record
from evalcard.model.redaction import MARK

# Local servers take placeholders such as "none", which would also match ordinary words.
SHORTEST_KEY = 8

_OBJECT_START = re.compile(r'\{\s*["}]')


class Fault(Exception):
    """Something around the model went wrong, so there is no answer to grade."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind = kind


def json_objects(text: str) -> list[Record]:
    """Find the outermost JSON objects in `text`, whatever fences, sentences or log lines surround them."""
    decoder = json.JSONDecoder(strict=False)
    objects, position = [], 0
    while found := _OBJECT_START.search(text, position):
        try:
            value, position = decoder.raw_decode(text, found.start())
            objects.append(value)
        except json.JSONDecodeError as error:
            # What was read up to the fault is part of a broken object, not an object of its own.
            position = max(error.pos, found.start() + 1)
        except (ValueError, RecursionError):
            break
    return objects


def json_object(text: str) -> Record | None:
    """Find the last JSON object in `text`, since models draft before they answer."""
    return next(reversed(json_objects(text)), None)


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    """Hide these secrets, plain or JSON-escaped, since servers and stack traces echo them."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_KEY:
            escaped = json.dumps(secret)[1:-1]
            text = (
                text.replace(secret, MARK).replace(escaped, MARK).replace(escaped.replace("/", "\\/"), MARK)
            )
    return text
