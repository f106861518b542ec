"""Claude Code: the records of one agent."""

import re
from datetime import datetime
from pathlib import Path

from evalcard.evidence.transcripts.draft import Draft
from evalcard.evidence.transcripts.injected import is_injected
from evalcard.evidence.transcripts.values import Usage, dig, fields, moment, objects, text_of, word
from evalcard.formats.source import Record

_NOTIFICATION = re.compile(r"(?s)<task-notification>(.*?)(?:<result>|</task-notification>)")
_TASK = re.compile(r"<(?:task|tool-use)-id>([^<]+)<")
_STATUS = re.compile(r"<status>(\w+)</status>")
_AGENT_IN_TEXT = re.compile(r"(?m)^agentId: ([\w-]+)")
_WORKFLOW_IN_TEXT = re.compile(r"(?:Run ID: |[/\\]subagents[/\\]workflows[/\\])([\w-]+)")
_COLLECTING_TOOLS = ("TaskOutput", "AgentOutputTool")
_IDENTITY = ("sessionId", "version", "isSidechain", "agentId", "cwd", "gitBranch")
_FAILED = ("failed", "killed", "stopped", "error")


class Thread:
    def __init__(self, path: Path) -> None:
        self.draft = Draft("claude-code", path)
        # Claude Code logs every retry, so finding none means there were none.
        self.draft.header.extra["retries"] = 0
        self.agent_of_call: dict[str, str] = {}
        self.workflow_of_call: dict[str, str] = {}
        """Empty where the log does not name the workflow's run."""
        self._call_of_task: dict[str, str] = {}
        self._steps_of_reply: dict[str, list[int]] = {}
        self._served: set[str] = set()
        """The calls that the server ran within a reply."""
        self._in_background: dict[str, bool] = {}
        """For each delegation."""
        self._collected_task: dict[str, str] = {}
        self._seen: set[int] = set()
        self._identity: list[object] = []

    def take(self, record: Record) -> None:
        at = moment(record.get("timestamp"))
        self.draft.see_time(at)
        self._identify(record)
        match record.get("type"), record.get("subtype"):
            case "assistant", _ if record.get("isApiErrorMessage") is True:
                self.draft.add_fault(text_of(_blocks(fields(record.get("message")))), at)
            case "assistant", _:
                self._reply(fields(record.get("message")), at)
            case "user", _:
                self._user(record, at)
            case "system", "compact_boundary":
                self.draft.add_compaction("", at)
            case "system", "api_error":
                self.draft.count_retry()
            case "attachment", _ if dig(record, "attachment", "type") == "queued_command":
                self._queued(record["attachment"], at)
            case "attachment", _ if content := dig(record, "attachment", "content", "file", "content"):
                # The model read it, so a secret in it has appeared.
                self.draft.add("system", text_of(content), at)
            case kind, _:
                self.draft.skipped[word(kind)] += 1

    def _identify(self, record: Record) -> None:
        header, identity = self.draft.header, list(map(record.get, _IDENTITY))
        if identity == self._identity:
            return
        self._identity = identity
        header.session_id = word(record.get("sessionId")) or header.session_id
        header.agent.version = word(record.get("version")) or header.agent.version
        if record.get("isSidechain"):
            header.trajectory_id = header.trajectory_id or word(record.get("agentId")) or None
        for key, name in (("cwd", "cwd"), ("gitBranch", "git_branch")):
            if value := word(record.get(key)):
                header.extra.setdefault(name, value)

    def _reply(self, message: Record, at: datetime | None) -> None:
        blocks, model = _blocks(message), word(message.get("model"))
        if model == "<synthetic>":
            self.draft.add("system", text_of(blocks), at)
            return
        usage = _usage(message.get("usage"))
        # One reply spans several lines, and only the last has its full usage.
        reply = word(message.get("id"))
        if not reply or reply not in self._steps_of_reply:
            self._steps_of_reply[reply] = [self.draft.add("agent", "", at, model)]
        steps = self._steps_of_reply[reply]
        if usage != Usage():
            with self.draft.edit(steps[0]) as step:
                step.metrics = usage.metrics()
        for block in blocks:
            kind = word(block.get("type"))
            if kind in ("tool_use", "server_tool_use"):
                self._call(steps[-1], block)
            elif "tool_use_id" in block:
                self._result(block, None, at)
                self._served.add(word(block["tool_use_id"]))
            elif kind in ("text", "thinking") and (text := text_of(block.get(kind))):
                self._say(steps, kind, text, at, model)

    def _say(self, steps: list[int], kind: str, text: str, at: datetime | None, model: str) -> None:
        """Add text to a reply.

        A step's text comes before its calls, so text after a server-side call opens a new step.
        """
        if (key := hash((steps[0], kind, text))) in self._seen:
            return
        self._seen.add(key)
        with self.draft.edit(steps[-1]) as step:
            follows_call = any(call.tool_call_id in self._served for call in step.tool_calls)
        if follows_call:
            steps.append(self.draft.add("agent", "", at, model))
        field = "message" if kind == "text" else "reasoning_content"
        with self.draft.edit(steps[-1]) as step:
            setattr(step, field, "\n\n".join(filter(None, (getattr(step, field), text))))

    def _call(self, index: int, block: Record) -> None:
        name, arguments = word(block.get("name")), block.get("input")
        call_id = self.draft.call(index, word(block.get("id")), name, arguments)
        if name in _COLLECTING_TOOLS:
            self._collected_task[call_id] = word(dig(arguments, "task_id") or dig(arguments, "agentId"))
        elif call_id in self.draft.unlinked and call_id not in self._in_background:
            self._in_background[call_id] = dig(arguments, "run_in_background") is True
            if name == "Workflow":
                self.workflow_of_call[call_id] = ""
            if self._in_background[call_id]:
                self.draft.deliver(call_id, "pending")

    def _user(self, record: Record, at: datetime | None) -> None:
        blocks = _blocks(fields(record.get("message")))
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            self._result(block, record.get("toolUseResult") if len(results) == 1 else None, at)
        texts = [
            text for block in blocks if block.get("type") != "tool_result" and (text := text_of([block]))
        ]
        if not texts or self._is_repeat(record, texts):
            return
        is_meta = bool(results or record.get("isMeta") or record.get("isCompactSummary"))
        is_meta |= dig(record, "origin", "kind") == "task-notification"
        if context := [text for text in texts if is_meta or is_injected(text)]:
            self._inject("\n".join(context), at)
        if prompt := [text for text in texts if text not in context]:
            self.draft.add("user", "\n".join(prompt), at)

    def _is_repeat(self, record: Record, texts: list[str]) -> bool:
        """Whether this record was seen before. Resuming a session can write its earlier records again."""
        key = hash((word(record.get("uuid")), word(record.get("timestamp")), *texts))
        is_repeat = "uuid" in record and key in self._seen
        self._seen.add(key)
        return is_repeat

    def _queued(self, message: Record, at: datetime | None) -> None:
        """Add a message that arrived during a turn. It may be from the user, a background task or another session."""
        text = text_of(message.get("prompt"))
        is_sent = message.get("isMeta") or dig(message, "origin", "kind") not in (None, "human")
        if is_sent or message.get("commandMode") not in (None, "prompt") or is_injected(text):
            self._inject(text, at)
        else:
            with self.draft.edit(self.draft.add("system", text, at)) as step:
                step.extra["is_typed"] = True

    def _inject(self, text: str, at: datetime | None) -> None:
        self.draft.add("system", text, at)
        for notification in _NOTIFICATION.findall(text):
            for task in _TASK.findall(notification):
                self._settle(task, notification)

    def _result(self, block: Record, detail: object, at: datetime | None) -> None:
        call_id, text = word(block.get("tool_use_id")), text_of(block.get("content"))
        is_error = block.get("is_error") is True
        self.draft.answer(call_id, text, is_error, at)
        if task := self._collected_task.pop(call_id, None):
            self._settle(task, text)
        status = dig(detail, "status")
        if status == "forked":
            # A skill that runs in a sub-agent of its own.
            self._in_background[call_id] = dig(detail, "background") is True
        if call_id not in self._in_background:
            return
        if call_id in self.workflow_of_call:
            run = word(dig(detail, "runId")) or "".join(_WORKFLOW_IN_TEXT.findall(text)[:1])
            self.workflow_of_call[call_id] = run
            self._call_of_task[word(dig(detail, "taskId")) or call_id] = call_id
        elif agent := word(dig(detail, "agentId")) or "".join(_AGENT_IN_TEXT.findall(text)[-1:]):
            self.agent_of_call[call_id] = agent
            self._call_of_task[agent] = call_id
        if (
            self._in_background[call_id]
            or status == "async_launched"
            or text.startswith(("Async agent launched", "Workflow launched in background"))
        ):
            self._in_background[call_id] = True
            self.draft.deliver(
                call_id, "failed" if is_error else "received" if status == "completed" else "pending"
            )

    def _settle(self, task: str, report: str) -> None:
        call_id = self._call_of_task.get(task, task)
        status = found[1] if (found := _STATUS.search(report)) else ""
        if self._in_background.get(call_id) and status in ("completed", *_FAILED):
            self.draft.deliver(call_id, "received" if status == "completed" else "failed")


def _blocks(message: Record) -> list[Record]:
    content = message.get("content")
    return [{"type": "text", "text": content}] if isinstance(content, str) else objects(content)


def _usage(record: object) -> Usage:
    usage = Usage.read(
        record, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"
    )
    if usage.input is None:
        return usage
    return usage._replace(input=usage.input + (usage.cached or 0) + (usage.cache_write or 0))
