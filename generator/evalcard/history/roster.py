"""Which scenarios joined, left or failed to show up."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from evalcard.history.records import RunSummary, has_changed
from evalcard.history.suite import Suite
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


def roster(suite: Suite, track: Track) -> Roster:
    runs = track.detailed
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


def steady_rates(suite: Suite, runs: Sequence[RunSummary]) -> tuple[int, dict[RunSummary, float]] | None:
    """How many scenarios the first and last complete run share, and each run's pass rate on those alone.

    None if the two hold the same scenarios, or none in common.
    """
    complete = [run for run in runs if run.is_complete and run.is_comparable and run.scored]
    if not complete:
        return None
    first, last = (suite.results[run.run_id] for run in (complete[0], complete[-1]))
    stayed = [
        name for name in first if name in last and not has_changed(first[name].version, last[name].version)
    ]
    if len(stayed) in (0, max(len(first), len(last))):
        return None
    rates = {}
    for run in (run for run in runs if run.is_comparable):
        results = filter(None, map(suite.results[run.run_id].get, stayed))
        if passes := [each.status == "pass" for each in results if each.trials_scored]:
            rates[run] = sum(passes) / len(passes)
    return (len(stayed), rates) if rates else None
