"""Any two runs or periods, chosen in the browser. The data is in scripts, since a page on file:// may fetch nothing."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, product
from typing import Any, get_args

from evalcard.history.compare import newest_scored
from evalcard.history.differences import Difference, in_result
from evalcard.history.periods import months, quarters
from evalcard.history.pools import PASSES, Pool, Quantity
from evalcard.history.records import RunSummary, ScenarioResult, ScenarioStatus
from evalcard.history.selection import selector
from evalcard.history.suite import Suite
from evalcard.publish.components.answers import best_and_worst, question
from evalcard.publish.components.blocks import Link, Page
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.site.addresses import in_picker
from evalcard.publish.site.output import File, Later
from evalcard.support import formatting as show
from evalcard.support.slugs import slug

_LONGEST_ANSWER = 2000
_MOST_MEASURES = 12


def is_needed(context: SuiteContext) -> bool:
    return len(context.suite.runs) > 1


def data_files(context: SuiteContext) -> Iterator[Later]:
    if is_needed(context):
        suite, periods = context.suite, _periods(context.suite)
        pools = chain((Pool(suite, [run]) for run in suite.runs), *periods.values())
        yield from (partial(_pool_file, context, pool) for pool in pools)
        yield partial(_index_file, context, periods)


def page(context: SuiteContext, path: str) -> Page:
    """Build the comparison page, which opens on the shown candidate's last two runs."""
    suite = context.suite
    last = (context.shown and context.shown.track.last_answered) or suite.runs[-1]
    other = suite.previous(last) or next((run for run in reversed(suite.runs) if run is not last), last)
    opening = [in_picker(run.candidate, run.run) for run in (other, last)]
    return Page(
        kind="picker",
        path=path,
        title="Two runs",
        heading="Compare any two runs, months or quarters",
        eyebrow=[Link("History", context.own_file("history.html"))],
        settings={"suite": context.file(""), "a": opening[0], "b": opening[1]},
    )


def _periods(suite: Suite) -> dict[str, list[Pool]]:
    """Each candidate's months of several runs and quarters of several months, newest first."""
    found = {}
    for name, own in suite.by_candidate.items():
        runs, ids = [run for run in own if run.evidence], {run.run for run in own}
        long = (
            each for each in quarters(suite, runs) if each.runs[0].run_at.month != each.latest.run_at.month
        )
        pools = (*months(suite, runs), *long)
        found[name] = [each for each in pools if len(each.runs) > 1 and each.period not in ids][::-1]
    return found


def _index_file(context: SuiteContext, periods: Mapping[str, Sequence[Pool]]) -> list[File]:
    suite, newest = context.suite, newest_scored(context.suite)
    candidates = [
        {
            "name": name,
            "slug": slug(name),
            "latest": slug(newest.get(name, runs[-1]).run),
            "scenarios": context.of_run(runs[-1]).detail_file("scenarios/"),
            "periods": [[slug(pool.period or ""), _period_label(pool)] for pool in periods[name]],
            "runs": [[slug(run.run), _label(context, run)] for run in reversed(runs)],
        }
        for name, runs in suite.by_candidate.items()
    ]
    index = {
        "suite": shlex.quote(suite.name),
        "candidates": candidates,
        "hasText": suite.settings.publish == "text",
        "kinds": get_args(Difference),
        "kindOf": _kinds_by_result(),
    }
    return [(context.file("runs/index.js"), _script("listRuns", index))]


def _kinds_by_result() -> dict[str, Difference]:
    """Tabulate the rule that names a difference, so that the browser needs no copy of it."""
    cases = product(get_args(ScenarioStatus), get_args(ScenarioStatus), (-1, 0, 1))
    return {f"{old} {new} {gain}": kind for old, new, gain in cases if (kind := in_result(old, new, gain))}


def _pool_file(context: SuiteContext, pool: Pool) -> list[File]:
    """Write a pool's results as a script. Each list has an entry for each scenario, and is left out if empty."""
    suite, run = context.suite, pool.latest
    results = _summed(pool) if pool.period else suite.results[run.run_id]
    if run.is_outage:
        results = {
            name: each._replace(status="error", trials_scored=0) if each.trials_errored else each
            for name, each in results.items()
        }
    columns: dict[str, list[Any]] = {
        "names": list(results),
        "results": [f"{each.status} {each.trials_passed} {each.trials_scored}" for each in results.values()],
        "slugs": [None if slug(name) == name else slug(name) for name in results],
        "versions": [each.version for each in results.values()],
        "notes": list(map(context.note, results.values())),
    }
    if suite.settings.publish == "text" and not pool.period:
        columns["answers"] = [_answers(context, run, name) for name in results]
    measures = []
    for name in sorted(pool.measures, key=lambda name: (name != "score", name))[:_MOST_MEASURES]:
        values = pool.means(pool.sample(Quantity("metric", name)))
        measures.append(
            [name, [float(f"{values[each]:.6g}") if each in values else None for each in results]]
        )
    key = in_picker(pool.candidate, pool.key)
    spending = {
        "Cost per trial": show.money(pool.cost_per_trial),
        "Latency (p95)": show.duration(pool.p95_ms),
    }
    data = {
        "key": key,
        "selector": shlex.quote(selector(pool)),
        "settings": [["model", run.model], ["commit", None if pool.period else run.commit]],
        "params": list(run.params.items()),
        "measures": measures,
    }
    columns["figures"] = list(pool.own_metrics.items())
    columns["spending"] = [each for each in spending.items() if each[1] != show.UNKNOWN and not run.is_outage]
    data |= {name: column for name, column in columns.items() if any(column)}
    return [(context.file(f"runs/{key}.js"), _script("addRun", data))]


def _summed(pool: Pool) -> dict[str, ScenarioResult]:
    """Each scenario's last result, with the trials of the whole period."""
    last = {name: each for run in pool.runs for name, each in pool.suite.results[run.run_id].items()}
    for name, passed, scored in pool.tallies(pool.sample(PASSES).in_last_versions()[0]):
        last[name] = last[name]._replace(trials_passed=passed, trials_scored=scored)
    return last


def _period_label(pool: Pool) -> str:
    year, _, part = (pool.period or "").partition("-")
    name = f"{part} {year}" if part.startswith("Q") else show.month(pool.latest.run_at)
    return f"{name} · {len(pool.runs):,} runs"


def _label(context: SuiteContext, run: RunSummary) -> str:
    remarks = [f"{run.passed:,}/{run.scored:,}"] if run.rate is not None else []
    remarks += ["void" if run.void_reason else "probe"] * (not run.evidence)
    remarks += ["no result"] if run.is_outage else ["partial"] * (run.status == "partial")
    return " · ".join([context.run_links[run.run_id].text, *remarks])


def _answers(context: SuiteContext, run: RunSummary, scenario: str) -> list[Any] | None:
    """The question, then the best trial and the worst if that is another. Only recent runs have them."""
    trials = context.details.recent_trials.get((run.run_id, scenario), ())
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
