"""A test's result, and the rule that decides whether to confirm, watch or ignore it."""

from typing import NamedTuple

from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.dating import Onset
from evalcard.stats.falls.limits import COLLAPSE, LEAST_NOISE, NEAR, NEAR_WITH_DRIFT, OPENS
from evalcard.stats.falls.window import Indexes

# So that 2 of 100 reaches 0.02 whatever floating point thinks.
EPSILON = 1e-9


class Smallest(NamedTuple):
    """The least fall that matters."""

    amount: float = 0
    share: float = 0
    """A share of the level that it falls from."""

    def at(self, level: float) -> float:
        return max(self.amount, self.share * abs(level), EPSILON)


class Evidence(NamedTuple):
    """How unlikely and how deep the latest nights are."""

    p_value: float
    """The probability of so low a result, if scenarios vary independently."""
    p_value_with_drift: float | None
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

        It is confirmed if it is significant, also allowing for drift, and deeper than noise. One that is deep and
        nearly significant is watched. So is one that is significant but too shallow.
        """
        if self.depth < self.smallest * (1 - EPSILON):
            return None
        drift = self.p_value_with_drift
        is_clear = (
            self.p_value <= min(budget, COLLAPSE) if drift is None else max(self.p_value, drift) <= budget
        )
        if self.depth < OPENS * self.noise * (1 - EPSILON):
            return False if is_clear else None
        is_near = (
            self.p_value <= budget and drift <= NEAR_WITH_DRIFT * budget
            if drift
            else self.p_value <= NEAR * budget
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
