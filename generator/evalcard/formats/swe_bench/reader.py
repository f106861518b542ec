"""SWE-bench: the harness's report, id lists, per-instance reports and the leaderboard's cost details."""

import re
from collections.abc import Iterable

from evalcard.formats import companions, metadata
from evalcard.formats.source import Record, Source
from evalcard.formats.swe_bench import instances
from evalcard.model.run import Run
from evalcard.support.errors import FormatError

NAME = "swe-bench"

# An id may be in several lists; the first one here explains it.
_REPORT_MISSES = {
    "empty_patch_ids": instances.EMPTY_PATCH,
    "error_ids": instances.NO_VERDICT,
    "unresolved_ids": instances.UNRESOLVED,
}
_REPORT_HINTS = {
    "infra_failure_ids": "the harness suspects its infrastructure",
    "ambiguous_failure_ids": "the harness cannot tell whether the patch or its infrastructure failed",
}
_STAGES = {
    "no_generation": instances.EMPTY_PATCH,
    "install_fail": "the environment could not be installed",
    "reset_failed": "the repository could not be reset",
    "no_apply": instances.NOT_APPLIED,
    "test_timeout": "the tests timed out",
    "test_errored": "the tests could not run",
    "no_logs": instances.NO_VERDICT,
    **dict.fromkeys(("applied", "with_logs", "generated"), instances.UNRESOLVED),
}
_DESCRIPTION_KEYS = {"dataset", "split", "task_repo", "created_at"}
_ONLY_A_TIME = re.compile(r"[\dTZ_.:-]*")
_LEADERBOARD_FOLDER = re.compile(r"20\d{6}_([A-Za-z].*)")


def recognise(source: Source) -> bool:
    document = source.document
    shapes = (_is_report, _is_id_lists, instances.is_report, _is_cost_details, _is_description)
    return any(shape(document) for shape in shapes) or _is_cost_details(instances.first_entry(document))


def read(source: Source) -> Iterable[Run]:
    document = source.document
    if _is_description(document):
        return []
    if _is_report(document):
        return [_run(source, _model_in_name(source), trials=_report_trials(source, document))]
    if _is_id_lists(document):
        return [_run(source, _model_in_path(source), **_id_list_results(source))]
    if instances.is_report(document):
        return _runs_of_folder(source)
    by_model = {_model_in_path(source): document} if _is_cost_details(document) else document
    return [_run(source, model, trials=_cost_trials(details)) for model, details in by_model.items()]


def _runs_of_folder(source: Source) -> list[Run]:
    """Read all of a folder's per-instance reports as one run if this is the first. The others give none."""
    if not (trials := instances.trials_of_folder(source)):
        return []
    summaries = instances.summaries(source, trials)
    if any(map(source.is_input, summaries)):
        return []
    if instances.is_whole_folder(source):
        # The harness writes its report outside logs/, and only that report knows of empty patches.
        if (summary := source.other(summaries[0]) if summaries else None) and _is_report(summary.document):
            source.origins.append(summary.path)
            trials = _report_trials(source, summary.document)
            return [_run(source, _model_in_path(source) or _model_in_name(summary), trials=trials)]
        trials += instances.unreported(source, trials)
        source.warn(
            "empty patches leave no per-instance report, so this rate may be too high; "
            "keep the harness's report"
        )
    return [_run(source, _model_in_path(source), trials=trials)]


def _is_report(document: Record) -> bool:
    return document.keys() >= {"total_instances", "resolved_ids", "unresolved_ids"}


def _is_description(document: Record) -> bool:
    return document.keys() >= _DESCRIPTION_KEYS and document.keys().isdisjoint(("resolved_ids", "results"))


def _is_id_lists(document: Record) -> bool:
    return isinstance(document.get("resolved"), list) and not _STAGES.keys().isdisjoint(document)


def _is_cost_details(document: Record) -> bool:
    return instances.first_entry(document).keys() >= {"resolved", "api_calls"}


def _run(source: Source, model: str | None, **results: object) -> Run:
    described = _description(source)
    # A date in the path comes first, since runs that are already stored go by it.
    at = None if source.given_time else described.get("created_at")
    params = metadata.params(dataset=described.get("dataset"), split=described.get("split"))
    return source.run(suite=NAME, candidate=model, model=model, at=at, params=params, **results)


