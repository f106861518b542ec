"""Read what the command wrote, and make sure that it answers what was asked."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from evalcard.formats import read_file
from evalcard.formats.inspect.reader import with_solver
from evalcard.formats.query import runs as sql
from evalcard.formats.source import Record, Source
from evalcard.ingest import clean, outcomes
from evalcard.ingest.discover import find_files
from evalcard.model.config import Config
from evalcard.model.run import Run
from evalcard.model.sources import SourceSettings
from evalcard.support.errors import EvalcardError, FormatError
from evalcard.support.formatting import listed, plural


class NoEvidenceError(EvalcardError):
    """The command gave nothing that can be trusted."""


class OnlyErrors(NoEvidenceError):
    """The command worked, but the provider or the judge did not."""


@dataclass(frozen=True, kw_only=True)
class Subject:
    """The suite and candidate whose trials are wanted."""

    suite: str
    candidate: str
    model: str | None = None
    other_suites: Collection[str] = ()
    other_candidates: Collection[str] = ()
    must_be_named: bool = False
    """Several candidates are running, so results that name none could be any one's."""


@dataclass(frozen=True)
class Batch:
    runs: list[Run]
    """As they were written, which is how runs are stored."""
    rows: list[Record]
    """Their trials or tallies, under the suite's pass rules."""
    is_flawless: bool
    """No trial in the files failed, whoever's it was."""

    @property
    def scenarios(self) -> set[str]:
        return {row["scenario"] for row in self.rows}

    def answered(self, name: str) -> int:
        return sum(map(answered, (row for row in self.rows if row["scenario"] == name)))


def answered(row: Record) -> int:
    """Count a row's trials that gave an answer. Errors never count, even where the suite treats them as misses."""
    return int(row.get("scored", row.get("outcome") in ("pass", "fail", "measured")))


def read_batch(
    out: Path,
    subject: Subject,
    names: Sequence[str],
    config: Config,
    scales: Callable[[], outcomes.Scales],
    rename: Callable[[Record], str] | None,
) -> Batch:
    """Read and check the command's results.

    `scales` gives the stored runs' scales, and is called only for bare scores.
    """
    found = list(_read(out, subject, config))
    runs = _own([run for run, suite, _, _ in found if _is_of_suite(suite, subject)], subject)
    sources = {id(run): (name, origins) for run, _, name, origins in found}
    if not all(run.has_rows for run in runs):
        raise NoEvidenceError("it wrote only totals, which name no scenario")
    if not all(run.complete and run.evidence for run in runs):
        raise NoEvidenceError("its results say that the run did not finish, or is a probe")
    decided: list[Record] = []
    if rename:
        for row in (row for run in runs for row in clean.rows_of(run)):
            row["scenario"] = rename(row)
    clean_as_stored(runs, subject, config)
    for run in runs:
        rows = clean.rows_of(run)
        # Some harnesses list the tests that they left out as skipped.
        if unlisted := sorted({row["scenario"] for row in rows if answered(row)} - set(names)):
            raise NoEvidenceError(
                f"it ran {plural(len(unlisted), 'scenario')} that $EVALCARD_SCENARIOS does not list: {listed(unlisted)}"
            )
        rows[:] = [row for row in rows if row["scenario"] in names]
        decided += _decide(run, *sources[id(run)], config, scales)
    if not decided:
        raise NoEvidenceError("it ran none of the scenarios")
    if not any(map(answered, decided)):
        note = next((f" ({row['notes'][0]})" for row in decided if row.get("notes")), "")
        raise OnlyErrors(f"every trial was an error or was skipped{note}")
    return Batch(runs, decided, all(_has_passed(row) for run, *_ in found for row in clean.rows_of(run)))


def _has_passed(row: Record) -> bool:
    if "outcome" in row:
        return row["outcome"] in ("pass", "skip")
    return row["passed"] == row["scored"] and not row.get("errored")


def clean_as_stored(runs: Sequence[Run], subject: Subject, config: Config) -> None:
    """Do to fresh runs what `add` does to the nightly ones, but never keep their inputs and outputs."""
    settings, redactor = config.settings(subject.suite), config.redactor(subject.suite)
    for run in runs:
        run.suite = subject.suite
        clean.rename_scenarios(run, settings)
        clean.reduce_text(run, clean.strictest("notes", settings.publish), redactor)
        clean.learn(run, redactor)
    for run in runs:
        clean.redact(run, redactor)


def _decide(
    run: Run,
    file: str,
    origins: Sequence[outcomes.Origin],
    config: Config,
    scales: Callable[[], outcomes.Scales],
) -> list[Record]:
    """Make `run` fit to store, and return a copy of its rows under the suite's pass rules."""
    judged = run.model_copy(deep=True, update={"confirms": run.key})
    try:
        scale = scales().of(judged, origins) if outcomes.has_bare_scores(origins) else None
    except FormatError as error:
        raise NoEvidenceError(f"it wrote {file}: {error}") from None
    outcomes.drop_notes_of_passes(run, scale, origins, config)
    outcomes.decide(run, scale, origins, config, as_written=True)
    outcomes.decide(judged, scale, origins, config)
    return clean.rows_of(judged)


