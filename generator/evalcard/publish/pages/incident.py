"""One incident: what fell, since when, how sure we are, and what changed with it."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from evalcard.health import kinds, wording
from evalcard.health.accept_notes import note_for_runs
from evalcard.health.affected import MOST_ANSWERS, Affected
from evalcard.health.findings import broken_scenarios
from evalcard.health.incidents import Incident
from evalcard.health.project import Part
from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.measures import scenario_values
from evalcard.history.reasons import new_reasons
from evalcard.history.records import RunSummary
from evalcard.publish.charts.model import Key, Line, Point, TimeChart
from evalcard.publish.components import answers, bisections, cells, differences, findings, reasons, timeline
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Columns,
    Link,
    Page,
    Pill,
    Section,
    Text,
    and_more,
    hint,
    joined,
    tabulate,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.measures import leading_measures
from evalcard.publish.site.addresses import incident_page
from evalcard.support import formatting as show

_MOST_SCENARIOS = 300
_MOST_MEASURES = 3
_RUNS_AROUND = 21
_FIRST_BAD = Key("▼", "fail", "first bad run")


def page(context: SuiteContext, part: Part) -> Page:
    """Build an incident's page: in full for one candidate that it hit, and in brief for each other."""
    health, incident = part
    parts = sorted(context.health.parts_with(incident), key=lambda each: each is not part)
    title, *others = wording.sentences(incident.findings)
    affected, good = context.details.incidents.affected(incident), _last_good(context, incident)
    everything = context.picker(*([good, incident.first_bad] if good else []))
    missed = {each.scenario: (each.finding.first_bad, each.bad) for each in affected}
    return Page(
        kind="incident",
        path=incident_page(incident.announced_by),
        title=title,
        heading=title,
        eyebrow=joined(
            [
                Link("Incidents", context.track_file(health, "history.html#incidents")),
                show.listed([each.health.track.candidate for each in parts], 4),
            ],
            " · ",
        ),
        summary=[
            pill(health, incident),
            f" {_when(incident)} ",
            *(f"{sentence}. " for sentence in others),
            wording.certainty(incident.lead),
            _what_is_left(incident),
            findings.ownership(health, incident.standing),
        ],
        sections=[
            *bisections.sections(context, incident),
            _what_changed(context, incident, everything),
            *_chart(context, health, incident),
            *_candidates(context, parts),
            *reasons.sections(context, new_reasons(context.suite, missed), "new reason"),
            *_scenarios(context, health, incident, everything),
            *_answers(context, affected),
            *_acceptance(context, parts),
        ],
    )


def pill(health: Health, incident: Incident) -> Pill:
    if incident.standing:
        return Pill("flaky", "Acknowledged") if health.is_acknowledged(incident) else Pill("fail", "Open")
    return Pill("info", str(incident.ending).capitalize())


def _last_good(context: SuiteContext, incident: Incident) -> RunSummary | None:
    return incident.start.surely_good or context.suite.previous(incident.first_bad)


def _when(incident: Incident) -> str:
    start, end = day(incident.first_bad), incident.ended_on
    if end is None:
        return f"Since {start}."
    if incident.ending == "accepted":
        return f"Since {start}; the level of {day(end)} is the new baseline."
    if incident.ending == "withdrawn":
        return f"It seemed to begin on {start}, but the runs up to {day(end)} did not confirm it."
    return f"From {start}; good again on {day(end)}."


def _what_is_left(incident: Incident) -> str:
    is_partly_over = 0 < len(incident.standing) < len(incident.findings)
    return f" Part of it is over. Still open: {wording.title(incident.standing)}." if is_partly_over else ""


def _is_measured_differently(context: SuiteContext, incident: Incident) -> bool:
    return any(each.affects_grading for each in wording.changes_with(context.suite, incident).settings)


