"""The benchmark.json that compares an agent with and without a skill."""

from collections import defaultdict

from evalcard.formats import metadata
from evalcard.formats.measures import milliseconds
from evalcard.formats.scoring import Reported
from evalcard.formats.source import Record, Source
from evalcard.model.run import Run

NAME = "skill benchmark"

_METRICS = ("tokens", "tool_calls", "errors")


def recognise(source: Source) -> bool:
    match source.document:
        case {"runs": [{"eval_id": _, "configuration": str(), "result": {"pass_rate": _}}, *_]}:
            return True
    return False


def read(source: Source) -> list[Run]:
    about = source.document.get("metadata") or {}
    trials: dict[str, list[Record]] = defaultdict(list)
    for entry in source.document["runs"]:
        trials[entry["configuration"]].append(_trial(entry))
    # The script that writes the file leaves "<model-name>" for the user to fill in.
    models = {key: name for key, name in about.items() if key.endswith("_model") and str(name)[:1] != "<"}
    return [
        source.run(
            suite=about.get("skill_name") or "skill",
            candidate=configuration,
            at=about.get("timestamp"),
            model=models.get("executor_model"),
            params=metadata.params(models | {"executor_model": None}),
            trials=own,
        )
        for configuration, own in trials.items()
    ]


def _trial(entry: Record) -> Record:
    """One trial, which passes if all its expectations hold. `passed` and `total` count those."""
    result = entry["result"]
    score = result["passed"] / result["total"] if result.get("total") else result["pass_rate"]
    missed = [each["text"] for each in entry.get("expectations") or () if each.get("passed") is False]
    return {
        "scenario": entry.get("eval_name") or str(entry["eval_id"]),
        "trial": entry.get("run_number"),
        "outcome": Reported(threshold=1),
        "score": score,
        "latency_ms": milliseconds(result.get("time_seconds") or None),
        "metrics": {name: result[name] for name in _METRICS if name in result} or None,
        "notes": [f"not met: {text}" for text in missed] or None,
    }
