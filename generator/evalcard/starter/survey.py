"""Find the results in a repository, and decide how each gets into the scorecard."""

import os
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from evalcard.formats import read_file
from evalcard.formats.junit import reader as junit
from evalcard.formats.source import Source
from evalcard.formats.table.advice import Proposal, propose
from evalcard.formats.table.reader import layout_of
from evalcard.ingest import outcomes
from evalcard.ingest.clean import rows_of
from evalcard.ingest.discover import find_files
from evalcard.model.config import Config
from evalcard.model.run import Run
from evalcard.model.sources import SourceSettings
from evalcard.starter.suggestions import SuiteSeen, globs_for
from evalcard.support.errors import FormatError

# Stands in for a time, so that an undated file can be told from an unreadable one.
_UNDATED = datetime(1999, 1, 1, tzinfo=UTC)
# Many files have a column of true and false; only those kept in such a place get a mapping unasked.
_LIKE_RESULTS = re.compile(r"(?i)eval|result|bench|score|report|runs?\b")
_MANY_VERSIONS = 3
_COMMITS_SEARCHED = 5000


@dataclass
class Survey:
    formats: dict[Path, str] = field(default_factory=dict)
    """Every file that holds runs."""
    suites: dict[str, SuiteSeen] = field(default_factory=lambda: defaultdict(SuiteSeen))
    metrics: set[str] = field(default_factory=set)
    labels: set[str] = field(default_factory=set)
    params: set[str] = field(default_factory=set)
    columns: Counter[str] = field(default_factory=Counter)
    """How tables were read, in words."""
    sources: dict[str, Proposal] = field(default_factory=dict)
    """By glob: the mappings without which some of the files would not be read."""
    folders: list[Path] = field(default_factory=list)
    """Can be read where they are, in CI too."""
    to_add: list[Path] = field(default_factory=list)
    """Undated, ignored by git, or among other things: these are copied as run files."""
    overwritten: dict[Path, int] = field(default_factory=dict)
    """Files whose earlier runs are in git, with their number of versions."""
    refused: dict[Path, str] = field(default_factory=dict)

    @property
    def loose(self) -> list[Path]:
        """A file with versions waits for `add --from-git`, which dates each by its commit."""
        return [path for path in self.to_add if path not in self.overwritten]

    @property
    def bars(self) -> dict[str, float]:
        """A `fail_under` for each suite. JUnit's suites are named only once their files are joined."""
        if len(self.suites) > 1 and junit.NAME in self.formats.values():
            return {}
        return {name: bar for name, seen in sorted(self.suites.items()) if (bar := seen.fail_under)}

    def source_settings(self) -> list[SourceSettings]:
        return [
            SourceSettings(glob=glob, records=records or None, fields=dict(fields))
            for glob, (records, fields) in self.sources.items()
        ]


def survey(root: Path, config: Config, *, may_map: bool) -> Survey:
    """With `may_map`, a table that needs a mapping is read with the one that its values bear out."""
    site = config.resolve(config.out)
    paths = [each.path for each in find_files([root], config.sources, [site] if is_site(site) else [])]
    reader = _Reader(paths)
    found = reader.found
    for path in paths:
        reader.read(path, config)
    if may_map:
        for proposal, group in reader.proposals.items():
            found.sources |= dict.fromkeys(globs_for(group, paths), proposal)
        config = config.model_copy(update={"sources": found.source_settings()})
        for path in [path for group in reader.proposals.values() for path in group]:
            reader.read(path, config)
    unfit = reader.unfit | ignored_by_git(list(found.formats))
    spoiled = {root, *(folder for path in unfit for folder in path.parents)}
    for path in found.formats:
        # The outermost folder that holds nothing but usable results.
        folder = next((each for each in reversed(path.parents) if each not in spoiled), None)
        if folder is None:
            found.to_add.append(path)
        elif folder not in found.folders:
            found.folders.append(folder)
    versions = _versions() if reader.of_one_day else Counter()
    found.overwritten = {
        path: versions[path] for path in reader.of_one_day if versions[path] >= _MANY_VERSIONS
    }
    return found


def _versions() -> Counter[Path]:
    """By each file's present name. One log serves them all, where --follow would take one for each."""
    options = ("--relative", "--name-status", "--find-renames", "--format=", "-z")
    log = git("log", f"--max-count={_COMMITS_SEARCHED}", *options)
    versions: Counter[Path] = Counter()
    renamed: dict[str, str] = {}
    for change in log:
        before = next(log)
        after = next(log) if change.startswith("R") else before
        renamed[before] = renamed.get(after, after)
        versions[Path(renamed[before])] += change not in ("D", "R100")
    return versions


class _Reader:
    def __init__(self, paths: list[Path]) -> None:
        self.found = Survey()
        self.unfit: set[Path] = set()
        self.of_one_day: list[Path] = []
        self.proposals: dict[Proposal, list[Path]] = defaultdict(list)
        self._real_paths = set(map(os.path.realpath, paths))

    def read(self, path: Path, config: Config) -> None:
        source = Source(path, config, _UNDATED, inputs=self._real_paths)
        self.found.refused.pop(path, None)
        self.unfit.discard(path)
        try:
            format_name, runs = read_file.read(source)
        except FormatError as error:
            self.found.refused[path] = str(error)
            format_name, runs = None, []
        layout = layout_of(source)
        if layout and not layout.is_sure:
            format_name = None
            if _LIKE_RESULTS.search(path.as_posix()):
                self.found.refused.setdefault(path, "".join(source.warnings).removeprefix("skipped: "))
                offer = propose(layout.table, layout.columns, layout.records)
                if offer and layout.is_whole and not source.settings.is_mapped:
                    self.proposals[offer[0]].append(path)
        if format_name is None or any(run.at == _UNDATED for run in runs):
            self.unfit.add(path)
        if format_name and runs:
            self.found.formats[path] = format_name
            self._take(runs, format_name, source)
            self.of_one_day += [path] * (len({run.at.date() for run in runs}) == 1)
            if layout:
                read_as = (f"{each.name} as {key}" for key, each in layout.columns.items() if "." not in key)
                self.found.columns[", ".join(read_as)] += 1

    def _take(self, runs: list[Run], format_name: str, source: Source) -> None:
        for run in runs:
            settings, pass_at = source.config.settings(run.suite), source.scoring(run.suite).pass_at
            origins = outcomes.take_verdicts(run, format_name, settings, pass_at)
            # Files come in no order of time, so each is read by its own scores.
            scale = outcomes.Scales(source.config, defers=True).of(run, origins)
            outcomes.decide(run, scale, origins, source.config, as_written=True)
            self.found.suites[run.suite].add(run, scale)
            self.found.metrics.update(name for row in rows_of(run) for name in row.get("metrics") or ())
            self.found.labels.update(name for row in rows_of(run) for name in row.get("labels") or ())
            self.found.params.update(run.params)


def is_site(folder: Path) -> bool:
    return (folder / "history.jsonl").exists()


def git(*arguments: str, stdin: str = "") -> Iterator[str]:
    """Nothing, outside a repository or without git."""
    try:
        done = subprocess.run(
            ["git", *arguments], input=stdin, capture_output=True, encoding="utf-8", errors="replace"
        )
    except FileNotFoundError:
        return
    yield from filter(None, done.stdout.strip().split("\0"))


def ignored_by_git(paths: list[Path]) -> set[Path]:
    return set(map(Path, git("check-ignore", "--stdin", "-z", stdin="\0".join(map(str, paths)))))
