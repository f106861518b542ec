"""Codex: what its tools' output says about failure and about sub-agents. Neither has a flag of its own."""

import re

from evalcard.evidence.transcripts.draft import Draft
from evalcard.evidence.transcripts.values import dig, embedded, word
from evalcard.formats.source import Record

_EXIT_CODE = re.compile(r"(?m)^(?:Process exited with code|Exit code:) (-?\d+)")
_BODY = re.compile(r"(?m)^Output:")
# What Codex answers in a tool's place when the call was refused, stopped or could not start.
_FAILURE = re.compile(
    r"Script failed|(?:apply_patch verification|exec_command|write_stdin|collab spawn) failed"
    r"|failed (?:to parse function arguments|in sandbox)|(?:exec command|patch) rejected"
    r"|(?:Wall time: .*\n)?aborted(?: by user|$)|unsupported (?:custom tool )?call:|(?:execution|tool call) error:"
)
_NOTIFICATION = re.compile(r"(?s)\s*<subagent_notification>(.*)</subagent_notification>")
_COLLECTING_TOOLS = ("wait", "wait_agent", "close_agent")


def has_failed(output: str) -> bool:
    code = dig(embedded(output), "metadata", "exit_code")
    if isinstance(code, int):
        return code != 0
    # Only the header counts: the command's own output may quote the same words.
    header = _BODY.split(output[:1000], maxsplit=1)[0]
    found = _EXIT_CODE.search(header)
    return found[1] != "0" if found else bool(_FAILURE.match(header))


def reports_failure(ending: Record) -> bool:
    """Whether the event or item that ends a call shows a failure. Nothing else shows one for an MCP tool."""
    result = ending.get("result")
    return (
        ending.get("status") in ("failed", "declined")
        or ending.get("success") is False
        or ending.get("exit_code") not in (None, 0)
        or dig(result, "Err") is not None
        or True in (dig(result, "Ok", "isError"), dig(result, "isError"))
    )


class Handoffs:
    """Tracks sub-agents. In Codex each runs in the background, and reports through a wait or a notification."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._call_of_agent: dict[str, str] = {}
        self._spawning: set[str] = set()
        self._collecting: dict[str, str] = {}

    def call_of(self, *names: str) -> str:
        return next((self._call_of_agent[name] for name in names if name in self._call_of_agent), "")

    def called(self, call_id: str, tool: str, arguments: object) -> None:
        if tool == "spawn_agent":
            self._spawning.add(call_id)
            self._draft.deliver(call_id, "pending")
        elif tool in _COLLECTING_TOOLS:
            asked = embedded(arguments) if isinstance(arguments, str) else arguments
            self._collecting[call_id] = word(dig(asked, "target") or dig(asked, "id"))

    def answered(self, call_id: str, output: str) -> None:
        if call_id in self._spawning:
            reply = embedded(output)
            names = [name for key in ("agent_id", "task_name") if (name := word(reply.get(key)))]
            self._call_of_agent |= dict.fromkeys(names, call_id)
            if not names:
                self._draft.deliver(call_id, "failed")
        elif call_id in self._collecting:
            reply = embedded(output)
            statuses = reply.get("previous_status") or reply.get("status")
            self._settle(self._collecting[call_id], statuses)
            for agent, status in statuses.items() if isinstance(statuses, dict) else ():
                self._settle(agent, status)

    def notified(self, text: str) -> None:
        if found := _NOTIFICATION.match(text):
            notice = embedded(found[1])
            self._settle(word(notice.get("agent_id") or notice.get("agent_path")), notice.get("status"))

    def messaged(self, author: str, text: str) -> None:
        if "FINAL_ANSWER" in text.partition("\n")[0]:
            self._draft.deliver(self.call_of(author), "received")

    def _settle(self, agent: str, status: object) -> None:
        states = set(status) if isinstance(status, dict) else {word(status)}
        if "completed" in states:
            self._draft.deliver(self.call_of(agent), "received")
        elif states & {"errored", "not_found", "shutdown"}:
            self._draft.deliver(self.call_of(agent), "failed")
