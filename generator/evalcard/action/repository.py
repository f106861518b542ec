"""Read and write a remote branch without touching the job's own checkout."""

import os
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evalcard.action.runner import Context, Runner
from evalcard.support.errors import EvalcardError
from evalcard.support.git import GitError, git

SITE_BRANCH = "gh-pages"
# Each lost race means that another job won, so this is how many may finish at the same moment.
MOST_TRIES = 30

_CLOCK_SLACK_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Snapshot:
    """A branch's files, unpacked in a folder of their own."""

    branch: str
    folder: Path
    tip: str | None
    """None if there is no such branch."""
    spare: str | None
    """The last commit that evalcard pushed to it, kept under a reference that outlives the branch."""

    @property
    def commit(self) -> str | None:
        return self.tip or self.spare


def spare_reference(branch: str) -> str:
    return f"refs/evalcard/{branch}"


class Repository:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._remote = runner, runner.context.remote
        self._variables = _variables(runner.context)
        self.top = Path.cwd()
        try:
            top, self._git_folder, shallow = self._git(
                "rev-parse", "--show-toplevel", "--absolute-git-dir", "--is-shallow-repository"
            ).splitlines()
        except GitError as error:
            raise GitError(f"{error}; check the repository out first, as actions/checkout does") from None
        self.top, self._is_shallow = Path(top).resolve(), shallow == "true"

    def relative(self, path: Path) -> Path:
        if not path.resolve().is_relative_to(self.top):
            raise EvalcardError(f"{path}: must be inside the repository")
        return path.resolve().relative_to(self.top)

    def head(self) -> str:
        return self._git("rev-parse", "HEAD")

    def untouched_files(self) -> set[Path]:
        """List the committed files that nothing has written since the checkout."""
        tracked, written = (
            set(self._git(*command, "-z").split("\0"))
            for command in (["ls-files"], ["diff-files", "--name-only"])
        )
        return {self.top / name for name in tracked - written if name}

    def tip(self, branch: str) -> str | None:
        return self._look_up(f"refs/heads/{branch}")[0]

    def tip_if_known(self, branch: str) -> str:
        """Look up a branch's commit. Empty if there is no such branch, or the remote does not answer."""
        try:
            return self.tip(branch) or ""
        except GitError:
            return ""

    def has_moved(self, snapshot: Snapshot) -> bool:
        """Whether someone else has pushed since the snapshot.

        False if the remote does not answer, to stop retries.
        """
        try:
            return self.tip(snapshot.branch) != snapshot.tip
        except GitError:
            return False

    def commits_after(self, commit: str, branch: str) -> set[str]:
        """List the commits on `branch` that descend from `commit`, or all recent ones if a force-push removed it."""
        if (tip := self.tip(branch)) is None or tip == commit:
            return set()
        self._fetch(tip)
        dates = self._git("log", "--no-walk", "--ignore-missing", "--format=%ct", commit, tip).split()
        self._fetch(tip, f"--shallow-since={min(map(int, dates)) - _CLOCK_SLACK_SECONDS} +0000")
        descendants = len(dates) > 1 and self._git("rev-list", "--ancestry-path", f"{commit}..{tip}")
        return set((descendants or self._git("rev-list", tip)).split()) - {commit}

    def unpack(self, branch: str, folder: Path, needed: Sequence[Path] = ()) -> Snapshot:
        """Fetch a branch's files into `folder`. Git LFS files are downloaded only if they are under `needed`."""
        folder.mkdir(parents=True)
        snapshot = Snapshot(branch, folder, *self._look_up(f"refs/heads/{branch}", spare_reference(branch)))
        if snapshot.commit:
            self._fetch(snapshot.commit)
            self._git("read-tree", snapshot.commit, within=snapshot)
            self._git("checkout-index", "--all", within=snapshot, GIT_LFS_SKIP_SMUDGE="1")
            if large := self._in_lfs(snapshot, needed):
                self._git("checkout-index", "--force", "-z", "--stdin", within=snapshot, given=large)
        return snapshot

    def push(
        self, snapshot: Snapshot, paths: Sequence[Path], message: str, *, always: bool = False
    ) -> Snapshot:
        """Commit and push `paths`, if they changed. The push is never forced, so no other job's work is lost."""
        if present := [path.as_posix() for path in paths if (snapshot.folder / path).exists()]:
            self._git("--literal-pathspecs", "add", "--force", "--", *present, within=snapshot)
        tree, commit = self._git("write-tree", within=snapshot), snapshot.tip
        if not commit or always or tree != self._git("rev-parse", f"{commit}^{{tree}}"):
            parent = ["-p", snapshot.commit] if snapshot.commit else []
            commit = self._git("commit-tree", tree, *parent, "-m", message)
            # What Git LFS's own hook would do, if hooks ran.
            if self._in_lfs(snapshot, paths):
                update = (
                    f"{commit} {commit} refs/heads/{snapshot.branch} {snapshot.commit or '0' * len(commit)}\n"
                )
                self._git("lfs", "pre-push", self._remote, given=update)
            self._send(f"{commit}:refs/heads/{snapshot.branch}")
        if commit != snapshot.spare and snapshot.branch not in (SITE_BRANCH, self._runner.context.branch):
            try:
                self._send(f"+{commit}:{spare_reference(snapshot.branch)}")
            except GitError as error:
                self._runner.warn(
                    f"The branch {snapshot.branch} could not be restored if it were deleted: {error}"
                )
        return replace(snapshot, tip=commit, spare=commit)

    def _look_up(self, *references: str) -> list[str | None]:
        listing = (line.split() for line in self._git("ls-remote", self._remote, *references).splitlines())
        return list(map({name: commit for commit, name in listing}.get, references))

    def _fetch(self, commit: str, depth: str = "--depth=1") -> None:
        """Fetch a commit. `depth` applies only to a shallow clone, so that a full one stays full."""
        limit = [depth] if self._is_shallow else []
        self._git("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", *limit, self._remote, commit)

    def _send(self, refspec: str) -> None:
        self._git("push", "--quiet", "--no-verify", self._remote, refspec)

    def _in_lfs(self, snapshot: Snapshot, paths: Sequence[Path]) -> str:
        patterns = [f":(literal,attr:filter=lfs){path.as_posix()}" for path in paths]
        return self._git("ls-files", "-z", "--", *patterns, within=snapshot) if patterns else ""

    def _git(self, *arguments: str, within: Snapshot | None = None, given: str = "", **variables: str) -> str:
        if within:
            variables |= {
                "GIT_DIR": self._git_folder,
                "GIT_WORK_TREE": str(within.folder),
                "GIT_INDEX_FILE": f"{within.folder}.index",
            }
        folder = within.folder if within else self.top
        return git(*arguments, folder=folder, stdin=given, variables=self._variables | variables).strip()


def _variables(context: Context) -> dict[str, str]:
    """Configure git through its environment, so that the token is never on disk and goes only to this server."""
    settings = [("core.sparseCheckout", "false")]
    if context.token:
        credentials = b64encode(f"{context.user}:{context.token}".encode()).decode()
        # The empty value clears a header that the checkout may have left.
        for value in ("", f"Authorization: Basic {credentials}"):
            settings.append((f"http.{context.server}/.extraheader", value))
    first = int(os.environ.get("GIT_CONFIG_COUNT", 0))
    variables = {"GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, start=first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    for role in ("AUTHOR", "COMMITTER"):
        variables[f"GIT_{role}_NAME"], variables[f"GIT_{role}_EMAIL"] = context.committer
    return variables
