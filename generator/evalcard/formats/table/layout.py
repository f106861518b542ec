"""Find a file's rows, and judge whether they can be read without asking."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from evalcard.formats.asking import settings_lines
from evalcard.formats.source import DEFAULT_SUITE, Source
from evalcard.formats.table.advice import outcomes_in, propose
from evalcard.formats.table.cells import Columns, Table, as_outcome
from evalcard.formats.table.columns import checked_fields, choose_columns, holds_only_errors
from evalcard.formats.table.counts import keep_to_runs, with_fractions_split
from evalcard.formats.table.groups import ungrouped
from evalcard.formats.table.names import NAMES, VAGUE_OUTCOMES, better, first_named, fold, words
from evalcard.formats.table.numbers import is_number
from evalcard.formats.table.records import TOP_LEVEL, dig, holders_in, read_records, with_named_cells
from evalcard.formats.table.score_rows import by_trial
from evalcard.formats.table.sheet import read_sheet
from evalcard.model.requirements import Requirement
from evalcard.support.errors import FormatError

PERHAPS_DELIMITED = (".txt", ".tab", ".psv", ".dat", "")

_MOST_HOLDERS = 50
_FAILURES = words("failed failures failing")
_BY_OUTCOME = _FAILURES | words("passed passes passing successes errors errored regressions")
_ONLY_A_PART = _BY_OUTCOME | {"checks", "assertions"}


class Layout(NamedTuple):
    table: Table
    columns: Columns
    records: str | None
    """Where the rows are in a JSON document; empty if the document is itself one trial."""
    is_sure: bool
    """The rows are clearly results, so they can be read with no mapping."""
    is_whole: bool = True
    """No other place in the document seems to hold results."""


def is_delimited(source: Source) -> bool:
    return not isinstance(source.json, list | dict) and source.suffix in (".csv", ".tsv", *PERHAPS_DELIMITED)


def find_layout(source: Source) -> Layout | None:
    """Find the file's rows and choose their columns, or return None if it is no table."""
    if is_delimited(source):
        return _layout(source, read_sheet(source.text, checked_fields(source.settings.fields)), None)
    if not isinstance(source.json, list | dict):
        return None
    content, records, fields = with_named_cells(source.json), source.settings.records, source.settings.fields
    if records is not None:
        return _layout(source, read_records(content, records), records)
    is_document = isinstance(content, dict) and source.suffix not in (".jsonl", ".ndjson")
    if is_document and not fields and (flat := ungrouped(content)):
        grouped = _layout(source, read_records(flat, "results"), None)
        # Accuracies and counts under each model are as often a summary by topic.
        score = grouped.columns.get("score")
        is_plain = _has_clear_verdicts(grouped) or (score and fold(score.name) == "score")
        result = grouped.columns.get("outcome") or score
        if grouped.is_sure and is_plain and result and 2 * len(result.known) > len(result.cells):
            return grouped
    try:
        own = _layout(source, read_records(content, None), None)
    except FormatError:
        if nested := _nested(source, content):
            return nested
        raise
    if own.is_sure and "scenario" in own.columns and (fields or not is_document):
        return own
    nested = _nested(source, content)
    if own.is_sure and own.columns.keys().isdisjoint({"scenario", "passed"}):
        return nested or own
    if own.is_sure and "scenario" not in own.columns:
        # Fewer rows than the totals count are only a part, such as the failures.
        counted = own.columns.get("scored", own.columns["passed"]).texts()
        total = sum(int(text) for text in counted if text.isdecimal())
        if not nested or len(nested.table.places) < total:
            return own
        if not nested.is_sure and (proposal := propose(nested.table, nested.columns, nested.records)):
            settings = " and ".join(f"`{line}`" for line in settings_lines(proposal[0].settings))
            own.table.warnings.append(
                f"only its totals are read; {settings} under [[sources]] would read {proposal[1]}"
            )
        return nested if nested.is_sure else own
    if nested and (is_document or nested.is_sure):
        return nested
    if not is_document or fields or (source.is_named and own.is_sure):
        return own
    # A file for each trial is common, but so is a copy of each beside the whole run.
    return own._replace(is_sure=False, records="") if own.is_sure and _has_clear_verdicts(own) else None


