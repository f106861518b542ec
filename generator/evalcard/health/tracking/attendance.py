"""Find the scenarios that a run should have held, going by how often each usually runs."""

from typing import NamedTuple

import numpy as np

from evalcard.health.tracking.past import Slots
from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.limits import BASELINE, OVERDUE
from evalcard.stats.falls.window import Indexes, Mask


class Absent(NamedTuple):
    ids: Indexes
    unreplaced: Floats
    """For each, the share of those that left with it whose place no other scenario has taken."""


_NONE_ABSENT = Absent(np.arange(0), np.zeros(0))


class Attendance:
    def __init__(self, slots: Slots) -> None:
        self._slots, self._last, self._full_runs = slots, b"", 0
        self._times_seen = np.zeros(slots.spare + 1, dtype=int)
        self._away = np.zeros_like(self._times_seen)
        """The runs that it has missed in a row."""
        self._usual_away, self._usual_age = np.zeros((2, slots.spare + 1), dtype=int)
        """Its longest recent absence, and how many runs ago that ended."""
        self._size_then, self._most_since = np.zeros((2, slots.spare + 1), dtype=int)
        """The size of the last run that held it, and of the largest since. The difference was not replaced."""

    def is_known(self, ids: Indexes) -> Mask:
        return self._times_seen[self._slots.of(ids)] > 0

    def see(self, ids: Indexes, among: Indexes | None = None) -> Absent:
        """Record a run's scenarios, and return those that are overdue. With `among`, only those can be."""
        # Once every scenario has run for a month, one more such run changes nothing.
        if self._full_runs > BASELINE and ids.tobytes() == self._last:
            return _NONE_ABSENT
        present = self._slots.of(ids)
        is_away = self._times_seen > 0
        if among is not None:
            is_away &= np.bincount(self._slots.of(among), minlength=len(is_away)) > 0
        is_away[present] = False
        self._usual_age += 1
        # An absence that ended, such as the week between two full runs, is usual for a month.
        renewed = present[
            (self._away[present] >= self._usual_away[present]) | (self._usual_age[present] > BASELINE)
        ]
        self._usual_away[renewed], self._usual_age[renewed] = self._away[renewed], 0
        self._away += is_away
        self._away[present] = self._most_since[present] = 0
        # A scenario that has run only once is not expected back, so it counts towards no loss.
        self._size_then[present] = np.count_nonzero(self._times_seen[present])
        self._times_seen[present] += 1
        self._times_seen[-1] = 0
        is_same, self._last = ids.tobytes() == self._last, ids.tobytes()
        self._full_runs = self._full_runs + 1 if is_same and not self._away.any() else 0
        if not is_away.any():
            return _NONE_ABSENT
        self._most_since[is_away] = np.maximum(self._most_since[is_away], len(ids))
        late = self._away - OVERDUE * self._usual_away
        overdue = np.flatnonzero(is_away & (self._times_seen > 1) & (late > 0) & (late <= BASELINE))
        left_together = np.bincount(self._away[is_away & (self._times_seen > 1)])[self._away[overdue]]
        unreplaced = np.minimum((self._size_then - self._most_since)[overdue] / left_together, 1)
        return Absent(self._slots.ids[overdue[unreplaced > 0]], unreplaced[unreplaced > 0])

    def forget_absent(self) -> None:
        self._times_seen[self._away > 0] = 0
        self._away[:] = 0
