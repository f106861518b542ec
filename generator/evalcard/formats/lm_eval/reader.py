"""lm-evaluation-harness: a results file, and the samples files written beside it."""

import json
import re
from collections.abc import Iterable

from evalcard.formats import metadata
from evalcard.formats.lm_eval import samples as lm_eval_samples
from evalcard.formats.lm_eval.task import NoPassRateError, Task, UnknownSizeError
from evalcard.formats.names import without_folders
from evalcard.formats.source import Record, Source
from evalcard.model.run import Run
from evalcard.support.errors import FormatError

NAME = "lm-eval"

_TIME = r"(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)"
_RESULTS_NAME = re.compile(rf".*_{_TIME}\.json")
_SAMPLES_NAME = re.compile(rf"samples_(?P<task>.+)_{_TIME}\.jsonl")
_MODEL_ARGUMENTS = ("peft", "delta", "pretrained", "model", "model_name", "path", "engine")
_RANDOM_NAME = re.compile(r"[a-z0-9]{8}")


def recognise(source: Source) -> bool:
    return _is_results(source) or source.has_keys("doc_id", "resps", "filtered_resps")


def read(source: Source) -> list[Run]:
    if _is_results(source):
        return _runs(source, source, _task_names(source.document))
    if not (name := _SAMPLES_NAME.fullmatch(source.name)):
        return _skip_tasks(
            source, ["its name does not say which task it is of; rename it to samples_TASK_TIME.jsonl"]
        )
    beside = sorted(source.path.parent.glob(f"*_{name['time']}.json*"))
    for results in filter(None, map(source.other, beside)):
        if results.suffix == ".json" and _is_results(results) and name["task"] in results.document["results"]:
            return _runs(source, results, [name["task"]]) if source.is_named else []
    source.warn(
        "its results file is missing, so the model and the number of items are unknown; keep both files together"
    )
    task = Task.from_lines(name["task"], source.records)
    try:
        trials, scorer = lm_eval_samples.trials(task, source.records, source)
    except NoPassRateError as error:
        return _skip_tasks(source, [str(error)])
    return [source.run(suite=task.name, params={"scorer": scorer}, trials=trials)]


def _is_results(source: Source) -> bool:
    document = source.document
    return all(isinstance(document.get(key), dict) for key in ("results", "versions")) and (
        "config" in document or "configs" in document
    )


def _task_names(document: Record) -> list[str]:
    """The names of the tasks, without groups, which repeat their members' items."""
    groups, members = document.get("groups") or {}, document.get("group_subtasks") or {}
    return [name for name in document["results"] if name not in groups and not members.get(name)]


def _runs(source: Source, results: Source, names: Iterable[str]) -> list[Run]:
    model, at = _model(results.document), results.document.get("date")
    runs, reasons = [], []
    for name in names:
        task = Task.from_results(name, results.document)
        try:
            fields = _figures(source, task, _lines(results, name))
        except NoPassRateError as error:
            fields = {"metrics": task.figures(with_means=True)}
            if isinstance(error, UnknownSizeError) or not fields["metrics"]:
                reasons.append(str(error))
                continue
        else:
            # A name that the items have too is their mean, whatever the task calls it.
            of_items = {fields.get("scorer")}.union(
                *(each["metrics"] or () for each in fields.get("trials", ()))
            )
            figures = task.figures(with_means=False)
            fields["metrics"] = {key: value for key, value in figures.items() if key not in of_items}
        params = _params(results.document, name, fields.pop("scorer", None))
        runs.append(source.run(suite=name, candidate=model, model=model, at=at, params=params, **fields))
    return _skip_tasks(source, reasons, runs)


def _skip_tasks(source: Source, reasons: list[str], runs: Iterable[Run] = ()) -> list[Run]:
    """Warn of the tasks that cannot be used, and return the other runs. A named file that gives none is an error."""
    runs = list(runs)
    if reasons and source.is_named and not runs:
        raise FormatError(reasons[0])
    for reason in reasons:
        source.warn(f"skipped: {reason}")
    return runs


def _figures(source: Source, task: Task, lines: list[Record]) -> Record:
    """A task's trials, or its totals if the samples are missing or cut short."""
    scoring = source.scoring(task.name)
    if not lines:
        return {"totals": task.totals(scoring, source.settings.total)}
    trials, scorer = lm_eval_samples.trials(task, lines, source)
    if task.size is None or len(trials) >= task.size:
        return {"trials": trials, "scorer": scorer}
    shortfall = f"the samples file of {task.name} holds only {len(trials):,} of {task.size:,} items"
    try:
        totals = task.totals(scoring, None)
    except NoPassRateError:
        source.warn(f"{shortfall}, so the run is partial")
        return {"trials": trials, "scorer": scorer, "complete": False}
    source.warn(f"{shortfall}, so its totals are used")
    return {"totals": totals}


def _lines(results: Source, task: str) -> list[Record]:
    # What simple_evaluate() returns holds the samples itself.
    if lines := (results.document.get("samples") or {}).get(task):
        return list(lines)
    name = _RESULTS_NAME.fullmatch(results.name)
    if not name or not (
        samples := results.other(results.path.parent / f"samples_{task}_{name['time']}.jsonl")
    ):
        return []
    try:
        return samples.records
    except FormatError as error:
        raise FormatError(f"{samples.name}: {error}") from None


def _params(document: Record, task: str, scorer: str | None) -> dict[str, str]:
    config, own = document.get("config") or {}, (document.get("configs") or {}).get(task) or {}
    prompt = {key: own[key] for key in ("description", "doc_to_text", "doc_to_choice") if own.get(key)}
    return metadata.params(
        {key: value for key, value in _model_arguments(config).items() if key not in _MODEL_ARGUMENTS},
        own.get("generation_kwargs"),
        {key: document.get(key) for key in ("system_instruction", "chat_template")},
        # The harness writes a function with its address, which differs from run to run.
        prompt=prompt and re.sub(r" at 0x\w+", "", json.dumps(prompt)),
        fewshot=(document.get("n-shot") or {}).get(task, config.get("num_fewshot")),
        dataset=own.get("dataset_path"),
        task_version=document["versions"].get(task),
        model_sha=config.get("model_sha"),
        scorer=scorer,
    )


def _model_arguments(config: Record) -> Record:
    arguments = config.get("model_args") or {}
    if isinstance(arguments, str):
        return {key.strip(): value for key, value in re.findall(r"([^,=]+)=([^,]*)", arguments)}
    return dict(arguments)


def _model(document: Record) -> str | None:
    config = document.get("config") or {}
    arguments = _model_arguments(config)
    name = document.get("model_name") or ""
    # With no model among the arguments, the harness makes up a new name for each run.
    if _RANDOM_NAME.fullmatch(name) and name not in arguments.values() and "model_args" in config:
        name = ""
    name = name or next(filter(None, map(arguments.get, _MODEL_ARGUMENTS)), None) or config.get("model")
    return without_folders(name) if isinstance(name, str) else None
