"""One candidate's runs of one suite."""

from dataclasses import dataclass
from functools import cached_property

from evalcard.history.records import RunSummary
from evalcard.history.rhythm import Rhythm, rhythm
from evalcard.history.succession import Lineage


@dataclass(frozen=True, eq=False)
class Track:
    lineage: Lineage

    @property
    def candidate(self) -> str:
        return self.lineage.candidate

    @property
    def runs(self) -> list[RunSummary]:
        """Its runs, oldest first, without probes and void ones. A successor's begin with its predecessors'."""
        return self.lineage.runs

    @property
    def latest(self) -> RunSummary:
        return self.runs[-1]

    @cached_property
    def detailed(self) -> list[RunSummary]:
        """The runs that name their scenarios."""
        return [run for run in self.runs if run.grain != "totals" and run.attempts]

    @cached_property
    def comparable(self) -> list[RunSummary]:
        return [run for run in self.runs if run.is_comparable]

    @cached_property
    def last_answered(self) -> RunSummary | None:
        """The last run that is not an outage."""
        return next((run for run in reversed(self.runs) if not run.is_outage), None)

    @cached_property
    def last_complete(self) -> RunSummary | None:
        """The last run that is not partial or, failing that, the last that was answered."""
        complete = (run for run in reversed(self.runs) if run.is_complete)
        return next(complete, self.last_answered)

    @cached_property
    def rhythm(self) -> Rhythm | None:
        return rhythm(self.runs)
