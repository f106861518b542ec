"""Fetch one source, within a time limit and a size limit."""

import asyncio
import zlib
from contextlib import aclosing
from functools import cache
from typing import NamedTuple

import httpx

_MOST_REDIRECTS = 5
_HEADERS = {"Accept-Encoding": "gzip", "User-Agent": "evalcard-watch"}
# Loading them takes longer than most requests.
_certificates = cache(httpx.create_ssl_context)


class SourceError(Exception):
    """A source could not be read. The message never quotes the server, which may repeat the token."""


class Body(NamedTuple):
    text: str
    media_type: str
    url: str
    next_link: str | None
    """From the Link header."""


async def fetch(url: str, token: str, *, page: str | None, seconds: float, max_bytes: int) -> Body:
    """Fetch `url` or, if given, `page`, which is a later page of its list."""
    if not (token.isascii() and token.isprintable()):
        raise SourceError("the token holds a line break or a character that is not ASCII")
    client = httpx.AsyncClient(headers=_HEADERS, timeout=None, verify=_certificates())
    try:
        # httpx times each read alone, so a server that drips bytes would never run out of time.
        async with client, asyncio.timeout(seconds):
            if _origin(target := httpx.URL(page or url)) != _origin(httpx.URL(url)):
                raise SourceError("the list goes on at another origin; give that address")
            return await _follow(client, target, token, max_bytes)
    except TimeoutError:
        raise SourceError(f"no complete answer in {seconds:g} s") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise SourceError(f"the request failed ({type(error).__name__})") from None
    except zlib.error:
        raise SourceError("the compressed body is damaged") from None


async def _follow(client: httpx.AsyncClient, url: httpx.URL, token: str, max_bytes: int) -> Body:
    home, is_home = _origin(url), True
    for _ in range(_MOST_REDIRECTS + 1):
        # Once away, always away: another origin must not choose where at home the token is used.
        is_home = is_home and _origin(url) == home
        if token and not is_home and token in str(url):
            raise SourceError("it redirects to another origin with the token in the address")
        headers = {"Authorization": f"Bearer {token}"} if token and is_home else {}
        # Cookies ignore the port and the scheme, and one could repeat the token.
        client.cookies.clear()
        async with client.stream("GET", url, headers=headers) as response:
            if response.next_request is None:
                if response.status_code != 200:
                    raise SourceError(f"HTTP {response.status_code}")
                return await _read(response, max_bytes)
            url = response.next_request.url
    raise SourceError(f"more than {_MOST_REDIRECTS} redirects")


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


async def _read(response: httpx.Response, max_bytes: int) -> Body:
    """Read the body up to the size limit. gzip is unpacked here, since httpx would inflate a chunk of any size."""
    packing = response.headers.get("Content-Encoding", "").lower()
    if packing not in ("", "identity", "gzip"):
        raise SourceError("the body has an encoding that was not asked for")
    unpacker = zlib.decompressobj(16 + zlib.MAX_WBITS) if packing == "gzip" else None
    content = bytearray()
    async with aclosing(response.aiter_raw()) as chunks:  # type: ignore[type-var]
        async for chunk in chunks:
            content += unpacker.decompress(chunk, max_bytes + 1 - len(content)) if unpacker else chunk
            if max(len(content), response.num_bytes_downloaded) > max_bytes:
                raise SourceError(f"the body is larger than {max_bytes:,} bytes")
    if unpacker and (not unpacker.eof or unpacker.unused_data):
        raise zlib.error
    # Other bytes are kept as escapes, so that a change in them still changes the hash.
    text = content.decode("utf-8-sig", errors="backslashreplace")
    media_type = response.headers.get("Content-Type", "").lower()
    return Body(text, media_type, str(response.url), response.links.get("next", {}).get("url"))
