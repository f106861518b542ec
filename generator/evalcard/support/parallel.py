"""Share a long list of work with a second process."""

import multiprocessing
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread
from typing import Any, TypeVar

from evalcard.support.errors import EvalcardError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Below this, starting a process costs more than it saves.
FEWEST_ITEMS = 200
_BATCHES = 100

_IS_ALLOWED = ContextVar("is_allowed", default=False)
_IS_STOPPED = Event()
_JOB = ContextVar[tuple[Callable[[Any], Any], Sequence[Any]]]("job")


@contextmanager
def allowing_second_core() -> Iterator[None]:
    """Allow forking, in a program that owns its process. In any other, a fork could copy a lock that a thread holds."""
    token = _IS_ALLOWED.set(sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1)
    try:
        yield
    finally:
        _IS_ALLOWED.reset(token)


def stop_forking() -> None:
    """Do all later work in this process."""
    _IS_STOPPED.set()


def on_two_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`. A worker takes batches from the end, and this process from the start, until they meet.

    The worker is forked, since it needs all that this process has loaded. It can change files, but not our memory.
    """
    if not _IS_ALLOWED.get() or _IS_STOPPED.is_set() or len(items) < FEWEST_ITEMS:
        yield from map(work, items)
        return
    size = -(-len(items) // _BATCHES)
    batches = [slice(start, start + size) for start in range(0, len(items), size)]
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _start_worker, (work, items))
    try:
        with warnings.catch_warnings():
            # The warning is about locks held by other threads. Ours are idle, and the worker uses nothing of theirs.
            warnings.simplefilter("ignore", DeprecationWarning)
            futures = [pool.submit(_do_batch, batch) for batch in reversed(batches)]
        for batch in batches:
            future = futures.pop()
            yield from map(work, items[batch]) if future.cancel() else future.result()
    except BrokenProcessPool:
        raise EvalcardError("a worker process was killed, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any], items: Sequence[Any]) -> None:
    """Leave Ctrl+C to the parent, and end with it even if it is killed."""
    _JOB.set((work, items))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


def _do_batch(batch: slice) -> list[Any]:
    work, items = _JOB.get()
    return list(map(work, items[batch]))
