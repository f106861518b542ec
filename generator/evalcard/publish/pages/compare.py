"""Each candidate against the baseline."""

from collections.abc import Iterator, Sequence

from evalcard.health.standings import is_whole, standings
from evalcard.health.wording import day
from evalcard.history.compare import Comparison, difference
from evalcard.history.pools import Pool
from evalcard.publish.components import answers, cells, trade_offs, wording
from evalcard.publish.components import runs as run_parts
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Link,
    Page,
    Pill,
    Section,
    Tone,
    first_of,
    hint,
    tabulate,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.differences import from_to
from evalcard.publish.pages import picker
from evalcard.support import formatting as show

_TITLE = "Compare"
_MOST_SCENARIOS = 25
_MOST_MEASURES = 3
_MOST_GAPS = 200
_MOST_ANSWERS = 4
_MOST_UNFOLDED = 3
_RESULT = Column("Result", "status")
_TONES: dict[str, Tone] = {
    "Better": "pass",
    "Worse": "fail",
    "Mixed": "flaky",
    "No result": "error",
    "Judged differently": "flaky",
    "Too many errors": "error",
    "Ahead": "info",
    "Behind": "info",
}


def page(context: SuiteContext) -> Page:
    path, found = context.own_file("compare.html"), context.once(standings, context.health)
    any_two = Link("Compare any two runs, months or quarters", context.picker())
    if found is None or not found.comparisons:
        summary = hint("Run the suite with a second `candidate` to compare the two, scenario by scenario.")
        if found is None and context.settings.baseline:
            summary = [f"The configured baseline, {context.settings.baseline}, has no scored run."]
        return Page(
            kind="compare",
            path=path,
            title=_TITLE,
            heading="Nothing to compare yet",
            summary=[*summary, " ", any_two, "."] if picker.is_needed(context) else summary,
            is_listed=False,
        )
    baseline, comparisons, pools = found
    # Of many, each candidate's page details only its own differences, and the baseline's those of all.
    shown = (
        context.shown.track.candidate
        if context.shown and context.shown is not context.health.home
        else baseline.candidate
    )
    shared = "metrics" if baseline.latest.grain == "metrics" else "scenarios"
    return Page(
        kind="compare",
        path=path,
        title=_TITLE,
        heading=_heading(baseline, comparisons),
        eyebrow=[f"Baseline {baseline.candidate}, last run on ", context.day_link(baseline.latest)],
        summary=[
            f"Each candidate against the baseline, on the {shared} that they share, over the runs since either changed. ",
            context.method_link(),
            ". ",
            any_two,
            ".",
        ],
        sections=[
            _candidates(context, baseline, comparisons),
            *_measures(comparisons),
            *_gaps(comparisons),
            *context.once(trade_offs.sections, tuple(pools)),
            *(
                section
                for each in comparisons
                if len(comparisons) <= _MOST_UNFOLDED or shown in (baseline.candidate, each.after.candidate)
                for section in _differing(context, each, is_brief=len(comparisons) > _MOST_UNFOLDED)
            ),
        ],
    )


def _heading(baseline: Pool, comparisons: Sequence[Comparison]) -> str:
    if better := [each.after.candidate for each in comparisons if each.winner is each.after]:
        return f"{show.listed(better, 3)} {'beats' if len(better) == 1 else 'beat'} the baseline"
    if worse := [each.after.candidate for each in comparisons if each.winner is each.before]:
        return f"{baseline.candidate}, the baseline, beats {show.listed(worse, 3)}"
    if ahead := [each.after.candidate for each in comparisons if wording.outcome(each) == wording.LEADS[1]]:
        return f"{show.listed(ahead, 3)} {'is' if len(ahead) == 1 else 'are'} ahead of the baseline"
    return "No candidate is shown to beat the baseline"


def _candidates(context: SuiteContext, baseline: Pool, comparisons: Sequence[Comparison]) -> Section:
    def row(pool: Pool, found: Comparison | None) -> list[Cell]:
        caveat, cost = None if is_whole(pool) else "not comparable", pool.cost_per_trial
        result = [Cell(pill=Pill("info", "Baseline")), Cell(), Cell(), Cell(), Cell()]
        if found:
            word = wording.outcome(found)
            result[0] = Cell(pill=_pill(word))
        if found and (test := found.test):
            bounds = f"{wording.points(test.interval.low)} to {wording.points(test.interval.high)}"
            theirs, own = found.rates
            result[1:] = [
                Cell(show.percent(own), note=f"baseline {show.percent(theirs)}"),
                Cell(f"{wording.points(test.difference)} pts", note=bounds, sort=round(test.difference, 4)),
                Cell(
                    f"{test.wins:,} / {test.losses:,}",
                    note=f"of {len(found.pairs):,}",
                    sort=test.wins - test.losses,
                ),
                _p_cell(test.p),
            ]
        elif pool.scored and not pool.latest.is_outage:
            result[1] = Cell(show.percent(pool.passed / pool.scored), note="of all its scenarios")
        return [
            Cell(
                pool.candidate, context.of_run(pool.latest).own_file("index.html"), note=_remarks(pool, found)
            ),
            *result,
            Cell(
                run_parts.qualified_cost(pool.latest, None if pool.latest.is_outage else cost),
                note=None if cost is None else caveat,
            ),
            cells.duration(pool.p95_ms)._replace(note=None if pool.p95_ms is None else caveat),
        ]

    numbers = ("Passed", "Difference", "Wins / losses", "p", "Cost per trial", "p95")
    rows = [row(baseline, None), *(row(each.after, each) for each in comparisons)]
    key = (
        "The difference is in the share of trials passed, with its 95% interval under it. Wins and losses count "
        "scenarios. p is how often chance and drift alone would give so large a difference, "
        "adjusted for the number of candidates."
    )
    table = tabulate(["Candidate", _RESULT, *numbers], rows, stacks=True)
    return Section(title="Candidates", table=table, footer=[key] * any(each.test for each in comparisons))


