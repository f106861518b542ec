"""One suite's runs and results, as every page and gate sees them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from functools import cached_property
from statistics import fmean

from evalcard.history.likeness import Profile
from evalcard.history.records import RunSummary, ScenarioResult
from evalcard.history.results import Results
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.history.signals import Signals
from evalcard.history.succession import Succession, succession
from evalcard.history.track import Track
from evalcard.model.config import Config, Settings
from evalcard.model.notes import Note, refers_to
from evalcard.support.matching import wildcard_matcher
from evalcard.warehouse.database import Warehouse

RECENT_RUNS = 7
"""How many of a candidate's runs show each of their trials."""


@dataclass(frozen=True, eq=False)
class Suite:
    """A suite's runs and results. It is loaded once, and outlives the warehouse."""

    name: str
    settings: Settings
    runs: list[RunSummary]
    """Every candidate's runs, oldest first."""
    config: Config
    signals: Signals
    results: Results
    notes: Mapping[tuple[int, str], list[str]]
    """Why trials did not pass, commonest first, by run and scenario."""
    proposed: RunSummary | None = None
    """A pull request's run, which comes last."""

    @property
    def title(self) -> str:
        return self.settings.title or self.name

    @cached_property
    def annotations(self) -> list[Note]:
        return [note for note in self.config.notes if note.covers(self.name)]

    def previous(self, run: RunSummary) -> RunSummary | None:
        """The run that this one is compared with."""
        return self._previous.get(run)

    def back_from(self, run: RunSummary) -> Iterator[RunSummary]:
        """The run, then each one before it, newest first and across a model switch."""
        earlier: RunSummary | None = run
        while earlier:
            yield earlier
            earlier = self.previous(earlier)

    def gate_applies(self, run: RunSummary) -> bool:
        """Whether the gate checked anything. False for a run that passed only because no scenario is gated."""
        return run.status != "pass" or bool(run.gated or self.settings.must_pass)

    def must_pass_misses(self, run: RunSummary, pattern: str) -> list[str]:
        matches = wildcard_matcher(pattern)
        return [
            name
            for name, result in self.results[run.run_id].items()
            if result.status != "pass" and matches(name)
        ]

    @cached_property
    def succession(self) -> Succession:
        return succession([run for run in self.runs if run.evidence], self._profile, self.proposed)

    def _profile(self, runs: Sequence[RunSummary]) -> Profile:
        """Average the last complete runs in passes or, without any, in the first measure of known direction."""
        values: dict[str | None, list[float]] = defaultdict(list)
        complete = [each for each in runs[-RECENT_RUNS:] if each.is_complete and not each.is_extra]
        for run in complete or runs[-1:]:
            for key, value in self._main_values(run).items():
                values[key].append(value)
        return {key: fmean(own) for key, own in values.items()}

    def _main_values(self, run: RunSummary) -> Profile:
        if run.trial_pass_rate is not None:
            results = self.results[run.run_id].items()
            shares = {
                name: each.trials_passed / each.trials_scored for name, each in results if each.trials_scored
            }
            return dict([(None, run.trial_pass_rate), *shares.items()])
        means = {name: mean for name, (mean, _) in self.signals.means(run).items()}
        for name, mean in sorted((run.recorded_means | means | run.own_metrics).items()):
            if sign := self.config.direction(self.name, name):
                values = self.signals.values(run, name).items()
                return {None: sign * mean, **{scenario: sign * value for scenario, value in values}}
        return {None: 0}

    @cached_property
    def tracks(self) -> dict[str, Track]:
        """The track of each candidate that has a run other than probes and void ones."""
        return {name: Track(lineage) for name, lineage in sorted(self.succession.current.items())}

    @cached_property
    def _previous(self) -> dict[RunSummary, RunSummary]:
        found = {}
        # A newcomer that turned out to replace nobody has a later lineage, in which its first run follows none.
        for lineage in self.succession.lineages:
            last = next((run for run in reversed(lineage.runs[: lineage.inherited]) if run.is_baseline), None)
            for run in (run for run in lineage.runs[lineage.inherited :] if run.is_comparable):
                found[run], last = last, run if run.is_baseline else last
        return {run: earlier for run, earlier in found.items() if earlier}

    @cached_property
    def running(self) -> list[Track]:
        """The configured headline, or else all that ran on the last night."""
        if self.settings.candidate:
            last = next((run for run in reversed(self.runs) if run.is_configured), None)
            return [self.tracks[last.candidate]] if last else []
        tracks = [track for track in self.tracks.values() if not self.is_retired_by_note(track.candidate)]
        newest = max((track.latest.run_at for track in tracks), default=None)
        return [track for track in tracks if newest and newest - track.latest.run_at <= SAME_NIGHT]

    @cached_property
    def headline(self) -> Track | None:
        """The running track with the longest history, so that it does not depend on which job ended last."""
        return max(self.running, key=lambda track: len(track.runs), default=None)

    def is_retired_by_note(self, candidate: str | None) -> bool:
        """Whether a note retires the candidate or, given None, the whole suite."""
        return any(note.retire and note.candidate in (None, candidate) for note in self.annotations)

    @cached_property
    def pinned(self) -> list[RunSummary]:
        """The runs that `reference` names."""
        pinned = self.settings.reference
        scored = (run for run in self.runs if run.evidence and not run.is_outage)
        return [run for run in scored if refers_to(pinned, run.run, run.run_at)] if pinned else []

    def reference(self, track: Track) -> RunSummary | None:
        """The track's pinned run.

        Another candidate's applies only to the configured one, not to a cheaper model beside it.
        """
        own = [run for run in self.pinned if run in track.runs]
        return (own or self.pinned)[-1] if own or (self.pinned and track.latest.is_configured) else None

    @cached_property
    def by_id(self) -> dict[int, RunSummary]:
        return {run.run_id: run for run in self.runs}

    @cached_property
    def by_candidate(self) -> dict[str, list[RunSummary]]:
        runs: dict[str, list[RunSummary]] = defaultdict(list)
        for run in self.runs:
            runs[run.candidate].append(run)
        return dict(sorted(runs.items()))

    @cached_property
    def by_scenario(self) -> dict[str, list[ScenarioResult]]:
        """Each scenario's results from every candidate, oldest first."""
        histories: dict[str, list[ScenarioResult]] = defaultdict(list)
        for results in self.results.values():
            for scenario, result in results.items():
                histories[scenario].append(result)
        return dict(sorted(histories.items()))


def load_suites(warehouse: Warehouse, *, is_proposal: bool = False) -> list[Suite]:
    runs: dict[str, list[RunSummary]] = defaultdict(list)
    for record in warehouse.records("runs"):
        record["run_at"] = record["run_at"].replace(tzinfo=UTC)
        record["params"] = record["params"] or {}
        runs[record["suite"]].append(RunSummary(**record))
    for own in runs.values() if is_proposal else ():
        # A pull request has only this run, and its author is there to ask.
        own[-1] = replace(own[-1], is_extra=False)
    signals, config = Signals(warehouse), warehouse.config
    notes = {(run_id, scenario): own for run_id, scenario, own in warehouse.rows("notes")}
    return [
        Suite(
            name,
            config.settings(name),
            own,
            config,
            signals,
            Results(signals, own),
            notes,
            own[-1] if is_proposal else None,
        )
        for name, own in sorted(runs.items())
    ]
