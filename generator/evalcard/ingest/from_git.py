"""Add every committed version of a file that each run overwrote."""

import os
import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from evalcard.ingest.add import Addition, AddReport, add
from evalcard.ingest.ci import Job
from evalcard.ingest.collect import Inputs
from evalcard.ingest.undated import source_digest, stamps
from evalcard.ingest.warning_groups import grouped
from evalcard.support.errors import BadFilesError, EvalcardError, problem_messages
from evalcard.support.git import GitError, git_bytes

# The commit and its date; the blob before and after; the kind of change; the old path, if any, and the path.
_CHANGE = re.compile(r"(\w+) (\d+)\0\n:\d+ \d+ (\w+) (\w+) (?:([RC])\d+\0[^\0]+|([A-Z]))\0([^\0]+)\0")


class _Version(NamedTuple):
    commit: str
    at: datetime
    path: str
    """From the repository's root, as it was then."""


def add_from_git(inputs: Inputs, into: Path, *, keep_text: bool | None) -> AddReport:
    """Add each committed version of the files.

    One that cannot be read gets a warning, since history cannot be corrected.
    """
    histories = {file: _versions(file, inputs) for file in inputs.paths}
    times = {version.at for versions in histories.values() for version in versions}
    # A plain `add` dated these by its clock, so only their content shows that they are there.
    # Each stands for one version, the newest: an earlier night may well have had the same results.
    plain = {stamp for stamp in stamps(into.glob("*/*.json")).values() if stamp.at not in times}
    already_added = Counter(digest for stamp in plain for digest in stamp.digests)
    additions: dict[Path, Addition] = {}
    warnings: list[tuple[str, str]] = []
    redacted = read = 0
    for file, versions in histories.items():
        for version in versions:
            label, said = f"{file}@{version.commit[:7]}", list[str]()
            with TemporaryDirectory(prefix="evalcard-") as folder:
                copy = Path(folder, _place_in_project(file, inputs))
                copy.parent.mkdir(parents=True, exist_ok=True)
                try:
                    copy.write_bytes(_git(file, "cat-file", "--filters", f"{version.commit}:{version.path}"))
                    if already_added[digest := source_digest([copy])]:
                        already_added[digest] -= 1
                    else:
                        reading = replace(
                            _inputs_for_copy(inputs, file, Path(folder), version.at), warn=said.append
                        )
                        job = Job(version.commit)
                        report = add(
                            reading, into, keep_text=keep_text, job=job, now=version.at, is_from_git=True
                        )
                        additions = {each.path: each for each in report.additions} | additions
                        redacted += report.redacted
                    read += 1
                except EvalcardError as error:
                    fault = (
                        "\n".join(problem_messages(error.problems))
                        if isinstance(error, BadFilesError)
                        else str(error)
                    )
                    inputs.warn(f"{label}: not added: {fault.replace(f'{copy}: ', '')}")
                warnings += ((label, warning.replace(f"{copy}: ", "")) for warning in said)
    for warning in grouped(warnings):
        inputs.warn(warning)
    if not read:
        raise EvalcardError(f"{', '.join(map(str, inputs.paths))}: no committed version could be added")
    return AddReport([additions[path] for path in sorted(additions)], redacted, [])


def _place_in_project(file: Path, inputs: Inputs) -> Path:
    """The file's path within the project. Its copy keeps that path, since a query may take names from the folders."""
    steps = Path(os.path.relpath(file, inputs.config.resolve("."))).parts
    return Path(*(step for step in steps if step != ".."))


def _inputs_for_copy(inputs: Inputs, file: Path, root: Path, at: datetime) -> Inputs:
    """Inputs that read the copy with the original's [[sources]] settings, dated by the commit and not by its name."""
    settings = inputs.config.source_settings(file).model_copy(update={"glob": "**", "at": at})
    config = inputs.config.moved_to(root).model_copy(update={"sources": [settings]})
    return replace(inputs, config=config, paths=[root / _place_in_project(file, inputs)], at=at)


def _versions(file: Path, inputs: Inputs) -> list[_Version]:
    """List the file's committed versions. The newest is first, so that it wins where two disagree about one run."""
    if file.is_dir():
        raise EvalcardError(
            f"{file}: --from-git takes files, not a folder; name the file that each run overwrites"
        )
    if _git(file, "rev-parse", "--is-shallow-repository").strip() == b"true":
        inputs.warn(
            f"{file}: this is a shallow clone, so older versions are missing and the oldest one may be dated too "
            "late; run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
        )
    # The author's date survives a rebase, so adding again finds the same runs.
    options = ("--follow", "--raw", "-z", "--no-abbrev", "--no-show-signature", "--root", "--format=%H %at")
    log = _git(file, "log", *options, "--", file.name).decode(errors="surrogateescape")
    changes = []
    for commit, seconds, before, after, moved, kind, path in _CHANGE.findall(log):
        if kind != "D" and (before != after or moved == "C"):
            changes.append((commit, datetime.fromtimestamp(int(seconds), UTC), path))
        # Git also follows a copy, into the history of some other results.
        if moved == "C":
            break
    if not changes:
        raise EvalcardError(f"{file}: git holds no version of it; commit it, or add it without --from-git")
    versions: dict[datetime, _Version] = {}
    for commit, written, path in reversed(changes):
        at = written
        while at in versions:
            at += timedelta(seconds=1)
        versions[at] = _Version(commit, at, path)
    return list(reversed(versions.values()))


def _git(file: Path, *arguments: str) -> bytes:
    try:
        return git_bytes("--literal-pathspecs", *arguments, folder=file.parent)
    except GitError as error:
        raise EvalcardError(f"{file}: {error}") from None
