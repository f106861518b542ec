"""Which commit lowered a pass rate, when any one trial may be luck: Bayes' rule over every possible cause.

Trials pass at one unknown rate before the cause, and at another from it on. Commit 0 is the good end, and the
last is the bad end. A cause is a commit, or lies outside them all, or is no longer there.
"""

from collections.abc import Sequence
from math import lgamma
from typing import NamedTuple

import numpy as np

from evalcard.stats.exact_tests import Floats

SURE = 0.99
_OUTSIDE, _GONE = 0.15, 0.05
# The most trials that history counts as. The rate after a fall was picked for being low, so it counts for less.
_TRUST_BEFORE, _TRUST_AFTER = 20, 6
_FEWEST_AT_AN_END = 3
_WORTH_TRYING = 0.002


class Record(NamedTuple):
    passed: float
    scored: float


class Search:
    """Holds the posterior probability of each cause. Commit 0 stands for a cause outside the commits."""

    def __init__(self, parents: Sequence[Sequence[int]], before: Record, after: Record) -> None:
        """`parents` lists each commit's parents, which must come before it."""
        size = len(parents)
        # By commit, the causes under which it is bad. The spare last cause is the one that is gone.
        self._is_bad = np.eye(size, size + 1, dtype=bool)
        self._is_bad[:, 0] = True
        for commit, own in enumerate(parents):
            self._is_bad[commit] |= self._is_bad[list(own)].any(axis=0)
        self._prior = np.array([_OUTSIDE, *[(1 - _OUTSIDE - _GONE) / max(size - 1, 1)] * (size - 1), _GONE])
        self._beliefs = _belief(before, _TRUST_BEFORE), _belief(after, _TRUST_AFTER)
        self.passed, self.scored = np.zeros(size), np.zeros(size)
        self.can_run = np.ones(size, dtype=bool)
        self.gone = size

    def add(self, commit: int, record: Record) -> None:
        self.passed[commit] += record.passed
        self.scored[commit] += record.scored

    @property
    def chances(self) -> Floats:
        """The posterior probability of each cause."""
        logs, tried = np.log(self._prior), self.scored > 0
        for side, (hits, misses) in zip((~self._is_bad, self._is_bad), self._beliefs, strict=True):
            passed, scored = self.passed[tried] @ side[tried], self.scored[tried] @ side[tried]
            logs += list(map(_log_beta, hits + passed, misses + scored - passed))
        weights: Floats = np.exp(logs - logs.max())
        return weights / float(weights.sum())

    @property
    def causes_left(self) -> list[int]:
        """The smallest set of causes whose probabilities add up to SURE."""
        chances = self.chances
        order = np.argsort(-chances, kind="stable")
        return sorted(order[: int(np.searchsorted(np.cumsum(chances[order]), SURE)) + 1].tolist())

    def next_commit(self) -> int | None:
        """Choose the commit to try: the ends, then the one nearest to even odds. None once no trial would help."""
        for end in (len(self.scored) - 1, 0):
            if self.scored[end] < _FEWEST_AT_AN_END:
                return end
        if len(self.causes_left) == 1:
            return None
        bad = self._is_bad @ self.chances
        doubt = np.minimum(bad, 1 - bad) * self.can_run
        return int(doubt.argmax()) if doubt.max() > _WORTH_TRYING else None


def _belief(record: Record, trust: float) -> tuple[float, float]:
    weight = min(1.0, trust / max(record.scored, 1))
    return 0.5 + weight * record.passed, 0.5 + weight * (record.scored - record.passed)


def _log_beta(hits: float, misses: float) -> float:
    return lgamma(hits) + lgamma(misses) - lgamma(hits + misses)
