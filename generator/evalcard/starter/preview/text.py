"""Describe each group of files for a terminal."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from evalcard.formats import run_file
from evalcard.formats.asking import source_lines
from evalcard.formats.drafts import BLANK, draft
from evalcard.formats.source import Source
from evalcard.formats.structure import Level, examples
from evalcard.ingest.collect import Inputs
from evalcard.ingest.warning_groups import grouped
from evalcard.model.config import Config
from evalcard.starter.preview.groups import UNDATED, Group, RunSeen, shape_of
from evalcard.starter.preview.stated_totals import Total, compared
from evalcard.support.errors import FormatError, problem_messages
from evalcard.support.formatting import day, listed, one_line, plural, shorten
from evalcard.support.paths import series_of

_MOST_COLUMNS, _MOST_NAMES, _MOST_DRAFTS, _LONGEST_NAME = 20, 8, 10, 40


def describe(groups: list[Group], inputs: Inputs) -> Iterator[str]:
    unread = [group for group in groups if not group.is_read]
    for group in groups[: len(groups) - len(unread[_MOST_DRAFTS:])]:
        yield from _group(group, inputs.config)
        yield ""
    if rest := [each.file.path for group in unread[_MOST_DRAFTS:] for each in group.files]:
        yield f"Also not read: {listed(rest)}. Preview one of them to see why."
    yield from inputs.passed_over()
    runs = len({id(run) for group in groups for run in group.runs})
    refused = {file for group in groups for problem in group.problems for file in problem.files}
    total = f"{plural(runs, 'run')} in {plural(sum(len(group.files) for group in groups), 'file')}."
    yield f"{total} A build would refuse {plural(len(refused), 'file')}." if refused else total


def _figures(run: RunSeen) -> str:
    counts = run.scenarios
    parts = [f"{counts['passed']:,} of {plural(counts['scored'], 'scenario')} passed"] * bool(
        counts["scored"]
    )
    others = {"measured": "measured, with no pass rule", "errored": "errored", "skipped": "skipped"}
    parts += [f"{counts[key]:,} {words}" for key, words in others.items() if counts[key]]
    parts += [
        f"{name} {value:.4g}" for name, value in islice(run.header.metrics.items(), 3) if value is not None
    ]
    return ", ".join(parts) or "no results"


def _group(group: Group, config: Config) -> Iterator[str]:
    glob, count = _glob(group, config), plural(len(group.files), "file")
    if any(each.parts for each in group.files):
        state = f"read as {group.format}"
    else:
        state = "no run of its own (a harness's side file)" if group.is_read else "not read"
    yield f"{glob if len(group.files) > 1 else group.files[0].file.path}: {count}, {state}"
    facts = list(_facts(group, config)) if group.runs else []
    warnings = (
        (each.file.path, text)
        for each in group.files
        for text in each.warnings
        if not text.startswith("not read:")
    )
    facts += [("Warning", warning.partition("\n")[0]) for warning in islice(grouped(warnings), _MOST_NAMES)]
    yield from (f"  {title:<11} {one_line(text)}" for title, text in facts if text)
    for message in problem_messages(group.problems)[:_MOST_NAMES]:
        yield f"  {'Refused':<11} {message}"
    if any(part.header.at == UNDATED for each in group.files for part in each.parts):
        yield "  A build needs a time: put a date in each path, or store each run with `evalcard add`."
    if group.unread and group.runs:
        yield from _unread(group, glob)
    if not (group.is_read or any("\n\n" in problem.message for problem in group.problems)):
        yield from _draft(group, glob, Source(group.files[-1].found.path, config))


def _glob(group: Group, config: Config) -> str:
    """A glob for the group's files, which later files of their series will match too."""
    paths = [
        PurePosixPath(Path(os.path.relpath(each.found.path, config.resolve("."))).as_posix())
        for each in group.files
    ]
    if len({len(path.parts) for path in paths}) > 1:
        return str(PurePosixPath(os.path.commonpath(paths), "**", f"*{paths[0].suffix}"))
    steps = [{series_of(step) for step in each} for each in zip(*(path.parts for path in paths), strict=True)]
    anything = ["*"] * (len(steps) - 1) + [f"*{paths[0].suffix}"]
    return "/".join(min(own) if len(own) == 1 else other for own, other in zip(steps, anything, strict=True))


