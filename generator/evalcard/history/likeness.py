"""How alike candidates are, scenario by scenario, to tell which newcomer replaced which."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from evalcard.stats.exact_tests import Floats

Profile = Mapping[str | None, float]
"""A candidate's recent mean on each scenario, and under None on the whole run. Higher is better."""


def distances(came: Sequence[Profile], left: Sequence[Profile]) -> Floats:
    """Give the squared distance from each that came (a row) to each that left (a column).

    Equal groups are each taken from their own mean, so that the best is nearest to the best even if all of them fell.
    """
    shared = sorted(set(came[0]).intersection(*came, *left), key=str)
    new, old = (np.array([[each[key] for key in shared] for each in group]) for group in (came, left))
    if len(came) == len(left):
        new, old = new - new.mean(axis=0), old - old.mean(axis=0)
    return np.array([((old - each) ** 2).sum(axis=1) for each in new])


def pairs(apart: Floats) -> dict[int, int]:
    """Pair rows with columns, the nearest first."""
    found: dict[int, int] = {}
    for row, column in sorted(product(*map(range, apart.shape)), key=apart.__getitem__):
        if row not in found and column not in found.values():
            found[row] = column
    return found
