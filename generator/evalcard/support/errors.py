"""Errors that users see as a message, never as a traceback."""

from collections.abc import Iterable
from dataclasses import dataclass

from evalcard.support.formatting import listed


def quoted(value: object) -> str:
    """A value for a message. A long one is left out, not cut: half a secret would slip past redaction."""
    text = repr(value)
    return text if len(text) <= 80 else "a long value"


class EvalcardError(Exception):
    """Something stopped evalcard from running. The message says what, where and how to fix it."""


class FormatError(EvalcardError):
    """A fault in the file being read. Whoever opened the file adds its name."""


@dataclass(frozen=True, order=True)
class InputFile:
    """`path` finds the file on this machine; `name` is the part of it that is safe to publish."""

    name: str
    path: str


@dataclass(frozen=True, order=True)
class Problem:
    files: tuple[InputFile, ...]
    message: str

    def __str__(self) -> str:
        return f"{listed([file.path for file in self.files])}: {self.message}"


class BadFilesError(EvalcardError):
    """Every unreadable file at once, so that one round of fixes is enough."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))