def _what_changed(context: SuiteContext, incident: Incident, everything: str) -> Section:
    found, good = wording.changes_with(context.suite, incident), _last_good(context, incident)
    facts = differences.setup(context, found)
    if found.redefined:
        facts.append(("New version", context.names(found.redefined, 6, everything)))
    if found.added:
        facts.append(("New scenarios", context.names(found.added, 6, everything)))
    ends = {
        "Reference" if incident.lead.kind is kinds.REFERENCE else "Last good": good,
        "First bad": incident.first_bad,
        "Confirmed": incident.announced_by if incident.announced_by is not incident.first_bad else None,
    }
    facts += ((label, [context.run_links[run.run_id]]) for label, run in ends.items() if run)
    if (start := incident.start).earliest is not start.latest and not incident.lead.kind.is_slow:
        span: Text = [context.day_link(start.earliest), " to ", context.day_link(start.latest)]
        facts.append(("Could have begun", span))
    title = "What changed with it"
    lead: Text = ()
    if _is_measured_differently(context, incident):
        title = "The grading changed"
        note: Text = [" ", Link("A note accepts the new level", "#accept"), "."] if incident.standing else ()
        lead = ["The answers may be no worse than before.", *note]
    elif not found:
        title = "Nothing recorded changed"
        lead = hint(
            "The cause may be the provider or the data."
            if incident.first_bad.params and incident.first_bad.commit
            else "Runs that record their `commit` and `params` (prompt, judge, dataset) would show more."
        )
    return Section(
        title=title,
        anchor="changed",
        lead=lead,
        facts=facts,
        footer=[Link("All that differs between the two runs", everything)] if good else (),
        is_half=True,
    )


def _chart(context: SuiteContext, health: Health, incident: Incident) -> Iterator[Section]:
    """Chart the scenarios, or the metric of the run, that the leading finding is about."""
    suite, finding, runs = context.suite, incident.lead, health.track.comparable
    if not (finding.is_own or (finding.kind.topic == "answers" and finding.scenarios)):
        return
    runs = health.track.runs if finding.is_own else runs
    measure, among = finding.measure, None
    subject = show.shorten(measure or "Trials passed", 40)
    if finding.is_own:
        among = [measure or ""]
    elif finding.scenario:
        among = list(broken_scenarios(incident.findings))
        subject += (
            f" in {show.shorten(among[0], 40) if len(among) == 1 else f'the {len(among):,} that broke'}"
        )
    elif label := finding.label:
        among = suite.signals.slices(finding.last_good or finding.first_bad).get(label, [])
        subject += f" in {show.shorten(label.partition('=')[2], 40)}"
    first, last = runs.index(finding.first_bad), runs.index(incident.announced_by)
    points, write = [], show.number if measure else show.percent
    for run in runs[max(0, first - _RUNS_AROUND) : last + _RUNS_AROUND]:
        values = run.own_metrics if finding.is_own else scenario_values(suite, run, measure)
        known = [values[name] for name in among or values if name in values]
        mean = fmean(known) if known else None
        points.append(Point(run.run_at, mean, f"{day(run)}: {write(mean)}"))
    chart = TimeChart(
        unit="number" if measure else "percent",
        lines=[Line(subject, points)],
        events=[timeline.event(finding.first_bad, _FIRST_BAD, "first bad")],
    )
    yield Section(title=subject, chart=chart, is_half=True)


