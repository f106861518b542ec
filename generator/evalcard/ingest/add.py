"""`evalcard add`: store results of any format as compact run files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from evalcard.formats import read_file
from evalcard.formats.source import Record, Source
from evalcard.ingest import undated
from evalcard.ingest.ci import Job
from evalcard.ingest.clean import drop_quotations, redact, rows_of, withhold_text
from evalcard.ingest.collect import Collection, Inputs, collect, no_results, rerun_id
from evalcard.ingest.enrich import enriched, finer_of
from evalcard.ingest.list_prices import lacks_only_a_price, list_prices
from evalcard.ingest.merge import fineness
from evalcard.ingest.migrations import former_paths, is_former_reading, spell_like
from evalcard.ingest.outcomes import Scales
from evalcard.ingest.save import run_path, run_text
from evalcard.ingest.spool import SpooledRun, temporary_spool
from evalcard.model.config import Config
from evalcard.model.run import Run
from evalcard.support.errors import EvalcardError, FormatError, Problem
from evalcard.support.files import locked, write_whole
from evalcard.support.formatting import listed, shorten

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
    """One execution of a CI job. Its results are always new and exist nowhere else, so they are never dropped."""

    pipeline: str
    """Shared by the jobs that start together, and by their re-runs."""
    number: str
    nonce: str
    """This job's alone."""


