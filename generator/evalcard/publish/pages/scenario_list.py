"""A track's scenarios, worst first, and what the filters need to find any of them."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from evalcard.health.findings import broken_scenarios
from evalcard.health.state import Health
from evalcard.history.measures import scenario_values
from evalcard.history.records import RunSummary, ScenarioResult
from evalcard.publish.components.blocks import Link, Page, Script, Section, Text, hint
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.measures import leading_measures
from evalcard.publish.components.scenarios import scenario_table, worst_first
from evalcard.support import formatting as show

_FILE = "scenarios.html"
_WORST, _MOST_ROWS, _NAMES_A_PAGE = 6, 300, 1000
_STRIP_RUNS = 14
_NAMELESS = "No run names its scenarios. Give runs `trials` or `tallies` to see each one."


class Ranking(NamedTuple):
    run: RunSummary
    results: list[ScenarioResult]
    measure: tuple[str, dict[str, float]] | None


def worst_scenarios(context: SuiteContext, health: Health) -> Iterator[Section]:
    """Yield the overview's table. If all pass, it appears only with a score to show or on a first run."""
    if not (ranking := _ranking(context, health)):
        return
    troubled = [
        result
        for result in ranking.results
        if result.status != "pass" or ((trend := health.trends.get(result.scenario)) and trend.finding)
    ]
    missing = list(context.roster(health.track).missing)[: _WORST // 3]
    if not (troubled or missing or ranking.measure) and len(health.track.runs) > 1:
        return
    shown = (troubled or ranking.results)[: _WORST - len(missing)]
    everything = Link("All scenarios", context.track_file(health, _FILE))
    yield _section(context, health, ranking, shown, missing, [everything], is_brief=True)


def page(context: SuiteContext, health: Health | None) -> Page:
    ranking = _ranking(context, health) if health else None
    path, sections, data = context.track_file(health, _FILE), [], None
    elsewhere = dict.fromkeys(context.suite.by_scenario, "absent")
    if health and ranking:
        roster = context.roster(health.track)
        elsewhere |= dict.fromkeys(roster.retired, "retired") | dict.fromkeys(roster.missing, "missing")
        for result in ranking.results:
            del elsewhere[result.scenario]
        missing = list(roster.missing)[: max(_MOST_ROWS // 3, _MOST_ROWS - len(ranking.results))]
        shown = ranking.results[: _MOST_ROWS - len(missing)]
        sections.append(_section(context, health, ranking, shown, missing, (), is_brief=False))
        data = Script(path.removesuffix("html") + "js", _findable(context, health, ranking, elsewhere))
    for status, title in (("retired", "Retired"), ("absent", "Run only by other candidates")):
        if links := [context.scenario_links[name] for name, own in elsewhere.items() if own == status]:
            cut = [f"The first {_MOST_ROWS} of {len(links):,}."] * (len(links) > _MOST_ROWS)
            sections.append(Section(title=title, lead=cut, links=links[:_MOST_ROWS]))
    if pages := [link for link, _ in _name_ranges(context, context.detail_file)]:
        sections.append(Section(title="Every scenario, by name", anchor="names", links=pages))
    return Page(
        kind="scenarios",
        path=path,
        title="Scenarios",
        heading="All scenarios",
        eyebrow=["Run of ", context.run_links[ranking.run.run_id], f" · {ranking.run.candidate}"]
        if ranking
        else (),
        summary=() if sections else hint(_NAMELESS),
        sections=sections,
        data=data,
        is_listed=bool(sections),
    )


def name_pages(context: SuiteContext, address: Callable[[str], str]) -> Iterator[Callable[[], Page]]:
    """Yield pages that list every scenario by name, for a suite with more than one page holds."""

    def of_names(link: Link, names: Sequence[str]) -> Page:
        return Page(
            kind="scenarios",
            path=link.href,
            title="Scenarios",
            heading="Scenarios by name",
            eyebrow=[Link("All scenarios", context.own_file(f"{_FILE}#names"))],
            sections=[Section(title=link.text, links=[context.scenario_links[name] for name in names])],
        )

    return (partial(of_names, *each) for each in _name_ranges(context, address))


def _name_ranges(context: SuiteContext, address: Callable[[str], str]) -> Iterator[tuple[Link, list[str]]]:
    everything = list(context.suite.by_scenario)
    if len(everything) <= _MOST_ROWS:
        return
    for number, start in enumerate(range(0, len(everything), _NAMES_A_PAGE), start=1):
        names = everything[start : start + _NAMES_A_PAGE]
        title = f"{show.shorten(names[0], 40)} to {show.shorten(names[-1], 40)}"
        yield Link(title, address(f"scenarios-{number}.html")), names


# The overview and the list both need it, one after the other.
@lru_cache(maxsize=1)
def _ranking(context: SuiteContext, health: Health) -> Ranking | None:
    """Rank scenarios: confirmed breaks, newest first; then unconfirmed ones; then those with most recent misses."""
    suite = context.suite
    if not health.track.detailed:
        return None
    run = health.track.detailed[-1]
    name = next(iter(leading_measures(context, run, health)), None)
    values = scenario_values(suite, run, name) if name else {}
    sign = (name and context.config.direction(suite.name, name)) or 1
    breaks = broken_scenarios(health.standing)
    recent = [suite.results[each.run_id] for each in health.track.detailed[-_STRIP_RUNS:]]

    def rank(result: ScenarioResult) -> tuple[float, ...]:
        scenario, is_fine = result.scenario, result.status in ("pass", "measured")
        if found := breaks.get(scenario):
            return not found.confirmed_by, -found.first_bad.run_id
        record = [] if is_fine else [each[scenario] for each in recent if scenario in each]
        scored = sum(each.trials_scored for each in record)
        share = sum(each.trials_passed for each in record) / scored if scored else 1
        return 2, is_fine, share, sign * values.get(scenario, 0)

    results = sorted(worst_first(suite.results[run.run_id].values()), key=rank)
    return Ranking(run, results, (name, values) if name else None)


def _section(
    context: SuiteContext,
    health: Health,
    ranking: Ranking,
    shown: Sequence[ScenarioResult],
    missing: Sequence[str],
    footer: Text,
    *,
    is_brief: bool,
) -> Section:
    run, results, measure = ranking
    earlier: Text = [
        "The latest run names no scenarios, so these are from ",
        context.run_links[run.run_id],
        ".",
    ]
    worst = f"The {len(shown)} worst" if len(shown) > 1 else "The worst"
    return Section(
        title=f"{worst} of {len(results):,} scenarios"
        if len(shown) < len(results)
        else "Scenarios, worst first",
        anchor="scenarios",
        lead=() if run is health.track.latest else earlier,
        table=scenario_table(
            context,
            shown,
            strip_runs=health.track.detailed[-(10 if is_brief else _STRIP_RUNS) :],
            missing=missing,
            trends_of=health,
            measure=measure,
            with_confidence=not is_brief,
        ),
        footer=footer,
    )


def _findable(context: SuiteContext, health: Health, ranking: Ranking, elsewhere: dict[str, str]) -> str:
    """Every scenario of the suite, whether or not the page has a row for it, as script.js reads them."""
    labels = context.details.labels
    trends = health.trends if len(health.track.detailed) > 1 else {}
    statuses = [(result.scenario, result.status, context.note(result)) for result in ranking.results]
    folder = context.detail_file("scenarios/")
    rows = [
        [
            name,
            "" if (href := context.scenario_links[name].href) == f"{folder}{name}.html" else href,
            status,
            trends[name].word if name in trends and status not in ("retired", "absent") else "",
            labels.get(name) or [],
            note or "",
        ]
        for name, status, note in (*statuses, *((name, own, None) for name, own in elsewhere.items()))
    ]
    data = {"folder": folder, "rows": rows}
    return f"var scenarioList={json.dumps(data, separators=(',', ':'))}\n"
