"""Plan what to rerun after each track's latest run."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import isnan

from evalcard.evidence.reruns.harness import can_be_listed
from evalcard.evidence.reruns.results import Subject
from evalcard.health.project import assess
from evalcard.health.pull_request import proposals
from evalcard.health.state import Health
from evalcard.history.records import RunSummary
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.ingest.collect import Inputs
from evalcard.support.formatting import listed, one_line, plural
from evalcard.warehouse.loading import load


@dataclass(frozen=True)
class Plan:
    subject: Subject
    run: RunSummary
    trials: Mapping[str, int]
    """By scenario. Single suspects come first."""
    costs: Mapping[str, float]
    """Of one trial, where that is known."""

    @property
    def heading(self) -> str:
        return one_line(f"{self.subject.suite} / {self.subject.candidate}")

    @property
    def total(self) -> int:
        return sum(self.trials.values())

    @property
    def cost(self) -> float | None:
        known = [count * self.costs[name] for name, count in self.trials.items() if name in self.costs]
        return sum(known) if len(known) == len(self.trials) else None

    def within(self, budget: int) -> "Plan":
        kept = {}
        for name, count in self.trials.items():
            if count <= budget:
                kept[name], budget = count, budget - count
        return replace(self, trials=kept)


def latest_runs(
    inputs: Inputs, against: Inputs | None, baseline: str | None
) -> Iterator[tuple[Subject, Health]]:
    """Yield each suite's tracks that ran last night, or a pull request's. Use each before taking the next."""
    if against:
        for each in proposals(inputs, against, baseline=baseline):
            yield subject_of(each.health, each.candidate), each.health
        return
    with load(inputs) as warehouse:
        suites = assess(warehouse).suites
        names = {each.suite.name for each in suites}
        for found in suites:
            live = [each for each in found.tracks.values() if each.state != "retired"]
            for health in live:
                if max(each.track.latest.run_at for each in live) - health.track.latest.run_at <= SAME_NIGHT:
                    yield replace(subject_of(health), other_suites=names - {found.suite.name}), health


def subject_of(health: Health, candidate: str | None = None) -> Subject:
    suite, run = health.suite, health.track.latest
    name = candidate or run.candidate
    return Subject(
        suite=suite.name,
        candidate=name,
        model=None if run.model == name else run.model,
        other_candidates=suite.by_candidate.keys() - {name},
    )


def plans_within(
    latest: Iterable[tuple[Subject, Health]], budget: int, warn: Callable[[str], None]
) -> list[Plan]:
    """Make a plan for each run, within one shared budget of trials."""
    wanted = [plan_for(*each) for each in latest]
    running, plans = Counter(plan.subject.suite for plan in wanted), []
    for whole in wanted:
        listable = {name: count for name, count in whole.trials.items() if can_be_listed(name)}
        if odd := [repr(name) for name in whole.trials if name not in listable]:
            warn(f"{whole.heading}: not rerun, since its name has a line break: {listed(odd)}")
        subject = replace(whole.subject, must_be_named=running[whole.subject.suite] > 1)
        plan = replace(whole, subject=subject, trials=listable).within(budget)
        if over := len(listable) - len(plan.trials):
            needed = sum(listable.values()) - plan.total
            warn(
                f"{plan.heading}: {plural(over, 'suspect')} would take {needed:,} trials beyond --max-trials"
            )
        budget -= plan.total
        plans.append(plan)
    return plans


def plan_for(subject: Subject, health: Health) -> Plan:
    """Plan the suspects' reruns, and one trial of each scenario in an unconfirmed fall that the suspects do not explain."""
    run, signals = health.track.latest, health.suite.signals
    trials = dict(health.timeline.outcome.reruns_wanted)
    reruns = signals.night(run).reruns
    suspects = {*trials, *(signals.names[place] for fresh in reruns.values() for place in fresh)}
    dips = [
        each for each in health.watched if each.is_of_a_mean and each.is_directed and not each.confirmed_by
    ]
    for each in [each for each in dips if each.noticed_by is run and not each.lies_within(suspects)]:
        rerun = reruns.get(each.measure, {})
        pairs = zip(each.level.ids.tolist(), each.level.names, strict=True) if each.level else ()
        trials |= {name: 1 for place, name in pairs if name and name not in trials and place not in rerun}
    return Plan(subject, run, trials, trial_costs(health))


def trial_costs(health: Health) -> dict[str, float]:
    if not (runs := health.track.comparable):
        return {}
    signals = health.suite.signals
    night = signals.night(runs[-1])
    costs = zip(night.ids.tolist(), night.cost.tolist(), strict=True)
    return {signals.names[place]: cost for place, cost in costs if not isnan(cost)}
