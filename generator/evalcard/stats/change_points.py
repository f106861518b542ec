"""Whether counts of passes have one rate or two."""

import numpy as np

from evalcard.stats.exact_tests import Floats

# Trials that fail together thicken the far tail by more than they raise the variance.
_TAIL_WEIGHT = 3

# From the four counts to a two-by-two table: its cells and total, which add to the gain, then its margins.
_CELLS = np.array([[1, 0, 0, 0], [-1, 1, 0, 0], [0, 0, 1, 0], [0, 0, -1, 1]], dtype=float)
_TABLE = np.vstack((_CELLS, _CELLS.sum(axis=0), _CELLS[::2] + _CELLS[1::2], _CELLS[:2] + _CELLS[2:]))
_SIGNS = np.repeat([1.0, -1.0], [5, 4])


def gain(left_passed: Floats, left_scored: Floats, right_passed: Floats, right_scored: Floats) -> Floats:
    """How much better two rates explain the counts than one does, in log likelihood."""
    counts = np.array([left_passed, left_scored, right_passed, right_scored])
    table = _TABLE @ counts.reshape(4, -1)
    gains: Floats = _SIGNS @ (table * np.log(np.maximum(table, 1e-300)))
    return gains.reshape(counts.shape[1:])


def dispersion(passed: Floats, scored: Floats) -> float:
    """The overdispersion: how many trials are worth one independent one. It is 1 unless clearly more."""
    rate = passed.sum(axis=0) / np.maximum(scored.sum(axis=0), 1)
    variance = scored * rate * (1 - rate)
    cells = variance > 0
    if not (freedom := int(cells.sum() - cells.any(axis=0).sum())):
        return 1.0
    ratio = float((((passed - scored * rate) ** 2)[cells] / variance[cells]).sum() / freedom)
    is_clear = ratio > max(1.3, 1 + 2.5 * (2 / freedom) ** 0.5)
    return min(1 + _TAIL_WEIGHT * (ratio - 1), float(scored.max())) if is_clear else 1.0
