"""What recording a night and reviewing a pull request have in common."""

import glob
import traceback
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from evalcard.action.repository import SITE_BRANCH, Repository, Snapshot
from evalcard.action.runner import Runner
from evalcard.ingest.add import Attempt, add
from evalcard.ingest.collect import Inputs
from evalcard.ingest.discover import Found
from evalcard.model.config import DEFAULT_FILE, Config
from evalcard.publish.notify.delivery import VARIABLE
from evalcard.publish.notify.outbox import FILE_NAME as OUTBOX
from evalcard.publish.site.history_file import FILE_NAME as HISTORY
from evalcard.support.errors import EvalcardError, problem_messages


@dataclass
class Outcome:
    """What a job has to report. Failures are collected, not raised, so that the site is still published."""

    failures: list[str] = field(default_factory=list)
    report: str = ""
    notes: list[str] = field(default_factory=list)
    acceptances: list[str] = field(default_factory=list)
    """The [[notes]] entries that would accept what blocks."""
    remarks: list[str] = field(default_factory=list)
    """What the job did that nobody would expect. Unlike notes, these come before the report."""

    @contextmanager
    def catching(self, consequence: str) -> Iterator[None]:
        """Record an error as a failure and go on, so that tonight's runs are still committed."""
        try:
            yield
        except Exception as error:
            if not isinstance(error, EvalcardError | OSError):
                traceback.print_exc()
            self.failures.append(f"{consequence}: {error}")


@dataclass(frozen=True, kw_only=True)
class _Written(Inputs):
    """Inputs less the files that came with the checkout, so that an old result is not recorded as tonight's."""

    untouched: set[Path]

    def files(self) -> list[Found]:
        return [found for found in super().files() if found.path.resolve() not in self.untouched]


class Job:
    def __init__(self, runner: Runner, scratch: Path) -> None:
        self.runner = runner
        self.scratch = scratch
        self.now = datetime.now(UTC)
        self.gate = runner.choice("gate", "threshold", "no-regression", "both", "none")
        self.publish = runner.choice("publish", *runner.DESTINATIONS)
        self.suite, self.candidate = (runner.input(name) or None for name in ("suite", "candidate"))
        self.confirm_command = runner.input("confirm-command")
        if runner.input("harness") and not self.confirm_command:
            runner.warn("Nothing is rerun, since the input `harness` needs `confirm-command` too.")
        self.added: set[tuple[str, str]] = set()
        """The suites and candidates in `results`, once they are added."""
        self.unmatched: list[str] = []
        """The entries of `results` for which the evaluation wrote nothing."""
        self.results = [line.strip() for line in runner.input("results").splitlines() if line.strip()]
        named = Path(runner.input("config")) if runner.input("config") else None
        self.config = Config.load(named)
        self.config.repository = self.config.repository or runner.context.repository_url
        self.repository = Repository(runner)
        self.commit = runner.context.origin.commit or self.repository.head()
        self.config_file = (
            self.repository.relative((named or DEFAULT_FILE).parent) / (named or DEFAULT_FILE).name
        )
        self.commits_here = runner.input("branch") == "current"
        self.branch = (
            runner.context.branch if self.commits_here else runner.input("branch") or "evalcard-results"
        )
        if self.publish == "branch" and self.branch == SITE_BRANCH:
            raise EvalcardError(
                f"the input `branch` cannot be {SITE_BRANCH}, which would publish the run files"
            )
        self.runs_folder = self.repository.relative(self.config.runs_folder)
        # Jobs of one matrix share a run and an attempt number.
        self._attempt = Attempt(runner.context.pipeline, runner.context.attempt, uuid.uuid4().hex)

    @property
    def history_file(self) -> Path:
        return self.repository.relative(self.config.resolve(self.config.out)) / HISTORY

    @property
    def outbox_file(self) -> Path | None:
        """The file of messages to send. None if no address is set."""
        has_address = self.runner.variable(VARIABLE).strip()
        return self.repository.relative(self.config.resolve(OUTBOX)) if has_address else None

    @property
    def missing_data(self) -> list[Path]:
        data = map(self.config.resolve, self.config.data)
        return [path for path in data if not path.exists() and path != self.config.runs_folder]

    def unpack(self, branch: str) -> Snapshot:
        """Unpack a branch into a scratch folder.

        Of its Git LFS files, only those that a build reads are downloaded.
        """
        config, top = self.config, self.repository.top
        read = (config.resolve(name).resolve() for name in [*config.data, config.theme.logo] if name)
        needed = [self.history_file, *(path.relative_to(top) for path in read if path.is_relative_to(top))]
        return self.repository.unpack(branch, self.scratch / uuid.uuid4().hex[:8], needed)

    def inputs(self, paths: Iterable[Path], config: Config | None = None) -> Inputs:
        """Make inputs of the paths that exist.

        With none it names an empty folder, since no paths would mean `data`.
        """
        (nothing := self.scratch / "nothing").mkdir(exist_ok=True)
        present = [path for path in paths if path.exists()] or [nothing]
        return Inputs(config=config or self.config, paths=present, warn=self.runner.warn)

    def config_in(self, checkout: Path) -> Config:
        """Apply this configuration, [[sources]] included, to another copy of the repository."""
        return self.config.moved_to(checkout / self.config_file.parent)

    def add_results(self, into: Path, elsewhere: Mapping[tuple[str, str], Path] | None = None) -> list[str]:
        """Add what the evaluation wrote, and return what went wrong. Every entry must have written something."""
        if not self.results:
            return []
        named = Inputs(config=self.config, suite=self.suite, candidate=self.candidate, warn=self.runner.warn)
        written = _Written(**vars(named), untouched=self.repository.untouched_files())
        paths: list[Path] = []
        faults = {}
        for entry in self.results:
            matches = [entry] if Path(entry).exists() else sorted(glob.glob(entry, recursive=True))  # noqa: PTH207
            own = list(map(Path, matches))
            if own and replace(written, paths=own).files():
                paths += own
            elif own and replace(named, paths=own).files():
                faults[entry] = f"{entry} holds only committed files"
            else:
                faults[entry] = f"nothing matches {entry}"
        self.unmatched = list(faults)
        failures = [f"The evaluation wrote no results: {fault}." for fault in faults.values()]
        if not paths:
            return failures
        try:
            report = add(
                replace(written, paths=paths),
                into,
                keep_text=self.runner.flag("keep-text"),
                job=self.runner.context.origin,
                # Not the job's start: the loser of a race must not put an undated run before the winner's.
                now=datetime.now(UTC),
                attempt=self._attempt,
                elsewhere=elsewhere,
            )
        except EvalcardError as error:
            return [*failures, f"The evaluation wrote no usable results: {error}"]
        if report.redacted:
            self.runner.warn(f"{report.redacted} secret-shaped values were redacted from the results.")
        if not self.added and all(addition.action == "unchanged" for addition in report.additions):
            self.runner.warn("Every result was already on record.")
        self.added = {(each.run.suite, each.run.candidate) for each in report.additions}
        return [*failures, *problem_messages(report.problems)]
