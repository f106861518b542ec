"""A scenario's page, from top to bottom."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from evalcard.health.state import Health
from evalcard.history.records import ScenarioResult
from evalcard.publish.components.blocks import Link, Page, joined
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.definitions import Definitions
from evalcard.publish.pages.scenario.condition import notices, pill, sentence
from evalcard.publish.pages.scenario.pairs import before_and_after, other_candidates, others_incidents
from evalcard.publish.pages.scenario.runs import figures, in_brief, lone_trial, recent, versions
from evalcard.publish.site.addresses import scenarios_with
from evalcard.support import formatting as show


def page(context: SuiteContext, name: str, path: str, definitions: Definitions) -> Page:
    suite = context.suite
    health, results = _whose(context, name)
    context = context.of(health)
    latest = results[-1]
    lone = lone_trial(context, results)
    listing = context.track_file(health, "scenarios.html")
    labels = (
        Link(show.shorten(label.replace("=", ": ", 1), 60), context.track_file(health, scenarios_with(label)))
        for label in context.details.labels.get(name, ())
    )
    return Page(
        kind="scenario",
        path=path,
        title=show.shorten(name, 80),
        heading=name,
        eyebrow=joined([Link("Scenarios", listing), suite.by_id[latest.run_id].candidate, *labels], " · "),
        summary=[
            pill(health, latest),
            f" {sentence(latest)} on ",
            context.run_links[latest.run_id],
            f". {in_brief(lone)}".rstrip() if lone else ".",
        ],
        notices=[*notices(context, health, results), *definitions.notices(latest)],
        figures=figures(context, results) if len(results) > 1 else (),
        sections=[
            *before_and_after(context, health, name, is_standing=True),
            *(() if lone else recent(context, health, results)),
            *before_and_after(context, health, name, is_standing=False),
            *other_candidates(context, latest),
            *others_incidents(context, health, name),
            *definitions.sections(name),
            *versions(context, results),
        ],
    )


def _whose(context: SuiteContext, name: str) -> tuple[Health | None, Sequence[ScenarioResult]]:
    """Choose the track to show, with its results: the shown one if it ran the scenario, or else whichever did last."""
    everyone, tracks = context.suite.by_scenario[name], context.health.tracks
    latest_first = (tracks.get(context.suite.by_id[result.run_id].candidate) for result in reversed(everyone))
    for health in filter(None, chain([context.shown], latest_first)):
        if results := context.once(_by_scenario, health).get(name):
            return health, results
    return None, everyone


def _by_scenario(health: Health) -> dict[str, list[ScenarioResult]]:
    found = defaultdict(list)
    for run_id in sorted(health.news):
        for name, result in health.suite.results[run_id].items():
            found[name].append(result)
    return found
