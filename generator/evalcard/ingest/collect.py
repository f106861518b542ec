"""Read many files into distinct runs, gathering every problem on the way."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from evalcard.formats import history_file, run_file, tau2_bench
from evalcard.formats.inspect import reader as inspect_ai
from evalcard.formats.junit import reader as junit
from evalcard.formats.lm_eval import reader as lm_eval
from evalcard.formats.query.shipped import LIGHTEVAL
from evalcard.formats.table import reader as table
from evalcard.ingest import identity, migrations, run_parts, series
from evalcard.ingest.discover import Found, find_files, passed_over
from evalcard.ingest.load_file import Prepared, Preparer
from evalcard.ingest.load_query import with_queries_run
from evalcard.ingest.merge import ConflictError, merge, uncombined
from evalcard.ingest.outcomes import Scales, has_bare_scores
from evalcard.ingest.spool import Spool, SpooledRun, temporary_spool
from evalcard.ingest.warning_groups import grouped
from evalcard.model.config import Config
from evalcard.model.run import Run
from evalcard.support.errors import (
    BadFilesError,
    EvalcardError,
    FormatError,
    InputFile,
    Problem,
    preview_hint,
)
from evalcard.support.formatting import listed
from evalcard.support.parallel import on_two_cores

RunKey = tuple[str, str, str]
Track = Callable[[Sequence[Found]], Iterable[Found]]

# Their scenarios are numbers that mean something else in each task.
_NUMBERED_TASKS = (inspect_ai.NAME, lm_eval.NAME, tau2_bench.NAME, LIGHTEVAL.NAME)
_SIDE_FILE = "it holds no results of its own; if it is a side file, name the folder of the whole run"


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """Which results to read, and how."""

    config: Config
    paths: Sequence[Path] = ()
    at: datetime | None = None
    """Dates files that hold no time and have no date in their path."""
    out: Path | None = None
    suite: str | None = None
    """Replaces the name that the files give, as does `candidate`."""
    candidate: str | None = None
    shows: Literal["numbers", "notes", "text"] = "text"
    """The most that the command can show. Text beyond it is dropped before redaction, which is slow."""
    follows_publish: bool = False
    """Even where runs are collected as written, text that `publish` rules out is dropped."""
    longest_text: int | None = None
    """The caller cuts inputs and outputs to this length, so their far ends need not be redacted."""
    earlier: Sequence[SpooledRun] = ()
    """Runs that were collected before, and whose names these follow."""
    track: Track = iter
    """Wraps the files as they are read, to show progress."""
    warn: Callable[[str], None] = lambda _message: None

    @property
    def locations(self) -> list[Path]:
        return list(self.paths) or [self.config.resolve(path) for path in self.config.data]

    @property
    def site(self) -> Path:
        return self.out or self.config.resolve(self.config.out)

    def without_answers(self) -> "Inputs":
        """These inputs for a command that shows no answers, which saves the time of redacting them."""
        return replace(self, shows="notes")

    def files(self) -> list[Found]:
        """Find the result files. Sheets of reviews are left out, since they look just like tables of results."""
        sites = [self.site, self.config.resolve(self.config.out)]
        reviews = {str(path.resolve()) for path in self.config.review_files()}
        found = find_files(self.locations, self.config.sources, sites)
        return [each for each in found if each.real_path not in reviews]

    def passed_over(self) -> list[str]:
        """A line for each kind of entry that the search left out."""
        left = passed_over(self.locations, self.config.sources)
        return [f"Passed over ({reason}): {listed(list(map(str, paths)))}" for reason, paths in left.items()]


class Skipped(NamedTuple):
    name: str
    """Safe to publish, as is the reason."""
    reason: str


@dataclass(kw_only=True)
class Collection:
    runs: list[SpooledRun] = field(default_factory=list)
    formats: dict[InputFile, str] = field(default_factory=dict)
    """Each file that held runs, with the name of its format."""
    origins: dict[InputFile, list[Path]] = field(default_factory=dict)
    """For each file: itself, and the files beside it that its runs were made from."""
    prepared: list[Prepared] = field(default_factory=list)
    """What came of each file, before runs were joined."""
    problems: list[Problem] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    """Files in the folders that gave no run, other than a harness's side files."""
    notices: set[tuple[str, str]] = field(default_factory=set)
    """Warnings that readers of the site need too, each with its suite."""
    redacted: int = 0

    @property
    def unread(self) -> list[str]:
        return sorted({file.name for problem in self.problems for file in problem.files})

    def require_readable(self) -> None:
        if self.problems:
            raise BadFilesError(self.problems)


def run_key(run: Run) -> RunKey:
    return run.suite, run.candidate, run.key


def rerun_id(run: Run) -> str:
    """A distinct id for a rerun that was given the id or time of an ordinary run."""
    return f"{run.key}.rerun"


