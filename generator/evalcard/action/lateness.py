"""Keep a job on an old commit, such as a re-run, from passing for the newest."""

import shutil
from pathlib import Path

from evalcard.action.job import Job, Outcome
from evalcard.action.ledger import Ledger
from evalcard.action.repository import Snapshot
from evalcard.model.config import Config

_LATE = ".late"


class Turn:
    """A job's place among those that recorded before it.

    Its results are late if one of their suites has run on a newer commit. That the branch has merely moved on
    is not enough, since a busy one moves during every evaluation.
    """

    def __init__(self, job: Job, snapshot: Snapshot) -> None:
        self._job, self._snapshot = job, snapshot
        self.runs = snapshot.folder / job.runs_folder
        self.ledger = Ledger.read(self.runs)
        self._newer = job.repository.commits_after(job.commit, job.runner.context.branch)
        self._built_from = job.commit
        self.is_late = False
        """It has nothing newer to say than what is recorded, and so only reports on that."""

    def add_results(self) -> Outcome:
        job, ledger = self._job, self.ledger
        ahead = {suite for suite, commit in ledger.suites.items() if commit in self._newer}
        if ahead or ledger.site in self._newer:
            aside = self._snapshot.folder.with_suffix(_LATE)
            outcome = Outcome(job.add_results(aside))
            if not job.added or any(suite in ahead for suite, _ in job.added):
                self.is_late = True
                outcome.remarks.append(self._keep_aside(aside))
                return outcome
        outcome = Outcome(job.add_results(self.runs))
        ledger.suites |= {suite: job.commit for suite, _ in sorted(job.added)}
        if job.added:
            ledger.without_results.pop(job.runner.key, None)
        elif job.results:
            ledger.without_results.setdefault(job.runner.key, job.runner.name)
        ledger.write(self.runs)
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
            if self.ledger.site not in self._newer:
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
            self.ledger.site = self._built_from
            self.ledger.write(self.runs)
