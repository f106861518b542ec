"""Inspect AI logs, as .eval archives or .json."""

import re
from collections.abc import Iterator

from evalcard.formats import metadata
from evalcard.formats.inspect import questions, scores, shards
from evalcard.formats.inspect import samples as inspect_samples
from evalcard.formats.inspect.archive import MAGIC, Archive, open_archive
from evalcard.formats.inspect.params import params
from evalcard.formats.inspect.usage import NO_MODEL, UsageSplitter
from evalcard.formats.measures import milliseconds
from evalcard.formats.names import without_folders
from evalcard.formats.source import DEFAULT_CANDIDATE, Record, Source
from evalcard.model.run import Run
from evalcard.support.errors import FormatError
from evalcard.support.times import parse_time

NAME = "inspect"

_RUN_ID = re.compile(r"\d{8}T\d{6}-\w+")


def recognise(source: Source) -> bool:
    return _is_archive(source) or _is_log(source.document) or _is_index(source)


def read(source: Source) -> Iterator[Run]:
    if shards.is_merged(source):
        with open_archive(source) as archive:
            source.absorbed_id = _run_id(archive.header()["eval"])
    elif _is_archive(source):
        with open_archive(source) as archive:
            yield _run(source, archive.header(), inspect_samples.from_archive(archive), archive)
    elif _is_log(source.document):
        yield _run(source, source.document, inspect_samples.from_json(source.document))


def has_made(run: Run) -> bool:
    """Whether this reader made the run. History lines and older run files show it only by their id."""
    return not run.confirms and (run.reader == NAME or bool(not run.reader and _RUN_ID.fullmatch(run.key)))


def with_solver(run: Run) -> str | None:
    """The candidate's name with its solver, for a model that has several. None if the user named the candidate."""
    if "solver" in run.params and run.candidate in (run.model, DEFAULT_CANDIDATE):
        return f"{run.candidate} ({run.params['solver']})"
    return None


def _is_archive(source: Source) -> bool:
    return source.suffix == ".eval" or source.data.startswith(MAGIC)


def _is_log(value: object) -> bool:
    if not isinstance(value, dict) or not isinstance(spec := value.get("eval"), dict):
        return False
    return "status" in value and spec.keys() >= {"task", "model", "created"}


def _is_index(source: Source) -> bool:
    """Whether it is Inspect's logs.json, listing.json or eval-set.json."""
    if source.json == {}:
        return source.name in ("logs.json", "listing.json")
    name, entry = next(iter(source.document.items()), ("", None))
    is_listing = name.endswith((".eval", ".json")) and isinstance(entry, dict) and "task_id" in entry
    return is_listing or _is_log(entry) or source.document.keys() >= {"eval_set_id", "tasks"}


def _run(source: Source, header: Record, samples: list[Record], archive: Archive | None = None) -> Run:
    if header.get("version") == 1:
        raise FormatError("an Inspect log of format version 1; update it with `inspect log convert`")
    spec = header["eval"]
    scoring = source.scoring(spec["task"])
    totals = None if samples else scores.totals(header, scoring)
    deciding = scoring.deciding(scores.names(header, samples))
    trials = _trials(source, header, samples, deciding)
    metadata.add_labels(trials, (sample.get("metadata") for sample in samples), source)
    dataset = spec.get("dataset") or {}
    ids = [*(dataset.get("sample_ids") or ()), *(sample["id"] for sample in samples)]
    if is_numbered := questions.are_positions(ids, dataset.get("samples") or len(samples)):
        digests = questions.digests(samples, archive)
        for trial in trials:
            trial["input_digest"] = digests.get(trial["scenario"])
    if source.keeps_text(spec["task"]):
        inspect_samples.add_texts(zip(samples, trials, strict=True), archive, scoring, source.warn)
    if samples and (reducer := scores.unusual_reducer(header)):
        scoring.notice(
            f"Inspect merged these epochs with its `{reducer}` reducer, but evalcard counts each as a trial, "
            "so the figures differ. `trial_bar` sets the share of epochs that a scenario must pass."
        )
    has_tokens = any("input_tokens" in trial for trial in trials)
    provider, slash, name = spec["model"].partition("/")
    model = None if spec["model"] == NO_MODEL else provider + slash + without_folders(name)
    return source.run(
        suite=spec["task"],
        candidate=model,
        model=model,
        at=parse_time(spec["created"]),
        id=_run_id(spec),
        commit=(spec.get("revision") or {}).get("commit"),
        reader=NAME,
        shuffled=is_numbered and questions.is_numbered_after_shuffling(dataset),
        params=params(header, deciding),
        complete=_is_complete(source, header, samples),
        usage=None if has_tokens else UsageSplitter(spec).usage(header.get("stats") or {}) or None,
        **({"totals": totals} if totals else {"trials": trials}),
    )


def _run_id(spec: Record) -> str | None:
    """Make the run's id from its time and task_id.

    A retry keeps its task_id, and converting an old log changes its eval_id.
    """
    if task_id := spec.get("task_id"):
        return f"{parse_time(spec['created']):%Y%m%dT%H%M%S}-{task_id}"
    return spec.get("eval_id")


def _trials(source: Source, header: Record, samples: list[Record], deciding: str | None) -> list[Record]:
    spec = header["eval"]
    splitter = UsageSplitter(spec)
    usages = [splitter.usage(sample) for sample in samples]
    # A reply from Inspect's cache records no usage, and its time says nothing about the model.
    may_be_cached = any(usages) or _asks_for_cache(header)
    trials = []
    for sample, usage in zip(samples, usages, strict=True):
        trial = {"scenario": sample["id"], "trial": sample["epoch"], "version": spec.get("task_version")}
        seconds = sample.get("working_time") or sample.get("total_time")
        if usage or not may_be_cached:
            trial["latency_ms"] = milliseconds(seconds)
        if (judge_cost := splitter.judge_cost(sample)) is not None:
            trial["judge_cost_usd"] = judge_cost
        trials.append(trial | usage | scores.verdict(sample, deciding))
    if deciding and all(trial["outcome"] == "skip" for trial in trials):
        source.warn(f"{deciding} holds no grades or numbers, so nothing is scored; set `scorer` to another")
    elif not deciding and any(trial["outcome"] == "skip" for trial in trials):
        source.warn("it holds no scores, so nothing is scored; run `inspect score` on it")
    return trials


def _asks_for_cache(header: Record) -> bool:
    plan = header.get("plan") or {}
    steps = (step.get("params") for step in plan.get("steps") or ())
    configs = (header["eval"].get("model_generate_config"), plan.get("config"), *steps)
    return any(config.get("cache") for config in configs if config)


def _is_complete(source: Source, header: Record, samples: list[Record]) -> bool:
    finished = (header.get("results") or {}).get("completed_samples") or 0
    if 0 < len(samples) < finished:
        source.warn(f"it holds only {len(samples):,} of its {finished:,} samples, so the run is partial")
        return False
    if header.get("invalidated"):
        source.warn("some samples were invalidated, so the run is partial; run them again")
        return False
    return bool(header["status"] == "success")
