"""Turn results in any format into run files worth committing."""

import hashlib
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from evalcard.formats import limits, read_file
from evalcard.formats.source import Record, Source
from evalcard.ingest.ci import Job
from evalcard.ingest.clean import drop_quotations, redact, rows_of, withhold_text
from evalcard.ingest.collect import Collection, Inputs, collect, no_results, rerun_id
from evalcard.ingest.enrich import enriched
from evalcard.ingest.list_prices import lacks_only_a_price, list_prices
from evalcard.ingest.merge import fineness
from evalcard.ingest.outcomes import Scales
from evalcard.ingest.save import run_path, run_text
from evalcard.ingest.sittings import LONGEST_SITTING
from evalcard.ingest.spool import SpooledRun, temporary_spool
from evalcard.model.config import Config
from evalcard.model.redaction import Redactor
from evalcard.model.run import Run
from evalcard.support.errors import EvalcardError, FormatError, Problem
from evalcard.support.files import write_whole
from evalcard.support.formatting import shorten

LONGEST_TEXT = 2000


@dataclass(frozen=True)
class Addition:
    path: Path
    run: Run
    action: Literal["added", "updated", "unchanged"]


@dataclass(frozen=True)
class AddReport:
    additions: list[Addition]
    redacted: int
    problems: list[Problem]
    """Files left out of an attempt, which keeps whatever it can."""


@dataclass(frozen=True)
class Attempt:
    """One CI job's try. What it wrote is new by definition, and exists nowhere else."""

    pipeline: str
    """Shared by the jobs that start together, and by their re-runs."""
    number: str
    nonce: str
    """This job's alone."""


def add(
    inputs: Inputs,
    into: Path,
    *,
    keep_text: bool,
    job: Job,
    now: datetime,
    attempt: Attempt | None = None,
    is_from_git: bool = False,
) -> AddReport:
    """Everything is read and checked before anything is written."""
    stamp = None if inputs.at else now.replace(microsecond=0)
    with temporary_spool() as spool:
        reading = replace(
            inputs, at=inputs.at or stamp, shows="text" if keep_text else "notes", longest_text=LONGEST_TEXT
        )
        # A job's results and old commits cannot be corrected, so they are kept for a build to refuse.
        scales = Scales(inputs.config, defers=bool(attempt) or is_from_git)
        # Commits come one at a time, and each would read all the others again.
        beside = None if is_from_git else into
        collection = collect(reading, spool, as_written=True, scales=scales, beside=beside)
        if not (attempt and collection.runs):
            collection.require_readable()
        if not collection.runs:
            raise no_results(inputs)
        additions: list[Addition] = []
        parts = list(_files_to_be(collection.runs))
        if stamp and not attempt:
            parts = [
                each for part in parts for each in _as_added_before(part, collection, into, inputs, stamp)
            ]
        for part in parts:
            run = _compact(part, inputs.config)
            _stamp(run, job)
            if run.at == stamp and part.time_is_inferred:
                run.stamped_from = attempt.nonce[:20] if attempt else _digest(part, collection)
                addition = _place_undated(run, into, inputs, attempt, {each.path for each in additions})
            else:
                if is_from_git and part.time_is_inferred:
                    run.stamped_from = _digest(part, collection)
                addition = _place(run, into, inputs, attempt)
            additions.append(_scrubbed(addition, inputs, keep_text))
    for addition in additions:
        if addition.action != "unchanged":
            write_whole(addition.path, run_text(addition.run))
    return AddReport(additions, collection.redacted, collection.problems)


def _files_to_be(runs: list[SpooledRun]) -> Iterator[SpooledRun]:
    """Shards and parts stay apart, since the rest of their run may be added by another job."""
    for run in runs:
        yield from run.shard_parts or run.joined_from or [run]


def _as_added_before(
    run: SpooledRun, collection: Collection, into: Path, inputs: Inputs, stamp: datetime
) -> Iterable[SpooledRun]:
    """Parts that were added singly stay apart. Beside a new part, one from an earlier night only came out alike."""
    parts = run.undated_parts if run.header.at == stamp else ()
    paths = [_stamped(part.header, _digest(part, collection), into) for part in parts]
    times = [_runs_in(path, inputs)[0].at for path in paths if path]
    if times and max(times if all(paths) else [stamp]) - min(times) <= LONGEST_SITTING:
        return parts
    return [run]


def _compact(part: SpooledRun, config: Config) -> Run:
    run = part.whole()
    # Under a rule, a harness's pass may count as a failure.
    has_rule = bool(config.settings(run.suite).pass_when)
    passes: dict[str, list[Record]] = defaultdict(list)
    for trial in rows_of(run):
        if run.shards and part.numbered_by_position:
            del trial["trial"]
        if trial.get("outcome") == "pass" and not has_rule:
            passes[trial["scenario"]].append(trial)
        for key in ("input", "output"):
            if text := trial.pop(key, None):
                trial[key] = shorten(text, LONGEST_TEXT)
    for trials in passes.values():
        _keep_telling_answers(trials)
    return run


