"""Find the retries and debug runs of a track, which later runs are not compared with."""

from collections import deque
from collections.abc import Container, Iterator, Mapping, Sequence
from datetime import timedelta
from statistics import median

from evalcard.ingest.spool import SpooledRun

BEFORE_NEXT_NIGHT = timedelta(days=0.9)
"""Less than a day, since a nightly job never starts at quite the same time."""

_USUAL_OVER = 7


def extra_runs(
    track: Mapping[int, SpooledRun],
    accepted: Container[int],
    accepted_coverage: Sequence[float],
    min_coverage: float,
) -> Iterator[int]:
    """Yield the id of each run that is small, of no usual size, and within a night of the last one that counted.

    A suite that really shrank still has one run a day that counts. An outage never counts.
    """
    counted: deque[SpooledRun] = deque(maxlen=_USUAL_OVER)
    for run_id, run in track.items():
        if run_id in accepted:
            counted.clear()
        if counted and run.header.at - counted[-1].header.at < BEFORE_NEXT_NIGHT:
            usual, held = median(each.rows.answered for each in counted), run.rows.held
            least = min_coverage * accepted_coverage[run_id]
            is_usual = least * usual <= held and min_coverage * held <= usual
            if not is_usual and 0 < held < least * max(usual, counted[-1].rows.answered):
                yield run_id
                continue
        if run.rows.answered:
            counted.append(run)
