"""Every file of a site."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from evalcard.health.idle_notes import idle_notes
from evalcard.health.project import ProjectHealth
from evalcard.health.state import Health
from evalcard.ingest.collect import Collection
from evalcard.model.config import Config
from evalcard.publish.charts import vega
from evalcard.publish.components.affected import Incidents
from evalcard.publish.components.blocks import Link, Page
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.pages import (
    about,
    calibration,
    compare,
    cost,
    history,
    incident,
    overview,
    picker,
    root,
    run,
    scenario,
    scenario_list,
    transcript,
)
from evalcard.publish.site import history_file
from evalcard.publish.site.addresses import markdown_twin
from evalcard.publish.site.badges import Badge, site_badge, suite_badge
from evalcard.publish.site.extensions import Extension, SiteTab, SuiteTab
from evalcard.publish.site.feed import feed
from evalcard.publish.site.frames import Frames, with_switch
from evalcard.publish.site.output import File, Later
from evalcard.publish.site.rendering import Frame, Renderer
from evalcard.publish.site.theming import Theming

Detail = tuple[Callable[[], Page], Frame]
"""Made one at a time, since there can be thousands."""


class Site:
    def __init__(
        self,
        project: ProjectHealth,
        collection: Collection,
        config: Config,
        theming: Theming,
        extensions: Sequence[Extension],
    ) -> None:
        self._project, self._config = project, config
        idle = list(idle_notes(project, config))
        self._contexts = [SuiteContext(each, config, collection, idle) for each in project.suites]
        self._renderer = Renderer(theming)
        extras = [tab for extend in extensions for tab in extend(self._contexts, config)]
        self._suite_tabs = [tab for tab in extras if isinstance(tab, SuiteTab)]
        self._site_tabs = [tab for tab in extras if isinstance(tab, SiteTab)]
        self._frames = Frames(project, collection, config, self._site_tabs)

    def files(self, history_text: str) -> Iterator[File | Later]:
        """Pages come before the pages that link to them, so a half-replaced site has no dead link at its top."""
        yield ".nojekyll", ""
        yield from self._renderer.assets.items()
        tabs = {context: self._tabs(context) for context in self._contexts}
        pages = [page for by_track in tabs.values() for own in by_track.values() for page in own]
        if any(page.charts for page in (*pages, *(tab.page for tab in self._site_tabs))):
            yield lambda: [(vega.LIBRARY, vega.library())]
        frames = {
            context: {
                health: self._frames.of_suite(context, health, pages) for health, pages in by_track.items()
            }
            for context, by_track in tabs.items()
        }
        for context in self._contexts:
            yield from (partial(self._detail, *detail) for detail in _details(context, frames[context]))
            context.fetch_details()
            yield from picker.data_files(context)
            filled = {page.kind for pages in tabs[context].values() for page in pages if page.is_listed}
            for health, pages in tabs[context].items():
                yield partial(self._tab_files, context, health, pages, frames[context][health], filled)
            yield from self._badge(suite_badge(context.health), context.file("badge"))
        yield from self._badge(site_badge(self._project), "badge")
        yield "feed.xml", self._renderer.xml("feed.xml", feed=feed(self._project, self._config))
        yield "llms.txt", self._llms_txt({context: pages[context.front] for context, pages in tabs.items()})
        yield history_file.FILE_NAME, history_text
        if len(self._contexts) == 1:
            [only] = self._contexts
            front, around = tabs[only][only.front][0], frames[only][only.front]
            frame = with_switch(around, only, only.front, "index.html")
        else:
            front = root.page(self._contexts)
            frame = around = self._frames.of_site(self._contexts)
        for tab in self._site_tabs:
            yield from tab.files.items()
            yield partial(self._twins, tab.page, self._frames.of_site_tab(tab, around))
        yield partial(self._twins, front, frame, "index.html", "scorecard.md")

    def _detail(self, make: Callable[[], Page], frame: Frame) -> list[File]:
        page = make()
        return [*map(vega.script, page.charts), (page.path, self._renderer.html(page, frame))]

    def _tabs(self, context: SuiteContext) -> dict[Health | None, list[Page]]:
        """By track, with the one that the suite's own addresses show last."""
        compared, explained = compare.page(context), about.page(context)
        found = {}
        others = (each for each in context.health.tracks.values() if each is not context.front)
        for health in (*others, context.front):
            found[health] = pages = [
                overview.page(context, health) if health else overview.without_track(context),
                scenario_list.page(context, health),
                history.page(context, health),
                compared,
                calibration.page(context, health),
                cost.page(context, health),
                explained,
            ]
            if health is not context.front:
                pages[:] = [page if page is compared else page.undrawn() for page in pages]
            for tab in self._suite_tabs:
                if tab.suite == context.suite.name:
                    pages.insert([page.kind for page in pages].index(tab.after) + 1, tab.page)
        return found

    def _tab_files(
        self,
        context: SuiteContext,
        health: Health | None,
        pages: Sequence[Page],
        frame: Frame,
        filled: set[str],
    ) -> Iterator[File]:
        """A kind of page that is empty for every candidate keeps only the suite's address."""
        for page in reversed(pages):
            name = page.path.rpartition("/")[2]
            has_switch = page.kind in _OF_A_TRACK and page.kind in filled
            own = with_switch(frame, context, health, name) if has_switch else frame
            if page.data:
                yield page.data
            if page.path != context.file(name) and page.kind in filled:
                yield from self._twins(page, own)
            if health is context.front:
                yield from self._twins(page, own, context.file(name))

    def _twins(
        self, page: Page, frame: Frame, path: str | None = None, twin: str | None = None
    ) -> Iterator[File]:
        path = path or page.path
        twin = twin or markdown_twin(path)
        yield from map(vega.script, page.charts)
        yield twin, self._renderer.markdown(page, frame, path=twin)
        yield path, self._renderer.html(page, frame, path=path, twin=twin)

    def _badge(self, badge: Badge, stem: str) -> Iterator[File]:
        yield f"{stem}.json", badge.to_json()
        yield f"{stem}.svg", self._renderer.xml("badge.svg", badge=badge)

    def _llms_txt(self, tabs: dict[SuiteContext, list[Page]]) -> str:
        def links(pages: Iterable[Page]) -> list[Link]:
            return [Link(page.title, markdown_twin(page.path)) for page in pages if page.is_listed]

        return self._renderer.text(
            "llms.txt",
            title=self._config.title,
            state=self._project.state,
            suites=[(context.suite, links(pages)) for context, pages in tabs.items()],
            healths={context.suite.name: context.health for context in tabs},
            registers=links(tab.page for tab in self._site_tabs),
        )


_OF_A_TRACK = ("overview", "scenarios", "history", "calibration", "cost")


def _details(context: SuiteContext, frames: dict[Health | None, Frame]) -> Iterator[Detail]:
    found, front, incidents = context.health, frames[context.front], Incidents(context)
    shared = scenario.Shared(context, incidents)
    if picker.is_needed(context):
        yield partial(picker.page, context), front
    yield from ((partial(transcript.page, context, key), front) for key in context.conversations)
    yield from ((partial(scenario.page, context, name, shared), front) for name in context.suite.by_scenario)
    for each in context.suite.runs:
        frame = frames.get(found.tracks.get(each.candidate), front)
        yield partial(run.page, context, each), frame
    for parts in found.incidents:
        yield partial(incident.page, context, parts, incidents), frames.get(parts[0].health, front)
    yield from ((make, front) for make in scenario_list.name_pages(context))
    # The suite's own address for a month shows the front track, or any other that ran then.
    months = {}
    for health in sorted(frames, key=lambda each: each is context.front):
        for month in history.months(context, health):
            for path in (context.track_file(health, month.file), context.file(month.file)):
                months[path] = partial(history.month_page, context, health, month, path), frames[health]
    yield from months.values()
