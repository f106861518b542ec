"""First settings that suit the results which were found. The user is asked to check them."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

from evalcard.ingest.clean import rows_of
from evalcard.ingest.outcomes import Scale
from evalcard.model.config import Settings
from evalcard.model.run import Run
from evalcard.model.sources import SourceSettings

_RECENT_DAYS = 10
_STEP = 0.05
_MOST_SLACK = 0.15
_TRIAL_BAR = Settings().trial_bar


@dataclass
class Day:
    """One candidate's results of one day, so that a run which is split over files counts once."""

    passed: Counter[str] = field(default_factory=Counter)
    scored: Counter[str] = field(default_factory=Counter)
    totals: tuple[int, int] = (0, 0)

    def add(self, run: Run) -> None:
        if run.totals:
            self.totals = run.totals.passed, run.totals.scored
        for row in rows_of(run):
            self.passed[row["scenario"]] += row.get("passed", row.get("outcome") == "pass")
            self.scored[row["scenario"]] += row.get("scored", row.get("outcome") in ("pass", "fail"))

    @property
    def counts(self) -> tuple[int, int]:
        shares = [self.passed[name] / scored for name, scored in self.scored.items() if scored]
        return (sum(share >= _TRIAL_BAR for share in shares), len(shares)) if shares else self.totals


@dataclass
class SuiteSeen:
    days: dict[tuple[date, str], Day] = field(default_factory=lambda: defaultdict(Day))
    newest: Run | None = None
    scales: list[tuple[datetime, Scale | None]] = field(default_factory=list)

    def add(self, run: Run, scale: Scale | None) -> None:
        self.days[run.at.date(), run.candidate].add(run)
        if any(trial.get("score") is not None for trial in run.trials or ()):
            self.scales.append((run.at, scale))
        if self.newest is None or run.at >= self.newest.at:
            self.newest = run

    @property
    def candidates(self) -> list[str]:
        return sorted({candidate for _, candidate in self.days})

    @property
    def usual(self) -> tuple[int, int] | None:
        """The newest candidate's median day of late, so that one broken night does not lower the bar."""
        assert self.newest is not None
        scales = [scale for _, scale in sorted(self.scales, key=lambda each: each[0])]
        if scales and all(scales) and scales[0] != "passes":
            return None
        own = [self.days[key].counts for key in sorted(self.days) if key[1] == self.newest.candidate]
        recent = [(passed / scored, passed, scored) for passed, scored in own if scored][-_RECENT_DAYS:]
        return sorted(recent)[len(recent) // 2][1:] if recent else None

    @property
    def fail_under(self) -> float | None:
        """Two standard errors below the usual rate, so that chance alone seldom fails a run."""
        passed, scored = self.usual or (0, 0)
        if not passed:
            return None
        rate = passed / scored
        slack = min(max(2 * math.sqrt(rate * (1 - rate) / scored), _STEP), _MOST_SLACK, rate / 2)
        return round(math.floor((rate - slack) / _STEP + 1e-9) * _STEP or rate / 2, 3)


def globs_for(group: Sequence[Path], every: Sequence[Path]) -> Iterator[str]:
    """One pattern, which later files will match too, if it catches no other file; else each path."""
    root = Path.cwd()
    folder = Path(os.path.commonpath([path.parent for path in group]))
    below = "**/" * any(path.parent != folder for path in group)
    for name in (f"*{group[0].suffix}", group[0].name) if folder.parts else ():
        entry = SourceSettings(glob=(folder / f"{below}{name}").as_posix())
        if {path for path in every if entry.matches(root / path, root)} == set(group):
            yield entry.glob
            return
    yield from (path.as_posix() for path in group)
