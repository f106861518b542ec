"""Alert the team when jobs write no results, and again when they recover."""

from collections.abc import Iterator
from datetime import datetime

from evalcard.action.ledger import Ledger, Silence
from evalcard.formats.names import digest
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.publish.notify.messages import Message
from evalcard.support.formatting import listed


def due_messages(ledger: Ledger, now: datetime, url: str | None) -> Iterator[Message]:
    """Update the ledger's alerts and yield the messages that are due. Jobs that fail on one night share a message."""
    silent = ledger.without_results
    for each in ledger.silences:
        names = listed(sorted(set(each.jobs.values())))
        each.jobs = {key: name for key, name in each.jobs.items() if key in silent}
        if not each.jobs:
            title, lines = "The evaluation writes results again", [f"Results came from {names}."]
            yield Message(title=title, lines=lines, page="", is_bad=False, closes=[each.id])
    ledger.silences = [each for each in ledger.silences if each.jobs]
    alerted = {key for each in ledger.silences for key in each.jobs}
    new = {key: name for key, name in silent.items() if key not in alerted}
    if ledger.silences and now - ledger.silences[-1].at <= SAME_NIGHT:
        ledger.silences[-1].jobs |= new
    elif new:
        alert = f"evalcard-{digest([sorted(new), now.isoformat()], 16)}"
        ledger.silences.append(Silence(id=alert, at=now, jobs=new))
        names = listed(sorted(set(new.values())))
        lines = [f"No results came from {names}. The scorecard shows only older ones until that is fixed."]
        lines += filter(None, [url])
        yield Message(
            title="The evaluation wrote no results", lines=lines, page="", is_bad=True, opens=[alert]
        )
