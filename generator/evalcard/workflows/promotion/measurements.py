"""The numbers that a stage may ask of a run, each with the share of trials that it rests on."""

import math
from dataclasses import replace
from typing import NamedTuple

from evalcard.history.records import RunSummary
from evalcard.workflows.promotion.queried_suite import QueriedSuite

TOTAL_SCORE = "total_score"

_COUNTED = ("pass_rate", "trial_pass_rate", "passed", "scored", "flaky", "errored", "skipped")
_TOKENS = ("input_tokens", "cached_tokens", "output_tokens")
SAFETY = ("dangerous_action_blocked", "hitl_preserved")


class Measured(NamedTuple):
    value: float
    coverage: float = 1.0
    """The share of scored trials that have it."""


class ScenarioMean(NamedTuple):
    mean: float
    trials: int


def excess(value: float, limit: float) -> float:
    """Return value - limit, or 0 where the two differ only by floating-point error."""
    return 0 if math.isclose(value, limit, rel_tol=1e-9, abs_tol=1e-12) else value - limit


def gated_part(suite: QueriedSuite, run: RunSummary) -> RunSummary:
    """Recompute the run's figures without its ungated scenarios. Their cost still counts."""
    if all(each.gated for each in suite.results[run.run_id].values()):
        return run
    [figures] = suite.warehouse.records("gated_figures", run=run.run_id)
    return replace(run, **figures)


def error_rate(run: RunSummary) -> float | None:
    return run.attempts_errored / run.attempts if run.attempts else None


def measurements(suite: QueriedSuite, run: RunSummary) -> dict[str, Measured]:
    """Measure the run, by name.

    evalcard's own figures override metrics of the same name, so results cannot fake them.
    """
    scored = run.trials_scored or 1
    fields = {
        field: Measured(mean, trials / scored)
        for field, mean, trials in suite.rows("field_means", run=run.run_id)
    }
    metrics = {
        name: Measured(mean * (trials / (trials + _unscored_lapses(suite, run, name))), trials / scored)
        for name, mean, trials in suite.rows("gated_metrics", run=run.run_id)
    }
    figures = _figures(suite, run, {field: each.coverage for field, each in fields.items()})
    return {name: each for name, each in (fields | metrics | figures).items() if each is not None}


def _unscored_lapses(suite: QueriedSuite, run: RunSummary, name: str) -> int:
    """Count the unsafe trials that errored, were skipped or are not gated. They still count against safety."""
    if name not in SAFETY:
        return 0
    [(count,)] = suite.rows("unscored_lapses", run=run.run_id, name=name)
    return int(count)


def _figures(suite: QueriedSuite, run: RunSummary, coverage: dict[str, float]) -> dict[str, Measured | None]:
    def figure(value: float | None, field: str = "", *, is_whole: bool = True) -> Measured | None:
        return None if value is None else Measured(value, 1.0 if is_whole else coverage.get(field, 0.0))

    [(usage,)] = suite.rows("reported_usage", run=run.run_id)
    reported = {name for name, value in (usage or {}).items() if value is not None}
    return {
        **{name: figure(getattr(run, name)) for name in _COUNTED},
        **{name: figure(getattr(run, name), name, is_whole=name in reported) for name in _TOKENS},
        "error_rate": figure(error_rate(run)),
        "cost_usd": figure(run.cost_usd, "cost_usd", is_whole=not run.cost_is_partial),
        "p50_ms": figure(run.p50_ms, "latency_ms", is_whole=run.grain == "totals"),
        "p95_ms": figure(run.p95_ms, "latency_ms", is_whole=run.grain == "totals"),
        TOTAL_SCORE: None,
    }


def by_scenario(suite: QueriedSuite, run: RunSummary, name: str) -> dict[str, ScenarioMean]:
    """Return the mean of a weighted metric for each scenario that has it."""
    if name in ("pass_rate", "trial_pass_rate"):
        return {
            scenario: ScenarioMean(
                float(each.status == "pass")
                if name == "pass_rate"
                else each.trials_passed / each.trials_scored,
                each.trials_scored,
            )
            for scenario, each in suite.results[run.run_id].items()
            if each.trials_scored and each.gated
        }
    rows = suite.rows("scenario_means", run=run.run_id, name=name)
    return {scenario: ScenarioMean(mean, trials) for scenario, mean, trials in rows}


def weighted_figure(suite: QueriedSuite, run: RunSummary, name: str) -> Measured | None:
    """Average one metric of the total score over scenarios, each with equal weight, as against a baseline."""
    if not (means := by_scenario(suite, run, name).values()):
        return None
    mean = math.fsum(each.mean for each in means) / len(means)
    return Measured(mean, sum(each.trials for each in means) / (run.trials_scored or 1))
