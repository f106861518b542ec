"""First settings that suit the results which were found. The user is asked to check them."""

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from evalcard.model.sources import SourceSettings
from evalcard.starter.preview.groups import RunSeen

_RECENT_RUNS = 10
_STEP = 0.05
_MOST_SLACK = 0.15


def usual(runs: Sequence[RunSeen]) -> tuple[int, int] | None:
    """The passed and scored counts of the newest candidate's median recent run, which one bad night cannot lower."""
    own = (run.scenarios for run in runs if run.header.candidate == runs[-1].header.candidate)
    recent = [(each["passed"], each["scored"]) for each in own if each["scored"]][-_RECENT_RUNS:]
    return sorted(recent, key=lambda counts: counts[0] / counts[1])[len(recent) // 2] if recent else None


def fail_under(counts: tuple[int, int] | None) -> float | None:
    """Suggest a threshold two standard errors below the usual rate, so that chance alone seldom fails a run."""
    passed, scored = counts or (0, 0)
    if not passed:
        return None
    rate = passed / scored
    slack = min(max(2 * math.sqrt(rate * (1 - rate) / scored), _STEP), _MOST_SLACK, rate / 2)
    return round(math.floor((rate - slack) / _STEP + 1e-9) * _STEP or rate / 2, 3)


def globs_for(group: Sequence[Path], every: Sequence[Path]) -> Iterator[str]:
    """One glob for the group, which later files will match too, if it catches no other file; else each path."""
    root = Path.cwd()
    folder = Path(os.path.commonpath([path.parent for path in group]))
    below = "**/" * any(path.parent != folder for path in group)
    for name in (f"*{group[0].suffix}", group[0].name) if folder.parts else ():
        entry = SourceSettings(glob=(folder / f"{below}{name}").as_posix())
        if {path for path in every if entry.matches(root / path, root)} == set(group):
            yield entry.glob
            return
    yield from (path.as_posix() for path in group)
