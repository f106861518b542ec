"""Can the judge be trusted, and the candidate's confidence?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.calibration import Calibration
from evalcard.history.records import ScenarioResult
from evalcard.publish.charts.model import Dot, DotChart, Key, TimeChart
from evalcard.publish.components import timeline, wording
from evalcard.publish.components.blocks import (
    Cell,
    Figure,
    Notice,
    Page,
    Section,
    first_of,
    hint,
    tabulate,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.scenarios import scenario_table
from evalcard.publish.pages import judge
from evalcard.support import formatting as show

_MOST_SCENARIOS = 100
_NOTHING = (
    "Give each trial a `confidence` from 0 to 1 to see whether the candidate knows when it is wrong. "
    "To check the judge against people, start with `evalcard review --sample 60`."
)
_APPROXIMATE = "Approximate: tallies give only each scenario's median confidence."
_HEADINGS = {
    "overconfident": "Overconfident: it is right less often than it claims",
    "underconfident": "Underconfident: it is right more often than it claims",
    "none": "No overall bias detected in its confidence",
    "unsure": "Too few scenarios to tell: it states {stated} confidence and passes {passed}",
    "unknown": "No verdict: it states only 0% or 100% confidence",
}


def page(context: SuiteContext, health: Health | None) -> Page:
    blank = Page(
        kind="calibration",
        path=context.track_file(health, "calibration.html"),
        title="Calibration",
        heading="No confidence is recorded",
        summary=hint(_NOTHING),
        is_listed=False,
    )
    if health is None:
        return blank
    judged, stated = judge.page(context, health, blank), _confidence(context, health, blank.path)
    if not (judged and stated):
        return judged or stated or blank
    facts = [(each.label, [f"{each.value} ({each.note})"]) for each in stated.figures]
    opening = Section(
        title="The candidate's own confidence",
        lead=[f"{stated.heading}. ", *stated.summary],
        facts=facts,
        items=[each.text for each in stated.notices],
    )
    return replace(judged, sections=[*judged.sections, opening, *stated.sections])


def _confidence(context: SuiteContext, health: Health, path: str) -> Page | None:
    if (found := context.details.calibrations[health.track.candidate]) is None:
        return None
    run, (stated, passed) = found.runs[-1], _rates(found)
    results = context.suite.results[run.run_id].values()
    wrong = [result for result in results if result.is_confidently_wrong]
    under = [result for result in results if result.is_underconfident]
    notices = [Notice([_APPROXIMATE])] * found.is_approximate
    if partial := sum(each.status == "partial" for each in found.runs):
        whose = f"{partial} of these {len(found.runs)} runs" if len(found.runs) > 1 else "This run"
        lacking = f"{whose} {'is' if partial == 1 else 'are'} partial, so the figures lack some trials."
        notices.append(Notice([lacking], "flaky"))
    if run is not health.track.latest:
        notices.append(
            Notice(["The latest run states no confidence, so this page ends with an earlier one."], "flaky")
        )
    return Page(
        kind="calibration",
        path=path,
        title="Calibration",
        heading=_HEADINGS[found.scores.bias].format(stated=stated, passed=passed),
        eyebrow=[
            f"{show.plural(len(found.runs), 'run')} up to ",
            context.run_links[run.run_id],
            f" · {run.candidate}",
        ],
        summary=[
            f"Judged on {show.plural(found.scenarios, 'scenario')}. Opposite errors can cancel, so see the names below. ",
            context.method_link(),
            ".",
        ],
        notices=notices,
        figures=[
            Figure("Brier score", f"{found.scores.brier:.3f}", "0 is perfect · a coin flip scores 0.25"),
            Figure("Stated confidence", stated, f"the mean of {show.plural(found.scenarios, 'scenario')}"),
            Figure("Trials passed", passed, "each scenario weighs the same"),
            Figure("Confidently wrong", f"{len(wrong):,}", "in the last run"),
        ],
        sections=[
            _confidence_chart(found),
            *_trend(context, health),
            *_named(
                context, "Confidently wrong", "Not passing, at a median confidence of 0.70 or more.", wrong
            ),
            *_named(context, "Underconfident", "Passing, at a median confidence under 0.50.", under),
            _accepted(found),
        ],
    )


def _rates(found: Calibration) -> tuple[str, str]:
    """Stated and passed, with enough digits that a bias never lies between equal figures."""
    stated, passed = found.scores.mean_confidence, found.passed
    if show.percent(stated) == show.percent(passed) and found.scores.bias.endswith("confident"):
        return f"{stated:.2%}", f"{passed:.2%}"
    return show.percent(stated), show.percent(passed)


def _confidence_chart(found: Calibration) -> Section:
    dots = [
        Dot(
            confidence,
            rate,
            f"Stated {show.percent(confidence)}: {show.percent(rate)} of {trials:,} passed ({wording.interval(bounds)})",
            trials,
        )
        for confidence, trials, rate, bounds in found.bands
    ]
    # The curve is flat between steps, so the ends of each stretch are enough.
    stretches = (list(stretch) for _, stretch in groupby(found.scores.curve, key=lambda point: point[1]))
    curve = list(dict.fromkeys(point for stretch in stretches for point in (stretch[0], stretch[-1])))
    legend = [
        Key("●", "accent", "trials of like confidence; larger is more"),
        Key("━", "second", "reliability curve"),
        Key("- - -", "muted", "perfect"),
    ]
    everything = found.accepted[0]
    lead = f"{show.plural(everything.trials, 'trial')} in {show.plural(len(found.runs), 'run')}. "
    lead += "Each dot is how often trials of that confidence passed. Under the dashes is overconfident."
    stated, passed = _rates(found)
    return Section(
        title=f"States {stated} confidence, passes {passed} of trials",
        lead=[lead, " Approximate, from medians." if found.is_approximate else ""],
        chart=DotChart(
            x_title="stated confidence",
            x_unit="percent",
            y_title="trials passed",
            dots=dots,
            curve=curve,
            has_diagonal=True,
            keys=legend,
        ),
        is_half=True,
    )


def _trend(context: SuiteContext, health: Health) -> Iterator[Section]:
    runs = health.track.runs
    scores = context.details.briers
    if len(known := [run for run in runs if run.run_id in scores]) < 2:
        return
    whole = [run for run in known if run.status != "partial"] or known
    first, last = whole[0], whole[-1]
    then = f", from {scores[first.run_id]:.2f} on {day(first)}" if first is not last else ""
    line = timeline.line(
        "Brier", runs, lambda run: scores.get(run.run_id), lambda run: f"{scores.get(run.run_id, 0):.3f}"
    )
    yield Section(
        title=f"Brier score {scores[last.run_id]:.2f} on {day(last)}{then}",
        lead=["The squared gap between confidence and outcome. Lower is better."],
        chart=TimeChart(unit="number", lines=[line], events=timeline.events(context, health, runs)),
        is_half=True,
    )


def _accepted(found: Calibration) -> Section:
    total = found.accepted[0].trials
    rows = [
        [
            Cell(f"{cut_off:.2f} or more" if cut_off else "any", sort=cut_off),
            Cell(show.percent(trials / total), note=f"{trials:,} of {total:,}"),
            Cell(show.percent(rate)),
            Cell(wording.interval(bounds)),
        ]
        for cut_off, trials, rate, bounds in found.accepted
    ]
    lead = (
        "What you would get by handing the less confident answers to a person. Here every trial counts once."
    )
    table = tabulate(["Confidence", "Kept", "Right", "95% interval"], rows)
    return Section(title="If only confident answers were accepted", lead=[lead], table=table)


def _named(
    context: SuiteContext, title: str, meaning: str, results: Sequence[ScenarioResult]
) -> Iterator[Section]:
    surest_first = sorted(results, key=lambda result: (-(result.confidence or 0), result.scenario))
    if shown := surest_first[:_MOST_SCENARIOS]:
        table = scenario_table(context, shown)
        yield Section(title=title, lead=[meaning], table=table, footer=first_of(len(shown), len(results)))
