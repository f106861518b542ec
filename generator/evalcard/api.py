"""The Python API: write a run, load runs, build the site."""

import warnings
from os import PathLike
from pathlib import Path

from pydantic import ValidationError

from evalcard.ingest.collect import Inputs, collect, run_key
from evalcard.ingest.save import save_run
from evalcard.ingest.spool import temporary_spool
from evalcard.model.config import Config
from evalcard.model.run import Run
from evalcard.support.errors import EvalcardError, FormatError
from evalcard.support.validation import explain

Location = str | PathLike[str]


def write_run(run: Run, folder: Location | None = None, *, config: Location | None = None) -> Path:
    """Save `run` with secrets redacted, by default in the configured `data` folder, and return its path."""
    settings = _inputs((), config).config
    try:
        # A copy, checked again, since its rows may have been edited since it was made.
        checked = Run.model_validate(run.model_dump() if isinstance(run, Run) else run)
        return save_run(checked, Path(folder or settings.runs_folder), settings.redactor(checked.suite))
    except (FormatError, ValidationError) as error:
        fault = explain(error) if isinstance(error, ValidationError) else error
        raise EvalcardError(f"the run was not written: {fault}") from None


def load_runs(*paths: Location, config: Location | None = None) -> list[Run]:
    """Read results in any known format: oldest first, shards joined, each run once, secrets redacted."""
    with temporary_spool() as spool:
        collection = collect(_inputs(paths, config), spool, as_written=True)
        collection.require_readable()
        runs = [
            run.whole().model_copy(update={"complete": False}) if run.missing_shards else run.whole()
            for run in collection.runs
        ]
    return sorted(runs, key=lambda run: (run.at, run_key(run)))


def build(
    *paths: Location, out: Location | None = None, config: Location | None = None, prune: bool = False
) -> Path:
    """Write the site as `evalcard build` does, and return the path of its index.html."""
    from evalcard.publish.site.build import build_site
    from evalcard.workflows.tabs import WORKFLOW_TABS

    return build_site(_inputs(paths, config, out), WORKFLOW_TABS, prune=prune).index


def _inputs(paths: tuple[Location, ...], config: Location | None, out: Location | None = None) -> Inputs:
    return Inputs(
        config=Config.load(None if config is None else Path(config)),
        paths=[Path(path) for path in paths],
        out=None if out is None else Path(out),
        warn=lambda message: warnings.warn(message, stacklevel=2),
    )
