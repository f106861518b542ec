"""Where the money went: by month, candidate, scenario and path."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from math import fsum

from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.records import RunSummary
from evalcard.history.spending import MonthSpend, Move, moves, recent_runs
from evalcard.publish.components import cells
from evalcard.publish.components.blocks import Cell, Section, Table, first_of, tabulate
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show

_MOST_SCENARIOS, _MOST_PATHS = 20, 50
_PURPOSES = {"run": "Answers", "judge": "Judge", "rerun": "Reruns"}
# Unless some trial costs this many times the mean, a table of shares says nothing.
_UNEVEN = 1.5
_TOKENS = {"input": "tokens in", "output": "tokens out"}


def what_moved(before: RunSummary, after: RunSummary) -> str:
    """Say which of tokens, price and the number of trials differ between two runs; empty if none is known to."""
    found = list(map(_move, moves(before, after)))
    return f"What moved: {'; '.join(found)}." if found else ""


def _move(move: Move) -> str:
    what, before, after = move
    if what == "price":
        return "the price of a token"
    if what == "trials":
        return f"the number of trials, {before:,.0f} → {after:,.0f}"
    if what == "cost":
        return f"the cost of a trial, {show.money(before)} → {show.money(after)}, with no tokens on record to say why"
    if what == "cached":
        return f"the share of tokens read from a cache, {show.percent(before)} → {show.percent(after)}"
    return f"{_TOKENS[what]} per trial, {show.tokens(before)} → {show.tokens(after)}"


def by_month(context: SuiteContext, health: Health) -> Iterator[Section]:
    spent = context.details.spend_by_month
    candidates = {run.candidate for run in health.track.runs}
    own = [each for each in spent if each.candidate in candidates]
    if all(each.usd is None for each in own):
        return
    months = {month: [each for each in own if each.month == month] for month, *_ in own}
    purposes = [each for each in _PURPOSES if any(row.purpose == each and row.usd is not None for row in own)]
    parts = purposes if len(purposes) > 1 else []
    rows = [
        [
            Cell(show.month(month), sort=month.year * 12 + month.month),
            Cell(f"{sum(each.runs for each in group if each.purpose == 'run'):,}"),
            _total(group),
            *(_total([each for each in group if each.purpose == purpose]) for purpose in parts),
        ]
        for month, group in months.items()
    ]
    whose = f"Every run of {show.listed(sorted(candidates), 3)}, with any reruns that checked one."
    yield Section(
        title=f"By month: {_total(own).text} in all",
        anchor="months",
        lead=[f"{whose} {_judge_share(own)}"],
        table=tabulate(["Month", "Runs", "Cost", *(_PURPOSES[each] for each in parts)], rows),
        is_half=True,
    )


def _judge_share(spent: Sequence[MonthSpend]) -> str:
    if judged := [each for each in spent if each.purpose == "judge"]:
        return f"Grading took {_total(judged).text} of it, where that is recorded."
    return "What a judge cost is not recorded, and is left out."


def by_candidate(context: SuiteContext) -> Iterator[Section]:
    spent = context.details.spend_by_month
    groups: dict[str, list[MonthSpend]] = {}
    for each in spent:
        groups.setdefault(each.candidate, []).append(each)
    if len(groups) < 2 or all(each.usd is None for each in spent):
        return
    tracks = context.health.tracks
    links = {name: context.track_file(health, "cost.html") for name, health in tracks.items()}
    rows = [(Cell(name, links.get(name)), group) for name, group in groups.items()]
    yield Section(
        title=f"By candidate: {_total(spent).text} in all",
        anchor="candidates",
        lead=["The most expensive first."],
        table=_totals("Candidate", rows, spent[0].month),
        is_half=True,
    )


def of_project(contexts: Sequence[SuiteContext]) -> Iterator[Section]:
    """Yield the spend of each suite, over all its candidates."""
    spent = [each for context in contexts for each in context.details.spend_by_month]
    if all(each.usd is None for each in spent):
        return
    latest = max(each.month for each in spent)
    rows = [
        (Cell(context.suite.title, context.file("cost.html")), context.details.spend_by_month)
        for context in contexts
        if any(each.usd is not None for each in context.details.spend_by_month)
    ]
    this_month = _total([each for each in spent if each.month == latest]).text
    yield Section(
        title=f"Spend: {_total(spent).text} in all"
        + f", {this_month} in {show.month(latest)}" * (this_month != show.UNKNOWN),
        anchor="spend",
        lead=[f"Every run and rerun of every candidate. {_judge_share(spent)}"],
        table=_totals("Suite", rows, latest),
    )


def _totals(title: str, groups: Iterable[tuple[Cell, Sequence[MonthSpend]]], month: datetime) -> Table:
    """Tabulate each group's spend in one month and in all, the most expensive first."""
    rows = [
        [name, _total([each for each in own if each.month == month]), _total(own)] for name, own in groups
    ]
    rows.sort(key=lambda row: -(row[2].sort or 0))
    return tabulate([title, show.month(month), "All time"], rows)


