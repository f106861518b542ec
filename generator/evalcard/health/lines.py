"""Each run as a line of history.jsonl. Its keys are the columns of the `runs` view, with `at` for `run_at`."""

from collections.abc import Iterator
from typing import Any

from evalcard.health.project import ProjectHealth
from evalcard.support.times import format_time
from evalcard.warehouse.database import Warehouse

# What a reviewer needs comes first, and the long lists last.
_KEYS = (
    *("at", "suite", "candidate", "verdict", "state", "passed", "scored", "summary", "changed", "metrics"),
    *("regressed", "improved", "run", "status", "flaky", "errored", "pass_rate", "trial_pass_rate"),
    *("input_tokens", "output_tokens", "cost_usd", "p50_ms", "p95_ms", "model", "commit", "skipped"),
    *("cached_tokens", "cost_basis", "cost_is_partial", "evidence", "void", "url", "stage", "own_metrics"),
    *("judge_cost_usd", "newly_failing", "newly_passing"),
)


def run_lines(warehouse: Warehouse, project: ProjectHealth) -> Iterator[dict[str, Any]]:
    """Yield each run's line, oldest first."""
    means = dict(warehouse.rows("run_means"))
    runs = [(run, each) for each in project.suites for run in each.suite.runs]
    for run, suite in sorted(runs, key=lambda each: each[0].run_id):
        known = vars(run) | suite.news(run)._asdict()
        known |= {
            "at": format_time(run.run_at),
            "evidence": not run.is_probe,
            "void": run.void_reason is not None,
        }
        known |= {"metrics": means.get(run.run_id, {}), "own_metrics": list(run.own_metrics)}
        yield {key: known[key] for key in _KEYS}
