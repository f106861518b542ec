"""Scenarios that are named by their inputs, as a promptfoo test with no description is: `question=Where is it?`."""

import re
from itertools import repeat
from typing import cast

from evalcard.formats.promptfoo.names import HIDDEN, public_name
from evalcard.formats.source import Record
from evalcard.model.run import Run

# A description is followed by a digest of the variables, so before one only a short key counts.
_VARIABLES = re.compile(r"[^=<>!]{1,40}(?<! )=|[^=]+(?<! )=(?!.* #[0-9a-f]{8}$)")


def hidden(name: str) -> str:
    """Replace a name that looks like a test's variables with a digest.

    This is for names with no `public_name`, such as those in the configuration.
    """
    return public_name(name) if _VARIABLES.match(name) else name


def rename(row: Record, name: str) -> None:
    """Rename a row's scenario, keeping the new name hidden if the old one was."""
    if "public_name" in row or row["scenario"].startswith(HIDDEN):
        row["public_name"] = hidden(name)
    row["scenario"] = name


def settle(run: Run, *, are_published: bool) -> None:
    """Give each scenario its one final name: its input if inputs are published, else its `public_name`.

    A line of history counts as promptfoo's if its candidate names a prompt.
    """
    rows = cast("list[Record]", run.rows)
    for row in rows if any(map(dict.get, rows, repeat("public_name"))) else ():
        if (name := row.pop("public_name", None)) and not are_published:
            row["scenario"] = name
    if not are_published and " / " in run.candidate:
        for names in run.recorded_names:
            names[:] = map(hidden, names)
