"""Replace files atomically, and lock folders."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from evalcard.support.disk_space import needing_room


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield a temporary path that then replaces `path`, so that a reader sees the old file or the new one."""
    draft = path.with_name(f".{os.getpid()}.draft")
    try:
        with needing_room(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other process holds the folder. The system frees the lock even if one is killed."""
    # Importing it takes 50 ms, which only commands that lock should pay.
    from filelock import FileLock

    path = folder / ".evalcard.lock"
    with ExitStack() as held:
        with needing_room(folder):
            held.enter_context(FileLock(path))
        try:
            yield
        finally:
            # A waiting process notices that the file has gone. On Windows, filelock removes it on release.
            with suppress(OSError):
                path.unlink()


def write_whole(path: Path, text: str) -> None:
    with drafting(path) as draft:
        draft.write_bytes(text.encode())
