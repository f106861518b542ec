"""RunLore's replay report and its history.jsonl. Both omit zero values."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from evalcard.formats.source import Record, Source
from evalcard.model.run import Run
from evalcard.model.values import Count, MaybeAmount, MaybeCount, MaybeShare, Name, Share, Texts

NAME = "runlore"

_FAULTS = ("investigation error: ", "catalog fixture load error: ")


class _GoRecord(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, record: Any) -> Any:
        """Drop null values, which is how Go writes an empty list."""
        return {k: v for k, v in record.items() if v is not None} if isinstance(record, dict) else record


class _Case(_GoRecord):
    name: Name
    runs: Count | None = None
    pass_rate: Share = 0
    confidence: MaybeShare = 0
    missing: Texts = []
    over_claimed: Texts = []
    gated: bool = True
    input_tokens: MaybeCount = None
    output_tokens: MaybeCount = None
    has_recall: bool = False
    expect_recall: str = ""
    recall_fired_runs: Count = 0
    recall_short_circuit_runs: Count = 0


class _Report(_GoRecord):
    """A report, which has `cases`, or a history line, which has counts."""

    model: str = ""
    n: Count = 0
    input_tokens: MaybeCount = None
    output_tokens: MaybeCount = None
    cost_usd: MaybeAmount = None
    input_usd_per_mtok: MaybeAmount = None
    cached_input_usd_per_mtok: MaybeAmount = None
    output_usd_per_mtok: MaybeAmount = None
    cases: list[_Case] = []
    reached: Count = 0
    total: Count = 0
    errored: bool | Count = False


def recognise(source: Source) -> bool:
    if source.has_keys("at", "cases"):
        cases = source.records[0]["cases"]
        return "n" in source.records[0] or (isinstance(cases, list) and any("runs" in case for case in cases))
    return source.has_keys("at", "n") and bool(source.records[0].keys() & {"total", "reached", "errored"})


def read(source: Source) -> list[Run]:
    return source.each_record(lambda record: _run(record, source))


def _run(record: Record, source: Source) -> Run:
    report = _Report.model_validate(record)
    if "cases" in record:
        results: Record = {"tallies": [_tally(case, report) for case in report.cases]}
    else:
        results = {"totals": _totals(report)}
    return source.run(
        suite=NAME,
        candidate=report.model,
        model=report.model or None,
        at=record.get("at"),
        usage={key: getattr(report, key) or None for key in ("input_tokens", "output_tokens", "cost_usd")},
        prices=_prices(report),
        **results,
    )


def _tally(case: _Case, report: _Report) -> Record:
    trials = report.n if case.runs is None else case.runs
    passed = round(case.pass_rate * trials)
    errored = not passed and bool(case.missing) and all(note.startswith(_FAULTS) for note in case.missing)
    return {
        "scenario": case.name,
        "passed": passed,
        "scored": 0 if errored else trials,
        "errored": trials if errored else 0,
        "confidence": None if errored else case.confidence,
        "input_tokens": case.input_tokens or None,
        "output_tokens": case.output_tokens or None,
        "gated": case.gated,
        "notes": _notes(case.missing, case.over_claimed),
        **_recall(case, trials),
    }


def _notes(missing: list[str], over_claimed: list[str]) -> list[str]:
    """A case's notes. Terms in `missing` get a prefix, and whole sentences there do not."""
    sentences = (*_FAULTS, "expect_recall=", "over-claimed: ")
    notes = [note if note.startswith(sentences) else f"missing: {note}" for note in missing]
    return list(dict.fromkeys(notes + [f"over-claimed: {name}" for name in over_claimed]))


def _recall(case: _Case, trials: int) -> Record:
    short_circuits = case.recall_short_circuit_runs
    path = "full" if not short_circuits else "instant recall" if short_circuits >= trials else "mixed"
    recall: Record = {"labels": {"path": path}}
    if case.expect_recall:
        recall["labels"]["expect_recall"] = case.expect_recall
    if case.has_recall and trials:
        recall["metrics"] = {
            "recall_fired": case.recall_fired_runs / trials,
            "recall_short_circuit": short_circuits / trials,
        }
    return recall


def _totals(report: _Report) -> Record:
    # true marks a night on which no case was scored; a number counts the errored cases.
    errored = report.total if report.errored is True else int(report.errored)
    return {"passed": report.reached, "scored": report.total - errored, "errored": errored}


def _prices(report: _Report) -> Record | None:
    rates = {
        "input": report.input_usd_per_mtok,
        "cached": report.cached_input_usd_per_mtok,
        "output": report.output_usd_per_mtok,
    }
    return rates if any(rates.values()) else None
