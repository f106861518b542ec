"""What a test reads: the latest values of some scenarios."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.limits import BASELINE
from evalcard.stats.group_test import centred

Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Window(NamedTuple):
    """A column for each scenario, holding its values oldest first and ending with tonight's. Higher is better.

    A scenario that skipped some nights reaches further back, so a row is not always one night.
    """

    values: Floats
    """NaN above a scenario's first value."""
    nights: Indexes
    """The number of each value's night; -1 where there is no value."""
    trials: Floats | None = None
    """Where the values are shares of trials, the trials behind each; 0 where there is no value."""

    @property
    def arrays(self) -> list[NDArray[Any]]:
        return [self.values, self.nights] if self.trials is None else [self.values, self.nights, self.trials]

    def of(self, columns: Indexes | Mask) -> "Window":
        return Window(*(each[:, columns] for each in self.arrays))

    def rows(self, rows: slice) -> "Window":
        return Window(*(each[rows] for each in self.arrays))

    def packed(self) -> "Window":
        """Move each column's values to its end, closing the gaps that `only` left."""
        order = np.argsort(self.nights, axis=0, kind="stable")
        return Window(*(np.take_along_axis(each, order, 0) for each in self.arrays))

    def only(self, cells: Mask) -> "Window":
        """Keep these cells, and blank the rest."""
        trials = None if self.trials is None else self.trials * cells
        return Window(np.where(cells, self.values, np.nan), np.where(cells, self.nights, -1), trials)

    def mirrored(self) -> "Window":
        """Invert the values, so that a test for a fall tests for a rise."""
        return self._replace(values=(0 if self.trials is None else 1) - self.values)

    def baseline(self, first_bad: int, nights: int = BASELINE) -> Floats:
        """Each scenario's last values before that night, with NaN in every other cell."""
        earlier = (self.nights >= 0) & (self.nights < first_bad)
        is_recent = np.cumsum(earlier[::-1], axis=0)[::-1] <= nights
        return np.where(earlier & is_recent, self.values, np.nan)

    def by_night(self, level: Floats) -> tuple[Indexes, Floats, Floats]:
        """The nights, how far the scenarios lay under `level` on each on average, and the share that ran."""
        known = self.nights >= 0
        nights, places = np.unique(self.nights[known], return_inverse=True)
        counts = np.bincount(places)
        return nights, np.bincount(places, (level - self.values)[known]) / counts, counts / known.shape[1]


def find(wanted: Indexes, ids: Indexes) -> tuple[Indexes, Mask]:
    """The place of each wanted id among `ids`, which rise, and whether it is there at all."""
    places = np.minimum(np.searchsorted(ids, wanted), len(ids) - 1)
    return places, ids[places] == wanted


def mean_of(values: Floats) -> Floats:
    """Each column's mean; NaN for one without a value."""
    found = centred(values)
    return np.where(found.known > 0, found.mean, np.nan)


def variance_of(values: Floats) -> Floats:
    """Each column's sample variance; 0 for one with under two values."""
    found = centred(values)
    return found.variance * found.known / np.maximum(found.known - 1, 1)
