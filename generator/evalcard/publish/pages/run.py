"""One run."""

from bisect import bisect_left
from collections.abc import Iterator

from evalcard.history.reasons import shared_reasons
from evalcard.history.records import RunSummary
from evalcard.history.suite import RECENT_RUNS
from evalcard.publish.components import differences, reasons, runs, wording
from evalcard.publish.components.blocks import Cell, Link, Notice, Page, Section, Text, and_more, joined
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.findings import incident_text
from evalcard.publish.components.measures import leading_measures, own_table
from evalcard.publish.components.scenarios import scenario_table, that_fit, trial_table, worst_first
from evalcard.publish.components.states import run_pill
from evalcard.publish.site.addresses import run_page
from evalcard.support import formatting as show

_MOST_ROWS = 200
_MOST_LINKS = 1000


def page(context: SuiteContext, run: RunSummary) -> Page:
    when = f"{show.day_and_time(run.run_at)} UTC"
    details = filter(None, (when, run.candidate, runs.trials_each(context, run)))
    health = context.health.of(run)
    history = context.track_file(context.health.tracks.get(run.candidate), "history.html")
    figures = runs.figures(context, run)
    return Page(
        kind="run",
        path=run_page(run),
        title=f"Run of {when}",
        heading=runs.headline(run, "passed"),
        eyebrow=joined([Link("History", history), *details, *_neighbours(context, run)], " · "),
        summary=[
            run_pill(context.health, run),
            ""
            if context.health.news(run).verdict == "unknown"
            else f" {wording.what_happened(health, run)}.",
            *runs.gate_summary(context, run),
        ],
        notices=list(_notices(context, run)),
        figures=figures,
        sections=[
            *(() if run.own_metrics.keys() <= {each.label for each in figures} else own_table(context, run)),
            *_differences(context, run),
            *reasons.sections(context, shared_reasons(context.suite, run)),
            *_scenarios(context, run),
            runs.provenance(context, run),
        ],
    )


def _neighbours(context: SuiteContext, run: RunSummary) -> list[Link]:
    own = context.suite.by_candidate[run.candidate]
    place = bisect_left(own, run.run_id, key=lambda each: each.run_id)
    steps = (("← Previous", place - 1), ("Next →", place + 1))
    return [Link(text, context.run_links[own[n].run_id].href) for text, n in steps if 0 <= n < len(own)]


def _notices(context: SuiteContext, run: RunSummary) -> Iterator[Notice]:
    health, news = context.health.of(run), context.health.news(run)
    for incident in health.incidents if health else ():
        if health and run in (incident.first_bad, incident.announced_by):
            yield Notice(incident_text(context, health, incident), "fail")
    for word, names in (("Broke", news.regressed), ("Improved", news.improved)):
        if names:
            text = [f"{word}: ", *context.names(names, _MOST_ROWS), "."]
            yield Notice(text, "fail" if word == "Broke" else "info")


def _differences(context: SuiteContext, run: RunSummary) -> Iterator[Section]:
    if before := context.suite.previous(run):
        yield from differences.sections(context, before, run)
    elif run.newly_failing or run.newly_passing:
        # All that history.jsonl keeps of a run whose detail is gone.
        lists = (("Stopped passing", run.newly_failing), ("Started passing", run.newly_passing))
        facts = [(words, context.names(names, _MOST_ROWS)) for words, names in lists if names]
        yield Section(title="What differs", anchor="differences", facts=facts)


def _scenarios(context: SuiteContext, run: RunSummary) -> Iterator[Section]:
    """Yield the run's scenarios and trials. Those that passed are listed by name alone."""
    if run.grain == "metrics":
        return
    results = worst_first(context.suite.results[run.run_id].values())
    if not results:
        reason = (
            "Only this run's totals are on record."
            if run.grain == "totals"
            else "This run holds no scenario."
        )
        yield Section(title="Scenarios", lead=[reason])
        return
    passing = [context.scenario_links[result.scenario] for result in results if result.status == "pass"]
    if tabled := results[: len(results) - len(passing)]:
        measure = None
        if name := next(iter(leading_measures(context, run, None)), None):
            measure = name, (values := context.suite.signals.values(run, name))
            if not run.scored:
                sign = context.config.direction(run.suite, name) or 1
                tabled.sort(key=lambda each: (each.scenario in values, sign * values.get(each.scenario, 0)))
        yield Section(
            title=f"{show.plural(len(tabled), 'scenario')} that did not pass"
            if run.scored
            else "Scenarios, worst first",
            anchor="scenarios",
            table=scenario_table(context, tabled[:_MOST_ROWS], measure=measure),
            footer=_rest(context, run, len(tabled) - _MOST_ROWS),
        )
    if passing:
        yield Section(
            title=f"{show.plural(len(passing), 'scenario')} that passed",
            links=passing[:_MOST_LINKS],
            footer=_rest(context, run, len(passing) - _MOST_LINKS),
            is_folded=bool(tabled),
        )
    if run.grain == "trials" and run in context.suite.by_candidate[run.candidate][-RECENT_RUNS:]:
        every = [
            trial
            for result in results
            for trial in context.details.recent_trials.get((run.run_id, result.scenario), ())
        ]
        shown = list(that_fit((Cell(*context.scenario_links[trial.scenario]), trial) for trial in every))
        is_cut = len(shown) < len(every)
        yield Section(
            title=f"The first {len(shown):,} of {len(every):,} trials" if is_cut else "Every trial",
            anchor="trials",
            lead=["Each scenario's page has its own."] if is_cut else (),
            table=trial_table(context, "Scenario", shown),
            is_folded=True,
        )


def _rest(context: SuiteContext, run: RunSummary, count: int) -> Text:
    address = context.track_file(context.health.tracks.get(run.candidate), "scenarios.html")
    return ["These", *and_more(count, address), "."] if count > 0 else ()
