"""What every page of one suite shares: its data, and the small pieces that pages repeat."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property, partial

from evalcard.health.incidents import Incident
from evalcard.health.project import SuiteHealth
from evalcard.health.state import Health
from evalcard.history.calibration import calibration
from evalcard.history.conversations import TrialKey, conversations
from evalcard.history.latency import slowest
from evalcard.history.records import RunSummary, ScenarioResult
from evalcard.history.roster import roster
from evalcard.history.spending import spend_by_month
from evalcard.ingest.collect import Collection
from evalcard.model.config import Config
from evalcard.model.conversation import Conversation
from evalcard.publish.components.blocks import Code, Link, Mark, Pill, Strip, Text, Tone, and_more, joined
from evalcard.publish.site import addresses
from evalcard.support.formatting import day, day_and_time, plural, short_day, shorten

_LONGEST_NOTE = 200
_MOST_LINKS = 6

SCENARIO_PILLS = {
    "pass": Pill("pass", "Pass"),
    "fail": Pill("fail", "Fail"),
    "flaky": Pill("flaky", "Flaky"),
    "error": Pill("error", "Error"),
    "skip": Pill("skip", "Skipped"),
    "measured": Pill("info", "Scored"),
}


class SuiteContext:
    def __init__(
        self, health: SuiteHealth, config: Config, collection: Collection, idle_notes: Sequence[str]
    ) -> None:
        self.idle_notes = idle_notes
        self.health = health
        self.suite = suite = health.suite
        self.settings = suite.settings
        self.config = config
        self.collection = collection
        self.run_links = {
            run.run_id: Link(day_and_time(run.run_at), addresses.run_page(run)) for run in suite.runs
        }
        self.scenario_links = {
            name: Link(name, addresses.scenario_page(suite.name, name)) for name in suite.by_scenario
        }
        self.roster = cache(roster)
        self.calibration = cache(calibration)
        self.spend_by_month = cache(partial(spend_by_month, suite))
        self.slowest = cache(partial(slowest, suite))

    def fetch_details(self) -> None:
        """Ask the warehouse now for all that detail pages need, since a forked process cannot."""
        _ = self.suite.notes, self.suite.recent_trials, self.conversations, self.labels
        _ = self.suite.results, self.suite.signals.means(self.suite.runs[0])

    @property
    def front(self) -> Health | None:
        """The track that the suite's own addresses show: the one that colours it."""
        return self.health.deciding[0] if self.health.deciding else None

    def file(self, name: str) -> str:
        return addresses.suite_file(self.suite.name, name)

    def track_file(self, health: Health | None, name: str) -> str:
        """A suite with one candidate keeps that candidate's pages at its own addresses."""
        if health is None or (self.front and len(self.health.tracks) == 1):
            return self.file(name)
        return addresses.track_file(self.suite.name, health.track.candidate, name)

    @cached_property
    def conversations(self) -> dict[TrialKey, Conversation]:
        return conversations(self.suite, self.collection)

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        """By scenario, each as KEY=VALUE."""
        return {
            name: labels for _, name, labels in self.suite.details.take("scenario_labels", self.suite.name)
        }

    def day(self, run: RunSummary) -> str:
        """With the year, unless it is that of the project's newest run."""
        return (short_day if run.run_at.year == self._year else day)(run.run_at)

    @cached_property
    def _year(self) -> int | None:
        return next((each.newest.year for each in self.health.tracks.values()), None)

    def day_link(self, run: RunSummary) -> Link:
        return Link(self.day(run), self.run_links[run.run_id].href)

    def method_link(self) -> Link:
        return Link("How this is decided", self.file("about.html#method"))

    def incident_page(self, incident: Incident) -> str:
        """One page tells an incident for every candidate that it hit."""
        return addresses.incident_page(self.health.parts_with(incident)[0].incident.announced_by)

    def incident_link(self, incident: Incident, text: str) -> Link:
        return Link(text, self.incident_page(incident))

    def names(self, scenarios: Sequence[str], most: int = _MOST_LINKS, rest: str | None = None) -> Text:
        """Scenario names as links; one that survives only in history.jsonl has no page. `rest` lists them all."""
        shown = joined([self.scenario_links.get(name, name) for name in scenarios[:most]])
        return [*shown, *and_more(len(scenarios) - most, rest or self.file("scenarios.html"))]

    def note(self, result: ScenarioResult) -> str | None:
        """Why trials missed, on one line."""
        if not (notes := self.suite.notes.get((result.run_id, result.scenario))):
            return None
        # "missing: a" and "missing: b" read better as "missing: a, b".
        prefix = notes[0].partition(": ")[0] + ": "
        if all(note.startswith(prefix) for note in notes):
            line = prefix + ", ".join(note.removeprefix(prefix) for note in notes)
        else:
            line = "; ".join(notes)
        return shorten(" ".join(line.split()), _LONGEST_NOTE)

    def strip(self, scenario: str, runs: Sequence[RunSummary], *, linked: bool = False) -> Strip:
        marks = []
        for run in runs:
            result = self.suite.results[run.run_id].get(scenario)
            link = self.run_links[run.run_id]
            tone: Tone = SCENARIO_PILLS[result.status].tone if result else "absent"
            marks.append(Mark(tone, f"{link.text}: {describe(result)}", link.href if linked else None))
        tones = Counter(mark.tone for mark in marks)
        counts = ", ".join(f"{count} {tone}" for tone, count in sorted(tones.items()))
        return Strip(marks, f"Last {plural(len(marks), 'run')}: {counts}")

    def commit(self, run: RunSummary) -> Link | Code | None:
        if not run.commit:
            return None
        if not re.fullmatch(r"[0-9a-fA-F]{7,64}", run.commit):
            return Code(run.commit)
        if repository := self.config.repository:
            return Link(run.commit[:8], f"{repository.rstrip('/').removesuffix('.git')}/commit/{run.commit}")
        return Code(run.commit[:8])

    def reproduce(self, run: RunSummary) -> str | None:
        """Values come from result files, so each is quoted for the shell that the reader will paste into."""
        values = {"suite": run.suite, "candidate": run.candidate, "model": run.model, "commit": run.commit}
        # Quotes around a placeholder would cancel ours.
        placeholder = rf"([\"']?)\{{({'|'.join(values)})\}}\1"
        command = self.settings.reproduce
        return command and re.sub(placeholder, lambda found: _word(values[found[2]], found[2]), command)


def _word(value: str | None, name: str) -> str:
    # Left as a placeholder where quoting could not make it safe inside a longer quoted string.
    return shlex.quote(value) if value and not re.search(r"[\"'`$\\!\n]", value) else name.upper()


def describe(result: ScenarioResult | None) -> str:
    if result is None:
        return "not run"
    if not result.trials_scored:
        return {"error": "errored", "measured": "scored"}.get(result.status, "skipped")
    return f"{result.trials_passed} of {result.trials_scored} passed"
