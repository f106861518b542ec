"""Parse untrusted XML: no entities, and no deeper than the limit."""

from io import BytesIO
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, iterparse

from evalcard.formats import limits
from evalcard.support.errors import FormatError


class _Builder(TreeBuilder):
    """Counts depth while parsing, so that a runaway file stops early, and drops namespaces."""

    depth = 0

    def start(self, tag: Any, attributes: dict[Any, Any], /) -> Element:
        self.depth += 1
        if self.depth > limits.MOST_DEPTH:
            raise limits.too_deep()
        return super().start(tag.rpartition("}")[2], attributes)

    def end(self, tag: str, /) -> Element:
        self.depth -= 1
        return super().end(tag.rpartition("}")[2])


def root_tag(data: bytes) -> str | None:
    """The root element's tag, or None if the data does not open as XML."""
    try:
        _, root = next(iterparse(BytesIO(data), events=("start",)))
    except (ParseError, ValueError, LookupError):
        return None
    return str(root.tag).rpartition("}")[2]


def parse(data: bytes) -> Element:
    if not data.strip():
        raise FormatError("the file is empty; write it again or remove it")
    parser = DefusedXMLParser(target=_Builder())
    try:
        parser.feed(data)
        root: Element = parser.close()
    except DefusedXmlException:
        raise FormatError("it declares an XML entity, and entities are refused; remove its DOCTYPE") from None
    except ParseError as error:
        is_cut = str(error).startswith(("no element found", "unclosed"))
        fix = "it looks cut off, so write it again or remove it" if is_cut else "correct it there"
        raise FormatError(f"not valid XML: {error}; {fix}") from None
    return root
