"""Read one file into cleaned, spooled runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from evalcard.formats import read_file, run_file
from evalcard.formats.junit import reader as junit
from evalcard.formats.reading import Reading
from evalcard.formats.source import FolderFacts, Source
from evalcard.ingest import clean as cleaning
from evalcard.ingest import input_names, migrations, outcomes
from evalcard.ingest.discover import Found
from evalcard.ingest.spool import Spool, SpooledRun
from evalcard.model.config import Config, Settings
from evalcard.model.redaction import Redactor
from evalcard.model.remembered import Memory
from evalcard.model.run import Run
from evalcard.support.errors import FormatError, InputFile

_UNKNOWN_FORMAT = "not a result format that evalcard knows; `evalcard preview` drafts a source for it"


@dataclass(kw_only=True)
class Prepared:
    """The result of reading one file: its runs, warnings and any fault.

    It is self-contained, since another process may have read the file.
    """

    found: Found
    file: InputFile
    format: str = ""
    parts: list[SpooledRun] = field(default_factory=list)
    origins: list[Path] = field(default_factory=list)
    own_suites: set[str] = field(default_factory=set)
    absorbed_id: str | None = None
    former_time: datetime | None = None
    reading: Reading = field(default_factory=Reading)
    warnings: list[str] = field(default_factory=list)
    notices: set[tuple[str, str]] = field(default_factory=set)
    fault: str | None = None
    also_unread: list[InputFile] = field(default_factory=list)
    """Other files that the same fault leaves unread."""
    skipped: str | None = None
    """Why nothing was read from it, unless it is a harness's side file."""
    redacted: int = 0