def _nested(source: Source, content: Any) -> Layout | None:
    """Find the rows inside a document. The layout is sure only if exactly one place clearly holds them."""
    found, by_outcome = [], []
    is_object = isinstance(content, dict)
    holders = holders_in(content if is_object else next(iter(content), {}))
    for path in holders[:_MOST_HOLDERS] + [TOP_LEVEL] * is_object:
        with suppress(FormatError):
            layout = _layout(source, read_records(content, path), path)
            if layout.table.places and _holds_results(layout, source.is_named):
                found.append(layout)
            elif fold(path.rpartition(".")[2]) in _BY_OUTCOME and "scenario" in layout.columns:
                by_outcome.append(layout.columns["scenario"])
    found = [each for each in found if not each.table.is_keyed] or found
    found = [each for each in found if each.is_sure] or found
    found = [each for each in found if each.columns.keys() & {"scenario", "passed"}] or found
    if not (best := max(found, key=lambda each: len(each.table.places), default=None)):
        return None
    if "passed" in best.columns:
        is_plain = "at" in best.columns and "scenario" not in best.columns
    else:
        is_plain = _has_clear_verdicts(best) or not ("outcome" in best.columns or best.table.is_keyed)
    is_whole = len(found) == 1 and not words(best.records or "") & _ONLY_A_PART
    # A list of failures may give no result of its own, and still name scenarios that the rows lack.
    if own := best.columns.get("scenario"):
        is_whole &= all(set(each.texts()) <= set(own.texts()) for each in by_outcome if each.name == own.name)
    if (outcome := best.columns.get("outcome")) and set(map(as_outcome, outcome.known)) == {"pass"}:
        is_whole &= not any(dig(content, path) for path in holders if fold(path) in _FAILURES)
    return best._replace(is_sure=best.is_sure and is_plain and is_whole, is_whole=is_whole)


def _has_clear_verdicts(layout: Layout) -> bool:
    """Whether the outcome column is clearly a verdict. A status of "ok" or a value of true could be anything."""
    outcome = layout.columns.get("outcome")
    return outcome is not None and (
        fold(outcome.name) not in (*VAGUE_OUTCOMES, "value") or bool(outcomes_in(layout.table, in_words=True))
    )


def _holds_results(layout: Layout, is_named: bool) -> bool:
    table, columns, _, is_sure, _ = layout
    if not table.is_keyed:
        return is_sure or bool(propose(table, columns, None))
    result = columns.get("outcome") or columns.get("score")
    if not result or len(set(table.cells("key"))) < 2 or 2 * len(result.known) <= len(result.cells):
        return False
    if "outcome" not in columns:
        # Bare numbers by name are as often a summary, such as a mean and its deviation.
        return result.name != "value" and all(map(is_number, result.known))
    return all(map(as_outcome, result.known)) and (is_named or _has_clear_verdicts(layout))


def _layout(source: Source, table: Table, records: str | None) -> Layout:
    """Choose the columns of these rows, and judge whether they are results."""
    settings = source.settings
    ignored = set(map(fold, settings.ignore))
    for names in (table.names, table.outer_names):
        names[:] = [name for name in names if ignored.isdisjoint({fold(name), fold(name.partition(".")[0])})]
    if checked_fields(settings.fields).keys().isdisjoint({"outcome", "score", "failed"}):
        table = with_fractions_split(table)
    labels = {f"labels.{column.name}": column.name for column in table.named(map(fold, settings.labels))}
    fields, bare = labels | checked_fields(settings.fields), replace(table, warnings=list(table.warnings))
    columns = choose_columns(table, _with_scorer(fields, table, source))
    if fields.keys().isdisjoint({"score", "outcome"}) and (wide := by_trial(bare, columns)):
        table, columns = wide, choose_columns(wide, _with_scorer(fields, wide, source))
    if "scenario" in columns:
        is_sure = not columns.keys().isdisjoint({"outcome", "score", "passed"})
        is_outage = holds_only_errors(table) and not words(source.name) & _ONLY_A_PART
        is_sure = is_sure or is_outage or _holds_scores(source, table, columns)
    elif "passed" in columns:
        is_sure = _are_distinct_runs(table, columns)
    else:
        if is_sure := _are_measured_runs(source, table, columns):
            keep_to_runs(table, columns)
    return Layout(table, columns, records, is_sure)


