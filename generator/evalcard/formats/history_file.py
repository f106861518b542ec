"""evalcard's own history.jsonl, read back as totals."""

from pydantic import BaseModel

from evalcard.formats.source import Record, Source
from evalcard.model.run import Recorded, Run, Totals, Usage
from evalcard.support.times import format_time

NAME = "history"


def recognise(source: Source) -> bool:
    return source.has_keys("at", "suite", "candidate", "status", "passed", "scored")


def read(source: Source) -> list[Run]:
    return source.each_record(run_from_line)


def run_from_line(line: Record) -> Run:
    identity = ("suite", "candidate", "at", "model", "commit", "url", "evidence", "stage")
    metrics, own = line.get("metrics") or {}, line.get("own_metrics") or ()
    means = {name: value for name, value in metrics.items() if name not in own}
    run = Run.model_validate(
        {key: line[key] for key in identity if key in line}
        | {
            "id": line.get("run"),
            "metrics": {name: value for name, value in metrics.items() if name in own},
            "usage": _fields_of(Usage, line),
            "totals": _fields_of(Totals, line) | {"recorded": _fields_of(Recorded, line) | {"means": means}},
        }
    )
    if run.id == format_time(run.at):
        run.id = None
    return run


def _fields_of(model: type[BaseModel], line: Record) -> Record:
    return {key: line[key] for key in model.model_fields if line.get(key) is not None}