@dataclass(kw_only=True)
class Preparer:
    """Reads files into cleaned runs under one command's settings."""

    config: Config
    at: datetime | None
    names: dict[str, str]
    """A suite or candidate from the command line."""
    files: Sequence[Found]
    spool: Spool
    waiting: Spool
    """Holds runs as they were read, until they are joined, their suite is known and their outcomes decided."""
    as_written: bool
    follows_publish: bool
    shows: str
    longest_text: int | None

    def __post_init__(self) -> None:
        self.redacted = 0
        self._for_messages = self.config.redactor()
        self._real_paths = {found.real_path for found in self.files}
        self._folder_facts: FolderFacts = {}

    def source(self, found: Found, suite: str | None = None) -> Source:
        """Wrap a file for its reader. `suite` overrides the one in `names`."""
        return Source(
            found.path,
            self.config,
            self.at,
            is_named=found.is_named,
            names=self.names | ({"suite": suite} if suite else {}),
            inputs=self._real_paths,
            keeps_text=lambda suite: self._text_level(self.config.settings(suite)) == "text",
            folder_facts=self._folder_facts,
        )

    def read(self, found: Found, suite: str | None = None) -> Prepared:
        prepared = Prepared(found=found, file=InputFile(self.safe(found.name), self.safe(str(found.path))))
        source, before, memory = self.source(found, suite), self.redacted, Memory()
        try:
            format_name, runs = read_file.read(source)
            if format_name is None and found.is_named:
                raise FormatError(_UNKNOWN_FORMAT)
            if format_name is None:
                source.warn(f"skipped: {_UNKNOWN_FORMAT}")
            elif format_name == junit.NAME:
                prepared.parts = [self._set_aside(run, prepared.file, source) for run in runs]
            else:
                prepared.parts = self.clean_from(source, runs, format_name, (prepared.file,), memory)
            if not runs and source.warnings:
                prepared.skipped = self.safe(source.warnings[-1].removeprefix("skipped: "))
            prepared.format, prepared.origins = format_name or "", source.origins
        except FormatError as error:
            prepared.fault = str(error)
        self.take_warnings(prepared, source, memory)
        prepared.redacted = self.redacted - before
        return prepared

    def take_warnings(self, prepared: Prepared, source: Source, memory: Memory | None = None) -> None:
        """Copy the reader's warnings and other findings from `source` to `prepared`, redacted."""
        safe = self.config.redactor(memory=memory).text
        prepared.own_suites, prepared.absorbed_id = source.own_names["suite"], source.absorbed_id
        prepared.former_time, prepared.reading = (
            migrations.former_time(prepared.format, source),
            source.reading,
        )
        prepared.notices = {(suite, safe(notice)) for suite, notice in source.notices if not prepared.fault}
        prepared.warnings = list(map(safe, source.warnings))

    def clean_from(
        self,
        source: Source,
        runs: Sequence[Run],
        format_name: str,
        files: tuple[InputFile, ...],
        memory: Memory,
    ) -> list[SpooledRun]:
        """Clean and spool one file's runs. A secret that is found in any of them is redacted in all."""
        redactors = {run.suite: self.config.redactor(run.suite, memory) for run in runs}
        origins = [
            self._reduce(run, format_name, redactors[run.suite], source.scoring(run.suite).pass_at)
            for run in runs
        ]
        # Redacting the first run begins by learning from it.
        for run in runs[1:]:
            cleaning.learn(run, redactors[run.suite])
        return [
            self._spool(run, format_name, own, redactors[run.suite], files, source.time_is_inferred)
            for run, own in zip(runs, origins, strict=True)
        ]

    def clean(
        self, run: Run, format_name: str, files: tuple[InputFile, ...], time_is_inferred: bool
    ) -> SpooledRun:
        redactor = self.config.redactor(run.suite)
        origins = self._reduce(run, format_name, redactor)
        return self._spool(run, format_name, origins, redactor, files, time_is_inferred)

    def _reduce(
        self, run: Run, format_name: str, redactor: Redactor, pass_at: float | None = None
    ) -> tuple[outcomes.Origin, ...]:
        """Apply the harness's verdicts and the renames, and drop the text that will not be kept."""
        settings = self.config.settings(run.suite)
        origins = outcomes.take_verdicts(run, format_name, settings, pass_at)
        is_run_file = format_name == run_file.NAME
        if not self.as_written:
            if is_run_file:
                migrations.migrate_rows(run)
            cleaning.rename_scenarios(run, settings)
        elif not is_run_file and settings.publish != "text":
            input_names.settle(run, are_published=False)
        cleaning.reduce_text(run, self._text_level(settings), redactor, self.longest_text)
        return origins

    def _spool(
        self,
        run: Run,
        format_name: str,
        origins: tuple[outcomes.Origin, ...],
        redactor: Redactor,
        files: tuple[InputFile, ...],
        time_is_inferred: bool,
    ) -> SpooledRun:
        before = redactor.count
        cleaning.redact(run, redactor)
        self.redacted += redactor.count - before
        cleaning.shorten_notes(run)
        by_position = cleaning.number_trials(run)
        cleaning.drop_repeats(run)
        cleaning.check_tokens(run)
        part = (self.waiting if self._is_undecided(run, origins) else self.spool).add(run, files)
        return replace(
            part,
            is_run_file=format_name == run_file.NAME,
            time_is_inferred=time_is_inferred,
            numbered_by_position=by_position,
            origins=origins,
        )

    def decide(self, part: SpooledRun, scales: outcomes.Scales) -> tuple[SpooledRun, list[str]]:
        """Give a whole run its outcomes. Also returns what the user must be told about them."""
        is_waiting = part.rows.file.parent == self.waiting.folder
        if not (is_waiting or self._is_undecided(part.header, part.origins)):
            scales.of(part.header, part.origins)
            return part, []
        run = part.whole()
        return self._decided(part, run, scales.of(run, part.origins))

    def _is_undecided(self, run: Run, origins: Sequence[outcomes.Origin]) -> bool:
        has_scores = bool(origins) if self.as_written else outcomes.has_bare_scores(origins)
        return has_scores or outcomes.has_rules(self.config.settings(run.suite))

    def _decided(
        self, part: SpooledRun, run: Run, scale: outcomes.Scale | None
    ) -> tuple[SpooledRun, list[str]]:
        level = self._text_level(self.config.settings(run.suite))
        if self.as_written and level == "notes":
            outcomes.drop_notes_of_passes(run, scale, part.origins, self.config)
        notices = outcomes.decide(run, scale, part.origins, self.config, as_written=self.as_written)
        # A rule writes notes of its own, and only now are all the passes known.
        cleaning.withhold_text(run, level)
        spooled = self.spool.add(run, part.files)
        part = replace(part, header=spooled.header, rows=spooled.rows)
        if self.as_written:
            # `add` may store the parts, each read as the whole is.
            shards, joined = (
                tuple(self._decided(each, each.whole(), scale)[0] for each in parts)
                for parts in (part.shard_parts, part.joined_from)
            )
            part = replace(part, shard_parts=shards, joined_from=joined)
        return part, notices

    def safe(self, text: str) -> str:
        """Redact a name or message without adding to the count of secrets found in results."""
        return self._for_messages.text(text)

    def _text_level(self, settings: Settings) -> str:
        published = settings.publish if self.follows_publish else "text"
        return cleaning.strictest(self.shows, published)

    def _set_aside(self, run: Run, file: InputFile, source: Source) -> SpooledRun:
        return replace(
            self.waiting.add(run, (file,)),
            time_is_inferred=source.time_is_inferred,
            suite_is_given=bool(source.settings.suite) or run.suite in source.config.suites,
        )
