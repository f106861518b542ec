"""Check, before grading, that the answers are exactly those of this replay."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from evalcard.evidence.grading.answers import SELF_GRADES, with_plain_names
from evalcard.evidence.leaks import leaks
from evalcard.formats.source import Record, parse_json
from evalcard.model.answer import Manifest
from evalcard.model.config import read_text
from evalcard.model.scenario import Scenario, digest
from evalcard.support.errors import FormatError
from evalcard.support.formatting import listed


@dataclass(frozen=True)
class Breach:
    kind: str
    message: str


def read_answers(path: Path) -> tuple[dict[int, Record], list[Breach]]:
    """Parse a file of answers. Return them by line number, with a breach for each line that cannot be read."""
    records, breaches = {}, []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            record = parse_json(line, line_number=number)
        except FormatError as error:
            breaches.append(Breach("unreadable", str(error)))
            continue
        if isinstance(record, dict):
            records[number] = with_plain_names(record)
        else:
            breaches.append(
                Breach("unreadable", f"line {number} is not a JSON object; write one answer to a line")
            )
    return records, breaches


def changed(manifest: Manifest, scenarios: Mapping[str, Scenario]) -> Iterator[Breach]:
    for name, question in {asked.scenario: asked.question for asked in manifest.requests.values()}.items():
        if name not in scenarios or digest(scenarios[name].question) != question:
            yield Breach("changed", f"{name} was changed or removed after it was asked; replay it again")


def breaches(
    records: Mapping[int, Record], manifest: Manifest, scenarios: Mapping[str, Scenario], *, strict: bool
) -> Iterator[Breach]:
    ids = Counter(str(record.get("id")) for record in records.values())
    for key, asked in manifest.requests.items():
        subject = f"{asked.scenario}, trial {asked.trial} (request {key})"
        if ids[key] != 1:
            yield Breach("duplicated" if ids[key] else "missing", f"{subject} has {ids[key] or 'no'} answers")
    yield from changed(manifest, scenarios)
    if others := sorted(
        {str(record.get("candidate", manifest.candidate)) for record in records.values()}
        - {manifest.candidate}
    ):
        yield Breach(
            "candidate", f"the replay is of {manifest.candidate}, but answers come from {listed(others)}"
        )
    for number, record in records.items():
        request = manifest.requests.get(str(record.get("id")))
        if request is None:
            yield Breach("unexpected", f"line {number} answers {record.get('id')!r}, which was not asked")
        if record.get("run") != manifest.run:
            yield Breach("run", f"line {number} belongs to run {record.get('run')!r}, not {manifest.run!r}")
        for place in leaks(record, scenarios.get(request.scenario) if request else None):
            yield Breach("label", f"line {number}: {place}")
        if strict and (own := sorted(SELF_GRADES & record.keys())):
            yield Breach("self-graded", f"line {number} grades itself with {listed(own)}")
