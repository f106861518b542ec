"""Share a long list of work with a second process."""

import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from tempfile import TemporaryFile
from threading import Event
from typing import IO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Below this, starting a process costs more than it saves.
FEWEST_ITEMS = 200

_IS_ALLOWED = ContextVar("is_allowed", default=False)
_IS_STOPPED = Event()


@contextmanager
def allowing_second_core() -> Iterator[None]:
    """Let `on_two_cores` fork.

    Use it only in a program that owns its process, since a fork could copy a lock that another thread holds.
    """
    token = _IS_ALLOWED.set(sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1)
    try:
        yield
    finally:
        _IS_ALLOWED.reset(token)


def stop_forking() -> None:
    """Keep `on_two_cores` from forking for the rest of this process's life."""
    _IS_STOPPED.set()


def on_two_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`. The second half can change files, but nothing in this process's memory.

    The child is forked, since it needs everything that this process has loaded. If it fails, its half is done
    again here, where the failure can be reported.
    """
    if not _IS_ALLOWED.get() or _IS_STOPPED.is_set() or len(items) < FEWEST_ITEMS:
        yield from map(work, items)
        return
    first, second = items[: len(items) // 2], items[len(items) // 2 :]
    with TemporaryFile() as results:
        child = _start(work, second, results)
        try:
            yield from map(work, first)
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        finally:
            _, failed = os.waitpid(child, 0)
        results.seek(0)
        yield from map(work, second) if failed else (pickle.load(results) for _ in second)


def _start(work: Callable[[Item], Result], items: Sequence[Item], results: IO[bytes]) -> int:
    with warnings.catch_warnings():
        # The warning is about locks held by other threads. Ours are idle, and the child uses nothing of theirs.
        warnings.simplefilter("ignore", DeprecationWarning)
        if child := os.fork():
            return child
    status = 1
    try:
        for item in items:
            pickle.dump(work(item), results)
        results.flush()
        status = 0
    finally:
        # The parent's clean-up must not run twice.
        os._exit(status)
