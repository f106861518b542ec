"""Which scenarios deserve attention, and how small a fall can this suite see?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from json import dumps

from evalcard.health.sensitivity import Sensitivity, sensitivity
from evalcard.health.state import Health
from evalcard.history.trust import Quality, ScenarioQuality
from evalcard.publish.components.blocks import (
    Cell,
    Figure,
    Page,
    Section,
    first_of,
    hint,
    tabulate,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.stats.falls.limits import SETTLED_AFTER
from evalcard.support import formatting as show
from evalcard.support.matching import wildcard_matcher

_MOST_ROWS, _MOST_QUARANTINED = 25, 200
_KINDS: dict[Quality, tuple[str, str]] = {
    "never_passes": ("Never passed", "Check the expected answer: it may be wrong, or the question too hard."),
    "inverted": (
        "Only the weaker pass",
        "A candidate that is clearly better on the rest fails these. The expected answer may reward a mistake.",
    ),
    "flaky": ("Flaky", "The result keeps changing for the same candidate, which hides real falls."),
    "always_passes": (
        "Always passed",
        "These do not separate candidates. Dropping them saves their cost, but they show a break most clearly.",
    ),
}
_DOUBTFUL: tuple[Quality, ...] = ("never_passes", "inverted", "flaky")
_PLANS = {
    "as_it_is": "As it is",
    "double_scenarios": "Twice the scenarios",
    "triple_trials": "Three times the trials",
}


def page(context: SuiteContext, health: Health | None) -> Page:
    retired = context.roster(health.track).retired if health else {}
    scenarios = [each for each in context.details.qualities if each.scenario not in retired]
    by_kind: dict[Quality, list[ScenarioQuality]] = defaultdict(list)
    for each in scenarios:
        by_kind[each.verdict].append(each)
    blank = Page(
        kind="questions",
        path=context.track_file(health, "questions.html"),
        title="Questions",
        heading="Too few runs to judge the questions",
        summary=[f"A scenario is judged once one candidate has passed or failed it in {SETTLED_AFTER} runs."],
        is_listed=False,
    )
    if health is None or len(by_kind["too_new"]) == len(scenarios):
        return blank
    doubtful = [each for kind in _DOUBTFUL for each in by_kind[kind]]
    candidates = {record["candidate"] for each in scenarios for record in each.by_candidate}
    plans, total = sensitivity(health), show.plural(len(scenarios) - len(by_kind["too_new"]), "scenario")
    summary = [_smallest_fall(plans[0])] if plans else []
    if len(candidates) == 1:
        summary.append("With one candidate, a hard question cannot be distinguished from a wrong one.")
    if new := len(by_kind["too_new"]):
        summary.append(f"{show.plural(new, 'more scenario is', 'more scenarios are')} too new to judge.")
    figures = [
        Figure(title, f"{len(own):,}", _share(own), f"{blank.path}#{kind}")
        for kind, (title, _) in _KINDS.items()
        if (own := by_kind[kind])
    ]
    return replace(
        blank,
        heading=f"{len(doubtful):,} of {total} {'deserves' if len(doubtful) == 1 else 'deserve'} a look"
        if doubtful
        else f"Nothing looks wrong with {total}",
        eyebrow=[f"From the runs of {show.plural(len(candidates), 'candidate')}"],
        summary=[" ".join(summary)],
        figures=figures if len(figures) > 1 else (),
        sections=[
            *(_listing(context, kind, by_kind[kind]) for kind in _DOUBTFUL if by_kind[kind]),
            *_dropping(context, doubtful, len(scenarios)),
            *_plans(health, plans),
            *(
                _listing(context, kind, by_kind[kind])
                for kind in _KINDS
                if kind not in _DOUBTFUL and by_kind[kind]
            ),
        ],
        is_listed=True,
    )


def _points(fall: float | None) -> str:
    if fall is None:
        return "none"
    return f"{fall * 100:.{int(fall < 0.1)}f}".removesuffix(".0") + (" point" if fall == 0.01 else " points")


def _smallest_fall(now: Sensitivity) -> str:
    if now.seven_runs is None:
        return "This suite is too small or too noisy to be sure of finding a broad fall within seven runs."
    if now.first_run is None:
        return f"One run is too little to be sure of any fall. One of {_points(now.seven_runs)} is found within seven."
    return f"A fall of {_points(now.first_run)} is found on the first run, and {_points(now.seven_runs)} within seven."


def _share(scenarios: Sequence[ScenarioQuality]) -> str:
    shares = [each.cost_share for each in scenarios if each.cost_share is not None]
    return f"{show.percent(round(sum(shares), 9))} of the spend" if shares else "spend not recorded"


def _listing(context: SuiteContext, kind: Quality, scenarios: Sequence[ScenarioQuality]) -> Section:
    title, meaning = _KINDS[kind]
    rows = []
    for each in scenarios[:_MOST_ROWS]:
        records = [f"{r['candidate']} {r['passed']:,}/{r['graded']:,}" for r in each.by_candidate]
        rows.append(
            [
                Cell(
                    *context.scenario_links[each.scenario], note=show.listed(records, 8) * (len(records) > 1)
                ),
                Cell(
                    f"{each.trials_passed:,} of {each.trials_graded:,}",
                    sort=each.trials_passed / each.trials_graded,
                ),
                Cell(show.percent(each.flip_rate) * (kind == "flaky"), sort=each.flip_rate),
                Cell(show.percent(each.cost_share), sort=each.cost_share),
            ]
        )
    flips = " Flips are the share of its recent trials that came out unlike the one before." * (
        kind == "flaky"
    )
    return Section(
        title=f"{title}: {show.plural(len(scenarios), 'scenario')}",
        anchor=kind,
        lead=[meaning + flips],
        table=tabulate(["Scenario", "Passed", "Flips", "Share of spend"], rows, stacks=True),
        footer=first_of(len(rows), len(scenarios)),
    )


def _dropping(context: SuiteContext, doubtful: Sequence[ScenarioQuality], total: int) -> Iterator[Section]:
    if not doubtful:
        return
    costs = [each.cost_usd for each in doubtful if each.cost_usd is not None]
    saved = _share(doubtful) if costs else f"{len(doubtful):,} of {total:,} scenarios a run"
    lead = f"They cost {show.money(sum(costs))} over the last 28 days with a run. " * bool(costs)
    lead += "Fix them or drop them."
    snippet = None
    if names := _to_quarantine(context, doubtful):
        lead += " Until then, these lines in the suite's settings keep them running, left out of the gate. "
        lead += "They leave out any that is in `must_pass` or has an open finding."
        lines = (
            f"    {dumps(name, ensure_ascii=False)},\n" for name in (*context.settings.quarantine, *names)
        )
        snippet = f"quarantine = [\n{''.join(lines)}]"
    yield Section(
        title=f"Dropping those would save {saved}", anchor="quarantine", lead=hint(lead), snippet=snippet
    )


def _to_quarantine(context: SuiteContext, doubtful: Sequence[ScenarioQuality]) -> list[str]:
    """The names to suggest for `quarantine`. None has a finding, or a * that would match another scenario."""
    settings, tracks = context.settings, context.health.tracks.values()
    settled = list(map(wildcard_matcher, (*settings.quarantine, *settings.must_pass)))
    troubled = {name for each in tracks for name, (_, finding) in each.trends.items() if finding}
    names = (each.scenario for each in doubtful if each.scenario not in troubled)
    free = [name for name in names if not any(matches(name) for matches in settled)][:_MOST_QUARANTINED]
    return [name for name in free if list(filter(wildcard_matcher(name), context.scenario_links)) == [name]]


def _plans(health: Health, plans: Sequence[Sensitivity]) -> Iterator[Section]:
    if not plans:
        return
    rows = [
        [
            Cell(
                _PLANS[each.plan],
                note=f"{show.plural(each.scenarios, 'scenario')}, {show.plural(each.trials, 'trial')}",
            ),
            *(Cell(_points(fall), sort=fall) for fall in (each.first_run, each.seven_runs)),
        ]
        for each in plans
    ]
    floor = show.threshold(health.suite.settings.smallest_change)
    yield Section(
        title="What this suite can see",
        anchor="sensitivity",
        lead=[
            "The fall in the share of trials passed, spread over all scenarios, that turns it red 4 times in 5. ",
            f"From the noise of {health.track.candidate} over {show.plural(plans[0].runs, 'run')}. ",
            *hint(f"`smallest_change`, at {floor}, limits the gain from a larger suite."),
        ],
        table=tabulate(["Suite", "On the first run", "Within seven"], rows),
    )
