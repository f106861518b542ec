"""Two answers to one scenario, side by side."""

from collections.abc import Sequence

from evalcard.health.affected import Affected
from evalcard.history.records import TrialResult
from evalcard.publish.components.blocks import Answer, AnswerPair, Text
from evalcard.publish.components.context import SCENARIO_PILLS, SuiteContext
from evalcard.publish.components.marking import marked
from evalcard.support import formatting as show

LONGEST_ANSWER = 4000
_MOST_NOTES = 4
_MOST_MEASURES = 4


def best_and_worst(
    better: Sequence[TrialResult], worse: Sequence[TrialResult], measure: str | None, sign: int
) -> tuple[TrialResult, TrialResult]:
    """The trials that show the difference. `sign` is -1 where the better run has the lower value."""

    def value(trial: TrialResult) -> float:
        return sign * measured(trial).get(measure or "score", 0)

    return (
        max(better, key=lambda trial: (trial.outcome == "pass", bool(trial.output), value(trial))),
        min(worse, key=lambda trial: (trial.outcome == "pass", not trial.output, value(trial))),
    )


def measured(trial: TrialResult) -> dict[str, float]:
    values = {"score": trial.score} | dict(sorted((trial.metrics or {}).items()))
    return {name: value for name, value in values.items() if value is not None}


def question(trials: Sequence[TrialResult]) -> str | None:
    return next((show.shorten(trial.input, LONGEST_ANSWER) for trial in trials if trial.input), None)


def side_by_side(
    context: SuiteContext,
    names: tuple[str, str],
    trials: tuple[TrialResult, TrialResult],
    measure: str | None,
    title: Text,
) -> AnswerPair | None:
    """Pair two trials' answers, with the words that differ marked; None if neither has an answer."""
    first, second = (show.shorten(trial.output or "", LONGEST_ANSWER) for trial in trials)
    if not (first or second):
        return None
    remark = ""
    if first == second:
        remark = f"The two answers are the same{' as far as they are kept' * first.endswith('…')}."
    elif all(trial.input for trial in trials) and trials[0].input != trials[1].input:
        remark = "The input differs too. The one shown is that of the second answer."
    answers = [
        Answer(_label(context, name, trial, measure), words, (trial.notes or [])[:_MOST_NOTES])
        for name, trial, words in zip(names, trials, marked(first, second), strict=True)
    ]
    return AnswerPair(title, question(trials[::-1]), answers, remark)


def before_and_after(context: SuiteContext, each: Affected, title: Text = ()) -> AnswerPair | None:
    """A scenario's last good answer beside its first bad one."""
    kept, fall = context.details.incident_trials, each.finding
    good = each.good and kept.get((each.good.run_id, each.scenario))
    if not (good and (bad := kept.get((each.bad.run_id, each.scenario)))):
        return None
    trials = best_and_worst(good, bad, fall.measure, 1 if fall.after <= fall.before else -1)
    names = ("Before", "After") if fall.kind.is_slow else ("Last good", "First bad")
    return side_by_side(context, names, trials, fall.measure, title)


def of_candidates(
    context: SuiteContext, runs: tuple[int, int], scenario: str, measure: str | None, title: Text
) -> AnswerPair | None:
    """Pair a scenario's answers in two recent runs, given by their ids."""
    suite = context.suite
    first, second = (context.details.recent_trials.get((run, scenario)) for run in runs)
    if not (first and second):
        return None

    def standing(trials: Sequence[TrialResult]) -> tuple[float, float]:
        passes = sum(trial.outcome == "pass" for trial in trials)
        return passes / len(trials), sum(measured(t).get(measure or "", 0) for t in trials) / len(trials)

    ours, theirs = standing(first), standing(second)
    if ours >= theirs:
        one, other = best_and_worst(first, second, measure, 1 if ours[1] >= theirs[1] else -1)
    else:
        other, one = best_and_worst(second, first, measure, 1 if theirs[1] >= ours[1] else -1)
    names = suite.by_id[runs[0]].candidate, suite.by_id[runs[1]].candidate
    return side_by_side(context, names, (one, other), measure, title)


def _label(context: SuiteContext, name: str, trial: TrialResult, measure: str | None) -> Text:
    run = context.suite.by_id[trial.run_id]
    values = sorted(measured(trial).items(), key=lambda each: each[0] != measure)[:_MOST_MEASURES]
    return [
        SCENARIO_PILLS[trial.outcome],
        f" {name}, ",
        context.day_link(run),
        *(f" · {show.shorten(key, 40)} {show.number(value)}" for key, value in values),
    ]
