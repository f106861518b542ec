"""Turn AgentV's rows into trials."""

import re
from collections.abc import Iterator

from evalcard.formats import metadata
from evalcard.formats.measures import tokens
from evalcard.formats.scoring import Reported, Scoring
from evalcard.formats.source import Record, Source
from evalcard.formats.texts import as_text, explanations

ATTEMPT_LISTS = ("attempts", "trials", "samples")

_HEADLINE = "score"
_DEFAULT_THRESHOLD = 0.8
_PASSED: dict[object, bool] = {"ok": True, "pass": True, "quality_failure": False, "fail": False}
_MEASURED = ("token_usage", "cost_usd", "duration_ms")
# These graders word an assertion from the test's definition. Judges and scripts may quote the answer.
_PLAIN_GRADERS = re.compile("i?contains|equals|regex|starts|ends|execution|latency|cost")


def convert(rows: list[Record], scoring: Scoring, source: Source) -> list[Record]:
    attempts = [attempt for row in rows for attempt in _attempts(row)]
    graders = dict.fromkeys(name for attempt in attempts for name in _grades(attempt))
    # In an outage no grader ran, which is no reason to doubt the configured name.
    is_graded = not all(map(_is_fault, attempts))
    scorer = (scoring.deciding([_HEADLINE, *graders]) if is_graded else None) or _HEADLINE
    trials = [_trial(attempt, scorer) for attempt in attempts]
    metadata.add_labels(trials, (attempt.get("metadata") for attempt in attempts), source)
    return trials


def _attempts(row: Record) -> list[Record]:
    """Split a row that lists several attempts into one row for each."""
    listed = next((row[key] for key in ATTEMPT_LISTS if isinstance(row.get(key), list)), None)
    if not listed:
        return [row]
    fault = ("execution_status", "failure_reason_code", "error") if _is_fault(row) else ()
    shared = {key: row.get(key) for key in ("test_id", "input", "category", "metadata", "threshold", *fault)}
    attempts = [shared | attempt for attempt in listed]
    # The row's measurements cover one attempt, so they are counted once.
    for key in _MEASURED:
        if all(attempt.get(key) is None for attempt in attempts):
            attempts[0][key] = row.get(key)
    return attempts


def _graders(row: Record) -> list[Record]:
    return row.get("scores") or []


def _grades(row: Record) -> Record:
    graded = (grader for grader in _graders(row) if grader.get("verdict") != "skip")
    return {grader["name"]: grader.get("score") for grader in graded if grader.get("name")}


def _is_fault(row: Record) -> bool:
    status = row.get("execution_status")
    # A judge whose reply could not be parsed has the verdict "skip".
    is_unjudged = {grader.get("verdict") for grader in _graders(row)} == {"skip"}
    return (
        status == "execution_error"
        or (not status and bool(row.get("error")))
        or (status != "ok" and is_unjudged)
    )


def _outcome(row: Record, scorer: str, notes: list[str]) -> str | Reported:
    if _is_fault(row):
        return "error"
    if row.get("verdict") == "skip":
        return "skip"
    return Reported(
        passed=_PASSED.get(row.get("execution_status") or row.get("verdict"))
        if scorer == _HEADLINE
        else None,
        threshold=_DEFAULT_THRESHOLD if row.get("threshold") is None else float(row["threshold"]),
        if_missed=notes,
    )


def _trial(row: Record, scorer: str) -> Record:
    scores = {} if _is_fault(row) else _grades(row) | {_HEADLINE: row.get("score")}
    score = scores.pop(scorer, None)
    category, output = row.get("category"), as_text(row.get("answer") or row.get("output") or None)
    notes, usage = _notes(row, scorer, score), row.get("token_usage") or {}
    return {
        "scenario": row["test_id"],
        "outcome": _outcome(row, scorer, notes),
        "score": score,
        "metrics": scores or None,
        "labels": {"category": category} if category and category != "Uncategorized" else None,
        "notes": notes + explanations(_reasons(row), output) or None,
        "latency_ms": row.get("duration_ms"),
        "cost_usd": row.get("cost_usd"),
        "input": as_text(row.get("input") or None),
        "output": output,
        **tokens(usage.get("input"), usage.get("output"), cached=usage.get("cached")),
    }


def _reasons(row: Record) -> Iterator[tuple[object, object]]:
    for grader in _graders(row):
        if not _PLAIN_GRADERS.match(str(grader.get("type"))):
            points = (each.get("evidence") or each.get("text") for each in grader.get("assertions") or ())
            yield grader.get("name"), grader.get("reasoning") or "; ".join(map(str, filter(None, points)))


def _notes(row: Record, scorer: str, score: float | None) -> list[str]:
    if _is_fault(row):
        cause = ": ".join(str(row[key]) for key in ("failure_reason_code", "error") if row.get(key))
        return [cause or ("no grader gave a verdict" if _graders(row) else "execution error")]
    notes = [str(row["error"])] if row.get("error") else []
    notes += (_describe(grader) for grader in _graders(row) if grader.get("verdict") not in (None, "pass"))
    return notes or [f"no {scorer} was given" if score is None else f"{scorer} was {score:.3g}"]


def _describe(grader: Record) -> str:
    kind = str(grader.get("type") or "grader")
    assertions = grader.get("assertions") or [] if _PLAIN_GRADERS.match(kind) else []
    missed = "; ".join(each["text"] for each in assertions if not each.get("passed") and each.get("text"))
    is_scored = grader.get("verdict") != "skip" and grader.get("score") is not None
    summary = f"scored {grader['score']:.3g}" if is_scored else "gave no score"
    return f"{grader.get('name') or kind}: {missed or summary}"
