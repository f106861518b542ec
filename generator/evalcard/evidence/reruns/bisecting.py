"""Steer the search: which commit to try next, when to stop, and what to conclude."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import ceil, log2

from evalcard.evidence.reruns.harness import Harness
from evalcard.evidence.reruns.repository import Range, Repository
from evalcard.evidence.reruns.results import NoEvidenceError
from evalcard.evidence.reruns.target import Target
from evalcard.model.bisection import Cause
from evalcard.stats.noisy_search import Record, Search
from evalcard.support.formatting import listed, plural
from evalcard.support.git import GitError

# Starting a harness takes time, so a call makes several trials even where one might do.
_TRIALS_A_CALL = 3
_UNTRACKED = "Its worktree holds only what was committed then; name any other file by its absolute path."


@dataclass(frozen=True)
class Verdict:
    cause: Cause
    commits: list[str]
    """The cause, or those that may still be it."""
    why: str


@dataclass(kw_only=True)
class Bisector:
    attempt: Callable[[str, int], Record]
    """Runs each scenario so many times at a commit. Raises NoEvidenceError."""
    scenarios: int
    before: Record
    after: Record
    budget: int
    tell: Callable[[str], None]
    trials: int = 0
    _asked: int = 0
    _seen: list[tuple[str, Record]] = field(default_factory=list)

    @property
    def _each(self) -> int:
        return ceil(_TRIALS_A_CALL / self.scenarios)

    def usual_trials(self, commits: int) -> int:
        """Estimate the trials for a clear break: both ends, the halving, and two calls to make sure."""
        return min(self.budget, (4 + ceil(log2(max(commits, 1)))) * self._each * self.scenarios)

    def find(self, span: Range, wider: Range | None) -> Verdict:
        """Search `span`.

        If its good end fails, search `wider`, which begins a run earlier: that pass may have been luck.
        """
        verdict = self._search(span)
        if verdict.cause != "outside" or wider is None:
            return verdict
        self.tell("The last good commit fails too. Trying the run before it.")
        try:
            return self._search(wider)
        except NoEvidenceError as error:
            self.tell(str(error))
            return verdict

    def _search(self, span: Range) -> Verdict:
        commits, search = span.commits, Search(span.parents, self.before, self.after)
        for commit, record in self._seen:
            search.add(commits.index(commit), record)
        while (place := search.next_commit()) is not None:
            if not (each := min(self._each, (self.budget - self._asked) // self.scenarios)):
                return Verdict(
                    "unclear", _left(search, commits), "The budget of trials ran out; raise --max-trials."
                )
            commit = commits[place]
            self._asked += each * self.scenarios
            try:
                record = self.attempt(commit, each)
            except NoEvidenceError as error:
                if place in (0, len(commits) - 1):
                    end = "bad" if place else "good"
                    raise NoEvidenceError(
                        f"the {end} commit, {commit[:8]}, cannot run: {error}\n{_UNTRACKED}"
                    ) from None
                self.tell(f"{commit[:8]}: skipped: {error}")
                search.can_run[place] = False
                continue
            self.tell(f"{commit[:8]}: {record.passed:g} of {plural(int(record.scored), 'trial')} passed")
            self.trials += int(record.scored)
            self._asked += max(0, int(record.scored) - each * self.scenarios)
            self._seen.append((commit, record))
            search.add(place, record)
        return _conclude(search, commits)


def _conclude(search: Search, commits: list[str]) -> Verdict:
    left, causes = _left(search, commits), search.causes_left
    if causes == [search.gone]:
        return Verdict("unclear", left, "The first bad commit passes now, so the fall cannot be reproduced.")
    if causes == [0]:
        why = "The last good commit fails now too: the provider, the data or the judge changed."
        return Verdict("outside", [], why)
    if len(causes) == 1:
        return Verdict("commit", left, "It fails, and what came before it passes.")
    return Verdict("unclear", left, "Commits that cannot run hide the cause.")


def _left(search: Search, commits: list[str]) -> list[str]:
    causes = search.causes_left
    return commits[1:] if search.gone in causes else [commits[place] for place in causes if place]


def attempt(target: Target, harness: Harness, repository: Repository, commit: str, trials: int) -> Record:
    names = list(target.bars)
    try:
        with repository.worktree(commit) as worktree:
            batch = harness.ask(target.subject, names, trials, worktree)
    except GitError as error:
        raise NoEvidenceError(str(error)) from None
    # The scenarios differ in how often they pass, so only all of them together compare between commits.
    if missing := [name for name in names if not batch.answered(name)]:
        raise NoEvidenceError(f"the command gave no result, or only errors, for {listed(missing)}")
    if not (record := target.count(batch)).scored:
        raise NoEvidenceError(f"its results hold no {target.measure or 'pass or failure'}")
    return record
