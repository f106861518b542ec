"""Results go to stdout; progress, warnings and errors go to stderr."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from evalcard.support.formatting import printable

Item = TypeVar("Item")

COULD_NOT_RUN = 1
SAID_NO = 2

# A runner obeys ::name:: at the start of a line, even if indented, and ##[name] anywhere in one.
_RUNNER_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#\w*\[)")


def say(*lines: str) -> None:
    """Print lines for a person to read. Data, such as JSON, CSV or Markdown, is printed as it is."""
    print(*map(_inert, lines), sep="\n", flush=True)


def tell(message: str) -> None:
    print(_inert(message), file=sys.stderr)


def _inert(text: str) -> str:
    """Keep names from results from moving a terminal's cursor, or being read as a CI runner's command."""
    return "\n".join(_RUNNER_COMMAND.sub(r"\g<0> ", printable(line)) for line in text.split("\n"))


def warn(message: str) -> None:
    tell(f"warning: {message}")


def error(message: str) -> None:
    from evalcard.model.redaction import Redactor

    tell(f"error: {Redactor().text(message)}")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def track(items: Sequence[Item], description: str = "Reading") -> Iterable[Item]:
    """Show progress on a terminal, and nothing in CI or a pipe."""
    if not sys.stderr.isatty() or os.environ.get("CI"):
        return items
    from rich import progress
    from rich.console import Console

    return progress.track(items, description, console=Console(stderr=True), transient=True)
