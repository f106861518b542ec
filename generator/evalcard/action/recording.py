"""A night: add the results, build the site, and commit runs and history together."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from evalcard.action import empty_site, silences
from evalcard.action.confirming import confirm
from evalcard.action.job import Job, Outcome
from evalcard.action.judging import judge_night
from evalcard.action.lateness import Turn
from evalcard.action.repository import MOST_TRIES, Snapshot, spare_reference
from evalcard.ingest.collect import Inputs
from evalcard.publish.notify.outbox import Outbox
from evalcard.publish.site import history_file as history
from evalcard.publish.site.build import build_site
from evalcard.support.errors import problem_messages
from evalcard.support.git import GitError
from evalcard.workflows.tabs import WORKFLOW_TABS


def record(job: Job) -> Outcome:
    """Add the results, build and push.

    After losing a race, start again from the winner's commit, to keep both runs.
    """
    for path in job.missing_data:
        job.runner.warn(f"{path}: no such file or folder; check `data` in the configuration")
    reruns, rerun_failures = job.scratch / "reruns", None
    for attempt in range(1, MOST_TRIES + 1):
        snapshot = job.unpack(job.branch)
        turn, site = Turn(job, snapshot), None
        outcome = turn.add_results()
        if snapshot.commit and not snapshot.tip:
            outcome.remarks.append(
                f"The branch {job.branch} had been deleted, and is restored. To start a new history, delete "
                f"both it and {spare_reference(job.branch)}."
            )
        with outcome.catching("The site was not built"):
            config = turn.project()
            paths = [*map(config.resolve, config.data), turn.runs]
            if job.confirm_command and rerun_failures is None and not turn.is_late:
                # Saved first: reruns may outlast the job, and they name their run as it is stored.
                try:
                    snapshot = job.repository.push(snapshot, [job.runs_folder], _message(job))
                except GitError:
                    if job.repository.has_moved(snapshot) and attempt < MOST_TRIES:
                        continue
                rerun_failures = confirm(job, job.inputs(paths, config), None, reruns)
            if reruns.exists() and not turn.is_late:
                shutil.copytree(reruns, turn.runs, dirs_exist_ok=True)
            outcome.failures += rerun_failures or ()
            built = _build(job, job.inputs(paths, config), snapshot, outcome, is_late=turn.is_late)
            if not turn.is_late:
                site = built
                turn.note_site()
        if job.outbox_file and not turn.is_late:
            with outcome.catching("No message was queued"):
                _queue_missing_results(job, turn, snapshot.folder / job.outbox_file)
        refusal = _push(job, snapshot, is_built=bool(site))
        if refusal is None or not job.repository.has_moved(snapshot):
            break
    if refusal:
        outcome.failures.append(
            f"The results were not saved to the branch {job.branch}, which must accept the job's pushes. "
            f"{job.runner.TO_PUSH} {refusal}"
        )
    job.runner.output("branch", job.branch)
    if site:
        job.runner.deliver(site, job.publish)
    if job.outbox_file and not turn.is_late:
        job.runner.output("outbox", job.outbox_file.as_posix())
    return outcome


def _build(job: Job, inputs: Inputs, snapshot: Snapshot, outcome: Outcome, *, is_late: bool) -> Path:
    """Build the site and return its folder.

    Unless the job is late, put the history and due messages in the snapshot.
    """
    inputs = replace(inputs, out=job.scratch.parent / f"{job.scratch.name}-site")
    shutil.rmtree(inputs.site, ignore_errors=True)
    inputs.site.mkdir()
    committed = snapshot.folder / job.history_file
    if committed.exists():
        shutil.copy(committed, inputs.site)
    # A project whose results went astray is not a new one.
    elif not (inputs.files() or job.missing_data or (job.repository.top / job.history_file).exists()):
        outcome.report = empty_site.write(inputs.site, inputs.config)
        return inputs.site
    # Messages are queued in the commit that records their runs, so that no other job queues them too.
    outbox = snapshot.folder / job.outbox_file if job.outbox_file and not is_late else None
    build = partial(build_site, extensions=WORKFLOW_TABS, keep_going=True)
    try:
        report = build(inputs, prune=job.runner.flag("prune"))
    except history.LostRunsError as error:
        prune = job.runner.setting("prune", "true")
        outcome.failures.append(f"{error.summary} They are kept as totals; set {prune} to drop them.")
        report = build(replace(inputs, paths=[*inputs.paths, committed]))
    with outcome.catching("The runs were not judged"):
        judge_night(job, report.project.as_of(job.now), outcome, outbox)
    outcome.failures += problem_messages(report.problems)
    if not is_late:
        committed.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(inputs.site / history.FILE_NAME, committed)
    return inputs.site


def _queue_missing_results(job: Job, turn: Turn, outbox_file: Path) -> None:
    outbox = Outbox.read(outbox_file)
    if messages := list(silences.due_messages(turn.ledger, job.now, job.runner.context.origin.url)):
        outbox.waiting += messages
        outbox.write(outbox_file)
    turn.ledger.write(turn.runs)


def _push(job: Job, snapshot: Snapshot, *, is_built: bool) -> GitError | None:
    paths = [job.runs_folder, job.history_file, *filter(None, [job.outbox_file])]
    if not is_built and not any((snapshot.folder / path).exists() for path in paths):
        return None
    # Pages serves only the first deployment of a commit. The current branch's tip changes whenever its site does.
    needs_commit = is_built and job.publish == "pages" and not job.commits_here
    try:
        job.runner.output(
            "commit", str(job.repository.push(snapshot, paths, _message(job), always=needs_commit).tip)
        )
    except GitError as error:
        return error
    return None


def _message(job: Job) -> str:
    # With a token other than the job's own, the push would start this workflow again, for ever.
    return f"Record the results of {job.now:%Y-%m-%d} [skip ci]"
