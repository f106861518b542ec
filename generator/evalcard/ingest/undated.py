"""Tell whether an undated file is stored already, or is a new run with the same content.

It is stored if a run was made from the same content and the file has not been written since. Rewriting the
latest run's files within an hour of it, at the same commit, makes no new run either.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from evalcard.formats import limits
from evalcard.ingest.enrich import enriched
from evalcard.ingest.run_parts import JOIN_WINDOW
from evalcard.model.run import Run
from evalcard.support.git import GitError, git
from evalcard.support.times import parse_time


class Stamp(NamedTuple):
    """The source digests and the time in a stored run's header."""

    digests: frozenset[str]
    """One for each file that was a part of it."""
    at: datetime


def source_digest(paths: Iterable[Path]) -> str:
    """A digest of the files' content alone, so that a moved, gzipped or duplicated copy has the same one."""
    digests = sorted({hashlib.sha256(limits.read_file(path)).digest() for path in paths})
    return hashlib.sha256(b"".join(digests)).hexdigest()[:20]


def stamps(stored: Iterable[Path]) -> dict[Path, Stamp]:
    """Read the Stamp of each run file that `add` dated, from its first line."""
    found = {}
    for path in stored:
        with path.open("rb") as file, suppress(ValueError, KeyError):
            if b'"stamped_from"' in (line := file.readline().strip()):
                header = json.loads(line + b"]}" if line.endswith(b"[") else line)
                found[path] = Stamp(frozenset(header["stamped_from"].split()), parse_time(header["at"]))
    return found


def holders(
    run: Run, sources: Sequence[Path], stored: Sequence[Path], load: Callable[[Path], Run]
) -> tuple[dict[Path, Run], frozenset[str]]:
    """The stored files that hold `run` or some of its parts, and the digests of the parts that are left.

    `stored` are the candidate's files of the suite, oldest first.
    """
    own = frozenset(str(run.stamped_from).split())
    # An older stamp has one digest for all of a run's parts.
    whole = source_digest(sources) if len(own) > 1 else None
    made = {path: stamp.digests for path, stamp in stamps(stored).items()}
    made = {path: own if whole in digests else digests for path, digests in made.items()}
    if not (alike := [path for path in reversed(made) if made[path] & own]):
        return {}, own
    written = max(map(_modified, sources))
    latest = _latest_run(stored, load)
    start = min(each.at for each in latest.values())
    commits = {each.commit for each in latest.values()} | {run.commit}
    is_recent = written - start <= JOIN_WINDOW and len(commits - {None}) <= 1

    def is_made_from_them(path: Path, held: Run) -> bool:
        # A run's time is cut to the second.
        if written <= min(held.at + timedelta(seconds=1), _modified(path)):
            return True
        return path in latest and ((is_recent and _agree(held, run)) or _is_as_checked_out(sources))

    found: dict[Path, Run] = {}
    missing = own
    for path in alike:
        if made[path] & missing and is_made_from_them(path, held := load(path)):
            found[path], missing = held, missing - made[path]
    if not missing:
        return found, missing
    # New parts join the latest run within its hour, unless it has other results for their scenarios.
    shared = {path: held for path, held in latest.items() if scenarios_of(held) & scenarios_of(run)}

    def is_part_of_it(path: Path, held: Run) -> bool:
        # A stored part may be absent from this call. If its scenarios came from another file, it ran again.
        has_run_again = not made[path] <= own and scenarios_of(held) <= scenarios_of(run)
        return path in found and not has_run_again and _agree(held, run)

    if all(starmap(is_part_of_it, shared.items())) and run.at - start <= JOIN_WINDOW:
        return shared, own.difference(*(made[path] for path in shared))
    return {}, own


def _agree(held: Run, run: Run) -> bool:
    return enriched(held, run, may_grow=True) is not None


def scenarios_of(run: Run) -> set[str]:
    return {row["scenario"] for row in run.rows}


def _latest_run(stored: Sequence[Path], load: Callable[[Path], Run]) -> dict[Path, Run]:
    """The newest file, and those before it that are parts of the same run."""
    parts = {stored[-1]: (newest := load(stored[-1]))}
    seen = scenarios_of(newest)
    for path in reversed(stored[:-1]):
        own = scenarios_of(held := load(path))
        if not (own and newest.rows) or own & seen or newest.at - held.at > JOIN_WINDOW:
            break
        parts[path], seen = held, seen | own
    return parts


def _modified(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _is_as_checked_out(sources: Sequence[Path]) -> bool:
    """Whether the newest file is as git checked it out, which gives it a new time although nothing ran."""
    newest = max(sources, key=_modified)
    try:
        tracked, written = (
            git("--literal-pathspecs", *command, "--", newest.name, folder=newest.parent)
            for command in (["ls-files"], ["diff-files", "--name-only"])
        )
    except GitError:
        return False
    return bool(tracked) and not written
