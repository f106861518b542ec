"""Codex: a rollout file, and the rollouts of the sub-agents that it started."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from evalcard.evidence.transcripts.codex.thread import Thread
from evalcard.evidence.transcripts.draft import Draft
from evalcard.evidence.transcripts.lines import Log, Numbered
from evalcard.evidence.transcripts.values import dig, word
from evalcard.formats.source import Record
from evalcard.support.errors import EvalcardError

_TYPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_DAY_FOLDER = re.compile(r"/\d{4}/\d\d/\d\d$")
_MOST_NESTED = 20


def recognises(record: Record) -> bool:
    # Early logs had no envelope around their items.
    is_early = record.get("record_type") == "state" or (record.get("type") == "message" and "role" in record)
    return is_early or (record.get("type") in _TYPES and "payload" in record)


def read(log: Log, records: Iterable[Numbered]) -> Iterator[Draft]:
    yield _with_subagents(log, records, ())


def rollouts(folder: Path, pattern: str = "") -> list[Path]:
    return sorted(
        path for ending in (".jsonl", ".jsonl.zst") for path in folder.glob(f"{pattern}rollout-*{ending}")
    )


def lineage(path: Path) -> tuple[str, str]:
    """Read the id of a rollout's thread, and that of the thread that started it as a sub-agent."""
    try:
        _, first = next(Log(path, lambda _: None).records(), (0, {}))
    except (OSError, EvalcardError):
        return "", ""
    parent = dig(first, "payload", "source", "subagent", "thread_spawn", "parent_thread_id")
    return word(dig(first, "payload", "id")), word(parent)


def _with_subagents(log: Log, records: Iterable[Numbered], ancestors: tuple[str, ...]) -> Draft:
    thread = Thread(log)
    log.feed(records, thread.take)
    draft = thread.finish()
    own = draft.header.session_id
    if own and draft.unlinked and len(ancestors) < _MOST_NESTED:
        seen = {own, *ancestors}
        for path in _neighbours(log.path):
            name, parent = lineage(path)
            if parent == own and name not in seen:
                seen.add(name)
                other = log.other(path)
                child = _with_subagents(other, other.records(), (*ancestors, own))
                child.header.trajectory_id = name
                draft.adopt(child, thread.handoffs.call_of(name, word(child.header.extra.get("agent_path"))))
    return draft


def _neighbours(path: Path) -> list[Path]:
    """List the rollouts that could be this one's sub-agents: those filed on its day or later."""
    folder = path.absolute().parent
    if not _DAY_FOLDER.search(folder.as_posix()):
        return rollouts(folder)
    return [each for each in rollouts(folder.parents[2], "*/*/*/") if each.parent >= folder]
