"""Compare stated confidence with outcomes. Each scenario has equal weight, however many trials it has."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import fsum, sqrt
from typing import Literal, NamedTuple

from evalcard.stats.rates import Count, Z

Bias = Literal["overconfident", "underconfident", "none", "unsure", "unknown"]

LARGE_BIAS = 0.15
"""Unless the scenarios rule out a bias of this size, they are too few to say that there is none."""


class Claim(NamedTuple):
    """Trials of one scenario that stated one confidence."""

    scenario: Hashable
    confidence: float
    passed: int
    scored: int


class Calibration(NamedTuple):
    brier: float
    mean_confidence: float
    z: float | None
    """The z-score of passes against stated confidence; None where every confidence is 0 or 1."""
    error: float
    """The standard error of the gap between confidence and passes."""
    curve: list[tuple[float, float]]
    """The share that passes at each confidence, made to rise (CORP)."""

    @property
    def bias(self) -> Bias:
        if self.z is None:
            return "unknown"
        if abs(self.z) > Z:
            return "overconfident" if self.z < 0 else "underconfident"
        return "none" if (abs(self.z) + Z) * self.error < LARGE_BIAS else "unsure"


def calibrate(claims: Sequence[Claim]) -> Calibration:
    counts = counts_by_scenario(claims)
    stated: dict[Hashable, float] = defaultdict(float)
    for claim in claims:
        stated[claim.scenario] += claim.confidence * claim.scored / counts[claim.scenario][1]
    surplus = fsum(passed / scored - stated[scenario] for scenario, (passed, scored) in counts.items())
    variance = fsum(confidence * (1 - confidence) for confidence in stated.values())
    return Calibration(
        brier=brier(claims),
        mean_confidence=fsum(stated.values()) / len(counts),
        z=surplus / sqrt(variance) if variance > 1e-9 else None,
        error=sqrt(variance) / len(counts),
        curve=_rising_curve(claims, counts),
    )


def brier(claims: Sequence[Claim]) -> float:
    counts = counts_by_scenario(claims)
    errors = (
        (passed * (1 - confidence) ** 2 + (scored - passed) * confidence**2) / counts[scenario][1]
        for scenario, confidence, passed, scored in claims
    )
    return fsum(errors) / len(counts)


def counts_by_scenario(claims: Sequence[Claim]) -> dict[Hashable, Count]:
    counts: dict[Hashable, Count] = {}
    for scenario, _, passed, scored in claims:
        so_far = counts.get(scenario, (0, 0))
        counts[scenario] = (so_far[0] + passed, so_far[1] + scored)
    return counts


def _rising_curve(claims: Sequence[Claim], counts: dict[Hashable, Count]) -> list[tuple[float, float]]:
    """Fit an isotonic regression of passes on confidence, by pooling adjacent violators."""
    at_confidence: dict[float, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for scenario, confidence, passed, scored in claims:
        at_confidence[confidence][0] += passed / counts[scenario][1]
        at_confidence[confidence][1] += scored / counts[scenario][1]
    pools: list[tuple[list[float], float, float]] = []
    for confidence, (passes, weight) in sorted(at_confidence.items()):
        members = [confidence]
        while pools and pools[-1][1] / pools[-1][2] >= passes / weight:
            earlier, earlier_passes, earlier_weight = pools.pop()
            earlier.extend(members)
            members, passes, weight = earlier, passes + earlier_passes, weight + earlier_weight
        pools.append((members, passes, weight))
    return [(confidence, passes / weight) for members, passes, weight in pools for confidence in members]
