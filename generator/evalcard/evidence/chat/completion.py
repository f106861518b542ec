"""Read a chat completion: its message, why it ended and what it used."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from evalcard.evidence.replies import Fault
from evalcard.formats.source import Record

_CUT_SHORT = {
    "length": "the reply was cut off at the token limit",
    "content_filter": "the provider's filter withheld the reply",
}


class Usage(NamedTuple):
    """Tokens and cost, under the names that an answer uses. None is unknown."""

    input_tokens: int | None
    cached_tokens: int
    cache_write_tokens: int
    output_tokens: int | None
    cost_usd: float | None


@dataclass(frozen=True)
class Completion:
    message: Record
    finish_reason: str
    usage: Usage
    seconds: float
    """Of the request that succeeded: waiting out a rate limit is not the candidate's latency."""

    @property
    def text(self) -> str:
        content = self.message.get("content") or self.message.get("refusal") or ""
        if isinstance(content, list):
            return "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
        return str(content)

    def require_whole(self) -> None:
        """Raise Fault if the reply was cut short, since what is left may be only a draft."""
        if detail := _CUT_SHORT.get(self.finish_reason):
            raise Fault(self.finish_reason, detail)


def read_completion(reply: Any, seconds: float) -> Completion:
    try:
        choice = reply["choices"][0]
        reason = str(choice.get("finish_reason"))
        # A filtered choice may have no message.
        message = choice.get("message") or {} if reason in _CUT_SHORT else choice["message"]
        return Completion(dict(message), reason, _usage(reply.get("usage") or {}), seconds)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise Fault("protocol", "the reply is not a chat completion") from None


def _usage(usage: Record) -> Usage:
    prompt, details = usage.get("prompt_tokens"), usage.get("prompt_tokens_details") or {}
    return Usage(
        input_tokens=None if prompt is None else int(prompt),
        cached_tokens=int(details.get("cached_tokens") or 0),
        cache_write_tokens=int(
            details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens") or 0
        ),
        output_tokens=_output_tokens(usage),
        cost_usd=_cost(usage),
    )


def _output_tokens(usage: Record) -> int | None:
    """Count output tokens with reasoning. OpenAI has it in `completion_tokens`; xAI and Gemini only in the total."""
    if usage.get("completion_tokens") is None:
        return None
    shown = int(usage["completion_tokens"])
    reasoning = int((usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0)
    total, prompt = usage.get("total_tokens"), usage.get("prompt_tokens")
    rest = int(total) - int(prompt) - shown if total and prompt else 0
    return shown + max(rest, reasoning if reasoning > shown else 0)


def _cost(usage: Record) -> float | None:
    """Read the stated cost. With the user's own provider key, OpenRouter states its fee and the provider's apart."""
    parts: list[Any] = [usage.get("cost")]
    if usage.get("is_byok"):
        parts.append((usage.get("cost_details") or {}).get("upstream_inference_cost"))
    is_known = all(isinstance(part, int | float) and 0 <= part < math.inf for part in parts)
    return float(sum(parts)) if is_known else None
