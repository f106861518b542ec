"""Keep a job on an old commit, such as a re-run, from being recorded as the newest."""

from evalcard.action.job import Job, Outcome
from evalcard.action.ledger import Ledger
from evalcard.action.repository import Snapshot
from evalcard.model.config import Config
from evalcard.support.formatting import listed

_LATE = ".late"


class Turn:
    """A job's place among those that recorded before it.

    A run is late if its suite and candidate have run on a newer commit. That the branch has merely moved on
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
        """Store this job's runs. Late ones go in a hidden folder, which no build reads."""
        job, ledger, context = self._job, self.ledger, self._job.runner.context
        ahead = {
            (suite, candidate)
            for suite, commits in ledger.tracks.items()
            for candidate, commit in commits.items()
            if commit in self._newer
        }
        aside = job.runs_folder / _LATE / f"{context.pipeline}-{context.attempt}"
        outcome = Outcome(job.add_results(self.runs, dict.fromkeys(ahead, self._snapshot.folder / aside)))
        late = job.added & ahead
        job.added -= late
        self.is_late = not job.added and bool(ahead or ledger.site in self._newer)
        overtaken = f"This job ran on {job.commit[:8]}, and a newer commit is already recorded"
        if late:
            # With no run that counts, a pass would vouch for results that nothing judged.
            (outcome.failures if self.is_late else outcome.remarks).append(
                f"{overtaken} for {listed([' / '.join(each) for each in sorted(late)])}. Those results are not "
                f"judged, and are kept in {aside.as_posix()} on the branch {job.branch}."
            )
        if self.is_late:
            outcome.remarks.append(
                f"{overtaken}. It publishes nothing, and its report is that of the newer results."
            )
        else:
            self._note_results()
        return outcome

    def _note_results(self) -> None:
        job, ledger = self._job, self.ledger
        for suite, candidate in sorted(job.added):
            ledger.tracks.setdefault(suite, {})[candidate] = job.commit
        if job.results and not job.added:
            ledger.without_results[job.runner.key] = job.runner.name
        elif job.unmatched:
            ledger.without_results[job.runner.key] = f"{job.runner.name} ({listed(job.unmatched)})"
        elif job.added:
            ledger.without_results.pop(job.runner.key, None)
        ledger.write(self.runs)

    def project(self) -> Config:
        """Load the configuration to build with, from a commit no older than that of the last site."""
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
