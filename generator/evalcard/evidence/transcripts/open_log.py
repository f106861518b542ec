"""Open a log or transcript of any known format, recognised by its content."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Protocol

from evalcard.evidence.transcripts import agentv, atif
from evalcard.evidence.transcripts.claude import reader as claude
from evalcard.evidence.transcripts.cleaning import Cleaner
from evalcard.evidence.transcripts.codex import reader as codex
from evalcard.evidence.transcripts.copilot import reader as copilot
from evalcard.evidence.transcripts.draft import Draft
from evalcard.evidence.transcripts.lines import Log, Numbered
from evalcard.formats.source import Record
from evalcard.model.transcript import Transcript
from evalcard.support.errors import EvalcardError


class Format(Protocol):
    def recognises(self, record: Record) -> bool: ...

    def read(self, log: Log, records: Iterable[Numbered]) -> Iterator[Draft]: ...


_FORMATS: dict[str, Format] = {
    "atif": atif,
    "agentv": agentv,
    "copilot": copilot,
    "codex": codex,
    "claude": claude,
}
CLIENTS = {"claude": "Claude Code", "codex": "Codex", "copilot": "Copilot"}
_MOST_UNRECOGNISED = 200
_MOST_FAULTS = 10_000


def read_transcripts(
    path: Path, *, redact: Sequence[str] = (), personal: bool = True, warn: Callable[[str], None]
) -> Iterator[Transcript]:
    """Read each transcript in the file, less its secrets, home paths and, if `personal`, personal data."""
    return map(Draft.transcript, Cleaner(redact, personal=personal).cleaned(read_drafts(path, warn=warn)))


def read_drafts(path: Path, *, warn: Callable[[str], None], client: str | None = None) -> Iterator[Draft]:
    """Read each transcript in the file, not yet redacted. With `client`, the log of another client is refused."""
    # A file of some other kind deserves one error, not a warning for each line.
    held: list[str] = []

    def hold(fault: str) -> None:
        held.append(fault)
        if len(held) > _MOST_FAULTS:
            raise _unknown_format(path, held)

    log = Log(path, hold)
    try:
        name, records = _recognise(log, held)
        if client and name != client and name in CLIENTS:
            raise EvalcardError(f"{path}: this is a {CLIENTS[name]} log; use `evalcard import {name}`")
        for message in held:
            warn(message)
        log.report = warn
        is_found = False
        for draft in _FORMATS[name].read(log, records):
            if len(draft):
                is_found = True
                yield draft
    except OSError as error:
        raise EvalcardError(f"{error.filename or path}: {error.strerror}") from None
    if not is_found:
        raise EvalcardError(f"{path}: holds no conversation that can be read; leave it out")


def _recognise(log: Log, faults: list[str]) -> tuple[str, Iterator[Numbered]]:
    records, seen = log.records(), []
    for numbered in records:
        seen.append(numbered)
        for name, each in _FORMATS.items():
            if each.recognises(numbered[1]):
                return name, chain(seen, records)
        if len(seen) > _MOST_UNRECOGNISED:
            break
    if log.is_empty and not faults:
        raise EvalcardError(f"{log.path}: the file is empty; leave it out")
    raise _unknown_format(log.path, faults)


def _unknown_format(path: Path, faults: list[str]) -> EvalcardError:
    first = f" ({faults[0].removeprefix(f'{path}: ').partition(';')[0]})" if faults else ""
    return EvalcardError(
        f"{path}: not a transcript of a known format{first}; "
        "give a log of Claude Code, Codex or Copilot, or an ATIF or AgentV transcript"
    )
