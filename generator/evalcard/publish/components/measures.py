"""Scores, metrics and labels over time."""

from collections.abc import Iterator, Sequence

from evalcard.health.state import Health
from evalcard.history.measures import Mean, by_label, metrics
from evalcard.history.records import RunSummary
from evalcard.publish.charts.model import LINE_COLOURS, Line, TimeChart
from evalcard.publish.components import timeline, wording
from evalcard.publish.components.blocks import Cell, Column, Section, Table, hint
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.site.addresses import scenarios_with
from evalcard.support import formatting as show

_MOST_METRICS = 12
_MOST_LABELS = 4
_MOST_SLICES = 6


def leading_measures(context: SuiteContext, run: RunSummary, health: Health | None) -> list[str]:
    """The run's scores and metrics that say how good it was: any that has fallen, then the score, then the rest."""
    suite = context.suite
    fallen = {each.measure for each in health.standing} if health else set()
    names = suite.signals.telling_measures(run)
    directed = [name for name in names if name in fallen or context.config.direction(suite.name, name)]
    return sorted(
        directed or names * (not run.scored), key=lambda name: (name not in fallen, name != "score", name)
    )


def sections(context: SuiteContext, health: Health) -> Iterator[Section]:
    runs = health.track.runs
    measured = metrics(context.suite, runs)
    for name, means in list(measured.items())[:_MOST_METRICS]:
        yield metric_chart(context, health, name, runs, means)
    measure = _sliced_measure(context, health)
    labels = by_label(context.suite, runs, measure)
    for label, values in list(labels.items())[:_MOST_LABELS]:
        yield _label_chart(label, values, runs, measure)
    if rest := [*list(measured)[_MOST_METRICS:], *list(labels)[_MOST_LABELS:]]:
        yield Section(
            title="Not charted", lead=[f"{show.listed(rest, 30)}. ", *hint("`evalcard query` has them all.")]
        )


def metric_chart(
    context: SuiteContext, health: Health, name: str, runs: Sequence[RunSummary], means: dict[int, Mean]
) -> Section:
    known = [run for run in runs if run.run_id in means]
    before_falls = (each.last_good for each in health.standing if each.measure == name)
    first = next((run for run in before_falls if run and run.run_id in means), known[0])
    last = means[known[-1].run_id]
    then = f", from {show.number(means[first.run_id].mean)} on {context.day(first)}" * (len(known) > 1)
    return Section(
        title=f"{name} averages {show.number(last.mean)}{then}",
        lead=[f"Each run's mean. The last is over {show.plural(last.scenarios, 'scenario')}."],
        chart=TimeChart(
            unit="number",
            lines=[line(name, means, runs, name)],
            events=timeline.events(context, health, runs),
        ),
        is_half=True,
    )


def slice_tables(context: SuiteContext, health: Health) -> Iterator[Section]:
    """The last answered run by label: any slice that has fallen, then the weakest."""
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

    def change(name: str) -> Cell:
        if not (found := fallen.get(name)):
            return Cell()
        day = context.day(found.first_bad)
        return Cell(f"Worse since {day}", is_loud=True) if found.confirmed_by else Cell(f"Dipped on {day}")

    rows = [
        [
            Cell(
                value if is_one_label else f"{label}: {value}",
                context.track_file(health, scenarios_with(name)),
            ),
            change(name),
            Cell(f"{mean.scenarios:,}"),
            Cell(write(mean.mean)),
        ]
        for name, label, value, mean in slices[:_MOST_SLICES]
    ]
    subject = slices[0][1] if is_one_label else "label"
    rate = "Pass rate" if run.trials_scored == run.scored else "Trials passed"
    columns = [
        Column(subject.capitalize(), "name"),
        Column("Change", "status"),
        Column("Scenarios", "number"),
        Column(show.shorten(measure or rate, 30), "number"),
    ]
    which = f"The {len(rows)} weakest of {len(slices):,}" if len(rows) < len(slices) else "The weakest first"
    yield Section(
        title=f"By {subject}",
        anchor="slices",
        lead=[f"{which}, on {context.day(run)}."],
        table=Table(columns, rows).without_empty_columns(),
        is_half=True,
    )


def line(name: str, means: dict[int, Mean], runs: Sequence[RunSummary], measure: str | None) -> Line:
    write = show.number if measure else show.percent

    def tip(run: RunSummary) -> str:
        if (found := means.get(run.run_id)) is None:
            return ""
        bounds = f" ({wording.interval(found.interval)})" if found.interval else ""
        return f"{name} {write(found.mean)}{bounds} over {show.plural(found.scenarios, 'scenario')}"

    return timeline.line(name, runs, lambda run: means[run.run_id].mean if run.run_id in means else None, tip)


def _sliced_measure(context: SuiteContext, health: Health) -> str | None:
    """Passes, unless the suite has none or it is a score that has fallen."""
    if (run := health.track.last_answered) is None:
        return None
    fallen = [each.measure for each in health.standing if each.is_of_a_mean]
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
