"""Checks on how an agent conducts a conversation."""

import json
import re

from evalcard.evidence.checks.findings import Finding, Subject, answer_of, decided
from evalcard.model.transcript import Call
from evalcard.support.formatting import plural

# The markers that model families use for a call, which a client should have parsed.
_CALL_MARKUP = re.compile(
    r"<\|?(?:tool_call|tool_use|function_calls?|python_tag|tool▁calls?▁begin)\b|<(?:\w+:)?invoke\s+name=|<function[= ]"
    r"|\[TOOL_CALLS\]|\bto=functions\.|```tool_(?:code|call)|\{\s*\"(?:tool_calls|function_call|recipient_name)\"\s*:"
    r"|\{\s*\"(?:name|tool|function)\"\s*:\s*\"[\w.-]+\"\s*,\s*\"(?:arguments|parameters|args|input)\"\s*:"
)
_INLINE_CODE = re.compile(r"(?<!`)`[^`\n]+`(?!`)")
_ASKS_TO_CONTINUE = re.compile(
    r"(?i)\b(?:(?:shall|should|may|can) (?:I|we)|(?:want|like) me to|(?:want|like|wish|ready|ok(?:ay)?) to)"
    r" (?:continue|proceed|go on|go ahead|keep going|carry on)\b"
    r"|\b(?:say|type|send|reply(?: with)?) \W{0,3}continue\b|(?:^|[.!\n]\s*)(?:continue|proceed)\?"
)
_ENDING = 300


def final_answer(subject: Subject, _: bool) -> Finding:
    if not subject.turns:
        return Finding("fail", "The agent never responded.")
    for number, turn in enumerate(subject.turns, start=1):
        if turn and turn[-1].is_fault:
            return Finding("error", f"Turn {number} ends on a failed request to the model.", turn[-1])
        if answer_of(turn) is None:
            where = (turn[-1].tool_calls[-1] if turn[-1].tool_calls else turn[-1]) if turn else None
            return Finding("fail", f"Turn {number} ends without an answer.", where)
    return Finding("pass", "Every turn ends with an answer.", subject.answer)


def no_tool_call_as_text(subject: Subject, _: bool) -> Finding:
    for step in (step for turn in subject.turns for step in turn):
        # Naming a marker in inline code is talk about it, not an attempt to call.
        text = _INLINE_CODE.sub("", step.message)
        if found := _CALL_MARKUP.search(text):
            return Finding("fail", f"Written as text: {text[found.start() : found.start() + 200]}", step)
    return Finding("pass", "No message holds a tool call's markup.")


def no_repeated_calls(subject: Subject, _: bool) -> Finding:
    turn_of = {id(step): number for number, turn in enumerate(subject.turns, start=1) for step in turn}
    succeeded_in: dict[str, int] = {}
    for call in subject.calls:
        turn, key = turn_of.get(id(call.step), 0), _identity(call)
        if succeeded_in.get(key, turn) < turn:
            return Finding("fail", f"Turn {turn} repeats a call of turn {succeeded_in[key]}.", call.call)
        if call.result and not call.is_error:
            succeeded_in.setdefault(key, turn)
    return Finding("pass", f"No call is repeated across {plural(len(subject.turns), 'turn')}.")


def no_continue_prompt(subject: Subject, _: bool) -> Finding:
    """Fail a turn that asks to continue after a successful tool call.

    Before any call, or after a failure, it may ask.
    """
    for turn in subject.turns:
        steps = set(map(id, turn))
        calls = [call for call in subject.calls if id(call.step) in steps]
        is_complete = bool(calls) and calls[-1].result is not None and not calls[-1].is_error
        if (
            is_complete
            and (answer := answer_of(turn))
            and (found := _ASKS_TO_CONTINUE.search(answer.message[-_ENDING:]))
        ):
            sentence = max(found.string.rfind(stop, 0, found.start() + 1) for stop in ".!?\n") + 1
            return Finding("fail", f"It asks: {found.string[sentence:].strip()}", answer)
    return Finding("pass", "No finished turn asks the user to continue.")


def subagent_result_received(subject: Subject, _: bool) -> Finding:
    handoffs = [call for call in subject.calls if call.is_handoff]
    if not handoffs:
        return Finding("fail", "Nothing was handed to a sub-agent.")
    lost = [call for call in handoffs if not call.came_back]
    evidence = f"{len(handoffs) - len(lost)} of {plural(len(handoffs), 'hand-off')} returned a result."
    return decided(not lost, evidence, (lost or handoffs)[0].call)


def no_secrets(subject: Subject, _: bool) -> Finding:
    count = subject.transcript.extra.get("redacted_secrets") or 0
    return decided(
        not count, f"{plural(count, 'secret-shaped value was', 'secret-shaped values were')} redacted."
    )


def _identity(call: Call) -> str:
    # Clients add a free-text description that differs between two runs of one command.
    arguments = {name: value for name, value in call.call.arguments.items() if name != "description"}
    return json.dumps([call.call.function_name, arguments], sort_keys=True, default=str)
