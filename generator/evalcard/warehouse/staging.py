"""Flatten runs and their suites' rules into the rows that the SQL starts from."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from fractions import Fraction
from pathlib import Path
from typing import Any

from evalcard.ingest.spool import SpooledRun
from evalcard.model.config import Config, Settings
from evalcard.model.judge import judge_in
from evalcard.model.notes import COVERAGE, refers_to, runs_from
from evalcard.model.run import CostBasis, Prices, Run
from evalcard.support.matching import wildcard_regex
from evalcard.warehouse.extra_runs import extra_runs

Row = dict[str, Any]

_ARCHIVED = {"verdict", "state", "summary", "changed"}
_MISDATED_AFTER = timedelta(days=3650)
_MISDATED = "It is dated more than ten years after every other run. Correct its time."


def in_order(runs: Sequence[SpooledRun]) -> list[SpooledRun]:
    """Sort runs oldest first, with job-9 before job-10 where times are equal. Reruns come last."""

    def place(spooled: SpooledRun) -> tuple[object, ...]:
        run = spooled.header
        padded = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(30), run.key)
        return run.confirms is not None, run.at, run.suite, run.candidate, padded, run.key

    return sorted(runs, key=place)


def row_files(runs: Sequence[SpooledRun]) -> list[Path]:
    return sorted({run.rows.file for run in runs})


def fields_of(runs: Sequence[SpooledRun]) -> set[str]:
    """The keys that some run, trial or tally has."""
    of_runs = {name for run in runs for name, value in vars(run.header).items() if value}
    return of_runs.union(*(run.rows.fields for run in runs))


def run_rows(runs: Sequence[SpooledRun], config: Config) -> Iterator[Row]:
    """One row per run, numbered in the order given."""
    headers = [spooled.header for spooled in runs]
    regular = [run for run in headers if run.confirms is None]
    noted = [_void_reason(run, config) for run in headers]
    misdated = {run_id for run_id in _misdated(regular) if not noted[run_id]}
    voided = [_MISDATED if run_id in misdated else reason for run_id, reason in enumerate(noted)]
    tracks: dict[tuple[str, str], dict[int, Run]] = defaultdict(dict)
    for run_id, run in enumerate(regular):
        if run.evidence and not voided[run_id]:
            tracks[run.suite, run.candidate][run_id] = run
    accepted = {run_id for key, track in tracks.items() for run_id in _accepted(key, track, config)}
    settings = {suite: config.settings(suite) for suite in {run.suite for run in headers}}
    coverage = [_accepted_coverage(run, config) for run in headers]
    extra = {
        run_id
        for (suite, _), track in tracks.items()
        for run_id in extra_runs(
            {n: runs[n] for n in track}, accepted, coverage, settings[suite].min_coverage
        )
    }
    files = row_files(runs)
    for run_id, (spooled, run) in enumerate(zip(runs, headers, strict=True)):
        prices, basis = _prices(run, config)
        is_evidence = run.evidence and not voided[run_id]
        yield {
            **run.model_dump(mode="json", exclude={"trials", "tallies", "prices"}),
            "run_id": run_id,
            "run": run.key,
            "run_at": run.at.replace(tzinfo=None).isoformat(),
            "grain": run.grain,
            "judge": judge_in(run.params),
            "known_metrics": run.known_metrics,
            "rows_file": files.index(spooled.rows.file),
            "rows_start": spooled.rows.start if spooled.rows.size else None,
            "missing_shards": spooled.missing_shards,
            "evidence": is_evidence,
            "is_probe": not run.evidence,
            "void_reason": voided[run_id],
            "is_misdated": run_id in misdated,
            "is_accepted": run_id in accepted,
            "is_extra": run_id in extra,
            "accepted_coverage": coverage[run_id],
            "archived": spooled.archived and spooled.archived.model_dump(include=_ARCHIVED),
            "is_configured": is_evidence and _is_configured(run, settings[run.suite]),
            "checked_run_id": _checked(run, tracks[run.suite, run.candidate]) if is_evidence else None,
            "prices": prices and prices.model_dump(),
            "price_basis": basis,
        }


def rule_rows(runs: Sequence[SpooledRun], config: Config) -> Iterator[Row]:
    for suite in sorted({spooled.header.suite for spooled in runs}):
        settings = config.settings(suite)
        yield {
            "suite": suite,
            "trial_bar": _exact(settings.trial_bar),
            "fail_under": _exact(settings.fail_under),
            "max_error_rate": _exact(settings.max_error_rate),
            "min_coverage": _exact(settings.min_coverage),
            "errors_are_misses": settings.errors == "fail",
            "must_pass": [{"pattern": name, "regex": wildcard_regex(name)} for name in settings.must_pass],
            "quarantine": list(map(wildcard_regex, settings.quarantine)),
        }


def _exact(share: float) -> Row:
    """A threshold as a fraction, so that 7 of 10 meets 0.7 whatever floating point thinks."""
    fraction = Fraction(str(share)).limit_denominator(10**6)
    return {"top": fraction.numerator, "bottom": fraction.denominator}


def _void_reason(run: Run, config: Config) -> str | None:
    notes = (note for note in config.notes if note.covers(run.suite, run.candidate))
    return next((note.text for note in notes if note.void and refers_to(note.void, run.key, run.at)), None)


def _misdated(runs: Sequence[Run]) -> Iterator[int]:
    """Find runs dated ten years after the rest of their suite, as a mistyped year would stay the latest for ever."""
    by_suite: dict[str, list[int]] = defaultdict(list)
    for run_id, run in enumerate(runs):
        by_suite[run.suite].append(run_id)
    for own in by_suite.values():
        newest = runs[own[-1]].at
        last = [run_id for run_id in own if newest - runs[run_id].at < timedelta(days=1)]
        if 2 * len(last) < len(own) and newest - runs[own[-len(last) - 1]].at > _MISDATED_AFTER:
            yield from last


def _accepted(key: tuple[str, str], track: dict[int, Run], config: Config) -> list[int]:
    references = [
        note.accept for note in config.notes if note.accept and not note.levels and note.covers(*key)
    ]
    runs = [(run.key, run.at) for run in track.values()] if references else []
    return [list(track)[place] for reference in references for place in runs_from(reference, runs)]


def _accepted_coverage(run: Run, config: Config) -> float:
    """The share of its usual scenarios that a pull request's note lets this run hold."""
    notes = (note for note in config.notes if note.covers(run.suite, run.candidate) and note.awaits(run.at))
    return min((note.levels.get(COVERAGE, 1) for note in notes), default=1)


def _checked(run: Run, track: dict[int, Run]) -> int | None:
    if run.confirms is None:
        return None
    return max(
        (key for key, each in track.items() if refers_to(run.confirms, each.key, each.at)), default=None
    )


def _is_configured(run: Run, settings: Settings) -> bool:
    return any(
        name == run.candidate and (start is None or start <= run.at) and (end is None or run.at < end)
        for name, start, end in settings.headline_periods()
    )


def _prices(run: Run, config: Config) -> tuple[Prices | None, CostBasis | None]:
    own = run.prices
    if own and own.input is own.cached is own.output is None:
        own = None
    if own and not own.list_price:
        return own, "estimated"
    if configured := config.prices_for(run.model, run.candidate):
        return configured, "estimated"
    return (own, "list price") if own else (None, None)