def _facts(group: Group, config: Config) -> Iterator[tuple[str, str]]:
    first, newest, columns = group.runs[0], group.runs[-1], group.files[0].reading.columns
    days = " to ".join(dict.fromkeys(day(run.header.at) for run in (first, newest)))
    dating = (
        "the path" if newest.time_is_inferred else repr(columns["at"]) if "at" in columns else "the content"
    )
    yield (
        "Runs",
        f"{len(group.runs):,}, "
        + ("with no time" if first.header.at == UNDATED else f"{days}, dated by {dating}"),
    )
    for key in ("suite", "candidate"):
        yield f"{key.title()}s", listed(sorted({getattr(run.header, key) for run in group.runs}), _MOST_NAMES)
    if names := list(group.names["scenarios"]):
        yield "Scenarios", f"{len(names):,}: {listed([shorten(name, _LONGEST_NAME) for name in names], 3)}"
    yield "Decided by", _decider(group, config)
    yield "Columns", ", ".join(f"{name} as {field}" for field, name in columns.items())
    for kind in ("metrics", "labels", "params"):
        yield kind.title(), listed(list(group.names[kind]), _MOST_NAMES)
    has_one_suite = all(run.header.suite == newest.header.suite for run in group.runs)
    name = newest.header.candidate if has_one_suite else f"{newest.header.suite} / {newest.header.candidate}"
    yield "Newest run", f"{name}: {_figures(newest)}"
    yield "Totals", _totals(group, config)


def _decider(group: Group, config: Config) -> str:
    newest, columns = group.runs[-1], group.files[0].reading.columns
    if rule := config.settings(newest.header.suite).pass_when:
        return f"`pass_when`: {listed(rule)}"
    if not newest.scenarios["scored"]:
        return ""
    if deciding := [repr(columns[field]) for field in ("passed", "outcome", "score") if field in columns]:
        return f"column {deciding[0]}" + "".join(f", else {name}" for name in deciding[1:])
    if scorer := newest.header.params.get("scorer"):
        return f"scorer {scorer!r}"
    return (
        "the query" if Source(group.files[0].found.path, config).settings.sql else "the file's own verdicts"
    )


def _totals(group: Group, config: Config) -> str:
    own: dict[object, list[RunSeen]] = defaultdict(list)
    for run in group.runs:
        own[run.files].append(run)
    checked: dict[str, list[Total]] = {}
    for each in group.files:
        runs = own[(each.file,)]
        if runs and all(run.header.grain != "totals" for run in runs) and group.format != run_file.NAME:
            with suppress(FormatError):
                checked[each.file.path] = list(compared(Source(each.found.path, config), each.reading, runs))
    stating = [totals for totals in checked.values() if totals]
    wrong = {
        path: total for path, totals in checked.items() for total in reversed(totals) if not total.agrees
    }
    if wrong:
        path, total = next(reversed(wrong.items()))
        where = f"DISAGREE in {len(wrong):,} of {plural(len(stating), 'file')}"
        return (
            f"{where}: in {path}, {total.name} is {total.stated:g}, but what was read gives {total.found:.4g}"
        )
    if stating:
        return f"agree with {listed([total.name for total in stating[-1]])} in {plural(len(stating), 'file')}"
    return "none found to check against" * bool(checked)


def _unread(group: Group, glob: str) -> Iterator[str]:
    names = group.unread[:_MOST_COLUMNS]
    yield f"  {'Not read':<11} {listed(list(map(repr, group.unread)), _MOST_COLUMNS)}"
    yield "\nEach stays off the site unless you ask for it:\n"
    yield from source_lines(glob, {"ignore": names})
    yield '# To publish a category, move it to labels = ["NAME"].'
    if group.files[0].reading.columns:
        yield '# To publish a number or a setting, map it: fields = { "metrics.NAME" = "NAME", "params.NAME" = "NAME" }'


def _draft(group: Group, glob: str, source: Source) -> Iterator[str]:
    if (shape := shape_of(source)) is None:
        return
    yield f"  Structure of {group.files[-1].file.path}"
    yield from _level(shape, "    ")
    if proposal := group.files[-1].reading.proposal:
        yield f"\nThis in evalcard.toml would read it:\n\n{proposal.block(glob).rstrip()}"
    elif not source.settings.sql and (sql := draft(source)):
        task = f"Replace each {BLANK}, put" if BLANK in sql else "Check it, put"
        yield f"\nA draft of a source. {task} it in evalcard.toml, and preview again:\n"
        yield from source_lines(glob, {"sql": sql})


def _level(level: Level, indent: str) -> Iterator[str]:
    if level.path or level.keys or level.count > 1:
        keys = f", named {examples(level.keys)}" if level.keys else ""
        yield f"{indent}{one_line('.'.join(level.path))}{': ' * bool(level.path)}{plural(level.count, 'row')}{keys}"
        indent += "  "
    for steps, cells in islice(level.columns.items(), _MOST_COLUMNS):
        yield f"{indent}{one_line('.'.join(steps))}: {examples(cells)}"
    if len(level.columns) > _MOST_COLUMNS:
        yield f"{indent}and {len(level.columns) - _MOST_COLUMNS:,} more"
    for inner in level.inner[:_MOST_NAMES]:
        yield from _level(inner, indent)
