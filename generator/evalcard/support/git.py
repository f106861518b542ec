"""Run git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from evalcard.support.errors import EvalcardError

# Inside a git hook, these would point git at the hook's repository instead of the folder's.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# A project's own hooks and monitor are programs, and must not see a token or stop a job.
_SETTINGS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")


class GitError(EvalcardError):
    """Git failed, or is not installed."""


def git_bytes(
    *arguments: str, folder: Path | None = None, stdin: str = "", variables: Mapping[str, str] | None = None
) -> bytes:
    """Run git, with `variables` added to its environment, and return what it prints."""
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    try:
        done = subprocess.run(
            ["git", *_SETTINGS, "-C", folder or ".", *arguments],
            env={**environment, **(variables or {})},
            input=os.fsencode(stdin),
            capture_output=True,
        )
    except FileNotFoundError:
        raise GitError("this needs git; install it") from None
    if done.returncode:
        command = next(each for each in arguments if not each.startswith("-"))
        raise GitError(f"git {command} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def git(
    *arguments: str, folder: Path | None = None, stdin: str = "", variables: Mapping[str, str] | None = None
) -> str:
    """Run git and return its output as text, without the last line break."""
    output = git_bytes(*arguments, folder=folder, stdin=stdin, variables=variables)
    return output.decode(errors="replace").removesuffix("\n")
