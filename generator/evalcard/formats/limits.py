"""Size limits on input. Each is far above real results, and stops a runaway file early."""

import gzip
import zlib
from pathlib import Path
from typing import IO

from evalcard.support.errors import FormatError

_MIB = 1024**2
MOST_BYTES = 256 * _MIB
"""For a file that is read whole, unpacked or not, and one member of an archive. Parsing takes ten times that."""
MOST_STORED_BYTES = 1024 * _MIB
"""For a run file that evalcard wrote, which may join many inputs and cannot be asked for again."""
MOST_LOG_BYTES = 4096 * _MIB
"""For an agent's log, unpacked. It is read a line at a time."""
MOST_ARCHIVE_BYTES = 8192 * _MIB
"""For all the members read from one archive."""
MOST_QUERY_ROWS = 10_000_000
"""For the result of a source's `sql`."""
MOST_DEPTH = 200
"""For XML; the JSON parser stops at the same depth."""

_GZIP_MAGIC = b"\x1f\x8b"
STORED_OPENING = b'{"schema":"evalcard.run/1",'
_CHUNK = 64 * 1024


def too_large(what: str, limit: int) -> FormatError:
    return FormatError(f"{what} is over the limit of {limit / _MIB:,.0f} MiB; split it into several files")


def too_deep() -> FormatError:
    return FormatError(f"it nests deeper than the limit of {MOST_DEPTH} levels; flatten or remove it")


def read_file(path: Path) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    with path.open("rb") as file:
        if not file.peek(2).startswith(_GZIP_MAGIC):
            return _read_bounded(file, "its size", path.stat().st_size)
        try:
            with gzip.GzipFile(fileobj=file) as unpacked:
                return _read_bounded(unpacked, "its unpacked size")
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise FormatError("the gzip data is damaged or cut off; write it again or remove it") from None


def _read_bounded(stream: IO[bytes] | gzip.GzipFile, what: str, stated: int = 0) -> bytes:
    """Read a stream up to the size limit, counting as it goes: a pipe states no size, and a packed file can lie."""
    chunks, size = [stream.read(_CHUNK)], 0
    limit = MOST_STORED_BYTES if chunks[0].startswith(STORED_OPENING) else MOST_BYTES
    while chunks[-1]:
        if max(stated, size := size + len(chunks[-1])) > limit:
            raise too_large(what, limit)
        chunks.append(stream.read(_CHUNK))
    return b"".join(chunks)
