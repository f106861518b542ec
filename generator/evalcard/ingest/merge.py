"""Make one run out of every file that describes it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, get_args

from evalcard.formats.source import Record
from evalcard.ingest.clean import describe_row, rows_of
from evalcard.ingest.outcomes import Origin
from evalcard.ingest.spool import Spool, SpooledRun
from evalcard.model.run import Grain, Run, Totals, Usage
from evalcard.support.errors import InputFile, Problem
from evalcard.support.formatting import listed

# Text may be cut or left out in one copy of a run; only these must agree.
FIGURES = frozenset(
    {"outcome", "passed", "scored", "errored", "skipped", "gated", "score", "confidence", "latency_ms"}
    | {"input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens", "cost_usd"}
    | {"metrics", "version"}
)
_REMEDY = "remove one, or give each run its own `id`"
_REMEDY_FOR_UNDATED = "put a date and a time of day in each name, or give each its own suite or candidate"


class ConflictError(Exception):
    def __init__(self, parts: Iterable[SpooledRun], message: str) -> None:
        self.problem = Problem(files_of(parts), message)


def merge(parts: Sequence[SpooledRun], spool: Spool) -> SpooledRun:
    """Combine the files of one run, which share a suite, a candidate and a key.

    Raises ConflictError if they disagree.
    """
    if len(parts) == 1 and not (parts[0].header.shards or parts[0].header.is_history_line):
        return parts[0]
    lines = (part.header.totals.recorded for part in parts if part.header.totals)
    parts = _sharing_metrics(parts)
    finest = _finest(parts)
    run = _merged(finest, spool)
    # Finer results do not make up for the metrics of a coarser file.
    for part in parts:
        if part.header.metrics and not part.header.is_history_line and part not in finest:
            run = _with_coarser(run, part)
    return replace(run, archived=next(filter(None, lines), None))


def _sharing_metrics(parts: Sequence[SpooledRun]) -> list[SpooledRun]:
    """Give each file the metrics of all that describe the same shard, or the whole run."""
    files = [part for part in parts if part.header.metrics and not part.header.is_history_line]
    for first, second in combinations(files, 2):
        if first.header.shard == second.header.shard and (name := disputed(first.header, second.header)):
            values = " and ".join(repr(part.header.metrics[name]) for part in (first, second))
            remedy = _REMEDY_FOR_UNDATED if first.time_is_inferred and second.time_is_inferred else _REMEDY
            raise ConflictError((first, second), f"they give one run's {name!r} as {values}; {remedy}")
    pooled: dict[int | None, dict[str, float | None]] = defaultdict(dict)
    for header in (part.header for part in files):
        pooled[header.shard] = {**header.metrics, **pooled[header.shard], **header.known_metrics}
    return [
        replace(part, header=part.header.model_copy(update={"metrics": pooled[part.header.shard]}))
        if part.header.shard in pooled and not part.header.is_history_line
        else part
        for part in parts
    ]


def disputed(first: Run, second: Run) -> str | None:
    """A metric to which the two give different values."""
    theirs = second.known_metrics
    return next((name for name, own in first.known_metrics.items() if theirs.get(name, own) != own), None)


def _with_coarser(run: SpooledRun, part: SpooledRun) -> SpooledRun:
    run = replace(run, files=files_of([run, part]))
    if part.header.shard is not None:
        return run
    return replace(
        run,
        header=with_summary(run.header, part.header),
        shard_parts=run.shard_parts and (*run.shard_parts, part),
    )


def with_summary(run: Run, summary: Run) -> Run:
    """Complete a run from a file that gives the metrics of the whole of it. A line of history has them already."""
    if run.is_history_line:
        return run
    update: Record = {
        "metrics": {**summary.metrics, **run.metrics, **summary.known_metrics},
        "params": summary.params | run.params,
        "complete": run.complete and summary.complete,
    }
    for key in ("model", "commit", "url", "usage", "prices"):
        update[key] = getattr(run, key) or getattr(summary, key)
    return run.model_copy(update=update)


def _merged(parts: Sequence[SpooledRun], spool: Spool) -> SpooledRun:
    if len(parts) == 1 and parts[0].header.shards is None:
        return parts[0]
    declared = {part.header.shards for part in parts} - {None}
    if len(declared) > 1 or len({fineness(part.header) for part in parts}) > 1:
        raise ConflictError(
            parts, "shards of one run must agree on `shards` and all hold trials, all tallies or all totals"
        )
    for first, second in combinations([part for part in parts if part.time_is_inferred], 2):
        if first.whole() != second.whole():
            raise ConflictError(
                (first, second),
                f"they hold no time of their own, and nothing says which came first; {_REMEDY_FOR_UNDATED}",
            )
    present = {part.header.shard for part in parts}
    if 0 in present and declared & present:
        raise ConflictError(parts, "shards are numbered both from 0 and from 1; number them one way")
    run = _combine(parts)
    # A file with no shard number is the whole run.
    missing = 0 if None in present else (parts[0].header.shards or 0) - len(present)
    return replace(
        spool.add(run, files_of(parts)),
        time_is_inferred=all(part.time_is_inferred for part in parts),
        origins=origins_of(parts),
        missing_shards=missing,
        metrics_of_parts=metrics_of(parts),
        shard_parts=() if None in present else tuple(parts),
    )


def fineness(run: Run) -> int:
    """Rank a run by how much detail it holds. A line of history ranks just under a file of the same grain."""
    return 2 * get_args(Grain).index(run.grain) + (not run.is_history_line)


def _finest(parts: Sequence[SpooledRun]) -> list[SpooledRun]:
    """Drop each part that a finer one covers."""

    def is_covered(part: SpooledRun) -> bool:
        shard = part.header.shard
        return any(
            fineness(other.header) > fineness(part.header)
            and (shard is None or other.header.shard in (None, shard))
            for other in parts
        )

    kept = [part for part in parts if not is_covered(part)]
    return sorted(kept, key=lambda part: (part.header.shard or 0, part.header.model_dump_json(), part.files))


def _combine(parts: Sequence[SpooledRun]) -> Run:
    headers = [part.header for part in parts]
    stated = [part.header.at for part in parts if not part.time_is_inferred]
    update: Record = {
        "at": min(stated or [header.at for header in headers]),
        "shard": None,
        "shards": None,
        "complete": all(header.complete for header in headers),
        "evidence": all(header.evidence for header in headers),
        "all_must_pass": any(header.all_must_pass for header in headers),
        "usage": _sum_usage(_one_per_shard(parts, "usage")),
        "metrics": _agreed_metrics(
            [each for each in headers if each.shard is None and each.metrics] or headers
        ),
        "params": _all_params(headers),
    }
    for key in ("id", "model", "commit", "url", "prices", "stage"):
        update[key] = next(filter(None, (getattr(header, key) for header in headers)), None)
    if headers[0].has_rows:
        update[headers[0].grain] = _union_rows(parts)
    elif headers[0].grain == "totals":
        update["totals"] = _sum_totals(_one_per_shard(parts, "totals"))
    return headers[0].model_copy(update=update)


def joined_header(headers: Sequence[Run]) -> Run:
    """Combine the headers of a run's parts, which share no scenario. The first gives the id and time."""
    models = {header.model for header in headers} - {None}
    update: Record = {
        "model": models.pop() if len(models) == 1 else None,
        "complete": all(header.complete for header in headers),
        "all_must_pass": any(header.all_must_pass for header in headers),
        "usage": _sum_usage([header.usage for header in headers]),
        "metrics": _agreed_metrics(headers),
        "params": _all_params(headers),
    }
    for key in ("commit", "url", "prices"):
        update[key] = next(filter(None, (getattr(header, key) for header in headers)), None)
    return headers[0].model_copy(update=update)


