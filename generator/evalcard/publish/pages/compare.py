"""Each candidate against the baseline."""

from collections.abc import Callable, Iterator, Sequence

from evalcard.history.compare import Comparison, against_baseline, baseline_run, difference
from evalcard.history.records import RunSummary
from evalcard.publish.charts.model import Dot, DotChart, Key, Unit
from evalcard.publish.components import answers, wording
from evalcard.publish.components import runs as run_parts
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Link,
    Page,
    Pill,
    Section,
    Table,
    Tone,
    and_more,
    first_of,
    hint,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.differences import from_to, tally
from evalcard.publish.pages import picker
from evalcard.publish.site.addresses import picker_page
from evalcard.stats.paired import frontier
from evalcard.support import formatting as show

_TITLE = "Compare"
_MOST_SCENARIOS = 25
_MOST_MEASURES = 3
_MOST_GAPS = 200
_MOST_ANSWERS = 4
_MOST_UNFOLDED = 3
_TONES: dict[str, Tone] = {
    "Better": "pass",
    "Worse": "fail",
    "Mixed": "flaky",
    "Ahead": "info",
    "Behind": "info",
}


def page(context: SuiteContext) -> Page:
    path, baseline = context.file("compare.html"), baseline_run(context.suite)
    comparisons = against_baseline(context.suite, baseline) if baseline else []
    if baseline is None or not comparisons:
        summary = hint("Run the suite with a second `candidate` to compare the two, scenario by scenario.")
        if baseline is None and context.settings.baseline:
            summary = [f"The configured baseline, {context.settings.baseline}, has no scored run."]
        if picker.is_needed(context):
            summary = [*summary, " ", Link("Compare any two runs", picker_page(context.suite.name)), "."]
        return Page(
            kind="compare",
            path=path,
            title=_TITLE,
            heading="Nothing to compare yet",
            summary=summary,
            is_listed=False,
        )
    comparisons.sort(key=lambda each: -each.test.difference if each.test else 2)
    runs = [baseline, *(each.run for each in comparisons)]
    shared = "metrics" if baseline.grain == "metrics" else "scenarios"
    return Page(
        kind="compare",
        path=path,
        title=_TITLE,
        heading=_heading(baseline, comparisons),
        eyebrow=[f"Baseline {baseline.candidate}, run of ", context.run_links[baseline.run_id]],
        summary=[
            f"Each candidate's latest run, on the {shared} that it shares with the baseline. ",
            context.method_link(),
            ". ",
            Link("Compare any two runs", picker_page(context.suite.name)),
            ".",
        ],
        sections=[
            _candidates(context, baseline, comparisons),
            *_measures(comparisons),
            *_gaps(comparisons),
            *_trade_off(runs, "cost", "cost per trial", "usd", _cost_per_trial, show.money),
            *_trade_off(
                runs,
                "latency",
                "time within which 95% of trials end",
                "seconds",
                lambda run: run.p95_ms and run.p95_ms / 1000,
                lambda s: show.duration(s * 1000),
            ),
            *(
                section
                for each in comparisons
                for section in _differing(context, each, is_brief=len(comparisons) > _MOST_UNFOLDED)
            ),
        ],
    )


def _heading(baseline: RunSummary, comparisons: Sequence[Comparison]) -> str:
    if better := [each.run.candidate for each in comparisons if each.winner is each.run]:
        return f"{show.listed(better, 3)} {'beats' if len(better) == 1 else 'beat'} the baseline"
    if worse := [each.run.candidate for each in comparisons if each.winner is baseline]:
        return f"{baseline.candidate}, the baseline, beats {show.listed(worse, 3)}"
    if ahead := [each.run.candidate for each in comparisons if wording.outcome(each) == wording.LEADS[1]]:
        return f"{show.listed(ahead, 3)} {'is' if len(ahead) == 1 else 'are'} ahead of the baseline"
    return "No candidate is shown to beat the baseline"


def _is_whole(run: RunSummary) -> bool:
    """Trials that error are quick and cheap, and a rate over the few that are left means little."""
    return run.status != "partial" and not run.has_widespread_errors


def _cost_per_trial(run: RunSummary) -> float | None:
    trials = run.trials_costed if run.cost_is_partial else run.trials
    return run.cost_usd / trials if run.cost_usd is not None and trials else None


