"""The transcripts that a site publishes. They stay out of the warehouse, which has no use for them."""

from evalcard.history.records import Trials
from evalcard.history.suite import Suite
from evalcard.ingest.collect import Collection, run_key
from evalcard.model.conversation import Conversation

MOST_PER_SUITE = 500

TrialKey = tuple[int, str, int]
"""A run's id, a scenario and a trial's number."""


def conversations(suite: Suite, recent: Trials, collection: Collection) -> dict[TrialKey, Conversation]:
    """Collect the transcripts of the trials that pages list: newest runs first, and misses first in each."""
    if suite.settings.publish != "text":
        return {}
    spooled = {run_key(run.header): run for run in collection.runs if "transcript" in run.rows.fields}
    found: dict[TrialKey, Conversation] = {}
    for run_id in sorted({run_id for run_id, _ in recent}, reverse=True):
        run = suite.by_id[run_id]
        own = spooled.get((run.suite, run.candidate, run.run))
        for trial in sorted((own and own.whole().trials) or (), key=lambda each: each["outcome"] == "pass"):
            key = run_id, trial["scenario"]
            if (conversation := trial.get("transcript")) and key in recent:
                found[(*key, trial.get("trial") or 0)] = conversation
            if len(found) == MOST_PER_SUITE:
                return found
    return found
