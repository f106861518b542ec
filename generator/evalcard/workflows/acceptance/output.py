"""Redact a command's output, then cut it to length."""

import base64
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote, quote_plus

from evalcard.model.redaction import MARK, Redactor, printable

_SHORTEST_SECRET, _SHORT_VALUE = 4, 8
_SWITCHES = ("true", "false", "none", "null", "enabled", "disabled")
_CUT = "[earlier output cut]\n"
_HEADINGS = ("[stdout]\n", "[stderr]\n")


class Scrubber:
    def __init__(self, values: Iterable[str], folder: Path, redactor: Redactor) -> None:
        forms = {
            form for value in filter(_may_be_secret, values) for form in filter(_may_be_secret, _forms(value))
        }
        self._long = [form for form in forms if len(form) >= _SHORT_VALUE]
        self._short = [form for form in forms if len(form) < _SHORT_VALUE]
        self._redactor = redactor
        self._places = _places(folder)

    def text(self, text: str) -> str:
        text = self._redactor.text(_hide(printable(text), self._long))
        for place, stand_in in self._places:
            text = place.sub(stand_in, text)
        # Last: hiding a value such as "prod" inside a key or a path would leave the rest unrecognised.
        return MARK.join(_hide(part, self._short) for part in text.split(MARK))


def _may_be_secret(value: str) -> bool:
    """Whether a value should be hidden. A switch such as RUN_LIVE=1 should not: that would garble every figure."""
    return len(value.strip()) >= _SHORTEST_SECRET and value.strip().lower() not in _SWITCHES


def _forms(value: str) -> Iterator[str]:
    """Yield the ways in which programs print a value: plain, escaped, URL-encoded and in base64."""
    raw = os.fsencode(value.strip())
    text = raw.decode(errors="replace")
    yield from (printable(line).strip() for line in text.splitlines())
    for each in (text, value):
        yield from (json.dumps(each)[1:-1], json.dumps(each, ensure_ascii=False)[1:-1], repr(each)[1:-1])
    yield from (quote(raw), quote(raw, safe=""), quote_plus(raw))
    for data in (raw, os.fsencode(value)):
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            yield encode(data).decode().rstrip("=")
            # Inside longer text, such as Basic's user:key, it can start at any byte of a group of three.
            for start in range(3) if len(data) >= _SHORT_VALUE else ():
                yield encode(data[start : len(data) - (len(data) - start) % 3]).decode()


def _hide(text: str, values: Sequence[str]) -> str:
    """Replace each value with the redaction mark. All are found first, since two values can overlap."""
    spans = sorted(found.span() for value in values for found in re.finditer(re.escape(value), text))
    parts, done = [], 0
    for start, end in spans:
        if start >= done:
            parts += [text[done:start], MARK]
        done = max(done, end)
    return "".join(parts) + text[done:]


def _places(folder: Path) -> list[tuple[re.Pattern[str], str]]:
    """Pair each local path with its replacement.

    The longest is first, since a checkout is often in the home folder.
    """
    folder = folder.absolute()
    checkout = next((each for each in folder.parents if (each / ".git").exists()), None)
    places = {Path(os.path.expanduser("~")): "~", folder: "."}  # noqa: PTH111 (Path.home can raise)
    if checkout and not (folder / ".git").exists():
        places[checkout] = os.path.relpath(checkout, folder).replace(os.sep, "/")
    spelled = {
        str(path): stand_in
        for place, stand_in in places.items()
        for path in (place, place.resolve())
        if place.is_absolute() and path.name
    }
    return [
        (re.compile(rf"(?:(?<![\w.-])|(?<=\\[nrt])){re.escape(path)}(?![\w-])"), spelled[path])
        for path in sorted(spelled, key=len, reverse=True)
    ]


def excerpt(stdout: str, stderr: str, limit: int) -> str:
    """Keep the end of each stream, where a failure is usually explained. A short one leaves its room to the other."""
    out, err = stdout.strip("\r\n"), stderr.strip("\r\n")
    if not (out and err):
        return _tail(out or err, limit)
    room = limit - len("".join(_HEADINGS)) - 1
    err = _tail(err, max(room // 2, room - len(out)))
    return f"{_HEADINGS[0]}{_tail(out, room - len(err))}\n{_HEADINGS[1]}{err}"


def _tail(text: str, limit: int) -> str:
    return text if len(text) <= limit else _CUT + text[len(_CUT) - limit :]
