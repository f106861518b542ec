"""Read the rows of the audit matrix."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from evalcard.formats.source import Record
from evalcard.ingest.yaml_files import with_plain_keys, yaml_files, yaml_records
from evalcard.model.audit import Combination
from evalcard.model.config import Config
from evalcard.model.redaction import Redactor
from evalcard.support.errors import EvalcardError, InputFile
from evalcard.support.validation import explain
from evalcard.workflows.audit.row import AuditRow


class WrittenRow(NamedTuple):
    file: InputFile
    number: int
    combination: Combination | None
    """Known even for most malformed rows, which then keep their place in the grid."""
    row: AuditRow | None
    fault: str | None


class AuditFiles(NamedTuple):
    rows: list[WrittenRow]
    unreadable: list[tuple[InputFile, str]]


def read_audit(config: Config) -> AuditFiles:
    """Read every audit row. Faults are returned, not raised, so that a draft cannot stop the night's build."""
    found = AuditFiles([], [])
    folder, redactor = config.resolve(config.audit.folder), Redactor(config.redact, personal=False)
    for path in yaml_files([folder] if folder.exists() else []):
        name = Path(path.name) if path == folder else path.relative_to(folder)
        file = InputFile(redactor.text(name.as_posix()), redactor.text(str(path)))
        try:
            records = yaml_records(path)
        except EvalcardError as error:
            found.unreadable.append((file, redactor.text(str(error))))
            continue
        for number, record in enumerate(records, start=1):
            found.rows.append(_row(file, number, with_plain_keys(record), redactor))
    return found


def _row(file: InputFile, number: int, record: Record, redactor: Redactor) -> WrittenRow:
    parts = [record.get(key) for key in Combination._fields]
    names = [redactor.name(part.strip()) for part in parts if isinstance(part, str) and part.strip()]
    combination = Combination(*names) if len(names) == len(parts) else None
    # Before validation, whose messages quote values. Paths and SHAs must stay exact to be looked up.
    clean = {
        key: value if key in ("evidence", "commit") else _redacted(value, redactor)
        for key, value in record.items()
    }
    try:
        row = AuditRow.model_validate(clean | (combination._asdict() if combination else {}))
    except ValidationError as error:
        return WrittenRow(file, number, combination, None, redactor.text(explain(error)))
    return WrittenRow(file, number, combination, row, None)


def _redacted(value: Any, redactor: Redactor) -> Any:
    if isinstance(value, list):
        return [redactor.text(each) if isinstance(each, str) else each for each in value]
    return redactor.text(value) if isinstance(value, str) else value
