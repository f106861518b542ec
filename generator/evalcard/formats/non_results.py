"""Recognise what is often committed in place of results, such as a traceback.

If such a file were skipped, the gate would judge an older run.
"""

import re
from collections.abc import Mapping
from typing import Any

from evalcard.support.errors import FormatError

_CAUSES = {
    r"\Aversion https://(git-lfs|hawser)\.github\.com/spec/": (
        "a Git LFS pointer, not the file itself; run `git lfs pull`, or check out with `lfs: true`"
    ),
    r"(?m)^<{7} \S": "it holds a merge conflict; resolve it",
    r"(?m)^Traceback \(most recent call last\):": (
        "it holds a traceback, not results; run the evaluation again or remove it"
    ),
}


def refuse(text: str) -> None:
    """Raise FormatError if the text is a Git LFS pointer, a merge conflict or a traceback."""
    for pattern, cause in _CAUSES.items():
        if re.search(pattern, text):
            raise FormatError(cause)


def is_an_error(document: Mapping[str, Any]) -> bool:
    """Whether it is what a script or an API writes on failing: an error, and no list of anything else."""
    named = {key.lower(): value for key, value in document.items()}
    error = named.pop("error", None) or named.pop("exception", None)
    return (
        bool(error)
        and isinstance(error, str | dict)
        and not any(isinstance(each, list | dict) and each for each in named.values())
    )
