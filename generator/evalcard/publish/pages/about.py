"""What the numbers mean: the team's own words, then the rules in force and the files read."""

from collections import Counter
from collections.abc import Iterator

from evalcard.health import wording
from evalcard.history import calibration
from evalcard.history.rhythm import RETIRED_AFTER_RUNS, STALE_AFTER_RUNS
from evalcard.history.roster import RETIRED_AFTER
from evalcard.model.config import Settings
from evalcard.model.redaction import Redactor
from evalcard.model.run import Run
from evalcard.publish.components.blocks import Cell, Column, Page, Section, Text, hint, tabulate
from evalcard.publish.components.context import SuiteContext
from evalcard.stats import paired
from evalcard.stats.falls import limits
from evalcard.stats.rates import Z
from evalcard.support import formatting as show

_MOST_FILES = 500
_REDACTED = {
    True: "Secret-shaped values and personal data, such as e-mail addresses, are redacted.",
    False: "Secret-shaped values are redacted, but personal data is not.",
}
_PUBLISHED = {
    "numbers": "Numbers and names only.",
    "notes": "Numbers, names and failure notes, which can quote an answer; no inputs or outputs.",
    "text": "Numbers, names, failure notes, inputs and outputs.",
}
_STATES = (
    ("Regressed", "A confirmed fall has not ended, and nobody has accepted or acknowledged it."),
    ("Failing", "The latest run is below its gate, or the last larger one was."),
    ("Incomplete", "The latest run is an outage or is partial, or a result file could not be read."),
    (
        "Stale",
        f"It is older than its limit or, with none set, has missed {STALE_AFTER_RUNS} of its usual runs.",
    ),
    ("Watch", "There is a fall that is not confirmed, or that someone has acknowledged."),
    ("Healthy", "Nothing is known to be wrong. This is the only green state."),
    (
        "Retired",
        f"It was replaced or retired by a note, or it missed {RETIRED_AFTER_RUNS} runs, with nothing wrong, "
        "while others kept running.",
    ),
)
_METHOD = (
    (
        "A fall",
        f"The latest runs are compared with the {limits.BASELINE} before them: the whole suite, the scenarios that pass "
        f"at least {show.percent(limits.STEADY)} of the time, each label, and each score and metric. A fall is "
        f"confirmed if chance cannot explain it, it is {limits.OPENS} times as deep as the suite's usual noise, "
        f"and it is at least the smallest change. In the first {limits.SETTLED_AFTER} runs only a very large "
        "fall is confirmed.",
    ),
    (
        "A break",
        "A scenario is reported as broken when its trials in one run, its misses over several runs, "
        "or reruns rule out chance.",
    ),
    (
        "A metric of the whole run",
        "A figure such as F1 is compared with its own earlier values in the same way. It takes "
        f"{limits.SHORTEST_RECORD} of them to confirm a fall.",
    ),
    ("Watch", "A fall that may be chance, or is real but small, is watched and blocks nothing."),
    (
        "Replacements",
        "A candidate that takes over another's job is compared with it. So are new scenarios, as a group, with "
        "those that left when they came.",
    ),
    (
        "Lost evidence",
        f"It is a regression when over {show.percent(limits.MANY_LOST)} of the scenarios are dropped at once, or when "
        "some start to error, be skipped or leave the gate, beyond what is usual.",
    ),
    (
        "Cost and latency",
        f"A rise of {show.percent(limits.SPENDING_RISE)} or more in the cost of a trial, or in p95 latency, is tested "
        "like any fall. It is a regression only where a budget is set.",
    ),
    (
        "An incident",
        "Falls with one cause are one incident, which is announced once. It ends when the same scenarios are back or "
        "a note accepts it, and is withdrawn if later runs do not confirm it. Time alone never ends it.",
    ),
    (
        "Since when",
        "A fall is dated by its first bad run and a recovery by its first good one. Either may be earlier than the "
        "run that confirmed it.",
    ),
    (
        "Intervals",
        "They describe scenarios like these, so they are wider than the noise between reruns. Two that overlap do "
        "not mean that nothing changed.",
    ),
    (
        "Comparison",
        f"Two runs or periods are paired scenario by scenario, and a winner is named at p ≤ {paired.ALPHA:.2f}. Over "
        "several runs, the difference must also exceed their drift from night to night. With fewer than "
        f"{paired.FEWEST_TO_TELL} scenarios that differ, there are too few to tell.",
    ),
    (
        "Calibration",
        f"It covers the last {calibration.WINDOW} runs that state a confidence, and each scenario has equal weight. "
        f"A bias is named when it is over {Z:.2f} times what chance usually gives.",
    ),
)


