"""How commands find their scenario files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed

if TYPE_CHECKING:
    from evalcard.model.config import Config
    from evalcard.model.scenario import Scenario

ScenarioPaths = Annotated[
    list[Path] | None,
    typer.Argument(metavar="SCENARIOS", help="Scenario files or folders. Default: the suite's `scenarios`."),
]

_USUAL_FOLDER = "data/scenarios"


def choose_scenarios(
    paths: list[Path] | None, suite: str | None, config: "Config"
) -> "tuple[str, list[Path], dict[str, Scenario]]":
    """Return the suite's name, its scenario paths and its scenarios.

    A missing name or path is found from the other.
    """
    from evalcard.ingest.scenarios import read_scenarios

    homes = {
        name: list(map(config.resolve, own.scenarios)) for name, own in config.suites.items() if own.scenarios
    }
    if paths:
        owners = (
            name
            for name, places in homes.items()
            for place in places
            if paths[0].resolve().is_relative_to(place.resolve())
        )
        suite = suite or next(owners, None)
    elif suite is None and len(homes) > 1:
        raise EvalcardError(f"{listed(sorted(homes), 20)} have scenarios; choose one with --suite")
    else:
        suite = suite or next(iter(homes), None)
        paths = list(map(config.resolve, config.settings(suite or "").scenarios or [_USUAL_FOLDER]))
    # A folder's name stays the same from run to run, where the files chosen from it may not.
    folder = paths[0] if paths[0].is_dir() else paths[0].parent
    return suite or folder.resolve().name or "scenarios", paths, read_scenarios(paths, console.warn)
