"""Ask a candidate every request that has no answer yet."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from evalcard.evidence.chat.client import ChatClient, secrets_of
from evalcard.evidence.grading.answers import usable_part
from evalcard.evidence.replay.command import CommandAdapter
from evalcard.evidence.replay.endpoint import EndpointAdapter
from evalcard.evidence.replay.storage import SavedReplay
from evalcard.formats.source import Record
from evalcard.model.answer import Adapter, Answer, Limits, Request
from evalcard.model.config import Config
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import money

Candidate = CommandAdapter | EndpointAdapter


@dataclass
class Progress:
    answered: int = 0
    errors: int = 0
    usd: float = 0
    unpriced: int = 0
    """Answers whose cost is unknown."""
    priced: int = 0
    stopped: str | None = None


def connect(adapter: Adapter, timeout: float) -> Candidate:
    if not os.environ.get(adapter.api_key_env) and adapter.api_key_env != Adapter().api_key_env:
        # The name is not repeated, in case it is the key itself.
        raise EvalcardError(
            "the variable named by --api-key-env is not set; give a variable's name, not a key"
        )
    if adapter.command:
        return CommandAdapter(adapter.command, timeout, secrets_of(adapter))
    if adapter.base_url and adapter.model:
        return EndpointAdapter(ChatClient(adapter.base_url, adapter.model, adapter), timeout)
    raise EvalcardError(
        "name the candidate's program with --command, or its endpoint with --base-url and --model"
    )


def replay(
    saved: SavedReplay,
    requests: Sequence[Request],
    config: Config,
    track: Callable[[Sequence[Any], str], Iterable[Any]],
    on_first_error: Callable[[str], None],
) -> Progress:
    """Ask each unanswered request.

    Answers are saved as they arrive, so an interruption loses only those in flight.
    """
    progress, limits = Progress(), saved.manifest.limits
    earlier = saved.answered()
    for answer in earlier:
        _count(answer, progress, saved, config)
    done = {str(answer.get("id")) for answer in earlier}
    waiting = [request for request in requests if request.id not in done]
    has_warned = False
    with closing(connect(saved.manifest.adapter, limits.timeout)) as candidate:
        answers = _answers(waiting, candidate, progress, limits)
        for _, answer in zip(track(waiting, "Replaying"), answers, strict=False):
            saved.append(answer)
            # Reported at once: with a wrong address, every trial would wait out its retries in silence.
            if (error := _count(answer, progress, saved, config).error) and not has_warned:
                has_warned = True
                on_first_error(error)
    return progress


def _answers(
    waiting: Sequence[Request], candidate: Candidate, progress: Progress, limits: Limits
) -> Iterator[Record]:
    queue = list(reversed(waiting))
    running: set[Future[Record]] = set()
    while queue or running:
        progress.stopped = _reason_to_stop(progress, limits) if queue else None
        # Under a cap, the first answer shows whether costs can be known at all.
        width = 1 if limits.max_usd is not None and not progress.priced else limits.concurrency
        while queue and not progress.stopped and len(running) < width:
            running.add(_start(candidate, queue.pop()))
        if not running:
            return
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in finished)


def _start(candidate: Candidate, request: Request) -> Future[Record]:
    future: Future[Record] = Future()

    def ask() -> None:
        try:
            # A program's own `run` and `id` are kept, so that the contract check can catch wrong ones.
            future.set_result({"run": request.run, "id": request.id} | candidate.ask(request))
        except Exception as error:
            future.set_exception(error)

    # Not a pool, whose exit would make an interruption wait for every reply in flight.
    threading.Thread(target=ask, daemon=True).start()
    return future


def _reason_to_stop(progress: Progress, limits: Limits) -> str | None:
    if limits.max_usd is None:
        return None
    if progress.unpriced:
        return "An answer's cost is unknown, so the cap cannot be kept. Set [prices], or lift it with --max-usd inf"
    return (
        f"{money(progress.usd)} is spent, which reaches the cap. Raise it with --max-usd"
        if progress.usd >= limits.max_usd
        else None
    )


def _count(record: Record, progress: Progress, saved: SavedReplay, config: Config) -> Answer:
    answer = usable_part(record | {"run": "-", "id": "-"}).answer
    prices = config.prices_for(answer.model, saved.manifest.candidate)
    cost = answer.cost_usd
    if cost is None and prices:
        cost = prices.cost(
            answer.input_tokens, answer.cached_tokens, answer.output_tokens, answer.cache_write_tokens
        )
    progress.answered += 1
    progress.errors += bool(answer.error)
    progress.usd += cost or 0
    progress.priced += cost is not None
    progress.unpriced += cost is None and not (answer.error and answer.input_tokens is None)
    return answer
