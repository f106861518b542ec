"""Scores, metrics and labels over time."""

from collections.abc import Iterable, Iterator, Sequence

from evalcard.health.findings import Finding
from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.measures import Mean, Measure, by_label, informative, metrics
from evalcard.history.records import RunSummary
from evalcard.history.suite import Suite
from evalcard.publish.charts.model import LINE_COLOURS, Line, TimeChart
from evalcard.publish.components import timeline, wording
from evalcard.publish.components.blocks import Cell, Column, Columns, Section, first_of, hint, tabulate
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.site.addresses import scenarios_with
from evalcard.support import formatting as show

_MOST_METRICS = 24
_MOST_ROWS = 200
_MOST_LABELS = 4
_MOST_SLICES = 6


def in_order(suite: Suite, measures: Iterable[Measure], health: Health | None) -> list[Measure]:
    """Sort measures: any that has fallen, then the score, then those of known direction."""

    def rank(measure: Measure) -> tuple[object, ...]:
        is_directed = suite.config.direction(suite.name, measure.name)
        return not _has_fallen(measure, health), measure.name != "score", not is_directed, measure

    return sorted(measures, key=rank)


def _has_fallen(measure: Measure, health: Health | None) -> bool:
    return health is not None and any(each.is_about(measure) for each in health.standing)


def leading(suite: Suite, run: RunSummary, health: Health | None) -> list[Measure]:
    """The run's measures that say how good it was, the most important first."""
    every = in_order(suite, informative(suite, run), health)
    chosen = [
        each for each in every if _has_fallen(each, health) or suite.config.direction(suite.name, each.name)
    ]
    # With no passes and no direction, any measure is better than none.
    return [each for each in every if each in chosen or each.is_own or not (chosen or run.scored)]


def leading_measures(context: SuiteContext, run: RunSummary, health: Health | None) -> list[str]:
    """The names of the `leading` measures that are recorded by scenario."""
    return [each.name for each in leading(context.suite, run, health) if not each.is_own]


def stated(measure: Measure, mean: Mean) -> str:
    return (
        f"{show.shorten(measure.name, 40)} {'is' if measure.is_own else 'averages'} {show.number(mean.mean)}"
    )


def sections(context: SuiteContext, health: Health) -> Iterator[Section]:
    runs = health.track.runs
    measured = metrics(context.suite, runs)
    ordered = in_order(context.suite, measured, health)
    for each in ordered[:_MOST_METRICS]:
        yield metric_chart(context, health, each, runs, measured[each])
    measure = _sliced_measure(context, health)
    labels = by_label(context.suite, runs, measure)
    for label, values in list(labels.items())[:_MOST_LABELS]:
        yield _label_chart(label, values, runs, measure)
    if rest := [*(each.name for each in ordered[_MOST_METRICS:]), *list(labels)[_MOST_LABELS:]]:
        yield Section(
            title="Not charted", lead=[f"{show.listed(rest, 30)}. ", *hint("`evalcard query` has them all.")]
        )


def metric_chart(
    context: SuiteContext,
    health: Health,
    measure: Measure,
    runs: Sequence[RunSummary],
    means: dict[int, Mean],
) -> Section:
    known = [run for run in runs if run.run_id in means]
    good = health.last_good_before(each for each in health.standing if each.is_about(measure))
    first = good if good and good.run_id in means else known[0]
    last = means[known[-1].run_id]
    then = f", from {show.number(means[first.run_id].mean)} on {day(first)}" * (len(known) > 1)
    lead = "A figure of the whole run." if measure.is_own else "Each run's mean."
    lead += f" The last is over {show.plural(last.scenarios, 'scenario')}." * bool(last.scenarios)
    lead += f" Last recorded on {day(known[-1])}." * (known[-1] is not runs[-1])
    return Section(
        title=stated(measure, last) + then,
        lead=[lead],
        chart=TimeChart(
            unit="number",
            lines=timeline.with_average(line(measure.name, means, runs, measure.name), show.number),
            events=timeline.events(context, health, runs),
        ),
        is_half=True,
    )


def own_table(context: SuiteContext, run: RunSummary, health: Health | None = None) -> Iterator[Section]:
    """Tabulate every metric of the whole run. With `health`, it marks those that have a finding."""
    previous = context.suite.previous(run)
    before = previous.own_metrics if previous else {}

    def row(measure: Measure) -> list[Cell]:
        found = next((each for each in health.standing if each.is_about(measure)), None) if health else None
        values = (own.get(measure.name) for own in (before, run.own_metrics))
        cells = (Cell(show.number(value), sort=value) for value in values)
        return [Cell(show.shorten(measure.name, 60)), _change_cell(found), *cells]

    ordered = in_order(context.suite, (Measure(name, True) for name in run.own_metrics), health)
    columns: Columns = [
        "Metric",
        Column("Change", "status"),
        "Run before",
        "Latest" if health else "This run",
    ]
    if rows := list(map(row, ordered[:_MOST_ROWS])):
        yield Section(
            title=f"{show.plural(len(ordered), 'metric')} of the whole run",
            anchor="metrics",
            table=tabulate(columns, rows),
            footer=first_of(len(rows), len(ordered)),
        )


