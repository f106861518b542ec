"""Copilot CLI: a session's events, with its sub-agents among them."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from evalcard.evidence.transcripts.copilot.usage import Meter
from evalcard.evidence.transcripts.draft import Delivery, Draft
from evalcard.evidence.transcripts.injected import is_injected
from evalcard.evidence.transcripts.lines import Log, Numbered
from evalcard.evidence.transcripts.values import Usage, count, dig, fields, moment, objects, text_of, word
from evalcard.formats.source import Record

_TYPES = ("session.", "user.message", "system.message", "assistant.", "tool.execution_")
_NOT_TYPED = ("skill", "autopilot", "system", "hook", "instruction")
_EXIT_CODE = re.compile(r"<[^<>\n]*\bexit code:? (-?\d+)>\s*$")
_LAUNCHED = re.compile(r"Agent started in background with agent_id: ([\w-]+)")
_STILL_RUNNING = re.compile(r"still running|status: running")
_HAS_FAILED = re.compile(r"Agent (?:failed|was cancelled)|status: (?:failed|cancelled)")


def recognises(record: Record) -> bool:
    return word(record.get("type")).startswith(_TYPES) and isinstance(record.get("data"), dict)


def read(log: Log, records: Iterable[Numbered]) -> Iterator[Draft]:
    session = _Session(log)
    log.feed(records, session.take)
    yield session.finish()


class _Session:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._main = Draft("copilot-cli", log.path)
        self._meter = Meter()
        self._model = ""
        self._subagents: dict[str, Draft] = {}
        self._call_of_subagent: dict[str, str] = {}
        self._delegator: dict[str, Draft] = {}
        self._background: dict[str, str] = {}
        """The delegating call, by its own id and by the name that the parent knows the sub-agent by."""
        self._read_agent: dict[str, str] = {}

    def take(self, record: Record) -> None:
        kind, data, at = word(record.get("type")), fields(record.get("data")), moment(record.get("timestamp"))
        agent = word(record.get("agentId") or data.get("parentToolCallId"))
        draft = self._draft_of(agent)
        self._main.see_time(at)
        draft.see_time(at)
        match kind:
            case "session.start":
                self._identify(data)
            case "session.model_change" | "session.auto_mode_resolved":
                self._model = word(data.get("newModel") or data.get("chosenModel"))
            case "session.shutdown":
                self._meter.shutdown(data)
            case "session.compaction_complete" if data.get("success") is not False:
                draft.add_compaction(text_of(data.get("summaryContent")), at)
            case "user.message":
                text = text_of(data.get("content"))
                source = word(data.get("source"))
                # Another agent's message is a sub-agent's task, but never the user's turn.
                is_sent = source.startswith(_NOT_TYPED) or (source.startswith("agent-") and not agent)
                is_sent |= bool(data.get("isAutopilotContinuation"))
                draft.add("system" if is_sent or is_injected(text) else "user", text, at)
            case "session.error":
                draft.add_fault(text_of(data.get("message")), at)
            case "system.message" | "system.notification":
                draft.add("system", text_of(data.get("content") or data.get("message")), at)
                if dig(data, "kind", "status") == "failed":
                    self._deliver(word(data["kind"].get("agentId")), "failed")
            case "assistant.message":
                self._reply(draft, data, at)
            case "assistant.turn_retry":
                draft.count_retry()
            case "tool.execution_start":
                if not draft.has_call(word(data.get("toolCallId"))):
                    self._call(draft, draft.add("agent", "", at), data)
            case "tool.execution_complete":
                self._result(draft, data, at)
            case "subagent.started":
                self._call_of_subagent[agent] = word(data.get("toolCallId"))
            case "subagent.failed":
                self._deliver(word(data.get("toolCallId")), "failed")
            case _:
                self._main.skipped[kind] += 1

    def finish(self) -> Draft:
        embedded = {id(self._main)}
        for agent, child in self._subagents.items():
            call_id = self._call_of_subagent.get(agent, agent)
            parent = self._delegator.get(call_id, self._main)
            child.header.trajectory_id, child.header.agent.version = agent, self._main.header.agent.version
            # A parent must come before its child, or a crafted log could make a cycle.
            (parent if id(parent) in embedded else self._main).adopt(child.finish(), call_id)
            embedded.add(id(child))
        self._main.count_damage(self._log.damaged_lines)
        self._main.header.final_metrics = self._meter.totals(self._log.warn)
        return self._main.finish(sum_steps=False)

    def _draft_of(self, agent: str) -> Draft:
        if agent and agent not in self._subagents:
            self._subagents[agent] = Draft("copilot-cli", self._log.path)
        return self._subagents.get(agent, self._main)

    def _identify(self, data: Record) -> None:
        header = self._main.header
        header.session_id = word(data.get("sessionId")) or None
        header.agent.version = word(data.get("copilotVersion")) or "unknown"
        self._model = word(data.get("selectedModel"))
        for key, name in (("cwd", "cwd"), ("branch", "git_branch")):
            if value := word(dig(data, "context", key)):
                header.extra[name] = value

    def _reply(self, draft: Draft, data: Record, at: datetime | None) -> None:
        requests = objects(data.get("toolRequests"))
        self._meter.reply(data)
        index = draft.add("agent", text_of(data.get("content")), at, word(data.get("model")) or self._model)
        with draft.edit(index) as step:
            step.reasoning_content = text_of(data.get("reasoningText")) or None
            if (output := count(data.get("outputTokens"))) is not None:
                step.metrics = Usage(output=output).metrics()
        for request in requests:
            self._call(draft, index, request)

    def _call(self, draft: Draft, index: int, data: Record) -> None:
        name, arguments = word(data.get("name") or data.get("toolName")), data.get("arguments")
        call_id = draft.call(index, word(data.get("toolCallId")), name, arguments)
        if name == "read_agent":
            self._read_agent[call_id] = word(dig(arguments, "agent_id"))
        elif call_id in draft.unlinked:
            self._delegator[call_id] = draft
            if dig(arguments, "mode") == "background":
                self._launch(call_id, word(dig(arguments, "name")))

    def _result(self, draft: Draft, data: Record, at: datetime | None) -> None:
        call_id = word(data.get("toolCallId"))
        text = text_of(dig(data, "result", "content") or dig(data, "error", "message") or data.get("error"))
        # A shell command that fails is still a success to Copilot.
        is_error = data.get("success") is False or any(_exit_codes(data, text))
        draft.answer(call_id, text, is_error, at)
        if call_id in self._delegator and (launched := _LAUNCHED.match(text)):
            self._launch(call_id, launched[1])
        elif is_error:
            self._deliver(self._read_agent.get(call_id, call_id), "failed")
        elif call_id in self._read_agent and not _STILL_RUNNING.search(status := text.partition("\n")[0]):
            self._deliver(self._read_agent[call_id], "failed" if _HAS_FAILED.search(status) else "received")

    def _launch(self, call_id: str, name: str) -> None:
        if call_id not in self._background:
            self._delegator[call_id].deliver(call_id, "pending")
        self._background |= dict.fromkeys((call_id, name or call_id), call_id)

    def _deliver(self, name: str, state: Delivery) -> None:
        if call_id := self._background.get(name):
            self._delegator[call_id].deliver(call_id, state)


def _exit_codes(data: Record, text: str) -> list[int]:
    """Read a result's exit codes from the event or, for an older client, from the end of its text."""
    parts = [fields(data.get("shellExecution")), *objects(dig(data, "result", "contents"))]
    stated = [code for part in parts if isinstance(code := part.get("exitCode"), int)]
    return stated or list(map(int, _EXIT_CODE.findall(text[-300:])))
