"""The notices above a front page's figures, the most serious first."""

from collections.abc import Iterator, Sequence

from evalcard.health import wording
from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.publish.components import findings
from evalcard.publish.components.blocks import Link, Notice, Text, joined
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show

_MOST_OTHERS, _MOST_FILES = 3, 3


def notices(context: SuiteContext, health: Health, heading: str) -> list[Notice]:
    if health.state == "retired":
        return []
    return [
        *findings.incident_notices(context, health, heading),
        *other_candidates(context, health),
        *findings.lesser_notices(context, health),
        *_run_news(context, health),
    ]


def track_text(context: SuiteContext, health: Health, name: str) -> Text:
    """Describe a track's state in one line, for the page of another track or of the whole site."""
    _, summary, since = health.reading
    opening: Text = [Link(name, context.track_file(health, "index.html")), ": "]
    if not (blocking := findings.blocking_incidents(health)):
        return [*opening, f"{summary}.", f" Since {day(since)}." if since else ""]
    *older, newest = blocking
    changes = wording.changes_with(context.suite, newest)
    return [
        *opening,
        context.incident_link(newest, wording.sentences(newest.standing)[0]),
        f". Since {day(newest.first_bad)}.",
        f" {wording.what_changed(changes)}" if changes else "",
        f" {show.plural(len(older), 'older incident is', 'older incidents are')} open too." if older else "",
    ]


def other_candidates(context: SuiteContext, shown: Health | None) -> Iterator[Notice]:
    found = context.health
    troubled = [each for each in found.deciding if each.state not in ("healthy", "watch", "retired")]
    others = [each for each in troubled if each is not shown]
    for each in others[:_MOST_OTHERS]:
        is_broken = each.state in ("regressed", "failing")
        yield Notice(track_text(context, each, each.track.candidate), "fail" if is_broken else "flaky")
    if rest := others[_MOST_OTHERS:]:
        yield Notice(["Also not healthy: ", *_links(context, rest), "."], "flaky")
    yield from side_candidates(context, shown)


def side_candidates(context: SuiteContext, shown: Health | None, prefix: str = "") -> Iterator[Notice]:
    """Yield notices for regressed or failing candidates that do not decide their suite's state."""
    others = [each for each in context.health.troubled_others if each is not shown]
    regressed = [each for each in others if each.state == "regressed"][:_MOST_OTHERS]
    for each in regressed:
        yield Notice(track_text(context, each, prefix + each.track.candidate), "flaky")
    if rest := [each for each in others if each not in regressed]:
        subject = "another candidate is" if len(rest) == 1 else "other candidates are"
        opening = f"{prefix}{subject}" if prefix else subject.capitalize()
        yield Notice([f"{opening} in trouble: ", *_links(context, rest), "."], "flaky")


def upkeep(contexts: Sequence[SuiteContext]) -> Iterator[Notice]:
    """Yield notices of skipped files, doubtful results and notes with no effect, linked to the details on About."""
    first = contexts[0]
    if skipped := sorted(name for name, _ in first.collection.skipped):
        count = show.plural(len(skipped), "file was", "files were")
        why = Link("See why", first.own_file("about.html#skipped"))
        yield Notice([f"{count} skipped: {show.listed(skipped, _MOST_FILES)}. ", why])
    doubted = {suite for suite, _ in first.collection.notices}
    for context in contexts:
        if context.suite.name in doubted:
            whose = f"of {context.suite.title} " * (len(contexts) > 1)
            see = Link("See the warnings", context.own_file("about.html#upkeep"))
            yield Notice([f"Some results {whose}may not have been read as intended. ", see], "flaky")
    if first.idle_notes:
        see = Link("See which", first.own_file("about.html#upkeep"))
        yield Notice(["A note or setting from the team has no effect. ", see], "flaky")


def _links(context: SuiteContext, tracks: Sequence[Health]) -> Text:
    return joined([Link(each.track.candidate, context.track_file(each, "index.html")) for each in tracks])


def _run_news(context: SuiteContext, health: Health) -> Iterator[Notice]:
    track = health.track
    if health.is_overdue:
        how = Link("retire it", context.own_file("about.html#upkeep"))
        yield Notice(["If it was renamed or dropped on purpose, ", how, "."])
    for period in context.settings.candidate if track is context.suite.headline else ():
        if period.start and period.start > track.latest.run_at:
            takes_over = f"{period.name} takes over on {show.day(period.start)} and has no run since."
            yield Notice([f"{takes_over} From that day the gate waits for one."], "flaky")
    last = context.suite.by_candidate[track.candidate][-1]
    if last.void_reason:
        voided = f", is void and left out: {last.void_reason}"
        yield Notice(["A newer run, of ", context.run_links[last.run_id], voided], "flaky")
    if recovered := [
        each for each in health.incidents if each.closed_by is track.latest and each.ending == "recovered"
    ]:
        link = context.incident_link(recovered[0], f"the regression of {day(recovered[0].first_bad)}")
        yield Notice(["Recovered from ", link, "."])
