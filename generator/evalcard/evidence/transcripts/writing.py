"""Write transcripts as ATIF, one to a line, holding only one step as objects at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from evalcard.evidence.transcripts.draft import Draft
from evalcard.support.errors import EvalcardError
from evalcard.support.files import drafting


def write_line(draft: Draft, out: IO[bytes]) -> None:
    _write(draft, out)
    out.write(b"\n")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for writing that replaces `path` only once everything has been written."""
    if path.exists() and not path.is_file():
        raise EvalcardError(f"{path}: not a regular file; give --out a file's name")
    with drafting(path.resolve()) as draft, draft.open("wb") as file:
        yield file


def _write(draft: Draft, out: IO[bytes]) -> None:
    out.write(b'{"schema_version":"%b","steps":[' % draft.header.schema_version.encode())
    for index, step in enumerate(draft.packed_steps()):
        out.write(b"," * bool(index) + step)
    for index, child in enumerate(draft.children):
        out.write(b"," if index else b'],"subagent_trajectories":[')
        _write(child, out)
    header = draft.header.model_dump_json(exclude_none=True, exclude={"schema_version", "steps"})
    out.write(b"]," + header.removeprefix("{").encode())
