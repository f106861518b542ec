"""What the tracker remembers of one signal: each scenario's latest values, and how its groups have drifted."""

from collections import deque
from typing import Any

import numpy as np

from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.groups import Drift, drift_in
from evalcard.stats.falls.limits import MEMORY
from evalcard.stats.falls.window import Indexes, Window


class Slots:
    """Maps each recurring scenario to a column. The rest share a spare one, since some suites have thousands."""

    def __init__(self, recurring: Indexes) -> None:
        self.ids, self.spare = recurring, len(recurring)
        # By id plus one, since ids start at -1. The last element stands for every id past the highest.
        self._columns = np.full(recurring.max(initial=0) + 3, self.spare)
        self._columns[recurring + 1] = np.arange(self.spare)

    def of(self, ids: Indexes) -> Indexes:
        return self._columns.take(ids + 1, mode="clip")


class Past:
    """Stores one signal's recent values.

    Most nights repeat the last night's scenarios and need no test, so new nights are buffered until a window is asked
    for, and the last window is cached until other scenarios come.
    """

    def __init__(self, slots: Slots, *, has_trials: bool) -> None:
        shape, self._slots = (MEMORY, slots.spare + 1), slots
        self._all = Window(
            np.full(shape, np.nan), np.full(shape, -1), np.zeros(shape) if has_trials else None
        )
        self._waiting: list[tuple[Indexes, tuple[Any, ...]]] = []
        self._ids = slots.ids[:0]
        self._last = self._all.of(self._ids)
        self._moves: deque[tuple[int, dict[str, list[float]]]] = deque(maxlen=MEMORY)

    @property
    def ids(self) -> Indexes:
        """The id of every scenario that recurs."""
        return self._slots.ids

    def add(self, night: int, ids: Indexes, values: Floats, trials: Floats | None) -> None:
        self._waiting.append((ids, (values, night, trials)))

    @property
    def latest(self) -> Window:
        """The window of the last night's scenarios."""
        for ids, row in self._waiting:
            if ids.tobytes() != self._ids.tobytes():
                self._flush()
                self._ids, self._last = ids, self._all.of(self._slots.of(ids))
            for side, tonight in zip(self._last.arrays, row, strict=False):
                side[:-1] = side[1:]
                side[-1] = tonight
        self._waiting.clear()
        return self._last

    def window(self, ids: Indexes) -> Window:
        """The window of any scenarios that recur."""
        _ = self.latest
        self._flush()
        return self._all.of(self._slots.of(ids))

    def restart(self, ids: Indexes, night: int) -> None:
        """Forget these scenarios' values from before this night."""
        window = self.window(ids)
        self._store(ids, window.only(window.nights >= night))

    def restore(self, ids: Indexes, earlier: Window, first_good: int) -> None:
        """Replace a fall's bad nights with the values from before it, so that they lower no later baseline."""
        now = self.window(ids)
        parts = zip(earlier.arrays, now.only(now.nights >= first_good).arrays, strict=True)
        self._store(ids, Window(*map(np.vstack, parts)).packed().rows(slice(-MEMORY, None)))

    def drop_cache(self) -> None:
        self._flush()
        self._ids = self._ids[:0]
        self._last = self._all.of(self._ids)

    def note_moves(self, night: int, moves: dict[str, list[float]]) -> None:
        self._moves.append((night, moves))

    def forget_moves(self, since: int) -> None:
        """Drop the moves since that night, so that a gradual change is not taken for drift."""
        while self._moves and self._moves[-1][0] >= since:
            self._moves.pop()

    def drift(self, group: str, before: int) -> Drift | None:
        return drift_in([moves[group] for night, moves in self._moves if night < before and group in moves])

    def _flush(self) -> None:
        self._write(self._ids, self._last)

    def _store(self, ids: Indexes, window: Window) -> None:
        self._write(ids, window)
        slots = self._slots.of(self._ids)
        for side, kept in zip(self._last.arrays, self._all.arrays, strict=True):
            side[:, slots < self._slots.spare] = kept[:, slots[slots < self._slots.spare]]

    def _write(self, ids: Indexes, window: Window) -> None:
        is_kept = (slots := self._slots.of(ids)) < self._slots.spare
        for kept, side in zip(self._all.arrays, window.arrays, strict=True):
            kept[:, slots[is_kept]] = side[:, is_kept]
