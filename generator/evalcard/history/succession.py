"""Which earlier runs each run is held against: its candidate's own, or those of the candidate whose job it took over.

Every choice uses only the runs before it, so that no later run changes a verdict.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from evalcard.history.records import RunSummary
from evalcard.history.rhythm import STALE_AFTER_RUNS, turns


@dataclass(eq=False)
class Line:
    """Runs that are judged as one history, oldest first."""

    candidate: str
    runs: list[RunSummary]
    parent: "Line | None" = None
    inherited: int = 0
    """How many of the first runs are the parent's."""
    heir: "Line | None" = None
    """The line that took over from it for good."""

    def continued(self, candidate: str, until: RunSummary | None = None) -> "Line":
        count = self.runs.index(until) + 1 if until else len(self.runs)
        return Line(candidate, self.runs[:count], self, count)


@dataclass
class Succession:
    lines: list[Line] = field(default_factory=list)
    """Each comes after its parent."""
    current: dict[str, Line] = field(default_factory=dict)
    """By candidate, as things stand after the last run."""
    judged_in: dict[RunSummary, Line] = field(default_factory=dict)
    on_trial: set[RunSummary] = field(default_factory=set)
    """Runs of a newcomer that may have taken over a job, made before the old candidate had missed its turn."""


def succession(runs: Sequence[RunSummary]) -> Succession:
    """Of one suite's runs that are evidence, oldest first."""
    follower = _Follower()
    for run in runs:
        follower.add(run)
    for name in list(follower.stints):
        follower.place(name)
    return follower.found


class _Follower:
    def __init__(self) -> None:
        self.found = Succession()
        self.stints: dict[str, list[RunSummary]] = {}
        """By candidate, its runs since it arrived or came back, while its place is not yet settled."""
        self._former: dict[str, Line] = {}
        self._configured: RunSummary | None = None
        self._newest: datetime | None = None
        self._before_stint: dict[str, datetime | None] = {}

    def add(self, run: RunSummary) -> None:
        name, found, handed_over = run.candidate, self.found, self._configured
        line = found.current.get(name)
        if run.is_configured and handed_over and handed_over.candidate != name:
            self.stints.pop(name, None)
            parent = found.current[handed_over.candidate]
            parent.heir = line = self._open(parent.continued(name, handed_over))
            line.runs.append(run)
        elif line and name not in self.stints and not _was_replaced(line):
            line.runs.append(run)
        else:
            if name not in self.stints:
                self._before_stint[name] = self._newest
                self._former |= {name: line} if line else {}
            self.stints.setdefault(name, []).append(run)
            line = self.place(name)
            self._settle(line, run)
        found.judged_in[run], self._newest = line, run.run_at
        self._configured = run if run.is_configured else handed_over

    def place(self, name: str) -> Line:
        """Put an unsettled stint after its likeliest predecessor or, with none, after the candidate's own runs."""
        stint, line = self.stints[name], self.found.current.get(name)
        parent = self._predecessor(stint[0]) or self._former.get(name)
        if line is None or line is self._former.get(name) or line.parent is not parent:
            line = self._open(parent.continued(name) if parent else Line(name, []))
        line.runs[line.inherited :] = stint
        return line

    def _settle(self, line: Line, run: RunSummary) -> None:
        name, parent = run.candidate, line.parent
        if parent is None or parent.candidate == name or (rhythm := turns(parent.runs)) is None:
            del self.stints[name]
        elif len(self.stints[name]) > 1 and rhythm.has_missed(run.run_at - parent.runs[-1].run_at):
            del self.stints[name]
            parent.heir = parent.heir or line
        else:
            self.found.on_trial.add(run)

    def _predecessor(self, first: RunSummary) -> Line | None:
        """Of the candidates that were running until this run and have not run since, the one that is most like it."""
        others = [line for name, line in self.found.current.items() if name != first.candidate]
        claimed = {line.parent for line in others}
        due = [line for line in others if line.candidate not in self.stints and self._was_due(line, first)]

        def distance(line: Line) -> tuple[bool, bool, float]:
            last = line.runs[-1]
            gap = abs((last.trial_pass_rate or 0) - (first.trial_pass_rate or 0))
            return line in claimed, last.model is None or last.model != first.model, gap

        return min(due, key=distance, default=None)

    def _was_due(self, line: Line, first: RunSummary) -> bool:
        last = line.runs[-1]
        if last.run_id > first.run_id or (rhythm := turns(line.runs)) is None:
            return False
        # Two newcomers of one night may both have replaced it, but no later one has.
        if line.heir and not rhythm.is_same_turn(first.run_at - line.heir.runs[line.heir.inherited].run_at):
            return False
        idle = (self._before_stint[first.candidate] or last.run_at) - last.run_at
        return idle <= rhythm.after_missing(STALE_AFTER_RUNS) and not rhythm.is_same_turn(
            first.run_at - last.run_at
        )

    def _open(self, line: Line) -> Line:
        self.found.lines.append(line)
        self.found.current[line.candidate] = line
        return line


def _was_replaced(line: Line) -> bool:
    """Without a word from the configuration, so that its next run is a comeback."""
    return line.heir is not None and not line.heir.runs[line.heir.inherited].is_configured