def _with_reruns_apart(parts: list[SpooledRun]) -> list[SpooledRun]:
    ordinary = {run_key(part.header) for part in parts if not part.header.confirms}
    for part in parts:
        if part.header.confirms and run_key(part.header) in ordinary:
            part.header.id = rerun_id(part.header)
    return parts


def no_results(inputs: Inputs) -> EvalcardError:
    lines = [f"{', '.join(map(str, inputs.locations))}: no results found", *inputs.passed_over()]
    return EvalcardError("\n".join([*lines, preview_hint(inputs.locations)]))


def collect(
    inputs: Inputs,
    spool: Spool,
    *,
    as_written: bool = False,
    scales: Scales | None = None,
    beside: Path | None = None,
) -> Collection:
    """Read everything. Unless `as_written`, each suite's `aliases`, `publish` and pass rules apply.

    Given the `scales` of an earlier call, these runs follow that call's. Given a folder to lie `beside`, their
    scores are read as they will be among its runs.
    """
    with temporary_spool() as waiting:
        return _Collector(inputs, spool, waiting, as_written).collect(scales or Scales(inputs.config), beside)


class _Collector:
    def __init__(self, inputs: Inputs, spool: Spool, waiting: Spool, as_written: bool) -> None:
        given = {"suite": inputs.suite, "candidate": inputs.candidate}
        self._inputs = inputs
        self._collection = Collection()
        self._warnings: list[tuple[str, str]] = []
        self._suites: set[str] = set()
        self._preparer = Preparer(
            config=inputs.config,
            at=inputs.at,
            names={key: name.strip() for key, name in given.items() if name and name.strip()},
            files=inputs.files(),
            spool=spool,
            waiting=waiting,
            as_written=as_written,
            follows_publish=inputs.follows_publish or not as_written,
            shows=inputs.shows,
            longest_text=inputs.longest_text,
        )

    def collect(self, scales: Scales, beside: Path | None) -> Collection:
        runs = self.whole_runs()
        self._collection.runs = self._decided(runs, self._stored_beside(runs, beside), scales)
        for warning in grouped(self._warnings):
            self._inputs.warn(warning)
        self._warn_of_unused_settings(self._suites)
        self._warn_of_unused_sources()
        self._warn_of_mixed_series()
        return self._collection

    def whole_runs(self) -> list[SpooledRun]:
        parts: dict[RunKey, list[SpooledRun]] = defaultdict(list)
        read: list[SpooledRun] = []
        for format_name, of_format in self._read_all().items():
            read += self._join_junit(of_format) if format_name == junit.NAME else of_format
        runs, spool = [], self._preparer.spool
        config, earlier = self._inputs.config, self._inputs.earlier
        read = migrations.with_true_names(read, spool)
        if not self._preparer.as_written:
            read = migrations.migrated(read, earlier)
            identity.name_solvers(read, earlier, config)
        for part in _with_reruns_apart(read):
            parts[run_key(part.header)].append(part)
        for same_run in parts.values():
            try:
                runs.append(merge(run_parts.join_undated(same_run, spool), spool))
            except ConflictError as conflict:
                self._report(conflict.problem)
        self._suites = {suite for suite, _, _ in parts}
        runs = run_parts.join_runs(runs, config, spool)
        return runs if self._preparer.as_written else identity.follow_questions(runs, earlier, config, spool)

    def _stored_beside(self, runs: list[SpooledRun], folder: Path | None) -> list[SpooledRun]:
        """Read the folder's runs of the suites whose new runs have bare scores.

        Its faults are left for a build to report.
        """
        suites = {run.header.suite for run in runs if has_bare_scores(run.origins)}
        if not (suites and folder and folder.is_dir()):
            return []
        inputs, waiting = (
            Inputs(config=self._inputs.config, paths=[folder], shows="numbers"),
            self._preparer.waiting,
        )
        stored = _Collector(inputs, waiting, waiting, as_written=True).whole_runs()
        return [run for run in stored if run.header.suite in suites]

    def _decided(self, runs: list[SpooledRun], stored: list[SpooledRun], scales: Scales) -> list[SpooledRun]:
        """Give the runs their outcomes, oldest first so that none depends on a later one.

        A run whose scores are refused is reported and left out.
        """
        decided: dict[int, SpooledRun] = {}
        own = set(map(id, runs))
        for run in sorted([*stored, *runs], key=lambda run: (run.header.at, run_key(run.header))):
            try:
                if id(run) not in own:
                    scales.of(run.whole(), run.origins)
                    continue
                decided[id(run)], notices = self._preparer.decide(run, scales)
            except FormatError as error:
                self._report(Problem(run.files, str(error)))
            else:
                notices += uncombined(run)
                self._take_notices(run.files[0], {(run.header.suite, each) for each in notices})
        return [decided[id(run)] for run in runs if id(run) in decided]

    def _read_all(self) -> dict[str, list[SpooledRun]]:
        """Read every file, and return the runs by format."""
        inputs, files = self._inputs, self._preparer.files
        by_format: dict[str, list[SpooledRun]] = defaultdict(list)
        every = on_two_cores(self._preparer.read, files)
        read = [prepared for _, prepared in zip(inputs.track(files), every, strict=True)]
        read = with_queries_run(self._with_tasks_apart(read), self._preparer)
        for prepared in read:
            self._take(prepared)
            if prepared.parts:
                by_format[prepared.format] += prepared.parts
        if not by_format and not self._collection.problems:
            for named in (each for each in read if each.found.is_named and not each.skipped):
                self._report(Problem((named.file,), _SIDE_FILE))
        skipped = [each for each in read if each.skipped]
        for problem in series.skipped_nights(skipped, self._collection.formats):
            self._report(problem)
        return by_format

    def _with_tasks_apart(self, read: list[Prepared]) -> Iterator[Prepared]:
        """Where one --suite covers files of several tasks, read each again as the suite SUITE/TASK."""
        given = self._preparer.names.get("suite")
        tasks = {task for each in read if each.format in _NUMBERED_TASKS for task in each.own_suites}
        if are_several := given and len(tasks) > 1:
            self._inputs.warn(
                self._preparer.safe(
                    f"the files hold the tasks {listed(sorted(tasks))}, whose scenarios must not be pooled, "
                    f"so each becomes the suite {given}/TASK; add them one at a time to choose other names"
                )
            )
        for prepared in read:
            if are_several and prepared.format in _NUMBERED_TASKS and len(prepared.own_suites) == 1:
                yield self._preparer.read(prepared.found, f"{given}/{min(prepared.own_suites)}")
            else:
                yield prepared

    def _take(self, prepared: Prepared) -> None:
        collection, file = self._collection, prepared.file
        collection.prepared.append(prepared)
        self._warnings += ((file.path, warning) for warning in prepared.warnings)
        self._take_notices(file, prepared.notices)
        if prepared.skipped:
            collection.skipped.append(Skipped(file.name, prepared.skipped))
        collection.redacted += prepared.redacted
        if prepared.fault:
            self._report(Problem((file, *prepared.also_unread), prepared.fault))
        for each in {each for part in prepared.parts for each in part.files}:
            collection.formats[each] = prepared.format
        collection.origins[file] = prepared.origins

    def _take_notices(self, file: InputFile, notices: set[tuple[str, str]]) -> None:
        self._warnings += ((file.path, notice) for _, notice in sorted(notices - self._collection.notices))
        self._collection.notices |= notices

    def _join_junit(self, parts: list[SpooledRun]) -> Iterator[SpooledRun]:
        """Join JUnit files into runs, and only then clean them: joining can change the suite, and so the settings."""
        preparer, before = self._preparer, self._preparer.redacted
        for joined in run_parts.join_junit_files(parts, preparer.waiting):
            try:
                yield preparer.clean(joined.whole(), junit.NAME, joined.files, joined.time_is_inferred)
            except FormatError as error:
                self._report(Problem(joined.files, str(error)))
        self._collection.redacted += self._preparer.redacted - before

    def _warn_of_unused_settings(self, suites: set[str]) -> None:
        """Warn of a [suites.NAME] that matches no run, since a mistyped name would switch its rules off.

        Paths on the command line may hold only some suites, so they give no warning.
        """
        if suites and not self._inputs.paths:
            # One with scenario files takes its name from the configuration, and may just not have run yet.
            config = self._inputs.config
            named = {
                config.redactor(name).name(name) for name, own in config.suites.items() if not own.scenarios
            }
            for name in sorted(named - suites):
                known = listed(sorted(suites), 20)
                self._inputs.warn(f"[suites.{name}] matches no run; runs exist for {known}")

    def _warn_of_unused_sources(self) -> None:
        """Warn of a [[sources]] glob that matches nothing, if some harness's file has no source.

        Otherwise the glob's files were probably added and then deleted.
        """
        config, collection = self._inputs.config, self._collection
        paths = {file: collection.origins[file][0] for file in collection.formats}
        ours = (run_file.NAME, history_file.NAME)
        if all(
            config.sources_of(path) for file, path in paths.items() if collection.formats[file] not in ours
        ):
            return
        used = {entry.glob for path in paths.values() for entry in config.sources_of(path)}
        for glob in sorted({entry.glob for entry in config.sources} - used):
            self._inputs.warn(f"[[sources]] glob {glob!r} matches none of the results that were read")

    def _warn_of_mixed_series(self) -> None:
        formats = self._collection.formats
        tables = (run for run in self._collection.runs if [*map(formats.get, run.files)] == [table.NAME])
        for warning in series.mixed_series(tables):
            self._inputs.warn(warning)

    def _report(self, problem: Problem) -> None:
        self._collection.problems.append(replace(problem, message=self._preparer.safe(problem.message)))
