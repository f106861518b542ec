"""Keep a job on an old commit, such as a re-run, from passing for the newest."""

import shutil
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from evalcard.action.job import Job, Outcome
from evalcard.action.repository import Snapshot
from evalcard.model.config import Config
from evalcard.support.files import write_whole

# Both are in the runs folder, where no build reads what is hidden.
_COMMITS, _LATE = ".commits", ".late"


class _Commits(BaseModel):
    """Kept apart from the runs, whose `commit` may be of another repository."""

    site: str = ""
    """What the site was last built from."""
    suites: dict[str, str] = {}
    """What each suite last ran on."""


class Turn:
    """A job's place among those that recorded before it.

    Its results are late if one of their suites has run on a newer commit. That the branch has merely moved on
    is not enough, since a busy one moves during every evaluation.
    """

    def __init__(self, job: Job, snapshot: Snapshot) -> None:
        self._job, self._snapshot = job, snapshot
        self._runs = snapshot.folder / job.runs_folder
        self._commits = _Commits()
        with suppress(FileNotFoundError, ValidationError):
            self._commits = _Commits.model_validate_json((self._runs / _COMMITS).read_bytes())
        self._newer = job.repository.commits_after(job.commit, job.runner.context.branch)
        self._built_from = job.commit
        self.is_late = False
        """It has nothing newer to say than what is recorded, and so only reports on that."""

    def add_results(self) -> Outcome:
        job, commits = self._job, self._commits
        ahead = {suite for suite, commit in commits.suites.items() if commit in self._newer}
        if ahead or commits.site in self._newer:
            aside = self._snapshot.folder.with_suffix(".late")
            outcome = Outcome(job.add_results(aside))
            if not job.added or any(suite in ahead for suite, _ in job.added):
                self.is_late = True
                outcome.remarks.append(self._keep_aside(aside))
                return outcome
        outcome = Outcome(job.add_results(self._runs))
        self._note(suites=commits.suites | {suite: job.commit for suite, _ in job.added})
        return outcome

    def _keep_aside(self, aside: Path) -> str:
        job, context = self._job, self._job.runner.context
        note = (
            f"This job ran on {job.commit[:8]}, and a newer commit is already recorded. It publishes nothing, "
            "and its report and gate are those of the newer results."
        )
        if not job.added:
            return note
        kept = job.runs_folder / _LATE / f"{context.pipeline}-{context.attempt}"
        shutil.copytree(aside, self._snapshot.folder / kept, dirs_exist_ok=True)
        return f"{note} Its own do not count, and are kept in {kept.as_posix()} on the branch {job.branch}."

    def project(self) -> Config:
        """The configuration, beside committed files that are no older than those of the last site."""
        job, newest = self._job, self._snapshot
        if not job.commits_here:
            if self._commits.site not in self._newer:
                return job.config
            newest = job.unpack(job.runner.context.branch)
            self._built_from = newest.commit or job.commit
        file = newest.folder / job.config_file
        config = Config.load(file) if self._newer and file.exists() else job.config_in(newest.folder)
        config.repository = config.repository or job.config.repository
        return config

    def note_site(self) -> None:
        # The current branch always builds from its tip, and noting that would move it every night.
        if not self._job.commits_here:
            self._note(site=self._built_from)

    def _note(self, **changes: object) -> None:
        if (noted := self._commits.model_copy(update=changes)) != self._commits:
            self._commits = noted
            write_whole(self._runs / _COMMITS, noted.model_dump_json(indent=1) + "\n")
