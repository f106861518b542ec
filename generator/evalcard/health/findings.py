"""A finding is one thing that went wrong in a track, from its first bad run until it ends."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from evalcard.health.kinds import Kind
from evalcard.health.tracking.level import Level
from evalcard.history.measures import Measure
from evalcard.history.records import RunSummary

Ending = Literal["accepted", "recovered", "withdrawn"]


class Start(NamedTuple):
    """When a finding began, with the range of runs that the results allow."""

    first_bad: RunSummary
    last_good: RunSummary | None
    earliest: RunSummary
    """The first bad run may be any from this one to `latest`."""
    latest: RunSummary
    surely_good: RunSummary | None
    """The run before `earliest`."""

    def overlaps(self, other: "Start") -> bool:
        return self.earliest.run_id <= other.latest.run_id and other.earliest.run_id <= self.latest.run_id


@dataclass(kw_only=True, eq=False)
class Finding:
    """One fall or loss, with the figures of the run that raised or confirmed it. Its ending is filled in later."""

    kind: Kind
    start: Start
    noticed_by: RunSummary
    confirmed_by: RunSummary | None = None
    closed_by: RunSummary | None = None
    ending: Ending | None = None
    back_on: RunSummary | None = None
    """The first good run of a recovery. `closed_by` is the run that proved it."""
    before: float = 0
    after: float = 0
    scenarios: Sequence[str] = ()
    """The scenarios that moved, the largest move first."""
    is_broad: bool = False
    """Other scenarios fell too, each by too little to be listed."""
    label: str | None = None
    measure: str | None = None
    """A score or metric; None for passes."""
    is_own: bool = False
    """The measure is a metric of the whole run, and no mean of its trials."""
    is_directed: bool = True
    """False for a metric with no `better` setting."""
    is_advisory: bool = False
    """It lacks the budget that its kind needs."""
    p_value: float | None = None
    """The probability of so bad a result if nothing had changed."""
    expected_misses: float = 0
    """How many of the scenarios that nearly always pass miss on a usual night."""
    losses: Sequence[str] = ()
    """The ways in which scenarios stopped counting."""
    reruns: int = 0
    """The fresh trials that confirmed it."""
    level: Level | None = None

    @property
    def first_bad(self) -> RunSummary:
        return self.start.first_bad

    @property
    def last_good(self) -> RunSummary | None:
        return self.start.last_good

    @property
    def stands(self) -> bool:
        return self.closed_by is None

    @property
    def scenario(self) -> str | None:
        """The scenario whose answers got worse, if the finding is about just one."""
        return self.scenarios[0] if self.kind.is_single and self.kind.topic == "answers" else None

    @property
    def is_of_a_mean(self) -> bool:
        """Whether the answers of a group of scenarios got worse, in passes or in a measure."""
        return self.kind.topic == "answers" and not self.kind.is_single and self.level is not None

    @property
    def subject(self) -> str | None:
        if self.kind.is_slow or self.kind.topic == "coverage":
            return None if self.losses else self.measure or "pass_rate"
        return self.scenario or self.label or self.measure

    def is_about(self, measure: Measure) -> bool:
        return (self.measure, self.is_own) == measure

    def lies_within(self, scenarios: Collection[str]) -> bool:
        """Whether these scenarios explain the whole finding."""
        return self.level is not None and self.level.is_explained_by(scenarios)


def broken_scenarios(findings: Iterable[Finding]) -> dict[str, Finding]:
    """The findings that are about one scenario's answers, by its name."""
    return dict(sorted({each.scenario: each for each in findings if each.scenario}.items()))
