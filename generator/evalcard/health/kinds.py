"""The kinds of finding. Each says how it is worded and followed, so that a new one needs no change to any output."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from evalcard.support import formatting as show


class Kind(NamedTuple):
    name: str
    """Its name in the `findings` view."""
    sentence: str
    """The template that `wording` fills in. [One|Many] gives a word for one scenario and for several."""
    topic: Literal["answers", "coverage", "spending"] = "answers"
    unconfirmed: str | None = None
    """The sentence until it is confirmed, where that differs."""
    is_single: bool = False
    """It is about one scenario. Such findings are reported in one sentence."""
    is_slow: bool = False
    """It came about over many runs."""
    budget: str | None = None
    """The setting that makes it block. Without that setting it is only shown."""
    write: Callable[[float], str] | None = None
    """Formats its amounts, unless they are scores or rates."""

    def __deepcopy__(self, _memo: object) -> "Kind":
        """Return itself, because kinds are compared by identity, also in a forked timeline."""
        return self


_FELL = "{subject} {fell} from {before} to {after}"
_LOST = "{count} that used to count [is|are] {losses}"

LABEL = Kind("label", _FELL)
SCENARIO = Kind(
    "scenario", "{count} broke", unconfirmed="{count} that nearly always [passes|pass] failed", is_single=True
)
COLLAPSE = SCENARIO._replace(unconfirmed="{count} did far worse than usual")
REPLACEMENT = Kind("replacement", "{subject} is {after} in {count} that replaced others, which had {before}")
SCORE = Kind("score", _FELL)
METRIC = Kind("metric", _FELL)
STEADY = Kind("suite", "{count} that nearly always [passes|pass] failed; {luck} would by chance")
SUITE = Kind("suite", _FELL)
DECLINE = Kind("decline", "{subject} {slid} from {before} to {after}", is_slow=True)
REFERENCE = Kind("decline", "{subject} is {after}, against {before} in the reference run", is_slow=True)
LOST = Kind("coverage", _LOST, "coverage")
LOST_ONE = LOST._replace(is_single=True)
WORN = LOST._replace(is_slow=True)
UNMEASURED = Kind("coverage", "{subject} is no longer recorded for {count}", "coverage")
UNRECORDED = UNMEASURED._replace(sentence="{subject} is no longer recorded")
COST = Kind(
    "cost",
    "The cost of a trial rose from {before} to {after}",
    "spending",
    budget="cost_budget_usd",
    write=show.money,
)
LATENCY = Kind(
    "latency",
    "Latency (p95) rose from {before} to {after}",
    "spending",
    budget="latency_budget_ms",
    write=show.duration,
)
ARCHIVED = Kind("archived", "A regression that began in the archived runs is not known to have ended")

REPORT_ORDER = (
    *(LABEL, SCENARIO, COLLAPSE, REPLACEMENT, SCORE, METRIC, STEADY, SUITE, DECLINE, REFERENCE),
    *(LOST, LOST_ONE, WORN, UNMEASURED, UNRECORDED, COST, LATENCY, ARCHIVED),
)
