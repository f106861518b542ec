"""A night: add the results, build the site, and commit runs and history together."""

import shutil
from dataclasses import replace
from pathlib import Path

from evalcard.action import empty_site
from evalcard.action.confirming import confirm
from evalcard.action.job import Job, Outcome
from evalcard.action.judging import judge_night
from evalcard.action.repository import MOST_TRIES, GitError, Snapshot
from evalcard.action.served import stamp
from evalcard.ingest.collect import Inputs
from evalcard.publish.site import history_file as history
from evalcard.publish.site.build import build_site
from evalcard.support.errors import told
from evalcard.workflows.tabs import WORKFLOW_TABS


def record(job: Job) -> Outcome:
    """A job that loses a race starts again from the winner's commit, so its site and history hold both runs."""
    data = map(job.config.resolve, job.config.data)
    missing = [path for path in data if not path.exists() and path != job.config.runs_folder]
    for path in missing:
        job.runner.warn(f"{path}: no such file or folder; check `data` in the configuration")
    reruns, rerun_failures = job.scratch / "reruns", None
    for attempt in range(1, MOST_TRIES + 1):
        snapshot = job.repository.unpack(job.branch, job.scratch / f"results-{attempt}")
        outcome = Outcome(job.add_results(snapshot.folder / job.runs_folder))
        # On the current branch, the snapshot is a newer copy of the checkout.
        config = job.config_in(snapshot.folder) if job.commits_here else job.config
        paths = [*map(config.resolve, config.data), snapshot.folder / job.runs_folder]
        if job.confirm_command and rerun_failures is None:
            # Saved first: reruns may outlast the job, and they name their run as it is stored.
            try:
                saved = job.repository.push(snapshot, [job.runs_folder], _message(job))
                snapshot = replace(snapshot, commit=saved)
            except GitError:
                if job.repository.has_moved(snapshot) and attempt < MOST_TRIES:
                    continue
            rerun_failures = confirm(job, job.inputs(paths, config), None, reruns)
        if reruns.exists():
            shutil.copytree(reruns, snapshot.folder / job.runs_folder, dirs_exist_ok=True)
        outcome.failures += rerun_failures or ()
        inputs = job.inputs(paths, config)
        inputs = replace(inputs, out=job.scratch.parent / f"{job.scratch.name}-site")
        shutil.rmtree(inputs.site, ignore_errors=True)
        inputs.site.mkdir()
        # A project whose results went astray is not a new one.
        has_history = any((top / job.history_file).exists() for top in (snapshot.folder, job.repository.top))
        if is_empty := not (inputs.files() or has_history or missing):
            outcome.report = empty_site.write(inputs.site, job.config)
        is_built = is_empty or _build(job, inputs, snapshot.folder / job.history_file, outcome)
        if is_built and not is_empty:
            # Messages are queued in the commit that records their runs, so that no other job queues them too.
            with outcome.surviving("The runs were not judged"):
                judge_night(job, inputs, outcome, job.outbox_file and snapshot.folder / job.outbox_file)
        refusal = _push(job, snapshot, is_built=is_built)
        if refusal is None or not job.repository.has_moved(snapshot):
            break
    if refusal:
        outcome.failures.append(
            f"The results were not saved to the branch {job.branch}. "
            f"The job needs `contents: write`, and the branch must accept its pushes. {refusal}"
        )
    if is_built:
        if job.publish in ("pages", "branch"):
            stamp(inputs.site)
        job.runner.output("site", str(inputs.site))
    if job.outbox_file:
        job.runner.output("outbox", job.outbox_file.as_posix())
        job.runner.output("branch", job.branch)
        job.runner.output("url", job.config.url or "")
    return outcome


def _build(job: Job, inputs: Inputs, committed_history: Path, outcome: Outcome) -> bool:
    if committed_history.exists():
        shutil.copy(committed_history, inputs.site)
    with outcome.surviving("The site was not built"):
        try:
            report = build_site(inputs, WORKFLOW_TABS, keep_going=True, prune=job.runner.flag("prune"))
        except history.LostRunsError as error:
            outcome.failures.append(
                f"{error.summary} They are kept as totals; set the input `prune` to drop them."
            )
            report = build_site(
                replace(inputs, paths=[*inputs.paths, committed_history]), WORKFLOW_TABS, keep_going=True
            )
        outcome.failures += told(report.problems)
        committed_history.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(inputs.site / history.FILE_NAME, committed_history)
        return True
    return False


def _push(job: Job, snapshot: Snapshot, *, is_built: bool) -> GitError | None:
    paths = [job.runs_folder, job.history_file, *filter(None, [job.outbox_file])]
    if not is_built and not any((snapshot.folder / path).exists() for path in paths):
        return None
    # Pages serves only the first deployment of a commit. The current branch's tip changes whenever its site does.
    needs_commit = is_built and job.publish == "pages" and not job.commits_here
    try:
        job.runner.output("commit", job.repository.push(snapshot, paths, _message(job), always=needs_commit))
    except GitError as error:
        return error
    return None


def _message(job: Job) -> str:
    # With a token other than the job's own, the push would start this workflow again, for ever.
    return f"Record the results of {job.now:%Y-%m-%d} [skip ci]"
