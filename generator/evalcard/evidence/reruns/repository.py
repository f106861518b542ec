"""The commits between two runs, and a worktree to run them in. The user's own checkout is only read."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from evalcard.evidence.reruns.harnesses.call import inject
from evalcard.evidence.reruns.injected.sitecustomize import installed_from
from evalcard.support.errors import EvalcardError, quoted
from evalcard.support.formatting import listed
from evalcard.support.git import GitError, git

_SCRATCH, _WORKTREE, _LOCK = "evalcard-", "evalcard-bisect", "in-use"
_UNSHALLOW = "this is a shallow clone; run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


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
        self._prefix = git("rev-parse", "--show-prefix", folder=folder)
        self._root = Path(git("rev-parse", "--show-toplevel", folder=folder)).resolve()
        self._opened: set[str] = set()
        """The checkout's files that the command opened. Only Python reports them."""
        self._ran_python = False

    def between(self, good: str, bad: str) -> Range:
        good, bad = self._resolve(good), self._resolve(bad)
        listing = git(
            "rev-list", "--parents", "--topo-order", "--reverse", bad, f"^{good}", "--", folder=self._folder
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
        return git("log", "-1", "--no-show-signature", "--format=%s", commit, "--", folder=self._folder)

    @contextmanager
    def worktree(self, commit: str) -> Iterator[Worktree]:
        """Check a commit out in a fresh worktree, so that no cache or build carries over to the next."""
        with TemporaryDirectory(prefix=_SCRATCH, ignore_cleanup_errors=True) as name:
            scratch = Path(name).resolve()
            root, modules = scratch / _WORKTREE, inject("sitecustomize.py", scratch / "python").parent
            variables = {"EVALCARD_CHECKOUT": str(self._root), "EVALCARD_WORKTREE": str(root)}
            with FileLock(scratch / _LOCK):
                try:
                    git("worktree", "add", "--detach", str(root), commit, folder=self._folder)
                    yield Worktree(scratch, root / self._prefix, modules, variables)
                finally:
                    with suppress(FileNotFoundError):
                        self._opened.update(os.fsdecode((modules / "opened").read_bytes()).split("\0"))
                        self._ran_python = True
                    self._remove(root)

    def why_commits_ran_alike(
        self, span: Range, command: Sequence[str], results: Sequence[Path]
    ) -> str | None:
        """Say how the command may have used the checkout in place of each commit's worktree, if it may have."""
        good, bad, root = span.commits[0], span.commits[-1], self._root
        changed = git("diff", "--name-only", "--no-renames", "-z", good, bad, "--", folder=root).split("\0")
        named = " ".join(command)
        # A program other than Python may read whatever lies beside a file that it is given.
        tracked = "" if self._ran_python else git("ls-tree", "-r", "--name-only", "-z", good, folder=root)
        read = [name for name in tracked.split("\0") if name and str(root / name) in named]
        # Stored results may quote a path, but do not read it. git grep fails if it finds nothing.
        left_out = [
            f":(exclude,literal){each}" for each in map(Path.resolve, results) if root in each.parents
        ]
        with suppress(GitError):
            named += git("grep", "-hIF", "-e", str(root), good, "--", *left_out, folder=root)
        read += [
            name
            for name in changed
            if name and (str(root / name) in self._opened or str(root / name) in named)
        ]
        if read:
            return (
                f"the command reads {listed(sorted(set(read)))} from your checkout. "
                "Use paths that are relative to its working folder."
            )
        if not self._ran_python and installed_from(root):
            return "your checkout is installed as a package. Let the command keep the PYTHONPATH that it is given."
        return None

    def tidy(self) -> None:
        """Remove the worktrees of a bisect that was killed. One that is running holds its lock."""
        for line in git("worktree", "list", "--porcelain", folder=self._folder).splitlines():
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
            git("worktree", "remove", "--force", "--force", str(root), folder=self._folder)
            return True
        return False

    def _resolve(self, name: str) -> str:
        """Resolve a hash or a tag. A branch's name is refused, since it has moved since the run."""
        revision = name if re.fullmatch(r"[0-9a-fA-F]{4,64}", name) else f"refs/tags/{name}"
        try:
            return git("rev-parse", "--verify", f"{revision}^{{commit}}", folder=self._folder)
        except GitError:
            fix = _UNSHALLOW if self._is_shallow() else "fetch it, or run this where the commit is"
            raise EvalcardError(f"this repository has no commit or tag {quoted(name)}: {fix}") from None

    def _is_shallow(self) -> bool:
        return git("rev-parse", "--is-shallow-repository", folder=self._folder) == "true"
