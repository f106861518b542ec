"""Notes and settings that do nothing, which is usually a typing mistake."""

from collections.abc import Iterator, Sequence

from evalcard.health.project import ProjectHealth
from evalcard.history.suite import Suite
from evalcard.ingest.collect import Inputs
from evalcard.model.config import Config
from evalcard.model.notes import Note, refers_to, runs_from
from evalcard.support.matching import wildcard_matcher


def idle_notes(project: ProjectHealth, config: Config) -> Iterator[str]:
    """Yield a sentence for each note or setting that has no effect."""
    suites = [each.suite for each in project.suites]
    for number, note in enumerate(config.notes, start=1):
        yield from (f"[[notes]] entry {number} {fault}." for fault in _faults(note, suites))
    for suite in suites:
        if suite.settings.reference and suite.headline and not suite.reference(suite.headline):
            yield f"The reference “{suite.settings.reference}” of {suite.name} matches no scored run."


def _faults(note: Note, suites: Sequence[Suite]) -> Iterator[str]:
    covered = [
        (suite, run) for suite in suites for run in suite.runs if note.covers(run.suite, run.candidate)
    ]
    runs = [(run.run, run.run_at) for _, run in covered]
    if not runs and (note.suite or note.candidate):
        yield f"is limited to “{' / '.join(filter(None, (note.suite, note.candidate)))}”, which has no run"
    elif note.void and not any(refers_to(note.void, *run) for run in runs):
        yield f"voids “{note.void}”, which matches no run's id, time or date"
    elif note.accept and not runs_from(note.accept, runs):
        yield f"accepts “{note.accept}”, which matches no run's id, and no run is that recent"
    elif note.acknowledge:
        names = {name for suite, run in covered for name in suite.results[run.run_id]}
        for pattern in note.acknowledge:
            if pattern != "*" and not any(map(wildcard_matcher(pattern), names)):
                yield f"acknowledges “{pattern}”, which matches no scenario"


def warn_of_idle_notes(project: ProjectHealth, inputs: Inputs) -> None:
    """Warn of notes with no effect, unless paths were named: those may hold only some of the runs."""
    if not inputs.paths:
        for sentence in idle_notes(project, inputs.config):
            inputs.warn(sentence)
