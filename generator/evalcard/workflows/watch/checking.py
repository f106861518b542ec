"""Check every source against what the earlier reports knew."""

import asyncio
import hashlib
from collections.abc import Mapping
from datetime import datetime
from functools import partial

from evalcard.history.records import has_changed
from evalcard.model.redaction import MARK, Redactor
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import shorten
from evalcard.support.times import format_time
from evalcard.workflows.watch import extracting
from evalcard.workflows.watch.fetching import Body, SourceError, fetch
from evalcard.workflows.watch.files import Watchlist
from evalcard.workflows.watch.registry import DiscoverySource, Endpoint, Source
from evalcard.workflows.watch.report import (
    LONGEST_TEXT,
    MOST_NAMES,
    DiscoveryCheck,
    SourceCheck,
    SourceState,
    WatchReport,
)

_AT_ONCE = 4
_MOST_PAGES = 100
_LONGEST_REDACTED = 10_000


class Watcher:
    def __init__(self, watchlist: Watchlist, environment: Mapping[str, str], redactor: Redactor) -> None:
        self._registry = watchlist.require_sound()
        self._watchlist = watchlist
        self._states = watchlist.states()
        self._environment = environment
        self._redactor = redactor
        self._slots = asyncio.Semaphore(_AT_ONCE)
        sources = [one for each in self._registry.candidates for one in each.sources]
        # All of them: a server can repeat in one reply the token that another request brought.
        tokens = filter(None, map(self._token, [*sources, *self._registry.discovery]))
        self._tokens = sorted(tokens, key=len, reverse=True)

    def report(self, at: datetime) -> WatchReport:
        if (latest := self._watchlist.latest) and latest.at >= at:
            raise EvalcardError(f"there is a report of {format_time(latest.at)}; a new one must be later")
        return asyncio.run(self._report(at))

    async def _report(self, at: datetime) -> WatchReport:
        sources = await asyncio.gather(
            *(self._check(each.name, one, at) for each in self._registry.candidates for one in each.sources)
        )
        discovery = await asyncio.gather(*map(self._discover, self._registry.discovery))
        return WatchReport(at=at, sources=sources, discovery=discovery)

    async def _check(self, candidate: str, source: Source, at: datetime) -> SourceCheck:
        before = self._states.get((candidate, source.name), SourceState())
        check = partial(SourceCheck, candidate=candidate, source=source.name, request=source.request)
        try:
            body = await self._fetch(source)
            if source.version is None:
                value = extracting.text_hash(body)
            else:
                value = self._clean(extracting.version(body, source.version))
        except SourceError as error:
            return check(outcome="failed", failure=self._failure(error, source), state=before)
        is_edited = has_changed(self._watchlist.last_request(candidate, source.name), source.request)
        is_first = is_edited or before.latest is None
        return check(
            outcome="first-seen" if is_first else "unchanged" if value == before.latest else "changed",
            state=before.after_reading(value, at, is_edited=is_edited),
        )

    async def _discover(self, source: DiscoverySource) -> DiscoveryCheck:
        try:
            listed = await self._names(source)
        except SourceError as error:
            return DiscoveryCheck(
                source=source.name, request=source.request, failure=self._failure(error, source)
            )
        known = self._registry.known_names
        unknown = sorted({self._clean(name) for name in set(listed) - known} - known)
        return DiscoveryCheck(
            source=source.name,
            request=source.request,
            unknown=unknown[:MOST_NAMES],
            left_out=len(unknown[MOST_NAMES:]),
        )

    async def _names(self, source: DiscoverySource) -> list[str]:
        names: list[str] = []
        page: str | None = source.url
        for read in range(1, _MOST_PAGES + 1):
            body = await self._fetch(source, page)
            names += extracting.names(body, source.names, source.each)
            if (page := extracting.next_page(body, read, len(names))) is None:
                return names
        raise SourceError(f"the list has more than {_MOST_PAGES} pages; narrow it, or ask for larger ones")

    async def _fetch(self, source: Endpoint, page: str | None = None) -> Body:
        seconds, max_bytes = self._registry.timeout_seconds, self._registry.max_bytes
        async with self._slots:
            return await fetch(
                source.url, self._token(source), page=page, seconds=seconds, max_bytes=max_bytes
            )

    def _token(self, source: Endpoint) -> str:
        return self._environment.get(source.token_env or "", "").strip()

    def _failure(self, error: SourceError, source: Endpoint) -> str:
        unset = f"; {source.token_env} is not set" if source.token_env and not self._token(source) else ""
        return shorten(f"{error}{unset}", LONGEST_TEXT)

    def _clean(self, text: str) -> str:
        """Redact fetched text and cut it to one line.

        A hash of the whole is added, so a change past the cut still shows.
        """
        text = "".join(filter(str.isprintable, " ".join(text.split()))).strip()
        for token in self._tokens:
            text = text.replace(token, MARK)
        clean = self._redactor.name(text[:_LONGEST_REDACTED])
        if len(clean) <= LONGEST_TEXT and len(text) <= _LONGEST_REDACTED:
            return clean
        return f"{shorten(clean, LONGEST_TEXT - 14)} #{hashlib.sha256(text.encode()).hexdigest()[:12]}"
