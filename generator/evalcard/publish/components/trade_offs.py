"""Passes against cost, and against latency, for the Compare page."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from evalcard.health.standings import is_whole, trade_offs
from evalcard.history.pools import Pool
from evalcard.publish.charts.model import Dot, DotChart, Key, Unit
from evalcard.publish.components.blocks import Section
from evalcard.support import formatting as show


def sections(pools: Sequence[Pool]) -> list[Section]:
    by_cost = _section(pools, "cost", "cost per trial", "usd", attrgetter("cost_per_trial"), show.money)
    by_latency = _section(
        pools,
        "latency",
        "time within which 95% of trials end",
        "seconds",
        lambda pool: pool.p95_ms and pool.p95_ms / 1000,
        lambda seconds: show.duration(seconds * 1000),
    )
    return [*by_cost, *by_latency]


def _section(
    pools: Sequence[Pool],
    name: str,
    axis: str,
    unit: Unit,
    price: Callable[[Pool], float | None],
    write: Callable[[float], str],
) -> Iterator[Section]:
    points, shared = trade_offs(pools, price)
    if not points:
        return
    # In a crowd, the first dots are the ones that get their names.
    points.sort(key=lambda each: (each.beaten_by is not None, -each.rate))
    dots = [
        Dot(
            value,
            rate,
            f"{pool.candidate}: {show.percent(rate)} at {write(value)}"
            + (f"; beaten by {beaten_by.candidate}" if beaten_by else ""),
            label=pool.candidate,
            colour="fifth" if beaten_by else "second",
        )
        for pool, value, rate, beaten_by in points
    ]
    leaders = [each.pool.candidate for each in points if not each.beaten_by]
    keys = [Key("●", "second", "not beaten"), Key("●", "fifth", "beaten on both")]
    chart = DotChart(
        x_title=axis,
        x_unit=unit,
        y_title="trials passed",
        dots=dots,
        keys=keys * (len(leaders) < len(points)),
    )
    lead = (
        f"On the {show.plural(shared, 'scenario')} that all took, since each last changed. "
        f"One is beaten if another is clearly better at no more {name}."
    )
    if left_out := [pool.candidate for pool in pools if not is_whole(pool)]:
        lead += f" Left out for errors or partial runs: {show.listed(left_out, 30)}."
    title = f"Best for their {name}: {show.listed(leaders, 3)}"
    if len(leaders) == len(points):
        title = f"None is beaten on both passes and {name}"
    yield Section(title=title, lead=[lead], chart=chart, is_half=True)
