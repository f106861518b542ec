"""Errors that users see as a message, never as a traceback."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evalcard.support.formatting import listed


def quoted(value: object) -> str:
    """Quote a value for a message. A long one is left out, not cut: half a secret would slip past redaction."""
    text = repr(value)
    return text if len(text) <= 80 else "a long value"


class EvalcardError(Exception):
    """Something stopped evalcard from running. The message says what, where and how to fix it."""


class FormatError(EvalcardError):
    """A fault in the file being read. Whoever opened the file adds its name."""


@dataclass(frozen=True, order=True)
class InputFile:
    """A result file. `path` finds it on this machine; `name` is the part of it that is safe to publish."""

    name: str
    path: str


@dataclass(frozen=True, order=True)
class Problem:
    files: tuple[InputFile, ...]
    message: str
    is_about_results: bool = True

    def __str__(self) -> str:
        return f"{listed([file.path for file in self.files])}: {self.message}"


def problem_messages(problems: Sequence[Problem]) -> list[str]:
    """Write a message for each problem. Problems with the same fix share one."""
    alike: dict[object, list[Problem]] = {}
    for problem in problems:
        alike.setdefault(problem.message.partition("\n\n")[2] or problem, []).append(problem)
    messages = []
    for first, *others in alike.values():
        cause, gap, lines = str(first).partition("\n\n")
        more = f"\nThe same goes for {listed([each.files[0].path for each in others], 2)}." if others else ""
        messages.append(f"{cause}{gap}{lines}{more}")
    return messages


def preview_hint(paths: Iterable[object]) -> str:
    command = shlex.join(["evalcard", "preview", *map(str, paths)])
    return f"To see how files are read, and a draft for those that are not: {command}"


class BadFilesError(EvalcardError):
    """Reports every unreadable file at once, so that one round of fixes is enough."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        *self.messages, last = problem_messages(self.problems)
        command = shlex.join(["evalcard", "preview", self.problems[-1].files[0].path])
        hinted = f"{last}\nSee: {command}" if "\n" in last else f"{last}. See: {command}"
        self.messages.append(hinted if self.problems[-1].is_about_results else last)
        super().__init__("\n".join(self.messages))
