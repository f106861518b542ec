"""Find the retries and debug runs of a track, which later runs are not compared with."""

from collections import deque
from collections.abc import Container, Iterator, Mapping
from datetime import timedelta
from statistics import median

from evalcard.ingest.spool import SpooledRun

BEFORE_NEXT_NIGHT = timedelta(days=0.9)
"""Less than a day, since a nightly job never starts at quite the same time."""

_USUAL_OVER = 7


def extra_runs(
    track: Mapping[int, SpooledRun], accepted: Container[int], min_coverage: float
) -> Iterator[int]:
    """Yield the id of each run that is small and comes within a night of the last one that counted.

    Small is by that run's size or the usual one. So a suite that really shrank still has one run a day that counts.
    """
    counted: deque[SpooledRun] = deque(maxlen=_USUAL_OVER)
    for run_id, run in track.items():
        if run_id in accepted:
            counted.clear()
        is_soon = counted and run.header.at - counted[-1].header.at < BEFORE_NEXT_NIGHT
        if is_soon and 0 < run.scenarios < min_coverage * _usual_size(counted):
            yield run_id
        elif run.scenarios:
            counted.append(run)


def _usual_size(counted: deque[SpooledRun]) -> float:
    return max(counted[-1].scenarios, median(run.scenarios for run in counted))
