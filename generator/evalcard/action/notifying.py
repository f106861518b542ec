"""The step that sends what the night queued. The job's own result never depends on it."""

from collections.abc import Callable
from pathlib import Path

from evalcard.action.repository import MOST_TRIES, Repository
from evalcard.action.runner import Runner
from evalcard.model.redaction import Redactor
from evalcard.publish.components.markdown import escape
from evalcard.publish.notify.delivery import VARIABLE, Recipients
from evalcard.publish.notify.messages import Message
from evalcard.publish.notify.outbox import Outbox
from evalcard.support.errors import EvalcardError
from evalcard.support.git import GitError


def notify(runner: Runner) -> int:
    failures: list[str] = []
    try:
        recipients = Recipients(runner.variable(VARIABLE), failures.append)
        # Taken out before they are sent, so that of two jobs only one has them.
        due = _change_outbox(runner, lambda _waiting: [])
        if not (site := runner.input("url") or None):
            site = runner.context.origin.url
            due = [each.model_copy(update={"page": ""}) for each in due]
        if left := recipients.deliver(due, site):
            _change_outbox(runner, lambda waiting: [*left, *waiting])
    except (EvalcardError, OSError) as error:
        failures.append(str(error))
    for failure in failures:
        runner.warn(failure)
    if failures:
        items = "".join(f"- {escape(Redactor().text(failure))}\n" for failure in failures)
        runner.summarise(f"### Some messages were not sent\n\n{items}")
    return 0


def _change_outbox(runner: Runner, change: Callable[[list[Message]], list[Message]]) -> list[Message]:
    """Apply `change` to the waiting messages and push the result. Return those that were waiting before."""
    repository = Repository(runner)
    path = Path(runner.input("outbox"))
    for _ in range(MOST_TRIES):
        with runner.scratch() as scratch:
            snapshot = repository.unpack(runner.input("branch"), scratch / "results")
            outbox = Outbox.read(snapshot.folder / path)
            waiting, outbox.waiting = outbox.waiting, change(outbox.waiting)
            try:
                if outbox.waiting != waiting:
                    outbox.write(snapshot.folder / path)
                    repository.push(snapshot, [path], "Record the messages that were sent [skip ci]")
                return waiting
            except GitError:
                if not repository.has_moved(snapshot):
                    raise
    raise EvalcardError(f"Other jobs kept changing {path}; run the job again.")
