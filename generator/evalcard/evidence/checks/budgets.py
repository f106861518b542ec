"""Checks on tokens, money and time. Where the log lacks the figure, the check is skipped."""

from collections.abc import Callable
from itertools import pairwise

from evalcard.evidence.checks.findings import Finding, Subject, decided
from evalcard.support.formatting import duration, money, plural


def max_tokens(subject: Subject, limit: int) -> Finding:
    known = (subject.totals.total_prompt_tokens or 0) + (subject.totals.total_completion_tokens or 0)
    is_decided = subject.has_every_token or known > limit
    return _within(known if is_decided else None, limit, "all its tokens", lambda n: plural(int(n), "token"))


def max_cost_usd(subject: Subject, limit: float) -> Finding:
    known = subject.cost_usd
    is_decided = subject.totals.total_cost_usd is not None or subject.has_every_token or (known or 0) > limit
    return _within(known if is_decided else None, limit, "a cost, or tokens that [prices] covers", money)


def max_duration_ms(subject: Subject, limit: float) -> Finding:
    return _within(subject.transcript.duration_ms, limit, "times", duration)


def max_first_event_ms(subject: Subject, limit: float) -> Finding:
    prompts = subject.transcript.prompts
    first = next((turn[0] for turn in subject.turns if turn), None)
    if first is None:
        return Finding("fail", "The agent never responded.")
    asked, began = prompts[0].timestamp if prompts else None, first.timestamp
    waited = max(0, 1000 * (began.timestamp() - asked.timestamp())) if asked and began else None
    return _within(waited, limit, "times", duration)


def max_retries(subject: Subject, limit: int) -> Finding:
    """Count the requests that the client repeated, and the calls to a tool in the step after it failed."""
    again = sum(
        before.is_error
        and before.step is not after.step
        and before.call.function_name == after.call.function_name
        for before, after in pairwise(subject.calls)
    )
    return _within(
        again + (subject.transcript.extra.get("retries") or 0),
        limit,
        "retries",
        lambda n: plural(int(n), "retry", "retries"),
    )


def _within(value: float | None, limit: float, needed: str, write: Callable[[float], str]) -> Finding:
    if value is None:
        return Finding("skip", f"The log does not record {needed}.")
    return decided(value <= limit, f"{write(value)}, against a limit of {write(limit)}.")
