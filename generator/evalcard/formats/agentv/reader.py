"""AgentV's index.jsonl and baseline files: one row per test and target."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from evalcard.formats import companions
from evalcard.formats.agentv import trials
from evalcard.formats.source import Record, Source
from evalcard.model.run import Run
from evalcard.support.errors import FormatError
from evalcard.support.times import parse_time

NAME = "agentv"

_INDEX = "index.jsonl"
_INTERNAL = ".internal"
_SUMMARIES = ("benchmark.json", "summary.json")
_PER_TEST = re.compile(r"(?:grading|timing|transcript(?:-raw)?)\.jsonl?")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_EVAL_SUFFIX = re.compile(r"(?:\.eval)?\.\w+$")


def is_side_file(source: Source) -> bool:
    """Whether it is a summary, or one of the files that AgentV keeps for each test of a run."""
    folder, run = companions.folder_of(source), source.about_folder(_run_folder_around)
    if run is None or (source.name == _INDEX and folder in (run, run / _INTERNAL)):
        return False
    if _PER_TEST.fullmatch(source.name) or (folder == run and source.name in _SUMMARIES):
        return True
    above = [folder, *folder.parents]
    inside = above[: above.index(run)]
    return not source.is_named and any(part.name == _INTERNAL or _is_test_folder(part) for part in inside)


def _run_folder_around(folder: Path) -> Path | None:
    return next(filter(_is_run_folder, [folder, *folder.parents]), None)


def _is_run_folder(folder: Path) -> bool:
    return folder.name != _INTERNAL and any(
        companions.mentions(index, key, "target", "score")
        for index in (folder / _INDEX, folder / _INTERNAL / _INDEX)
        for key in ("test_id", "testId")
    )


def _is_test_folder(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("grading.json", "grading.json.gz", "sample-1"))


def recognise(source: Source) -> bool:
    return any(source.has_keys(key, "target", "score") for key in ("test_id", "testId"))


def read(source: Source) -> Iterator[Run]:
    rows = _without_retried([_snake_case(record) for record in source.records])
    metadata: Record = {}
    if source.name == _INDEX:
        folder = companions.folder_of(source)
        folder = folder.parent if folder.name == _INTERNAL else folder
        for name in _SUMMARIES:
            metadata |= companions.document(source, folder / name).get("metadata") or {}
        _attach_texts(rows, source, folder)
    times = (parse_time(row["timestamp"]) for row in rows if row.get("timestamp"))
    at = metadata.get("timestamp") or min(times, default=None)
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.get("sample_index") or 0):
        groups[_suite(row), _candidate(row)].append(row)
    for (suite, candidate), group in groups.items():
        yield source.run(
            suite=suite,
            candidate=candidate,
            at=at,
            complete=len(rows) >= (metadata.get("planned_test_count") or 0),
            trials=trials.convert(group, source.scoring(suite), source),
        )


def _snake_case(record: Record) -> Record:
    row = {_WORD_START.sub("_", key).lower(): value for key, value in record.items()}
    for key in trials.ATTEMPT_LISTS:
        if isinstance(row.get(key), list):
            row[key] = [_snake_case(attempt) for attempt in row[key]]
    return row


def _suite(row: Record) -> str:
    named = row.get("suite") or row.get("dataset")
    # Where rows name a suite, their eval_path is a per-test copy. Windows paths split on both slashes.
    return str(named or _EVAL_SUFFIX.sub("", PureWindowsPath(row.get("eval_path") or "").name) or NAME)


def _candidate(row: Record) -> str:
    conditions = [row[key] for key in ("variant", "experiment") if row.get(key) not in (None, "", "default")]
    return "/".join(map(str, (row["target"] or "default", *conditions)))


def _without_retried(rows: list[Record]) -> list[Record]:
    """Drop each row that a retry, or a resumed run's second attempt at an errored test, replaces."""
    samples: dict[object, list[Record]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.get("retry_index") or 0):
        kept = samples[_suite(row), _candidate(row), row["test_id"], row.get("sample_index")]
        if kept and (row.get("retry_index") or kept[-1].get("execution_status") == "execution_error"):
            kept.pop()
        kept.append(row)
    return [row for kept in samples.values() for row in kept]


def _attach_texts(rows: list[Record], source: Source, folder: Path) -> None:
    writers = defaultdict(set)
    for row in rows:
        writers[row.get("output_path")].add((_candidate(row), row.get("sample_index")))
    for row in rows:
        row["input"] = row.get("input") or _text(source, folder, row.get("input_path"))
        # Targets overwrite each other's answer, and the file does not say whose it is.
        if len(writers[row.get("output_path")]) == 1:
            row["output"] = row.get("output") or _text(source, folder, row.get("output_path"))


def _text(source: Source, folder: Path, relative: str | None) -> str | None:
    companion = source.other(folder / relative) if relative else None
    if companion is None:
        return None
    if not companion.path.resolve().is_relative_to(folder.resolve()):
        source.warn("some input or output paths lead out of the run's folder; those files were not read")
        return None
    try:
        return companion.data.decode(errors="replace")
    except (FormatError, OSError) as error:
        raise FormatError(f"{relative}: {error}") from None
