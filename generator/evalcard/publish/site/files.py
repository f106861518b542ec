"""Every file of a site."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from evalcard.health.project import ProjectHealth
from evalcard.health.state import Health
from evalcard.ingest.collect import Collection
from evalcard.model.config import Config
from evalcard.publish.charts import vega
from evalcard.publish.components.blocks import Link, Page
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.definitions import Definitions
from evalcard.publish.components.states import project_pill, suite_pill
from evalcard.publish.pages import (
    about,
    calibration,
    compare,
    cost,
    history,
    incident,
    overview,
    picker,
    questions,
    root,
    run,
    scenario_list,
    transcript,
)
from evalcard.publish.pages.scenario.assembly import page as scenario_page
from evalcard.publish.site import history_file
from evalcard.publish.site.addresses import markdown_twin
from evalcard.publish.site.badges import Badge, site_badge, suite_badge
from evalcard.publish.site.extensions import SiteTab, SuiteTab
from evalcard.publish.site.feed import feed
from evalcard.publish.site.frames import Frames, with_switch
from evalcard.publish.site.output import File, Later
from evalcard.publish.site.rendering import Frame, Renderer
from evalcard.publish.site.theming import Theming
from evalcard.support.slugs import slug

Detail = tuple[Callable[[], Page], Frame]
"""A detail page and its frame. Each is made on demand, since there can be thousands."""


class Site:
    def __init__(
        self,
        project: ProjectHealth,
        contexts: Sequence[SuiteContext],
        extras: Sequence[SuiteTab | SiteTab],
        collection: Collection,
        config: Config,
        theming: Theming,
    ) -> None:
        self._project, self._contexts, self._config = project, contexts, config
        self._renderer = Renderer(theming)
        self._suite_tabs = [tab for tab in extras if isinstance(tab, SuiteTab)]
        self._site_tabs = [tab for tab in extras if isinstance(tab, SiteTab)]
        self._frames = Frames(project, collection, config, self._site_tabs)

    def files(self, history_text: str) -> Iterator[File | Later]:
        """Yield every file before the pages that link to it, so that a half-replaced site has no dead links."""
        yield ".nojekyll", ""
        yield from self._renderer.assets.items()
        tabs = {context: self._tabs(context) for context in self._contexts}
        pages = [page for by_track in tabs.values() for own in by_track.values() for page in own]
        if any(page.charts for page in (*pages, *(tab.page for tab in self._site_tabs))):
            yield lambda: [(vega.LIBRARY, vega.library())]
        for context, by_track in tabs.items():
            frames = {
                health: self._frames.of_suite(context, [health] if health else [], pages)
                for health, pages in by_track.items()
            }
            yield from (partial(self._detail, *detail) for detail in _details(context, frames))
            yield from picker.data_files(context)
            filled = {page.kind for pages in by_track.values() for page in pages if page.is_listed}
            for health, pages in by_track.items():
                yield partial(self._tab_files, context, health, pages, frames[health], filled)
            if len(context.health.deciding) > 1:
                frame = self._frames.of_suite(context, context.health.deciding, by_track[context.front])
                yield partial(self._twins, root.of_candidates(context), frame)
            yield from self._badge(suite_badge(context.health), context.file("badge"))
        yield from self._badge(site_badge(self._project), "badge")
        yield "feed.xml", self._renderer.xml("feed.xml", feed=feed(self._project, self._config))
        yield "llms.txt", self._llms_txt({context: pages[context.front] for context, pages in tabs.items()})
        yield history_file.FILE_NAME, history_text
        if len(self._contexts) == 1:
            [only] = self._contexts
            front = tabs[only][only.front][0]
            around = self._frames.of_suite(only, only.health.deciding, tabs[only][only.front])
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

    def _tabs(self, whole: SuiteContext) -> dict[Health | None, list[Page]]:
        """Build each track's tabs, at addresses of its own, so that a reader stays with one candidate."""
        found: dict[Health | None, list[Page]] = {}
        for health in dict.fromkeys([*whole.health.tracks.values(), whole.health.home]):
            context = whole.of(health)
            pages = [
                overview.page(context, health) if health else overview.without_track(context),
                scenario_list.page(context, health),
                history.page(context, health),
                compare.page(context),
                calibration.page(context, health),
                questions.page(context, health),
                cost.page(context, health),
                about.page(context),
            ]
            for tab in self._suite_tabs:
                if tab.suite == context.suite.name:
                    page = replace(tab.page, path=context.own_file(tab.page.path.rpartition("/")[2]))
                    pages.insert([each.kind for each in pages].index(tab.after) + 1, page)
            is_drawn = health in (whole.front, whole.health.home)
            found[health] = pages if is_drawn else [page.undrawn() for page in pages]
        return found

    def _tab_files(
        self,
        context: SuiteContext,
        health: Health | None,
        pages: Sequence[Page],
        frame: Frame,
        filled: set[str],
    ) -> Iterator[File]:
        """Render a track's tabs. A kind of page that is empty for every candidate keeps only the suite's address."""
        for page in reversed(pages):
            name = page.path.rpartition("/")[2]
            has_switch = page.kind in _OF_A_TRACK and page.kind in filled
            own = with_switch(frame, context, health, name) if has_switch else frame
            if page.data:
                yield page.data
            if page.path != context.file(name) and page.kind in filled:
                yield from self._twins(page, own)
            # With several deciding candidates, the suite's front page lists them all.
            if health is context.health.home and (name != "index.html" or len(context.health.deciding) < 2):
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
            state=project_pill(self._project).word.lower(),
            suites=[(context.suite, links(pages)) for context, pages in tabs.items()],
            healths={context.suite.name: context.health for context in tabs},
            suite_pill=suite_pill,
            registers=links(tab.page for tab in self._site_tabs),
        )


_OF_A_TRACK = ("overview", "scenarios", "history", "calibration", "questions", "cost")


def _details(whole: SuiteContext, frames: dict[Health | None, Frame]) -> Iterator[Detail]:
    definitions = Definitions(whole)

    def detail(context: SuiteContext, make: Callable[..., Page], *arguments: object) -> Detail:
        return partial(make, context, *arguments), frames[context.shown]

    for key in whole.details.conversations:
        yield detail(whole.of_run(whole.suite.by_id[key[0]]), transcript.page, key)
    yield from (detail(whole.of_run(each), run.page, each) for each in whole.suite.runs)
    for part in (part for parts in whole.health.incidents for part in parts):
        yield detail(whole.of(part.health), incident.page, part)
    # The suite's own address for a month shows the home track, or any other that ran then.
    by_path = {}
    for health in sorted(frames, key=lambda each: each is whole.shown):
        context = whole.of(health)
        places = [(context.own_file, own)] if (own := sorted(context.own_scenarios())) else []
        for address, names in places + [(context.file, list(whole.suite.by_scenario))] * (context is whole):
            for name in names:
                yield detail(
                    context, scenario_page, name, address(f"scenarios/{slug(name)}.html"), definitions
                )
            yield from ((make, frames[health]) for make in scenario_list.name_pages(context, address))
        for address in (context.own_file, context.file):
            for month in history.months(context, health):
                by_path[address(month.file)] = detail(
                    context, history.month_page, health, month, address(month.file)
                )
            if picker.is_needed(context):
                by_path[address("two-runs.html")] = detail(context, picker.page, address("two-runs.html"))
    yield from by_path.values()
