"""A signal is anything that can fall: passes, a score, coverage, cost. Every kind of finding is a fall of one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import exp
from typing import NamedTuple

from evalcard.health.kinds import Kind
from evalcard.health.tracking.past import Past
from evalcard.history.signals import RerunStats, Values
from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.alarm import Alarm, Smallest
from evalcard.stats.falls.window import Indexes, Mask, Window


class Swap(NamedTuple):
    """Scenarios that came on a night when others left."""

    arrivals: Indexes
    leavers: Indexes


@dataclass(kw_only=True)
class Signal:
    """One night's values of a signal, and how to test them. Each array has an element for each of `ids`."""

    name: str
    """The same from night to night. A note's `levels` use it."""
    kind: Kind
    """The kind of finding that a fall of the whole signal is."""
    ids: Indexes
    values: Floats
    """Multiplied by `sign`, so that higher is better."""
    tests: Sequence["Test"]
    budget: float = 0
    smallest: Smallest = field(default_factory=Smallest)
    trials: Floats | None = None
    """Where the values are shares of trials: how many."""
    sign: int = 1
    measure: str | None = None
    is_own: bool = False
    is_directed: bool = True
    scale: float = 1
    """The range of its values."""
    patience: int = 1
    """How many nights a fall must last to be confirmed."""
    run_size: int | None = None
    """Set for a figure of the whole run, which is compared only between runs of about one size. 0 is any."""
    is_gated: Mask | None = None
    weights: Floats | float = 1
    """How much the loss of each scenario counts."""
    labels: Mapping[str, Sequence[int]] = field(default_factory=dict)
    swaps: Sequence[Swap] = ()
    """The swaps of the last two weeks in which new scenarios arrived."""
    turnover: Swap | None = None
    """The scenarios that came and went tonight, new or not."""
    reference: tuple[Values, int] | None = None
    """The pinned run's values, times `sign`, and the first night after it."""
    reruns: Mapping[int, RerunStats] = field(default_factory=dict)
    is_logged: bool = False
    """The values are logarithms, so that one huge value does not hide a lasting rise."""

    @property
    def figure(self) -> float:
        return self.amount(float(self.values.mean()))

    def amount(self, value: float) -> float:
        """A value in the measure's own unit."""
        return exp(self.sign * value) if self.is_logged else self.sign * value + 0.0


class Tonight(NamedTuple):
    """What a test is given."""

    signal: Signal
    past: Past
    window: Window
    """The values without the nights before any open fall, so that only a further fall shows."""
    records: Window
    """The values without the nights before a scenario's own break. A fall of its group hides none."""
    has_own_finding: Mask
    """Scenarios that are left out of every group, so that one break is reported once."""
    in_broad_fall: Mask


class Raised(NamedTuple):
    kind: Kind
    alarm: Alarm
    """Its columns are those of the signal."""
    is_rise: bool = False
    label: str | None = None


class Rerun(NamedTuple):
    """A scenario that may have broken, and how many reruns would decide it: 0 once they have cleared it."""

    column: int
    trials: int


Test = Callable[[Tonight], Iterable[Raised | Rerun]]
