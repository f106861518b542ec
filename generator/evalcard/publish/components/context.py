"""What every page of one suite shares: its data, and the small pieces that pages repeat."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from typing import Any, TypeVar

from evalcard.health.details import Details
from evalcard.health.incidents import Incident
from evalcard.health.project import SuiteHealth
from evalcard.health.state import Health
from evalcard.health.wording import day
from evalcard.history.pools import Pool
from evalcard.history.records import RunSummary, ScenarioResult
from evalcard.history.roster import Roster, roster
from evalcard.history.track import Track
from evalcard.ingest.collect import Collection
from evalcard.publish.components.blocks import Code, Link, Mark, Pill, Strip, Text, Tone, and_more, joined
from evalcard.publish.site import addresses
from evalcard.support.formatting import day_and_time, plural, shorten
from evalcard.support.slugs import slug

_LONGEST_NOTE = 200
_MOST_LINKS = 6
_MOST_OWN_PAGES = 20_000
_SHA = re.compile(r"[0-9a-fA-F]{7,64}")

Result = TypeVar("Result")

SCENARIO_PILLS = {
    "pass": Pill("pass", "Pass"),
    "fail": Pill("fail", "Fail"),
    "flaky": Pill("flaky", "Flaky"),
    "error": Pill("error", "Error"),
    "skip": Pill("skip", "Skipped"),
    "measured": Pill("info", "Scored"),
}


class SuiteContext:
    """A suite's data and links as seen from one track. `of` gives the context of another."""

    def __init__(
        self, health: SuiteHealth, details: Details, collection: Collection, idle_notes: Sequence[str]
    ) -> None:
        self.idle_notes = idle_notes
        self.health = health
        self.suite = suite = health.suite
        self.settings = suite.settings
        self.config = suite.config
        self.details = details
        self.collection = collection
        self.run_links = {
            run.run_id: Link(day_and_time(run.run_at), addresses.run_page(run)) for run in suite.runs
        }
        self._results: dict[Hashable, Any] = {}
        pages = sum(max(run.size for run in each.track.runs) for each in health.tracks.values())
        self._has_own_pages = len(health.tracks) > 1 and pages <= _MOST_OWN_PAGES
        self.shown = health.home
        self._suite_links = self._links(self.file, suite.by_scenario)
        self.scenario_links = self._scenario_links()
        self._by_track = {self.shown: self}

    def once(self, function: Callable[..., Result], *arguments: Hashable) -> Result:
        """Call a function and keep its result, for what many pages of the suite need."""
        if (key := (function, *arguments)) not in self._results:
            self._results[key] = function(*arguments)
        result: Result = self._results[key]
        return result

    def roster(self, track: Track) -> Roster:
        return self.once(roster, self.suite, track)

    def of(self, health: Health | None) -> "SuiteContext":
        """The context that shows this track; the home track's for None, as for a probe or a void run."""
        health = self.health.tracks.get(health.track.candidate) if health else self.health.home
        if health not in self._by_track:
            self._by_track[health] = other = copy(self)
            other.shown = health
            other.scenario_links = other._scenario_links()
        return self._by_track[health]

    def of_run(self, run: RunSummary) -> "SuiteContext":
        return self.of(self.health.tracks.get(run.candidate))

    def _scenario_links(self) -> dict[str, Link]:
        """Link each scenario to the shown track's page of it, or else to the suite's."""
        own = self._links(self.own_file, self.own_scenarios())
        return self._suite_links | own if own else self._suite_links

    @staticmethod
    def _links(address: Callable[[str], str], names: Iterable[str]) -> dict[str, Link]:
        return {name: Link(name, address(f"scenarios/{slug(name)}.html")) for name in names}

    def own_scenarios(self) -> set[str]:
        """The scenarios with a page under the shown candidate's address."""
        if self.shown is None or not self._has_own_pages:
            return set()
        return set().union(*(self.suite.results[run.run_id] for run in self.shown.track.runs))

    @property
    def front(self) -> Health | None:
        """The track that decides the suite's state."""
        return self.health.deciding[0] if self.health.deciding else None

    def file(self, name: str) -> str:
        return addresses.suite_file(self.suite.name, name)

    def track_file(self, health: Health | None, name: str) -> str:
        """The address of a track's page. A suite with one candidate keeps its pages at the suite's addresses."""
        if health is None or (self.front and len(self.health.tracks) == 1):
            return self.file(name)
        return addresses.track_file(self.suite.name, health.track.candidate, name)

    def own_file(self, name: str) -> str:
        return self.track_file(self.shown, name)

    def detail_file(self, name: str) -> str:
        """The address of a page of scenarios: the shown candidate's own, unless the suite is too large for that."""
        return self.own_file(name) if self._has_own_pages else self.file(name)

    def picker(self, *chosen: RunSummary | Pool) -> str:
        """The address of the page that compares two runs or periods, opened on `chosen`."""
        keys = (
            addresses.in_picker(each.candidate, each.key if isinstance(each, Pool) else each.run)
            for each in chosen
        )
        return self.own_file("two-runs.html") + ("?a={}&b={}".format(*keys) if chosen else "")

    def day_link(self, run: RunSummary) -> Link:
        return Link(day(run), self.run_links[run.run_id].href)

    def method_link(self) -> Link:
        return Link("How this is decided", self.own_file("about.html#method"))

    def incident_link(self, incident: Incident, text: str) -> Link:
        return Link(text, addresses.incident_page(incident.announced_by))

    def names(self, scenarios: Sequence[str], most: int = _MOST_LINKS, rest: str | None = None) -> Text:
        """Scenario names as links; one that survives only in history.jsonl has no page. `rest` lists them all."""
        shown = joined([self.scenario_links.get(name, name) for name in scenarios[:most]])
        return [*shown, *and_more(len(scenarios) - most, rest or self.own_file("scenarios.html"))]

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
            marks.append(Mark(tone, f"{link.text}: {_describe(result)}", link.href if linked else None))
        tones = Counter(mark.tone for mark in marks)
        counts = ", ".join(f"{count} {tone}" for tone, count in sorted(tones.items()))
        return Strip(marks, f"Last {plural(len(marks), 'run')}: {counts}")

    def commit(self, commit: str) -> Link | Code:
        """A commit, linked to the repository if that is configured."""
        if not _SHA.fullmatch(commit):
            return Code(commit)
        return self._in_repository(commit[:8], f"commit/{commit}") or Code(commit[:8])

    def commit_range(self, old: str, new: str) -> Link | Code:
        if not (_SHA.fullmatch(old) and _SHA.fullmatch(new)):
            return Code(f"{old}..{new}")
        link = self._in_repository(f"{old[:8]}…{new[:8]}", f"compare/{old}...{new}")
        return link or Code(f"git log {old[:12]}..{new[:12]}")

    def _in_repository(self, text: str, path: str) -> Link | None:
        repository = self.config.repository
        return Link(text, f"{repository.rstrip('/').removesuffix('.git')}/{path}") if repository else None

    def reproduce(self, run: RunSummary) -> str | None:
        """Fill in the `reproduce` command. Values come from result files, so each is quoted for the shell."""
        values = {"suite": run.suite, "candidate": run.candidate, "model": run.model, "commit": run.commit}
        # Quotes around a placeholder would cancel ours.
        placeholder = rf"([\"']?)\{{({'|'.join(values)})\}}\1"
        command = self.settings.reproduce
        return command and re.sub(placeholder, lambda found: _word(values[found[2]], found[2]), command)


def _word(value: str | None, name: str) -> str:
    # Left as a placeholder where quoting could not make it safe inside a longer quoted string.
    return shlex.quote(value) if value and not re.search(r"[\"'`$\\!\n]", value) else name.upper()


def _describe(result: ScenarioResult | None) -> str:
    if result is None:
        return "not run"
    if not result.trials_scored:
        return {"error": "errored", "measured": "scored"}.get(result.status, "skipped")
    return f"{result.trials_passed} of {result.trials_scored} passed"
