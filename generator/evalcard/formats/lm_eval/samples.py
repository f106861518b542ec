"""The lines of an lm-evaluation-harness samples file, as trials."""

import math
from collections import defaultdict
from contextlib import suppress
from typing import Any

from evalcard.formats import metadata
from evalcard.formats.lm_eval.task import NO_FILTER, Metric, Task
from evalcard.formats.measures import finite
from evalcard.formats.scoring import Reported
from evalcard.formats.source import Record, Source
from evalcard.formats.texts import target


def trials(task: Task, lines: list[Record], source: Source) -> tuple[list[Record], str]:
    """Convert the lines to trials. Also returns the name of the metric that decided them."""
    items = _by_item(task, lines)
    # Metrics that are computed over the whole task leave a pair on each line, not a score.
    scores = [
        metric
        for metric in task.metrics
        if any(isinstance(_value(item, metric), int | float) for item in items.values())
    ]
    deciding = task.deciding(scores, source.scoring(task.name))
    # A line's "perplexity" is really a log-likelihood.
    others = [metric for metric in scores if metric != deciding and metric.name != "perplexity"]
    graded = [item for item in items.values() if deciding.filter in item]
    found = [_trial(item, deciding, others) for item in graded]
    documents = (item[deciding.filter].get("doc") or {} for item in graded)
    metadata.add_labels(found, documents, source)
    return found, str(deciding)


def _by_item(task: Task, lines: list[Record]) -> dict[object, dict[str, Record]]:
    """Group the lines by item and filter. Each filter grades the same answer."""
    filters = list(dict.fromkeys(metric.filter for metric in task.metrics)) or [NO_FILTER]
    items: dict[object, dict[str, Record]] = defaultdict(dict)
    for line in lines:
        item = items[line["doc_id"]]
        # Older lines do not name their filter, but come in the filters' order.
        item.setdefault(line.get("filter") or filters[len(item) % len(filters)], line)
    return items


def _value(item: dict[str, Record], metric: Metric) -> object:
    return item.get(metric.filter, {}).get(metric.name)


def _trial(item: dict[str, Record], deciding: Metric, others: list[Metric]) -> Record:
    line, score = item[deciding.filter], finite(_value(item, deciding))
    metrics = {str(metric): value for metric in others if (value := finite(_value(item, metric))) is not None}
    requests = _requests(line)
    notes = [f"{deciding}: " + ("not scored" if score is None else f"scored {score:g}")]
    notes += target(line.get("target"))
    trial = {
        "scenario": line["doc_id"],
        # A doc_id is a position, so the hash tells when another item has taken it.
        "version": (line.get("doc_hash") or "")[:12] or None,
        "outcome": Reported(if_missed=notes),
        "notes": notes,
        "score": score,
        "metrics": metrics or None,
        "input": _first_text(requests),
    }
    if not (likelihoods := _likelihoods(line)):
        trial["output"] = _first_text(line.get("resps"))
    # acc_norm and acc_mutual_info choose by other rules than the highest likelihood.
    elif deciding.name == "acc" and len(likelihoods) > 1 and "acc_mutual_info" not in line:
        best = max(likelihoods)
        if math.isfinite(confidence := 1 / sum(math.exp(each - best) for each in likelihoods)):
            trial["confidence"] = round(confidence, 6)
        if len(requests) == len(likelihoods):
            trial["output"] = _first_text(requests[likelihoods.index(best)][1:])
    return trial


def _requests(line: Record) -> list[list[Any]]:
    """Each request's arguments: its prompt, then an option or the generation settings."""
    arguments = line.get("arguments") or []
    return [list(each.values()) for each in arguments.values()] if isinstance(arguments, dict) else arguments


def _likelihoods(line: Record) -> list[float]:
    """The log-likelihood of each option, or an empty list for generated text."""
    options = line.get("filtered_resps") or []
    are_pairs = all(isinstance(each, list) and len(each) == 2 for each in options)
    with suppress(ValueError):
        if are_pairs and all(str(is_greedy) in ("True", "False") for _, is_greedy in options):
            return [float(likelihood) for likelihood, _ in options]
    return []


def _first_text(value: object) -> str | None:
    while isinstance(value, list) and value:
        value = value[0]
    return value if isinstance(value, str) else None
