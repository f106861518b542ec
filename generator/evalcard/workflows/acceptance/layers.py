"""A suite's results by layer, with live ones apart from deterministic ones."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from evalcard.history.records import ScenarioResult
from evalcard.history.suite import Suite
from evalcard.warehouse.database import Warehouse
from evalcard.workflows.acceptance.trial_labels import ID, KIND, LAYER, LIVE, NO_LAYER

# Cheapest first. Any other layer follows, by name.
_ORDER = {name: place for place, name in enumerate(("static", "lint", "type", "unit", "deterministic"))}


class Entry(NamedTuple):
    id: str
    layer: str
    is_live: bool
    result: ScenarioResult


def matrices(warehouse: Warehouse, suites: Sequence[Suite]) -> dict[int, list[Entry]]:
    """Load the entries of each run that has layers, in order of kind, layer and id."""
    found: dict[int, list[Entry]] = defaultdict(list)
    suite_of = {run.run_id: suite for suite in suites for run in suite.runs}
    rows = warehouse.rows("acceptance_labels", id=ID, layer=LAYER, kind=KIND)
    for run_id, scenario, given_id, layer, kind in rows:
        result = suite_of[run_id].results[run_id][scenario]
        found[run_id].append(Entry(given_id or scenario, layer or NO_LAYER, LIVE in (layer, kind), result))
    for entries in found.values():
        entries.sort(
            key=lambda e: (e.is_live, _ORDER.get(e.layer, len(_ORDER)), e.layer, e.id, e.result.scenario)
        )
    return dict(found)
