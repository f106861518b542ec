"""What a check looks at, and what it answers."""

from dataclasses import dataclass
from functools import cached_property

from evalcard.evidence.transcripts.values import count
from evalcard.model.run import Prices
from evalcard.model.transcript import Call, FinalMetrics, Step, ToolCall, Transcript
from evalcard.model.values import OutcomeWord
from evalcard.support.formatting import plural


@dataclass(frozen=True)
class Finding:
    outcome: OutcomeWord
    """`skip`: the transcript cannot show it either way."""
    evidence: str
    where: Step | ToolCall | None = None


def decided(holds: object, evidence: str, where: Step | ToolCall | None = None) -> Finding:
    return Finding("pass" if holds else "fail", evidence, where)


@dataclass(frozen=True)
class Subject:
    transcript: Transcript
    prices: Prices | None = None

    @cached_property
    def calls(self) -> list[Call]:
        return list(self.transcript.calls())

    @cached_property
    def all_calls(self) -> list[Call]:
        """The calls of the agent and its sub-agents, so that delegating cannot hide a forbidden tool."""
        return list(self.transcript.all_calls())

    @cached_property
    def turns(self) -> list[list[Step]]:
        """The agent's steps after each prompt. Prompts sent back to back make one turn.

        A failed request that interrupts the agent is included, since the step before it may be half an answer.
        """
        turns: list[list[Step]] = []
        for step in self.transcript.own_steps:
            if step.source == "agent" and not turns:
                turns.append([])
            if step.source == "agent" or (step.is_fault and turns and turns[-1]):
                turns[-1].append(step)
            elif step.source == "user" and (not turns or turns[-1]):
                turns.append([])
        return turns

    @property
    def answer(self) -> Step | None:
        return answer_of(self.turns[-1]) if self.turns else None

    @property
    def ends_in_outage(self) -> bool:
        """Whether a request failed after the last prompt and the agent's last step."""
        steps = [step for step in self.transcript.own_steps if step.source != "system" or step.is_fault]
        return bool(steps) and steps[-1].is_fault

    @property
    def damage(self) -> str | None:
        damaged = sum(each.damaged_lines for each in self.transcript.family())
        return f"The log has {plural(damaged, 'damaged line')}." if damaged else None

    @property
    def missing_subagent(self) -> str | None:
        is_missing = any(each.lacks_a_subagent for each in self.transcript.family())
        return "A sub-agent's log is missing." if is_missing else None

    @cached_property
    def totals(self) -> FinalMetrics:
        """The totals with sub-agents' tokens added. In ATIF, a stated cost already covers them."""
        own = self.transcript.final_metrics
        parts = [each.totals for each in self._counted_apart]
        sums = {
            name: count + sum(getattr(part, name) or 0 for part in parts)
            for name in ("total_prompt_tokens", "total_cached_tokens", "total_completion_tokens")
            if (count := getattr(own, name)) is not None
        }
        return own.model_copy(update=sums)

    @property
    def cache_write_tokens(self) -> int:
        own = count(self.transcript.final_metrics.extra.get("cache_write_tokens")) or 0
        return own + sum(each.cache_write_tokens for each in self._counted_apart)

    @property
    def has_every_token(self) -> bool:
        """Whether the log gives token totals for the agent and every sub-agent."""
        own = self.transcript.final_metrics
        if own.total_prompt_tokens is None or own.total_completion_tokens is None:
            return False
        return bool(own.extra.get("includes_subagents")) or (
            not self.transcript.lacks_a_subagent and all(each.has_every_token for each in self._counted_apart)
        )

    @property
    def _counted_apart(self) -> list["Subject"]:
        if self.transcript.final_metrics.extra.get("includes_subagents"):
            return []
        return list(map(Subject, self.transcript.subagent_trajectories))

    @property
    def cost_usd(self) -> float | None:
        totals = self.totals
        if totals.total_cost_usd is not None or self.prices is None:
            return totals.total_cost_usd
        return self.prices.cost(
            totals.total_prompt_tokens,
            totals.total_cached_tokens,
            totals.total_completion_tokens,
            self.cache_write_tokens,
        )


def answer_of(turn: list[Step]) -> Step | None:
    """Find the last message of a turn. None if a tool call or a failed request came after it."""
    last = next(
        (step for step in reversed(turn) if step.message.strip() or step.tool_calls or step.is_fault), None
    )
    return None if last is None or last.tool_calls or last.is_fault else last
