"""What differs between two runs: how they were made, and each scenario's result."""

import re
from collections.abc import Iterator, Sequence

from evalcard.health.wording import changed_values
from evalcard.history.changes import Change, Changes, Flip, changes, flips, usual_flips
from evalcard.history.differences import differences, shifts
from evalcard.history.records import RunSummary, ScenarioResult
from evalcard.publish.components.blocks import Code, Link, Section, Text, and_more
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show

_DIGEST = re.compile(r"#[0-9a-f]{8}\b")
_MOST_NAMES = 200
_MOST_SETTINGS = 30
_MOST_MEASURES = 4
_MOST_MOVED = 3


def tally(result: ScenarioResult | None) -> str:
    if result and result.trials_scored:
        return f"{result.trials_passed:,}/{result.trials_scored:,}"
    return (
        {"error": "errored", "skip": "skipped", "measured": "scored"}[result.status] if result else "not run"
    )


def track_record(flip: Flip) -> str:
    return f"{flip.past_passed:,}/{flip.past_scored:,} → {tally(flip.result)}"


def by_chance(context: SuiteContext, run: RunSummary) -> str:
    if (usual := usual_flips(context.suite, run)) is None:
        return ""
    count = show.plural(usual, "scenario stops", "scenarios stop") if usual else "no scenario stops"
    return f" In a usual run, {count} passing."


def from_to(before: float | None, after: float | None) -> str:
    return f"{show.number(before)} → {show.number(after)}"


def setup(context: SuiteContext, found: Changes) -> list[tuple[str, Text]]:
    """The settings and commits that changed."""
    commits = found.commits and context.commit_range(*found.commits)

    def values(change: Change) -> Text:
        before, after = (
            text if value is None else Code(text)
            for value, text in zip(change[1:], changed_values(change), strict=True)
        )
        # A digest stands for a text that only the repository has.
        if isinstance(commits, Link) and _DIGEST.search(change.after or ""):
            return [before, " → ", after, " ", Link("See the change", commits.href)]
        return [before, " → ", after]

    facts = [(show.shorten(each.name, 40), values(each)) for each in found.settings[:_MOST_SETTINGS]]
    if rest := found.settings[_MOST_SETTINGS:]:
        facts.append(("Other settings", [", ".join(each.name for each in rest)]))
    return facts + ([("Commits", [commits])] if commits else [])


def sections(context: SuiteContext, before: RunSummary, run: RunSummary) -> Iterator[Section]:
    """Yield what differs between a run and the one that it is compared with."""
    suite, everything = context.suite, context.picker(before, run)
    facts = setup(context, changes(suite, before, run, ()))
    found, lead = differences(suite, before, run), ""
    if run.grain == "metrics":
        found = {}
    elif len(found.get("Added", ())) == len(suite.results[run.run_id]):
        found, lead = {}, " The two share no scenario."
    for kind, names in found.items():
        listed = context.names(names, _MOST_NAMES, everything)
        if kind == "Stopped passing":
            listed = [*_with_records(context, run, names), *and_more(len(names) - _MOST_NAMES, everything)]
            lead = by_chance(context, run)
        facts.append((f"{kind} ({len(names):,})", listed))
    for shift in [each for each in shifts(suite, before, run) if each.moves][:_MOST_MEASURES]:
        moved = list(shift.moves)
        most = [
            piece
            for name in moved[:_MOST_MOVED]
            for piece in (", ", context.scenario_links[name], f" ({from_to(*shift.values[name])})")
        ]
        means = f"{from_to(shift.before, shift.after)}. Moved most: "
        facts.append(
            (
                show.shorten(shift.name, 40),
                [means, *most[1:], *and_more(len(moved) - _MOST_MOVED, everything)],
            )
        )
    whose = "the" if before.candidate == run.candidate else f"{before.candidate}'s"
    same = "Nothing recorded differs" if before.own_metrics == run.own_metrics else "Only its metrics differ"
    yield Section(
        title="What differs" if facts or lead else same,
        anchor="differences",
        lead=[f"Compared with {whose} run of ", context.run_links[before.run_id], f".{lead}"],
        facts=facts,
        footer=[Link("Compare with another run", everything)],
    )


def _with_records(context: SuiteContext, run: RunSummary, names: Sequence[str]) -> Text:
    return [
        piece
        for flip in flips(context.suite, run, names)[:_MOST_NAMES]
        for piece in (", ", context.scenario_links[flip.result.scenario], f" ({track_record(flip)})")
    ][1:]