def _scenarios(
    context: SuiteContext, health: Health, incident: Incident, everything: str
) -> Iterator[Section]:
    suite, incidents = context.suite, context.details.incidents
    if not (affected := incidents.affected(incident)):
        return
    fallen = list(
        dict.fromkeys(filter(None, (each.measure for each in incident.findings if not each.is_own)))
    )
    measures = fallen[:_MOST_MEASURES] or leading_measures(context, incident.first_bad, None)[:1]
    spent = list(dict.fromkeys(each.kind for each in incident.findings if each.kind.topic == "spending"))
    latest = suite.results[health.track.latest.run_id]

    def row(each: Affected) -> list[Cell]:
        name, runs = each.scenario, (each.good, each.bad)
        before, after = (suite.results[run.run_id].get(name) if run else None for run in runs)
        if each.record and each.record.past_scored:
            record = Cell(differences.track_record(each.record), sort=float(f"{each.record.p_value:.2g}"))
        else:
            was, now = differences.tally(before), differences.tally(after)
            record = Cell(f"{was} → {now}" if was != now else "")
        found = [Cell(*context.scenario_links[name], note=after and context.note(after)), record]
        for measure in measures:
            old, new = (incidents.values(run, measure).get(name) if run else None for run in runs)
            move = None if old is None or new is None else round(new - old, 6)
            found.append(Cell(differences.from_to(old, new), sort=move))
        for kind in spent:
            amounts = (
                show.money(r and r.cost_usd) if kind is kinds.COST else show.duration(r and r.latency_ms)
                for r in (before, after)
            )
            found.append(Cell(" → ".join(amounts)))
        now_cell = cells.status(latest[name]) if name in latest else Cell(pill=Pill("absent", "Not run"))
        if (end := each.finding.back_on) and each.finding.scenario:
            now_cell = now_cell._replace(note=f"came back on {day(end)}")
        return [*found, Cell() if name in latest and latest[name].status == "measured" else now_cell]

    numbers = [*(show.shorten(name, 30) for name in measures), *(kind.name.capitalize() for kind in spent)]
    columns: Columns = ["Scenario", "Trials passed", *numbers, Column("Latest run", "status")]
    lead = "Before and after. Those that moved most come first."
    if not (affected[0].finding.measure or affected[0].finding.kind in spent):
        lead = "Trials passed before the fall, then from the fall until it was confirmed. The most surprising come first."
        lead += differences.by_chance(context, incident.first_bad) * (len(affected) > 1)
    rest = and_more(len(affected) - _MOST_SCENARIOS, everything)
    is_broad = all(each.is_broad for each in incident.findings)
    lead += " The fall is spread over many more, each by too little to distinguish from noise." * is_broad
    yield Section(
        title="The scenarios that moved most"
        if is_broad
        else f"{show.plural(len(affected), 'scenario')} moved",
        anchor="scenarios",
        lead=[lead],
        table=tabulate(columns, map(row, affected[:_MOST_SCENARIOS]), stacks=True, labels_statuses=True),
        footer=["These", *rest, "."] if rest else (),
    )


def _answers(context: SuiteContext, affected: Sequence[Affected]) -> Iterator[Section]:
    if not (answered := [each for each in affected if each.finding.kind.topic != "coverage"]):
        return
    pairs = [
        pair
        for each in answered[:MOST_ANSWERS]
        if (pair := answers.before_and_after(context, each, [context.scenario_links[each.scenario]]))
    ]
    lead: Text = ["The words that differ are marked."]
    if context.settings.publish != "text":
        lead = hint(
            'With `publish = "text"`, the last good answer would be here beside the first bad one, '
            "with the judge's reasoning."
        )
    elif not pairs:
        lead = hint(
            "These runs hold no answers. They need `output` on their trials, and the action needs `keep-text`."
        )
    rest = and_more(len(answered) - MOST_ANSWERS, "#scenarios") if pairs else ()
    yield Section(
        title="The answers before and after",
        anchor="answers",
        lead=lead,
        answers=pairs,
        footer=["These", *rest, ". A scenario's page has the answers of its last incident."] if rest else (),
    )


def _candidates(context: SuiteContext, parts: Sequence[Part]) -> Iterator[Section]:
    if len(parts) < 2:
        return
    rows = [
        [
            Cell(health.track.candidate, incident_page(incident.announced_by)),
            Cell(pill=pill(health, incident)),
            Cell(day(incident.first_bad)),
            Cell(wording.title(incident.findings)),
        ]
        for health, incident in parts
    ]
    yield Section(
        title=f"{len(parts):,} candidates fell with the same change",
        anchor="candidates",
        lead=[f"The rest of this page is about {parts[0].health.track.candidate}."],
        table=tabulate(
            ["Candidate", Column("Now", "status"), "Since", Column("What fell")], rows, stacks=True
        ),
    )


def _acceptance(context: SuiteContext, parts: Sequence[Part]) -> Iterator[Section]:
    incident = parts[0].incident
    if notes := [note_for_runs(each.incident.standing) for each in parts if each.incident.standing]:
        yield Section(
            title="If this change is intended",
            anchor="accept",
            lead=hint(
                "Add this to `evalcard.toml`. The new level becomes the baseline, and the gate protects it. "
                "Earlier incidents of this candidate that are still open are accepted with it."
            ),
            snippet="\n\n".join(notes),
            is_folded=not _is_measured_differently(context, incident),
        )
