"""Rank candidates by their weighted prescreen scores."""

import math
from typing import NamedTuple

from evalcard.workflows.watch.prescreen import Prescreen, Score


class Ranked(NamedTuple):
    candidate: str
    rank: int | None
    total: float | None
    """None while a capability is unscored: unknown is not zero, and leaving out a weakness must not help."""
    scores: dict[str, Score]


def ranking(prescreen: Prescreen) -> list[Ranked]:
    """Rank the candidates, best first. Equal totals share a rank."""
    weights = prescreen.weights
    whole = math.fsum(weights.values())
    totals = {
        name: round(math.fsum(weights[key] * each.score for key, each in scores.items()) / whole, 6)
        for name, scores in prescreen.scores.items()
        if scores.keys() == weights.keys()
    }
    ranks = {name: 1 + sum(other > total for other in totals.values()) for name, total in totals.items()}
    found = [Ranked(name, ranks.get(name), totals.get(name), each) for name, each in prescreen.scores.items()]
    return sorted(found, key=lambda each: (each.rank or math.inf, each.candidate))
