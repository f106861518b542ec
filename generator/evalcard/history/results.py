"""Each scenario's result in each run, kept as columns until a run is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from evalcard.history.records import RunSummary, ScenarioResult, ScenarioStatus
from evalcard.history.signals import Signals

_STATUSES = get_args(ScenarioStatus)


class Results(Mapping[int, dict[str, ScenarioResult]]):
    """By run's id, then by scenario. A gate reads a few runs of thousands, so each is made on first use."""

    def __init__(self, signals: Signals, runs: Sequence[RunSummary]) -> None:
        self._signals = signals
        self._made: dict[int, dict[str, ScenarioResult] | None] = dict.fromkeys(run.run_id for run in runs)

    def __getitem__(self, run_id: int) -> dict[str, ScenarioResult]:
        if (found := self._made[run_id]) is None:
            found = self._made[run_id] = self._make(run_id)
        return found

    def __iter__(self) -> Iterator[int]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)

    def _make(self, run_id: int) -> dict[str, ScenarioResult]:
        signals = self._signals
        columns = {name: signals.column(name, run_id).tolist() for name in ScenarioResult._fields[1:]}
        for name, words in (
            ("scenario", signals.names),
            ("status", _STATUSES),
            ("version", signals.versions_by_id),
        ):
            columns[name] = [words[number] for number in columns[name]]
        names = columns["scenario"]
        return dict(zip(names, map(ScenarioResult, [run_id] * len(names), *columns.values()), strict=True))
