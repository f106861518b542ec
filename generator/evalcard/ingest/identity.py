"""Names that depend on what ran before: of a model's second solver, and of questions that have only a number.

Runs are taken oldest first, so a later run never changes an earlier one's names. Both steps leave a run that
they have named as it is, and so a pull request's runs can be named after the main branch's.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from evalcard.formats.inspect import reader as inspect_ai
from evalcard.ingest.clean import rows_of
from evalcard.ingest.run_parts import JOIN_WINDOW
from evalcard.ingest.spool import Spool, SpooledRun
from evalcard.model.config import Config
from evalcard.model.run import Run


def _oldest_first(earlier: Iterable[SpooledRun], runs: Iterable[SpooledRun]) -> list[SpooledRun]:
    def age(run: SpooledRun) -> tuple[object, ...]:
        return run.header.at, run.header.key, run.header.grain != "totals", run.header.candidate

    return [*sorted(earlier, key=age), *sorted(runs, key=age)]


def name_solvers(runs: Sequence[SpooledRun], earlier: Sequence[SpooledRun], config: Config) -> None:
    """Name the candidates of Inspect runs.

    A model's first solver keeps the model's name, and any other becomes `model (solver)`.
    """
    first: dict[tuple[str, str], tuple[str, datetime]] = {}
    taken: set[tuple[str, str]] = set()
    by_id: dict[tuple[str, str], str] = {}
    for run in (each.header for each in _oldest_first(earlier, runs) if inspect_ai.has_made(each.header)):
        if apart := inspect_ai.with_solver(run):
            track, solver = (run.suite, run.candidate), run.params["solver"]
            known, last_run = first.get(track, (solver, run.at))
            is_edit = _is_pinned(run, config) and run.at - last_run > JOIN_WINDOW
            if (run.suite, run.key) in by_id:
                run.candidate = by_id[run.suite, run.key]
            elif (run.suite, apart) in taken or not (solver == known or is_edit):
                run.candidate = apart
            if run.candidate != apart and (solver == known or is_edit):
                first[track] = solver, run.at
        taken.add((run.suite, run.candidate))
        by_id[run.suite, run.key] = run.candidate


def _is_pinned(run: Run, config: Config) -> bool:
    """Whether it keeps its name through a change of solver, unless the two run side by side.

    The gate would go on judging a configured candidate's last run, and an earlier version's run has its history.
    """
    return not run.reader or any(each.name == run.candidate for each in config.settings(run.suite).candidate)


@dataclass
class _Questions:
    """The names that one suite's questions were first seen under."""

    aliases: dict[str, str]
    names: dict[str, str] = field(default_factory=dict)
    """By `input_digest`."""
    used: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)
    """Openings that several questions have, and that therefore identify none of them alone."""

    def renames(self, run: Run) -> dict[str, str]:
        digests = {row["scenario"]: row.get("input_digest") for row in rows_of(run)}
        self.shared |= {each.partition(".")[0] for each in digests.values() if each and "." in each}
        known = {
            name: self.names[each]
            for name, each in digests.items()
            if each in self.names and each not in self.shared
        }
        given: dict[str, str] = {}
        claimed: set[str] = set()
        # Known questions choose first, and of those the ones that have not moved.
        for name in sorted(digests, key=lambda name: (name not in known, known.get(name) != name)):
            wanted, digest = known.get(name, name), digests[name]
            # A new question in an old one's place is a rewording, unless places are drawn at random.
            is_chance = run.shuffled and digest and name not in known and name in self.used
            if wanted in claimed or is_chance:
                wanted = f"sample #{digest or name}"
                wanted = self.aliases.get(wanted, wanted)
            given[name] = wanted
            claimed.add(wanted)
            if digest:
                self.names[digest] = wanted
        self.used |= claimed
        return {name: new for name, new in given.items() if new != name}


def follow_questions(
    runs: Sequence[SpooledRun], earlier: Sequence[SpooledRun], config: Config, spool: Spool
) -> list[SpooledRun]:
    """Give each trial that has an `input_digest` the scenario that its question was first seen as."""
    suites = {run.header.suite for run in runs if "input_digest" in run.rows.fields}
    questions: dict[str, _Questions] = {}
    renamed: dict[int, SpooledRun] = {}
    for each in _oldest_first(earlier, runs):
        if (suite := each.header.suite) in suites:
            run = each.whole()
            own = questions.setdefault(suite, _Questions(config.settings(run.suite).aliases))
            if renames := own.renames(run):
                for row in run.rows:
                    row["scenario"] = renames.get(row["scenario"], row["scenario"])
                spooled = spool.add(run, each.files)
                renamed[id(each)] = replace(each, rows=spooled.rows, first_scenario=spooled.first_scenario)
    return [renamed.get(id(run), run) for run in runs]