def _agreed_metrics(headers: Sequence[Run]) -> dict[str, float | None]:
    """Keep the metrics on which all parts agree.

    The others are unknown: the F1 of a whole does not follow from its parts'.
    """
    values: dict[str, set[float | None]] = defaultdict(set)
    for header in headers:
        for name, value in header.metrics.items():
            values[name].add(value)
    return {name: own.pop() if len(own) == 1 else None for name, own in values.items()}


def uncombined(run: SpooledRun) -> list[str]:
    """A notice about the metrics that a run's shards or parts have, but that could not be combined."""
    if not (
        names := sorted(name for name in run.metrics_of_parts if run.header.metrics.get(name, 0) is None)
    ):
        return []
    return [
        f"The shards or parts of a run each give their own {listed(names)}, so the whole run's is unknown. "
        "Work it out over all of them, and write it in a run file that has only `metrics` and no `shard`."
    ]


def _all_params(headers: Sequence[Run]) -> dict[str, str]:
    names = dict.fromkeys(name for header in headers for name in header.params)
    return {
        name: listed(sorted({header.params[name] for header in headers if name in header.params}))
        for name in names
    }


def _one_per_shard(parts: Sequence[SpooledRun], key: str) -> list[Any]:
    chosen: dict[int | None, SpooledRun] = {}
    for part in parts:
        if (value := getattr(part.header, key)) is not None:
            first = chosen.setdefault(part.header.shard, part)
            if getattr(first.header, key) != value:
                raise ConflictError(
                    (first, part),
                    f"they describe one run, but with different {key}; {_REMEDY}",
                )
    if None in chosen:
        return [getattr(chosen[None].header, key)]
    values = {part.header.shard: None for part in parts} | {
        shard: getattr(part.header, key) for shard, part in chosen.items()
    }
    return list(values.values())


