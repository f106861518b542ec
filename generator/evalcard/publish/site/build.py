"""A build, from top to bottom: read, check, analyse, render, then swap the site in."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from evalcard.health.details import load_details
from evalcard.health.idle_notes import idle_notes, warn_of_idle_notes
from evalcard.health.lines import run_lines
from evalcard.health.project import ProjectHealth, assess
from evalcard.ingest import clean
from evalcard.ingest.collect import Collection, Inputs, collect, no_results, run_key
from evalcard.ingest.spool import Spool, temporary_spool
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.own_pages.pages import own_tabs
from evalcard.publish.site import history_file as history
from evalcard.publish.site.extensions import Extension
from evalcard.publish.site.files import Site
from evalcard.publish.site.history_file import HistoryChange, OldHistory
from evalcard.publish.site.output import Progress, check_folder, write_site
from evalcard.publish.site.theming import Theming
from evalcard.support.errors import InputFile, Problem
from evalcard.support.files import locked
from evalcard.support.formatting import plural
from evalcard.warehouse.database import Warehouse, open_warehouse
from evalcard.warehouse.reviews import add_reviews

LARGE_SITE = 800_000_000


@dataclass(frozen=True, kw_only=True)
class BuildReport:
    index: Path
    suites: int
    project: ProjectHealth = field(repr=False)
    runs: int
    history: HistoryChange
    redacted: int
    problems: list[Problem]
    """Files left out of a build that kept going."""


def build_site(
    inputs: Inputs,
    extensions: Sequence[Extension] = (),
    *,
    keep_going: bool = False,
    prune: bool = False,
    track: Progress = lambda items, _description: items,
) -> BuildReport:
    out = inputs.site
    check_folder(out, inputs.locations)
    theming = Theming(inputs.config)
    with temporary_spool() as spool, ExitStack() as held:
        collection = _collect(inputs, spool, extensions)
        if not keep_going:
            collection.require_readable()
        if not (out / history.FILE_NAME).exists():
            _require_content(collection, inputs, extensions)
        # Taken before the old history is read, so that no build can drop a line that another has just added.
        held.enter_context(locked(out))
        old = history.read_history(
            out / history.FILE_NAME,
            collection,
            inputs.warn,
            may_discard=prune and not collection.problems,
        )
        _account_for_lost_runs(old, collection, spool, inputs, prune)
        # Once a site has had runs, to find none is a fault.
        _require_content(collection, inputs, () if old.lines else extensions)
        with open_warehouse(collection.runs, inputs.config, spool.folder) as warehouse:
            bad_reviews = add_reviews(warehouse, inputs, keep_going=keep_going)
            project = assess(warehouse, unread_files=len(collection.unread))
            lines = history.current_lines(run_lines(warehouse, project))
            site = _load_site(warehouse, project, collection, inputs, theming, extensions)
        if collection.problems:
            # With files missing, any restatement could be an artefact of the gap.
            if held_back := HistoryChange.between(old, lines).restated:
                inputs.warn(
                    f"{plural(held_back, 'history line')} left as before until every file can be read"
                )
            lines |= old.lines
        # A worker's traceback does not reach this process, so each file names its own template.
        blamed = theming.blaming_templates()
        files = (blamed(each) if callable(each) else each for each in site.files(history.to_text(lines)))
        with theming.blaming_templates():
            size = write_site(out, files, track)
    if size > LARGE_SITE:
        inputs.warn(
            f"the site takes {size / 1e6:,.0f} MB, and GitHub Pages serves at most 1 GB. To shrink it, copy "
            "history.jsonl among the inputs and remove the oldest result files; those runs then stay as totals"
        )
    return BuildReport(
        index=out / "index.html",
        suites=len(project.suites),
        project=project,
        runs=len(lines),
        history=HistoryChange.between(old, lines),
        redacted=collection.redacted,
        problems=[*bad_reviews, *collection.problems],
    )


def _load_site(
    warehouse: Warehouse,
    project: ProjectHealth,
    collection: Collection,
    inputs: Inputs,
    theming: Theming,
    extensions: Sequence[Extension],
) -> Site:
    """Ask the warehouse for all that the site shows. It is closed before any page is drawn."""
    warn_of_idle_notes(project, inputs)
    details, idle = load_details(warehouse, project, collection), list(idle_notes(project, inputs.config))
    contexts = [SuiteContext(each, details[each.suite.name], collection, idle) for each in project.suites]
    extras = [tab for extend in extensions for tab in extend(contexts, inputs.config, warehouse)]
    extras += own_tabs(warehouse, project, inputs.warn)
    return Site(project, contexts, extras, collection, inputs.config, theming)


def check_history(inputs: Inputs, extensions: Sequence[Extension] = ()) -> HistoryChange:
    """Work out how a build would change history.jsonl, without writing anything."""
    with temporary_spool() as spool:
        collection = _collect(inputs.without_answers(), spool, extensions)
        collection.require_readable()
        _require_content(collection, inputs, extensions)
        with open_warehouse(collection.runs, inputs.config, spool.folder) as warehouse:
            lines = history.current_lines(run_lines(warehouse, assess(warehouse)))
    for suite in {suite for suite, _, _ in lines}:
        inputs.config.intro(suite)
    old = history.read_history(inputs.site / history.FILE_NAME, collection, inputs.warn)
    return HistoryChange.between(old, lines)


def _collect(inputs: Inputs, spool: Spool, extensions: Sequence[Extension]) -> Collection:
    is_early = not any(place.exists() for place in inputs.locations) and _has_records(inputs, extensions)
    return Collection() if is_early else collect(inputs, spool)


def _require_content(collection: Collection, inputs: Inputs, extensions: Sequence[Extension]) -> None:
    if not collection.runs:
        collection.require_readable()
        if not _has_records(inputs, extensions):
            raise no_results(inputs)


def _has_records(inputs: Inputs, extensions: Sequence[Extension]) -> bool:
    """Whether there are pages to build without any run, such as a watch registry's. Named paths must hold runs."""
    return not inputs.paths and any(tab for extend in extensions for tab in extend([], inputs.config, None))


def _account_for_lost_runs(
    old: OldHistory, collection: Collection, spool: Spool, inputs: Inputs, prune: bool
) -> None:
    """Stop if the history has runs that the inputs lack, or keep them if a bad file or a merge may be why."""
    path = inputs.site / history.FILE_NAME
    present = {run_key(run.header) for run in collection.runs if not run.header.confirms}
    lost = [key for key in old.lines if key not in present]
    if collection.problems:
        if prune:
            inputs.warn("nothing is pruned until every file can be read")
    elif prune or not lost:
        return
    elif old.is_conflicted:
        inputs.warn(f"{history.LostRunsError(path, lost)}. This build keeps them")
    else:
        raise history.LostRunsError(path, lost)
    for key in lost:
        run = history.as_totals(old.lines[key])
        clean.redact(run, inputs.config.redactor(run.suite))
        collection.runs.append(spool.add(run, (InputFile(path.name, str(path)),)))
