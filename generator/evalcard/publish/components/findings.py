"""What is wrong, since when, and who owns it."""

from collections.abc import Iterator, Sequence

from evalcard.health import wording
from evalcard.health.findings import Finding, broken_scenarios
from evalcard.health.incidents import Incident
from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.records import RunSummary
from evalcard.publish.components.blocks import Cell, Link, Notice, Text
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.site.addresses import incident_page
from evalcard.support import formatting as show

_MOST_NOTICES, _MOST_NAMES = 3, 3
_CHANGES = {"regression": "new incident", "improvement": "improved", "steady": "no drop"}


def change_cell(context: SuiteContext, run: RunSummary) -> Cell:
    """Say what changed with a run. It is plain text, because only the state beside it has a colour."""
    news = context.health.news(run)
    if news.verdict != "dip":
        return Cell(_CHANGES.get(news.verdict, show.UNKNOWN))
    return Cell(
        "metric moved" if news.has_only_moved else "still down" if news.down_since else "unconfirmed drop"
    )


def trend_words(health: Health, scenario: str) -> str:
    if (trend := health.trends.get(scenario)) is None:
        return show.UNKNOWN
    if (finding := trend.finding) is None:
        return trend.word.capitalize()
    if finding.losses:
        word = " or ".join(finding.losses)
    else:
        word = trend.word if finding.confirmed_by else "worse" if finding.measure else "failing"
    return f"{word.capitalize()} since {day(finding.first_bad)}"


def trend_cell(health: Health, scenario: str) -> Cell:
    words, trend = trend_words(health, scenario), health.trends.get(scenario)
    if not (finding := trend and trend.finding):
        return Cell(words)
    if not finding.confirmed_by:
        return Cell(words, note="unconfirmed")
    acknowledgement = health.acknowledgements.get(finding)
    return Cell(
        words, note="acknowledged" if acknowledgement and acknowledgement.note else None, is_loud=True
    )


def ownership(health: Health, findings: Sequence[Finding]) -> str:
    """Say who acknowledged these findings, or that they are outside the gate; empty if any of them blocks."""
    if not (findings and all(each in health.acknowledgements for each in findings)):
        return ""
    note = next(filter(None, (health.acknowledgements[each].note for each in findings)), None)
    if note and note.expires:
        return f" Acknowledged by {note.owner} until {show.day(note.expires)}: {note.text}"
    return " Its scenarios are outside the gate, so it blocks nothing."


def incident_text(context: SuiteContext, health: Health, incident: Incident, heading: str = "") -> Text:
    """Describe an incident briefly, without repeating the page's `heading`."""
    findings = incident.standing or incident.findings
    broke = list(single := broken_scenarios(findings))
    of_scenarios = wording.sentences(list(single.values()))
    first, *others = wording.sentences(findings)
    since = day(incident.first_bad)
    changed = wording.what_changed(wording.changes_with(context.suite, incident))
    names = context.names(broke, _MOST_NAMES, incident_page(incident.announced_by))

    def with_names(sentence: str, opening: str | Link) -> Text:
        return [opening, *([": ", *names] if sentence in of_scenarios else ())]

    further = [part for sentence in others[:2] for part in (" ", *with_names(sentence, sentence), ".")]
    if first != heading:
        opening = with_names(first, context.incident_link(incident, first))
        return [*opening, f". Since {since}. {changed}", *further, ownership(health, findings)]
    named = ["Broke: ", *names, ". "] if first in of_scenarios else []
    return [*named, changed, *further, " ", context.incident_link(incident, "See what went wrong")]


def open_incidents(health: Health) -> list[Incident]:
    """The open incidents: the newest first, and acknowledged ones last."""
    return sorted((each for each in reversed(health.incidents) if each.standing), key=health.is_acknowledged)


def blocking_incidents(health: Health) -> list[Incident]:
    """The incidents that block the gate, oldest first."""
    return [each for each in health.incidents if set(each.findings) & set(health.blocking)]


def incident_notices(context: SuiteContext, health: Health, heading: str) -> Iterator[Notice]:
    standing = open_incidents(health)
    for incident in standing[:_MOST_NOTICES]:
        if health.is_acknowledged(incident):
            yield Notice(incident_text(context, health, incident), "flaky")
        else:
            yield Notice(incident_text(context, health, incident, heading), "fail")
    if rest := standing[_MOST_NOTICES:]:
        more = Link(
            show.plural(len(rest), "more incident"), context.track_file(health, "history.html#incidents")
        )
        yield Notice([more, " still open."], "flaky")


def lesser_notices(context: SuiteContext, health: Health) -> Iterator[Notice]:
    """Yield notices for findings in no incident: unconfirmed ones, and cost or latency rises with no budget."""
    unconfirmed = [each for each in health.watched if not each.confirmed_by]
    listing = context.track_file(health, "scenarios.html")
    if suspects := [each for each in unconfirmed if each.scenario]:
        names = context.names([each.scenarios[0] for each in suspects], 4, listing)
        yield Notice([f"{wording.title(suspects)}: ", *names, f". {wording.certainty(suspects[0])}"], "flaky")
    for each in [each for each in unconfirmed if not each.scenario][:_MOST_NOTICES]:
        names = [": ", *context.names(each.scenarios, 4, listing)] if each.kind.topic == "coverage" else []
        doubt = (
            wording.certainty(each)
            if each.is_directed
            else Link("No setting says whether that is good or bad.", context.own_file("about.html#upkeep"))
        )
        since = f", since {day(each.first_bad)}. "
        yield Notice([wording.title([each]), *names, since, doubt], "flaky")
    if steps := [each for each in health.standing if each.is_advisory and each.confirmed_by]:
        rises = " ".join(f"{sentence}." for sentence in wording.sentences(steps))
        yield Notice([f"{rises} ", Link("See what moved", context.track_file(health, "cost.html"))])