def _sum_usage(usages: list[Usage | None]) -> Usage | None:
    if None in usages:
        return None
    return Usage.model_validate({key: _sum_known(usages, key) for key in Usage.model_fields})


def _sum_totals(shards: list[Totals]) -> Totals:
    if len(shards) == 1:
        return shards[0]
    # Percentiles of shards cannot be combined, so latency becomes unknown.
    sums = {key: _sum_known(shards, key) for key in ("passed", "scored", "flaky", "errored", "skipped")}
    if sums["scored"] and all(shard.trial_pass_rate is not None for shard in shards):
        weighted = sum((shard.trial_pass_rate or 0) * shard.scored for shard in shards)
        sums["trial_pass_rate"] = min(1, weighted / sums["scored"])
    return Totals.model_validate(sums)


def _sum_known(shards: Sequence[object], key: str) -> float | None:
    values = [getattr(shard, key) for shard in shards]
    return None if None in values else sum(values)


def _union_rows(parts: Sequence[SpooledRun]) -> list[Record]:
    rows: dict[tuple[str, int | None], tuple[Record, SpooledRun]] = {}
    highest: dict[int | None, dict[str, int]] = defaultdict(dict)
    for part in parts:
        shard = part.header.shard
        earlier = [numbers for other, numbers in highest.items() if other not in (shard, None)]
        for row in rows_of(part.whole()):
            scenario = row["scenario"]
            if "trial" in row:
                # Unnumbered trials in different shards are different trials.
                if part.numbered_by_position and shard is not None:
                    row["trial"] += max((numbers.get(scenario, 0) for numbers in earlier), default=0)
                highest[shard][scenario] = max(highest[shard].get(scenario, 0), row["trial"])
            kept, owner = rows.setdefault((scenario, row.get("trial")), (row, part))
            if kept is not row and (clash := fill(kept, row)):
                raise ConflictError(
                    (owner, part), f"they disagree about {describe_row(kept)} with {clash}; {_REMEDY}"
                )
    return [row for row, _ in rows.values()]


def fill(kept: Record, other: Record) -> str | None:
    """Complete a row from another copy of it. Returns the figure that they disagree about, if any."""
    for key, value in other.items():
        own = kept.get(key)
        if value is None or own == value:
            continue
        if own is None or (key == "notes" and len(value) > len(own)):
            kept[key] = value
        elif key in ("metrics", "labels"):
            kept[key] = value | {name: each for name, each in own.items() if each is not None}
            if key == "metrics" and any(each not in (None, kept[key][name]) for name, each in value.items()):
                return f"{key} {own!r} and {value!r}"
        # `measured` is the lack of a verdict, which the other copy supplies like any missing figure.
        elif key == "outcome" and {own, value} in ({"measured", "pass"}, {"measured", "fail"}):
            kept[key] = value if own == "measured" else own
        elif key in FIGURES:
            return f"{key} {own!r} and {value!r}"
    return None


def origins_of(parts: Iterable[SpooledRun]) -> tuple[Origin, ...]:
    return tuple(origin for part in parts for origin in part.origins)


def metrics_of(parts: Iterable[SpooledRun]) -> frozenset[str]:
    return frozenset(name for part in parts for name in (*part.header.known_metrics, *part.metrics_of_parts))


def files_of(parts: Iterable[SpooledRun]) -> tuple[InputFile, ...]:
    return tuple(sorted({file for part in parts for file in part.files}))
