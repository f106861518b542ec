"""Copilot: a session's tokens, from shutdown records that may or may not be running totals."""

from collections.abc import Callable
from functools import reduce

from evalcard.evidence.transcripts.values import Usage, count, fields
from evalcard.formats.source import Record
from evalcard.model.transcript import FinalMetrics


class Meter:
    def __init__(self) -> None:
        self._latest: dict[str, Usage] = {}
        self._before_restart: list[Usage] = []
        self._replied: int | None = None
        """Output tokens as the messages give them."""
        self._replied_by_shutdown = 0
        self._is_open = False

    def reply(self, data: Record) -> None:
        self._is_open = True
        if (output := count(data.get("outputTokens"))) is not None:
            self._replied = (self._replied or 0) + output

    def shutdown(self, data: Record) -> None:
        keys = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens")
        models = {
            model: Usage.read({"cacheWriteTokens": 0} | fields(fields(each).get("usage")), *keys)
            for model, each in fields(data.get("modelMetrics")).items()
        }
        if not models:
            return
        if self._latest and self._has_restarted(models):
            self._before_restart += self._latest.values()
        self._latest, self._replied_by_shutdown, self._is_open = models, self._replied or 0, False

    def totals(self, warn: Callable[[str], None]) -> FinalMetrics:
        usage = reduce(Usage.plus, [*self._before_restart, *self._latest.values()], Usage())
        if self._is_open:
            if self._latest:
                warn("the session was resumed and did not shut down, so its input tokens are unknown")
            usage = Usage(output=self._replied)
        elif self._latest and self._replied is not None and self._replied != usage.output:
            warn(
                f"its messages add up to {self._replied} output tokens, but its shutdown records to {usage.output}"
            )
        totals = usage.totals()
        totals.extra["includes_subagents"] = True
        if self._before_restart and not self._is_open:
            warn("the token counters restarted on a resume, so the totals are inferred")
            totals.extra["is_inferred"] = True
        return totals

    def _has_restarted(self, models: dict[str, Usage]) -> bool:
        if any(
            model not in models or models[model].is_below(before) for model, before in self._latest.items()
        ):
            return True
        # A resumed session that outgrows the first lowers no counter, but its output equals that of its own messages.
        output = sum(each.output or 0 for each in models.values())
        return self._replied_by_shutdown > 0 and output == (self._replied or 0) - self._replied_by_shutdown
