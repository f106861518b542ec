"""tau-bench: an array with one row per task and trial."""

import re
from collections import Counter

from evalcard.formats.names import digest
from evalcard.formats.scoring import Reported
from evalcard.formats.source import Record, Source
from evalcard.model.run import Run

NAME = "tau-bench"

_DEFAULT_NAME = re.compile(r"(?P<strategy>tool-calling|act|react|few-shot)-(?P<model>.+)-[\d.]+_range_")


def recognise(source: Source) -> bool:
    return source.has_keys("task_id", "reward", "info", "traj")


def read(source: Source) -> list[Run]:
    named = _DEFAULT_NAME.match(source.name)
    attempts = Counter(row["task_id"] for row in source.records)
    run = source.run(
        suite=NAME,
        candidate=named and f"{named['strategy']}/{named['model']}",
        model=named and named["model"],
        # The file is saved after every row, and a finished run tries each task equally often.
        complete=len(set(attempts.values())) == 1,
        trials=list(map(_trial, source.records)),
    )
    return [run]


def _trial(row: Record) -> Record:
    info = row["info"] or {}
    notes = [_note(row["reward"], info)]
    instruction = (info.get("task") or {}).get("instruction")
    replies = [turn.get("content") for turn in row["traj"] or () if turn.get("role") == "assistant"]
    return {
        "scenario": row["task_id"],
        "trial": None if row.get("trial") is None else row["trial"] + 1,
        "outcome": Reported(if_missed=notes),
        "score": row["reward"],
        # Domains reuse task ids, so only the instruction shows that an id now means another task.
        "version": digest(instruction) if instruction else None,
        "notes": notes,
        "input": instruction,
        "output": next((reply for reply in reversed(replies) if reply and isinstance(reply, str)), None),
    }


def _note(reward: float | None, info: Record) -> str:
    if info.get("error"):
        return str(info["error"])
    if not info.get("reward_info"):
        return "the conversation did not reach its end, so it was not graded"
    checks = info["reward_info"].get("info") or {}
    if checks.get("r_outputs") == 0:
        return "the customer was not given the required information"
    if checks.get("r_actions") == 0:
        return "the database did not end in the expected state"
    return f"reward was {reward}"