def _candidates(context: SuiteContext, baseline: RunSummary, comparisons: Sequence[Comparison]) -> Section:
    def row(run: RunSummary, found: Comparison | None) -> list[Cell]:
        remarks = [show.day(run.run_at), *["partial run"] * (run.status == "partial")]
        remarks += [f"{run.attempts_errored:,} of {run.attempts:,} errored"] * bool(run.attempts_errored)
        caveat = None if _is_whole(run) else "not comparable"
        cost = _cost_per_trial(run)
        result = [Cell(pill=Pill("info", "Baseline")), Cell(), Cell(), Cell()]
        if found:
            word = wording.outcome(found)
            result[0] = Cell(pill=Pill(_TONES.get(word, "skip"), word))
            remarks += [f"{found.redefined:,} left out: other version"] * bool(found.redefined)
        if found and (test := found.test):
            bounds = f"{wording.points(test.interval.low)} to {wording.points(test.interval.high)}"
            result[1:] = [
                Cell(f"{wording.points(test.difference)} pts", note=bounds, sort=round(test.difference, 4)),
                Cell(
                    f"{test.wins:,} / {test.losses:,}",
                    note=f"of {len(found.pairs):,}",
                    sort=test.wins - test.losses,
                ),
                _p_cell(test.p),
            ]
        return [
            Cell(run.candidate, context.run_links[run.run_id].href, note=" · ".join(remarks)),
            *result,
            Cell(f"{run.passed:,}/{run.scored:,}", note=wording.interval(run.interval), sort=run.pass_rate)
            if run.scored
            else Cell(),
            Cell(run_parts.qualified_cost(run, cost), note=None if cost is None else caveat),
            Cell(show.duration(run.p95_ms), note=None if run.p95_ms is None else caveat, sort=run.p95_ms),
        ]

    numbers = ("Difference", "Wins / losses", "p", "Passed", "Cost per trial", "p95")
    columns = [
        Column("Candidate", "name"),
        Column("Result", "status"),
        *(Column(title, "number") for title in numbers),
    ]
    rows = [row(baseline, None), *(row(each.run, each) for each in comparisons)]
    key = (
        "The difference is in the share of trials passed. Small figures are 95% intervals; "
        "p is how often luck would differ as much, adjusted for the number of candidates."
    )
    table = Table(columns, rows, stacks=True).without_empty_columns()
    return Section(title="Candidates", table=table, footer=[key] * any(each.test for each in comparisons))


def _p_cell(p: float) -> Cell:
    return Cell(f"{p:.2f}" if p >= 0.01 else "<0.01")


def _measures(comparisons: Sequence[Comparison]) -> Iterator[Section]:
    words = {1: Pill("pass", "Better"), -1: Pill("fail", "Worse"), 0: Pill("skip", "No clear difference")}
    rows = [
        [
            Cell(show.shorten(each.shift.name, 60), note=found.run.candidate),
            Cell(pill=words[each.gain] if each.shift.direction else Pill("skip", "Direction not set")),
            Cell(show.number(each.shift.before)),
            Cell(show.number(each.shift.after)),
            _p_cell(each.p) if each.shift.direction else Cell(),
        ]
        for found in comparisons
        for each in found.measures[: 2 * _MOST_MEASURES]
    ]
    if rows:
        numbers = (Column(title, "number") for title in ("Baseline", "Candidate", "p"))
        table = Table([Column("Mean of", "name"), Column("Result", "status"), *numbers], rows, stacks=True)
        yield Section(title="Scores and metrics", anchor="measures", table=table.without_empty_columns())


def _gaps(comparisons: Sequence[Comparison]) -> Iterator[Section]:
    rows = [
        [
            Cell(show.shorten(name, 60), note=found.run.candidate if len(comparisons) > 1 else None),
            Cell() if lead is None else Cell(pill=Pill("info" if lead else "skip", wording.LEADS[lead])),
            *(Cell(show.number(value), sort=value) for value in (before, after)),
        ]
        for found in comparisons
        for name, before, after, lead in sorted(found.gaps, key=lambda gap: gap.lead is None)
    ]
    if rows:
        whose = show.shorten(comparisons[0].run.candidate, 30) if len(comparisons) == 1 else "Candidate"
        numbers = (Column(title, "number") for title in ("Baseline", whose))
        columns = [Column("Metric", "name"), Column("Result", "status"), *numbers]
        yield Section(
            title="Metrics of the whole run",
            anchor="metrics",
            lead=["Each run gives one figure, so a lead is not tested and may be luck."],
            table=Table(columns, rows[:_MOST_GAPS]).without_empty_columns(),
            footer=first_of(_MOST_GAPS, len(rows)),
        )


