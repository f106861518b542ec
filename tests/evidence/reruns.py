"""Drives scripted_harness.py."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.support import write


def git(*arguments):
    identity = ["-c", "user.name=Example", "-c", "user.email=example@example.com"]
    done = subprocess.run(
        ["git", *identity, *map(str, arguments)], capture_output=True, text=True, check=True
    )
    return done.stdout.strip()


class Scripted:
    def __init__(self, folder):
        self._calls = folder / "calls.log"
        words = [sys.executable, "-S", Path(__file__).with_name("scripted_harness.py"), self._calls]
        self.command = shlex.join(map(str, words))

    def will(self, **script):
        write("harness.json", script)

    @property
    def calls(self):
        return list(map(json.loads, self._calls.read_text().splitlines())) if self._calls.exists() else []

    def interrupt(self, subcommand, signal_number):
        """Signals a real evalcard while its command hangs. Gives the exit status and the surviving processes."""
        pids = Path(f"{self._calls}.pids")
        process = subprocess.Popen(
            [sys.executable, "-m", "evalcard", subcommand, "--command", self.command],
            # A shell starts a background job with SIGINT ignored, and its children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        while not pids.exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal_number)
        return process.wait(), [pid for pid in pids.read_text().split() if _is_running(pid)]


def _is_running(pid):
    for _ in range(50):
        try:
            os.kill(int(pid), 0)
        except ProcessLookupError:
            return False
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
        if state.strip().startswith("Z"):
            return False
        time.sleep(0.1)
    return True
