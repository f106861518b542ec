"""A score file of the Berkeley Function Calling Leaderboard: a line of totals, then one for each failure."""

import re

from evalcard.formats.source import Source
from evalcard.model.run import Run

NAME = "bfcl"

_FILE_NAME = re.compile(r"BFCL_v\d+_(.+)_score\.json")
_TOTALS = {"accuracy", "correct_count", "total_count"}


def recognise(source: Source) -> bool:
    if not source.has_keys(*_TOTALS):
        return False
    first, *failures = source.records
    if not failures:
        return first.keys() == _TOTALS or bool(_FILE_NAME.fullmatch(source.name))
    return all("id" in line and "total_count" not in line for line in failures)


def read(source: Source) -> list[Run]:
    """Read the file as a run's totals, since it does not name the passes."""
    totals, *failures = source.records
    model = next((line["model_name"] for line in failures if line.get("model_name")), None)
    suite = NAME
    if named := _FILE_NAME.fullmatch(source.name):
        suite = f"{NAME}/{named[1]}"
        # A file with no failure names no model, so the folder below score/ comes first.
        if below := re.search(r".*/score/([^/]+)/", source.path.absolute().as_posix()):
            model = below[1]
    counts = {"passed": totals["correct_count"], "scored": totals["total_count"]}
    return [source.run(suite=suite, candidate=model, model=model, totals=counts)]
