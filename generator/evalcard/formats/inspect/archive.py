"""Inspect's .eval container: a zip of JSON members."""

import re
import struct
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import SEEK_CUR, BytesIO
from typing import IO, Any

from evalcard.formats import limits
from evalcard.formats.source import Record, Source, decode, parse_json
from evalcard.support.errors import FormatError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAGIC = b"PK\x03\x04"

_ZSTANDARD = 93
# Ends with the lengths of the name and the extra field, which lie between it and the data.
_LOCAL_HEADER = struct.Struct("<26xHH")
_JOURNAL = re.compile(r"_journal/summaries/(\d+)\.json")
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, zstd.ZstdError, EOFError, NotImplementedError)


class Archive:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._file = zipfile.ZipFile(stream)
        # A member that was written again appears twice, and the later one counts.
        self._members = {member.filename: member for member in self._file.infolist()}
        self._unpacked = 0

    def header(self) -> Record:
        """The log without its samples."""
        # A killed run never wrote its header.
        for name in ("header.json", "_journal/start.json"):
            if name in self._members:
                return {"status": "started", **self._load(name)}
        raise FormatError("a zip with no header.json or _journal/start.json is not an Inspect log; unpack it")

    def summaries(self) -> list[Record]:
        """The samples' summaries, oldest first. The journal is used only if the log has no summaries.json."""
        if "summaries.json" in self._members:
            return list(self._load("summaries.json"))
        pages = sorted((int(page[1]), page[0]) for page in map(_JOURNAL.fullmatch, self._members) if page)
        return [row for _, name in pages for row in self._load(name)]

    def samples(self) -> Iterator[Record]:
        """Every full sample, one at a time."""
        names = [name for name in self._members if name.startswith("samples/") and name.endswith(".json")]
        self._check_room(sum(self._members[name].file_size for name in names))
        return map(self._load, names)

    def sample_size(self, summary: Record) -> int | None:
        """The unpacked size of a summary's full sample; None if it is absent."""
        member = self._members.get(_sample_name(summary))
        return member.file_size if member else None

    def sample(self, summary: Record) -> Record:
        return dict(self._load(_sample_name(summary)))

    def _check_room(self, size: int) -> None:
        if self._unpacked + size > limits.MOST_ARCHIVE_BYTES:
            raise limits.too_large("its unpacked size", limits.MOST_ARCHIVE_BYTES)

    def _load(self, name: str) -> Any:
        member = self._members[name]
        if max(member.file_size, member.compress_size) > limits.MOST_BYTES:
            raise limits.too_large(f"the unpacked size of {name}", limits.MOST_BYTES)
        self._check_room(member.file_size)
        self._unpacked += member.file_size
        try:
            return parse_json(decode(self._unpack(member)))
        except FormatError as error:
            raise FormatError(f"{name}: {error}") from None

    def _unpack(self, member: zipfile.ZipInfo) -> bytes:
        """Unpack a member, up to its declared size. One that lies about its size fails its checksum."""
        if member.flag_bits & 1 or member.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
            _ZSTANDARD,
        ):
            raise FormatError(
                "encrypted, or packed with neither deflate nor Zstandard; use the log as Inspect wrote it"
            )
        if member.compress_type != _ZSTANDARD:
            with self._file.open(member) as stream:
                return stream.read(member.file_size + 1)
        # zipfile stops after a member's first Zstandard frame, and large members have several.
        self._stream.seek(member.header_offset)
        self._stream.seek(sum(_LOCAL_HEADER.unpack(self._stream.read(_LOCAL_HEADER.size))), SEEK_CUR)
        with zstd.ZstdFile(BytesIO(self._stream.read(member.compress_size))) as frames:
            data = frames.read(member.file_size + 1)
        if len(data) != member.file_size or zlib.crc32(data) != member.CRC:
            raise zipfile.BadZipFile
        return data


@contextmanager
def open_archive(source: Source) -> Iterator[Archive]:
    """Open an Inspect archive. An .eval file is read from disk, since most of it is never needed."""
    try:
        is_plain = source.path.suffix.lower() == ".eval"
        with source.path.open("rb") if is_plain else BytesIO(source.data) as stream:
            yield Archive(stream)
    except _DAMAGE:
        raise FormatError(
            "not a whole zip archive: damaged, cut off or a Git LFS pointer; copy the log again or remove it"
        ) from None


def _sample_name(summary: Record) -> str:
    return f"samples/{summary['id']}_epoch_{summary['epoch']}.json"
