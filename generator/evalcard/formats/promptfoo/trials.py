"""The outcome and measurements of each promptfoo row."""

from collections import defaultdict
from collections.abc import Iterator

from evalcard.formats.measures import tokens
from evalcard.formats.scoring import Reported, Scoring
from evalcard.formats.source import Record
from evalcard.formats.texts import as_text, explanations, without_echoes

_HEADLINE = "score"
_PROVIDER_ERROR = 2
_NO_REASON = "Assertion passed"


def trials(rows: list[Record], scoring: Scoring) -> Iterator[Record]:
    faults = [_faults(row) for row in rows]
    graded = [row for row, fault in zip(rows, faults, strict=True) if not fault]
    named = dict.fromkeys(name for row in graded for name in row.get("namedScores") or ())
    scorer = scoring.deciding([_HEADLINE, *named] if graded else []) or _HEADLINE
    for row, fault in zip(rows, faults, strict=True):
        response = row.get("response") or {}
        texts = {
            "input": as_text((row.get("prompt") or {}).get("raw")),
            "output": as_text(response.get("output")),
        }
        verdict: Record = {"outcome": "error", "notes": fault} if fault else _verdict(row, scorer, texts)
        notes = [without_echoes(note, **texts) for note in fault] or verdict["notes"]
        verdict["notes"] = notes + explanations(_passing_reasons(row), texts["output"]) or None
        # promptfoo writes a cost of 0 where it knows no price.
        trial = verdict | texts | {"cost_usd": row.get("cost") or None}
        if response.get("cached"):
            scoring.notice(
                "Some responses came from promptfoo's cache, so they repeat earlier answers and have no "
                "latency or tokens. Run promptfoo with --no-cache for fresh ones."
            )
        else:
            trial["latency_ms"] = row.get("latencyMs")
            trial |= _tokens(response.get("tokenUsage") or row.get("tokenUsage") or {})
        yield trial


def rankings(rows: list[Record]) -> Iterator[tuple[str, float, float]]:
    """Yield (metric, better, worse) by comparing the scores that passed with those that failed.

    Thresholds are no guide: that of `latency` is in milliseconds, while its score is 0 or 1.
    """
    scores: dict[str, dict[bool, list[float]]] = defaultdict(lambda: {True: [], False: []})
    for row in (row for row in rows if not _faults(row)):
        verdicts = [(_HEADLINE, row["success"], row.get("score"))] + [
            (check.get("metric"), result.get("pass"), result.get("score"))
            for result in _results(row.get("gradingResult") or {})
            if (check := result.get("assertion"))
        ]
        for name, has_passed, score in verdicts:
            if score is not None and (name == _HEADLINE or name in (row.get("namedScores") or ())):
                scores[name][bool(has_passed)].append(score)
    for name, own in scores.items():
        if own[True] and own[False]:
            yield name, min(own[True]), max(own[False])
            yield name, max(own[True]), min(own[False])


def _passing_reasons(row: Record) -> Iterator[tuple[object, object]]:
    """The reasons of judges that were satisfied. Those of the others are in the notes already."""
    for result in _results(row.get("gradingResult") or {}):
        if result.get("pass") and (check := result.get("assertion")) and result.get("reason") != _NO_REASON:
            yield check.get("metric") or check.get("type"), result.get("reason")


def _faults(row: Record) -> list[str]:
    """What went wrong around the candidate. `error` alone says nothing: failed assertions fill it too."""
    if row["success"]:
        return []
    reason, grading = row.get("failureReason"), row.get("gradingResult")
    if reason == _PROVIDER_ERROR or (not reason and row.get("error") and not grading):
        return [as_text(row.get("error")) or "the provider failed"]
    return list(
        dict.fromkeys(
            f"the judge failed: {result.get('reason') or 'no reason given'}"
            for result in _results(grading or {})
            if (result.get("metadata") or {}).get("graderError")
        )
    )


def _results(result: Record) -> Iterator[Record]:
    yield result
    for component in result.get("componentResults") or ():
        yield from _results(component or {})


def _verdict(row: Record, scorer: str, texts: dict[str, str | None]) -> Record:
    named = row.get("namedScores") or {}
    score = row.get("score") if scorer == _HEADLINE else named.get(scorer)
    results = [result for result in _results(row.get("gradingResult") or {}) if result.get("assertion")]
    if scorer != _HEADLINE:
        results = [result for result in results if result["assertion"].get("metric") == scorer]
    # Thresholds let a partial score pass, so promptfoo's own verdicts are reported beside it.
    passed = all(result.get("pass") for result in results) if results else None
    passed = bool(row["success"]) if scorer == _HEADLINE else passed
    notes = list(dict.fromkeys(_reason(result) for result in results if not result.get("pass")))
    overall = row.get("error") or (not row["success"] and (row.get("gradingResult") or {}).get("reason"))
    if score is None and passed is not False:
        notes = [f"it has no {scorer!r} score"]
    notes = notes or [as_text(overall or None) or f"{scorer} was {score}"]
    notes = [without_echoes(note, **texts) for note in notes]
    return {
        "outcome": Reported(passed, if_missed=notes),
        "score": score,
        "metrics": named or None,
        "notes": notes,
    }


def _reason(result: Record) -> str:
    kind, value = result["assertion"].get("type"), result["assertion"].get("value")
    # promptfoo's own wording for these quotes the output.
    if kind in ("equals", "not-equals"):
        return f'Expected output {"to" if kind == "equals" else "not to"} equal "{as_text(value)}"'
    return as_text(result.get("reason")) or f"{kind} failed"


def _tokens(usage: Record) -> Record:
    if not usage.get("prompt") and not usage.get("completion"):
        return {}
    details = usage.get("completionDetails") or {}
    return tokens(
        usage.get("prompt"),
        usage.get("completion"),
        cached=details.get("cacheReadInputTokens") or usage.get("cached"),
        stored=details.get("cacheCreationInputTokens"),
        reasoning=details.get("reasoning"),
        in_all=usage.get("total"),
    )
