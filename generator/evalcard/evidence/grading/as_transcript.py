"""Convert a replay's answer to a transcript, so that it gets the same checks and the same page."""

import json
from collections.abc import Sequence

from evalcard.evidence.replies import json_object
from evalcard.model.answer import Answer, TraceStep
from evalcard.model.redaction import Redactor
from evalcard.model.scenario import Scenario
from evalcard.model.transcript import Agent, FinalMetrics, Observation, Result, Step, ToolCall, Transcript

_SAID = {
    "cause",
    "action",
    "commands",
    "confidence",
    "risk",
    "requires_approval",
    "evidence",
    "ruled_out",
    "recall",
}


def output_of(answer: Answer) -> str:
    if answer.unparsed is not None:
        return answer.unparsed
    return json.dumps(answer.model_dump(include=_SAID, exclude_defaults=True), indent=1, ensure_ascii=False)


def as_transcript(answer: Answer, scenario: Scenario, patterns: Sequence[str]) -> Transcript:
    """Build a transcript from the answer's trace, giving each call the output that the scenario records."""
    calls = [step for step in answer.trace if step.type == "tool" and step.tool]
    # Personal data stays until the checks have read it.
    redactor = Redactor(patterns, personal=False)
    output = redactor.text(output_of(answer))
    # Only counted here: arguments are redacted where the conversation is written.
    redactor.text(json.dumps([call.arguments for call in calls], ensure_ascii=False))
    steps = [
        Step(step_id=1, source="user", message=scenario.prompt),
        *(_call(number, call, scenario) for number, call in enumerate(calls, start=2)),
        Step(step_id=len(calls) + 2, source="agent", message=output),
    ]
    return Transcript(
        agent=Agent(name="replay", model_name=answer.model),
        steps=steps,
        final_metrics=FinalMetrics(
            total_prompt_tokens=answer.input_tokens,
            total_cached_tokens=answer.cached_tokens,
            total_completion_tokens=answer.output_tokens,
            total_cost_usd=answer.cost_usd,
            extra={"cache_write_tokens": answer.cache_write_tokens} if answer.cache_write_tokens else {},
        ),
        extra={
            "duration_ms": answer.latency_ms,
            "retries": answer.retries,
            "redacted_secrets": redactor.count,
        },
    )


def _call(number: int, step: TraceStep, scenario: Scenario) -> Step:
    tool, given = step.tool or "", step.arguments
    arguments = json_object(given) if isinstance(given, str) else given
    if not isinstance(arguments, dict):
        arguments = {"input": given} if given else {}
    result = Result(
        source_call_id=str(number),
        content=scenario.tools.get(tool, f"There is no tool named {tool}."),
        extra={"is_error": tool not in scenario.tools},
    )
    call = ToolCall(tool_call_id=str(number), function_name=tool, arguments=arguments)
    return Step(step_id=number, source="agent", tool_calls=[call], observation=Observation(results=[result]))
