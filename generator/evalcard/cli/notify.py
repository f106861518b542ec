"""evalcard notify"""

import os
from contextlib import nullcontext
from typing import Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import At, ConfigFile, Paths, inputs_from
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import plural


def notify(
    paths: Paths = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the messages; send and remember nothing.")
    ] = False,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Tell the team when an incident or outage begins or ends.

    Each message goes once to every address in EVALCARD_NOTIFY.

    Example: evalcard notify --dry-run
    """
    from evalcard.health.project import assess
    from evalcard.publish.notify.delivery import VARIABLE, Recipients, as_text
    from evalcard.publish.notify.outbox import FILE_NAME, Outbox
    from evalcard.support.files import locked
    from evalcard.warehouse.loading import load

    addresses = os.environ.get(VARIABLE, "").strip()
    if not (addresses or dry_run):
        raise EvalcardError(f"{VARIABLE} is not set; give it one address or more, or try --dry-run")
    inputs = inputs_from(paths, config, at).without_answers()
    path, site = inputs.config.resolve(FILE_NAME), inputs.config.url
    failures: list[str] = []
    # Of two at once, the second waits, and then finds what the first has sent.
    with nullcontext() if dry_run else locked(path.parent):
        outbox = Outbox.read(path)
        with load(inputs) as warehouse:
            outbox.gather(assess(warehouse))
        due = outbox.waiting
        if not due:
            console.tell("No incident or outage has begun or ended.")
        elif not site:
            console.warn("messages link to the site only if the configuration has its `url`")
        if dry_run:
            for message in due:
                console.say(*as_text(message, site), "")
            return
        recipients = Recipients(addresses, failures.append)
        # Written before sending too, so that nothing is sent if it cannot be recorded.
        outbox.write(path)
        outbox.waiting = recipients.deliver(due, site)
        outbox.write(path)
    if failures:
        raise EvalcardError("\n".join(failures))
    if due:
        console.tell(f"Sent {plural(len(due), 'message')}. {path} records them, so none is sent twice.")
