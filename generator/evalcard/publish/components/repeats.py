"""Show what repeated trials give: how soon a break is confirmed, and pass^k."""

from collections.abc import Iterator
from statistics import median_low

from evalcard.history.measures import reliability
from evalcard.history.records import RunSummary
from evalcard.history.track import Track
from evalcard.publish.components import wording
from evalcard.publish.components.blocks import Cell, Section, Text, tabulate
from evalcard.publish.components.context import SuiteContext
from evalcard.stats.falls.limits import BASELINE, SETTLED_AFTER
from evalcard.stats.falls.singles import nights_to_confirm
from evalcard.stats.rates import clustered_interval, wilson
from evalcard.support import formatting as show


def sensitivity(context: SuiteContext, track: Track, run: RunSummary) -> Iterator[Section]:
    if not (
        counts := [r.trials_scored for r in context.suite.results[run.run_id].values() if r.trials_scored]
    ):
        return
    trials, nights = median_low(counts), len(track.comparable)
    now, settled = (nights_to_confirm(trials, len(counts), past) for past in (nights, max(nights, BASELINE)))
    items: list[Text] = [
        [f"With {show.plural(trials, 'trial')} per scenario, a single break is confirmed {_when(settled)}."]
    ]
    if now != settled:
        so_far = f"With only {show.plural(nights, 'run')} of history so far"
        items.append(
            [
                f"{so_far}, it would be confirmed {_when(now)}."
                if now
                else f"{so_far}, it could not yet be confirmed."
            ]
        )
    if settled != 1:
        enough = next(
            k for k in range(trials, trials + 20) if nights_to_confirm(k, len(counts), BASELINE) == 1
        )
        items.append(
            [
                f"{enough} trials per scenario would confirm it on the first run. "
                "So would rerunning the scenarios that failed."
            ]
        )
    waiting = (
        f" Before {SETTLED_AFTER} runs, only a very large fall is confirmed."
        if nights < SETTLED_AFTER
        else ""
    )
    items.append([f"A small drop across many scenarios is judged on the suite as a whole.{waiting}"])
    title = "What this suite can detect"
    yield Section(
        title=title, anchor="sensitivity", items=items, footer=[context.method_link()], is_half=True
    )


def _when(runs: int | None) -> str:
    return "on the first run" if runs == 1 else f"only after {runs or 'many'} runs"


def consistency(context: SuiteContext, run: RunSummary) -> Iterator[Section]:
    if len(rows := reliability(context.suite, run)) < 2:
        return
    counts = [
        (r.trials_passed, r.trials_scored)
        for r in context.suite.results[run.run_id].values()
        if r.trials_scored
    ]

    def cell(k: int, share: float) -> Cell:
        # Beyond one trial, each scenario counts as a single observation, which errs on the wide side.
        bounds = clustered_interval(counts) if k == 1 else wilson(min(1, max(0, share)), len(counts))
        return Cell(f"{show.percent(share)} ({wording.interval(bounds)})", sort=round(share, 4))

    shown = rows if len(rows) <= 5 else [*rows[:3], rows[(len(rows) + 2) // 2], rows[-1]]
    once, always = (show.percent(row.pass_all) for row in (rows[0], rows[-1]))
    yield Section(
        title=f"{once} pass one trial; {always} pass {rows[-1].k} in a row",
        anchor="reliability",
        lead=[f"Over {show.plural(len(counts), 'scenario')}. Brackets hold 95% intervals."],
        table=tabulate(
            ["Trials", "All (pass^k)", "Any (pass@k)"],
            ([Cell(str(k)), cell(k, every), cell(k, some)] for k, every, some in shown),
        ),
        is_half=True,
    )
