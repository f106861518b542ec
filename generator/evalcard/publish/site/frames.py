"""What surrounds a page: the tabs, the switch between candidates, and the banners."""

from collections.abc import Sequence
from dataclasses import replace

from evalcard.health.project import ProjectHealth
from evalcard.health.state import Health
from evalcard.ingest.collect import Collection
from evalcard.model.config import Config
from evalcard.publish.components.blocks import Link, Notice, Page
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.states import track_pill
from evalcard.publish.site.extensions import SiteTab
from evalcard.publish.site.rendering import Choice, Deadline, Frame
from evalcard.support.formatting import listed, plural
from evalcard.support.times import format_time

_EXAMPLE = "these results are made up, to show what a scorecard looks like."


class Frames:
    def __init__(
        self, project: ProjectHealth, collection: Collection, config: Config, site_tabs: Sequence[SiteTab]
    ) -> None:
        self._config = config
        self._is_single = len(project.suites) == 1
        self._site_links = [Link(each.page.title, each.page.path) for each in site_tabs]
        self._warnings = []
        if unread := collection.unread:
            lacking = (
                f"{plural(len(unread), 'result file')} could not be read, so this site may be incomplete"
            )
            self._warnings.append(Notice([f"{lacking}: {listed(unread, 20)}."], "flaky"))

    def of_site(self, contexts: Sequence[SuiteContext]) -> Frame:
        tabs = [Link("Suites", "index.html"), *self._site_links] if self._site_links else []
        judged = [(each, health) for each in contexts for health in each.health.deciding]
        return replace(self._frame(contexts, judged), tabs=tabs)

    def of_suite(self, context: SuiteContext, judged: Sequence[Health], tabs: Sequence[Page]) -> Frame:
        links = [Link(page.title, page.path) for page in tabs if page.is_listed]
        frame = replace(self._frame([context], [(context, each) for each in judged]), tabs=links)
        if len(judged) == 1 and len(context.health.tracks) > 1:
            frame = replace(frame, candidate=judged[0].track.candidate)
        if not self._is_single:
            return replace(frame, suite=Link(context.suite.title, context.file("index.html")))
        title = self._config.title if "title" in self._config.model_fields_set else context.suite.title
        return replace(frame, tabs=[*links, *self._site_links], site_title=title)

    def of_site_tab(self, tab: SiteTab, around: Frame) -> Frame:
        banners = [Notice([f"Example data: {_EXAMPLE}"])] * tab.is_example
        deadlines = around.deadlines if tab.deadlines is None else tab.deadlines
        return replace(around, banners=[*banners, *self._warnings], deadlines=deadlines)

    def _frame(
        self, contexts: Sequence[SuiteContext], judged: Sequence[tuple[SuiteContext, Health]]
    ) -> Frame:
        banners = []
        if examples := [each.suite.title for each in contexts if each.settings.example]:
            real = [each.suite.title for each in contexts if not each.settings.example]
            if len(examples) <= len(real):
                banner = f"Example data in {listed(examples)}: {_EXAMPLE}"
            else:
                banner = f"Example data: {_EXAMPLE}" + f" Only those of {listed(real)} are real." * bool(real)
            banners.append(Notice([banner]))
        # Nobody runs an example every night, so only a stated limit can make it stale.
        deadlines = [
            Deadline(
                f"{health.track.candidate} in " * (len(each.health.tracks) > 1) + each.suite.title,
                format_time(health.track.latest.run_at),
                round(health.doubtful_after.total_seconds() / 3600, 4),
                each.suite.title if len(contexts) > 1 else health.track.candidate,
            )
            for each, health in judged
            if health.state != "retired"
            if each.settings.max_age_hours or not each.settings.example
        ]
        return Frame(site_title=self._config.title, banners=[*banners, *self._warnings], deadlines=deadlines)


def with_switch(frame: Frame, context: SuiteContext, shown: Health | None, name: str) -> Frame:
    """Add the switch between candidates: each one's state, linked to its own page of this name."""
    tracks = sorted(context.health.tracks.values(), key=lambda each: each.state == "retired")
    choices = [
        Choice(Link(each.track.candidate, context.track_file(each, name)), track_pill(each), each is shown)
        for each in tracks
    ]
    frame = replace(frame, candidate=shown.track.candidate) if shown and len(choices) > 1 else frame
    return replace(frame, candidates=choices) if len(choices) > 1 or (choices and shown is None) else frame
