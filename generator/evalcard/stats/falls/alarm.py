"""What a test gives back, and the one rule for how seriously to take it."""

from typing import NamedTuple

from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.dating import Onset
from evalcard.stats.falls.limits import COLLAPSE, LEAST_NOISE, NEAR, NEAR_WITH_DRIFT, OPENS
from evalcard.stats.falls.window import Indexes

# So that 2 of 100 reaches 0.02 whatever floating point thinks.
DUST = 1e-9


class Smallest(NamedTuple):
    """The least fall that matters."""

    amount: float = 0
    share: float = 0
    """Of the level that it falls from."""

    def at(self, level: float) -> float:
        return max(self.amount, self.share * abs(level), DUST)


class Evidence(NamedTuple):
    """How unlikely and how deep the latest nights are."""

    chance: float
    """Of so low a result, if scenarios vary independently."""
    chance_with_drift: float | None
    """The same, allowing for how they move together; None until that is known."""
    depth: float
    scatter: float
    """The standard deviation of one night, as measured."""
    smallest: float
    least_noise: float = 0

    @property
    def noise(self) -> float:
        return max(self.scatter, self.least_noise, LEAST_NOISE * self.smallest)

    def confirms(self, budget: float) -> bool | None:
        """True for a fall to confirm, False for one to watch, and None for one to ignore.

        It is confirmed if it is beyond luck, beyond drift and deeper than noise. One that is only deep, and comes
        near to the rest, is watched. So is one that is only too shallow.
        """
        if self.depth < self.smallest * (1 - DUST):
            return None
        drift = self.chance_with_drift
        is_clear = (
            self.chance <= min(budget, COLLAPSE) if drift is None else max(self.chance, drift) <= budget
        )
        if self.depth < OPENS * self.noise * (1 - DUST):
            return False if is_clear else None
        is_near = (
            self.chance <= budget and drift <= NEAR_WITH_DRIFT * budget
            if drift
            else self.chance <= NEAR * budget
        )
        return is_clear if is_clear or is_near else None


class Alarm(NamedTuple):
    columns: Indexes
    """The scenarios that it is about."""
    level: Floats
    """Where each of them stood before."""
    onset: Onset
    evidence: Evidence
    is_sure: bool
    group: str | None = None
    """A label, or the name of another group."""
    trial: float | None = None
    """Where results are passes and misses: how far one miss lowers a scenario's value."""
    reruns: int = 0
    """The fresh trials that confirmed it."""
