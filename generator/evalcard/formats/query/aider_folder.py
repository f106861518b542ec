"""Read the folder of aider's benchmark, which has a hidden file for each exercise.

The first file yields the whole run.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from evalcard.formats import companions
from evalcard.formats.source import Record, Source

RESULTS = ".aider.results.json"
KEY = "aider_exercise"
"""Added to each record: the exercise's name."""

_PRACTICE = ("exercises", "practice")


def is_side_file(source: Source) -> bool:
    """Whether it is a later exercise's results, or any other file of an exercise, such as its package.json."""
    if source.settings.is_mapped:
        return False
    if source.name != RESULTS:
        return not source.is_named and source.about_folder(_is_in_an_exercise)
    own = companions.folder_of(source)
    first = next((folder for folder in _exercises(own) if source.is_input(folder / RESULTS)), own)
    return first != own


def records(source: Source) -> list[Record]:
    """One record for each exercise of the run, whether it has a result or not."""
    if source.name != RESULTS:
        return source.records
    own = companions.folder_of(source)
    found, source.origins = [], [source.path]
    for folder in _exercises(own):
        name = f"{folder.parents[2].name}/{folder.name}" if _is_polyglot(folder) else folder.name
        if folder == own:
            found.append(source.document | {KEY: name})
        elif source.is_input(folder / RESULTS) and (other := source.other(folder / RESULTS)):
            source.origins.append(other.path)
            found.append(companions.document(source, other.path) | {KEY: name})
        elif _is_polyglot(folder) or _has_results(folder) or (folder / ".docs").is_dir():
            found.append({KEY: name, "is_missing": True})
    return found


def _exercises(one: Path) -> Iterator[Path]:
    """The folders that may be exercises of the same run: RUN/NAME, or RUN/LANGUAGE/exercises/practice/NAME."""
    if not _is_polyglot(one):
        return _folders(one.parent)
    places = (language.joinpath(*_PRACTICE) for language in _folders(one.parents[3]))
    return (folder for place in places if place.is_dir() for folder in _folders(place))


def _folders(parent: Path) -> Iterator[Path]:
    with os.scandir(parent) as entries:
        names = sorted(entry.name for entry in entries if entry.is_dir())
    return (parent / name for name in names)


def _is_polyglot(exercise: Path) -> bool:
    return exercise.parts[-3:-1] == _PRACTICE and len(exercise.parents) > 3


def _has_results(folder: Path) -> bool:
    return os.access(f"{folder}/{RESULTS}", os.F_OK)


def _is_in_an_exercise(folder: Path) -> bool:
    return any(map(_has_results, (folder, *folder.parents)))
