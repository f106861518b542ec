"""A transcript: one ATIF trajectory. What ATIF has no field for is kept in `extra`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from operator import not_
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field


class AtifModel(BaseModel):
    # Later versions of ATIF add fields; a file that has them must still open.
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    extra: dict[str, Any] = Field(default_factory=dict, exclude_if=not_)


class Agent(AtifModel):
    name: str
    version: str = "unknown"
    model_name: str | None = None


class ToolCall(AtifModel):
    """A delegation has `extra.is_handoff`, and `extra.subagent_id` where its transcript is embedded.

    A workflow has many sub-agents, which its result lists.
    One that ran in the background also has `extra.subagent_result`: received, failed or pending.
    """

    tool_call_id: str
    function_name: str
    arguments: dict[str, Any]


class SubagentReference(AtifModel):
    trajectory_id: str | None = None
    session_id: str | None = None
    trajectory_path: str | None = None


class Result(AtifModel):
    """`extra.is_error` is true for a call that failed."""

    source_call_id: str | None = None
    content: str | None = None
    subagent_trajectory_ref: list[SubagentReference] = Field(default_factory=list, exclude_if=not_)


class Observation(BaseModel):
    results: list[Result]


class Metrics(AtifModel):
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    completion_tokens: int | None = None
    cost_usd: float | None = None


class Step(AtifModel):
    """A `user` step is a prompt that starts a turn; whatever a client injects is a `system` step.

    That includes a message typed into a running turn, which has `extra.is_typed`.
    """

    step_id: int
    source: Literal["system", "user", "agent"]
    message: str = ""
    timestamp: datetime | None = None
    model_name: str | None = None
    reasoning_content: str | None = None
    # ATIF refuses even an empty list on a step that is not the agent's.
    tool_calls: list[ToolCall] = Field(default_factory=list, exclude_if=not_)
    observation: Observation | None = None
    metrics: Metrics | None = None
    is_copied_context: bool = Field(default=False, exclude_if=not_)

    @property
    def is_fault(self) -> bool:
        """A request to the model that the client gave up on."""
        return self.source == "system" and self.extra.get("is_error") is True


class FinalMetrics(AtifModel):
    """The agent's own use, unless `extra.includes_subagents`."""

    total_prompt_tokens: int | None = None
    total_cached_tokens: int | None = None
    total_completion_tokens: int | None = None
    total_cost_usd: float | None = None


class Call(NamedTuple):
    step: Step
    call: ToolCall
    result: Result | None
    """None where the log holds no result, which is not a success."""

    @property
    def is_error(self) -> bool:
        return self.result is not None and self.result.extra.get("is_error") is True

    @property
    def is_handoff(self) -> bool:
        """Whether the call delegates to a sub-agent. `extra.is_handoff` marks one that left no transcript."""
        return bool(
            self.call.extra.get("is_handoff") or (self.result and self.result.subagent_trajectory_ref)
        )

    @property
    def came_back(self) -> bool:
        """Of a hand-off. A sub-agent that runs in the background answers its call at once, with no result yet."""
        if stated := self.call.extra.get("subagent_result"):
            return bool(stated == "received")
        return bool(self.result and (self.result.content or "").strip()) and not self.is_error


def count_errors(calls: Sequence[Call]) -> int | None:
    """Count the failed calls. None if no result has a status, which ATIF from other producers does not record."""
    results = [call.result for call in calls if call.result]
    is_known = not results or any("is_error" in result.extra for result in results)
    return sum(call.is_error for call in calls) if is_known else None


class Transcript(AtifModel):
    """`extra` may hold `name`, `duration_ms`, `retries` (of requests to the model), and the counts
    `redacted_secrets` and `redacted_personal_data`."""

    schema_version: str = "ATIF-v1.8"
    session_id: str | None = None
    trajectory_id: str | None = None
    agent: Agent
    steps: list[Step]
    final_metrics: FinalMetrics = FinalMetrics()
    subagent_trajectories: list["Transcript"] = Field(default_factory=list, exclude_if=not_)

    @property
    def own_steps(self) -> list[Step]:
        """The steps, without the history that a fork inherited."""
        return [step for step in self.steps if not step.is_copied_context]

    @property
    def prompts(self) -> list[Step]:
        return [step for step in self.own_steps if step.source == "user"]

    @property
    def duration_ms(self) -> float | None:
        if isinstance(stated := self.extra.get("duration_ms"), int | float):
            return stated
        times = [step.timestamp.timestamp() for step in self.own_steps if step.timestamp]
        return round(1000 * (max(times) - min(times))) if len(times) > 1 else None

    @property
    def started_at(self) -> datetime | None:
        """The time of the first step, else the session's own, since AgentV often dates no step."""
        times = [step.timestamp for step in self.own_steps if step.timestamp]
        with suppress(ValueError):
            times = times or [datetime.fromisoformat(str(self.extra.get("started_at")))]
        return min((at.replace(tzinfo=at.tzinfo or UTC).astimezone(UTC) for at in times), default=None)

    @property
    def damaged_lines(self) -> int:
        return stated if isinstance(stated := self.extra.get("damaged_lines"), int) else 0

    @property
    def lacks_a_subagent(self) -> bool:
        """Whether the transcript of one of its own sub-agents is missing. A refused hand-off started none."""
        started = (call for call in self.calls() if call.is_handoff and not call.is_error)
        return bool(self.extra.get("missing_subagents")) or not all(map(self.subagents_of, started))

    def calls(self) -> Iterator[Call]:
        """This agent's own tool calls. A sub-agent's are in its transcript."""
        for step in self.own_steps:
            results = (
                {each.source_call_id: each for each in step.observation.results} if step.observation else {}
            )
            yield from (Call(step, call, results.get(call.tool_call_id)) for call in step.tool_calls)

    def family(self) -> Iterator["Transcript"]:
        """This transcript, then those of its sub-agents at any depth."""
        yield self
        for child in self.subagent_trajectories:
            yield from child.family()

    def all_calls(self) -> Iterator[Call]:
        return (call for each in self.family() for call in each.calls())

    def subagents_of(self, call: Call) -> list["Transcript"]:
        references = call.result.subagent_trajectory_ref if call.result else []
        # ATIF links through the result, which an interrupted call does not have.
        wanted = [call.call.extra.get("subagent_id"), *(each.trajectory_id for each in references)]
        return [
            each for each in self.subagent_trajectories if each.trajectory_id and each.trajectory_id in wanted
        ]
