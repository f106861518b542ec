"""The commits between two runs, and a worktree to run them in. The user's own checkout is only read."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from evalcard.evidence.reruns.harnesses.call import inject
from evalcard.evidence.reruns.injected.sitecustomize import installed_from
from evalcard.support.errors import EvalcardError, quoted

# A hook or `rebase --exec` sets these, and they would point the worktree's commands at the user's checkout.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_SCRATCH, _WORKTREE, _LOCK = "evalcard-", "evalcard-bisect", "in-use"
_UNSHALLOW = "this is a shallow clone; run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


class GitError(EvalcardError):
    pass


@dataclass(frozen=True)
class Range:
    commits: list[str]
    """The good end, then each commit after its parents, and the bad end last."""
    parents: list[list[int]]


@dataclass(frozen=True)
class Worktree:
    scratch: Path
    """Holds the worktree, and is removed with it."""
    folder: Path
    """The one that matches the user's."""
    modules: Path
    variables: dict[str, str]
    """With `modules` in PYTHONPATH, these make Python import the worktree's code."""


class Repository:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._prefix = _git(folder, "rev-parse", "--show-prefix")
        self._root = Path(_git(folder, "rev-parse", "--show-toplevel")).resolve()
        self._was_redirected = False

    def between(self, good: str, bad: str) -> Range:
        good, bad = self._resolve(good), self._resolve(bad)
        listing = _git(
            self._folder, "rev-list", "--parents", "--topo-order", "--reverse", bad, f"^{good}", "--"
        )
        lines = [line.split() for line in listing.splitlines()]
        # A commit with no parent is where a shallow clone was cut.
        if any(len(line) == 1 for line in lines) and self._is_shallow():
            raise EvalcardError(f"commits between {good[:8]} and {bad[:8]} are missing: {_UNSHALLOW}")
        if good != bad and not any(good in line[1:] for line in lines):
            raise EvalcardError(
                f"the first bad commit, {bad[:8]}, does not descend from the last good one, {good[:8]}; "
                "the runs were made on different branches, or history was rewritten"
            )
        places = {commit: place for place, commit in enumerate([good, *(line[0] for line in lines)])}
        return Range(list(places), [[], *([places.get(each, 0) for each in line[1:]] for line in lines)])

    def subject(self, commit: str) -> str:
        return _git(self._folder, "log", "-1", "--no-show-signature", "--format=%s", commit, "--")

    @contextmanager
    def worktree(self, commit: str) -> Iterator[Worktree]:
        """A fresh one for each commit, so that no cache or build outlives it."""
        with TemporaryDirectory(prefix=_SCRATCH, ignore_cleanup_errors=True) as name:
            scratch = Path(name).resolve()
            root, modules = scratch / _WORKTREE, inject("sitecustomize.py", scratch / "python").parent
            variables = {"EVALCARD_CHECKOUT": str(self._root), "EVALCARD_WORKTREE": str(root)}
            with FileLock(scratch / _LOCK):
                try:
                    _git(self._folder, "worktree", "add", "--detach", str(root), commit)
                    yield Worktree(scratch, root / self._prefix, modules, variables)
                finally:
                    self._was_redirected |= (modules / "started").exists()
                    self._remove(root)

    @property
    def may_have_run_checkout(self) -> bool:
        """The checkout is installed as a package, and no Python was seen to prefer a worktree to it."""
        return not self._was_redirected and bool(installed_from(self._root))

    def tidy(self) -> None:
        """Remove the worktrees of a bisect that was killed. One that is running holds its lock."""
        for line in _git(self._folder, "worktree", "list", "--porcelain").splitlines():
            root = Path(line.removeprefix("worktree "))
            if (
                line.startswith("worktree ")
                and root.name == _WORKTREE
                and root.parent.name.startswith(_SCRATCH)
            ):
                with suppress(Timeout, OSError), FileLock(root.parent / _LOCK, blocking=False):
                    if self._remove(root):
                        shutil.rmtree(root.parent)

    def _remove(self, root: Path) -> bool:
        with suppress(GitError):
            _git(self._folder, "worktree", "remove", "--force", "--force", str(root))
            return True
        return False

    def _resolve(self, name: str) -> str:
        """A branch's name will not do: it has moved since the run."""
        revision = name if re.fullmatch(r"[0-9a-fA-F]{4,64}", name) else f"refs/tags/{name}"
        try:
            return _git(self._folder, "rev-parse", "--verify", f"{revision}^{{commit}}")
        except GitError:
            fix = _UNSHALLOW if self._is_shallow() else "fetch it, or run this where the commit is"
            raise EvalcardError(f"this repository has no commit or tag {quoted(name)}: {fix}") from None

    def _is_shallow(self) -> bool:
        return _git(self._folder, "rev-parse", "--is-shallow-repository") == "true"


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", "-c", f"core.hooksPath={os.devnull}", *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", errors="replace"
        )
    except FileNotFoundError:
        raise EvalcardError("bisect needs git; install it") from None
    if done.returncode:
        raise GitError(f"git says: {done.stderr.strip()}")
    return done.stdout.removesuffix("\n")
