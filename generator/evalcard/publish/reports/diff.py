"""What changed, as Markdown that fits a pull-request comment."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalcard.health.project import ProjectHealth, SuiteHealth
from evalcard.health.pull_request import Proposal
from evalcard.health.state import WORST_FIRST, Health
from evalcard.publish.components.markdown import escape, link_target
from evalcard.publish.reports.run_report import RunReport, table
from evalcard.support import formatting as show

# GitHub refuses a comment over 65,536 characters; the rest is room for what the action adds.
_LONGEST = 58_000
_SEE_JSON = "see `evalcard diff --json`."
_VERDICTS = ("regression", "unknown", "dip", "improvement", "steady")


@dataclass(frozen=True)
class Change:
    """One run against its past, no longer tied to the warehouse."""

    data: dict[str, object]
    markdown: str
    summary: str
    """Replaces `markdown` where that does not fit."""
    row: list[str]
    rank: tuple[int, int]
    suites_not_run: Sequence[str]


def proposed_change(proposal: Proposal) -> Change:
    return _describe(proposal.suite, proposal.health, proposal)


def _describe(found: SuiteHealth, health: Health, proposal: Proposal | None = None) -> Change:
    report = RunReport(found, health, proposal)
    summary = "\n\n".join(report.summary())
    rank = WORST_FIRST.index(health.state), _VERDICTS.index(report.news.verdict)
    return Change(
        report.data(),
        "\n\n".join([summary, *report.details()]),
        summary,
        report.row(),
        rank,
        proposal.suites_not_run if proposal else (),
    )


def latest_changes(project: ProjectHealth) -> list[Change]:
    """Describe the latest run of every track that decides a suite's state, or is regressed or failing."""
    tracks = ((each, health) for each in project.suites for health in (*each.deciding, *each.troubled_others))
    return [_describe(each, health) for each, health in tracks if health.state != "retired"]


def as_data(changes: Sequence[Change]) -> dict[str, object]:
    ordered = sorted(changes, key=lambda change: change.rank)
    return {
        "verdict": _VERDICTS[min(change.rank[1] for change in changes)] if changes else "unknown",
        "runs": [each.data for each in ordered],
        "state": ordered[0].data["state"] if ordered else "incomplete",
        "not_run": list(ordered[0].suites_not_run) if ordered else [],
    }


def as_markdown(changes: Sequence[Change], site: str | None = None) -> str:
    """Write the report, worst run first.

    Several runs get a table, and those that are not healthy get details. To fit a comment, scenarios are dropped and
    then whole runs, so that nothing is cut in the middle.
    """
    ordered = sorted(changes, key=lambda change: change.rank)
    detailed = ordered[:1] + [each for each in ordered[1:] if each.data["state"] != "healthy"]
    parts: list[str] = []
    room = _LONGEST
    for place, change in enumerate(detailed):
        opening, details = change.summary, change.markdown.removeprefix(change.summary)
        if place and details:
            details = f"\n\n<details><summary>Its scenarios</summary>{details}\n\n</details>"
        elif not place and len(ordered) > 1:
            opening += "\n\n" + table(["Run", "Before", "Now", "State"], [each.row for each in ordered])
            details = f"\n\n{change.row[0]}:{details}" * bool(details)
        if len(opening + details) > room:
            details = f"\n\nIts scenarios did not fit; {_SEE_JSON}"
        part = opening + details
        if len(part) > room:
            parts.append(f"{show.plural(len(detailed) - place, 'more run')} did not fit; {_SEE_JSON}")
            break
        parts.append(part)
        room -= len(part) + 2
    if changes and (not_run := changes[0].suites_not_run):
        names = escape(show.shorten(show.listed(not_run, 20), 1000))
        parts.insert(
            0,
            f"⚪ **Not evaluated:** there is no new run of {names}.",
        )
    parts = parts or ["### ⚪ Not compared: there is no new run, other than probes and void runs"]
    return "\n\n".join([*parts, *([f"[Scorecard]({link_target(site)})"] if site else [])]) + "\n"
