"""How often `compare` names a winner between two periods: python -m benchmarks.periods [CASES]."""

import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.simulation import World
from evalcard.stats import paired
from evalcard.stats.drift import Cells, drift
from evalcard.stats.exact_tests import Floats

DRIFTS = {
    "No drift": World(),
    "Drift": World(shared_drift=0.5),
    "Slow drift": World(shared_drift=0.3, drift_memory=0.7),
}
SHAPES = ((200, 30), (200, 90), (200, 7), (200, 2), (30, 30), (1000, 30))
FALLS = (0, 0.04, 0.1)


def names_a_winner(passes: Floats, nights: int) -> bool:
    """The two tests of history.compare, on one trial a night."""
    periods = passes[:nights], passes[nights:]
    runs, scenarios = np.indices(periods[0].shape).reshape(2, -1)
    cells = [Cells(runs, scenarios, each.ravel()) for each in periods]
    differences = periods[1].mean(axis=0) - periods[0].mean(axis=0)
    if drift(*cells).p(float(differences.mean())) > paired.ALPHA:
        return False
    return paired.shift_p(differences.tolist()) <= paired.ALPHA


def falling(nights: int, points: float) -> Callable[[Floats], None]:
    def change(chances: Floats) -> None:
        chances[nights:] *= 1 - points / chances.mean()

    return change


def main(cases: int) -> None:
    rng = np.random.default_rng(0)
    print(f"| Scenarios, nights a period | {' | '.join(DRIFTS)} |\n|---|{'--:|' * len(DRIFTS)}")
    for scenarios, nights in SHAPES:
        row = []
        for world in DRIFTS.values():
            shares = []
            for fall in FALLS:
                own = replace(world, scenarios=scenarios, nights=2 * nights, change=falling(nights, fall))
                drawn = (own.chances(rng)[0] for _ in range(cases if fall == 0 else cases // 5))
                found = [
                    names_a_winner((rng.random(each.shape) < each).astype(float), nights) for each in drawn
                ]
                shares.append(f"{100 * np.mean(found):.{0 if fall else 1}f}")
            row.append(" / ".join(shares))
        print(f"| {scenarios:,}, {nights} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
