"""Find the trial that each review is about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, time
from pathlib import Path

from evalcard.formats.reviews import Review, read_reviews
from evalcard.formats.source import Source
from evalcard.formats.table.numbers import as_measure
from evalcard.ingest.collect import Inputs
from evalcard.ingest.input_names import hidden
from evalcard.model.redaction import Redactor
from evalcard.support.errors import BadFilesError, FormatError, InputFile, Problem, quoted
from evalcard.support.formatting import listed
from evalcard.warehouse.database import Warehouse
from evalcard.warehouse.staging import Row

_MOST_FAULTS = 10


def add_reviews(warehouse: Warehouse, inputs: Inputs, *, keep_going: bool = False) -> list[Problem]:
    """Load the files under `reviews`. With `keep_going`, faults are returned and the other rows count."""
    everywhere = (inputs.config.defaults, *inputs.config.suites.values())
    runs = warehouse.records("runs") if any(each.reviews for each in everywhere) else []
    files = defaultdict[Path, set[str]](set)
    for suite in sorted({run["suite"] for run in runs}):
        for pattern, paths in inputs.config.matching(inputs.config.settings(suite).reviews).items():
            if not paths:
                inputs.warn(f"`reviews` of {suite}: {pattern!r} matches no file")
            for path in paths:
                files[path].add(suite)
    found, problems, redactor = list[Row](), list[Problem](), Redactor(inputs.config.redact)
    for path, suites in sorted(files.items()):
        sheet = _Sheet(warehouse, inputs, redactor, [run for run in runs if run["suite"] in suites])
        faults = list(sheet.read(path, found))
        if len(faults) > _MOST_FAULTS:
            faults[_MOST_FAULTS:] = [f"and {len(faults) - _MOST_FAULTS:,} more rows"]
        file = InputFile(path.name, str(path))
        problems += (Problem((file,), redactor.text(fault), is_about_results=False) for fault in faults)
    if problems and not keep_going:
        raise BadFilesError(problems)
    if found:
        warehouse.add_reviews(found)
    return problems


class _Sheet:
    """One file, and the runs that it may be about."""

    def __init__(self, warehouse: Warehouse, inputs: Inputs, redactor: Redactor, runs: Sequence[Row]) -> None:
        self._warehouse, self._inputs, self._redactor = warehouse, inputs, redactor
        self._by_id, self._by_day = defaultdict[str, list[Row]](list), defaultdict[object, list[Row]](list)
        for run in runs:
            self._by_id[run["run"]].append(run)
            self._by_day[run["run_at"].date()].append(run)

    def read(self, path: Path, found: list[Row]) -> Iterator[str]:
        """Add each review to `found`, or yield what is wrong with it."""
        source = Source(path, self._inputs.config)
        try:
            reviews = read_reviews(source, lambda cell: bool(self._with_id(cell)))
        except FormatError as error:
            yield str(error)
            return
        runs_of = {review: self._runs(review) for review in reviews}
        ids = sorted({run["run_id"] for runs in runs_of.values() for run in runs})
        trials = {
            (run_id, name): own for run_id, name, own in self._warehouse.rows("trial_numbers", runs=ids)
        }
        # Named paths may well lack a run that the whole history has.
        if self._inputs.paths and (absent := [each.place for each, runs in runs_of.items() if not runs]):
            source.warn(f"{listed(absent)}: left out, since the paths given do not hold the run")
            runs_of = {review: runs for review, runs in runs_of.items() if runs}
        for review, runs in runs_of.items():
            fitting = [
                {**run, "scenario": name, "trial": trial}
                for run in runs
                for name in self._scenario_names(review.scenario, run["suite"])
                for trial in trials.get((run["run_id"], name), ())
                if not review.trial or as_measure(review.trial) == trial
            ]
            if len(fitting) == 1:
                keys = {key: fitting[0][key] for key in ("run_id", "scenario", "trial")}
                found.append(keys | {"review": review.outcome})
            else:
                yield f"{review.place}: {_fault(review, runs, fitting)}"
        for warning in source.warnings:
            self._inputs.warn(f"{path}: {warning}")

    def _spellings(self, cell: str) -> set[str]:
        """Some spreadsheets keep the apostrophe that made a cell text."""
        return {self._redactor.name(each) for each in (cell, cell.removeprefix("'"))}

    def _with_id(self, cell: str) -> list[Row]:
        return [run for each in self._spellings(cell) for run in self._by_id.get(each, ())]

    def _runs(self, review: Review) -> list[Row]:
        runs = self._with_id(review.run)
        if at := review.at:
            of_day = self._by_day.get(at.date(), [])
            exact = [run for run in of_day if run["run_at"].replace(tzinfo=UTC) == at]
            # A spreadsheet may write a date as its midnight.
            runs = of_day if at.time() == time() and not (exact and ":" in review.run) else exact
        for key, cell in (("suite", review.suite), ("candidate", review.candidate)):
            runs = [run for run in runs if not cell or run[key] in self._spellings(cell)]
        return runs

    def _scenario_names(self, cell: str, suite: str) -> set[str]:
        aliases = self._inputs.config.settings(suite).aliases
        written = {name for each in self._spellings(cell) for name in (each, hidden(each))}
        return written | {aliases[name] for name in written & aliases.keys()}


def _fault(review: Review, runs: Sequence[Row], fitting: Sequence[Row]) -> str:
    scenario, run = quoted(review.scenario), quoted(review.run)
    if fitting:
        keys = ("suite", "candidate", "run", "trial", "scenario")
        key = next(key for key in keys if len({each[key] for each in fitting}) > 1)
        choices = listed(sorted({str(each[key]) for each in fitting}))
        return f"{scenario} in run {run} fits {len(fitting)} trials; under `{key}`, write one of {choices}"
    if not runs:
        whose = "".join(f" of {quoted(name)}" for name in (review.candidate, review.suite) if name)
        return f"there is no run {run}{whose}, so {scenario} matches no trial; correct the row or remove it"
    if all(each["grain"] != "trials" for each in runs):
        return f"run {run} holds only counts, so {scenario} matches no trial; remove the row"
    trial = f"trial {quoted(review.trial)}" if review.trial else "trial"
    return f"run {run} has no {trial} of {scenario}; correct the row or remove it"