def _trade_off(
    runs: Sequence[RunSummary],
    name: str,
    axis: str,
    unit: Unit,
    measure: Callable[[RunSummary], float | None],
    write: Callable[[float], str],
) -> Iterator[Section]:
    known = [(run, value) for run in runs if run.scored and (value := measure(run)) is not None]
    left_out = [run.candidate for run, _ in known if not _is_whole(run)]
    if len(known := [(run, value) for run, value in known if _is_whole(run)]) < 2:
        return
    points = [(value, run.pass_rate or 0.0) for run, value in known]
    is_best = frontier(points)
    dots = [
        Dot(
            *point,
            f"{run.candidate}: {show.percent(run.pass_rate)} at {write(value)}",
            label=run.candidate,
            colour="second" if best else "fifth",
        )
        for (run, value), point, best in zip(known, points, is_best, strict=True)
    ]
    leaders = [run.candidate for (run, _), best in zip(known, is_best, strict=True) if best]
    chart = DotChart(
        x_title=axis,
        x_unit=unit,
        y_title="scenarios passed",
        # In a crowd, the first dots are the ones that get their names.
        dots=sorted(dots, key=lambda dot: dot.colour != "second"),
        curve=sorted(point for point, best in zip(points, is_best, strict=True) if best),
        keys=[
            Key("●", "second", "on the frontier"),
            *[Key("●", "fifth", "beaten on both")] * (not all(is_best)),
        ],
    )
    lead = "Rates are of each whole run, and small gaps may be noise."
    if left_out:
        lead += f" Left out for errors or a partial run: {show.listed(left_out, 30)}."
    yield Section(
        title=f"Best for their {name}: {show.listed(leaders, 3)}", lead=[lead], chart=chart, is_half=True
    )


def _differing(context: SuiteContext, found: Comparison, *, is_brief: bool) -> Iterator[Section]:
    """Those whose passes differ, then those that moved most in a measure, unless its moves look like noise."""
    shifts = [each.shift for each in sorted(found.measures, key=lambda each: not each.gain)][:_MOST_MEASURES]
    by_passes = [after.scenario for _, after in sorted(found.differing, key=lambda p: -abs(difference(p)))]
    moved = (name for each in found.measures if each.gain or not found.test for name in each.shift.moves)
    if not (names := list(dict.fromkeys([*by_passes, *moved]))):
        return
    runs = found.baseline.run_id, found.run.run_id
    old, new = (context.suite.results[run] for run in runs)
    rows = [
        [
            Cell(name, context.scenario_links[name].href),
            Cell(f"{tally(old[name])} → {tally(new[name])}" if found.test else ""),
            *(Cell(from_to(*each.values[name]) if name in each.values else "") for each in shifts),
        ]
        for name in names[:_MOST_SCENARIOS]
    ]
    titles = ["Trials passed", *(show.shorten(each.name, 30) for each in shifts)]
    columns = [Column("Scenario", "name"), *(Column(title, "number") for title in titles)]
    everything = picker_page(context.suite.name, found.baseline, found.run)
    rest = and_more(len(names) - _MOST_SCENARIOS, everything)
    measure = shifts[0].name if shifts else None
    pairs = (
        answers.of_candidates(context, runs, name, measure, [context.scenario_links[name]])
        for name in names[: 0 if is_brief else _MOST_ANSWERS]
    )
    yield Section(
        title=f"{found.run.candidate} differs on {show.plural(len(names), 'scenario')}",
        lead=["From the baseline's result to its own; the largest differences first."],
        table=Table(columns, rows, stacks=bool(shifts)).without_empty_columns(),
        footer=["These", *rest, "."] if rest else [Link("These two runs side by side", everything)],
        is_folded=is_brief,
    )
    if together := list(filter(None, pairs)):
        yield Section(
            title=f"{found.run.candidate}'s answers beside the baseline's",
            answers=together,
            footer=[Link("Every answer that differs", everything)],
        )
