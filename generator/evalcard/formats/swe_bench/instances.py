"""SWE-bench's per-instance reports: <folder>/<instance>/report.json, all of one folder being one run."""

import os
from collections.abc import Iterator
from pathlib import Path

from evalcard.formats import companions
from evalcard.formats.source import Record, Source
from evalcard.support.formatting import listed

LOG_FOLDER = "run_evaluation"

EMPTY_PATCH = "the patch was empty"
NOT_APPLIED = "the patch did not apply"
NO_VERDICT = "the harness reached no verdict: the patch did not apply, or the tests could not run"
UNRESOLVED = "the patch did not resolve the issue"

_KEYS = {"resolved", "patch_successfully_applied"}
_TEST_GROUPS = {"FAIL_TO_PASS": "still failing", "PASS_TO_PASS": "broken by the patch"}


def trial(instance: str, is_resolved: bool, *notes: str | None) -> Record:
    if is_resolved:
        return {"scenario": instance, "outcome": "pass"}
    return {"scenario": instance, "outcome": "fail", "notes": list(filter(None, notes))}


def first_entry(document: Record) -> Record:
    """The document's first value if that is an object, else an empty one."""
    first = next(iter(document.values()), None)
    return first if isinstance(first, dict) else {}


def is_report(document: Record) -> bool:
    return first_entry(document).keys() >= _KEYS


def is_side_file(source: Source) -> bool:
    """Whether a report on the whole run covers this report.json, which is empty where the harness broke off."""
    if source.name != "report.json":
        return False
    instance = companions.folder_of(source)
    usual = _usual_summaries(instance.parent)
    if any(map(source.is_input, usual)):
        return True
    return not source.data.strip() and (
        bool(usual)
        or any(
            instance.name in report.get("submitted_ids", ())
            for report in _nearby_summaries(source, instance.parent).values()
        )
    )


def trials_of_folder(source: Source) -> list[Record]:
    """The trials of all the folder's reports among the inputs if this is the first of them, else none."""
    own = companions.folder_of(source) / source.name
    reports = (
        path for path in _neighbours(source) if source.is_input(path) and _is_report_file(source, path)
    )
    if next(reports, own) != own:
        return []
    trials = _trials(source.document)
    for report in filter(None, map(source.other, reports)):
        source.origins.append(report.path)
        trials += _trials(report.document)
    return trials


def is_whole_folder(source: Source) -> bool:
    return all(source.is_input(path) or not _is_report_file(source, path) for path in _neighbours(source))


def unreported(source: Source, trials: list[Record]) -> list[Record]:
    """Failed trials for the instances that errored, which leave a log but no report."""
    named = {each["scenario"] for each in trials}
    logged = (
        entry.name for entry in _entries(_run_folder(source)) if source.other(entry / "run_instance.log")
    )
    return [trial(name, False, NO_VERDICT) for name in logged if name not in named]


def summaries(source: Source, trials: list[Record]) -> list[Path]:
    """Reports on the whole run: where the harness or the leaderboard puts one, or close by and in agreement."""
    folder, lists = _run_folder(source), {"pass": "resolved_ids", "fail": "unresolved_ids"}
    return _usual_summaries(folder) or [
        path
        for path, report in _nearby_summaries(source, folder).items()
        if all(each["scenario"] in report.get(lists[each["outcome"]], ()) for each in trials)
    ]


def _run_folder(source: Source) -> Path:
    folder = companions.folder_of(source)
    return folder.parent if folder.name in source.document else folder


def _neighbours(source: Source) -> Iterator[Path]:
    """Where the other reports of this run would lie."""
    folder = _run_folder(source)
    if folder != companions.folder_of(source):
        return (entry / source.name for entry in _entries(folder))
    return (entry for entry in _entries(folder) if entry.suffix == Path(source.name).suffix)


def _entries(folder: Path) -> Iterator[Path]:
    """List a folder lazily, without hidden entries or .gz endings.

    Every report lists its folder, and most stop early.
    """
    with os.scandir(folder) as entries:
        names = {entry.name.removesuffix(".gz") for entry in entries}
    return (folder / name for name in sorted(names) if not name.startswith("."))


def _is_report_file(source: Source, path: Path) -> bool:
    return companions.mentions(path, *_KEYS) and is_report(companions.document(source, path))


def _usual_summaries(folder: Path) -> list[Path]:
    name = f"{folder.name}.{folder.parent.name}.json"
    places = {above / name: "total_instances" for above in (folder, *folder.parents[:4])}
    if folder.name == "logs":
        leaderboard = ("results/results.json", "per_instance_details.json")
        places |= {folder.parent / each: "resolved" for each in leaderboard}
    return [path for path, key in places.items() if companions.mentions(path, key)]


def _nearby_summaries(source: Source, folder: Path) -> dict[Path, Record]:
    return {
        path: companions.document(source, path)
        for place in (folder, folder.parent)
        for path in _entries(place)
        if path.suffix == ".json" and companions.mentions(path, "total_instances")
    }


def _trials(document: Record) -> list[Record]:
    return [
        trial(name, report["resolved"], *_notes(report), report.get("infra_failure_reason"))
        for name, report in document.items()
    ]


def _notes(report: Record) -> list[str]:
    if report.get("patch_is_None") or report.get("patch_exists") is False:
        return [EMPTY_PATCH]
    if not report["patch_successfully_applied"]:
        return [f"{NOT_APPLIED}, or the tests could not run"]
    tests = report.get("tests_status") or {}
    failures = {words: (tests.get(group) or {}).get("failure") for group, words in _TEST_GROUPS.items()}
    return [f"{words}: {listed(names)}" for words, names in failures.items() if names] or [UNRESOLVED]
