"""A track over months: its last 30 days in a sentence, and each month's figures."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from statistics import fmean

from evalcard.health.state import Health
from evalcard.history.compare import Measured, measured
from evalcard.history.measures import of_run
from evalcard.history.periods import RECENT_DAYS, lookback, months
from evalcard.history.pools import PASSES, Pool, Quantity
from evalcard.publish.components import cells
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Columns,
    Link,
    Notice,
    Pill,
    Section,
    Text,
    tabulate,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.measures import leading
from evalcard.publish.components.wording import points
from evalcard.support import formatting as show

_WORDS = {1: "better than", -1: "worse than", 0: "not clearly different from"}
_PILLS = {1: Pill("pass", "Better"), -1: Pill("fail", "Worse")}


def in_a_sentence(context: SuiteContext, health: Health) -> Iterator[Notice]:
    recent, before, start = lookback(health.suite, health.track)
    quantity, write = _main(context, health)
    earlier = [(before, f"the {RECENT_DAYS} before")]
    earlier += [(start, f"the first {RECENT_DAYS}, from {show.month(start.runs[0].run_at)}")] if start else []
    compared = [
        (name, found)
        for pool, name in earlier
        if pool and not (pool.has_widespread_errors or recent.has_widespread_errors)
        if (found := measured(pool, recent, quantity)) and found.shift.direction
    ]
    if compared:
        subject = " of trials passed" if quantity is PASSES else f" in {show.shorten(quantity.name, 40)}"
        clauses = (
            f"{_words(each)} {name} ({write(each.shift.after)}{subject * (not place)}, against {write(each.shift.before)})"
            for place, (name, each) in enumerate(compared)
        )
        sentence = f"On the same scenarios, the last {RECENT_DAYS} days were {', and '.join(clauses)}. "
        yield Notice([sentence, Link("Month by month", context.own_file("history.html#months"))])


def _words(found: Measured) -> str:
    return "judged differently from" if found.obstacle else _WORDS[found.gain]


def by_month(context: SuiteContext, health: Health, pages: Mapping[str, str]) -> Section:
    """Tabulate a track month by month. `pages` has the address of each month's page, by its name."""
    pools = list(months(context.suite, health.track.runs))
    quantity, write = _main(context, health)
    errored = {each: len(each.runs) + len(each.left_out) - len(each.sound_runs) for each in pools}
    rows = []
    for earlier, pool in pairwise([None, *pools]):
        assert pool is not None
        name, is_sound = show.month(pool.latest.run_at), not pool.has_widespread_errors
        change = Cell()
        if earlier and is_sound and not earlier.has_widespread_errors and pool.scenarios.size:
            change = _change(measured(earlier, pool, quantity), quantity)
        rows.append(
            [
                Cell(name, pages.get(name), sort=pool.latest.run_id),
                change,
                Cell(
                    f"{len(pool.sound_runs):,}", note=f"{errored[pool]:,} left out" if errored[pool] else None
                ),
                Cell(write(_mean(pool, quantity))),
                Cell(show.money(pool.cost_per_trial if is_sound else None)),
                cells.duration(pool.p95_ms),
            ]
        )
    main = "Trials passed" if quantity is PASSES else show.shorten(quantity.name, 30)
    columns: Columns = ["Month", Column("Change", "status"), "Runs", main, "Cost per trial", "p95"]
    lead = "The change is from the month before, on the scenarios that both hold." * (len(pools) > 1)
    lead += " Runs with widespread errors are left out." * any(errored.values())
    footer: Text = [Link("Compare any two runs, months or quarters", context.picker())]
    return Section(
        title="Month by month",
        anchor="months",
        lead=[lead] * bool(lead),
        table=tabulate(columns, rows[::-1], stacks=True),
        footer=footer if len(context.suite.runs) > 1 else (),
    )


def _main(context: SuiteContext, health: Health) -> tuple[Quantity, Callable[[float | None], str]]:
    """Passes or, in a suite that has none, the leading score; and how to write it."""
    run = health.track.last_answered
    found = leading(context.suite, run, None) if run and not run.scored else []
    return (Quantity("metric", found[0].name), show.number) if found else (PASSES, show.percent)


def _mean(pool: Pool, quantity: Quantity) -> float | None:
    """Average each run's figure, so that runs with only totals count too."""
    values: Iterable[float | None]
    if quantity is PASSES:
        values = (
            run.pass_rate if run.trial_pass_rate is None else run.trial_pass_rate for run in pool.sound_runs
        )
    else:
        means = (each for run in pool.sound_runs for each in of_run(pool.suite, run).items())
        values = (mean.mean for measure, mean in means if measure.name == quantity.name)
    known = [each for each in values if each is not None]
    return fmean(known) if known else None


def _change(found: Measured | None, quantity: Quantity) -> Cell:
    if found is None:
        return Cell("not comparable")
    if found.obstacle:
        return Cell(found.obstacle.lower())
    move = found.shift.after - found.shift.before
    size = f"{points(move)} pts" if quantity is PASSES else f"{move:+.2g}"
    return (
        Cell(f" {size}", pill=_PILLS[found.gain], sort=move)
        if found.gain
        else Cell("no clear change", sort=0)
    )