def _total(group: Sequence[MonthSpend]) -> Cell:
    if not (known := [each.usd for each in group if each.usd is not None]):
        return Cell(show.UNKNOWN)
    prefix = (
        "≥ " if any(each.is_partial for each in group) else "≈ " * any(each.is_estimate for each in group)
    )
    return Cell(prefix + show.money(fsum(known)), sort=fsum(known))


def by_scenario(context: SuiteContext, health: Health) -> Iterator[Section]:
    """Yield each scenario's recent spend. It uses totals, since a median would hide a runaway trial."""
    recent, spent = recent_runs(health.track), context.details.spend_by_scenario[health.track.candidate]
    if not (whole := fsum(each.usd for each in spent)):
        return
    mean_trial = whole / sum(each.trials for each in spent)
    if len(spent) > 1 and all(each.max_usd < _UNEVEN * mean_trial for each in spent):
        lead = f"Every trial costs less than 1.5 times the mean of {show.money(mean_trial)}."
        yield Section(title="By scenario: the spend is even", anchor="scenarios", lead=[lead])
        return
    rows = [
        [
            Cell(*context.scenario_links[each.scenario]),
            Cell(show.percent(each.usd / whole)),
            *(
                Cell(show.money(usd, is_estimate=each.is_estimate))
                for usd in (each.usd, each.usd / each.trials, each.max_usd)
            ),
        ]
        for each in spent[:_MOST_SCENARIOS]
    ]
    columns = ["Scenario", "Share", "Total", "Mean trial", "Costliest trial"]
    share = show.percent(spent[0].usd / whole)
    yield Section(
        title=f"By scenario: {show.shorten(spent[0].scenario, 40)} took {share} of the spend",
        anchor="scenarios",
        lead=[f"Of {show.money(whole)} over {show.plural(len(recent), 'run')} since {day(recent[0])}."],
        table=tabulate(columns, rows, stacks=True),
        footer=first_of(len(rows), len(spent)),
    )


def typical_trials(context: SuiteContext, run: RunSummary) -> Iterator[Section]:
    """Yield each scenario's median cost and latency, for a run of tallies, which has no totals."""
    results = [r for r in context.suite.results[run.run_id].values() if r.cost_usd or r.latency_ms]
    results.sort(key=lambda result: (-(result.cost_usd or 0), -(result.latency_ms or 0), result.scenario))
    rows = [
        [
            Cell(*context.scenario_links[result.scenario]),
            cells.cost(result),
            cells.duration(result.latency_ms),
        ]
        for result in results[:_MOST_SCENARIOS]
    ]
    if rows:
        yield Section(
            title=f"By scenario, {'most expensive' if results[0].cost_usd else 'slowest'} first",
            anchor="scenarios",
            lead=["Medians over each scenario's trials."],
            table=tabulate(["Scenario", "Cost per trial", "Latency"], rows),
            footer=first_of(len(rows), len(results)),
        )


def by_path(context: SuiteContext, health: Health, run: RunSummary) -> Iterator[Section]:
    paths = context.details.cost_by_path[health.track.candidate]
    if not any(path.input_tokens or path.cost_usd or path.latency_ms for path in paths):
        return
    rows = [
        [
            Cell(path.path),
            cells.count(path.scenarios),
            cells.count(path.trials),
            cells.tokens(path.input_tokens),
            cells.tokens(path.output_tokens),
            Cell(show.money(path.cost_usd, is_estimate=run.prices is not None)),
            cells.duration(path.latency_ms),
        ]
        for path in paths[:_MOST_PATHS]
    ]
    columns = ["Path", "Scenarios", "Trials", "Tokens in", "Tokens out", "Cost per trial", "Latency"]
    is_priced = run.prices and any(path.cost_usd is not None for path in paths)
    yield Section(
        title="By path",
        lead=[
            "Median tokens of a trial, at the prices above."
            if is_priced
            else "Medians over each path's trials."
        ],
        table=tabulate(columns, rows, stacks=True),
        footer=first_of(len(rows), len(paths)),
    )
