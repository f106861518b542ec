"""Claude Code: a session's file, and the sub-agents in it or beside it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from evalcard.evidence.transcripts.claude.thread import Thread
from evalcard.evidence.transcripts.draft import Draft
from evalcard.evidence.transcripts.lines import Log, Numbered
from evalcard.evidence.transcripts.values import word
from evalcard.formats.source import Record

_BOOKKEEPING = (
    "summary",
    "file-history-snapshot",
    "queue-operation",
    "last-prompt",
    "permission-mode",
    "ai-title",
)
# The id becomes part of a path, and a log is untrusted.
_AGENT_ID = re.compile(r"[\w-]{1,100}")
_MOST_NESTED = 20


def recognises(record: Record) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant"):
        return isinstance(record.get("message"), dict)
    return kind in _BOOKKEEPING or {"type", "parentUuid", "sessionId"} <= record.keys()


def read(log: Log, records: Iterable[Numbered]) -> Iterator[Draft]:
    session = _Session(log, records)
    _Subagents(log, session.inline).embed_all(session.main)
    yield session.main.draft.finish()


class _Session:
    """Sorts one file's records into threads: older versions wrote sub-agents inline."""

    def __init__(self, log: Log, records: Iterable[Numbered]) -> None:
        self.main = Thread(log.path)
        self.inline: dict[str, Thread] = {}
        self._path = log.path
        self._has_main_line = False
        self._agent_of_record: dict[str, str] = {}
        log.feed(records, self._take)
        self.main.draft.count_damage(log.damaged_lines)

    def _take(self, record: Record) -> None:
        if not record.get("isSidechain"):
            self._has_main_line |= record.get("type") in ("user", "assistant")
        if not (record.get("isSidechain") and self._has_main_line):
            self.main.take(record)
            return
        own, parent = word(record.get("uuid")), word(record.get("parentUuid"))
        agent = word(record.get("agentId")) or self._agent_of_record.get(parent) or own
        self._agent_of_record[own] = agent
        if agent not in self.inline:
            self.inline[agent] = Thread(self._path)
        self.inline[agent].take(record)


class _Subagents:
    def __init__(self, log: Log, inline: dict[str, Thread]) -> None:
        self._log, self._inline = log, inline
        self._folder = log.path.parent / log.path.name.partition(".")[0] / "subagents"
        self._files = sorted(self._folder.rglob("agent-*.jsonl"))
        self._workflows = {each.name: each for each in sorted(self._folder.glob("workflows/*/"))}
        self._unclaimed = dict.fromkeys(self._workflows)
        self._read: dict[str | Path, Draft | None] = {log.path: None}

    def embed_all(self, main: Thread) -> None:
        self._embed_named(main, 0)
        # With one workflow whose run is not named, there is no doubt which call started the rest.
        unnamed = [call_id for call_id, run in main.workflow_of_call.items() if not run]
        for run in list(self._unclaimed):
            self._embed_workflow(main, run, unnamed[0] if len(unnamed) == 1 else "", 0)
        # A sub-agent that was interrupted has records, but no result that names it.
        others: list[str | Path] = [each for each in self._files if _agent(each) not in self._inline]
        for source in [*self._inline, *others]:
            if source not in self._read:
                self._embed(main, source, "", 0)

    def _embed_named(self, parent: Thread, depth: int) -> None:
        for call_id, agent in parent.agent_of_call.items():
            self._embed(parent, agent if agent in self._inline else self._file_of(agent), call_id, depth)
        for call_id, run in parent.workflow_of_call.items():
            if run in self._workflows:
                self._embed_workflow(parent, run, call_id, depth)

    def _embed_workflow(self, parent: Thread, run: str, call_id: str, depth: int) -> None:
        """Embed a workflow's sub-agents. Its journal names them all, and so shows whose log is missing."""
        self._unclaimed.pop(run, None)
        folder = self._workflows[run]
        present: dict[str, Path | None] = {
            _agent(each): each for each in self._files if folder in each.parents
        }
        journal = self._log.other(folder / "journal.jsonl")
        records = (record for _, record in journal.records()) if journal.path.is_file() else ()
        started = (word(each.get("agentId")) for each in records if each.get("type") == "started")
        for path in (dict.fromkeys(filter(None, started)) | present).values():
            self._embed(parent, path, call_id, depth)

    def _embed(self, parent: Thread, source: str | Path | None, call_id: str, depth: int) -> None:
        """Embed one sub-agent in its parent. `source` is a file, or the id of an inline sub-agent."""
        if source in self._read:
            if (earlier := self._read[source]) in parent.draft.children:
                parent.draft.link(call_id, earlier)
            return
        if source is None or depth > _MOST_NESTED:
            parent.draft.count_missing_subagent()
            return
        child = self._inline[source] if isinstance(source, str) else self._from_file(source)
        self._read[source] = child.draft
        self._embed_named(child, depth + 1)
        child.draft.header.trajectory_id = source if isinstance(source, str) else _agent(source)
        if not len(child.draft):
            parent.draft.count_missing_subagent()
        parent.draft.adopt(child.draft.finish(), call_id)

    def _file_of(self, agent: str) -> Path | None:
        name = f"agent-{agent}.jsonl"
        beside = [self._log.path.with_name(name)] if _AGENT_ID.fullmatch(agent) else []
        return next((each for each in [*self._files, *beside] if each.name == name and each.is_file()), None)

    def _from_file(self, path: Path) -> Thread:
        log = self._log.other(path)
        return _Session(log, log.records()).main


def _agent(path: Path) -> str:
    return path.stem.removeprefix("agent-")
