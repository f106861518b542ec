"""Results go to stdout; progress, warnings and errors go to stderr."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")

COULD_NOT_RUN = 1
SAID_NO = 2


def tell(message: str) -> None:
    # The indent keeps a line of someone's results from being read as a CI runner's ::command::.
    print(message.replace("\r", " ").replace("\n::", "\n  : :"), file=sys.stderr)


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
