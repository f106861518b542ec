"""What all of a suite's scenario pages draw on, worked out once."""

from functools import cache, partial

from evalcard.history.records import ScenarioResult
from evalcard.history.suite import Suite
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.definitions import Definitions
from evalcard.publish.components.findings import incident_text
from evalcard.publish.components.measures import leading_measures

_MOST_MEASURES = 2


class Shared:
    def __init__(self, context: SuiteContext) -> None:
        self.incidents, self.definitions = context.details.incidents, Definitions(context)
        self.labels = context.details.labels
        self.story = cache(lambda health, incident: incident_text(context.of(health), health, incident))
        self.measures = cache(
            lambda run: leading_measures(context, run, context.health.of(run))[:_MOST_MEASURES]
        )
        self.newest = cache(partial(_newest, context.suite))


def _newest(suite: Suite, scenario: str) -> dict[str, ScenarioResult]:
    """Each candidate's last result, leaving out probes and void runs."""
    return {
        run.candidate: each
        for each in suite.by_scenario[scenario]
        if (run := suite.by_id[each.run_id]).evidence
    }
