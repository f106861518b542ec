"""A transcript while its log is being read."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from pydantic_core import to_json

from evalcard.evidence.transcripts.values import Usage, arguments_of, count
from evalcard.model.transcript import (
    Agent,
    Metrics,
    Observation,
    Result,
    Step,
    SubagentReference,
    ToolCall,
    Transcript,
)

Source = Literal["system", "user", "agent"]
Delivery = Literal["received", "failed", "pending"]

HANDOFF_TOOLS = frozenset({"Agent", "Task", "task", "spawn_agent", "Workflow"})
_OPEN_STEPS = 4


class _Use(BaseModel):
    """As much of a step as its totals need."""

    metrics: Metrics | None = None
    is_copied_context: bool = False


class Draft:
    """A transcript being built.

    Older steps are held as JSON bytes, since objects take several times the log's size.
    """

    def __init__(self, agent: str, path: Path) -> None:
        self.path = path
        self.header = Transcript(agent=Agent(name=agent), steps=[])
        """Everything but the steps and the sub-agents."""
        self.children: list[Draft] = []
        self.is_inherited = False
        """While true, new steps are history that a fork copied."""
        self.skipped: Counter[str] = Counter()
        self.unlinked: dict[str, str] = {}
        """The prompt of each delegation that has no sub-agent yet, by call."""
        self._steps: list[bytes | Step] = []
        self._step_of_call: dict[str, int] = {}
        self._span: list[datetime] = []

    def __len__(self) -> int:
        return len(self._steps)

    def steps(self) -> Iterator[Step]:
        """Yield copies of the steps, which the caller may change."""
        return (Step.model_validate_json(_pack(step)) for step in self._steps)

    def packed_steps(self) -> Iterator[bytes]:
        return map(_pack, self._steps)

    def edit_steps(self, change: Callable[[Step], None], is_wanted: Callable[[bytes], bool]) -> None:
        for index, packed in enumerate(self.packed_steps()):
            if is_wanted(packed):
                change(step := Step.model_validate_json(packed))
                self._steps[index] = _pack(step)

    def transcript(self) -> Transcript:
        children = [child.transcript() for child in self.children]
        return self.header.model_copy(update={"steps": list(self.steps()), "subagent_trajectories": children})

    def family(self) -> Iterator["Draft"]:
        yield self
        for child in self.children:
            yield from child.family()

    def first_prompt(self) -> str | None:
        own = (step for step in self.steps() if not step.is_copied_context)
        return next((step.message for step in own if step.source == "user"), None)

    def see_time(self, at: datetime | None) -> None:
        if at and not self.is_inherited:
            self._span = [min(at, self._span[0]), max(at, self._span[-1])] if self._span else [at]

    def add(self, source: Source, message: str, at: datetime | None, model: str = "") -> int:
        return self.append(
            Step(
                step_id=0,
                source=source,
                message=message,
                timestamp=at,
                model_name=model or None,
                is_copied_context=self.is_inherited,
            )
        )

    def append(self, step: Step) -> int:
        """Add a step, and return the index by which to edit it."""
        index = len(self._steps)
        step.step_id = index + 1
        self._steps.append(step)
        if index >= _OPEN_STEPS:
            self._steps[index - _OPEN_STEPS] = _pack(self._steps[index - _OPEN_STEPS])
        self._step_of_call.update({call.tool_call_id: index for call in step.tool_calls})
        if step.model_name and not step.is_copied_context:
            self.header.agent.model_name = step.model_name
        return index

    def add_compaction(self, summary: str, at: datetime | None) -> None:
        with self.edit(self.add("system", summary or "The context was compacted.", at)) as step:
            step.extra["context_management"] = {"type": "compaction", "boundary": "replace"}

    def add_fault(self, message: str, at: datetime | None) -> None:
        """Add a request to the model that the client gave up on."""
        with self.edit(self.add("system", message, at)) as step:
            step.extra["is_error"] = True

    def count_damage(self, lines: int) -> None:
        if lines:
            self.header.extra["damaged_lines"] = lines

    @contextmanager
    def edit(self, index: int) -> Iterator[Step]:
        if isinstance(held := self._steps[index], Step):
            yield held
        else:
            yield (step := Step.model_validate_json(held))
            self._steps[index] = _pack(step)

    def has_call(self, call_id: str) -> bool:
        return call_id in self._step_of_call

    def call(self, index: int, call_id: str, name: str, arguments: object) -> str:
        """Add a tool call, unless it is a repeat. Return its id, which is made up if it had none."""
        call_id = call_id or f"unnamed-{len(self._step_of_call) + 1}"
        if self.has_call(call_id):
            return call_id
        call = ToolCall(
            tool_call_id=call_id, function_name=name or "unknown", arguments=arguments_of(arguments)
        )
        if name in HANDOFF_TOOLS:
            call.extra["is_handoff"] = True
            if not self.is_inherited:
                self.unlinked[call_id] = str(call.arguments.get("prompt") or call.arguments.get("message"))
        with self.edit(index) as step:
            step.tool_calls.append(call)
        self._step_of_call[call_id] = index
        return call_id

    def answer(self, call_id: str, content: str, is_error: bool | None, at: datetime | None = None) -> None:
        extra = {} if is_error is None else {"is_error": is_error}
        self.place(Result(source_call_id=call_id, content=content, extra=extra), at)

    def fail(self, call_id: str) -> None:
        """Mark a call as failed, for a failure that is logged after its result."""
        with self.edit(self._step_of_call[call_id]) as step:
            for result in step.observation.results if step.observation else []:
                if result.source_call_id == call_id:
                    result.extra["is_error"] = True

    def place(self, result: Result, at: datetime | None) -> None:
        """Put a result in the step of its call, where ATIF keeps it."""
        index = self._step_of_call.get(result.source_call_id or "")
        if index is None:
            index = self.add("system", "The result of a call that is not in the log.", at)
            result.source_call_id = None
        with self.edit(index) as step:
            earlier = step.observation.results if step.observation else []
            others = [each for each in earlier if each.source_call_id != result.source_call_id]
            step.observation = Observation(results=[*others, result])
            _refer_to_subagents(step)

    def adopt(self, child: "Draft", call_id: str = "") -> None:
        """Embed a sub-agent. Where the log does not name its call, the prompt that it was given does."""
        if not len(child):
            return
        name = child.header.trajectory_id
        if not name or any(name == each.header.trajectory_id for each in self.children):
            child.header.trajectory_id = f"{name or 'subagent'}-{len(self.children) + 1}"
        self.children.append(child)
        if not call_id and self.unlinked:
            prompt = child.first_prompt()
            call_id = next((key for key, asked in self.unlinked.items() if asked == prompt), "")
        self.link(call_id, child)

    def link(self, call_id: str, child: "Draft") -> None:
        """Link a call to a sub-agent.

        A workflow's call has many sub-agents, and a resumed sub-agent has many calls.
        """
        self.unlinked.pop(call_id, None)
        self._mark(call_id, subagent_id=child.header.trajectory_id)

    def count_missing_subagent(self) -> None:
        self.header.extra["missing_subagents"] = self.header.extra.get("missing_subagents", 0) + 1

    def deliver(self, call_id: str, state: Delivery) -> None:
        self._mark(call_id, subagent_result=state)

    def count_retry(self) -> None:
        if not self.is_inherited:
            self.header.extra["retries"] = self.header.extra.get("retries", 0) + 1

    def finish(self, *, sum_steps: bool = True) -> "Draft":
        """Fill in the duration and totals that the log did not state."""
        if len(self._span) == 2:
            duration = round((self._span[1] - self._span[0]).total_seconds() * 1000)
            self.header.extra.setdefault("duration_ms", duration)
        if self.skipped:
            self.header.extra["skipped_records"] = dict(sorted(self.skipped.items()))
        if sum_steps:
            self._sum_steps()
        return self

    def _sum_steps(self) -> None:
        usage, cost = Usage(), None
        for step in map(_Use.model_validate_json, map(_pack, self._steps)):
            if (used := step.metrics) and not step.is_copied_context:
                written = count(used.extra.get("cache_write_tokens"))
                usage = usage.plus(
                    Usage(used.prompt_tokens, used.cached_tokens, written, used.completion_tokens)
                )
                cost = cost if used.cost_usd is None else round((cost or 0) + used.cost_usd, 10)
        summed, stated = usage.totals(), self.header.final_metrics
        summed.total_cost_usd = cost
        known = {key: value for key, value in stated if value is not None}
        self.header.final_metrics = summed.model_copy(update=known | {"extra": summed.extra | stated.extra})

    def _mark(self, call_id: str, **extra: object) -> None:
        if not self.has_call(call_id):
            return
        with self.edit(self._step_of_call[call_id]) as step:
            call = next(each for each in step.tool_calls if each.tool_call_id == call_id)
            # Stopping a sub-agent afterwards does not take back the result that it gave.
            if call.extra.get("subagent_result") == "received":
                extra.pop("subagent_result", None)
            call.extra |= {"is_handoff": True, **extra}
            _refer_to_subagents(step)


def _refer_to_subagents(step: Step) -> None:
    children = {call.tool_call_id: call.extra.get("subagent_id") for call in step.tool_calls}
    for result in step.observation.results if step.observation else []:
        child, references = children.get(result.source_call_id or ""), result.subagent_trajectory_ref
        if isinstance(child, str) and all(each.trajectory_id != child for each in references):
            references.append(SubagentReference(trajectory_id=child))


def _pack(step: Step | bytes) -> bytes:
    return step if isinstance(step, bytes) else to_json(step, exclude_none=True)
