"""Report on runs and gate them. Every call from the action into health and its reports is here."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from evalcard.action.job import Job, Outcome
from evalcard.health.gate import Judgement, Policy, judge, judge_proposal
from evalcard.health.project import ProjectHealth
from evalcard.health.pull_request import proposals
from evalcard.history.records import RunSummary
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.history.suite import Suite
from evalcard.ingest.collect import Collection, Inputs
from evalcard.publish.notify.outbox import Outbox
from evalcard.publish.reports import diff
from evalcard.publish.site.history_file import read_history

# The checks, by name and observed value, that fail only because there is nothing to compare.
_NO_COMPARISON = (("baseline", None), ("evidence", "totals"))


def judge_night(job: Job, project: ProjectHealth, outcome: Outcome, outbox_file: Path | None) -> None:
    outcome.report = diff.as_markdown(diff.latest_changes(project), job.config.url)
    suites = {each.suite.name: each.suite for each in project.suites}
    for each in judge(project, _policy(job)) if job.gate != "none" else ():
        is_first = False
        if run := each.run:
            # Where the threshold still holds it, a new candidate or a table of totals may pass too.
            suite = suites[run.suite]
            is_first = not _has_detail(suite, run) if job.gate == "both" else _is_first(suite, run)
        _block(outcome, each, is_first=is_first)
        outcome.notes += each.remarks
    if outbox_file:
        outbox = Outbox.read(outbox_file)
        outbox.gather(project)
        outbox.write(outbox_file)


def judge_pull_request(
    job: Job, proposed: Inputs, history: Inputs, why_not_first: Callable[[str], str | None], outcome: Outcome
) -> bool:
    """Gate and report on a pull request's runs. Return whether it has new runs, none of them an outage.

    `why_not_first` says why a suite that has no runs in `history` should have had some.
    """
    changes, has_outage = [], False
    for proposal in proposals(proposed, history, job.now):
        suite, run = proposal.health.suite, proposal.health.track.latest
        changes.append(diff.proposed_change(proposal))
        has_outage |= run.is_outage
        if job.gate == "none":
            continue
        if lost := len(suite.runs) == 1 and why_not_first(suite.name):
            outcome.failures.append(f"{suite.name}: The baseline is missing. {lost}")
        judgement = judge_proposal(proposal, replace(_policy(job), regressions=True))
        _block(outcome, judgement, is_first=not lost and _is_first(suite, run))
    if changes:
        outcome.report = diff.as_markdown(changes, job.config.url)
    return bool(changes) and not has_outage


def suites_listed_in(history_file: Path) -> set[str]:
    return {suite for suite, _, _ in read_history(history_file, Collection(), lambda _message: None).lines}


def _policy(job: Job) -> Policy:
    return Policy(now=job.now, threshold=job.gate != "no-regression", regressions=job.gate != "threshold")


def _block(outcome: Outcome, judgement: Judgement, *, is_first: bool = False) -> None:
    subject = " / ".join(filter(None, (judgement.suite, judgement.candidate))) or "Gate"
    for failure in judgement.failures:
        if is_first and (failure.name, failure.observed) in _NO_COMPARISON:
            outcome.notes.append(
                f"{subject}: Not checked for a regression, since there is nothing to compare yet."
            )
        else:
            outcome.failures.append(f"{subject}: {failure.message}")
    if judgement.failures and judgement.note:
        outcome.acceptances.append(judgement.note)


def _is_first(suite: Suite, run: RunSummary) -> bool:
    """Whether the suite has no scored run before this one, other than other candidates' of the same night."""
    return not any(
        each.candidate == run.candidate or run.run_at - each.run_at > SAME_NIGHT
        for each in _scored_before(suite, run)
    )


def _has_detail(suite: Suite, run: RunSummary) -> bool:
    """Whether an earlier run of its candidate names scenarios."""
    return any(
        each.candidate == run.candidate and each.grain != "totals" for each in _scored_before(suite, run)
    )


def _scored_before(suite: Suite, run: RunSummary) -> list[RunSummary]:
    return [each for each in suite.runs if each.run_id < run.run_id and each.evidence and not each.is_outage]
