"""What a suite can see: the smallest fall that would turn it red."""

from typing import NamedTuple

import numpy as np

from evalcard.health.state import Health
from evalcard.history.records import has_changed
from evalcard.stats.falls.limits import BASELINE, SETTLED_AFTER
from evalcard.stats.power import WEEK, noise_of, smallest_found

PLANS = {"as_it_is": {}, "double_scenarios": {"scenarios": 2}, "triple_trials": {"trials": 3}}


class Sensitivity(NamedTuple):
    plan: str
    runs: int
    """How many runs the noise was measured on."""
    scenarios: int
    trials: int
    first_run: float | None
    """The fall in the pass rate that is found at once. None if not even a fall to zero would be."""
    seven_runs: float | None


def sensitivity(health: Health) -> list[Sensitivity]:
    """Estimate the smallest fall that each plan finds, from the noise of recent runs that were not regressed."""
    suite, nights = health.suite, []
    for run in reversed(health.track.comparable):
        if has_changed(run.judge, health.track.comparable[-1].judge):
            break
        if run.scored and run.status != "partial" and health.news[run.run_id].state != "regressed":
            nights.append(suite.results[run.run_id])
        if run.is_accepted or len(nights) == BASELINE:
            break
    if len(nights) < SETTLED_AFTER:
        return []
    scored = [each for each in nights[0].values() if each.trials_scored]
    gated = [each for each in scored if each.gated] or scored
    shares = [
        [r.trials_passed / r.trials_scored if r and r.trials_scored else np.nan for r in results]
        for results in ([night.get(each.scenario) for each in gated] for night in nights)
    ]
    noise = noise_of(np.array(shares), np.array([each.trials_scored for each in gated], dtype=float))
    found = []
    for plan, more in PLANS.items():
        own = noise.with_more(**more)
        falls = (smallest_found(own, within, suite.settings.smallest_change) for within in (1, WEEK))
        found.append(
            Sensitivity(plan, len(nights), int(own.copies.sum()), int(own.copies @ own.trials), *falls)
        )
    return found
