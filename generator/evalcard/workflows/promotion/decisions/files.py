"""Read decision records."""

from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from evalcard.ingest.yaml_files import with_plain_keys, yaml_files, yaml_records
from evalcard.model.config import Config
from evalcard.model.redaction import Redactor
from evalcard.support.errors import EvalcardError, InputFile
from evalcard.support.validation import explain
from evalcard.workflows.promotion.decisions.record import TOPICS, Decision


class Decisions(NamedTuple):
    complete: list[tuple[InputFile, Decision]]
    faults: list[tuple[InputFile, str]]
    """Each message begins with the file's path."""


def read_decisions(config: Config) -> Decisions:
    """Read every decision record. Faults are returned, not raised, so that a draft cannot stop the night's build."""
    found = Decisions([], [])
    folder, redactor = config.resolve(config.decisions), Redactor(config.redact, personal=False)
    for path in yaml_files([folder] if folder.exists() else []):
        file = InputFile(redactor.text(_name(path, folder)), str(path))
        try:
            for record in yaml_records(path):
                decision = Decision.model_validate(with_plain_keys(record))
                found.complete.append((file, _redacted(decision, redactor, config.redactor(decision.suite))))
        except ValidationError as error:
            found.faults.append((file, redactor.text(f"{path}: {explain(error)}")))
        except EvalcardError as error:
            found.faults.append((file, redactor.text(str(error))))
    return found


def _name(path: Path, folder: Path) -> str:
    return path.name if path == folder else path.relative_to(folder).as_posix()


def _redacted(decision: Decision, redactor: Redactor, of_runs: Redactor) -> Decision:
    """Redact a record. Names are redacted as those of runs are, so that the two still match."""
    names = ("suite", "candidate", "stage", "run")
    update = {key: of_runs.name(name) for key in names if (name := getattr(decision, key))}
    update |= {key: redactor.text(getattr(decision, key)) for key in ("approver", *TOPICS)}
    return decision.model_copy(update=update)
