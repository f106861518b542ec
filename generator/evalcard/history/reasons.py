"""Group a run's misses by the reason that they share."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from evalcard.history.records import RunSummary
from evalcard.history.suite import Suite
from evalcard.stats.falls.limits import BASELINE

# Request ids, times and measurements differ between trials that failed for one reason. Status codes do not.
_INCIDENTAL = re.compile(r"(?<![\w.])(?![45]\d\d\b)[\w.:-]*\d[\w.:-]*")
# Every trial that misses a pass rule says so, which would hide the reasons that a judge gave.
_MISSED_RULE = re.compile(r"missed [^<>=]+[<>=]")


@dataclass(frozen=True)
class Reason:
    note: str
    """The first scenario's wording of it."""
    scenarios: list[str]
    varies: bool
    """The others differ from it in a name or a number."""


def shared_reasons(suite: Suite, run: RunSummary, among: Collection[str] | None = None) -> list[Reason]:
    return _grouped(
        {
            name: suite.notes.get((run.run_id, name), ())
            for name, result in suite.results[run.run_id].items()
            if result.status in ("fail", "flaky", "error") and (among is None or name in among)
        }
    )


def new_reasons(suite: Suite, missed: Mapping[str, tuple[RunSummary, RunSummary]]) -> list[Reason]:
    """Group the reasons that scenarios had not given lately.

    `missed` holds each one's first bad run, and a run that shows its miss.
    """
    fresh = {}
    for name, (start, run) in missed.items():
        if notes := suite.notes.get((run.run_id, name)):
            past = islice(suite.back_from(start), 1, BASELINE + 1)
            known = {_gist(note, name) for each in past for note in suite.notes.get((each.run_id, name), ())}
            fresh[name] = [note for note in notes if _gist(note, name) not in known]
    return _grouped(fresh)


def _grouped(by_scenario: Mapping[str, Sequence[str]]) -> list[Reason]:
    """Group scenarios by reason, the largest group first. Each appears once, under its commonest reason."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name, own in by_scenario.items():
        for note in own:
            groups[_gist(note, name)].setdefault(name, note)
    reasons = []
    placed: set[str] = set()
    for gist in sorted(groups, key=lambda gist: (bool(_MISSED_RULE.match(gist)), -len(groups[gist]), gist)):
        notes = groups[gist]
        if len(names := [name for name in notes if name not in placed]) > 1:
            reasons.append(Reason(notes[names[0]], names, varies=len({notes[name] for name in names}) > 1))
            placed.update(names)
    return sorted(reasons, key=lambda reason: -len(reason.scenarios))


def _gist(note: str, scenario: str) -> str:
    first_line = note.strip().partition("\n")[0][:300]
    # In a short note such as "missing: v2", the number is the reason.
    if len(first_line.split()) < 4:
        return first_line.lower()
    nameless = (
        re.sub(rf"(?<!\w){re.escape(scenario)}(?!\w)", "#", first_line)
        if scenario in first_line
        else first_line
    )
    return " ".join(_INCIDENTAL.sub("#", nameless).lower().split())