def _description(source: Source) -> Record:
    """Read run_evaluation/<run id>/run.json, which lies above a report or under the run id in its name."""
    folder, pieces = companions.folder_of(source), source.name.removesuffix(".json").split(".")
    named = (
        folder / "logs" / instances.LOG_FOLDER / ".".join(pieces[start:]) for start in range(1, len(pieces))
    )
    paths = (place / "run.json" for place in (*named, folder, *folder.parents[:2]))
    path = next((path for path in paths if companions.mentions(path, *_DESCRIPTION_KEYS)), None)
    return companions.document(source, path) if path else {}


def _report_trials(source: Source, report: Record) -> list[Record]:
    misses = _explain(report, _REPORT_MISSES)
    resolved = set(report["resolved_ids"])
    judged = resolved | misses.keys()
    unjudged = set(report.get("submitted_ids") or ()) - judged
    if len(judged | set(report.get("incomplete_ids") or ())) < report["total_instances"]:
        misses |= dict.fromkeys(unjudged, instances.NO_VERDICT)
    elif unjudged:
        source.warn(
            f"{len(unjudged):,} predictions are for instances that were not evaluated; they are left out"
        )
    hints, reasons = _explain(report, _REPORT_HINTS), report.get("failure_reasons") or {}
    return [
        instances.trial(name, name in resolved, misses.get(name), hints.get(name), reasons.get(name))
        for name in sorted(resolved | misses.keys())
    ]


def _explain(document: Record, notes: dict[str, str]) -> dict[str, str]:
    """Each id of the given lists, with the note of the first list that holds it."""
    return {name: note for key, note in reversed(notes.items()) for name in document.get(key) or ()}


def _id_list_results(source: Source) -> Record:
    resolved, misses = set(source.document["resolved"]), _explain(source.document, _STAGES)
    named, total = resolved | misses.keys(), source.settings.total
    if total is None:
        raise FormatError(
            f"this SWE-bench id list has {len(resolved):,} resolved but does not say how many were attempted; "
            "set `total` for it under [[sources]] (Lite 300, Verified 500, full 2294)"
        )
    if total < len(named):
        raise FormatError(f"it names {len(named):,} instances, but `total` is {total:,}; correct `total`")
    if total > len(named):
        # The other misses have no name, and the named trials alone would give too high a rate.
        return {
            "totals": {"passed": len(resolved), "scored": total, "trial_pass_rate": len(resolved) / total}
        }
    return {"trials": [instances.trial(name, name in resolved, misses.get(name)) for name in sorted(named)]}


def _cost_trials(details: Record) -> list[Record]:
    return [
        instances.trial(name, entry["resolved"], instances.UNRESOLVED)
        | {"cost_usd": entry.get("cost"), "metrics": {"api_calls": entry.get("api_calls")}}
        for name, entry in details.items()
    ]


def _model_in_name(source: Source) -> str | None:
    """The model in a file name <model>.<run id>.json.

    Either part may hold dots, so the log folder decides if it is there.
    """
    stem = source.name.removesuffix(".json")
    logs = companions.folder_of(source) / "logs" / instances.LOG_FOLDER
    splits = [(stem[: dot.start()], stem[dot.end() :]) for dot in re.finditer(r"\.", stem)]
    logged = [(model, run_id) for model, run_id in splits if (logs / run_id / model).is_dir()]
    return _model((logged or splits)[-1][0]) if splits else _model_in_path(source)


def _model_in_path(source: Source) -> str | None:
    """The model in the path run_evaluation/<run id>/<model>/<instance>/, or in a leaderboard's <date>_<name>/."""
    parts = companions.folder_of(source).parts
    if parts[-4:-3] == (instances.LOG_FOLDER,):
        return _model(parts[-2])
    depth = 3 if parts[-2:-1] == ("logs",) else 2 if parts[-1] == "results" else 1
    entry = _LEADERBOARD_FOLDER.fullmatch(parts[-depth])
    return entry[1] if entry else None


def _model(spelling: str) -> str | None:
    """Restore a model's name, in which the harness writes each / as __. A leading one was an absolute path."""
    name = spelling.rpartition("__")[2] if spelling.startswith("__") else spelling.replace("__", "/")
    return None if _ONLY_A_TIME.fullmatch(name) else name
