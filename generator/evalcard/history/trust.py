"""What is known of a suite's judge and of its scenarios: typed rows of `agreement` and `scenario_quality`."""

from datetime import datetime
from typing import Literal, NamedTuple, TypedDict

Quality = Literal["never_passes", "inverted", "flaky", "always_passes", "useful", "too_new"]


class Agreement(NamedTuple):
    suite: str
    candidate: str
    judge: str | None
    reviewed: int
    both_pass: int
    both_fail: int
    judge_only_pass: int
    reviewer_only_pass: int
    kappa: float | None
    run: str | None
    """The run whose pass rate is corrected."""
    run_at: datetime | None
    scenarios: int | None
    judge_rate: float | None
    corrected_rate: float | None
    low: float | None
    high: float | None
    reviews_to_halve: int | None
    width_at_4x: float | None
    """Of the interval, with four times as many reviews."""
    best_rule: str | None
    """The bar on one score that agrees with people on most answers: `best_agreed` of `best_scored`."""
    best_agreed: int | None
    best_scored: int | None
    disputed: int


class Disagreement(NamedTuple):
    suite: str
    candidate: str
    judge: str | None
    run: str
    scenario: str
    trial: int
    outcome: Literal["pass", "fail"]
    score: float | None
    metrics: dict[str, float | None] | None
    notes: list[str] | None
    input: str | None
    output: str | None


class Record(TypedDict):
    candidate: str
    passed: int
    graded: int


class ScenarioQuality(NamedTuple):
    suite: str
    scenario: str
    verdict: Quality
    trials_passed: int
    trials_graded: int
    flip_rate: float | None
    by_candidate: list[Record]
    cost_usd: float | None
    cost_share: float | None
