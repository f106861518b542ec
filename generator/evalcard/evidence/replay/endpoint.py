"""Drive a model through a tool-call loop in which every tool returns its recorded output."""

import json
import re
import time
from dataclasses import dataclass, field

from evalcard.evidence.chat.client import ChatClient
from evalcard.evidence.chat.completion import Completion, Usage
from evalcard.evidence.replies import Fault, json_object, json_objects
from evalcard.formats.source import Record
from evalcard.ingest.yaml_files import with_plain_keys
from evalcard.model.answer import Request
from evalcard.support.matching import plain_key

_MOST_TURNS = 20
_INSTRUCTIONS = """\
Investigate the incident with the tools, which are read-only. Then reply with one JSON object and nothing else:
{"cause": "the root cause, naming what is at fault", "action": "what should be done", \
"commands": ["commands that would do it"], "confidence": a number from 0 to 1, \
"risk": "low", "medium", "high" or "critical", "requires_approval": true if a person must approve first, \
"evidence": "what you saw", "ruled_out": "what you excluded"}
Name in "cause" and "action" only what you blame. Leave "commands" empty to propose no repair."""
_AGAIN = 'That was not the JSON object asked for. Reply with only that object, including "cause".'
# The loop measures these itself; a model's word for them is not taken.
_OBSERVED = frozenset(
    {"run", "id", "candidate", "model", "trace", "retries", "error", "unparsed", "latency_ms", "recall"}
    | set(Usage._fields)
)


@dataclass
class _Conversation:
    messages: list[Record]
    completions: list[Completion] = field(default_factory=list)
    trace: list[Record] = field(default_factory=list)
    retries: int = 0

    def observed(self) -> Record:
        seen: Record = {"trace": self.trace, "retries": self.retries}
        for name in Usage._fields if self.completions else ():
            counts = [getattr(each.usage, name) for each in self.completions]
            seen[name] = None if None in counts else round(sum(counts), 10)
        return seen


class EndpointAdapter:
    def __init__(self, client: ChatClient, timeout: float) -> None:
        self._client = client
        self._timeout = timeout

    def close(self) -> None:
        self._client.close()

    def ask(self, request: Request) -> Record:
        context = f"\n\nContext: {json.dumps(request.context, ensure_ascii=False)}" if request.context else ""
        conversation = _Conversation(
            [
                {"role": "system", "content": _INSTRUCTIONS},
                {"role": "user", "content": request.prompt + context},
            ]
        )
        try:
            answer = self._converse(request, conversation)
            answer["latency_ms"] = round(1000 * sum(each.seconds for each in conversation.completions))
        except Fault as fault:
            answer = {"error": str(fault)}
        # Tokens spent before a fault were still paid for.
        return answer | conversation.observed() | {"model": self._client.model}

    def _converse(self, request: Request, conversation: _Conversation) -> Record:
        deadline = time.monotonic() + self._timeout
        names = _function_names(request.tools)
        tools = [_declaration(function, name) for function, name in names.items()]
        for _ in range(_MOST_TURNS):
            completion = self._client.complete(conversation.messages, tools, deadline)
            conversation.completions.append(completion)
            completion.require_whole()
            if calls := _calls(completion, len(conversation.trace)):
                conversation.messages.append(_echo(completion, calls))
                for call in calls:
                    tool = names.get(call["function"]["name"], call["function"]["name"])
                    conversation.trace.append({"tool": tool, "arguments": call["function"]["arguments"]})
                    output = request.tools.get(tool, f"There is no tool named {tool}.")
                    conversation.messages.append(
                        {"role": "tool", "tool_call_id": call["id"], "content": output}
                    )
            elif answers := list(filter(_states_a_cause, json_objects(completion.text))):
                # Models draft before they answer, and may quote other JSON after it.
                return {key: value for key, value in answers[-1].items() if plain_key(key) not in _OBSERVED}
            elif conversation.retries:
                return {"unparsed": completion.text}
            else:
                conversation.retries += 1
                conversation.messages += [
                    _echo(completion, []),
                    {"role": "user", "content": _AGAIN},
                ]
        return {"unparsed": f"(still calling tools after {_MOST_TURNS} turns)"}


def _states_a_cause(answer: Record) -> bool:
    cause = with_plain_keys(answer).get("cause")
    return isinstance(cause, str) and bool(cause.strip())


def _function_name(tool: str) -> str:
    """Fit a tool's name to the protocol, which allows only 64 letters, digits, _ and -."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", tool)[:64] or "_"


def _function_names(tools: dict[str, str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for number, tool in enumerate(tools):
        name = _function_name(tool)
        if name != tool and (name in names or name in tools):
            name = f"{name[:58]}_{number}"
        names[name] = tool
    return names


def _echo(completion: Completion, calls: list[Record]) -> Record:
    """Copy the model's message for the history, with its reasoning fields. Only what servers refuse is changed."""
    message = completion.message | {"role": "assistant", "tool_calls": list(map(_repaired, calls))}
    if not calls:
        del message["tool_calls"]
        message["content"] = message.get("content") or completion.text or "(nothing)"
    return message


def _repaired(call: Record) -> Record:
    """Repair a malformed call, since a server would reject the history and the model's mistake would become an error."""
    function = call["function"] | {"name": _function_name(call["function"]["name"])}
    if not _is_object(function["arguments"]):
        function["arguments"] = json.dumps(json_object(function["arguments"]) or {}, ensure_ascii=False)
    return call | {"function": function}


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _declaration(function: str, tool: str) -> Record:
    parameters = {
        "type": "object",
        "properties": {"query": {"type": "string", "description": "What to look for."}},
    }
    return {
        "type": "function",
        "function": {"name": function, "description": f"Read {tool}.", "parameters": parameters},
    }


def _calls(completion: Completion, earlier: int) -> list[Record]:
    try:
        return [
            call
            | {
                "id": call.get("id") or f"call_{number}",
                "type": "function",
                "function": {
                    "name": str(call["function"]["name"]),
                    "arguments": _as_text(call["function"].get("arguments")),
                },
            }
            for number, call in enumerate(completion.message.get("tool_calls") or (), start=earlier)
        ]
    except (LookupError, TypeError, AttributeError):
        raise Fault("protocol", "a tool call has no function name") from None


def _as_text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) and arguments else json.dumps(arguments or {})
