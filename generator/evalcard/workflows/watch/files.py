"""Read the candidates folder: the registry, the prescreen scores and the watch reports."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from evalcard.history.records import has_changed
from evalcard.ingest.yaml_files import with_plain_keys, yaml_files, yaml_records
from evalcard.model.config import Config, read_text
from evalcard.model.redaction import Redactor
from evalcard.support.errors import EvalcardError, InputFile, quoted
from evalcard.support.validation import explain
from evalcard.workflows.watch.prescreen import Prescreen
from evalcard.workflows.watch.registry import Registry
from evalcard.workflows.watch.report import SourceState, WatchReport

_ADDRESSES = ("url", "evidence")


@dataclass
class Watchlist:
    folder: Path
    registry: Registry | None = None
    prescreen: Prescreen | None = None
    reports: dict[Path, WatchReport] = field(default_factory=dict)
    """Oldest first."""
    faults: list[tuple[InputFile, str]] = field(default_factory=list)
    """Each message begins with the file's path."""

    @property
    def latest(self) -> WatchReport | None:
        return next(reversed(self.reports.values()), None)

    def require_sound(self) -> Registry:
        if self.faults:
            raise EvalcardError("\n".join(message for _, message in self.faults))
        if self.registry is None:
            raise EvalcardError(
                f"{self.folder / 'registry.yaml'}: no such file; `evalcard schema registry` describes it"
            )
        return self.registry

    def last_request(self, candidate: str, source: str) -> str | None:
        """The hash of the request with which the source was last read."""
        checks = (check for report in reversed(self.reports.values()) for check in report.sources)
        own = (each for each in checks if (each.candidate, each.source) == (candidate, source))
        return next((each.request for each in own if each.failure is None), None)

    def states(self) -> dict[tuple[str, str], SourceState]:
        """Work out each source's state from every report in turn, since one may be accepted after the next is written."""
        states: dict[tuple[str, str], SourceState] = {}
        requests: dict[tuple[str, str], str | None] = {}
        for report in self.reports.values():
            for check in report.sources:
                key = check.candidate, check.source
                # A source's oldest report stands for any earlier ones that were deleted.
                state = states.get(key, check.state)
                if check.failure is None and check.state.latest:
                    is_edited = has_changed(requests.get(key), check.request)
                    value, requests[key] = check.state.latest, check.request
                    state = state.after_reading(value, report.at, is_edited=is_edited)
                states[key] = state.accepted() if report.accepted else state
        return states


def read_watchlist(config: Config) -> Watchlist:
    """Read the candidates folder. Faults are returned, not raised, so that they cannot stop the night's build."""
    found, redactor = Watchlist(config.resolve(config.candidates)), Redactor(config.redact, personal=False)

    def attempt(path: Path, read: Callable[[Path], None]) -> None:
        try:
            read(path)
            return
        except ValidationError as error:
            message = f"{path}: {explain(error)}"
        except EvalcardError as error:
            message = str(error)
        except (ValueError, RecursionError) as error:
            message = f"{path}: {error}"
        found.faults.append((InputFile(redactor.text(path.name), str(path)), redactor.text(message)))

    def written(path: Path) -> None:
        if path.stem.lower() == "registry" and found.registry is None:
            found.registry = Registry.model_validate(_document(path, redactor))
        elif path.stem.lower() == "prescreen" and found.prescreen is None:
            found.prescreen = _prescreen(path, found.registry, redactor)
        else:
            raise EvalcardError(f"{path}: the folder takes one registry.yaml and one prescreen.yaml")

    def report(path: Path) -> None:
        read = WatchReport.model_validate(_json(path, redactor))
        if twin := next((other for other, each in found.reports.items() if each.at == read.at), None):
            raise EvalcardError(f"{path}: has the same time as {twin.name}; keep one")
        found.reports[path] = read

    files = yaml_files([found.folder] if found.folder.is_dir() else [])
    for path in sorted(files, key=lambda path: path.stem.lower() != "registry"):
        attempt(path, written)
    for path in sorted(found.folder.glob("reports/*.json")):
        attempt(path, report)
    found.reports = dict(sorted(found.reports.items(), key=lambda entry: entry[1].at))
    if (found.reports or found.prescreen) and not (found.registry or found.faults):
        attempt(found.folder / "registry.yaml", written)
    return found


def _document(path: Path, redactor: Redactor) -> object:
    records = yaml_records(path)
    if len(records) != 1:
        raise EvalcardError(f"{path}: expected one set of keys; see `evalcard schema {path.stem.lower()}`")
    return _redacted(with_plain_keys(records[0]), redactor)


def _json(path: Path, redactor: Redactor) -> object:
    try:
        return _redacted(json.loads(read_text(path)), redactor)
    except json.JSONDecodeError as error:
        raise EvalcardError(f"{path}: not valid JSON: {error}") from None


def _redacted(value: object, redactor: Redactor, under: str = "") -> object:
    """Redact a document's strings as the names of runs are, so that they still match.

    A secret in an address is refused.
    """
    if isinstance(value, dict):
        return {redactor.name(str(key)): _redacted(each, redactor, str(key)) for key, each in value.items()}
    if isinstance(value, list):
        return [_redacted(each, redactor) for each in value]
    if not isinstance(value, str) or redactor.is_clean(value):
        return value
    if under.lower() in _ADDRESSES:
        raise ValueError(f"{under}: the address holds a credential and would be published; remove it")
    return redactor.name(value)


def _prescreen(path: Path, registry: Registry | None, redactor: Redactor) -> Prescreen:
    prescreen = Prescreen.model_validate(_document(path, redactor))
    if registry and (unknown := prescreen.scores.keys() - {each.name for each in registry.candidates}):
        raise EvalcardError(f"{path}: {quoted(min(unknown))} is not in the registry; add it there first")
    return prescreen
