"""The open findings, and what tonight's tests must leave out so that nothing is reported twice."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evalcard.health.findings import Finding
from evalcard.health.tracking.level import Level
from evalcard.health.tracking.past import Past
from evalcard.health.tracking.signal import Signal, Tonight
from evalcard.history.records import RunSummary
from evalcard.stats.falls.window import Indexes, Mask, Window, find


@dataclass(eq=False, kw_only=True)
class Followed:
    """A finding, with the state that the tracker needs to follow it. Nights are numbered within the track."""

    finding: Finding
    level: Level
    signal: str
    is_sure: bool
    """It is confirmed, or would be if its direction were known."""
    is_rise: bool
    first_bad: int
    restarts_on: int
    """Once it is confirmed, its scenarios are compared only with their nights from this one on."""
    earlier: Window
    """Its scenarios' values before it began."""
    run_size: int | None
    figure: float
    """The whole signal's value on the night that raised it."""

    @property
    def is_single(self) -> bool:
        return self.finding.kind.is_single

    def read(self, night: int, signal: Signal) -> bool:
        return self.level.read(night, signal.ids, -signal.values if self.is_rise else signal.values)

    def overlaps(self, other: "Followed") -> bool:
        """Whether both are about mostly the same scenarios of one signal."""
        if self.signal != other.signal or self.is_single != other.is_single:
            return False
        shared = len(np.intersect1d(self.level.ids, other.level.ids))
        return 2 * shared > min(len(self.level.ids), len(other.level.ids))


class OpenFindings(list[Followed]):
    def of(self, signal: str) -> list[Followed]:
        return [each for each in self if each.signal == signal]

    def is_all_named(self, group: Followed) -> bool:
        """Whether a group's fall lies wholly in scenarios that have confirmed findings of their own."""
        return group.finding.lies_within(
            {each.level.names[0] for each in self if each.is_sure and each.is_single}
        )

    def floors(self, signal: str, ids: Indexes) -> Indexes:
        """By scenario, the first night after its own break; 0 if it has none."""
        return _floors([each for each in self.of(signal) if each.is_sure and each.is_single], ids)

    def tonight(self, signal: Signal, past: Past, window: Window, run: RunSummary) -> Tonight:
        """Build the tests' input, without the values that open findings already explain."""
        if not self:
            none = np.zeros(len(signal.ids), dtype=bool)
            return Tonight(signal, past, window, window, none, none)
        groups = [each for each in self.of(signal.name) if each.is_sure and not each.is_single]
        groups = [each for each in groups if not self.is_all_named(each)]
        own, shared = self.floors(signal.name, signal.ids), _floors(groups, signal.ids)
        records = window.only(window.nights >= own) if own.any() else window
        window = records.only(records.nights >= shared) if groups else records
        # A fall of the whole suite may take in scenarios that its test left out.
        in_broad_fall = (shared > 0) | any(not each.finding.label for each in groups)
        return Tonight(signal, past, window, records, self._with_own_finding(signal, run), in_broad_fall)

    def already_reports(self, new: Followed, run: RunSummary) -> bool:
        """Whether an open finding, at least as certain, already reports what the new one would."""
        as_sure = [each for each in self if each.is_sure or not new.is_sure]
        others = [each for each in as_sure if each.signal == new.signal]
        if new.is_single:
            name, topic = new.level.names[0], new.finding.kind.topic
            singles = (each for each in as_sure if each.is_single and each.finding.kind.topic == topic)
            is_listed = not new.is_sure and any(name in each.finding.scenarios for each in others)
            return is_listed or any(each.level.names[0] == name for each in singles)
        # Breaks that reruns confirmed are left out, since reruns must not change how a night is reported.
        named = {
            each.level.names[0]
            for each in others
            if each.is_single and _is_confirmed_without_reruns(each, run)
        }
        if named and not new.finding.label and new.finding.lies_within(named):
            return True
        # An alarm that began after a sure finding did is a further fall.
        same = (
            each
            for each in others
            if not each.is_sure or new.first_bad <= each.restarts_on or each.finding.noticed_by is run
        )
        return any(map(new.overlaps, same))

    def _with_own_finding(self, signal: Signal, run: RunSummary) -> Mask:
        return np.isin(signal.ids, [each.level.ids[0] for each in self._singles_about(signal, run)])

    def _singles_about(self, signal: Signal, run: RunSummary) -> Iterator[Followed]:
        """Yield the single-scenario findings that cover this signal.

        One covers its scenario's other measures too, except on its first night, when those add detail.
        """
        for each in (each for each in self if each.is_single):
            is_related = each.finding.kind.topic == signal.kind.topic == "answers"
            if each.signal == signal.name or (is_related and each.finding.noticed_by is not run):
                yield each


def _is_confirmed_without_reruns(single: Followed, run: RunSummary) -> bool:
    return single.finding.confirmed_by is run and not single.finding.reruns


def _floors(findings: list[Followed], ids: Indexes) -> Indexes:
    floors = np.zeros(len(ids), dtype=np.intp)
    for each in findings:
        places, is_here = find(each.level.ids, ids)
        places = places[is_here]
        floors[places] = np.maximum(floors[places], each.restarts_on)
    return floors
