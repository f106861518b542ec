"""Codex: a thread's own tokens, from running totals that repeat and that a fork inherits."""

from evalcard.evidence.transcripts.values import Usage, fields, word
from evalcard.formats.source import Record
from evalcard.model.transcript import FinalMetrics


class Meter:
    def __init__(self) -> None:
        self.has_ancestor = False
        self._latest: Usage | None = None
        self._grown = Usage()
        self._responses: dict[str, Usage] = {}
        self._has_restarted = False

    def running_total(self, info: Record, *, is_inherited: bool) -> None:
        if not info.get("total_token_usage"):
            return
        total, before = _usage(info["total_token_usage"]), self._latest
        if before is None and self.has_ancestor and info.get("last_token_usage"):
            # The history is kept in another file, but its tokens are in this counter.
            before = total.minus(_usage(info["last_token_usage"]))
        self._latest = total
        if is_inherited:
            return
        if before and total.is_below(before):
            before, self._has_restarted = None, True
        self._grown = self._grown.plus(total.minus(before or Usage()))

    def response(self, payload: Record) -> None:
        self._responses[word(payload.get("response_id")) or str(len(self._responses))] = _usage(
            payload.get("usage")
        )

    def totals(self) -> FinalMetrics:
        """Sum the running totals, or else the responses. Both cover the same requests, so only one is counted."""
        usage = self._grown
        if usage == Usage():
            for each in self._responses.values():
                usage = usage.plus(each)
        totals = usage.totals()
        if self._has_restarted:
            totals.extra["is_inferred"] = True
        return totals


def _usage(record: object) -> Usage:
    """Read Codex's token counts. Reasoning is already part of the output."""
    stated = {"cache_write_input_tokens": 0} | fields(record)
    return Usage.read(
        stated, "input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"
    )
