"""Send messages through apprise. An address is a secret, so errors give only its position in the list."""

import logging
import re
import warnings
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from sys import maxsize
from typing import TYPE_CHECKING

from evalcard.publish.components.markdown import escape, link_target
from evalcard.publish.notify.messages import Message
from evalcard.publish.site.addresses import published
from evalcard.support.errors import EvalcardError

if TYPE_CHECKING:
    from apprise import NotifyBase

VARIABLE = "EVALCARD_NOTIFY"

# The start of a mention in any chat service: @channel, <!here>, <@123>, <#general>, <at>Ann</at>.
_MENTION = re.compile(r"@(?=\S)|<(?=[!@#/a-zA-Z])")

_LONGEST_TITLE, _LONGEST_BODY = 200, 1350
# The most characters that apprise adds where it joins a title to the body.
_SEPARATOR = 16


def as_text(message: Message, site: str | None, service: "NotifyBase | None" = None) -> tuple[str, str]:
    """Write the title and the body to fit the service's limits. The lines are cut first, then the link is dropped."""
    is_markdown = service is not None and _is_markdown(service)
    safe: Callable[[str], str] = (
        (lambda text: escape(_without_mentions(text))) if is_markdown else _without_mentions
    )
    gap = "\n\n" if is_markdown else "\n"
    link = published(site, message.page) if site else ""
    link = f"[Details]({link_target(link)})" if link and is_markdown else link
    title_room, room = (service.title_maxlen, service.body_maxlen) if service else (maxsize, maxsize)
    title = _fitted([message.title], min(_LONGEST_TITLE, title_room or room - _SEPARATOR - 1), safe, gap)
    if not title_room or (service and service.overflow_amalgamate_title):
        room -= len(title) + _SEPARATOR
    ending = gap + link if link and len(gap + link) < room else ""
    return title, _fitted(message.lines, min(_LONGEST_BODY, room - len(ending)), safe, gap) + ending


def _fitted(lines: Sequence[str], room: int, safe: Callable[[str], str], gap: str) -> str:
    """Join and escape lines, cutting the middle if they are too long, since dates and changes come last."""
    text = "\n".join(lines)

    def keeping(half: int) -> str:
        kept = text if 2 * half >= len(text) else f"{text[:half]}…{text[len(text) - half :]}"
        return gap.join(map(safe, kept.split("\n")))

    halves = range(1, min(len(text), room) + 1)
    return keeping(bisect_right(halves, room, key=lambda half: len(keeping(half))))


def _is_markdown(service: "NotifyBase") -> bool:
    from apprise import NotifyFormat

    # Discord draws Markdown even in what apprise sends it as text.
    return (
        service.service_name == "Discord"
        or service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN
    )


def _without_mentions(text: str) -> str:
    """Put a zero-width space in each mention, so that it stays readable and notifies nobody."""
    return _MENTION.sub("\\g<0>\u200b", text)


class Recipients:
    def __init__(self, addresses: str, report: Callable[[str], None]) -> None:
        """Parse a list of addresses. `report` is called for each that is invalid, and later for each that fails."""
        try:
            import apprise
        except ImportError:
            raise EvalcardError("notify needs apprise; install evalcard with the extra [notify]") from None
        # apprise's log and exceptions can contain an address.
        logging.getLogger("apprise").disabled = True
        self._report = report
        self._services: dict[int, NotifyBase | None] = {}
        for place, address in enumerate(re.split(r"[\s,]+(?=\w+://)|\s+", addresses.strip()), start=1):
            self._services[place] = None
            with suppress(Exception):
                self._services[place] = apprise.Apprise.instantiate(address)
            if self._services[place] is None:
                report(
                    f"Address {place} in {VARIABLE} is not one that apprise knows. "
                    "A plain webhook is written jsons://HOST/PATH."
                )

    def deliver(self, messages: Sequence[Message], site: str | None) -> list[Message]:
        """Send messages, and return those that some address did not receive.

        An address that fails gets no later message in this call, so that messages arrive in order.
        """
        working = {place: service for place, service in self._services.items() if service is not None}
        left = []
        for message in messages:
            owed = [place for place in self._services if place in (message.owed_to or self._services)]
            for place in owed:
                if place in working and not _send(working[place], message, site):
                    self._report(
                        f"Address {place} in {VARIABLE} ({working.pop(place).service_name}) did not take "
                        f"“{message.title}”. It will be sent again next time."
                    )
            if missed := [place for place in owed if place not in working]:
                left.append(message.model_copy(update={"owed_to": missed}))
        return left


def _send(service: "NotifyBase", message: Message, site: str | None) -> bool:
    """Send one message, and return whether it was accepted.

    An on-call service gets a call for each alert's id, so that a recovery resolves an alert and never raises one.
    """
    from apprise import Apprise, NotifyFormat

    calls: list[tuple[NotifyBase | str, bool]] = [(service, message.is_bad)]
    if service.template_args.keys() >= {"action", "dedup"} and (
        message.opens or message.closes or not message.is_bad
    ):
        alerts = dict.fromkeys(message.opens, True) | dict.fromkeys(message.closes, False)
        address = service.url()  # type: ignore[no-untyped-call]
        calls = [(f"{address}&action=map&dedup={each}", is_bad) for each, is_bad in alerts.items()]
    title, body = as_text(message, site, service)
    markup = NotifyFormat.MARKDOWN if _is_markdown(service) else NotifyFormat.TEXT
    # urllib3 names the host when it warns of ?verify=no.
    with warnings.catch_warnings(action="ignore"):
        return all(
            Apprise(to).notify(body, title, "failure" if is_bad else "success", markup)
            for to, is_bad in calls
        )
