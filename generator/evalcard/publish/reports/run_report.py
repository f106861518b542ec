"""A track's latest run against its past, as data and as Markdown."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from evalcard.health import wording as finding_words
from evalcard.health.findings import Finding, broken_scenarios
from evalcard.health.incidents import Incident
from evalcard.health.project import SuiteHealth
from evalcard.health.pull_request import Proposal
from evalcard.health.run_checks import status_failures
from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.changes import Changes, Flip, changes, flips, usual_flips
from evalcard.history.differences import differences
from evalcard.history.measures import informative, of_run, scenario_values
from evalcard.history.reasons import new_reasons
from evalcard.history.records import RunSummary
from evalcard.publish.components import wording
from evalcard.publish.components.findings import open_incidents, ownership
from evalcard.publish.components.markdown import escape, link_target
from evalcard.publish.components.measures import in_order
from evalcard.publish.components.states import track_pill
from evalcard.publish.site.addresses import incident_page, published
from evalcard.support import formatting as show

_MOST_ROWS = 20
_MOST_MOVERS = 5
_MOST_ITEMS = 6
MARKS = {"fail": "🔴", "error": "🟡", "flaky": "🟡", "pass": "🟢"}


class RunReport:
    def __init__(self, found: SuiteHealth, health: Health, proposal: Proposal | None) -> None:
        self._found, self._health, self._proposal = found, health, proposal
        self._suite, self._run = health.suite, health.track.latest
        self._previous = self._suite.previous(self._run)
        self._candidate = proposal.candidate if proposal else self._run.candidate
        self.news = health.news[self._run.run_id]

    def data(self) -> dict[str, object]:
        run, previous, health = self._run, self._previous, self._health
        return {
            "suite": run.suite,
            "candidate": self._candidate,
            "run": run.run,
            "verdict": self.news.verdict,
            "status": run.status,
            "passed": run.passed,
            "scored": run.scored,
            "pass_rate": run.pass_rate,
            "metrics": run.own_metrics,
            "baseline": previous
            and {"candidate": previous.candidate, "run": previous.run, "pass_rate": previous.pass_rate},
            **self._lists,
            "state": health.state,
            "findings": [
                {
                    "kind": each.kind.name,
                    "subject": each.subject,
                    "confirmed": each.confirmed_by is not None,
                    "first_bad": each.first_bad.run,
                    "before": round(each.before, 9),
                    "after": round(each.after, 9),
                }
                for each in health.standing
            ],
        }

    def row(self) -> list[str]:
        """Its line in a table of several runs."""

        def result(run: RunSummary | None) -> str:
            if run and run.rate is not None:
                return f"{run.passed:,}/{run.scored:,}"
            means = of_run(self._suite, run)
            first = next(iter(in_order(self._suite, means, self._health)), None)
            return f"{_name(first.name)} {show.number(means[first].mean)}" if first else ""

        name = f"{self._mark} **{_name(self._suite.title)}**, {_name(self._candidate)}"
        return [name, result(self._previous), result(self._run), escape(self._heading())]

    @property
    def _mark(self) -> str:
        is_judged = self.news.verdict != "unknown" or self._health.state != "healthy"
        return MARKS.get(track_pill(self._health).tone, "⚪") if is_judged else "⚪"

    def summary(self) -> Iterator[str]:
        run, health = self._run, self._health
        yield f"### {self._mark} {escape(self._heading())}"
        yield f"**{_name(self._suite.title)}**, {_name(self._candidate)}: {self._result()}."
        if self._proposal and self._proposal.baseline_reason:
            yield escape(show.shorten(self._proposal.baseline_reason, 300))
        if items := list(self._findings()):
            yield "\n".join(f"- {item}" for item in items[:_MOST_ITEMS])
        if self._previous and not any(each.first_bad is run for each in health.incidents):
            found = changes(self._suite, self._previous, run)
            if found.settings or found.redefined:
                recorded = Changes(found.settings, found.redefined, None)
                yield escape(finding_words.what_changed(recorded, "Changed since the run before"))
        if failures := status_failures(run, self._suite.settings):
            reasons = " ".join(failure.message for failure in failures[:_MOST_ROWS])
            yield escape(show.shorten(reasons, 1000))

    def details(self) -> Iterator[str]:
        yield from self._measures()
        lists, usual = self._lists, usual_flips(self._suite, self._run)
        luck = "" if usual is None else f"; {f'about {usual:,}' if usual else 'hardly any'} would by chance"
        titles = {
            "regressed": ("Broke", ""),
            "unconfirmed_failing": ("Stopped passing, most surprising first", luck),
            "standing": ("Broke earlier and not yet recovered", ""),
            "unscored": ("No longer scored: every trial errored or was skipped", ""),
            "improved": ("Improved", ""),
        }
        yield from self._reasons([*lists["regressed"], *lists["unconfirmed_failing"]])
        for key, (title, remark) in titles.items():
            if names := lists[key]:
                yield f"**{title}** ({len(names):,}{remark})"
                yield table(["Scenario", "Before", "Now", "Note"], list(map(self._row, self._flips(names))))
        for key, title in (("added", "New scenarios"), ("missing", "Missing scenarios")):
            if lists[key]:
                yield f"**{title}:** {show.listed(list(map(_name, lists[key])), 10)}"

    @cached_property
    def _broken(self) -> dict[str, Finding]:
        return broken_scenarios(self._health.standing)

    @cached_property
    def _lists(self) -> dict[str, Sequence[str]]:
        run, news = self._run, self.news
        flipped = differences(self._suite, self._previous, run) if self._previous else {}
        flipped_up = flipped.get("Started passing", [])
        broken = sorted(name for name, each in self._broken.items() if each.confirmed_by)
        return {
            "regressed": news.regressed,
            "improved": news.improved,
            "unconfirmed_failing": sorted(
                {*flipped.get("Stopped passing", ()), *self._broken} - {*news.regressed, *broken}
            ),
            "standing": [name for name in broken if name not in (*news.regressed, *flipped_up)],
            # These leave the denominator, so the pass rate does not show them. An outage says so itself.
            "unscored": flipped.get("No longer scored", []) if run.scored else [],
            "added": flipped.get("Added", []),
            "missing": flipped.get("Removed", []),
        }

    def _heading(self) -> str:
        """The track's state, then the reason for it."""
        health, run = self._health, self._run
        (state, summary, since), new = health.reading, health.newly_blocking
        if new and (self._proposal or self.news.verdict == "regression"):
            return f"Regressed: {finding_words.title(new)}"
        if state == "regressed" and since:
            opening = "Already regressed on the main branch" if self._proposal else "Regressed"
            return f"{opening} since {day(since)}: {summary}"
        if state == "healthy" and any(each.ending == "accepted" for each in health.timeline.outcome.closed):
            summary = "Accepted as the new baseline"
        elif state == "healthy" and self.news.verdict == "unknown":
            return wording.what_happened(health, run)
        elif state == "healthy":
            summary = wording.what_happened(health, run)
        elif run.is_outage:
            summary = "No trial passed or failed"
        elif state == "failing" and health.deciding_run is run:
            summary = "Below the gate" + ", with no drop detected" * (self.news.verdict == "steady")
        elif state == "watch" and health.watched and all(each.confirmed_by for each in health.watched):
            summary = "No new regression"
        return f"{track_pill(health).word}: {summary}"

    def _result(self) -> str:
        run, previous = self._run, self._previous
        result = finding_words.result(run).removesuffix(".").replace("Nothing", "nothing")
        if run.interval:
            result += f" ({show.percent(run.pass_rate)}, 95% interval {wording.interval(run.interval)})"
        if previous and previous.rate is not None:
            whose = "" if previous.candidate == self._candidate else f" for {_name(previous.candidate)}"
            result += f", against {previous.passed:,} of {previous.scored:,}{whose} on {day(previous)}"
        return result

    def _findings(self) -> Iterator[str]:
        """Describe each open incident, the newest first and acknowledged ones last, then the findings in none."""
        health, site = self._health, self._suite.config.url
        for incident in open_incidents(health):
            changed = finding_words.what_changed(finding_words.changes_with(self._suite, incident))
            sentences = ". ".join(finding_words.sentences(incident.standing)[:_MOST_ITEMS])
            is_new = not set(incident.standing).isdisjoint(health.newly_blocking)
            text = f"{'Regression: ' * is_new}{sentences}. Since {day(incident.first_bad)}. "
            text += f"{finding_words.certainty(incident.lead)} {changed}"
            if self._proposal and not is_new:
                text += " It began on the main branch, before this change."
            # A pull request's own incident has no page until it is merged.
            is_published = site and not (self._proposal and incident.announced_by is self._run)
            link = (
                f" [Details]({link_target(published(site, self._page_of(incident)))})" if is_published else ""
            )
            yield escape(show.shorten(text + ownership(health, incident.standing), 1200)) + link
        for each in health.standing:
            if not each.scenario and (each.is_advisory or not each.confirmed_by):
                remark = (
                    "No budget is set for this, so it blocks nothing."
                    if each.is_advisory
                    else finding_words.certainty(each)
                )
                yield escape(f"{finding_words.title([each])}. Since {day(each.first_bad)}. {remark}")

    def _page_of(self, incident: Incident) -> str:
        return incident_page(self._found.parts_with(incident)[0].incident.announced_by)

    def _measures(self) -> Iterator[str]:
        suite, fallen = self._suite, [each for each in self._health.standing if each.is_of_a_mean]
        now, before = of_run(suite, self._run), of_run(suite, self._previous)
        lead = next((each.lead for each in reversed(self._health.incidents) if each.standing), None)
        rows = []
        for measure in in_order(suite, informative(suite, self._run), self._health):
            was = before[measure].mean if measure in before else None
            finding = next((each for each in fallen if each.is_about(measure)), None)
            if finding and finding.last_good and not finding.label:
                was = finding.before
            elif not finding and lead and lead.last_good:
                was = of_run(suite, lead.last_good).get(measure, (was,))[0]
            cells = ["" if was is None else show.number(was), show.number(now[measure].mean)]
            moved = "" if measure.is_own else self._moved_most(measure.name, finding or lead)
            name = _name(measure.name) + " of the whole run" * (measure.is_own and self._run.size > 0)
            rows.append([name, *cells, moved])
        if rows:
            width = 4 if any(row[3] for row in rows) else 3
            yield table(
                ["Metric" if self._run.own_metrics else "Mean", "Before", "Now", "Moved most"][:width],
                [row[:width] for row in rows],
            )

    def _moved_most(self, measure: str, finding: Finding | None) -> str:
        """List the scenarios whose measure moved most since the last good run, in the finding's order if it has one."""
        if not (finding and finding.last_good):
            return ""
        then, now = (scenario_values(self._suite, each, measure) for each in (finding.last_good, self._run))
        moves = {name: abs(now[name] - then[name]) for name in sorted(then.keys() & now.keys())}
        ranked = finding.scenarios if finding.measure == measure and finding.is_of_a_mean else ()
        moved = [name for name in ranked or sorted(moves, key=lambda name: -moves[name]) if moves.get(name)]
        return ", ".join(
            f"{_name(name)} {show.number(then[name])} → {show.number(now[name])}"
            for name in moved[:_MOST_MOVERS]
        )

    def _start(self, scenario: str) -> RunSummary:
        """The run in which a scenario broke; the latest if it has no finding."""
        return self._broken[scenario].first_bad if scenario in self._broken else self._run

    def _reasons(self, names: Sequence[str]) -> Iterator[str]:
        if shared := new_reasons(self._suite, {name: (self._start(name), self._run) for name in names}):
            yield "**New failure reasons**"
            yield "\n".join(
                f"- {len(each.scenarios):,} scenarios: {escape(show.shorten(show.one_line(each.note), 160))} "
                f"({show.listed(list(map(_name, each.scenarios)), 3)})"
                for each in shared[:_MOST_MOVERS]
            )

    def _flips(self, names: Sequence[str]) -> list[Flip]:
        """Pair each scenario's result with its record, which for a broken one ends before it broke."""
        starts = {name: self._start(name) for name in names}
        found = [
            flip
            for start in dict.fromkeys(starts.values())
            for flip in flips(
                self._suite, self._run, [name for name in names if starts[name] is start], start
            )
        ]
        return sorted(found, key=lambda flip: (flip.p_value, flip.result.scenario))

    def _row(self, flip: Flip) -> list[str]:
        result, finding = flip.result, self._broken.get(flip.result.scenario)
        note = show.shorten("; ".join(self._suite.notes.get((result.run_id, result.scenario), ())), 160)
        if finding and finding.reruns:
            note = f"{finding_words.certainty(finding)} {note}"
        counts = [(flip.past_passed, flip.past_scored), (result.trials_passed, result.trials_scored)]
        cells = [f"{passed}/{of}" if of else "" for passed, of in counts]
        if finding and finding.measure:
            cells = [f"{_name(finding.measure)} {show.number(finding.before)}", show.number(finding.after)]
        return [_name(result.scenario), *cells, escape(note)]


def table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    more = (
        [[f"and {len(rows) - _MOST_ROWS:,} more", *[""] * (len(titles) - 1)]]
        if len(rows) > _MOST_ROWS
        else []
    )
    lines = [f"| {' | '.join(row)} |" for row in (titles, *rows[:_MOST_ROWS], *more)]
    return "\n".join([lines[0], "|---|--:|--:|" + "---|" * (len(titles) - 3), *lines[1:]])


def _name(name: str) -> str:
    return escape(show.shorten(name, 100))
