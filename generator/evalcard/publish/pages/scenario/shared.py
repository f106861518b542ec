"""What all of a suite's scenario pages draw on, worked out once."""

from functools import cache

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
