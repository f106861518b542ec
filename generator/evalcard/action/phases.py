"""The action's main step: record a night or review a pull request, and report."""

import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

from evalcard.action import comment, pages
from evalcard.action.job import Job, Outcome
from evalcard.action.recording import record
from evalcard.action.reviewing import review
from evalcard.action.runner import Runner
from evalcard.model.redaction import Redactor
from evalcard.publish.components.markdown import code_block, escape
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import shorten

_MOST_FAILURES = 10
_LONGEST_FAILURE = 300
_WITHHELD = (
    "The site is kept as an artifact, since Pages may show it to people who cannot read the repository. "
    "To publish it all the same, set the input `public: true`."
)


def run(runner: Runner) -> int:
    with TemporaryDirectory(prefix="evalcard-", dir=runner.variable("RUNNER_TEMP") or None) as scratch:
        try:
            job = Job(runner, Path(scratch).resolve())
            outcome = _work(job)
            runner.output("publish", job.publish)
        except (EvalcardError, OSError) as error:
            outcome = Outcome([str(error)])
    failures = [Redactor().text(failure) for failure in dict.fromkeys(outcome.failures)]
    for failure in failures:
        runner.error(failure)
    notes = [f"{escape(note)}\n" for note in outcome.notes[:_MOST_FAILURES]]
    # Failures first: after a night with no results, the report is of the last good one.
    markdown = "\n".join(filter(None, (_listing(failures), outcome.report, *notes, _how_to_accept(outcome))))
    is_quiet = not markdown
    markdown = markdown or "No new evaluation results.\n"
    runner.summarise(markdown)
    # A fork's token cannot write, and must not be made to.
    if runner.pull_request and not runner.is_from_fork:
        comment.post(runner, markdown, only_update=is_quiet)
    # Artifact names must differ between the jobs and the attempts of one workflow run.
    runner.output("artifact", f"scorecard-{runner.run_id}-{runner.attempt}-{uuid.uuid4().hex[:6]}")
    runner.output("passed", "false" if failures else "true")
    return 0


def _work(job: Job) -> Outcome:
    runner = job.runner
    if runner.pull_request:
        return review(job, runner.pull_request["base"]["ref"])
    is_branch = runner.variable("GITHUB_REF").startswith("refs/heads/")
    is_queued = runner.variable("GITHUB_EVENT_NAME") == "merge_group"
    is_main = runner.default_branch in (None, runner.variable("GITHUB_REF_NAME"))
    # These run in the default branch's name, but on a pull request's behalf.
    is_proxy = bool((runner.event.get("issue") or {}).get("pull_request")) or str(
        (runner.event.get("workflow_run") or {}).get("event")
    ).startswith("pull_request")
    if is_branch and (is_main or job.commits_here) and not is_queued and not is_proxy:
        if job.publish not in ("pages", "branch") or job.is_public or not pages.may_expose(runner):
            return record(job)
        job.publish = "artifact"
        runner.warn(_WITHHELD)
        outcome = record(job)
        outcome.notes.insert(0, _WITHHELD)
        return outcome
    return review(job, runner.default_branch or runner.variable("GITHUB_REF_NAME"))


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