def _keep_telling_answers(passes: list[Record]) -> None:
    """The first is the last good answer, should the scenario break. The best and worst show a score's fall."""
    answered = [trial for trial in passes if trial.get("output")]
    values = [{"score": trial.get("score"), **(trial.get("metrics") or {})} for trial in answered]
    kept = {0}
    for name in {name for each in values for name in each}:
        if known := {place: each[name] for place, each in enumerate(values) if each.get(name) is not None}:
            kept |= {min(known, key=known.__getitem__), max(known, key=known.__getitem__)}
    telling = {id(trial) for place, trial in enumerate(answered) if place in kept}
    for trial in passes:
        trial.pop("transcript", None)
        if id(trial) not in telling:
            trial.pop("input", None)
            if answered:
                trial.pop("output", None)
                drop_quotations(trial)


def _stamp(run: Run, job: Job) -> None:
    # A line of history was not produced by this job, and its cost is already settled.
    if run.totals and run.totals.recorded:
        return
    run.commit, run.url = run.commit or job.commit, run.url or job.url
    if lacks_only_a_price(run):
        run.prices = list_prices(run)


def source_digest(paths: Iterable[Path]) -> str:
    """Of the content alone, so that a moved, gzipped or doubled copy is the same source."""
    digests = sorted({hashlib.sha256(limits.read_file(path)).digest() for path in paths})
    return hashlib.sha256(b"".join(digests)).hexdigest()[:20]


def _digest(part: SpooledRun, collection: Collection) -> str:
    return source_digest(path for file in part.files for path in collection.origins[file])


def _stamped(run: Run, digest: str, into: Path) -> Path | None:
    """The clock differs on every call, so the source's digest tells whether it was added before."""
    path = run_path(run, into)
    for earlier in sorted(path.parent.glob(f"*.{path.name.partition('.')[2]}")):
        with earlier.open("rb") as file:
            if digest.encode() in file.readline():
                return earlier
    return None


def _place_undated(
    run: Run, into: Path, inputs: Inputs, attempt: Attempt | None, taken: Container[Path]
) -> Addition:
    if earlier := _stamped(run, str(run.stamped_from), into):
        held = _runs_in(earlier, inputs)[0]
        return _completed(earlier, held, enriched(held, run, may_grow=False) or held)
    if run.id:
        return _place(run, into, inputs, attempt)
    while run_path(run, into).exists() or run_path(run, into) in taken:
        run.at += timedelta(seconds=1)
    return Addition(run_path(run, into), run, "added")


def _place(run: Run, into: Path, inputs: Inputs, attempt: Attempt | None) -> Addition:
    path = run_path(run, into)
    # A run with an id is the same run whatever time it is given.
    namesakes = sorted(path.parent.glob(f"*.{path.name.partition('.')[2]}")) if run.id else [path]
    if not namesakes or not namesakes[0].exists():
        return Addition(path, run, "added")
    path = namesakes[0]
    held = _runs_in(path, inputs)
    for existing in held:
        if run.confirms and not existing.confirms:
            return _place(run.model_copy(update={"id": rerun_id(run)}), into, inputs, attempt)
        if existing.confirms != run.confirms:
            break
        if attempt and existing.url != run.url and existing.at != run.at:
            # Another night under the same id. Shards agree on the new one, whichever try they are on.
            return _place(_renamed(run, attempt.pipeline), into, inputs, attempt)
        if fineness(existing) > fineness(run):
            return Addition(path, existing, "unchanged")
        if fineness(existing) < fineness(run) or (run.complete and not existing.complete):
            return Addition(path, run, "updated")
        # An attempt's other scenarios get a file of their own, which parallel jobs cannot both change.
        if fuller := enriched(existing, run, may_grow=not (attempt or run.shards)):
            return _completed(path, existing, fuller if len(held) == 1 else existing)
    if attempt and run.shards:
        if any(existing.url != run.url for existing in held):
            return _place(_renamed(run, attempt.pipeline), into, inputs, attempt)
        # Its fellow shards are not run again, so a shard that is takes its own place.
        return Addition(path, run, "updated")
    if attempt:
        return _place(_renamed(run, f"{attempt.pipeline}-{attempt.number}"), into, inputs, attempt)
    identity = "`id`" if run.id else "time in its content or path (--at dates only a file with neither)"
    raise EvalcardError(
        f"{path}: holds other results for this run, and is never overwritten. "
        f"Remove it, give the new run its own {identity}, "
        "or name it apart with --suite or --candidate"
    )


def _completed(path: Path, held: Run, fuller: Run) -> Addition:
    return Addition(path, fuller, "unchanged" if run_text(fuller) == run_text(held) else "updated")


def _runs_in(path: Path, inputs: Inputs) -> list[Run]:
    try:
        return read_file.read(Source(path, inputs.config.model_copy(update={"sources": []})))[1]
    except FormatError as error:
        raise EvalcardError(f"{path}: {error}") from None


def _scrubbed(addition: Addition, inputs: Inputs, keep_text: bool) -> Addition:
    """Adding again is how someone takes back text that a new pattern or --no-text rules out."""
    if addition.action == "added" or len(_runs_in(addition.path, inputs)) != 1:
        return addition
    run = addition.run
    before = run_text(run)
    redact(run, Redactor(inputs.config.redact))
    withhold_text(run, "text" if keep_text else "notes")
    return addition if run_text(run) == before else Addition(addition.path, run, "updated")


def _renamed(run: Run, suffix: str) -> Run:
    return run.model_copy(update={"id": f"{run.key}.{suffix}"})
