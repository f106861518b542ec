"""A scenario's pill and notices, from its track's health."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from evalcard.health.incidents import Incident
from evalcard.health.state import Health
from evalcard.health.wording import certainty, changes_at, what_changed
from evalcard.history.records import ScenarioResult
from evalcard.publish.components.blocks import Notice, Pill, Text
from evalcard.publish.components.context import SCENARIO_PILLS, SuiteContext
from evalcard.publish.components.findings import incident_text, trend_words
from evalcard.support import formatting as show

_TRENDS = {
    "passing": "Passing: at least 90% of its trials do.",
    "flaky": "Flaky: it passes some of the time, and no drop is confirmed.",
    "failing": "Failing: at most 10% of its trials pass, and no earlier period of passing was detected.",
}


def sentence(result: ScenarioResult) -> str:
    if not result.trials_scored:
        return {"error": "It errored", "measured": "It was scored"}.get(result.status, "It was skipped")
    return f"{result.trials_passed} of {show.plural(result.trials_scored, 'trial')} passed"


def pill(health: Health | None, latest: ScenarioResult) -> Pill:
    """The pill of its last result, unless that is a pass while it has an open finding or has since gone missing."""
    if health and latest.status in ("pass", "measured"):
        trend = health.trends.get(latest.scenario)
        if trend and trend.finding and trend.word in ("broken", "degraded"):
            return Pill("fail", trend.word.capitalize())
        if latest.run_id != health.track.detailed[-1].run_id:
            return Pill("absent", "Not in the latest run")
        if trend and trend.finding:
            return Pill("flaky", "Watch")
    return SCENARIO_PILLS[latest.status]


def notices(
    context: SuiteContext, health: Health | None, results: Sequence[ScenarioResult]
) -> Iterator[Notice]:
    latest = results[-1]
    if health:
        yield from _condition(context, health, results)
    for other in context.health.tracks.values():
        for incident, affected in context.details.incidents.of_scenario(other, latest.scenario):
            if other is not health and other.state != "retired" and affected.finding.stands:
                yield Notice([f"With {other.track.candidate}: ", *_story(context, other, incident)], "flaky")
    if not latest.gated:
        yield Notice(["Outside the gate: it counts in the pass rate, but cannot block the gate."])
    if former := sorted(old for old, new in context.settings.aliases.items() if new == latest.scenario):
        yield Notice([f"This history includes its runs under the name {show.listed(former)}."])


def _condition(context: SuiteContext, health: Health, results: Sequence[ScenarioResult]) -> Iterator[Notice]:
    name, latest = results[-1].scenario, results[-1]
    trend, roster = health.trends.get(name), context.roster(health.track)
    finding = trend and trend.finding
    moved_in = [
        each for each, part in context.details.incidents.of_scenario(health, name) if part.finding.stands
    ]
    own = next((each for each in moved_in if finding in each.findings), None)
    misses = list(takewhile(lambda result: result.status in ("fail", "flaky"), reversed(results)))
    if finding:
        story = _story(context, health, own) if own else [certainty(finding)]
        if own and finding.first_bad is not own.first_bad:
            changed = what_changed(changes_at(context.suite, finding.start, [name]))
            story = [f"{changed} It is part of ", context.incident_link(own, "an earlier incident"), "."]
        yield Notice([f"{trend_words(health, name)}. ", *story], "fail" if own else "flaky")
    elif name in roster.retired:
        yield Notice(["Retired: recent runs no longer include this scenario."])
    elif name in roster.missing:
        yield Notice(["Missing from the latest run."], "flaky")
    elif len(unscored := list(takewhile(lambda r: r.status in ("error", "skip"), reversed(results)))) > 1:
        yield Notice([f"It has had no result in its last {len(unscored):,} runs."], "flaky")
    elif trend and len(results) > 1 and latest.trials_scored and not moved_in:
        if trend.word != "failing" and len(misses) > 1:
            yield Notice(
                [f"It did not pass in its last {len(misses):,} runs. No break is confirmed."], "flaky"
            )
        elif trend.word == "passing" and misses:
            yield Notice(["It nearly always passes. One miss does not confirm a break."], "flaky")
        else:
            yield Notice([_TRENDS[trend.word]], "pass" if trend.word == "passing" else "flaky")
    for incident in moved_in[-2:]:
        if incident is not own:
            yield Notice(["It moved in an open incident. ", *_story(context, health, incident)], "flaky")


def _story(context: SuiteContext, health: Health, incident: Incident) -> Text:
    return context.once(incident_text, context.of(health), health, incident)
