"""The latest run against the pinned one."""

from collections.abc import Iterator

from evalcard.history.compare import against_reference
from evalcard.history.track import Track
from evalcard.publish.components import wording
from evalcard.publish.components.blocks import Section, Text
from evalcard.publish.components.context import SuiteContext


def sections(context: SuiteContext, track: Track) -> Iterator[Section]:
    if not (
        (pinned := context.suite.reference(track))
        and (found := against_reference(context.suite, track, pinned))
    ):
        return
    facts: list[tuple[str, Text]] = [
        (label, [context.day_link(run), f", {run.candidate}: {run.passed:,} of {run.scored:,} passed"])
        for label, run in (("Reference", pinned), ("Latest", found.after.latest))
    ]
    if test := found.test:
        moved = f"{len(found.pairs):,} shared: {test.wins:,} better, {test.losses:,} worse"
        facts += [("Difference", [wording.difference(found)]), ("Scenarios", [moved])]
        if worse := [after.scenario for _, after in found.differing[: test.losses]]:
            facts.append(("Worse", context.names(worse, rest=context.picker(pinned, found.after.latest))))
    title = f"Against the reference: {wording.outcome(found).lower()}"
    yield Section(title=title, anchor="reference", facts=facts, is_half=True)
