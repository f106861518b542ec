"""Review a pull request: compare its runs with the published history, and change nothing."""

from pathlib import Path

from evalcard.action.confirming import confirm
from evalcard.action.job import Job, Outcome
from evalcard.action.judging import judge_pull_request, suites_listed_in


def review(job: Job, base_branch: str) -> Outcome:
    """Gate the pull request's new runs: those in the `results` input, or else those that it commits."""
    fresh = job.scratch / "fresh"
    outcome = Outcome(job.add_results(fresh))
    proposed = [fresh] if job.results else list(map(job.config.resolve, job.config.data))
    base = job.unpack(base_branch)
    results = base if job.commits_here else job.unpack(job.branch)
    config = job.config_in(base.folder)
    history = list(map(config.resolve, config.data))
    if results is not base:
        history.append(results.folder / job.runs_folder)

    def why_not_first(suite: str) -> str | None:
        if job.results and results.commit is None and _has_adopted(job, base.folder):
            return (
                f"The branch {job.branch} does not exist; check the input `branch`, or run the nightly job."
            )
        if any(suite in suites_listed_in(each.folder / job.history_file) for each in (base, results)):
            return f"{job.history_file} lists earlier runs of it, but `data` does not lead to their files."
        return None

    reruns = job.scratch / "reruns"
    if job.confirm_command:
        outcome.failures += confirm(job, job.inputs(proposed), job.inputs(history, config), reruns)
    is_evaluated = judge_pull_request(
        job, job.inputs([*proposed, reruns]), job.inputs(history, config), why_not_first, outcome
    )
    if (reason := job.runner.context.no_secrets) and job.results and not is_evaluated:
        advice = "To evaluate it, review the change and push it to a branch of this repository."
        # With no results, the other failures only follow from this one.
        outcome.failures = [f"Not evaluated: {reason}. {advice}", *(outcome.failures if job.added else ())]
    elif reason and job.results and outcome.failures:
        outcome.remarks.append(f"{reason}, which may be why the evaluation fails.")
    elif job.results and not outcome.report and not outcome.failures:
        outcome.failures.append("The evaluation wrote no new results: every run is already in the history.")
    return outcome


def _has_adopted(job: Job, base: Path) -> bool:
    """Whether the base branch has the configuration and the workflow, and so should have a results branch."""
    return all((base / path).is_file() for path in (job.runner.context.definition, job.config_file))