def page(context: SuiteContext) -> Page:
    sections = []
    if intro := context.config.intro(context.suite.name):
        sections.append(
            Section(
                title="Written by the team", prose=Redactor(context.config.redact, personal=False).text(intro)
            )
        )
    all_must_pass = bool(context.shown and context.shown.track.latest.all_must_pass)
    rules = [(name, [text]) for name, text in _rules(context.settings, all_must_pass=all_must_pass)]
    if all(run.grain == "metrics" for run in context.suite.runs):
        rules = [rule for rule in rules if rule[0] in ("Smallest change", "Headline", "Cost", "Published")]
    sections += [
        Section(
            title="Rules in force", anchor="rules", lead=["Generated from the configuration."], facts=rules
        ),
        Section(title="States", anchor="states", facts=[(name, [text]) for name, text in _STATES]),
        Section(
            title="How a change is distinguished from noise",
            anchor="method",
            facts=[(name, [text]) for name, text in _METHOD],
        ),
        *_upkeep(context),
        *_left_out(context),
        *_unfilled(context, has_intro=bool(intro)),
        _files(context),
    ]
    return Page(
        kind="about",
        path=context.own_file("about.html"),
        title="About",
        heading=f"About {context.suite.title}",
        sections=sections,
    )


def _rules(settings: Settings, *, all_must_pass: bool) -> list[tuple[str, str]]:
    bar = settings.trial_bar
    flaky = f" It is flaky between {show.threshold(1 - bar)} and {show.threshold(bar)}, and fails otherwise."
    gate = f"A run passes when at least {show.threshold(settings.fail_under)} of its scored scenarios pass."
    gate += " A scenario can be set outside the gate, and then does not count."
    if all_must_pass:
        gate = "A run passes only when every scenario passes. One that is not run makes it partial."
    if settings.must_pass:
        gate += f" These must be present and pass: {show.listed(settings.must_pass, 50)}."
    if settings.max_age_hours:
        gate += f" A run older than {settings.max_age_hours:g} hours is stale and blocks the gate."
    budgets = [
        f"{what}: {write(limit)}. A step up is a regression."
        for what, write, limit in (
            ("A run's cost", show.money, settings.cost_budget_usd),
            ("Latency (p95)", show.duration, settings.latency_budget_ms),
        )
        if limit
    ]
    skips = "count as misses" if settings.skips == "fail" else "are never scored"
    errors = "count as misses" if settings.errors == "fail" else "are shown but stay outside every pass rate"
    periods = [
        period.name + (f" from {show.day(period.start)}" if period.start else "")
        for period in settings.candidate
    ]
    return [
        (
            "Words",
            "A candidate takes a suite of scenarios in a run, and attempts each in one or more trials.",
        ),
        (
            "Scenario",
            f"It passes when at least {show.threshold(bar)} of its scored trials pass.{flaky if bar > 0.5 else ''}",
        ),
        *(
            [("Score", f"A trial passes when {show.listed(settings.pass_when, 20)}.")]
            if settings.pass_when
            else ()
        ),
        ("Gate", gate),
        (
            "Smallest change",
            f"A fall of under {show.threshold(settings.smallest_change)} of a rate, or of a score's range, is ignored.",
        ),
        ("Errors", f"Errored trials, such as a provider outage, {errors}. Skipped trials {skips}."),
        (
            "Partial run",
            f"It did not finish, lacks a shard, errored on more than {show.threshold(settings.max_error_rate)} of "
            f"trials, skipped most scenarios, or scored under {show.threshold(settings.min_coverage)} of the usual "
            "number. A partial run never passes.",
        ),
        (
            "Headline",
            f"{', then '.join(periods)}."
            if periods
            else "Every candidate that ran last night, runs regularly or is regressed.",
        ),
        (
            "Retired",
            f"A scenario absent from {RETIRED_AFTER} complete runs in a row. If it was broken, its incident stays open.",
        ),
        *[("Budgets", " ".join(budgets))] * bool(budgets),
        ("Cost", "As reported; else estimated from tokens and prices; else unknown, never zero."),
        ("Published", f"{_PUBLISHED[settings.publish]} {_REDACTED[settings.redact_personal_data]}"),
    ]


