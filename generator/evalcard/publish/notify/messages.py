"""Write the message for one event, for several with one cause, or for too many to send one by one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from pydantic import AwareDatetime, BaseModel

from evalcard.health.events import Event
from evalcard.history.suite import Suite
from evalcard.publish.site.feed import event_page
from evalcard.support.formatting import listed, one_line

_MOST_MESSAGES = 5


class Message(BaseModel):
    title: str
    lines: list[str]
    page: str
    """The page to link to, as a path from the site's root."""
    is_bad: bool
    opens: list[str] = []
    """The ids of the alerts that it raises in an on-call service."""
    closes: list[str] = []
    """The ids of those that it resolves."""
    owed_to: list[int] | None = None
    """After a failed delivery, the positions in the list of the addresses that have not received it."""


class EventText(BaseModel):
    """An event as text, so that it can be stored until it is sent."""

    at: AwareDatetime
    suite: str
    candidate: str
    title: str
    summary: str
    page: str

    @classmethod
    def of(cls, suite: Suite, event: Event) -> Self:
        return cls(
            at=event.run.run_at,
            suite=one_line(f"{'Example: ' * suite.settings.example}{suite.title}"),
            candidate=one_line(event.run.candidate),
            title=one_line(event.title),
            summary=one_line(event.summary),
            page=event_page(event),
        )


def message(texts: Sequence[EventText], *, is_bad: bool, title: str | None = None) -> Message:
    """Combine events of one kind into a message, with one line for each distinct summary."""
    first = texts[0]
    if len(texts) == 1:
        heading = f"{_subjects(texts)}: {title or first.title}"
        return Message(title=heading, lines=[first.summary], page=first.page, is_bad=is_bad)
    is_one_title = all(each.title == first.title for each in texts)
    alike = defaultdict(list)
    for each in texts:
        alike[each.summary if is_one_title else f"{each.title}. {each.summary}"].append(each)
    kinds = listed(list(dict.fromkeys(each.title.partition(":")[0] for each in texts)))
    return Message(
        title=f"{_subjects(texts)}: {title or (first.title if is_one_title else kinds)}",
        lines=[f"{_subjects(own)}: {text}" if len(alike) > 1 else text for text, own in alike.items()],
        page="",
        is_bad=is_bad,
    )


def _subjects(texts: Sequence[EventText]) -> str:
    suites = listed(list(dict.fromkeys(each.suite for each in texts)))
    return f"{suites}, {listed(list(dict.fromkeys(each.candidate for each in texts)))}"


def combined_if_many(messages: list[Message]) -> list[Message]:
    """Replace many messages with one summary, so that a change that breaks every suite does not flood a channel."""
    if len(messages) <= _MOST_MESSAGES:
        return messages
    bad = sum(each.is_bad for each in messages)
    return [
        Message(
            title=f"Incidents and outages: {bad:,} began, {len(messages) - bad:,} ended",
            lines=[each.title for each in messages],
            page="",
            is_bad=bool(bad),
            opens=[alert for each in messages for alert in each.opens],
            closes=[alert for each in messages for alert in each.closes],
        )
    ]
