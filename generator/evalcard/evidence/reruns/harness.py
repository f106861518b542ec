"""Ask the user's command for fresh trials. Whatever is doubtful in its answer is no evidence at all."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from evalcard.evidence.reruns.limits import HarnessName
from evalcard.evidence.reruns.results import Batch, NoEvidenceError, Subject, read_batch
from evalcard.ingest.collect import Inputs, collect
from evalcard.ingest.outcomes import Scales
from evalcard.ingest.spool import temporary_spool
from evalcard.model.config import Config
from evalcard.model.redaction import Redactor
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed, one_line, shorten
from evalcard.support.processes import Finished, run_command

# How pytest and most test runners, and how promptfoo, say that a test failed.
_TESTS_FAILED = (1, 100)
_LAST_LINES = 3


def can_be_listed(name: str) -> bool:
    return len(name.splitlines()) == 1


@dataclass(frozen=True)
class Harness:
    command: Sequence[str]
    timeout: float
    config: Config
    history: Sequence[Inputs] = ()
    """The runs on whose scales fresh scores are read, the main branch's before a pull request's."""
    name: HarnessName | None = None
    """With one, `command` is the team's usual command, and the selection is added to it."""
    home: Path = field(default_factory=Path.cwd)

    def require_program(self) -> None:
        if not self.command or not shutil.which(self.command[0]):
            raise EvalcardError(f"--command: no program named {' '.join(self.command[:1])!r} was found")

    def ask(self, subject: Subject, names: Sequence[str], trials: int, folder: Path | None = None) -> Batch:
        """It may hold fewer scenarios or trials than were asked for. Raises NoEvidenceError."""
        with TemporaryDirectory(prefix="evalcard-", ignore_cleanup_errors=True) as scratch:
            listing, out = Path(scratch, "scenarios.txt"), Path(scratch, "out")
            listing.write_bytes("".join(f"{name}\n" for name in names).encode())
            out.mkdir()
            given = {
                "EVALCARD_SCENARIOS": str(listing),
                "EVALCARD_TRIALS": str(trials),
                "EVALCARD_OUT": str(out),
                "EVALCARD_SUITE": subject.suite,
                "EVALCARD_CANDIDATE": subject.candidate,
            }
            done = self._run(given, folder or self.home)
            if done.status is None:
                raise NoEvidenceError(f"the command did not end within {self.timeout:g} s (--timeout)")
            crash = f"the command ended with status {done.status}"
            try:
                if done.status not in (0, *_TESTS_FAILED):
                    raise NoEvidenceError(crash)
                batch = read_batch(out, subject, names, self.config, lambda: self._scales)
            except NoEvidenceError as fault:
                said = f"{crash}, and {fault}" if done.status in _TESTS_FAILED else str(fault)
                raise NoEvidenceError(f"{said}{self._last_words(done)}".replace(f"{out}/", "")) from None
        if done.status and (missing := [name for name in names if name not in batch.scenarios]):
            raise NoEvidenceError(f"{crash} before it ran {listed(missing)}{self._last_words(done)}")
        if done.status and batch.is_flawless:
            raise NoEvidenceError(f"{crash}, though no trial failed{self._last_words(done)}")
        return batch

    @cached_property
    def _scales(self) -> Scales:
        scales = Scales(self.config)
        for inputs in self.history:
            if any(path.exists() for path in inputs.locations):
                with temporary_spool() as spool:
                    collect(
                        replace(inputs, shows="numbers", warn=lambda _message: None), spool, scales=scales
                    )
        return scales

    def _run(self, given: dict[str, str], folder: Path) -> Finished:
        program, *arguments = self.command
        # A worktree lacks what git does not track, such as .venv/bin/python.
        if "/" in program and not (folder / program).exists():
            program = str(self.home / program)
        try:
            environment = given | {"PWD": str(folder)}
            return run_command(
                [program, *arguments], timeout=self.timeout, folder=folder, environment=environment
            )
        except OSError as error:
            raise NoEvidenceError(
                f"the command could not start: {error.strerror}: {error.filename}"
            ) from None

    def _last_words(self, done: Finished) -> str:
        lines = Redactor(self.config.redact).text(done.stderr.strip() or done.stdout.strip()).splitlines()
        return f". Its last words: {shorten(one_line(' '.join(lines[-_LAST_LINES:])), 400)}" if lines else ""