def _remarks(pool: Pool, found: Comparison | None) -> str:
    """Say which runs a row covers, and what was left out."""
    first, last = day(pool.runs[0]), day(pool.latest)
    remarks = [
        show.plural(len(pool.runs), "run") + (f" on {first}" if first == last else f", {first} to {last}")
    ]
    remarks += [f"{len(pool.left_out):,} more left out for errors"] * any(
        run.has_widespread_errors for run in pool.left_out
    )
    remarks += ["partial"] * all(run.status == "partial" for run in pool.runs)
    if errored := sum(run.attempts_errored for run in pool.runs):
        remarks.append(f"{errored:,} of {sum(run.attempts for run in pool.runs):,} errored")
    if found and found.left_out.redefined:
        remarks.append(f"{found.left_out.redefined:,} left out: other version")
    return " · ".join(remarks)


def _pill(word: str) -> Pill:
    return Pill(_TONES.get(word, "skip"), word)


def _p_cell(p: float) -> Cell:
    return Cell(f"{p:.2f}" if p >= 0.01 else "<0.01")


def _measures(comparisons: Sequence[Comparison]) -> Iterator[Section]:
    rows = [
        [
            Cell(show.shorten(each.shift.name, 60), note=found.after.candidate),
            Cell(pill=_pill(wording.of_measure(each))),
            cells.number(each.shift.before),
            cells.number(each.shift.after),
            _p_cell(each.p) if each.shift.direction else Cell(),
        ]
        for found in comparisons
        for each in found.measures[: 2 * _MOST_MEASURES]
    ]
    if rows:
        table = tabulate(["Mean of", _RESULT, "Baseline", "Candidate", "p"], rows, stacks=True)
        yield Section(title="Scores and metrics", anchor="measures", table=table)


def _gaps(comparisons: Sequence[Comparison]) -> Iterator[Section]:
    rows = [
        [
            Cell(show.shorten(name, 60), note=found.after.candidate if len(comparisons) > 1 else None),
            Cell() if lead is None else Cell(pill=Pill("info" if lead else "skip", wording.LEADS[lead])),
            *(Cell(show.number(value), sort=value) for value in (before, after)),
        ]
        for found in comparisons
        for name, before, after, lead in sorted(found.gaps, key=lambda gap: gap.lead is None)
    ]
    if rows:
        whose = show.shorten(comparisons[0].after.candidate, 30) if len(comparisons) == 1 else "Candidate"
        yield Section(
            title="Metrics of the whole run",
            anchor="metrics",
            lead=["Means over those runs. Differences are not tested for significance, and may be chance."],
            table=tabulate(["Metric", _RESULT, "Baseline", whose], rows[:_MOST_GAPS]),
            footer=first_of(_MOST_GAPS, len(rows)),
        )


def _differing(context: SuiteContext, found: Comparison, *, is_brief: bool) -> Iterator[Section]:
    """Yield the scenarios whose passes differ, then those that moved most in a measure that clearly moved."""
    shifts = [each.shift for each in sorted(found.measures, key=lambda each: not each.gain)][:_MOST_MEASURES]
    by_passes = [after.scenario for _, after in sorted(found.differing, key=lambda p: -abs(difference(p)))]
    moved = (name for each in found.measures if each.gain or not found.test for name in each.shift.moves)
    if not (names := list(dict.fromkeys([*by_passes, *moved]))):
        return
    runs, theirs = (found.before.latest.run_id, found.after.latest.run_id), context.of_run(found.after.latest)
    tallies = {
        new.scenario: f"{old.trials_passed:,}/{old.trials_scored:,} → {new.trials_passed:,}/{new.trials_scored:,}"
        for old, new in found.pairs
    }
    rows = [
        [
            Cell(*theirs.scenario_links[name]),
            Cell(tallies.get(name, "")),
            *(Cell(from_to(*each.values[name]) if name in each.values else "") for each in shifts),
        ]
        for name in names[:_MOST_SCENARIOS]
    ]
    columns = ["Scenario", "Trials passed", *(show.shorten(each.name, 30) for each in shifts)]
    everything = context.picker(found.before.latest, found.after.latest)
    measure = shifts[0].name if shifts else None
    pairs = (
        answers.of_candidates(context, runs, name, measure, [theirs.scenario_links[name]])
        for name in names[: 0 if is_brief else _MOST_ANSWERS]
    )
    yield Section(
        title=f"{found.after.candidate} differs on {show.plural(len(names), 'scenario')}",
        lead=[f"From the baseline's result to its own; the {len(rows):,} largest differences."],
        table=tabulate(columns, rows, stacks=bool(shifts)),
        footer=[Link("Their latest runs side by side", everything)],
        is_folded=is_brief,
    )
    if together := list(filter(None, pairs)):
        yield Section(
            title=f"{found.after.candidate}'s latest answers beside the baseline's",
            answers=together,
            footer=[Link("Every answer that differs", everything)],
        )
