"""The figures of one transcript, and the places where a text appears in it."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from evalcard.formats.source import Record
from evalcard.model.transcript import Step, Transcript, count_errors

_CONTEXT = 60


def summarise(transcript: Transcript) -> Record:
    calls, totals = list(transcript.calls()), transcript.final_metrics
    return {
        "name": transcript.extra.get("name"),
        "session_id": transcript.session_id,
        "agent": transcript.agent.name,
        "model": transcript.agent.model_name,
        "user_turns": len(transcript.prompts),
        "tool_calls": dict(Counter(call.call.function_name for call in calls)),
        "tool_errors": count_errors(calls),
        "calls_without_result": sum(call.result is None for call in calls),
        "subagents": len(transcript.subagent_trajectories),
        "input_tokens": totals.total_prompt_tokens,
        "cached_tokens": totals.total_cached_tokens,
        "output_tokens": totals.total_completion_tokens,
        "cost_usd": totals.total_cost_usd,
        "duration_ms": transcript.duration_ms,
        "redacted_secrets": transcript.extra.get("redacted_secrets"),
    }


def search(transcript: Transcript, wanted: str, subagent: str | None = None) -> Iterator[Record]:
    """Yield the first match in each text, in any letter case, sub-agents included."""
    pattern = re.compile(re.escape(wanted), re.IGNORECASE)
    for step in transcript.steps:
        for place, text in _texts(step):
            if found := pattern.search(text):
                excerpt = text[max(found.start() - _CONTEXT, 0) : found.end() + _CONTEXT]
                yield {"subagent": subagent, "step": step.step_id, "in": place, "excerpt": excerpt}
    for child in transcript.subagent_trajectories:
        yield from search(child, wanted, child.trajectory_id)


def _texts(step: Step) -> Iterator[tuple[str, str]]:
    yield step.source, step.message
    yield "reasoning", step.reasoning_content or ""
    for call in step.tool_calls:
        yield "call", "\n".join((call.function_name, *_lines(call.arguments)))
    for result in step.observation.results if step.observation else []:
        yield "result", result.content or ""


def _lines(value: object, label: str = "") -> Iterator[str]:
    """Flatten a value to lines.

    JSON is not used, since its escapes would hide a quote or a backslash from the search.
    """
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _lines(each, f"{key}: ")
    elif isinstance(value, list):
        for each in value:
            yield from _lines(each, label)
    else:
        yield label + (value if isinstance(value, str) else json.dumps(value))
