"""Run the user's command for fresh trials, and reject its results if anything in them is doubtful."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from evalcard.evidence.reruns.harnesses import inspect, promptfoo, pytest
from evalcard.evidence.reruns.harnesses.call import Call
from evalcard.evidence.reruns.limits import HarnessName
from evalcard.evidence.reruns.repository import Worktree
from evalcard.evidence.reruns.results import Batch, NoEvidenceError, Subject, read_batch
from evalcard.ingest.collect import Inputs, collect
from evalcard.ingest.outcomes import Scales
from evalcard.ingest.spool import temporary_spool
from evalcard.model.config import Config
from evalcard.model.redaction import Redactor
from evalcard.support.formatting import listed, one_line, shorten
from evalcard.support.processes import Finished, run_command

# How pytest and most test runners, and how promptfoo, say that a test failed.
_TESTS_FAILED = (1, 100)
_LAST_LINES = 3
_SELECT = {"pytest": pytest.select, "promptfoo": promptfoo.select, "inspect": inspect.select}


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

    def ask(
        self, subject: Subject, names: Sequence[str], trials: int, worktree: Worktree | None = None
    ) -> Batch:
        """Run the command once.

        The batch may hold fewer scenarios or trials than were asked for. Raises NoEvidenceError.
        """
        with TemporaryDirectory(
            prefix="evalcard-", dir=worktree.scratch if worktree else None, ignore_cleanup_errors=True
        ) as name:
            scratch, ended = Path(name), list[Finished]()
            listing, out = scratch / "scenarios.txt", scratch / "out"
            listing.write_bytes("".join(f"{name}\n" for name in names).encode())
            out.mkdir()
            modules = worktree.modules if worktree else scratch / "python"
            given = {
                "EVALCARD_SCENARIOS": str(listing),
                "EVALCARD_TRIALS": str(trials),
                "EVALCARD_OUT": str(out),
                "EVALCARD_SUITE": subject.suite,
                "EVALCARD_CANDIDATE": subject.candidate,
                "PYTHONPATH": os.pathsep.join(filter(None, (str(modules), os.environ.get("PYTHONPATH")))),
                **(worktree.variables if worktree else {}),
            }

            def run(command: Sequence[str], variables: Mapping[str, str]) -> Finished:
                ended.append(
                    done := self._run(
                        command, {**given, **variables}, worktree.folder if worktree else self.home
                    )
                )
                if done.status not in (0, *_TESTS_FAILED):
                    raise NoEvidenceError(f"the command ended with status {done.status}")
                return done

            call = Call(
                command=self.command,
                subject=subject,
                names=names,
                trials=trials,
                config=self.config,
                history=self.history,
                scratch=scratch,
                out=out,
                modules=modules,
                run=run,
            )
            try:
                return self._answer(call, ended)
            except NoEvidenceError as fault:
                message = f"{fault}{self._output_tail(ended[-1]) if ended else ''}".replace(f"{out}/", "")
                raise type(fault)(message) from None

    def _answer(self, call: Call, ended: list[Finished]) -> Batch:
        if self.name:
            _SELECT[self.name](call)
        else:
            call.run(call.command, {})
        status = ended[-1].status
        crash = f"the command ended with status {status}"
        try:
            batch = read_batch(
                call.out, call.subject, call.names, self.config, lambda: self._scales, call.rename
            )
        except NoEvidenceError as fault:
            raise type(fault)(f"{crash}, and {fault}" if status and not self.name else str(fault)) from None
        # A harness that evalcard knows says in its report whether it finished. A script may hide a crash.
        if status and not self.name:
            if missing := [name for name in call.names if name not in batch.scenarios]:
                raise NoEvidenceError(f"{crash} before it ran {listed(missing)}")
            if batch.is_flawless:
                raise NoEvidenceError(f"{crash}, though no trial failed")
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

    def _run(self, command: Sequence[str], variables: dict[str, str], folder: Path) -> Finished:
        program, *arguments = command
        # A worktree lacks what git does not track, such as .venv/bin/python.
        if "/" in program and not (folder / program).exists():
            program = str(self.home / program)
        try:
            environment = variables | {"PWD": str(folder)}
            done = run_command(
                [program, *arguments], timeout=self.timeout, folder=folder, environment=environment
            )
        except OSError as error:
            raise NoEvidenceError(
                f"the command could not start: {error.strerror}: {error.filename}"
            ) from None
        if done.status is None:
            raise NoEvidenceError(f"the command did not end within {self.timeout:g} s; raise --timeout")
        return done

    def _output_tail(self, done: Finished) -> str:
        lines = Redactor(self.config.redact).text(done.stderr.strip() or done.stdout.strip()).splitlines()
        return f". Its output ends: {shorten(one_line(' '.join(lines[-_LAST_LINES:])), 400)}" if lines else ""
