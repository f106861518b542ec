"""List the reasons that several misses share."""

from collections.abc import Iterator, Sequence

from evalcard.history.reasons import Reason
from evalcard.publish.components.blocks import Pill, Section, Text
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show

_MOST_REASONS = 8


def sections(context: SuiteContext, found: Sequence[Reason], noun: str = "reason") -> Iterator[Section]:
    """Yield the list of reasons. It links to the anchor `scenarios`, which the page must have."""
    if not (found := found[:_MOST_REASONS]):
        return
    explained = sum(len(reason.scenarios) for reason in found)
    items: list[Text] = [
        [
            Pill("info", f"{len(reason.scenarios):,} scenarios"),
            f" {show.shorten(show.one_line(reason.note), 240)}{' (and the like)' * reason.varies} — ",
            *context.names(reason.scenarios, 4, "#scenarios"),
        ]
        for reason in found
    ]
    title = (
        f"{explained:,} misses share {f'one {noun}' if len(found) == 1 else show.plural(len(found), noun)}"
    )
    yield Section(title=title, anchor="reasons", items=items)