def _are_distinct_runs(table: Table, columns: Columns) -> bool:
    """Whether each row of totals is its own run, and not a breakdown of one run, as by category."""
    keys = [
        columns[field].texts() for field in ("suite", "candidate", "model", "id", "at") if field in columns
    ]
    texts = [
        each.texts() for each in table.named(map(fold, table.names)) if not any(map(is_number, each.known))
    ]
    runs = len(set(zip(*keys, strict=True))) if keys else 1
    return runs == len(table.places) or (
        "at" in columns and runs == len(set(zip(*keys, *texts, strict=True)))
    )


def _are_measured_runs(source: Source, table: Table, columns: Columns) -> bool:
    """Whether each row is a run with metrics of its own. Named rows of one day could instead be one run's trials."""
    is_dated = "at" in columns or source.given_time or source.is_named
    if not (is_dated and table.places) or table.is_keyed or "outcome" in columns:
        return False
    # The same score in several objects belongs to several candidates, suites or splits.
    if len({name.rpartition(".")[2] for name in table.leaves}) < len(table.leaves):
        return False
    # An error's code is no score.
    others = replace(table, names=[name for name in table.names if not fold(name).startswith("error")])
    if not (_holds_scores(source, others, columns) and _are_distinct_runs(table, columns)):
        return False
    if "at" not in columns or "id" in columns or len({text[:10] for text in columns["at"].texts()}) > 1:
        return True
    taken = {column.name for column in columns.values()}
    rest = (table.column(name) for name in table.leaves if name not in taken)
    return not any(len(set(each.texts())) > 1 and not any(map(is_number, each.known)) for each in rest)


def _holds_scores(source: Source, table: Table, columns: Columns) -> bool:
    """Whether the table has a well-known score, or one that the configuration names. Numbers alone are not enough."""
    named = named_metrics(source)
    if any(field.startswith("metrics.") for field in columns) or named.intersection(map(fold, table.names)):
        return True
    has_scores = any(any(map(is_number, table.cells(name))) for name in table.names if better(name))
    # MLflow's judges answer yes or no.
    has_scores |= any(name.endswith("/value") for name in table.names)
    return has_scores and not outcomes_in(table, in_words=True)


def named_metrics(source: Source) -> set[str]:
    """The folded names of the metrics in `[metrics]` and the pass rules."""
    return {*map(fold, source.config.metrics), *named_in_rules(source)}


def named_in_rules(source: Source) -> set[str]:
    """The folded names of the metrics in every suite's `pass_when`."""
    suites = (source.config.defaults, *source.config.suites.values())
    return {fold(Requirement.parse(rule).name) for each in suites for rule in each.pass_when or ()}


def _with_scorer(fields: dict[str, str], table: Table, source: Source) -> dict[str, str]:
    """Map the column that `scorer` names as the result.

    It may be absent, since [defaults] also serves other formats.
    """
    scorer = source.scoring(DEFAULT_SUITE).scorer
    if not scorer or "score" in fields or "outcome" in fields:
        return fields
    name = first_named(table.names, (fold(scorer), fold(f"metrics.{scorer}")))
    return fields | {"outcome" if fold(name) in NAMES["outcome"] else "score": name} if name else fields
