"""Put a finished site in place without harming anything else in its folder."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from evalcard.ingest.discover import MANIFEST
from evalcard.support.disk_space import needing_room
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed
from evalcard.support.parallel import on_two_cores

_STAGING = ".evalcard-staging"
_SIGNATURE = b'<meta name="generator" content="evalcard">'

File = tuple[str, str | bytes]
Later = Callable[[], Iterable[File]]
"""Makes files when its turn comes, perhaps in another process."""
Progress = Callable[[Sequence[Any], str], Iterable[Any]]


class _Staged(NamedTuple):
    place: int
    name: str
    draft: str
    size: int


def check_folder(out: Path, inputs: Iterable[Path]) -> None:
    if any(place.is_symlink() and not place.exists() for place in (out, *out.parents)):
        raise EvalcardError(f"{out}: this path holds a broken symbolic link; give --out a folder")
    if out.exists() and not out.is_dir():
        raise EvalcardError(f"{out}: this is a file; give --out a folder")
    if any(os.path.realpath(path) == os.path.realpath(out) for path in inputs):
        raise EvalcardError(f"{out}: the results are in this folder; give --out a folder of its own")


def write_site(out: Path, files: Iterable[File | Later], track: Progress = lambda items, _: items) -> int:
    """Write every file aside, then move each into place in the order given. Returns their total size."""
    with needing_room(out), _empty_folder(out / _STAGING) as staging:
        staged = _stage(staging, files, track)
        names = [each.name for each in staged]
        earlier = written_earlier(out)
        _refuse_to_replace_others(out, names, earlier)
        # Listing both sets first lets the next build tidy up after one that is killed half-way.
        _write_manifest(out, earlier.union(names))
        for folder in {os.path.dirname(name) for name in names}:  # noqa: PTH120
            (out / folder).mkdir(parents=True, exist_ok=True)
        for each in staged:
            os.replace(each.draft, f"{out}/{each.name}")  # noqa: PTH105
        for name in earlier.difference(names):
            _remove(out, name)
        _write_manifest(out, set(names))
    return sum(each.size for each in staged)


def _stage(staging: Path, files: Iterable[File | Later], track: Progress) -> list[_Staged]:
    def write(job: tuple[int, Later]) -> list[_Staged]:
        written = []
        for part, (name, content) in enumerate(job[1]()):
            draft = f"{staging}/{job[0]}.{part}"
            # pathlib would take longer than the writing.
            with open(draft, "wb") as file:  # noqa: PTH123
                size = file.write(content.encode() if isinstance(content, str) else content)
            written.append(_Staged(job[0], name, draft, size))
        return written

    staged, later = [], []
    for place, each in enumerate(files):
        if callable(each):
            later.append((place, each))
        else:
            staged += write((place, partial(list, [each])))
    for _, written in zip(track(later, "Writing"), on_two_cores(write, later), strict=True):
        staged += written
    return sorted(staged, key=lambda each: each.place)


@contextmanager
def _empty_folder(folder: Path) -> Iterator[Path]:
    """Provide an empty folder and remove it afterwards, clearing whatever a killed build left."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _refuse_to_replace_others(out: Path, names: list[str], earlier: set[str]) -> None:
    index = out / "index.html"
    is_our_index = index.is_file() and _SIGNATURE in index.read_bytes()
    # A host may drop the manifest, being a dotfile; a fresh clone holds the history alone.
    if is_our_index and not earlier:
        return
    ours = (
        earlier - {"index.html"}
        | {"history.jsonl", ".nojekyll"}
        | ({"index.html"} if is_our_index else set())
    )
    top = {path.name.casefold() for path in out.iterdir()}
    unknown = (name for name in names if name not in ours and name.partition("/")[0].casefold() in top)
    if others := sorted(name for name in unknown if (out / name).exists()):
        raise EvalcardError(
            f"{out}: evalcard did not write {listed(others)} and will not replace it; move it or choose another --out"
        )


def written_earlier(out: Path) -> set[str]:
    """The files that the folder's manifest lists."""
    manifest = out / MANIFEST
    return (
        set(manifest.read_text(encoding="utf-8", errors="replace").splitlines())
        if manifest.exists()
        else set()
    )


def _write_manifest(out: Path, names: set[str]) -> None:
    draft = out / _STAGING / MANIFEST
    draft.write_bytes("".join(f"{name}\n" for name in sorted(names)).encode())
    draft.replace(out / MANIFEST)


def _remove(out: Path, name: str) -> None:
    top = out.resolve()
    path = (out / name).resolve()
    # The manifest may be committed, and so edited by anyone.
    if (
        not path.is_relative_to(top)
        or not path.is_file()
        or any(part.startswith(".") for part in Path(name).parts)
    ):
        return
    path.unlink()
    with suppress(OSError):
        for folder in path.relative_to(top).parents[:-1]:
            (top / folder).rmdir()
