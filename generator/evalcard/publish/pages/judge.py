"""Does the judge agree with people? This leads the Calibration tab."""

from collections.abc import Iterator
from dataclasses import replace
from json import dumps

from evalcard.health.state import Health
from evalcard.history.records import RunSummary
from evalcard.history.trust import Agreement
from evalcard.publish.components import cells, wording
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Columns,
    Figure,
    Fold,
    Notice,
    Page,
    Section,
    Text,
    first_of,
    hint,
    tabulate,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.stats.rates import Interval
from evalcard.support import formatting as show

_MOST_DISAGREEMENTS, _LONGEST_TEXT = 50, 2000
_MADE_UP = "These reviews are made up too. No person graded an answer."
_DRAW = hint(" `evalcard review --sample 60` draws answers to grade.")


def page(context: SuiteContext, health: Health, blank: Page) -> Page | None:
    """Fill in `blank`. None if nobody has reviewed this candidate's answers."""
    track = health.track
    if not (own := [each for each in context.details.agreements if each.candidate == track.candidate]):
        return None
    judge = (track.comparable or track.runs)[-1].judge
    found = next((each for each in own if each.judge == judge), None)
    others = list(_other_judges([each for each in own if each is not found]))
    blank = replace(blank, eyebrow=[f"{track.candidate} · judged by {_name(judge)}"], is_listed=True)
    if found is None:
        lapsed = "The judge changed, so the reviews below do not vouch for it."
        heading = "The present judge has not been checked against people"
        return replace(blank, heading=heading, summary=[lapsed, *_DRAW], sections=others)
    runs = {run.run: run for run in context.suite.by_candidate[track.candidate]}
    disputed = f"People were evenly split on {show.plural(found.disputed, 'answer')}, left out here."
    first, second = _plainly(found)
    notices = [Notice([_MADE_UP])] * context.settings.example + [Notice([disputed])] * bool(found.disputed)
    sections = [*_counts(found), *_threshold(found), *_disagreements(context, found, runs), *others]
    return replace(
        blank,
        heading=first,
        summary=[second, *_correction(context, found, runs)],
        notices=notices,
        figures=list(_figures(found)),
        sections=sections,
    )


def _name(judge: str | None) -> str:
    return show.shorten(judge, 120) if judge else "an unnamed judge"


def _plainly(found: Agreement) -> tuple[str, str]:
    if not found.reviewed:
        return "No answer has a verdict from both the judge and people", ""
    failed, passed = found.both_fail + found.judge_only_pass, found.both_pass + found.reviewer_only_pass
    lenient = f"passed {found.judge_only_pass:,} of the {show.plural(failed, 'answer')} that people failed"
    strict = f"failed {found.reviewer_only_pass:,} of the {show.plural(passed, 'answer')} that people passed"
    if not failed:
        return f"The judge {strict}", "People failed none, so nothing shows that it catches a wrong answer. "
    return f"The judge {lenient}", f"It {strict}. " if passed else "People passed none. "


def _correction(context: SuiteContext, found: Agreement, runs: dict[str, RunSummary]) -> Text:
    if not found.reviewed:
        return hint("A suite that has only scores needs `pass_when` to make verdicts of them.")
    if found.low is None or found.high is None or found.run is None:
        none = "There is no corrected pass rate, since the reviews do not show that it is still better than a coin."
        return [none, *_DRAW]
    width = f"{round(100 * (found.high - found.low))} points wide"
    if found.reviews_to_halve:
        more = f"About {found.reviews_to_halve:,} more reviews would halve it."
    else:
        more = f"{3 * found.reviewed:,} more reviews would make it {round(100 * (found.width_at_4x or 0))}; "
        more += "halving it takes more scenarios too."
    return [
        "Allowing for its mistakes, the run of ",
        context.day_link(runs[found.run]),
        f" passed about {show.percent(found.corrected_rate)}. The interval is {width}. {more}",
    ]


