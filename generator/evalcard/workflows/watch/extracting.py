"""Take a version, a hash or a list of names from a fetched body."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator
from html.parser import HTMLParser
from urllib.parse import urljoin

from evalcard.workflows.watch.fetching import Body, SourceError

_UNSEEN = ("script", "style", "template", "noscript")
# Keys that page a list, in lower case and without punctuation.
_NEXT = re.compile(r"(?:odata)?next(?:page)?(?:link|url|uri|href)?")
_CURSOR = re.compile(r"(?:next(?:page)?|continuation)(?:cursor|token|offset|marker|key)")
_MORE = re.compile(r"has(?:more|next)(?:pages?|items|results)?|istruncated")
_PAGES = re.compile(r"(?:total|num)pages|pagecount|lastpage")
_ENTRIES = re.compile(r"total(?:count|items|results|size|elements)?")


def version(body: Body, pointer: str) -> str:
    return _text_at(_document(body), pointer)


def names(body: Body, pointer: str, each: str) -> list[str]:
    entries = _at(_document(body), pointer)
    if not isinstance(entries, list):
        raise SourceError(f"no list at {pointer or 'the top'}")
    return [_text_at(entry, each) for entry in entries]


def next_page(body: Body, pages: int, names: int) -> str | None:
    """Find the address of a list's next page, after so many `pages` and `names`. None if the list is complete.

    Only an address is followed, since each service has its own parameter for a cursor or a page number.
    """
    fields = list(_fields(_document(body)))

    def stated(pattern: re.Pattern[str]) -> dict[str, object]:
        return {key: value for key, value in fields if pattern.fullmatch(re.sub("[^a-z]", "", key.lower()))}

    onward, more = stated(_NEXT), stated(_MORE)
    links = (each for each in onward.values() if isinstance(each, str) and ("/" in each or "?" in each))
    if link := body.next_link or next(links, None):
        try:
            return urljoin(body.url, link)
        except ValueError:
            raise SourceError("the address of the next page is not valid") from None
    # Some services hand out a cursor on the last page too, and say that there is no more.
    signs = [key for key, value in (more or onward | stated(_CURSOR)).items() if value and value != "0"]
    for pattern, read in ((_PAGES, pages), (_ENTRIES, names)):
        counts = stated(pattern).items()
        signs += [
            key for key, value in counts if re.fullmatch("[0-9]{1,18}", str(value)) and int(str(value)) > read
        ]
    if signs:
        sign = re.sub(r"[^A-Za-z_]", "", signs[0])
        raise SourceError(f"the list has more pages ({sign}); ask for a larger page in its address")
    return None


def _fields(document: object) -> Iterator[tuple[str, object]]:
    """Yield the keys and values around the list, at any depth. A link object yields its address."""
    waiting = [document]
    for each in waiting:
        for key, value in each.items() if isinstance(each, dict) else ():
            links = [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []
            yield from (("next", one.get("href")) for one in links if one.get("rel") == "next")
            if value is not None:
                yield key, value.get("href", value) if isinstance(value, dict) else value
            waiting.append(value)


def text_hash(body: Body) -> str:
    """Hash a page's visible text.

    Markup, scripts and spacing are left out, since they change with every deployment.
    """
    text = body.text
    if "html" in body.media_type:
        page = _VisibleText()
        try:
            page.feed(text)
            page.close()
        except (AssertionError, ValueError):
            raise SourceError("the page is not readable HTML") from None
        text = " ".join(page.pieces)
    if not (words := unicodedata.normalize("NFKC", text).split()):
        raise SourceError("the page has no text")
    return "sha256:" + hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden += tag in _UNSEEN

    def handle_endtag(self, tag: str) -> None:
        self._hidden = max(0, self._hidden - (tag in _UNSEEN))

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(data)


def _document(body: Body) -> object:
    try:
        # As text, or version 1.10 would equal 1.1.
        return json.loads(body.text, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        raise SourceError("the body is not JSON") from None


def _at(value: object, pointer: str) -> object:
    for step in pointer.split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        if isinstance(value, dict) and key in value:
            value = value[key]
        elif isinstance(value, list) and re.fullmatch(r"[0-9]{1,9}", key) and int(key) < len(value):
            value = value[int(key)]
        else:
            raise SourceError(f"nothing at {pointer}")
    return value


def _text_at(document: object, pointer: str) -> str:
    value = _at(document, pointer)
    if not isinstance(value, str) or not "".join(filter(str.isprintable, value)).strip():
        raise SourceError(f"no text or number at {pointer or 'the top'}")
    return value
