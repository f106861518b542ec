"""The words of a message: for one event, for several with one cause, and for a flood."""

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
    """Below the site's address."""
    is_bad: bool
    opens: list[str] = []
    """The ids of the alerts that it raises in an on-call service, and of those that it resolves."""
    closes: list[str] = []
    owed_to: list[int] | None = None
    """After a failed delivery, the addresses that still lack it, by their place in the list."""


class Notice(BaseModel):
    """An event in words, which can wait in a file."""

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


def message(notices: Sequence[Notice], *, is_bad: bool, title: str | None = None) -> Message:
    """Notices of one kind, with a line for each thing that they say."""
    first = notices[0]
    if len(notices) == 1:
        heading = f"{_who(notices)}: {title or first.title}"
        return Message(title=heading, lines=[first.summary], page=first.page, is_bad=is_bad)
    is_one_title = all(each.title == first.title for each in notices)
    alike = defaultdict(list)
    for each in notices:
        alike[each.summary if is_one_title else f"{each.title}. {each.summary}"].append(each)
    kinds = listed(list(dict.fromkeys(each.title.partition(":")[0] for each in notices)))
    return Message(
        title=f"{_who(notices)}: {title or (first.title if is_one_title else kinds)}",
        lines=[f"{_who(own)}: {text}" if len(alike) > 1 else text for text, own in alike.items()],
        page="",
        is_bad=is_bad,
    )


def _who(notices: Sequence[Notice]) -> str:
    suites = listed(list(dict.fromkeys(each.suite for each in notices)))
    return f"{suites}, {listed(list(dict.fromkeys(each.candidate for each in notices)))}"


def without_flood(messages: list[Message]) -> list[Message]:
    """Many become one, as when a shared prompt breaks every suite."""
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
