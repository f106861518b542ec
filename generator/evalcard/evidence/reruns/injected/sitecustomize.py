"""Python runs this as it starts. It imports from the worktree whatever it would import from the user's checkout.

After `pip install -e .`, every commit would otherwise run today's code.
"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit


def installed_from(checkout: Path) -> dict[Path, bool]:
    """The record of each package that pip installed from a folder of the checkout, and whether it is editable."""
    found = {}
    for file in (file for folder in sys.path for file in Path(folder).glob("*.dist-info/direct_url.json")):
        origin = json.loads(file.read_text(encoding="utf-8"))
        folder = Path(unquote(urlsplit(origin["url"]).path)).resolve()
        if "dir_info" in origin and checkout in (folder, *folder.parents):
            found[file.parent] = bool(origin["dir_info"].get("editable"))
    return found


class _Redirect:
    def __init__(self, checkout: Path, worktree: Path) -> None:
        self._checkout, self._worktree = checkout, worktree
        self._copies = {
            str(record.parent / line.partition(",")[0])
            for record, is_editable in installed_from(checkout).items()
            if not is_editable
            for line in (record / "RECORD").read_text(encoding="utf-8").splitlines()
        }

    def twin(self, path: str) -> str | None:
        """None for what the commit lacks, such as .venv."""
        real = Path(path).resolve()
        if self._checkout not in (real, *real.parents):
            return None
        twin = self._worktree / real.relative_to(self._checkout)
        return str(twin) if twin.exists() else None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = (
            each for each in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(each, "find_spec")
        )
        spec = next(filter(None, (each.find_spec(name, path, target) for each in later)), None)
        if not (spec and spec.origin and spec.has_location):
            return spec
        if spec.origin in self._copies:
            raise RuntimeError(f"{name} is an installed copy, the same at every commit; use `pip install -e`")
        twin = self.twin(spec.origin)
        return spec_from_file_location(name, twin) if twin else spec


def _log_opened_files(checkout: str, log: Path) -> None:
    """Write down each file of the checkout that is opened, since it is the same at every commit."""
    log.touch()
    seen = {os.path.realpath(log)}

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            # An error here would fail the command's own open().
            with suppress(OSError, ValueError):
                path = os.path.realpath(os.fsdecode(arguments[0]))
                if path.startswith(checkout) and path not in seen:
                    seen.add(path)
                    with log.open("ab") as file:
                        file.write(os.fsencode(path) + b"\0")

    sys.addaudithook(hook)


def _start() -> None:
    here = Path(__file__).parent
    redirect = _Redirect(Path(os.environ["EVALCARD_CHECKOUT"]), Path(os.environ["EVALCARD_WORKTREE"]))
    sys.meta_path.insert(0, redirect)
    sys.path[:] = [place for each in sys.path for place in (redirect.twin(each), each) if place is not None]
    _log_opened_files(os.environ["EVALCARD_CHECKOUT"], here / "opened")
    # The system may have a module of this name too.
    spec = PathFinder.find_spec(__name__, [each for each in sys.path if Path(each) != here])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize":
    _start()
