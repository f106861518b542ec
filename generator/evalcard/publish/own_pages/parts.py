"""Cut a Markdown file at its headings and at the fences that evalcard runs."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt


class Part(NamedTuple):
    kind: Literal["title", "heading", "prose", "sql", "vega-lite"]
    text: str
    line: int
    """Where its text starts, from 1."""


def parts_of(source: str) -> Iterator[Part]:
    """Split Markdown into parts. A fence inside a list or a quotation stays code, so a page can show a query."""
    lines, done = source.split("\n"), 0
    tokens = MarkdownIt("commonmark", {"html": False}).parse(source)
    for place, token in enumerate(tokens):
        language = token.info.strip().lower()
        if token.level or not token.map:
            continue
        start, end = token.map
        if token.type == "heading_open" and token.tag in ("h1", "h2"):
            words = "".join(each.content for each in tokens[place + 1].children or ())
            part = Part("title" if token.tag == "h1" else "heading", words, start + 1)
        elif token.type == "fence" and language in ("sql", "vega-lite"):
            part = Part("sql" if language == "sql" else "vega-lite", token.content, start + 2)
        else:
            continue
        yield from _prose(lines[done:start], done)
        yield part
        done = end
    yield from _prose(lines[done:], done)


def _prose(lines: list[str], start: int) -> list[Part]:
    text = "\n".join(lines)
    return [Part("prose", text, start + 1)] if text.strip() else []
