"""Run a program with a time limit that also ends whatever it started."""

import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

_TERMINATIONS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


@dataclass(frozen=True)
class Finished:
    status: int | None
    """The exit status; None if it ran out of time."""
    stdout: str
    stderr: str
    milliseconds: int


def split_command(line: str, *, is_windows: bool = sys.platform == "win32") -> list[str]:
    """Split a command as a POSIX shell would, but keep backslashes on Windows. Raises ValueError."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if is_windows:
        words.escape = ""
    return list(words)


@contextmanager
def interrupt_on_termination() -> Iterator[None]:
    """Raise KeyboardInterrupt on SIGTERM and SIGHUP, so that a cancelled job still cleans up."""
    is_main = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, or handled already is left alone.
    taken = [each for each in _TERMINATIONS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for each in taken:
        signal.signal(each, signal.default_int_handler)
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)


def run_command(
    command: Sequence[str],
    *,
    timeout: float,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> Finished:
    """Run one program, with `environment` added to ours. Raises OSError if it cannot start."""
    with interrupt_on_termination(), closing(Processes()) as processes:
        return processes.run(command, timeout=timeout, folder=folder, environment=environment)


class Processes:
    """Programs run from several threads. Closing it ends them all."""

    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._is_closed = False

    def run(
        self,
        command: Sequence[str],
        *,
        timeout: float,
        stdin: str = "",
        folder: Path | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> Finished:
        # Files, not pipes: a grandchild that keeps a pipe open would outlast the time limit.
        with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as err:
            given.write(stdin.encode())
            given.seek(0)
            with self._lock:
                if self._is_closed:
                    return Finished(None, "", "", 0)
                started = time.monotonic()
                process = subprocess.Popen(
                    command,
                    stdin=given,
                    stdout=out,
                    stderr=err,
                    cwd=folder,
                    env={**os.environ, **(environment or {})},
                    start_new_session=True,
                )
                self._running.add(process)
            # Popen.wait(timeout) polls, which would add up to 50 ms to every latency.
            waiter = threading.Thread(target=process.wait, daemon=True)
            try:
                waiter.start()
                waiter.join(min(timeout, threading.TIMEOUT_MAX))
                status, elapsed = process.returncode, round(1000 * (time.monotonic() - started))
            finally:
                _end(process)
                self._running.discard(process)
            for stream in (out, err):
                stream.seek(0)
            return Finished(
                status, out.read().decode(errors="replace"), err.read().decode(errors="replace"), elapsed
            )

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for process in list(self._running):
            _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
