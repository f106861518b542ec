"""evalcard watch"""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import ConfigFile, inputs_from
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed, one_line, plural

if TYPE_CHECKING:
    from evalcard.ingest.collect import Inputs
    from evalcard.workflows.promotion.assessment import Promotion


def watch(
    accept: Annotated[
        Path | None,
        typer.Option("--accept", metavar="REPORT", help="Fetch nothing; make this report the baseline."),
    ] = None,
    by: Annotated[str | None, typer.Option("--by", metavar="NAME", help="Who accepts it.")] = None,
    config: ConfigFile = None,
    at: Annotated[
        str | None, typer.Option("--at", metavar="TIME", help="Dates the report or acceptance. Default: now.")
    ] = None,
) -> None:
    """Look for new models and versions, and write a report. Exits with 2 if someone must act.

    Example: evalcard watch
    """
    from evalcard.model.redaction import Redactor
    from evalcard.workflows.watch import saving
    from evalcard.workflows.watch.checking import Watcher
    from evalcard.workflows.watch.files import read_watchlist

    if (accept is None) != (by is None):
        raise EvalcardError("--accept REPORT and --by NAME go together")
    inputs, now = inputs_from(None, config, at).without_answers(), datetime.now(UTC).replace(microsecond=0)
    if (moment := inputs.at or now) > now:
        raise EvalcardError("--at is in the future, which would hide a stale watch; give a time in the past")
    watchlist, redactor = read_watchlist(inputs.config), Redactor(inputs.config.redact, personal=False)
    if accept is not None and by is not None:
        console.say(f"Accepted {saving.accept(watchlist, accept, redactor.text(by), moment)}. Commit it.")
        _report_waiting(inputs)
        return
    if watchlist.require_sound().example:
        console.say("Skipped: the registry is an example. Remove `example: true` once its sources are yours.")
        return
    report = Watcher(watchlist, os.environ, redactor).report(moment)
    outcomes = [each.outcome for each in report.sources]
    counts = ", ".join(f"{outcomes.count(word)} {word}" for word in sorted(set(outcomes)))
    console.say(f"Wrote {saving.save(watchlist, report)}.\n{plural(len(outcomes), 'source')}: {counts}.")
    if _report_waiting(inputs):
        raise typer.Exit(console.SAID_NO)


def _report_waiting(inputs: "Inputs") -> bool:
    """Print what waits for a person, and return whether anything does.

    Unreadable results count as waiting, not as an error, so that the weekly job still commits its report.
    """
    from evalcard.workflows.promotion.assessment import Promotion, promotion_so_far

    try:
        with promotion_so_far(inputs) as promotion:
            return _print_waiting(promotion)
    except EvalcardError as error:
        console.warn(f"no run was checked: {error}")
        return _print_waiting(Promotion([], None, inputs.config), "results that cannot be read")


def _print_waiting(promotion: "Promotion", *faults: str) -> bool:
    from evalcard.workflows.watch.governance import governance

    found = governance(promotion)
    for each in found.unsafe:
        console.say(f"UNSAFE    {one_line(f'{each.candidate} is the incumbent. {each.harm}')}")
    for each in found.lost:
        console.say(f"STAGE     {one_line(f'{each.candidate} is {each.label}. {each.next_step}')}")
    for each in found.untested:
        console.say(
            f"STAGE     {one_line(each.candidate)} has a new version. {each.next_step or 'Make a run of it.'}"
        )
    for change in found.queues.changes:
        gate = found.standings[change.candidate.name].next_gate or "no gate left"
        console.say(
            f"REVIEW    {change.candidate.name} / {change.source.name}: {change.description}; next: {gate}"
        )
    if found.queues.changes:
        console.say(f"ACCEPT    once reviewed: {found.accept_command}")
    for candidate, source, _, reason in found.queues.failures:
        console.say(f"FAILED    {candidate or 'discovery'} / {source}: {reason}")
    for name, source, _seen in found.queues.unclassified:
        console.say(
            f"CLASSIFY  {name} (from {source}): mark it watch or defer under `classified` in the registry"
        )
    blockers = [*faults, *found.blockers]
    console.say(f"Someone must act: {listed(blockers)}." if blockers else "Nothing is waiting for a person.")
    return bool(blockers)
