"""Find the result files under the paths a user gave."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from evalcard.formats import deepeval
from evalcard.formats.query import aider_folder, shipped
from evalcard.formats.workbook import WORKBOOKS
from evalcard.model.sources import SourceSettings
from evalcard.support.errors import EvalcardError, InputFile

MANIFEST = ".evalcard-files"
"""Lists what a build wrote. A folder that holds it is a site, never a source of results."""

_SUFFIXES = WORKBOOKS + tuple(
    f".{kind}{packing}"
    for kind in ("json", "jsonl", "ndjson", "eval", "xml", "csv", "tsv")
    for packing in ("", ".gz")
)
# Where AgentV keeps its index, DeepEval its newest report, and ADK and aider their results.
_READ_THOUGH_HIDDEN = (".internal", ".deepeval", deepeval.LATEST, shipped.ADK_FOLDER, aider_folder.RESULTS)
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "__MACOSX", "site-packages"}


@dataclass(frozen=True)
class Found:
    path: Path
    name: str
    """The path below the folder that was given, so that a site never shows where it was built."""
    is_named: bool
    """Given by name, not met inside a folder."""

    @cached_property
    def real_path(self) -> str:
        return os.path.realpath(self.path)

    @property
    def file(self) -> InputFile:
        return InputFile(self.name, str(self.path))


def find_files(
    paths: Iterable[Path], sources: Sequence[SourceSettings] = (), ignoring: Collection[Path] = ()
) -> list[Found]:
    """List each result file once, in an order that does not depend on the order of `paths`."""
    found: list[Found] = []
    missing = []
    ignored = {Path(os.path.realpath(path)) for path in ignoring}
    for path in paths:
        if path.is_dir():
            files = (file for file, reason in _walk(path, sources, ignored, visited=set()) if not reason)
            found += (Found(file, file.relative_to(path).as_posix(), is_named=False) for file in files)
        elif path.exists():
            found.append(Found(path, path.name, is_named=True))
        else:
            missing.append(
                f"{path}: no such file or folder; name your results, or set `data` in evalcard.toml"
            )
    if missing:
        raise EvalcardError("\n".join(missing))
    # DeepEval's hidden copy of its newest report would count that run twice.
    if any(entry.path.name.startswith("test_run_") for entry in found):
        found = [entry for entry in found if entry.is_named or entry.path.name != deepeval.LATEST]
    unique: dict[str, Found] = {}
    for entry in sorted(found, key=lambda entry: (not entry.is_named, entry.name, str(entry.path))):
        unique.setdefault(entry.real_path, entry)
    return sorted(unique.values(), key=lambda entry: (entry.name, str(entry.path)))


def passed_over(paths: Iterable[Path], sources: Sequence[SourceSettings]) -> dict[str, list[Path]]:
    """What a search of these folders leaves out, by the reason."""
    left: dict[str, list[Path]] = defaultdict(list)
    for folder in filter(Path.is_dir, paths):
        for path, reason in _walk(folder, sources, ignored=set(), visited=set()):
            if reason and not path.name.startswith(".git"):
                left[reason].append(path)
    return left


def _walk(
    folder: Path, sources: Sequence[SourceSettings], ignored: set[Path], visited: set[Path]
) -> Iterator[tuple[Path, str]]:
    """Each file, and each folder that is not entered, with the reason if it is left out."""
    visited.add(folder.resolve())
    for entry in sorted(folder.iterdir(), key=str):
        name = entry.name
        is_asked_for = name in _READ_THOUGH_HIDDEN or any(source.asks_for(name) for source in sources)
        if name.startswith((".", "~$")) and not is_asked_for:
            yield entry, "hidden"
        elif not entry.is_dir():
            yield (
                entry,
                ""
                if is_asked_for or name.lower().endswith(_SUFFIXES)
                else "not a kind of file that is searched for",
            )
        elif name in _SKIPPED_FOLDERS:
            yield entry, "dependencies"
        elif entry.resolve() in ignored or (entry / MANIFEST).exists():
            yield entry, "a built site"
        elif entry.resolve() not in visited:
            yield from _walk(entry, sources, ignored, visited)
