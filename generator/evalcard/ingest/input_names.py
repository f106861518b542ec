"""promptfoo tests that have no description, and so are named by their inputs, as in `question=Where is it?`."""

import re

from evalcard.formats.names import digest
from evalcard.formats.promptfoo import reader as promptfoo
from evalcard.model.run import Run

_VARIABLES = re.compile(r"[\w.-][\w .-]{0,40}(?<! )=")
_VERSION = re.compile(r"[0-9a-f]{8}")
HIDDEN = "test #"


def hidden(name: str) -> str:
    """It follows from the name alone, so a stored run and tonight's agree on it."""
    return f"{HIDDEN}{digest(name)}" if _VARIABLES.match(name) else name


def hide(run: Run) -> None:
    """A run that does not name its reader is known by promptfoo's versions, or by a candidate with a prompt."""
    if run.reader not in (None, promptfoo.NAME):
        return
    for row in run.rows:
        if "=" in row["scenario"] and _VERSION.fullmatch(row.get("version") or ""):
            row["scenario"] = hidden(row["scenario"])
    if run.totals and run.totals.recorded and " / " in run.candidate:
        for _, names in run.totals.recorded:
            if isinstance(names, list):
                names[:] = map(hidden, names)
