"""The dated report that `evalcard watch` writes."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from evalcard.model.placeholders import Written
from evalcard.model.section import Section
from evalcard.model.values import Count, Name
from evalcard.support.times import Time

LONGEST_TEXT = 200
MOST_NAMES = 200

Short = Annotated[Name, Field(max_length=LONGEST_TEXT)]


class SourceState(Section):
    baseline: Short | None = None
    """The version or hash last accepted; until then, the first one seen."""
    latest: Short | None = None
    """The last one seen, which a failure leaves as it was."""
    queued_at: Time | None = None
    """When the newest change that nobody has accepted was seen."""
    changed_at: Time | None = None
    """When the newest change that somebody has accepted was seen. Runs from before it still do not count."""

    def after_reading(self, value: str, at: datetime, *, is_edited: bool) -> Self:
        """Record a reading. The first after the source was edited is not a change.

        A change stays queued even if it is undone, since runs in between met another version.
        """
        if is_edited:
            baseline, queued_at = self.baseline if self.queued_at else value, self.queued_at
        else:
            baseline, queued_at = (
                self.baseline or value,
                self.queued_at if self.latest in (None, value) else at,
            )
        return self.model_copy(update={"baseline": baseline, "latest": value, "queued_at": queued_at})

    def accepted(self) -> "SourceState":
        return SourceState(
            baseline=self.latest, latest=self.latest, changed_at=self.queued_at or self.changed_at
        )


class SourceCheck(Section):
    candidate: Name
    source: Name
    request: Short | None = None
    """A hash of the address and pointer that were used."""
    outcome: Literal["first-seen", "unchanged", "changed", "failed"]
    """Against the last report that could read it."""
    failure: Short | None = None
    state: SourceState

    @model_validator(mode="after")
    def _check_outcome(self) -> Self:
        if (self.outcome == "failed") != (self.failure is not None):
            raise ValueError("a failed source, and no other, needs a `failure`")
        if self.failure is None and self.state.latest is None:
            raise ValueError("a source that was read needs `state.latest`")
        if self.outcome == "changed" and self.state.queued_at is None:
            raise ValueError("a changed source needs `state.queued_at`")
        return self


class DiscoveryCheck(Section):
    source: Name
    request: Short | None = None
    """A hash of the address and pointers that were used."""
    failure: Short | None = None
    unknown: Annotated[list[Short], Field(max_length=MOST_NAMES)] = []
    """Names that the registry lacked."""
    left_out: Count = 0
    """How many more there were. They follow once these are classified."""


class Acceptance(Section):
    by: Written
    at: Time


class WatchReport(Section):
    """reports/TIME.json."""

    format: Literal["evalcard.watch/1"] = Field(default="evalcard.watch/1", alias="schema")
    example: bool = False
    """true: the sources were made up."""
    at: Time
    accepted: Acceptance | None = None
    """Set by `evalcard watch --accept`."""
    sources: list[SourceCheck]
    discovery: list[DiscoveryCheck] = []
