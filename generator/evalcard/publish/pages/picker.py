"""Any two runs, chosen in the browser. The data is in scripts, since a page on file:// may fetch nothing."""

import json
import shlex
from collections.abc import Iterator
from functools import partial
from typing import Any

from evalcard.history.compare import newest_scored
from evalcard.history.records import RunSummary
from evalcard.history.selection import selector
from evalcard.publish.components.answers import best_and_worst, question
from evalcard.publish.components.blocks import Link, Page
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.site.addresses import picker_page, run_in_picker
from evalcard.publish.site.output import File, Later
from evalcard.support import formatting as show
from evalcard.support.slugs import slug

_LONGEST_ANSWER = 2000
_MOST_MEASURES = 12


def is_needed(context: SuiteContext) -> bool:
    return len(context.suite.runs) > 1


def data_files(context: SuiteContext) -> Iterator[Later]:
    def of_run(run: RunSummary) -> list[File]:
        return [_run_file(context, run)]

    if is_needed(context):
        yield from (partial(of_run, run) for run in context.suite.runs)
        yield lambda: [_index_file(context)]


def page(context: SuiteContext) -> Page:
    return Page(
        kind="picker",
        path=picker_page(context.suite.name),
        title="Two runs",
        heading="Compare any two runs",
        eyebrow=[Link("History", context.track_file(context.front, "history.html"))],
    )


def _index_file(context: SuiteContext) -> tuple[str, str]:
    """Each candidate's runs, and the two that the page opens on."""
    suite, newest = context.suite, newest_scored(context.suite)
    last = (context.front and context.front.track.last_answered) or suite.runs[-1]
    other = suite.previous(last) or next((run for run in reversed(suite.runs) if run is not last), last)
    candidates = [
        {
            "name": name,
            "slug": slug(name),
            "latest": slug(newest.get(name, runs[-1]).run),
            "runs": [[slug(run.run), _label(context, run)] for run in reversed(runs)],
        }
        for name, runs in suite.by_candidate.items()
    ]
    index = {
        "suite": shlex.quote(suite.name),
        "candidates": candidates,
        "opening": [run_in_picker(other), run_in_picker(last)],
        "hasText": suite.settings.publish == "text",
    }
    return context.file("runs/index.js"), _script("listRuns", index)


def _run_file(context: SuiteContext, run: RunSummary) -> tuple[str, str]:
    """Each list has an entry for each scenario, and is left out if all would be empty."""
    suite = context.suite
    results = suite.results[run.run_id]
    columns: dict[str, list[Any]] = {
        "names": list(results),
        "results": [f"{each.status} {each.trials_passed} {each.trials_scored}" for each in results.values()],
        "slugs": [None if slug(name) == name else slug(name) for name in results],
        "versions": [each.version for each in results.values()],
        "notes": list(map(context.note, results.values())),
    }
    if suite.settings.publish == "text":
        columns["answers"] = [_answers(context, run, name) for name in results]
    measures = []
    for name in sorted(suite.signals.means(run), key=lambda name: (name != "score", name))[:_MOST_MEASURES]:
        values = suite.signals.values(run, name)
        measures.append(
            [name, [float(f"{values[each]:.6g}") if each in values else None for each in results]]
        )
    data = {
        "key": run_in_picker(run),
        "selector": shlex.quote(selector(run)),
        "settings": [["model", run.model], ["commit", run.commit]],
        "params": list(run.params.items()),
        "measures": measures,
    }
    columns["figures"] = list(run.own_metrics.items())
    data |= {name: column for name, column in columns.items() if any(column)}
    return context.file(f"runs/{run_in_picker(run)}.js"), _script("addRun", data)


def _label(context: SuiteContext, run: RunSummary) -> str:
    remarks = [f"{run.passed:,}/{run.scored:,}"] if run.scored else []
    remarks += ["void" if run.void_reason else "probe"] * (not run.evidence)
    remarks += ["no result"] if run.is_outage else ["partial"] * (run.status == "partial")
    return " · ".join([context.run_links[run.run_id].text, *remarks])


def _answers(context: SuiteContext, run: RunSummary, scenario: str) -> list[Any] | None:
    """The question, then the best trial and the worst if that is another. Only recent runs have them."""
    trials = context.suite.recent_trials.get((run.run_id, scenario), ())
    if not any(trial.output for trial in trials):
        return None
    shown = {trial.trial: trial for trial in best_and_worst(trials, trials, None, 1)}
    return [
        show.shorten(question(trials) or "", _LONGEST_ANSWER),
        *([show.shorten(each.output or "", _LONGEST_ANSWER), *(each.notes or ())] for each in shown.values()),
    ]


def _script(function: str, data: object) -> str:
    # As ASCII, it reads the same whichever encoding the host declares.
    return f"{function}({json.dumps(data, separators=(',', ':'))})\n"
