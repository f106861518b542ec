"""Inspect's scores: which one decides, and what it says about a trial or a whole run."""

import math
import re
from collections.abc import Iterator

from evalcard.formats.measures import parse_finite
from evalcard.formats.scoring import Reported, Scoring, is_whole
from evalcard.formats.source import Record
from evalcard.support.errors import FormatError

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_MEANINGS = {"P": "P (partly correct)", "I": "I (incorrect)", "N": "N (no answer)"}
_JUDGE_FAULTS = ("grader_failed", "scoring_failed", "grade_parse_failure")
# Older versions graded the candidate incorrect when the judge's reply could not be parsed.
_NO_GRADE = "Grade not found in model output"
_CODE = re.compile(r"[a-z]+(_[a-z]+)+|refusal|excluded|zeroed")


def names(header: Record, samples: list[Record]) -> list[str]:
    """Every score in the samples, the headline first. A key of a dict score is `scorer.key`."""
    scorers = {name: scorer for sample in samples for name, scorer, _ in _values(sample)}
    declared = [scorer["name"] for scorer in header["eval"].get("scorers") or ()]
    ranked = [
        name
        for wanted in (_headline(header), *map(_result_name, _results(header)), *declared)
        for name, scorer in scorers.items()
        if wanted in (name, scorer)
    ]
    return list(dict.fromkeys([*ranked, *scorers]))


def verdict(sample: Record, deciding: str | None) -> Record:
    """A trial's outcome, score, metrics and notes. Explanations are left out, since they quote the model."""
    values = {name: value for name, _, value in _values(sample)}
    details: Record = next(
        (sample["scores"][scorer] for name, scorer, _ in _values(sample) if name == deciding), {}
    )
    metadata = details.get("metadata") or {}
    reason = str(details.get("reason") or metadata.get("unscored_reason"))
    if error := sample.get("error"):
        return {"outcome": "error", "notes": [error["message"] if isinstance(error, dict) else error]}
    if reason in _JUDGE_FAULTS or (details.get("explanation") or "").startswith(_NO_GRADE):
        return {"outcome": "error", "notes": [f"{deciding}: the judge gave no grade"]}
    value = values.get(deciding or "")
    # A lone scorer is the score; among several, each can be followed by name.
    if len(values) == 1:
        values.pop(deciding or "", None)
    score, confidence = _number(value), _number(metadata.get("confidence"))
    metrics = {name: number for name, other in values.items() if (number := _number(other)) is not None}
    notes = [_note(deciding, value, score) + (f", {reason}" if _CODE.fullmatch(reason) else "")]
    if limit := sample.get("limit"):
        notes.append(f"stopped by the {limit['type'] if isinstance(limit, dict) else limit} limit")
    outcome = "skip" if score is None else Reported(if_missed=notes)
    trial: Record = {"outcome": outcome, "score": score, "metrics": metrics or None, "notes": notes}
    if confidence is not None and 0 <= confidence <= 1:
        trial["confidence"] = confidence
    return trial


def unusual_reducer(header: Record) -> str | None:
    config = header["eval"].get("config") or {}
    reducer = (config.get("epochs_reducer") or ["mean"])[0]
    return str(reducer) if reducer != "mean" and (config.get("epochs") or 1) > 1 else None


def totals(header: Record, scoring: Scoring) -> Record | None:
    """Counts from the header of a log without samples; None if nothing was scored."""
    # With several reducers a name repeats, and the first is the headline.
    results: dict[str, Record] = {}
    for result in _results(header):
        results.setdefault(_result_name(result), result)
    if (name := scoring.deciding(sorted(results, key=lambda name: name != _headline(header)))) is None:
        return None
    result, run = results[name], header["results"]
    epochs = header["eval"].get("config", {}).get("epochs") or 1
    if (scored := result.get("scored_samples")) is None:
        scored = math.ceil(run["completed_samples"] / epochs)
    skipped = result.get("unscored_samples") or 0
    # In a run that stopped early, a missing sample may never have started.
    ran_all = header["status"] == "success" and not run.get("early_stopping")
    errored = max(0, run["total_samples"] // epochs - scored - skipped) if ran_all else 0
    rate = _rate(name, result["metrics"], scored) if scored else 0
    if epochs > 1 or scoring.pass_at is not None or not is_whole(rate * scored):
        scoring.notice(
            "A log without samples gives only a mean score, so its count of passes is that mean, rounded. "
            "Log samples for exact counts."
        )
    counts = {"passed": round(rate * scored), "scored": scored, "errored": errored, "skipped": skipped}
    return counts | {"trial_pass_rate": rate if scored else None}


def _rate(name: str, metrics: Record, scored: int) -> float:
    for key in ("accuracy", "mean"):
        rate = _number(metrics.get(key, {}).get("value"))
        if rate is not None and 0 <= rate <= 1 and (key == "accuracy" or is_whole(rate * scored)):
            return rate
    raise FormatError(
        f"it holds no samples, and {name} reports no share of passes; "
        "run it without --no-log-samples, or set `scorer` to one with an accuracy"
    )


def _results(header: Record) -> list[Record]:
    return (header.get("results") or {}).get("scores") or []


def _result_name(result: Record) -> str:
    return _join(result.get("scorer"), result["name"])


def _headline(header: Record) -> str:
    headline = (header.get("results") or {}).get("headline") or header["eval"].get("headline_metric") or {}
    return _join(headline.get("scorer"), headline.get("score"))


def _join(scorer: str | None, key: str | None) -> str:
    return ".".join(dict.fromkeys(filter(None, (scorer, key))))


def _values(sample: Record) -> Iterator[tuple[str, str, object]]:
    """Each score's name, its scorer and its value."""
    for scorer, score in (sample.get("scores") or {}).items():
        if isinstance(value := score.get("value"), dict):
            yield from ((_join(scorer, key), scorer, part) for key, part in value.items())
        else:
            yield scorer, scorer, value


def _number(value: object) -> float | None:
    if isinstance(value, str):
        value = _GRADES.get(value, _WORDS.get(value.lower(), value))
    return parse_finite(value)


def _note(name: str | None, value: object, score: float | None) -> str:
    if score is not None:
        return f"{name}: {_MEANINGS.get(str(value), f'scored {score:g}')}"
    if isinstance(value, str | list):
        return f"{name}: the score is neither a grade nor a number"
    return f"{name}: not scored" if name else "not scored"
