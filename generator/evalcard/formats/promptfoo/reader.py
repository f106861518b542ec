"""promptfoo's JSON and JSON Lines output: one run for each provider and prompt."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from evalcard.formats import metadata
from evalcard.formats.names import portable, undated
from evalcard.formats.promptfoo import names as promptfoo_names
from evalcard.formats.promptfoo import params as promptfoo_params
from evalcard.formats.promptfoo import trials as promptfoo_trials
from evalcard.formats.scoring import directions
from evalcard.formats.source import Record, Source
from evalcard.model.redaction import Redactor
from evalcard.model.run import Run
from evalcard.support.errors import FormatError
from evalcard.support.times import parse_time

NAME = "promptfoo"

_MOST_NEIGHBOURS = 5


def recognise(source: Source) -> bool:
    return _is_report(source.document) or source.has_keys("promptIdx", "testIdx", "success", "testCase")


def read(source: Source) -> Iterator[Run]:
    if _is_report(source.document):
        report, rows = source.document, source.document["results"]["results"]
    else:
        # Lines hold no suite, time or id. Under those of their report, the two files are one run.
        report, rows = _report_beside(source), source.records
        if report and not source.is_named:
            return
    summary, config = report.get("results", {}), report.get("config") or {}
    suite = undated(portable(str(config.get("description") or ""))) or NAME
    header = {
        "suite": suite,
        "at": summary.get("timestamp"),
        "id": report.get("evalId") or None,
        "reader": NAME,
    }
    if not rows:
        yield source.run(**header, trials=[])
        return
    # Rows are written as they finish; in this order, trials get the same numbers from either file.
    rows = sorted(rows, key=lambda row: (row.get("testIdx") or 0, row.get("promptIdx") or 0))
    # Personal data goes later, by the suite's setting, which must not move the place where a name is cut.
    redactor = Redactor(source.config.redact, personal=False)
    ignored, scoring = source.rules(suite).ignore_vars, source.scoring(suite)
    at = parse_time(header["at"]) if header["at"] else source.given_time
    if at and (volatile := promptfoo_names.volatile_variables(rows, at, ignored)):
        scoring.notice(
            "A variable that seems to change with every run is part of each scenario's name, so no scenario has "
            f"a history. Set `ignore_vars = {json.dumps([*ignored, *volatile])}` in the configuration."
        )
    scenarios = promptfoo_names.scenarios(rows, summary.get("table") or {}, redactor, ignored)
    prompts = dict(enumerate(summary.get("prompts") or ()))
    templates = {place: prompt["raw"] for place, prompt in prompts.items() if prompt.get("raw")}
    candidates = promptfoo_names.candidates(rows, templates, redactor, source.warn)
    source.reading.directions = directions(promptfoo_trials.rankings(rows), scoring.scorer)
    trials = [
        each | trial for each, trial in zip(scenarios, promptfoo_trials.trials(rows, scoring), strict=True)
    ]
    metadata.add_labels(trials, ((row.get("testCase") or {}).get("metadata") for row in rows), source)
    columns: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, candidate in enumerate(candidates):
        columns[candidate].append(place)
    for (name, model), places in columns.items():
        prompt = prompts.get(rows[places[0]].get("promptIdx") or 0, {})
        yield source.run(
            **header,
            candidate=name,
            model=model or None,
            params=promptfoo_params.params(config, prompt, [rows[place] for place in places]),
            metrics=_derived_metrics(config, prompt),
            trials=[trials[place] for place in places],
        )


def _derived_metrics(config: Record, prompt: Record) -> dict[str, float]:
    """A column's `derivedMetrics`, which promptfoo files among the sums of its other scores."""
    scores = (prompt.get("metrics") or {}).get("namedScores") or {}
    names = (each["name"] for each in config.get("derivedMetrics") or ())
    return {name: scores[name] for name in names if isinstance(scores.get(name), int | float)}


def _is_report(document: Record) -> bool:
    summary = document.get("results")
    return isinstance(summary, dict) and summary.keys() >= {"version", "stats", "results"}


def _report_beside(source: Source) -> Record:
    """The JSON file that holds the same rows, or an empty record."""
    keys = source.records[0].keys() & {"id", "testIdx", "promptIdx", "success", "latencyMs"}

    def marks(rows: list[Record]) -> set[tuple[object, ...]]:
        return {tuple(map(row.get, keys)) for row in rows}

    for path in _neighbours(source):
        # A damaged neighbour is reported when its own turn comes.
        with suppress(FormatError):
            other = source.other(path)
            if other and _is_report(report := other.document):
                rows = report["results"]["results"]
                if marks(source.records) <= marks(rows):
                    return report
    return {}


def _neighbours(source: Source) -> Iterator[Path]:
    """The few JSON files most likely to be this file's report. Trying all of a long history would take minutes."""
    namesake = source.path.with_name(source.name).with_suffix(".json")
    yield namesake
    names = {path.name.removesuffix(".gz") for path in source.path.parent.glob("*.json*")}
    reports = [name for name in names - {namesake.name} if name.endswith(".json")]
    yield from map(namesake.with_name, get_close_matches(namesake.name, reports, _MOST_NEIGHBOURS, cutoff=0))
