"""Write a report, and record that a person accepted one."""

from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from evalcard.support.errors import EvalcardError
from evalcard.support.files import write_whole
from evalcard.support.validation import explain
from evalcard.workflows.watch.files import Watchlist
from evalcard.workflows.watch.report import Acceptance, WatchReport


def save(watchlist: Watchlist, report: WatchReport) -> Path:
    path = watchlist.folder / "reports" / f"{report.at:%Y-%m-%dT%H-%M-%SZ}.json"
    _write(path, report)
    return path


def accept(watchlist: Watchlist, named: Path, by: str, at: datetime) -> Path:
    """Mark a report as accepted.

    It must be named, since a newer one may have arrived after the person read theirs.
    """
    watchlist.require_sound()
    found = (
        path for path in watchlist.reports if named.resolve() == path.resolve() or str(named) == path.name
    )
    if (path := next(found, None)) is None:
        raise EvalcardError(f"{named}: no such report; name a file in {watchlist.folder / 'reports'}")
    report = watchlist.reports[path]
    if report.accepted:
        raise EvalcardError(f"{path}: already accepted by {report.accepted.by}")
    if at < report.at:
        raise EvalcardError(f"{path}: cannot be accepted before it was written; check the time")
    try:
        acceptance = Acceptance(by=by, at=at)
    except ValidationError as error:
        raise EvalcardError(f"--{explain(error)}") from None
    _write(path, report.model_copy(update={"accepted": acceptance}))
    return path


def _write(path: Path, report: WatchReport) -> None:
    unsaid = None if report.example else {"example"}
    write_whole(
        path, report.model_dump_json(indent=2, by_alias=True, exclude_none=True, exclude=unsaid) + "\n"
    )
