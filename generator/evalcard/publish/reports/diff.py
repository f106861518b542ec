"""What changed, as Markdown that fits a pull-request comment."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalcard.health.project import ProjectHealth, SuiteHealth
from evalcard.health.pull_request import Proposal
from evalcard.health.state import WORST_FIRST, Health
from evalcard.model.run import State
from evalcard.publish.components.markdown import escape, link_target
from evalcard.publish.components.states import suite_pill
from evalcard.publish.reports.run_report import MARKS, RunReport, table
from evalcard.support import formatting as show

# GitHub refuses a comment over 65,536 characters; the rest is room for what the action adds.
_LONGEST = 58_000
_SEE_JSON = "see `evalcard diff --json`."
_VERDICTS = ("regression", "unknown", "dip", "improvement", "steady")


@dataclass(frozen=True, kw_only=True)
class Change:
    """What the report says of one track, or of a suite in which no run counts."""

    state: State
    summary: str
    row: list[str]
    details: str = ""
    """Left out where it does not fit."""
    verdict: str = "unknown"
    data: dict[str, object] | None = None
    suites_not_run: Sequence[str] = ()

    @property
    def rank(self) -> tuple[int, int]:
        return WORST_FIRST.index(self.state), _VERDICTS.index(self.verdict)


def proposed_change(proposal: Proposal) -> Change:
    return _of_track(proposal.suite, proposal.health, proposal)


def latest_changes(project: ProjectHealth) -> list[Change]:
    """Describe all that decides a suite's state, and any other track that is regressed or failing."""
    tracks = ((each, health) for each in project.suites for health in (*each.deciding, *each.troubled_others))
    return [
        *(_of_track(each, health) for each, health in tracks if health.state != "retired"),
        *(_of_suite(each) for each in project.suites if not each.deciding and each.state != "retired"),
    ]


def _of_track(found: SuiteHealth, health: Health, proposal: Proposal | None = None) -> Change:
    report = RunReport(found, health, proposal)
    return Change(
        state=health.state,
        summary="\n\n".join(report.summary()),
        row=report.row(),
        details="".join(f"\n\n{part}" for part in report.details()),
        verdict=report.news.verdict,
        data=report.data(),
        suites_not_run=proposal.suites_not_run if proposal else (),
    )


def _of_suite(found: SuiteHealth) -> Change:
    pill, name = suite_pill(found), f"**{escape(show.shorten(found.suite.title, 100))}**"
    heading = escape(show.shorten(f"{pill.word}: {found.reading.summary}", 300))
    return Change(
        state=found.state,
        summary=f"### {MARKS[pill.tone]} {heading}\n\n{name} has no run to judge.",
        row=[f"{MARKS[pill.tone]} {name}", "", "", heading],
    )


def as_data(changes: Sequence[Change]) -> dict[str, object]:
    ordered = sorted(changes, key=lambda change: change.rank)
    return {
        "verdict": min((each.verdict for each in changes), key=_VERDICTS.index, default="unknown"),
        "runs": [each.data for each in ordered if each.data],
        "state": ordered[0].state if ordered else "incomplete",
        "not_run": list(ordered[0].suites_not_run) if ordered else [],
    }


def as_markdown(changes: Sequence[Change], site: str | None = None) -> str:
    """Write the report, worst run first.

    Several runs get a table, and those that are not healthy get details. To fit a comment, scenarios are dropped and
    then whole runs, so that nothing is cut in the middle.
    """
    ordered = sorted(changes, key=lambda change: change.rank)
    detailed = ordered[:1] + [each for each in ordered[1:] if each.state != "healthy"]
    parts: list[str] = []
    room = _LONGEST
    for place, change in enumerate(detailed):
        opening, details = change.summary, change.details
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
        parts.insert(0, f"⚪ **Not evaluated:** there is no new run of {names}.")
    parts = parts or ["### ⚪ Not compared: there is no new run, other than probes and void runs"]
    return "\n\n".join([*parts, *([f"[Scorecard]({link_target(site)})"] if site else [])]) + "\n"
