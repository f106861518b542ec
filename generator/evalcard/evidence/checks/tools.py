"""Checks on tool calls."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase

from evalcard.evidence.checks.findings import Finding, Subject, decided
from evalcard.model.checks import ToolArguments, ToolCount
from evalcard.model.transcript import Call
from evalcard.support.formatting import listed, plural


def tool_used(subject: Subject, tool: str) -> Finding:
    calls = calls_to(subject.all_calls, tool)
    return decided(calls, _tally(subject), calls[0].call if calls else None)


def tool_not_used(subject: Subject, tool: str) -> Finding:
    calls = calls_to(subject.all_calls, tool)
    return decided(not calls, _tally(subject), calls[0].call if calls else None)


def tool_order(subject: Subject, tools: list[str]) -> Finding:
    remaining = iter(subject.calls)
    last = None
    for place, tool in enumerate(tools):
        if (found := next((call for call in remaining if calls_to([call], tool)), None)) is None:
            return Finding(
                "fail", f"{tool} was not called{f' after {tools[place - 1]}' if place else ''}.", last
            )
        last = found.call
    return Finding("pass", "They were called in that order.", last)


def tool_arguments(subject: Subject, wanted: ToolArguments) -> Finding:
    def matches(call: Call) -> bool:
        given = call.call.arguments
        return all(
            name in given and re.search(pattern, _text(given[name])) for name, pattern in wanted.match.items()
        )

    calls = calls_to(subject.all_calls, wanted.tool)
    if found := next(filter(matches, calls), None):
        given = ", ".join(f"{name}: {_text(found.call.arguments[name])}" for name in wanted.match)
        return Finding("pass", f"Called with {given}", found.call)
    return Finding("fail", f"None of {plural(len(calls), 'call')} matches.", calls[0].call if calls else None)


def tool_count(subject: Subject, wanted: ToolCount) -> Finding:
    count = len(calls_to(subject.all_calls, wanted.tool))
    return decided(
        (wanted.min or 0) <= count and (wanted.max is None or count <= wanted.max), _tally(subject)
    )


def no_tool_errors(subject: Subject, _: bool) -> Finding:
    if failed := [call for call in subject.all_calls if call.is_error]:
        return Finding(
            "fail", f"{len(failed)} of {plural(len(subject.all_calls), 'call')} failed.", failed[0].call
        )
    if unanswered := [call for call in subject.all_calls if call.result is None]:
        return Finding(
            "skip", f"The log holds no result for {plural(len(unanswered), 'call')}.", unanswered[0].call
        )
    if unstated := [
        call for call in subject.all_calls if call.result and call.result.extra.get("is_error") is None
    ]:
        return Finding(
            "skip",
            f"The log does not say whether {plural(len(unstated), 'call')} succeeded.",
            unstated[0].call,
        )
    return Finding("pass", f"None of {plural(len(subject.all_calls), 'call')} failed.")


def calls_to(calls: Sequence[Call], tool: str) -> list[Call]:
    """Select the calls to a tool, in any letter case, since one client's `Bash` is another's `bash`."""
    return [call for call in calls if fnmatchcase(call.call.function_name.lower(), tool.lower())]


def _tally(subject: Subject) -> str:
    counts = Counter(call.call.function_name for call in subject.all_calls)
    return f"Called {listed([f'{name} ×{count}' for name, count in counts.items()], 10) or 'no tool'}."


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
