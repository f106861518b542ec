"""Months, quarters and spans of days, and a track's runs in them."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from evalcard.history.pools import Pool, pooled
from evalcard.history.records import RunSummary
from evalcard.history.suite import Suite
from evalcard.history.track import Track
from evalcard.support.errors import EvalcardError

RECENT_DAYS = 30

_DAY = r"\d{4}-\d\d-\d\d"
_PERIOD = re.compile(rf"(?i)(\d{{4}})-(?:(\d\d)|q(\d))|({_DAY})\.\.({_DAY})")


class Lookback(NamedTuple):
    """A track's last 30 days, and the earlier periods that they are compared with."""

    recent: Pool
    before: Pool | None
    start: Pool | None
    """The first 30 days, if they ended well before the other two began."""


def days_of(period: str) -> tuple[date, date] | None:
    """The first and last day of 2026-11, 2026-Q4 or 2026-11-01..2026-11-20; None for any other text."""
    if not (found := _PERIOD.fullmatch(period)):
        return None
    year, month, quarter, first, last = found.groups()
    try:
        if first:
            return date.fromisoformat(first), date.fromisoformat(last)
        start = date(int(year), int(month) if month else 3 * int(quarter) - 2, 1)
        return start, (start + timedelta(days=31 if month else 93)).replace(day=1) - timedelta(days=1)
    except (ValueError, OverflowError):
        raise EvalcardError(
            f"{period!r} is not a period; write one as 2026-11, 2026-Q4 or 2026-11-01..2026-11-20"
        ) from None


def months(suite: Suite, runs: Sequence[RunSummary]) -> Iterator[Pool]:
    for name, group in groupby(runs, lambda run: f"{run.run_at.year:04}-{run.run_at.month:02}"):
        yield pooled(suite, list(group), name)


def quarters(suite: Suite, runs: Sequence[RunSummary]) -> Iterator[Pool]:
    for name, group in groupby(runs, lambda run: f"{run.run_at.year:04}-Q{(run.run_at.month + 2) // 3}"):
        yield pooled(suite, list(group), name)


def lookback(suite: Suite, track: Track) -> Lookback:
    """Split a track into 30-day periods, counted back from the day of its latest run."""
    ages = [(track.latest.run_at.date() - run.run_at.date()).days for run in track.runs]

    def aged(least: int) -> Pool | None:
        runs = [run for run, age in zip(track.runs, ages, strict=True) if least <= age < least + RECENT_DAYS]
        return pooled(suite, runs) if runs else None

    recent, is_long = aged(0), ages[0] >= 4 * RECENT_DAYS
    assert recent is not None
    return Lookback(recent, aged(RECENT_DAYS), aged(ages[0] - RECENT_DAYS + 1) if is_long else None)
