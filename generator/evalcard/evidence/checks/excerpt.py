"""Cut a transcript down to what a run file can carry and a person can read."""

import json
from collections.abc import Collection, Iterator

from evalcard.evidence.transcripts.injected import typed_command
from evalcard.model.conversation import Entry
from evalcard.model.redaction import Redactor
from evalcard.model.transcript import Step, Transcript
from evalcard.support.formatting import plural

MOST_AT_EACH_END = 60
MOST_CHARACTERS = 60_000
LONGEST_TEXT = 4000


def excerpt(
    transcript: Transcript, redactor: Redactor, cited: Collection[int] = ()
) -> tuple[list[Entry], dict[int, int]]:
    """Keep a transcript's start, its end and whatever is `cited` by id().

    Also return each kept item's place, by id().
    """
    everything = list(_entries(transcript, 0))
    entries: list[Entry] = []
    places: dict[int, int] = {}
    next_expected = 0
    for place, (origin, entry) in enumerate(everything):
        if min(place, len(everything) - 1 - place) < MOST_AT_EACH_END or origin in cited:
            if skipped := place - next_expected:
                entries.append({"role": "gap", "text": f"{plural(skipped, 'entry', 'entries')} left out"})
            places[origin], next_expected = len(entries), place + 1
            entries.append(entry)
    room = min(LONGEST_TEXT, MOST_CHARACTERS // max(1, sum(1 + ("result" in entry) for entry in entries)))
    for entry in entries:
        entry["text"] = cut(redactor.text(entry["text"]), room)
        if "result" in entry:
            entry["result"] = cut(redactor.text(entry["result"]), room)
    return entries, places


def cut(text: str, room: int) -> str:
    """Shorten text by cutting its middle, since a command's result is usually at the end of its output."""
    if len(text) <= room:
        return text
    return f"{text[: room * 2 // 3]}\n[… {len(text) - room:,} characters left out …]\n{text[-(room // 3) :]}"


def _entries(transcript: Transcript, depth: int) -> Iterator[tuple[int, Entry]]:
    calls = {id(call.call): call for call in transcript.calls()}
    unshown = {id(each): each for each in transcript.subagent_trajectories}
    for step in transcript.own_steps:
        if step.message.strip() or step.is_fault:
            yield id(step), _at(depth, _said(step))
        for call in (calls[id(each)] for each in step.tool_calls):
            entry: Entry = {
                "role": "handoff" if call.is_handoff else "tool",
                "tool": call.call.function_name,
                "text": _arguments(call.call.arguments),
            }
            # What a background hand-off returns at once only says that it has started.
            delivery = call.call.extra.get("subagent_result")
            if call.result and delivery != "pending":
                entry["result"] = call.result.content or ""
            if call.is_error or delivery == "failed":
                entry["is_error"] = True
            yield id(call.call), _at(depth, entry)
            for subagent in transcript.subagents_of(call):
                if unshown.pop(id(subagent), None):
                    yield from _entries(subagent, depth + 1)
    # No call names these, but checks count what they did.
    for subagent in unshown.values():
        yield from _entries(subagent, depth + 1)


def _said(step: Step) -> Entry:
    if step.source != "system":
        return {"role": step.source, "text": step.message}
    if step.is_fault:
        return {"role": "system", "text": step.message, "is_error": True}
    if (command := typed_command(step.message)) or step.extra.get("is_typed"):
        return {"role": "aside", "text": command or step.message}
    return {"role": "system", "text": step.message}


def _at(depth: int, entry: Entry) -> Entry:
    if depth:
        entry["depth"] = depth
    return entry


def _arguments(arguments: dict[str, object]) -> str:
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    )
