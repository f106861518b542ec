"""The action's main step: record a night or review a pull request, and report."""

from evalcard.action import comment
from evalcard.action.job import Job, Outcome
from evalcard.action.recording import record
from evalcard.action.reviewing import review
from evalcard.action.runner import Pages, Runner
from evalcard.model.redaction import Redactor
from evalcard.publish.components.markdown import code_block, escape
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import shorten

_MOST_FAILURES = 10
_LONGEST_FAILURE = 300


def run(runner: Runner) -> int:
    with runner.scratch() as scratch:
        try:
            job = Job(runner, scratch)
            outcome = review(job, runner.context.base) if runner.context.base else _night(job)
        except (EvalcardError, OSError) as error:
            outcome = Outcome([str(error)])
    failures = [Redactor().text(failure) for failure in dict.fromkeys(outcome.failures)]
    for failure in failures:
        runner.error(failure)
    for remark in outcome.remarks:
        runner.warn(remark)
    remarks, notes = (
        [f"{escape(text)}\n" for text in each[:_MOST_FAILURES]] for each in (outcome.remarks, outcome.notes)
    )
    # Failures first: after a night with no results, the report is of the last good one.
    markdown = "\n".join(
        filter(None, (_listing(failures), *remarks, outcome.report, *notes, _how_to_accept(outcome)))
    )
    is_quiet = not markdown
    markdown = markdown or "No new evaluation results.\n"
    runner.summarise(markdown)
    comment.post(runner, markdown, only_update=is_quiet)
    runner.output("passed", "false" if failures else "true")
    return 0


def _night(job: Job) -> Outcome:
    """Record a night. The site is kept from Pages if more people could read it there than can read the repository."""
    runner = job.runner
    pages = runner.pages() if job.publish in ("pages", "branch") else Pages("", may_expose=False)
    if is_withheld := not runner.flag("public") and pages.may_expose:
        job.publish = "artifact"
    outcome = record(job)
    if runner.context.no_secrets and outcome.failures:
        outcome.remarks.append(f"{runner.context.no_secrets}, which may be why this job fails.")
    if is_withheld:
        outcome.remarks.append(
            "The site is kept as an artifact, since Pages may show it to people who cannot read the repository. "
            f"To publish it all the same, set {runner.setting('public', 'true')}."
        )
    runner.output("url", job.config.url or (pages.address if job.publish == "pages" else ""))
    return outcome


def _how_to_accept(outcome: Outcome) -> str:
    if not outcome.acceptances:
        return ""
    entries = code_block("\n\n".join(outcome.acceptances[:_MOST_FAILURES]))
    return f"If the change is intended, add this to the configuration:\n\n{entries}\n"


def _listing(failures: list[str]) -> str:
    items = [f"- {escape(shorten(failure, _LONGEST_FAILURE))}\n" for failure in failures[:_MOST_FAILURES]]
    more = (
        [f"- and {len(failures) - _MOST_FAILURES} more, in the log\n"]
        if len(failures) > _MOST_FAILURES
        else []
    )
    return "".join(["### Why this job fails\n\n", *items, *more]) if failures else ""
