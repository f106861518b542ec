"""A track's first page, for a stakeholder: its state, incidents, main measure, slices and worst scenarios."""

from evalcard.health import wording as finding_words
from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.measures import metrics
from evalcard.publish.components import measures, notices, periods, runs, timeline, wording
from evalcard.publish.components.blocks import Link, Page, Section, Text
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.states import suite_pill, track_pill
from evalcard.publish.pages.scenario_list import worst_scenarios

_LISTED_RUNS = 30
_CHARTED_RUNS = 90


def page(context: SuiteContext, health: Health) -> Page:
    latest = health.track.latest
    link = context.run_links[latest.run_id]
    heading, summary = _answer(context, health)
    figures = runs.figures(context, latest, health)
    slices = list(measures.slice_tables(context, health))
    is_all_shown = latest.own_metrics.keys() <= {each.label for each in figures}
    return Page(
        kind="overview",
        path=context.track_file(health, "index.html"),
        title="Overview",
        heading=heading,
        eyebrow=["Latest run ", Link(f"{link.text} UTC", link.href), f" · {latest.candidate}"],
        summary=[track_pill(health), *summary],
        notices=[
            *notices.notices(context, health, heading),
            *periods.in_a_sentence(context, health),
            *notices.upkeep([context]),
        ],
        # A pass rate alone would only repeat the lines above it.
        figures=figures if len(figures) > 1 else (),
        sections=[
            *_charts(context, health)[: 2 - len(slices)],
            *slices,
            *(() if is_all_shown else measures.own_table(context, latest, health)),
            *worst_scenarios(context, health),
        ],
    )


def without_track(context: SuiteContext) -> Page:
    """Build the overview of a suite in which no run counts."""
    state, summary, _ = context.health.reading
    table = runs.runs_table(context, context.suite.runs[-_LISTED_RUNS:])
    return Page(
        kind="overview",
        path=context.file("index.html"),
        title="Overview",
        heading="Retired" if state == "retired" else "No result yet",
        summary=[suite_pill(context.health), f" {summary}."],
        notices=[*notices.other_candidates(context, None), *notices.upkeep([context])],
        sections=[Section(title="Recent runs", anchor="runs", table=table)],
    )


def _answer(context: SuiteContext, health: Health) -> tuple[str, Text]:
    """The heading, and the sentence under it."""
    (state, summary, since), latest = health.reading, health.track.latest
    result = (
        runs.headline(latest)
        if latest.rate is not None
        else runs.main_score(context, latest, health) or runs.headline(latest)
    )
    gate = runs.gate_summary(context, latest)
    if state == "regressed" and since:
        count = sum(bool(each.standing) and not health.is_acknowledged(each) for each in health.incidents)
        when = f" {count:,} incidents are open, the oldest since" if count > 1 else " Since"
        now = gate if latest.status == "fail" else [f" {result}.", *(() if latest.status == "pass" else gate)]
        return finding_words.sentences(health.blocking)[0], [f"{when} {day(since)}.", *now]
    if state in ("stale", "retired") or (health.untested and latest.status == "pass"):
        return summary, [" Its last run: ", runs.headline(latest, "passed"), "."]
    if state == "healthy":
        is_judged = health.news[latest.run_id].verdict != "unknown"
        return result, [f" {wording.what_happened(health, latest)}." * is_judged, *gate]
    if health.deciding_run is not latest:
        return summary, [
            " Later runs scored too few scenarios to show that it is over. In the latest, ",
            runs.headline(latest, "passed"),
            ".",
        ]
    if latest.status == "pass":
        return result, [f" {summary}." if not health.watched else " No regression blocks the gate.", *gate]
    answered = health.track.last_answered
    earlier: Text = []
    if answered and answered is not latest:
        scored = f", {runs.headline(answered, 'passed')}."
        earlier = [" In the last scored run, on ", context.day_link(answered), scored]
    return result, [f" Since {day(since)}." if since and since is not latest else "", *gate, *earlier]


def _charts(context: SuiteContext, health: Health) -> list[Section]:
    """Build the charts, the main measure first: a score, unless only the passes have fallen."""
    charted, answered = health.track.runs[-_CHARTED_RUNS:], health.track.last_answered
    if len(charted) < 2:
        return []
    names = measures.leading(context.suite, answered, health) if answered and answered in charted else []
    means = metrics(context.suite, charted) if names else {}
    scores = [measures.metric_chart(context, health, name, charted, means[name]) for name in names[:2]]
    passes = list(timeline.pass_rate(context, health, charted))
    is_of_passes = health.state == "failing" or (
        health.blocking and not any(each.measure for each in health.blocking)
    )
    return [*passes, *scores] if is_of_passes else [*scores[:1], *passes, *scores[1:]]
