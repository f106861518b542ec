"""evalcard's own run file."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from evalcard.formats.source import Record, Source
from evalcard.model.run import Run, RunPrices, Tally, Totals, Trial, Usage
from evalcard.support.errors import FormatError
from evalcard.support.matching import plain_key
from evalcard.support.validation import explain, unknown_key

NAME = "run file"

_SCHEMA = "evalcard.run/1"
_GRAINS = ("trials", "tallies", "totals")
_IDENTITY = ("suite", "candidate", "at")
_RUN_KEYS = {field.alias or name for name, field in Run.model_fields.items()}
_INNER_KEYS: dict[str, Collection[str]] = {
    "trials": Trial.__annotations__.keys(),
    "tallies": Tally.__annotations__.keys(),
    "totals": Totals.model_fields.keys(),
    "usage": Usage.model_fields.keys(),
    "prices": RunPrices.model_fields.keys(),
}


def recognise(source: Source) -> bool:
    first = {plain_key(key): value for record in source.records[:1] for key, value in record.items()}
    if str(first.get("schema")).strip().lower().startswith("evalcard.run"):
        return True
    lists = [key for key, value in first.items() if isinstance(value, list | dict)]
    if first.keys() & {"suite", "candidate"} and set(lists) & set(_GRAINS):
        return True
    # A mistyped key must be an error: were the file skipped, the gate would judge an older run.
    is_mapped = source.settings.records is not None or bool(source.settings.fields)
    if not is_mapped and _has_only_metrics(first, source.records):
        return True
    return (
        not is_mapped
        and any(_holds_results(first[key]) and get_close_matches(key, _GRAINS, 1, 0.7) for key in lists)
        and sum(bool(get_close_matches(key, first, 1, 0.75)) for key in _IDENTITY) >= 2
    )


def _has_only_metrics(first: Record, records: list[Record]) -> bool:
    """Whether these are runs of only metrics. A table's rows name a scenario, or have ids that share a time."""
    if not (isinstance(first.get("metrics"), dict) and {*_IDENTITY} <= first.keys() <= _RUN_KEYS):
        return False
    runs = {repr([record.get(key) for key in _IDENTITY]) for record in records}
    return len(runs) >= len({repr(record.get("id")) for record in records})


def _holds_results(value: Any) -> bool:
    row = value[0] if isinstance(value, list) and value else value
    return isinstance(row, dict) and ("scenario" in row or row.keys() >= {"passed", "scored"})


def read(source: Source) -> list[Run]:
    return source.each_record(lambda record: _run(record, source))


def _run(record: Record, source: Source) -> Run:
    [run] = _with_known_keys([record], _RUN_KEYS | {"$schema"}, "", source)
    run.pop("$schema", None)
    # Its metrics alone would make a valid run, and its trials would be lost.
    if run.get("metrics") and run.keys().isdisjoint(_GRAINS):
        for key in record:
            if plain_key(key) not in _RUN_KEYS and _holds_results(record[key]):
                raise FormatError(unknown_key(key, _GRAINS))
    if (schema := str(run.pop("schema", _SCHEMA)).strip().lower()) != _SCHEMA:
        raise FormatError(
            f"schema: this evalcard reads {_SCHEMA}, not {schema}; correct it or upgrade evalcard"
        )
    for key, known in _INNER_KEYS.items():
        if isinstance(run.get(key), list):
            run[key] = _with_known_keys(run[key], known, f"{key}: ", source)
        elif key in run:
            [run[key]] = _with_known_keys([run[key]], known, f"{key}: ", source)
    try:
        # Looking for unknown keys again would double the time, so it is done only where some lie deeper.
        return Run.model_validate(run, extra=None if _nests_deeper(run) else "ignore")
    except ValidationError as error:
        unknown = [
            unknown_key(key, _RUN_KEYS) for key in record if plain_key(key) not in {*_RUN_KEYS, "$schema"}
        ]
        raise FormatError("; ".join([explain(error), *unknown[:3]])) from None


def _nests_deeper(run: Record) -> bool:
    trials = run["trials"] if isinstance(run.get("trials"), list) else ()
    return "totals" in run or any("transcript" in trial for trial in trials if isinstance(trial, dict))


def _with_known_keys(rows: list[Any], known: Collection[str], place: str, source: Source) -> list[Any]:
    """Respell keys that differ only in case, and drop the rest with a warning."""
    try:
        unknown = set().union(*rows).difference(known)
    except TypeError:
        return rows
    if not unknown or not all(isinstance(row, dict) for row in rows):
        return rows
    for key in sorted(unknown):
        if plain_key(key) not in known:
            source.warn(f"{place}{unknown_key(key, known)}; ignored")
    return [_respell(row, known, place) for row in rows]


def _respell(row: Record, known: Collection[str], place: str) -> Record:
    pairs = [(plain_key(key), value) for key, value in row.items() if plain_key(key) in known]
    if len(dict(pairs)) < len(pairs):
        raise FormatError(f"{place}a key is given twice, in different spellings; keep one")
    return dict(pairs)
