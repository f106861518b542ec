"""Find the results in a repository, and decide how each gets into the scorecard."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from evalcard.formats.reading import Proposal
from evalcard.ingest.collect import Inputs
from evalcard.model.config import Config
from evalcard.model.sources import SourceSettings
from evalcard.starter.preview.groups import UNDATED, Group, RunSeen, look
from evalcard.starter.suggestions import fail_under, globs_for, usual
from evalcard.support.git import GitError, git

# Many files have a column of true and false; only those kept in such a place get a mapping unasked.
_LIKE_RESULTS = re.compile(r"(?i)eval|result|bench|score|report|runs?\b")
_MANY_VERSIONS = 3
_COMMITS_SEARCHED = 5000


@dataclass
class Survey:
    groups: list[Group]
    sources: dict[str, Proposal]
    """By glob: the mappings without which some of the files would not be read."""
    formats: dict[Path, str] = field(default_factory=dict)
    """Every file that holds runs."""
    suites: dict[str, list[RunSeen]] = field(default_factory=lambda: defaultdict(list))
    folders: list[Path] = field(default_factory=list)
    """Folders of results that can be read where they are, in CI too."""
    to_add: list[Path] = field(default_factory=list)
    """Undated, ignored by git, or among other things: these are copied as run files."""
    in_git: dict[Path, int] = field(default_factory=dict)
    """Files whose runs only git can date, or whose earlier runs only git holds, with their number of versions."""
    refused: dict[Path, str] = field(default_factory=dict)

    @property
    def loose(self) -> list[Path]:
        """The files for `init` to add now. One with versions in git waits for `add --from-git`, which dates each."""
        return [path for path in self.to_add if path not in self.in_git]

    @property
    def bars(self) -> dict[str, float]:
        """A `fail_under` for each suite."""
        return {name: bar for name, runs in sorted(self.suites.items()) if (bar := fail_under(usual(runs)))}

    @property
    def directions(self) -> dict[str, str | None]:
        """Each metric, and which way is good where the newest file that holds it shows that."""
        known = {
            key: way
            for group in self.groups
            for each in group.files
            for key, way in each.reading.directions.items()
        }
        return {name: known.get(name) for name in sorted({*self.names("metrics"), *known})}

    def names(self, kind: str) -> list[str]:
        return sorted({name for group in self.groups for name in group.names[kind]})

    def source_settings(self) -> list[SourceSettings]:
        return _settings(self.sources)


def survey(root: Path, config: Config, *, may_map: bool) -> Survey:
    """Find and read the results under `root`.

    With `may_map`, a table that needs a mapping is read with the suggested one.
    """
    groups = look(Inputs(config=config, paths=[root]))
    if sources := _proposed(groups) if may_map else {}:
        groups = look(Inputs(config=config.model_copy(update={"sources": _settings(sources)}), paths=[root]))
    found = Survey(groups, sources)
    files = {each.file: each for group in groups for each in group.files}
    runs = sorted(
        {id(run): run for group in groups for run in group.runs}.values(), key=lambda run: run.header.at
    )
    days = defaultdict(set)
    for run in runs:
        found.suites[run.header.suite].append(run)
        for file in run.files:
            days[files[file].found.path].add(run.header.at.date())
            found.formats[files[file].found.path] = files[file].format
    _gather_refusals(found)
    undated = {
        each.found.path for each in files.values() if any(part.header.at == UNDATED for part in each.parts)
    }
    unread = {each.found.path for each in files.values() if each.skipped} | found.refused.keys()
    _place(found, root, unfit=undated | unread | ignored_by_git(list(found.formats)))
    versions = _versions() if days or undated else Counter()
    found.in_git = {
        path: versions[path] for path in days if len(days[path]) == 1 and versions[path] >= _MANY_VERSIONS
    }
    # Undated files that cannot all be one run may have been committed one after another.
    found.in_git |= {path: versions[path] for path in sorted(undated - days.keys()) if versions[path]}
    return found


def _settings(sources: dict[str, Proposal]) -> list[SourceSettings]:
    return [
        SourceSettings(glob=glob, records=records or None, fields=dict(fields))
        for glob, (records, fields) in sources.items()
    ]


def _proposed(groups: list[Group]) -> dict[str, Proposal]:
    files = [each for group in groups for each in group.files]
    by_proposal = defaultdict(list)
    for each in files:
        if each.reading.proposal and _LIKE_RESULTS.search(each.file.path):
            by_proposal[each.reading.proposal].append(each.found.path)
    every = [each.found.path for each in files]
    return {glob: proposal for proposal, paths in by_proposal.items() for glob in globs_for(paths, every)}


def _gather_refusals(found: Survey) -> None:
    """Record why each file that may hold results was not read."""
    for group in found.groups:
        faults = {file: problem.message for problem in group.problems for file in problem.files}
        for each in group.files:
            path = each.found.path
            # A conflict names two of the files that it leaves out.
            lost = (
                group.problems[0].message
                if each.parts and group.problems and path not in found.formats
                else None
            )
            skipped = each.skipped if each.format and _LIKE_RESULTS.search(each.file.path) else None
            if reason := faults.get(each.file) or lost or skipped:
                found.refused[path] = reason.partition("\n")[0]


def _place(found: Survey, root: Path, unfit: set[Path]) -> None:
    """Sort the results into `folders` and `to_add`. `unfit` holds the files that a build could not use."""
    unusable = {root, *(folder for path in unfit for folder in path.parents)}
    for path in sorted(found.formats):
        # The outermost folder that holds nothing but usable results.
        folder = next((each for each in reversed(path.parents) if each not in unusable), None)
        if folder is None:
            found.to_add.append(path)
        elif folder not in found.folders:
            found.folders.append(folder)


def _versions() -> Counter[Path]:
    """Count each file's committed versions, by its present name.

    One log serves them all, where --follow takes one for each.
    """
    options = ("--relative", "--name-status", "--find-renames", "--format=", "-z")
    log = ask_git("log", f"--max-count={_COMMITS_SEARCHED}", *options)
    versions: Counter[Path] = Counter()
    renamed: dict[str, str] = {}
    for change in log:
        before = next(log)
        after = next(log) if change.startswith("R") else before
        renamed[before] = renamed.get(after, after)
        versions[Path(renamed[before])] += change not in ("D", "R100")
    return versions


def is_site(folder: Path) -> bool:
    return (folder / "history.jsonl").exists()


def ask_git(*arguments: str, stdin: str = "") -> Iterator[str]:
    """Yield the parts of git's answer, or nothing outside a repository or without git."""
    with suppress(GitError):
        yield from filter(None, git(*arguments, stdin=stdin).strip().split("\0"))


def ignored_by_git(paths: list[Path]) -> set[Path]:
    return set(map(Path, ask_git("check-ignore", "--stdin", "-z", stdin="\0".join(map(str, paths)))))
