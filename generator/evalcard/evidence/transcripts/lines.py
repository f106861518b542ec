"""Read a log as a stream of JSON records, skipping and reporting damaged lines."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from pydantic import ValidationError

from evalcard.formats import limits
from evalcard.formats.source import Record, parse_json
from evalcard.model.redaction import Redactor
from evalcard.support.errors import EvalcardError, FormatError
from evalcard.support.validation import explain

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Numbered = tuple[int, Record]

_ZSTD_MAGIC, _GZIP_MAGIC = b"\x28\xb5\x2f\xfd", b"\x1f\x8b"
# A crash can leave NUL bytes where records were about to go.
_PADDING = b"\0 \t\r\n"
_RECORD_START = re.compile(r'\{"(?:type|timestamp|parentUuid)":')
_MOST_RESCUES = 100
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zstd.ZstdError)


class Log:
    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self.path = path
        self.report = warn
        self.is_empty = True
        self.damaged_lines = 0

    def warn(self, message: str) -> None:
        self.report(f"{self.path}: {message}")

    def _lose(self, number: int, message: str) -> None:
        self.damaged_lines += 1
        self.warn(f"line {number}: {message}")

    def other(self, path: Path) -> "Log":
        return Log(path, self.report)

    def records(self) -> Iterator[Numbered]:
        """Yield each object with its line number. A JSON document of several lines counts as one line."""
        lines = self._lines()
        opening = list(islice(lines, 2))
        self.is_empty = not opening
        if self._is_document([line for _, line in opening]):
            yield from self._objects(1, self._document(chain(opening, lines)))
            return
        while opening:
            yield from self._parse(*opening.pop(0))
        for number, line in lines:
            yield from self._parse(number, line)

    def feed(self, records: Iterable[Numbered], take: Callable[[Record], None]) -> None:
        """Pass each record to `take`. One that it cannot use is reported as a damaged line."""
        for number, record in records:
            try:
                take(record)
            except (FormatError, ValidationError) as error:
                self.skip(number, error)

    def skip(self, number: int, error: FormatError | ValidationError) -> None:
        fault = explain(error) if isinstance(error, ValidationError) else str(error)
        self._lose(number, f"{Redactor().text(fault)}; skipped")

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        number = 0
        with self.path.open("rb") as file:
            magic = file.peek(4)
            stream = (
                zstd.ZstdFile(file)
                if magic.startswith(_ZSTD_MAGIC)
                else gzip.GzipFile(fileobj=file)
                if magic.startswith(_GZIP_MAGIC)
                else file
            )
            if file.seekable():
                self._check_size(stream)
            try:
                # Bytes split on LF only, so U+2028 inside a string does not end a line.
                while line := stream.readline(limits.MOST_BYTES):
                    number += 1
                    if len(line) == limits.MOST_BYTES:
                        raise EvalcardError(
                            f"{self.path}: line {number} is over the limit of 256 MiB; remove it"
                        )
                    if line := line.removeprefix(codecs.BOM_UTF8).strip(_PADDING):
                        yield number, line
            except _DAMAGE:
                self._lose(number + 1, "the compressed data is damaged or cut off; the rest is lost")

    def _check_size(self, stream: io.BufferedIOBase) -> None:
        """Refuse a log that is too large once unpacked. Measuring it first takes far less time than reading it."""
        with suppress(*_DAMAGE):
            stream.seek(limits.MOST_LOG_BYTES)
            if stream.read(1):
                raise EvalcardError(
                    f"{self.path}: {limits.too_large('its unpacked size', limits.MOST_LOG_BYTES)}"
                )
        stream.seek(0)

    def _is_document(self, opening: list[bytes]) -> bool:
        if len(opening) < 2:
            return False
        first, second = opening
        if second.startswith(b"{"):
            return first == b"["
        is_unclosed = first.startswith((b"{", b"[")) and not first.endswith(b"}")
        return first in (b"{", b"[") or (is_unclosed and ".json" in self.path.suffixes)

    def _document(self, lines: Iterable[tuple[int, bytes]]) -> object:
        whole, last = bytearray(), 1
        for number, line in lines:
            # Blank lines are put back so that a fault is reported on its own line.
            whole += b"\n" * (number - last) + line
            last = number
            if len(whole) > limits.MOST_BYTES:
                raise EvalcardError(f"{self.path}: over the limit of 256 MiB; write one transcript to a line")
        try:
            return parse_json(whole.decode(errors="replace"))
        except FormatError as error:
            raise EvalcardError(f"{self.path}: not a transcript, and {error}") from None

    def _parse(self, number: int, line: bytes) -> list[Numbered]:
        text = line.decode(errors="replace")
        try:
            return self._objects(number, parse_json(text))
        except FormatError:
            rescued = _whole_record_at_end(text)
        outcome = "kept only the whole record at its end" if rescued else "skipped"
        self._lose(number, f"damaged or cut off; {outcome}")
        return [(number, rescued)] if rescued else []

    def _objects(self, number: int, value: object) -> list[Numbered]:
        values = value if isinstance(value, list) else [value]
        objects = [(number, each) for each in values if isinstance(each, dict)]
        if not objects or len(objects) < len(values):
            self._lose(number, "holds a value that is not a JSON object; skipped")
        return objects


def _whole_record_at_end(text: str) -> Record | None:
    """Recover a record that a resumed session appended straight after one that a crash cut off."""
    for start in islice(_RECORD_START.finditer(text, 1), _MOST_RESCUES):
        with suppress(FormatError):
            record: Record = parse_json(text[start.start() :])
            if "timestamp" in record and "type" in record:
                return record
    return None