def _change_cell(found: Finding | None) -> Cell:
    if found is None:
        return Cell()
    if found.confirmed_by:
        return Cell(f"Worse since {day(found.first_bad)}", is_loud=True)
    return Cell(f"{'Dipped' if found.is_directed else 'Moved'} on {day(found.first_bad)}")


def slice_tables(context: SuiteContext, health: Health) -> Iterator[Section]:
    """Tabulate the last answered run by label: any slice that has fallen, then the weakest."""
    if (run := health.track.last_answered) is None:
        return
    measure = _sliced_measure(context, health)
    sign = (context.config.direction(run.suite, measure) or 1) if measure else 1
    write = show.number if measure else show.percent
    fallen = {each.label: each for each in health.standing if each.label}
    labels = by_label(context.suite, [run], measure)
    slices = [
        (f"{label}={value}", label, value, means[run.run_id])
        for label, values in labels.items()
        for value, means in values.items()
        if means[run.run_id].scenarios < run.scored + run.measured
    ]
    if len(slices) < 2 and not any(name in fallen for name, *_ in slices):
        return
    slices.sort(key=lambda each: (each[0] not in fallen, sign * each[3].mean, each[0]))
    is_one_label = len({label for _, label, _, _ in slices}) == 1

    rows = [
        [
            Cell(
                value if is_one_label else f"{label}: {value}",
                context.track_file(health, scenarios_with(name)),
            ),
            _change_cell(fallen.get(name)),
            Cell(f"{mean.scenarios:,}"),
            Cell(write(mean.mean)),
        ]
        for name, label, value, mean in slices[:_MOST_SLICES]
    ]
    subject = slices[0][1] if is_one_label else "label"
    rate = "Pass rate" if run.trials_scored == run.scored else "Trials passed"
    columns: Columns = [
        subject.capitalize(),
        Column("Change", "status"),
        "Scenarios",
        show.shorten(measure or rate, 30),
    ]
    which = f"The {len(rows)} weakest of {len(slices):,}" if len(rows) < len(slices) else "The weakest first"
    yield Section(
        title=f"By {subject}",
        anchor="slices",
        lead=[f"{which}, on {day(run)}."],
        table=tabulate(columns, rows),
        is_half=True,
    )


def line(name: str, means: dict[int, Mean], runs: Sequence[RunSummary], measure: str | None) -> Line:
    write = show.number if measure else show.percent

    def tip(run: RunSummary) -> str:
        if (found := means.get(run.run_id)) is None:
            return ""
        bounds = f" ({wording.interval(found.interval)})" if found.interval else ""
        over = f" over {show.plural(found.scenarios, 'scenario')}" * bool(found.scenarios)
        return f"{name} {write(found.mean)}{bounds}{over}"

    return timeline.line(name, runs, lambda run: means[run.run_id].mean if run.run_id in means else None, tip)


def _sliced_measure(context: SuiteContext, health: Health) -> str | None:
    """The measure to break down by label: None for passes, unless there are none or a score has fallen."""
    if (run := health.track.last_answered) is None:
        return None
    fallen = [each.measure for each in health.standing if each.is_of_a_mean and not each.is_own]
    if run.scored and (not fallen or None in fallen):
        return None
    return next(iter(leading_measures(context, run, health)), None)


def _label_chart(
    label: str, values: dict[str, dict[int, Mean]], runs: Sequence[RunSummary], measure: str | None
) -> Section:
    last = {value: means[max(means)] for value, means in values.items()}
    lowest = sorted(last, key=lambda value: (last[value].mean, value))[: len(LINE_COLOURS)]
    figure = (show.number if measure else show.percent)(last[lowest[0]].mean)
    some = f" The {len(lowest)} lowest of {len(values):,} values." if len(lowest) < len(values) else ""
    return Section(
        title=f"By {label}: “{show.shorten(lowest[0], 40)}” is {'lowest, ' * (len(values) > 1)}at {figure}",
        lead=[f"{f'The mean {measure}' if measure else 'The share of trials that pass'}.{some}"],
        chart=TimeChart(
            unit="number" if measure else "percent",
            lines=[line(show.shorten(value, 40), values[value], runs, measure) for value in lowest],
        ),
        is_half=True,
    )
