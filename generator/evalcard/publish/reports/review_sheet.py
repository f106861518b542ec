"""A sheet of answers for people to grade. Nothing in it, not even its order, shows the judge's verdict."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TextIO

from evalcard.history.suite import RECENT_RUNS, load_suites
from evalcard.ingest.collect import Inputs, no_results
from evalcard.publish.reports.tabular import write_csv
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed, plural, shorten
from evalcard.warehouse.loading import load
from evalcard.warehouse.reviews import add_reviews
from evalcard.warehouse.staging import Row

_LONGEST_CELL = 32_000
"""Just under the most that a cell of Excel holds."""
# What a spreadsheet would turn into a number, a date or a truth value: 007, 3.10, 1e5, MAR1 or true.
_CONVERTED = re.compile(
    r"(?i)(?:[\W\d]|[ap]m|true|false|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|[et])++"
)


def draw(inputs: Inputs, size: int, seed: int, suite: str | None, candidate: str | None) -> list[Row]:
    """Draw answers with no review at random, from the last runs that the current judge graded."""
    with load(replace(inputs, config=inputs.config.publishing_text())) as warehouse:
        if not (suites := load_suites(warehouse)):
            raise no_results(inputs)
        add_reviews(warehouse, inputs)
        reviewed = [each for each in suites if each.settings.reviews]
        tracks = [
            track
            for each in ([each for each in suites if each.name == suite] if suite else reviewed or suites)
            for track in (each.tracks.values() if candidate else each.running)
            if candidate in (None, track.candidate)
        ]
        if not tracks:
            known = listed([f"{each.name} / {name}" for each in suites for name in each.tracks], 20)
            raise EvalcardError(f"no run to draw from; choose --suite and --candidate among {known}")
        runs = [
            run.run_id
            for track in tracks
            for run in track.comparable[-RECENT_RUNS:]
            if (run.candidate, run.judge) == (track.candidate, track.comparable[-1].judge)
        ]
        answers = warehouse.records("review_sample", runs=runs, size=size, seed=seed)
    if not answers:
        raise EvalcardError("the last runs hold no single trial that is answered and has no review yet")
    if len(answers) < size:
        inputs.warn(f"the last runs hold only {plural(len(answers), 'answer')} without a review")
    if blank := sum(not (each["output"] or each["url"]) for each in answers):
        inputs.warn(
            f"{blank:,} of the trials have no `output` or `url` to grade; name results that hold them"
        )
    return answers


def write_sheet(stream: TextIO, answers: Sequence[Row]) -> None:
    columns = [name for name in answers[0] if any(each[name] is not None for each in answers)]
    rows = ([*(_as_text(each[name]) for name in columns), None] for each in answers)
    write_csv(stream, [*columns, "outcome"], rows)


def _as_text(value: object) -> object:
    if not isinstance(value, str):
        return value
    return "'" * bool(_CONVERTED.fullmatch(value) or value.startswith("'")) + shorten(value, _LONGEST_CELL)