def _figures(found: Agreement) -> Iterator[Figure]:
    if not found.reviewed:
        return
    agreed = found.both_pass + found.both_fail
    yield Figure(
        "Agrees with people",
        show.percent(agreed / found.reviewed),
        f"{agreed:,} of {found.reviewed:,} answers",
    )
    if found.kappa is not None:
        yield Figure("Cohen's κ", show.decimal(found.kappa), "1 is full agreement · 0 is chance")
    if found.scenarios:
        yield Figure(
            "The judge's pass rate",
            show.percent(found.judge_rate),
            f"over {show.plural(found.scenarios, 'scenario')}",
        )
    if found.low is not None and found.high is not None:
        bounds = wording.interval(Interval(found.low, found.high))
        yield Figure("Corrected pass rate", show.percent(found.corrected_rate), f"95% interval {bounds}")


def _counts(found: Agreement) -> Iterator[Section]:
    rows = [
        [Cell("Passed"), Cell(f"{found.both_pass:,}"), _mistakes(found.judge_only_pass)],
        [Cell("Failed"), _mistakes(found.reviewer_only_pass), Cell(f"{found.both_fail:,}")],
    ]
    if found.reviewed:
        yield Section(
            title=f"{show.plural(found.reviewed, 'answer')}, graded by both",
            lead=[
                "Reviews change no outcome. They are a fair check only if the answers were drawn at random."
            ],
            table=tabulate(["The judge", "People passed", "People failed"], rows),
            is_half=True,
        )


def _mistakes(count: int) -> Cell:
    return Cell(f"{count:,}", is_loud=bool(count))


def _threshold(found: Agreement) -> Iterator[Section]:
    if not (found.best_rule and found.best_agreed and found.best_scored):
        return
    best, now = f"{found.best_agreed:,} of {found.best_scored:,} answers", found.both_pass + found.both_fail
    if found.reviewed and found.best_agreed * found.reviewed <= now * found.best_scored:
        lead = f"The best bar on one score, {found.best_rule}, agrees with people on {best}."
        yield Section(title="No other threshold would agree better", lead=[lead], is_half=True)
        return
    against = f", against {now:,} of {found.reviewed:,} now" * bool(found.reviewed)
    yield Section(
        title=f"Best threshold: {found.best_rule}",
        lead=[
            f"It agrees with people on {best}{against}. It was chosen on these, so expect a little less on others."
        ],
        snippet=f"pass_when = [{dumps(found.best_rule, ensure_ascii=False)}]",
        is_half=True,
    )


def _disagreements(context: SuiteContext, found: Agreement, runs: dict[str, RunSummary]) -> Iterator[Section]:
    whose = found.candidate, found.judge
    own = [each for each in context.details.disagreements if (each.candidate, each.judge) == whose]
    rows = []
    for each in own[:_MOST_DISAGREEMENTS]:
        scores = {"score": each.score, **(each.metrics or {})}.items()
        measured = "\n".join(f"{name}: {show.number(value)}" for name, value in scores if value is not None)
        texts = (("Input", each.input), ("Output", each.output), ("Scores", measured))
        folds = tuple(Fold(title, show.shorten(text, _LONGEST_TEXT)) for title, text in texts if text)
        reason, run = show.shorten("; ".join(each.notes or ()), 500), runs[each.run]
        rows.append(
            [
                Cell(*context.scenario_links[each.scenario], note=reason, folds=folds),
                cells.OUTCOMES[each.outcome],
                cells.OUTCOMES["fail" if each.outcome == "pass" else "pass"],
                Cell(
                    *context.day_link(run),
                    note=f"trial {each.trial}" * (run.attempts > run.size),
                    sort=run.run_id,
                ),
            ]
        )
    if rows:
        columns: Columns = [
            "Scenario and the judge's reason",
            *(Column(each, "status") for each in ("Judge", "People", "Run")),
        ]
        yield Section(
            title=f"They disagree on {show.plural(len(own), 'answer')}",
            anchor="disagreements",
            table=tabulate(columns, rows, stacks=True, labels_statuses=True),
            footer=first_of(len(rows), len(own)),
        )


def _other_judges(others: list[Agreement]) -> Iterator[Section]:
    if facts := [(_name(each.judge), ["{}. {}".format(*_plainly(each)).strip()]) for each in others]:
        lead = "Agreement belongs to one judge, so these say nothing of the present one."
        yield Section(title="Reviews of earlier judges", lead=[lead], facts=facts)
