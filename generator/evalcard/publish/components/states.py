"""How a state looks. Green is `healthy` and nothing else."""

from collections.abc import Iterable

from evalcard.health.project import ProjectHealth, SuiteHealth
from evalcard.health.state import Health
from evalcard.history.records import RunSummary
from evalcard.model.run import State
from evalcard.publish.components.blocks import Pill

PILLS: dict[State, Pill] = {
    "regressed": Pill("fail", "Regressed"),
    "failing": Pill("fail", "Failing"),
    "incomplete": Pill("error", "Incomplete"),
    "stale": Pill("flaky", "Stale"),
    "watch": Pill("flaky", "Watch"),
    "healthy": Pill("pass", "Healthy"),
    "retired": Pill("skip", "Retired"),
}
NO_GATE = Pill("info", "No gate")


def track_pill(health: Health, run: RunSummary | None = None) -> Pill:
    """The pill of a track's state, now or as of `run`. A run with no gated scenario is not shown green."""
    state = health.state_at(run) if run else health.state
    run = run or health.track.latest
    return (
        NO_GATE if state == "healthy" and run.scored and not health.suite.gate_applies(run) else PILLS[state]
    )


def suite_pill(found: SuiteHealth) -> Pill:
    return track_pill(found.deciding[0]) if found.deciding else PILLS[found.state]


def gated_states(suites: Iterable[SuiteHealth]) -> list[State]:
    """The states of the suites that are not retired and have a gate."""
    return [each.state for each in suites if each.state != "retired" and suite_pill(each) != NO_GATE]


def project_pill(project: ProjectHealth) -> Pill:
    return (
        NO_GATE if project.state == "healthy" and not gated_states(project.suites) else PILLS[project.state]
    )


def run_pill(found: SuiteHealth, run: RunSummary) -> Pill:
    health = found.of(run)
    return track_pill(health, run) if health else Pill("skip", "Void" if run.void_reason else "Probe")
