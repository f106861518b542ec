"""[[notes]]: what people know that the results cannot say."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from evalcard.model.run import Run
from evalcard.model.section import Section
from evalcard.model.values import Name, Number, Texts
from evalcard.support.times import Time, format_time, parse_time

COVERAGE = "coverage"
"""Among a note's `levels`, the share of the usual scenarios that a run holds."""
AWAITS_MERGE = timedelta(days=30)


def _as_text(value: object) -> object:
    return value.isoformat() if isinstance(value, date) else value


RunReference = Annotated[Name, BeforeValidator(_as_text)]
"""A run's id, its time, or a date for every run of that day."""


def refers_to(reference: str, key: str, at: datetime) -> bool:
    if reference in (key, format_time(at)[:10]):
        return True
    try:
        return ":" in reference and parse_time(reference) == at
    except ValueError:
        return False


def runs_from(reference: str, runs: Sequence[tuple[str, datetime]]) -> list[int]:
    """The places of the runs that it names or, for a time with no run, of the first one after it."""
    if named := [place for place, run in enumerate(runs) if refers_to(reference, *run)]:
        return named
    moment = _moment(reference)
    return [place for place, (_, at) in enumerate(runs) if moment and at >= moment][:1]


def _moment(reference: str) -> datetime | None:
    try:
        return parse_time(reference) if reference[4:5] == "-" else None
    except ValueError:
        return None


class Note(Section):
    """Each note has a `text` and exactly one of `date`, `accept`, `acknowledge`, `void` and `retire`."""

    text: Name
    """What happened, or why."""
    suite: Name | None = None
    """Limits the note to one suite."""
    candidate: Name | None = None
    """Limits the note to one candidate."""
    date: Time | None = None
    """Marks this date on the charts."""
    accept: RunReference | None = None
    """A run's id, time or date. The level from there on is the new baseline."""
    levels: dict[str, Number] = {}
    """What a pull request's run scored in each measure that fell. The note then takes only that fall,
    whenever it reaches the main branch in the 30 days after `accept`."""
    scenarios: Texts = []
    """With `levels`: the scenarios that fell."""
    params: dict[str, str] = {}
    """With `levels`: the `params` that the pull request changed, which also show that a fall is the same."""
    acknowledge: Texts = []
    """Scenarios whose break is known, and so does not block the gate. `*` and `?` are wildcards."""
    since: RunReference | None = None
    """Limits an acknowledgement to the incident that began on this run."""
    owner: Name | None = None
    """Who will fix an acknowledged break. Required with `acknowledge`."""
    expires: Time | None = None
    """The last day, in UTC, on which it holds. Required with `acknowledge`."""
    void: RunReference | None = None
    """A misconfigured run's id, time or date. It stays visible, but no baseline or gate uses it."""
    retire: bool = False
    """true: the `suite` or `candidate` no longer runs, so its state affects no other."""

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if sum(map(bool, (self.date, self.accept, self.acknowledge, self.void, self.retire))) != 1:
            raise ValueError("a note needs exactly one of date, accept, acknowledge, void and retire")
        if self.retire and not (self.suite or self.candidate):
            raise ValueError("say which `suite` or `candidate` to retire")
        if self.levels and not self._accepted_at:
            raise ValueError("`levels` goes with an `accept` that is a time")
        if (self.scenarios or self.params) and not self.levels:
            raise ValueError("`scenarios` and `params` go with `accept` and `levels`; remove them")
        if self.since and not self.acknowledge:
            raise ValueError("`since` goes with `acknowledge`; remove it")
        if self.acknowledge and not (self.owner and self.expires):
            raise ValueError("acknowledging a break needs an owner and the date that it expires")
        if self.expires and not self.acknowledge:
            raise ValueError("only an acknowledgement expires; remove `expires`")
        return self

    @property
    def _accepted_at(self) -> datetime | None:
        return _moment(self.accept or "")

    def awaits(self, moment: datetime) -> bool:
        """Whether this is a pull request's note, whose fall may show at that time."""
        start = self._accepted_at if self.levels else None
        return start is not None and start <= moment <= start + AWAITS_MERGE

    def covers(self, suite: str, candidate: str | None = None) -> bool:
        return self.suite in (None, suite) and (candidate is None or self.candidate in (None, candidate))

    def holds_at(self, moment: datetime) -> bool:
        return self.expires is not None and moment.date() <= self.expires.date()

    def voids(self, run: Run) -> bool:
        return self.covers(run.suite, run.candidate) and bool(
            self.void and refers_to(self.void, run.key, run.at)
        )
