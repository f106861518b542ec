"""The interface between the job and the CI service that runs it."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, NamedTuple

import httpx

from evalcard.ingest import ci
from evalcard.model.redaction import Redactor
from evalcard.support.errors import EvalcardError


@dataclass(frozen=True, kw_only=True)
class Context:
    origin: ci.Job
    """The commit, and an address that the jobs which start together share with their re-runs."""
    job: tuple[str, ...]
    """Its name, from the outside in."""
    pipeline: str
    attempt: str
    branch: str
    base: str | None
    """The branch that unmerged work is held against. None for a night, which is recorded."""
    no_secrets: str | None
    """Why the service keeps the project's secrets from this job, if it does."""
    definition: str
    """A file that a branch holds once it has adopted this job."""
    repository_url: str
    server: str
    remote: str = "origin"
    user: str
    token: str
    committer: tuple[str, str]
    """A name and an e-mail address."""


class Pages(NamedTuple):
    address: str
    may_expose: bool
    """Whether people who cannot read the repository could read the site. In doubt, they could."""


class Thread(NamedTuple):
    """The comments on a pull request, in the service's API."""

    api: httpx.Client
    path: str
    edit: Callable[[int, dict[str, str]], httpx.Response]
    is_trusted: Callable[[dict[str, Any]], bool]


class Runner(ABC):
    PREFIX: ClassVar[str]
    """Of the variables that hold the inputs."""
    DESTINATIONS: ClassVar[tuple[str, ...]]
    TO_PUSH: ClassVar[str]
    """What the job needs in order to push, as a sentence. `TO_COMMENT` is the same for a comment."""
    TO_COMMENT: ClassVar[str]

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = environment

    @cached_property
    @abstractmethod
    def context(self) -> Context: ...

    @abstractmethod
    def pages(self) -> Pages: ...

    @abstractmethod
    def thread(self) -> Thread | None:
        """Open the pull request's comments. None if there is nowhere that this job may comment."""

    @abstractmethod
    def output(self, name: str, value: str) -> None:
        """Leave a value for the later steps."""

    @abstractmethod
    def deliver(self, site: Path, destination: str) -> None:
        """Leave the built site where the step or job that publishes it will look."""

    @abstractmethod
    def summarise(self, markdown: str) -> None: ...

    @abstractmethod
    def setting(self, name: str, value: str) -> str:
        """Spell an input and its value as a user would write them."""

    @abstractmethod
    def _log(self, level: str, message: str) -> None: ...

    @cached_property
    def key(self) -> str:
        """An id for this job that is the same every night, and differs between jobs that report on different things."""
        subject = [*self.context.job, *map(self.input, ("config", "suite", "candidate", "comment-key"))]
        return hashlib.sha256(repr(subject).encode()).hexdigest()[:12]

    @property
    def name(self) -> str:
        parts = [*self.context.job, *map(self.input, ("suite", "candidate"))]
        return " / ".join(filter(None, parts)) or "the job"

    def warn(self, message: str) -> None:
        self._log("warning", Redactor().text(message))

    def error(self, message: str) -> None:
        self._log("error", Redactor().text(message))

    def variable(self, name: str) -> str:
        return self.environment.get(name, "")

    def input(self, name: str) -> str:
        return self.variable(self.PREFIX + name.upper().replace("-", "_")).strip()

    def choice(self, name: str, *allowed: str) -> str:
        """Read an input that must be one of `allowed`. The first is the default."""
        if (value := self.input(name).lower() or allowed[0]) not in allowed:
            raise EvalcardError(f"the input `{name}` must be one of {', '.join(allowed)}, not {value!r}")
        return value

    def flag(self, name: str) -> bool:
        return self.choice(name, "false", "true") == "true"

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with TemporaryDirectory(prefix="evalcard-", dir=self.variable("RUNNER_TEMP") or None) as folder:
            yield Path(folder).resolve()