def _read(
    out: Path, subject: Subject, config: Config
) -> Iterator[tuple[Run, str, str, Sequence[outcomes.Origin]]]:
    """Yield each run, with the suite that it names and its file. Identical files are separate trials, not copies."""
    has_results = False
    for source in _to_read(out, subject, config):
        name = source.path.relative_to(out).as_posix()
        try:
            format_name, runs = read_file.read(source)
            runs = list(read_file.read_by_query(source)) if format_name == sql.NAME else runs
        except FormatError as error:
            raise NoEvidenceError(f"it wrote {name}, which cannot be read: {error}") from None
        for run in runs:
            has_results = True
            own = source.own_names["suite"]
            suite = min(own) if len(own) == 1 else run.suite.removeprefix(f"{subject.suite}/")
            settings, pass_at = config.settings(subject.suite), source.scoring(run.suite).pass_at
            yield run, suite, name, outcomes.take_verdicts(run, format_name, settings, pass_at)
    if not has_results:
        written = sorted(path.name for path in out.glob("*"))
        raise NoEvidenceError(
            f"it wrote {listed(written)}, but no results in a format that evalcard reads"
            if written
            else "it wrote nothing into $EVALCARD_OUT"
        )


def _to_read(out: Path, subject: Subject, config: Config) -> list[Source]:
    """Make a source for each file, except that the files of one query go together."""
    files = find_files([out], config.sources) if out.is_dir() else []
    inputs = {found.real_path for found in files}
    sources: dict[object, Source] = {}
    for found in files:
        entries = [each.model_copy(update={"glob": "**"}) for each in _sources(found.path, subject, config)]
        own = config.moved_to(out).model_copy(update={"sources": entries})
        source = Source(found.path, own, datetime.now(UTC), names={"suite": subject.suite}, inputs=inputs)
        if (first := sources.setdefault(source.settings.sql or found, source)) is not source:
            first.origins.append(found.path)
    return list(sources.values())


def _sources(path: Path, subject: Subject, config: Config) -> list[SourceSettings]:
    """Choose the suite's [[sources]] that match the file's name, or else its suffix."""
    own = [
        (each, PurePosixPath(each.glob))
        for each in config.sources
        if each.suite is None or subject.suite == each.suite or subject.suite.startswith(f"{each.suite}/")
    ]
    is_ours = [(each, glob) for each, glob in own if each.candidate not in subject.other_candidates]
    named = [each for each, glob in is_ours if fnmatchcase(path.name, glob.name) or not glob.suffix]
    return named or [each for each, glob in is_ours if glob.suffix == path.suffix]


def _own(runs: list[Run], subject: Subject) -> list[Run]:
    """Select the candidate's own runs, so that another model's trials cannot decide its result."""
    if not runs:
        raise NoEvidenceError(f"it ran another suite than {subject.suite}; it is named in $EVALCARD_SUITE")
    own = [run for run in runs if subject.candidate in (run.candidate, with_solver(run))]
    name = None if own else own_name([run.candidate for run in runs], subject)
    own = own or [run for run in runs if run.candidate == name]
    is_known = (
        name is None or _is(name, subject.candidate) or (subject.model and own[0].model == subject.model)
    )
    if subject.must_be_named and not is_known:
        raise NoEvidenceError(
            "its results do not say which candidate ran; name it in them, or pass --candidate"
        )
    for run in own:
        if subject.model and run.model and run.model != subject.model:
            raise NoEvidenceError(f"it ran the model {run.model}, not {subject.model}")
    return own


def own_name(written: Sequence[str], subject: Subject) -> str:
    """Pick the candidate's name from these: its own, or else the only one that is no other candidate's."""
    names = sorted(set(written))
    own = [name for name in names if name == subject.candidate]
    own = own or [name for name in names if _is(name, subject.candidate)]
    own = own or [name for name in names if not any(_is(name, other) for other in subject.other_candidates)]
    if len(own) != 1:
        raise NoEvidenceError(
            f"it ran {listed(names)}, not {subject.candidate}, the candidate in $EVALCARD_CANDIDATE"
        )
    return own[0]


def _is_of_suite(written: str, subject: Subject) -> bool:
    return _is(written, subject.suite) or not any(_is(written, other) for other in subject.other_suites)


def _is(written: str, stored: str) -> bool:
    """Whether a written name is the stored one, which has a prefix if its file held several suites or candidates."""
    return stored == written or stored.endswith(f"/{written}")
