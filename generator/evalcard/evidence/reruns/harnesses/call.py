"""One request for trials, with what every harness needs to answer it."""

import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from evalcard.evidence.reruns import injected
from evalcard.evidence.reruns.results import Subject
from evalcard.formats.source import Record
from evalcard.ingest.collect import Inputs
from evalcard.model.config import Config
from evalcard.support.processes import Finished


@dataclass(kw_only=True)
class Call:
    command: Sequence[str]
    subject: Subject
    names: Sequence[str]
    trials: int
    config: Config
    history: Sequence[Inputs]
    scratch: Path
    out: Path
    """For the results. Whatever else is written goes to `scratch`."""
    modules: Path
    """A folder that comes first in PYTHONPATH."""
    run: Callable[[Sequence[str], Mapping[str, str]], Finished]
    """Runs a command with more variables. Raises NoEvidenceError if it crashes."""
    rename: Callable[[Record], str] | None = None
    """Set by a harness whose results do not name a trial's scenario as the history does."""


def inject(name: str, folder: Path) -> Path:
    """Copy a helper into `folder`, so that the command finds nothing else of evalcard's beside it."""
    folder.mkdir(exist_ok=True)
    return Path(shutil.copy(Path(injected.__file__).with_name(name), folder))


def take_options(
    command: Sequence[str], names: Collection[str], most: int | None = None
) -> tuple[list[str], list[str]]:
    """Remove these options from a command. Return the rest, and their values: at `most` so many words each."""
    kept, values, words = [], [], list(command)
    while words:
        name, equals, value = (word := words.pop(0)).partition("=")
        if name not in names:
            kept.append(word)
            continue
        own = [] if equals else list(takewhile(lambda each: not each.startswith("-"), words[:most]))
        values += [value] if equals else own
        del words[: len(own)]
    return kept, values