def add(
    inputs: Inputs,
    into: Path,
    *,
    keep_text: bool | None,
    job: Job,
    now: datetime,
    commit: str | None = None,
    attempt: Attempt | None = None,
    is_from_git: bool = False,
    elsewhere: Mapping[tuple[str, str], Path] | None = None,
) -> AddReport:
    """Read the inputs and write each run into the folder `into`.

    Everything is checked before anything is written. With no `keep_text`, the suite's `publish` decides whether
    text is stored. `commit` fills in runs that state none and, unlike the job's commit, also corrects stored
    runs. `elsewhere` gives some suites and candidates another folder.
    """
    stamp = None if inputs.at else now.replace(microsecond=0)
    with temporary_spool() as spool:
        reading = replace(
            inputs,
            at=inputs.at or stamp,
            shows="notes" if keep_text is False else "text",
            follows_publish=not keep_text,
            longest_text=LONGEST_TEXT,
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
        with locked(into):
            additions: list[Addition] = []
            dated_now: list[Run] = []
            for part in _one_per_file(collection.runs):
                run = _compact(part, inputs.config)
                _stamp(run, job._replace(commit=commit or job.commit))
                folder = (elsewhere or {}).get((run.suite, run.candidate), into)
                is_undated = part.time_is_inferred and run.at == stamp
                if is_undated or (is_from_git and part.time_is_inferred):
                    run.stamped_from = attempt.nonce[:20] if attempt else _digests(part, collection)
                if is_undated and not run.id:
                    sources = [path for file in part.files for path in collection.origins[file]]
                    placed = _place_undated(run, sources, folder, inputs, attempt)
                else:
                    placed = [_place(run, folder, inputs, attempt)]
                if is_undated and run.id and not (attempt or run.shards) and placed[0].action == "added":
                    dated_now.append(run)
                own_commit = None if part.header.commit else commit
                additions += (_amended(each, inputs, keep_text, own_commit) for each in placed)
            _require_an_order(dated_now)
            for addition in additions:
                if addition.action != "unchanged":
                    write_whole(addition.path, run_text(addition.run))
    return AddReport(additions, collection.redacted, collection.problems)


def _one_per_file(runs: list[SpooledRun]) -> Iterator[SpooledRun]:
    """Split the runs into one piece for each file to write.

    Shards and parts stay apart, since another job may add the rest of their run.
    """
    for run in runs:
        yield from run.shard_parts or run.joined_from or [run]


def _require_an_order(undated_runs: list[Run]) -> None:
    """Refuse undated runs that share a scenario: their ids tell them apart, but not which came first."""
    counts = Counter(
        (run.suite, run.candidate, name) for run in undated_runs for name in undated.scenarios_of(run) or [""]
    )
    for suite, candidate, _ in (key for key, count in counts.items() if count > 1):
        ids = sorted(run.key for run in undated_runs if (run.suite, run.candidate) == (suite, candidate))
        raise EvalcardError(
            f"the runs {listed(ids)} of {suite} / {candidate} hold no time, so their order is unknown; "
            "give each a time in its content or path, or add them one at a time with --at"
        )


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
        _keep_representative_answers(trials)
    return run


def _keep_representative_answers(passes: list[Record]) -> None:
    """Drop the text of one scenario's passes, except for the first, the best and the worst.

    The first is the last good answer if the scenario breaks, and the other two illustrate a fall in score.
    """
    answered = [trial for trial in passes if trial.get("output")]
    values = [{"score": trial.get("score"), **(trial.get("metrics") or {})} for trial in answered]
    kept = {0}
    for name in {name for each in values for name in each}:
        if known := {place: each[name] for place, each in enumerate(values) if each.get(name) is not None}:
            kept |= {min(known, key=known.__getitem__), max(known, key=known.__getitem__)}
    representative = {id(trial) for place, trial in enumerate(answered) if place in kept}
    for trial in passes:
        trial.pop("transcript", None)
        if id(trial) not in representative:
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


def _digests(part: SpooledRun, collection: Collection) -> str:
    """A digest of each source file, so that a part is recognised when it is added again alone."""
    return " ".join(sorted({undated.source_digest(collection.origins[file]) for file in part.files}))


def _same_name_files(run: Run, into: Path) -> list[Path]:
    """The stored files whose names differ from this run's only in their time, oldest first."""
    path = run_path(run, into)
    return sorted(path.parent.glob(f"*Z.{path.name.partition('.')[2]}"))


def _place_undated(
    run: Run, sources: list[Path], into: Path, inputs: Inputs, attempt: Attempt | None
) -> list[Addition]:
    """Find the stored files that already hold an undated run, and place whatever they lack in a new one."""

    def load(path: Path) -> Run:
        return _held_beside(run, path, inputs)[0]

    stored, missing = _same_name_files(run, into), frozenset[str]()
    if attempt:
        held = {
            path: load(path)
            for path, each in undated.stamps(stored).items()
            if run.stamped_from in each.digests
        }
    else:
        held, missing = undated.holders(run, sources, stored, load)
    additions = [
        _completed(path, each, enriched(each, run, may_grow=False) or each) for path, each in held.items()
    ]
    if held:
        known = set().union(*map(undated.scenarios_of, held.values()))
        rest = [row for row in run.rows if row["scenario"] not in known]
        if not (missing and rest):
            return additions
        run = run.model_copy(
            update={run.grain: rest, "usage": None, "stamped_from": " ".join(sorted(missing))}
        )
    elif former := _as_formerly_stored(run, into, inputs):
        return [former]
    # Another call took this second, and so came first.
    while run_path(run, into).exists():
        run.at += timedelta(seconds=1)
    return [*additions, Addition(run_path(run, into), run, "added")]


def _place(run: Run, into: Path, inputs: Inputs, attempt: Attempt | None) -> Addition:
    """Decide which file a dated run goes in, and whether it is new, an update or already stored."""
    if former := _as_formerly_stored(run, into, inputs):
        return former
    path = run_path(run, into)
    # A run with an id is the same run whatever time it is given.
    same_name = _same_name_files(run, into) if run.id else [path]
    if not same_name or not same_name[0].exists():
        return Addition(path, run, "added")
    path = same_name[0]
    held = _held_beside(run, path, inputs)
    for existing in held:
        if run.confirms and not existing.confirms:
            return _place(run.model_copy(update={"id": rerun_id(run)}), into, inputs, attempt)
        if existing.confirms != run.confirms:
            break
        if attempt and existing.url != run.url and existing.at != run.at:
            # Another night under the same id. Shards agree on the new one, whichever try they are on.
            return _place(_renamed(run, attempt.pipeline), into, inputs, attempt)
        if fineness(existing) != fineness(run):
            if finer := finer_of(existing, run):
                return _completed(path, existing, finer)
        elif run.complete and not existing.complete:
            return Addition(path, run, "updated")
        # An attempt's other scenarios get a file of their own, which parallel jobs cannot both change.
        elif fuller := enriched(existing, run, may_grow=not (attempt or run.shards)):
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


def _as_formerly_stored(run: Run, into: Path, inputs: Inputs) -> Addition | None:
    for path in former_paths(run, run_path(run, into)):
        for held in _held_beside(run, path, inputs):
            if held.id == run.id and is_former_reading(held, run):
                return Addition(path, held, "unchanged")
    return None


def _completed(path: Path, held: Run, fuller: Run) -> Addition:
    return Addition(path, fuller, "unchanged" if run_text(fuller) == run_text(held) else "updated")


def _runs_in(path: Path, inputs: Inputs) -> list[Run]:
    try:
        return read_file.read(Source(path, inputs.config.model_copy(update={"sources": []})))[1]
    except FormatError as error:
        raise EvalcardError(f"{path}: {error}") from None


def _held_beside(run: Run, path: Path, inputs: Inputs) -> list[Run]:
    """Load a stored file's runs, redacted and spelled like `run`, so that the two can be compared."""
    runs = _runs_in(path, inputs)
    for held in runs:
        redact(held, inputs.config.redactor(held.suite))
        spell_like(held, run)
    return runs


def _amended(addition: Addition, inputs: Inputs, keep_text: bool | None, commit: str | None) -> Addition:
    """Update a run that is added again: give it the user's commit, and remove text that is now ruled out."""
    if addition.action == "added" or len(held := _runs_in(addition.path, inputs)) != 1:
        return addition
    run = addition.run
    before = run_text(held[0])
    run.commit = commit or run.commit
    withhold_text(run, "notes" if keep_text is False else "text")
    return addition if run_text(run) == before else Addition(addition.path, run, "updated")


def _renamed(run: Run, suffix: str) -> Run:
    return run.model_copy(update={"id": f"{run.key}.{suffix}"})
