"""Load all that pages show beyond runs and health, so that drawing them needs no warehouse."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evalcard.health.affected import Incidents
from evalcard.health.project import ProjectHealth, SuiteHealth
from evalcard.history.calibration import Calibration, calibration
from evalcard.history.conversations import TrialKey, conversations
from evalcard.history.latency import MonthLatency
from evalcard.history.records import Trials, trials_by_scenario
from evalcard.history.spending import MonthSpend, PathCost, ScenarioSpend, cost_by_path, spend_by_scenario
from evalcard.history.suite import RECENT_RUNS
from evalcard.history.trust import Agreement, Disagreement, ScenarioQuality
from evalcard.ingest.collect import Collection
from evalcard.model.conversation import Conversation
from evalcard.warehouse.database import Warehouse

Rows = list[tuple[Any, ...]]


@dataclass(frozen=True, kw_only=True)
class Details:
    """What one suite's pages show beyond its runs and their health."""

    labels: Mapping[str, list[str]]
    """By scenario, each as KEY=VALUE."""
    recent_trials: Trials
    """Those of each scenario's last runs with each candidate."""
    conversations: Mapping[TrialKey, Conversation]
    incidents: Incidents
    incident_trials: Trials
    """The last good and first bad answers, where text is published."""
    briers: Mapping[int, float]
    """By run."""
    spend_by_month: Sequence[MonthSpend]
    agreements: Sequence[Agreement]
    disagreements: Sequence[Disagreement]
    qualities: Sequence[ScenarioQuality]
    calibrations: Mapping[str, Calibration | None]
    """By candidate, as are the rest."""
    slowest: Mapping[str, Sequence[MonthLatency]]
    spend_by_scenario: Mapping[str, Sequence[ScenarioSpend]]
    cost_by_path: Mapping[str, Sequence[PathCost]]


def load_details(warehouse: Warehouse, project: ProjectHealth, collection: Collection) -> dict[str, Details]:
    """Load each suite's details. Most queries cover all suites at once, which is many times quicker than one for each."""
    suite_of = {run.run_id: each.suite.name for each in project.suites for run in each.suite.runs}
    rows: dict[str, dict[str, Rows]] = defaultdict(lambda: defaultdict(list))
    for query in (
        *("scenario_labels", "recent_trials", "brier_by_run", "spend_by_month", "slowest"),
        *("agreement", "disagreements", "scenario_quality"),
    ):
        # The first column is a suite or a run's id.
        for row in warehouse.rows(query, **({"runs": RECENT_RUNS} if query == "recent_trials" else {})):
            rows[suite_of.get(row[0], row[0])][query].append(row)
    return {
        each.suite.name: _of_suite(warehouse, each, collection, rows[each.suite.name])
        for each in project.suites
    }


def _of_suite(
    warehouse: Warehouse, found: SuiteHealth, collection: Collection, rows: Mapping[str, Rows]
) -> Details:
    suite, incidents, recent = found.suite, Incidents(found), trials_by_scenario(rows["recent_trials"])
    labels = {scenario: own for _, scenario, own in rows["scenario_labels"]}
    has_paths = any(label.startswith("path=") for own in labels.values() for label in own)
    slowest: dict[str, list[MonthLatency]] = {candidate: [] for candidate in suite.by_candidate}
    for _, candidate, *row in rows["slowest"]:
        slowest[candidate].append(MonthLatency._make(row))
    tracks = suite.tracks.items()
    briers: dict[int, float] = dict(rows["brier_by_run"])
    return Details(
        labels=labels,
        recent_trials=recent,
        conversations=conversations(suite, recent, collection),
        incidents=incidents,
        incident_trials=_trials(
            warehouse, incidents.shown_answers if suite.settings.publish == "text" else ()
        ),
        briers=briers,
        spend_by_month=[MonthSpend._make(row[1:]) for row in rows["spend_by_month"]],
        agreements=list(map(Agreement._make, rows["agreement"])),
        disagreements=list(map(Disagreement._make, rows["disagreements"])),
        qualities=list(map(ScenarioQuality._make, rows["scenario_quality"])),
        calibrations={name: calibration(warehouse, track, briers) for name, track in tracks},
        slowest=slowest,
        spend_by_scenario={name: spend_by_scenario(warehouse, track) for name, track in tracks},
        cost_by_path={name: cost_by_path(warehouse, track) if has_paths else () for name, track in tracks},
    )


def _trials(warehouse: Warehouse, keys: Sequence[tuple[int, str]]) -> Trials:
    if not keys:
        return {}
    runs, scenarios = map(json.dumps, zip(*keys, strict=True))
    return trials_by_scenario(warehouse.rows("chosen_trials", runs=runs, scenarios=scenarios))
