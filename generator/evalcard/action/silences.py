"""Tell the team when jobs write no results, and when they do again."""

from collections.abc import Iterator
from datetime import datetime

from evalcard.action.ledger import Ledger, Silence
from evalcard.formats.names import digest
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.publish.notify.messages import Message
from evalcard.support.formatting import listed


def tell(ledger: Ledger, now: datetime, url: str | None) -> Iterator[Message]:
    """The messages that are due. As in an outage, the first of a night's jobs speaks for the others."""
    silent = ledger.without_results
    for each in ledger.silences:
        names = listed(sorted(set(each.jobs.values())))
        each.jobs = {key: name for key, name in each.jobs.items() if key in silent}
        if not each.jobs:
            title, lines = "The evaluation writes results again", [f"Results came from {names}."]
            yield Message(title=title, lines=lines, page="", is_bad=False, closes=[each.id])
    ledger.silences = [each for each in ledger.silences if each.jobs]
    told = {key for each in ledger.silences for key in each.jobs}
    untold = {key: name for key, name in silent.items() if key not in told}
    if ledger.silences and now - ledger.silences[-1].at <= SAME_NIGHT:
        ledger.silences[-1].jobs |= untold
    elif untold:
        alert = f"evalcard-{digest([sorted(untold), now.isoformat()], 16)}"
        ledger.silences.append(Silence(id=alert, at=now, jobs=untold))
        names = listed(sorted(set(untold.values())))
        lines = [f"No results came from {names}. The scorecard shows only older ones until that is mended."]
        lines += filter(None, [url])
        yield Message(
            title="The evaluation wrote no results", lines=lines, page="", is_bad=True, opens=[alert]
        )
