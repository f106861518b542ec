"""Make runs of a query's rows. The columns say what they are, so nothing here is guessed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from evalcard.formats.scoring import Reported
from evalcard.formats.source import DEFAULT_CANDIDATE, DEFAULT_SUITE, Record, Source
from evalcard.model.run import Run, Tally, Totals, Trial, Usage
from evalcard.support.errors import FormatError
from evalcard.support.formatting import listed
from evalcard.support.times import parse_time
from evalcard.support.validation import faults

if TYPE_CHECKING:
    from evalcard.formats.query.database import Query

NAME = "sql"

_OF_A_RUN = ("suite", "candidate", "model", "run", "run_at", "commit", "params", "complete")
_OF_A_TRIAL = Trial.__annotations__.keys() - {"transcript"}
_OF_A_TALLY = Tally.__annotations__.keys()
_OF_TOTALS = Totals.model_fields.keys() - {"recorded"}
_OF_A_WHOLE_RUN = {*_OF_TOTALS, *Usage.model_fields, "metrics", "url"}
_COLUMNS = {*_OF_A_RUN, *_OF_A_TRIAL, *_OF_A_TALLY, *_OF_A_WHOLE_RUN}
_RESULTS = ("outcome", "score", "passed", "metrics")
# What the run file calls them.
_RENAMED = {"at": "run_at", "id": "run"}


def runs_from(query: "Query", source: Source) -> Iterator[Run]:
    """Yield the query's runs one at a time, so that a long history is never all in memory."""
    _check(query.columns)
    query.run()
    suite = _first_of(query, "suite", default=DEFAULT_SUITE)
    candidate = _first_of(query, "candidate", "model", default=DEFAULT_CANDIDATE)
    source.own_names = {"suite": query.distinct(suite), "candidate": query.distinct(candidate)}
    for rows in query.groups([suite, candidate, _first_of(query, "run", "run_at", default="")]):
        fields = _header(rows) | _results(rows)
        if fields.get("totals") == {} and not fields["complete"]:
            fields |= {"totals": None, "trials": []}
        if not fields["at"] and "run_at" in query.columns and source.settings.sql and len(source.origins) > 1:
            raise FormatError("column 'run_at' is null in some rows; give every row its run's time")
        try:
            yield source.run(**fields)
        except ValidationError as error:
            raise FormatError(_explain(error, fields)) from None


def _check(columns: list[str]) -> None:
    for name, count in Counter(columns).items():
        if name not in _COLUMNS:
            nearest = _RENAMED.get(name) or get_close_matches(name, sorted(_COLUMNS), n=1, cutoff=0)[0]
            raise FormatError(
                f"column {name!r} is unknown; the nearest known one is {nearest!r}, "
                "and your own go inside `metrics`, `labels` or `params`"
            )
        if count > 1:
            raise FormatError(f"column {name!r} is given twice; keep one")
    if not any(name in columns for name in _RESULTS):
        raise FormatError(
            "it gives no result; select `outcome`, `score`, `metrics`, or `passed` and `scored`"
        )
    if ("passed" in columns) != ("scored" in columns):
        raise FormatError(
            "columns `passed` and `scored` are counts, and go together; a pass or a failure is `outcome`"
        )


def _first_of(query: "Query", *names: str, default: str) -> str:
    """SQL for the first of these columns that has a value."""
    values = [f"nullif(trim(\"{name}\"::varchar), '')" for name in names if name in query.columns]
    return f"coalesce({', '.join([*values, repr(default)])})"


def _header(rows: list[Record]) -> Record:
    """Take the run's own columns out of its rows, and return them as its fields."""
    given: dict[str, list[Any]] = defaultdict(list)
    for row in rows:
        for name in _OF_A_RUN:
            if (value := row.pop(name, "")) != "" and value not in given[name][-1:]:
                given[name].append(value)
    first = {name: values[0] for name, values in given.items() if values}
    try:
        at = min(map(parse_time, given["run_at"]), default=None)
    except ValueError as error:
        raise FormatError(f"column 'run_at': {error}") from None
    return {
        "suite": first.get("suite", DEFAULT_SUITE),
        "candidate": first.get("candidate", first.get("model")),
        "at": at,
        "id": first.get("run"),
        "commit": first.get("commit"),
        "model": first.get("model") if len(set(map(str, given["model"]))) == 1 else None,
        "params": _params(given["params"]),
        "complete": first.get("complete", True) if False not in given["complete"] else False,
    }


def _params(given: list[Any]) -> Record:
    values: dict[str, set[str]] = defaultdict(set)
    for each in given:
        if not isinstance(each, dict):
            raise FormatError("column 'params' must be a struct or a map, such as {'judge': judge_model}")
        for name, value in each.items():
            if value is not None:
                values[name].add(str(value).lower() if isinstance(value, bool) else str(value))
    return {name: listed(sorted(own)) for name, own in values.items()}


def _results(rows: list[Record]) -> Record:
    """Sort one run's rows into trials, tallies or totals. A row with no scenario describes the whole run."""
    named = [row for row in rows if "scenario" in row]
    whole = _whole_run([row for row in rows if "scenario" not in row])
    totals, usage = (
        {key: whole.pop(key) for key in keys & whole.keys()}
        for keys in (_OF_TOTALS, Usage.model_fields.keys())
    )
    results = whole | {"usage": usage or None}
    if not named:
        return results | ({"totals": totals} if totals or not whole.get("metrics") else {})
    are_tallies = any("passed" in row for row in named)
    known, what = (_OF_A_TALLY, "counts of trials") if are_tallies else (_OF_A_TRIAL, "trials")
    if misplaced := set().union(*named) - known | totals.keys():
        raise FormatError(f"column {min(misplaced)!r} cannot be used where the rows are {what}; leave it out")
    return results | ({"tallies": named} if are_tallies else {"trials": list(map(_trial, named))})


def _whole_run(rows: list[Record]) -> Record:
    """Merge the rows that describe a whole run. Each may give some metrics, but two values for one are an error."""
    whole: Record = {}
    for row in rows:
        if misplaced := row.keys() - _OF_A_WHOLE_RUN:
            raise FormatError(
                f"column 'scenario' is missing or null in a row that has {min(misplaced)!r}; name it"
            )
        if isinstance(metrics := row.get("metrics"), dict):
            del row["metrics"]
            _gather(whole.setdefault("metrics", {}), metrics, "metrics.")
        _gather(whole, row, "")
    return whole


def _gather(known: Record, row: Record, prefix: str) -> None:
    for name, value in row.items():
        if value is not None and known.setdefault(name, value) != value:
            raise FormatError(
                f"column '{prefix}{name}' has two values for one run; "
                "tell the rows apart by `scenario`, `candidate`, `suite`, `run` or `run_at`"
            )


def _trial(row: Record) -> Record:
    if "outcome" not in row:
        metrics = row.get("metrics")
        is_measured = isinstance(metrics, dict) and any(value is not None for value in metrics.values())
        row["outcome"] = Reported() if "score" in row else "measured" if is_measured else "skip"
    return row


def _explain(error: ValidationError, fields: Record) -> str:
    """Describe the first validation error by the query's own column and scenario."""
    steps, message = next(iter(faults(error).items()))
    place = ""
    if len(steps) > 2 and steps[0] in ("trials", "tallies") and isinstance(steps[1], int):
        place, steps = f" of scenario {fields[steps[0]][steps[1]]['scenario']!r}", steps[2:]
    column = ".".join(_RENAMED.get(str(step), str(step)) for step in steps if step not in ("totals", "usage"))
    return f"column {column!r}{place}: {message}" if column else message