def _upkeep(context: SuiteContext) -> Iterator[Section]:
    """The advice that the overview only points to."""
    suite, tracks = context.suite, context.health.tracks.values()
    items: list[Text] = [
        hint(text) for name, text in sorted(context.collection.notices) if name == suite.name
    ]
    items += ([sentence] for sentence in context.idle_notes)
    undirected = (each for health in tracks for each in health.watched if not each.is_directed)
    items += ([sentence] for sentence in dict.fromkeys(map(wording.certainty, undirected)))
    if overdue := [each.track.candidate for each in tracks if each.is_overdue and each.state != "retired"]:
        key = "candidate" if len(tracks) > 1 else "suite"
        how = (
            f"If that is on purpose, add a `[[notes]]` entry that has `retire = true` and names the `{key}`."
        )
        items.append([f"{show.listed(overdue)} stopped running. ", *hint(how)])
    if items:
        yield Section(title="For this site's maintainer", anchor="upkeep", items=items)


def _unfilled(context: SuiteContext, *, has_intro: bool) -> Iterator[Section]:
    """List what the results could record to fill the tabs and cards that were left out."""
    suite, runs = context.suite, context.suite.runs
    latest = next((run for run in reversed(runs) if not run.is_outage), runs[-1])
    results = suite.results[latest.run_id].values()
    advice = {
        "Set `intro` in the configuration to say what a scenario is, and what the number does not mean.": has_intro,
        "Give runs `trials` or `tallies` to see each scenario.": suite.by_scenario,
        "Set `better` under `[metrics.NAME]` for each metric, so that its fall is a regression.": all(
            context.config.direction(suite.name, name) for name in latest.own_metrics
        ),
        "Set `pass_when` to make a pass or a fail of each score.": latest.scored or not latest.measured,
        "Give trials `labels`, such as a topic, to see slices.": suite.signals.slices(latest),
        "Give runs `params`, such as the prompt and the judge, to see what changed with a break.": latest.params,
        "Give trials a `cost_usd`, or their tokens and a price under `[prices]`, to see costs.": any(
            run.cost_usd is not None for run in runs
        ),
        "Give trials a `latency_ms` to see how slow they are.": any(run.p95_ms is not None for run in runs),
        "Give trials a `confidence` to see calibration.": any(
            each.confidence is not None for each in results
        ),
    }
    if items := [hint(sentence) for sentence, is_there in advice.items() if not is_there]:
        yield Section(title="What more this site could show", anchor="more", items=items)


def _left_out(context: SuiteContext) -> Iterator[Section]:
    rows = [[Cell(name), Cell(reason)] for name, reason in sorted(context.collection.skipped)]
    if rows:
        yield Section(
            title=f"{show.plural(len(rows), 'file')} skipped",
            anchor="skipped",
            table=tabulate(["File", Column("Why")], rows[:_MOST_FILES]),
            footer=_cut(len(rows)),
            is_folded=len(rows) > 15,
        )


def _cut(files: int) -> Text:
    return [f"The first {_MOST_FILES} are listed."] * (files > _MOST_FILES)


def _files(context: SuiteContext) -> Section:
    collection = context.collection
    runs = Counter(file for run in collection.runs if _is_shown(context, run.header) for file in run.files)
    rows = sorted((file.name, collection.formats.get(file, "history"), count) for file, count in runs.items())
    redacted = (
        f"{show.plural(collection.redacted, 'secret-shaped value was', 'secret-shaped values were')} redacted"
    )
    return Section(
        title=f"{show.plural(len(rows), 'file')} read",
        anchor="files",
        lead=[f"{redacted} from the results on this site."] if collection.redacted else (),
        table=tabulate(
            ["File", Column("Format"), "Runs"],
            ([Cell(name), Cell(kind), Cell(f"{count:,}")] for name, kind, count in rows[:_MOST_FILES]),
        ),
        footer=_cut(len(rows)),
        is_folded=len(rows) > 15,
    )


def _is_shown(context: SuiteContext, run: Run) -> bool:
    """The suite's own page lists every file, and another candidate's page only its own."""
    shown = None if context.shown is context.health.home else context.shown
    return run.suite == context.suite.name and (shown is None or run.candidate == shown.track.candidate)
