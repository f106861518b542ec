"""Typed rows of the warehouse. Field names are its column names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from evalcard.model.run import CostBasis, Grain, RunStatus, State, Verdict
from evalcard.model.values import OutcomeWord
from evalcard.stats.rates import Interval, wilson

ScenarioStatus = Literal["pass", "flaky", "fail", "error", "skip", "measured"]


@dataclass(frozen=True, kw_only=True, eq=False)
class RunSummary:
    run_id: int
    suite: str
    candidate: str
    run: str
    run_at: datetime
    grain: Grain
    model: str | None
    commit: str | None
    url: str | None
    params: dict[str, str]
    judge: str | None
    stage: str | None
    """The promotion stage that it was made for."""
    evidence: bool
    """False for a probe and for a void run."""
    void_reason: str | None
    is_misdated: bool
    is_accepted: bool
    """A note makes its level the new baseline."""
    is_extra: bool
    """It is a retry or a debug run: a small one, soon after the last. No later run is compared with it."""
    is_configured: bool
    """The configuration names its candidate as the headline at its time."""
    status: RunStatus
    status_is_recorded: bool
    """The status comes from history.jsonl, and the detail behind it is gone."""
    is_outage: bool
    """No trial was answered, whether or not errors count as misses."""
    has_widespread_errors: bool
    """So many trials errored that its errors show no change, even where they count as misses."""
    passed: int
    scored: int
    flaky: int | None
    errored: int
    skipped: int
    measured: int
    """Scenarios that have scores, but no rule that makes a pass of them."""
    pass_rate: float | None
    trial_pass_rate: float | None
    judge_cost_usd: float | None
    is_probe: bool
    own_metrics: dict[str, float]
    """Figures of the whole run, such as F1. An outage has none."""
    recorded_means: dict[str, float]
    """The means of its trials' scores and metrics, where only history.jsonl still has them."""
    gated: int
    gated_passed: int
    gated_scored: int
    trials: int | None
    trials_passed: int | None
    trials_scored: int | None
    trials_costed: int | None
    trials_answered: int | None
    attempts: int
    """Trials, or scenarios where the run has only totals."""
    attempts_errored: int
    missing_shards: int
    usual_scored: float | None
    gaps: list[str]
    """Why the run is partial."""
    all_must_pass: bool
    is_under_threshold: bool
    unmet_must_pass: list[str]
    input_tokens: int | None
    cached_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    cost_basis: CostBasis | None
    cost_is_partial: bool | None
    prices: dict[str, float | None] | None
    price_basis: CostBasis | None
    p50_ms: float | None
    p95_ms: float | None
    newly_failing: list[str] | None
    newly_passing: list[str] | None
    archived_verdict: Verdict | None
    """From a copy of history.jsonl among the inputs, as are the fields below."""
    archived_state: State | None
    archived_summary: str | None
    archived_changed: list[str] | None
    recorded_regressed: list[str]
    recorded_improved: list[str]

    def bar(self, fail_under: float) -> float:
        """The share of scenarios that this run must pass: all with `all_must_pass`, or else `fail_under`."""
        return 1.0 if self.all_must_pass else fail_under

    @property
    def is_whole(self) -> bool:
        """Whether it finished with every shard, so that a scenario which it lacks has really been removed."""
        return self.status != "error" and not {"complete", "shards"} & set(self.gaps)

    @property
    def trials_attempted(self) -> int | None:
        """Its trials, less those that were skipped."""
        return None if self.trials_answered is None else self.trials_answered + self.attempts_errored

    @property
    def is_complete(self) -> bool:
        """Whether it is neither partial nor an outage."""
        return self.status in ("pass", "fail") and not self.is_outage

    @property
    def size(self) -> int:
        """How many scenarios have a result."""
        return self.scored + self.measured

    @property
    def is_comparable(self) -> bool:
        """Whether it has results by scenario, and is not an outage."""
        return self.grain != "totals" and not self.is_outage

    @property
    def is_baseline(self) -> bool:
        """Whether the next run is compared with it."""
        return self.is_comparable and not self.is_extra

    @property
    def has_lost_detail(self) -> bool:
        """Whether it had results by scenario, of which history.jsonl has kept only the totals."""
        return self.status_is_recorded and self.newly_failing is not None

    @property
    def rate(self) -> float | None:
        """The pass rate to show. An outage has none, even where its errors count as misses."""
        return None if self.is_outage else self.pass_rate

    @property
    def interval(self) -> Interval | None:
        """The 95% interval of `rate`."""
        return None if self.rate is None else wilson(self.rate, self.scored)


class ScenarioResult(NamedTuple):
    run_id: int
    scenario: str
    status: ScenarioStatus
    trials_passed: int
    trials_scored: int
    trials_errored: int
    confidence: float | None
    is_confidently_wrong: bool
    is_underconfident: bool
    gated: bool
    version: str | None
    latency_ms: float | None
    cost_usd: float | None
    cost_is_estimate: bool


def has_changed(before: str | None, after: str | None) -> bool:
    """Whether a version or a model differs. One that was not recorded is not known to differ."""
    return None not in (before, after) and before != after


class TrialResult(NamedTuple):
    run_id: int
    scenario: str
    trial: int
    outcome: OutcomeWord
    score: float | None
    confidence: float | None
    latency_ms: float | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    cost_is_reported: bool
    notes: list[str] | None
    metrics: dict[str, float | None] | None
    input: str | None
    output: str | None
    url: str | None


Trials = Mapping[tuple[int, str], list[TrialResult]]
"""By run's id and scenario."""


def trials_by_scenario(rows: Iterable[tuple[Any, ...]]) -> Trials:
    found: dict[tuple[int, str], list[TrialResult]] = {}
    for trial in map(TrialResult._make, rows):
        found.setdefault((trial.run_id, trial.scenario), []).append(trial)
    return found
