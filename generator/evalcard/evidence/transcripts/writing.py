"""Write transcripts as ATIF, one to a line, holding only one step as objects at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from evalcard.evidence.transcripts.draft import Draft
from evalcard.support.errors import EvalcardError


def write_line(draft: Draft, out: IO[bytes]) -> None:
    _write(draft, out)
    out.write(b"\n")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """The file is replaced only once everything has been written."""
    if path.exists() and not path.is_file():
        raise EvalcardError(f"{path}: not a regular file; give --out a file's name")
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name(f".{os.getpid()}.draft")
    try:
        with unfinished.open("wb") as file:
            yield file
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def _write(draft: Draft, out: IO[bytes]) -> None:
    out.write(b'{"schema_version":"%b","steps":[' % draft.header.schema_version.encode())
    for index, step in enumerate(draft.packed_steps()):
        out.write(b"," * bool(index) + step)
    for index, child in enumerate(draft.children):
        out.write(b"," if index else b'],"subagent_trajectories":[')
        _write(child, out)
    header = draft.header.model_dump_json(exclude_none=True, exclude={"schema_version", "steps"})
    out.write(b"]," + header.removeprefix("{").encode())
