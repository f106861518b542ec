"""A scenario beside its own past, and beside other candidates."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from evalcard.health.state import Health
from evalcard.health.wording import day, sentences
from evalcard.history.records import ScenarioResult
from evalcard.history.suite import Suite
from evalcard.publish.components import answers
from evalcard.publish.components.blocks import Cell, Section, Text
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.scenarios import that_fit, trial_table
from evalcard.publish.pages.scenario.condition import sentence
from evalcard.publish.pages.scenario.runs import leading, results_table, with_measures

_MOST_TABLED_CANDIDATES = 4
_MOST_PAIRS = 3
_MOST_INCIDENTS = 10


def before_and_after(
    context: SuiteContext, health: Health | None, name: str, *, is_standing: bool
) -> Iterator[Section]:
    """Yield the answers around the scenario's last incident, if its being open matches `is_standing`."""
    if not (known := context.details.incidents.of_scenario(health, name) if health else ()):
        return
    affected = known[-1][1]
    if affected.finding.stands != is_standing:
        return
    pair = answers.before_and_after(context, affected)
    items: list[Text] = [
        [f"{day(each.first_bad)}: ", context.incident_link(each, sentences(each.findings)[0])]
        for each, part in reversed(known[-_MOST_INCIDENTS:])
        if not part.finding.stands
    ]
    if pair or items:
        yield Section(
            title=f"Before and after {day(affected.bad)}" if pair else "Earlier incidents",
            anchor="incident",
            answers=[pair] if pair else (),
            items=items,
        )


def others_incidents(context: SuiteContext, shown: Health | None, name: str) -> Iterator[Section]:
    for other in context.health.tracks.values():
        for _, affected in (
            context.details.incidents.of_scenario(other, name)[-1:] if other is not shown else ()
        ):
            if pair := answers.before_and_after(context, affected):
                title = f"{other.track.candidate}, before and after {day(affected.bad)}"
                yield Section(title=title, answers=[pair], is_folded=not affected.finding.stands)


def other_candidates(context: SuiteContext, shown: ScenarioResult) -> Iterator[Section]:
    suite, name = context.suite, shown.scenario
    newest = dict(context.once(_newest, suite, name))
    newest.pop(suite.by_id[shown.run_id].candidate, None)
    if not (results := [newest[candidate] for candidate in sorted(newest)]):
        return
    runs = [suite.by_id[result.run_id] for result in results]
    section = Section(title="Other candidates' latest results", anchor="candidates")
    if len(results) <= _MOST_TABLED_CANDIDATES or any(result.status == "measured" for result in results):
        table = results_table(context, results, by_candidate=True)
        section = replace(section, table=with_measures(context, table, name, runs))
    else:
        groups: dict[str, list[str]] = {}
        for run, result in zip(runs, results, strict=True):
            groups.setdefault(sentence(result), []).append(run.candidate)
        section = replace(section, facts=[(words, [", ".join(groups[words])]) for words in sorted(groups)])
    if context.settings.publish != "text":
        yield section
        return
    measure = next(iter(leading(context, suite.by_id[shown.run_id])), None)
    unlike_first = sorted(results, key=lambda result: result.status == shown.status)
    pairs = (
        answers.of_candidates(context, (shown.run_id, r.run_id), name, measure, ()) for r in unlike_first
    )
    yield replace(section, answers=(together := list(islice(filter(None, pairs), _MOST_PAIRS))))
    trials = [
        (Cell(run.candidate, context.run_links[run.run_id].href), trial)
        for run in runs
        for trial in context.details.recent_trials.get((run.run_id, name), ())
        if trial.output or (run.run_id, name, trial.trial) in context.details.conversations
    ]
    if len(trials) > len(together):
        table = trial_table(context, "Candidate", that_fit(trials))
        yield Section(title="Other candidates' latest trials", table=table, is_folded=True)


def _newest(suite: Suite, scenario: str) -> dict[str, ScenarioResult]:
    """Each candidate's last result, leaving out probes and void runs."""
    results = suite.by_scenario[scenario]
    return {run.candidate: each for each in results if (run := suite.by_id[each.run_id]).evidence}
