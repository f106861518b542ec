"""Look at the files around the one being read, for results that are spread over a folder."""

import gzip
import os
import zlib
from contextlib import suppress
from pathlib import Path

from evalcard.formats.source import Record, Source
from evalcard.support.errors import FormatError

_OPENING_BYTES = 64 * 1024


def folder_of(source: Source) -> Path:
    """The file's folder as an absolute path, with links left unresolved."""
    return source.about_folder(Path)


def mentions(path: Path, *keys: str) -> bool:
    """Whether the file, gzipped or not, opens with all these JSON keys. Cheap at any size."""
    for spelling, opener in ((str(path), open), (f"{path}.gz", gzip.open)):
        # Nearly always absent, and asking is many times cheaper than failing to open it.
        if not os.access(spelling, os.R_OK):
            continue
        with suppress(OSError, EOFError, zlib.error), opener(spelling, "rb") as file:
            opening = file.read(_OPENING_BYTES)
            return all(f'"{key}"'.encode() in opening for key in keys)
    return False


def document(source: Source, path: Path) -> Record:
    """The JSON object in a companion file; empty if there is none."""
    try:
        companion = source.other(path)
        return companion.document if companion else {}
    except (FormatError, OSError) as error:
        fault = f"cannot be read: {error.strerror}" if isinstance(error, OSError) else error
        raise FormatError(f"{os.path.relpath(path, folder_of(source))}: {fault}") from None
