"""A pydantic-evals report, as dumped with EvaluationReportAdapter."""

import re

from evalcard.formats import metadata
from evalcard.formats.measures import finite, milliseconds
from evalcard.formats.names import digest, without_folders
from evalcard.formats.scoring import Reported, Scoring
from evalcard.formats.source import Record, Source
from evalcard.formats.texts import as_text, explanations, target
from evalcard.model.run import Run

NAME = "pydantic-evals"

_ALL_ASSERTIONS = "assertions"
_REPEAT = re.compile(r" \[(\d+)/\d+\]$")
_UNNAMED = re.compile(r"Case \d+")
_USAGE = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_tokens": "cached_tokens",
    "cache_read.input_tokens": "cached_tokens",
    "cache_write_tokens": "cache_write_tokens",
    "cache_creation.input_tokens": "cache_write_tokens",
    "cost": "cost_usd",
}


def recognise(source: Source) -> bool:
    if "name" not in source.document or not isinstance(cases := source.document.get("cases"), list):
        return False
    if not cases:
        return isinstance(source.document.get("failures"), list)
    return isinstance(cases[0], dict) and cases[0].keys() >= {"assertions", "scores", "task_duration"}


def read(source: Source) -> list[Run]:
    report = source.document
    suite = report.get("dataset_name") or report["name"] or NAME
    scoring = source.scoring(suite)
    if scoring.scorer:
        names = [name for case in report["cases"] for name in _results(case)]
        scoring.deciding(list(dict.fromkeys([_ALL_ASSERTIONS, *names])) if names else [])
    trials = [_identity(case) | _measurements(case) | _verdict(case, scoring) for case in report["cases"]]
    for case, trial in zip(report["cases"], trials, strict=True):
        reasons = ((name, each.get("reason")) for name, each in (case["assertions"] | case["scores"]).items())
        expected = [] if trial["outcome"] == "pass" else target(case.get("expected_output"))
        if isinstance(trial["outcome"], Reported):
            trial["outcome"] = Reported(if_missed=trial["notes"] + expected)
        trial["notes"] = [*(trial["notes"] or ()), *explanations(reasons, trial["output"]), *expected] or None
    failures = report.get("failures") or []
    trials += (_identity(each) | {"outcome": "error", "notes": [each["error_message"]]} for each in failures)
    metadata.add_labels(trials, (case.get("metadata") for case in report["cases"] + failures), source)
    settings = dict(report.get("experiment_metadata") or {})
    given = settings.pop("model", None) or settings.pop("model_name", None)
    model = without_folders(given) if isinstance(given, str) else None
    params = metadata.params(metadata.free_form(settings))
    return [source.run(suite=suite, candidate=model, model=model, params=params, trials=trials)]


def _identity(case: Record) -> Record:
    name = case.get("source_case_name") or case["name"]
    texts = {"input": as_text(case.get("inputs")), "output": as_text(case.get("output"))}
    if _UNNAMED.fullmatch(name):
        # The harness numbers unnamed cases by position, which shifts when one is inserted.
        mark = digest([case.get("inputs"), case.get("expected_output")])
        return {"scenario": f"case #{mark}", **texts}
    repeat = _REPEAT.search(case["name"]) if case.get("source_case_name") else None
    return {"scenario": name, "trial": int(repeat[1]) if repeat else 1, **texts}


def _measurements(case: Record) -> Record:
    own = case.get("metrics") or {}
    labels = {name: label["value"] for name, label in (case.get("labels") or {}).items()}
    metrics = {name: value for name, value in own.items() if name not in _USAGE} | _results(case)
    return {
        **{field: own[name] for name, field in _USAGE.items() if name in own},
        "latency_ms": milliseconds(case["task_duration"]),
        "metrics": {name: value for name, value in metrics.items() if finite(value) is not None} or None,
        "labels": labels or None,
    }


def _verdict(case: Record, scoring: Scoring) -> Record:
    """A case's outcome, score and notes. Notes only name the evaluator, since its `reason` often quotes the output."""
    results, chosen = _results(case), None if scoring.scorer == _ALL_ASSERTIONS else scoring.scorer
    # A crashed evaluator's assertions vanish, and those that remain may all be true.
    if (crashes := case.get("evaluator_failures")) and chosen not in results:
        notes = [f"evaluator {crash['name']} failed: {crash['error_message']}" for crash in crashes]
        return {"outcome": "error", "notes": notes}
    if not chosen and case["assertions"]:
        failed = [
            f"assertion failed: {name}" for name, each in case["assertions"].items() if not each["value"]
        ]
        return {"outcome": "fail" if failed else "pass", "notes": failed or None}
    name = scoring.scorer or next(iter(results), None)
    if name is None or (score := finite(results.get(name))) is None:
        return {"outcome": "skip", "notes": [f"{name}: not scored" if name else "no assertion or score"]}
    return {"outcome": Reported(), "score": score, "notes": [f"{name}: scored {score:g}"]}


def _results(case: Record) -> Record:
    return {name: result["value"] for name, result in (case["assertions"] | case["scores"]).items()}
