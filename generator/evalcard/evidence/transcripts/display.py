"""Transcripts as plain lines for a terminal. Their text is untrusted."""

import json
from collections.abc import Iterator, Sequence

from evalcard.formats.source import Record
from evalcard.model.transcript import Call, Result, Step, Transcript
from evalcard.support import formatting

_HEADINGS = ("#", "Agent", "Turns", "Calls", "Errors", "Input", "Cached", "Output", "Time", "Transcript")


def table(summaries: Sequence[Record]) -> Iterator[str]:
    rows = [_HEADINGS, *map(_row, summaries)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for (number, agent, *figures, label), summary in zip(rows, [{}, *summaries], strict=True):
        aligned = (cell.rjust(width) for cell, width in zip(figures, widths[2:], strict=False))
        yield "  ".join((number.rjust(widths[0]), agent.ljust(widths[1]), *aligned, label))
        indent = " " * (widths[0] + 2)
        if calls := summary.get("tool_calls"):
            unanswered = summary["calls_without_result"]
            tools = ", ".join(f"{name} ×{times}" for name, times in calls.items())
            yield f"{indent}tools: {tools}{f'; {unanswered} with no result' if unanswered else ''}"
        for match in summary.get("matches", ()):
            within = f" of sub-agent {match['subagent']}" if match["subagent"] else ""
            yield f"{indent}step {match['step']}{within}, {match['in']}: {' '.join(match['excerpt'].split())}"


def conversation(transcript: Transcript) -> Iterator[str]:
    shown: set[int] = set()
    for step in transcript.steps:
        time = f"  {step.timestamp:%Y-%m-%d %H:%M:%S} UTC" if step.timestamp else ""
        yield ""
        yield f"[{step.step_id}] {step.source}{' (inherited)' if step.is_copied_context else ''}{time}"
        if step.reasoning_content:
            yield from _quoted(step.reasoning_content, "  ~ ")
        yield from _quoted(step.message, "  | ")
        results = step.observation.results if step.observation else []
        for call in _calls(step, results):
            yield from _call(call)
            for child in transcript.subagents_of(call):
                shown.add(id(child))
                yield from _subagent(child)
        for result in results:
            if result.source_call_id is None:
                yield from _quoted(result.content or "", "    | ")
    for child in transcript.subagent_trajectories:
        if id(child) not in shown:
            yield from _subagent(child)


def _row(summary: Record) -> tuple[str, ...]:
    errors = summary["tool_errors"]
    return (
        str(summary["number"]),
        formatting.shorten(summary["agent"], 24),
        str(summary["user_turns"]),
        str(sum(summary["tool_calls"].values())),
        formatting.UNKNOWN if errors is None else str(errors),
        *(formatting.tokens(summary[f"{kind}_tokens"]) for kind in ("input", "cached", "output")),
        formatting.duration(summary["duration_ms"]),
        str(summary["name"] or summary["session_id"] or summary["file"]),
    )


def _calls(step: Step, results: list[Result]) -> list[Call]:
    by_call = {result.source_call_id: result for result in results}
    return [Call(step, call, by_call.get(call.tool_call_id)) for call in step.tool_calls]


def _call(call: Call) -> Iterator[str]:
    yield f"  call {call.call.function_name} {json.dumps(call.call.arguments, ensure_ascii=False)}"
    state = "no result" if call.result is None else "failed" if call.is_error else "result"
    delivery = call.call.extra.get("subagent_result")
    yield f"    {state}{f' (background sub-agent: {delivery})' if delivery else ''}"
    yield from _quoted((call.result and call.result.content) or "", "    | ")


def _subagent(child: Transcript) -> Iterator[str]:
    yield f"    sub-agent {child.trajectory_id}"
    yield from (f"    > {line}" for line in conversation(child) if line)


def _quoted(text: str, margin: str) -> Iterator[str]:
    # The margin keeps a line from passing for a heading, or for a CI runner's ::command::.
    return (margin + line for line in text.splitlines())
