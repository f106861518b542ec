"""The user's own program, given as one line."""

import shutil

from evalcard.support.errors import EvalcardError
from evalcard.support.processes import split_command


def parse_command(line: str, option: str = "--command") -> list[str]:
    """Split a command into words, and check that its program exists.

    It is checked at once, so that a mistake shows on the day it is made and not on the night of a rerun.
    """
    try:
        words = split_command(line)
    except ValueError as error:
        raise EvalcardError(f"{option}: {error}; check its quotes") from None
    if not (words and shutil.which(words[0])):
        raise EvalcardError(f"{option}: no program named {' '.join(words[:1])!r} was found; check PATH")
    return words
