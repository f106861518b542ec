"""Find the scenarios that were added to an acceptance matrix, or edited, since its last run."""

import shlex
from pathlib import Path
from typing import NamedTuple

from evalcard.health.check import Check
from evalcard.history.records import has_changed
from evalcard.history.suite import Suite
from evalcard.history.track import Track
from evalcard.ingest.scenarios import as_in_results, read_scenarios
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed

MATRIX_PARAM = "matrix"
"""Among a run's `params`, where its scenarios are, if the configuration does not say."""


class Untested(NamedTuple):
    scenarios: list[str]
    failure: Check


def untested(suite: Suite, track: Track) -> Untested | None:
    run = track.latest
    if not run.all_must_pass or run.grain == "totals":
        return None
    config = suite.config
    try:
        places = list(map(config.resolve, suite.settings.scenarios)) or _recorded_places(suite, track)
        found = read_scenarios(places).values() if places else ()
    except (EvalcardError, ValueError, OSError):
        message = "The matrix's files cannot be read; `evalcard accept` says why."
        return Untested([], Check("untested", None, "a readable matrix", message))
    ran = suite.results[run.run_id]
    names = [
        name
        for name, each in as_in_results(found, suite.settings.aliases, config.redactor(suite.name)).items()
        if name not in ran or has_changed(ran[name].version, each.version)
    ]
    message = f"Added or edited since the last run, and so untested: {listed(names, 10)}."
    return Untested(names, Check("untested", len(names), "<= 0", message)) if names else None


def _recorded_places(suite: Suite, track: Track) -> list[Path]:
    """The matrix's files as the run names them. Only those in this project count, as a run file is untrusted."""
    home = suite.config.resolve(".").resolve()
    named = ((home / each).resolve() for each in shlex.split(track.latest.params.get(MATRIX_PARAM, "")))
    return [each for each in named if each.is_relative_to(home) and each.exists()]
