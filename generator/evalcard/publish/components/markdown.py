"""Keep users' text as text in Markdown, and turn the team's own Markdown into HTML."""

import re
from functools import lru_cache
from urllib.parse import quote

from markdown_it import MarkdownIt

_ACTIVE = re.compile(
    r"""[\\`*\[\]<>|~#{}] | &(?=\#?\w+;) | (?<![^\W_])_ | _(?![^\W_]) | \$(?!\d) | :(?=//|\w+:) | (?<=www)\.
    | ^[-+=](?=[-+=\s]|$) | (?<=^\d)[.)](?=\s)""",
    re.VERBOSE,
)


@lru_cache(maxsize=2**14)
def escape(text: str) -> str:
    one_line = re.sub(r"\s+", " ", text)
    # A zero-width space keeps @name from notifying anyone in a pull-request comment.
    return re.sub(r"@(?=\w)", "@&#8203;", _ACTIVE.sub(r"\\\g<0>", one_line))


def link_target(address: str) -> str:
    return quote(address, safe="/:#?&=%+,;@~")


def code_span(code: str) -> str:
    code = " ".join(code.split())
    ticks = _fence(code, 1)
    padding = " " if "`" in code else ""
    return f"{ticks}{padding}{code}{padding}{ticks}"


def code_block(code: str) -> str:
    ticks = _fence(code, 3)
    return f"{ticks}\n{code}\n{ticks}"


def _fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])


def to_html(source: str) -> str:
    """Render Markdown as HTML. Raw HTML is off, and so are images, which would make the page call another host."""
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    tokens = parser.parse(source)
    headings = [token for token in tokens if token.type.startswith("heading_")]
    top = min((int(token.tag[1]) for token in headings), default=1)
    # The page owns the first two levels of heading.
    for token in headings:
        token.tag = f"h{min(6, int(token.tag[1]) - top + 3)}"
    for token in tokens:
        # Column alignment arrives as an inline style, which the pages' security policy forbids.
        token.attrs.pop("style", None)
    return str(parser.renderer.render(tokens, parser.options, {}))
