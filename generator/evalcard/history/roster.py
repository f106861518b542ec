"""Which scenarios joined, left or failed to show up."""

from dataclasses import dataclass, field

from evalcard.history.records import RunSummary
from evalcard.history.track import Track

RETIRED_AFTER = 3
"""Lists leave out a scenario that is absent from this many whole runs in a row, unless it has a finding."""

_NEWS_RUNS = 7


@dataclass(frozen=True)
class Roster:
    added: dict[str, RunSummary] = field(default_factory=dict)
    """Recent arrivals, with the run that first held each."""
    missing: dict[str, RunSummary] = field(default_factory=dict)
    """Absent from the latest run but not yet retired, with the last run that held each."""
    retired: dict[str, RunSummary] = field(default_factory=dict)
    newly_retired: list[str] = field(default_factory=list)


def roster(track: Track) -> Roster:
    suite, runs = track.suite, track.detailed
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    for place, run in reversed(list(enumerate(runs))):
        first.update(dict.fromkeys(suite.results[run.run_id], place))
    for place, run in enumerate(runs):
        last.update(dict.fromkeys(suite.results[run.run_id], place))
    whole = [place for place, run in enumerate(runs) if run.is_whole]
    found = Roster()
    for name in sorted(last):
        if last[name] == len(runs) - 1:
            if whole and first[name] > whole[0] and first[name] >= len(runs) - _NEWS_RUNS:
                found.added[name] = runs[first[name]]
            continue
        absences = sum(place > last[name] for place in whole[-(RETIRED_AFTER + _NEWS_RUNS) :])
        (found.retired if absences >= RETIRED_AFTER else found.missing)[name] = runs[last[name]]
        if RETIRED_AFTER <= absences < RETIRED_AFTER + _NEWS_RUNS:
            found.newly_retired.append(name)
    return found
