"""Turn Harbor's trial results into trials."""

import re
from datetime import UTC, datetime

from evalcard.formats.measures import milliseconds, total
from evalcard.formats.scoring import Reported, Scoring
from evalcard.formats.source import Record

_USAGE = {
    "input_tokens": "n_input_tokens",
    "cached_tokens": "n_cache_tokens",
    "output_tokens": "n_output_tokens",
    "cost_usd": "cost_usd",
}
# For versions with no `reward_valid`: exceptions that blame the provider, the sandbox or the verifier.
_FAULT = re.compile(
    r"^(?:Api|API|Timeout$|Verifier|RewardFile|Environment|Sandbox|AgentSetup|Cancelled|(?:Model)?NotFound)"
    r"|ApiError|RateLimit|Connection|Authentication|InternalServer|ServiceUnavailable|BadRequest"
)
# The rest of such a message is the command, which quotes the instruction, and all that the agent printed.
_FAILED_COMMAND = re.compile(r".*?[Cc]ommand failed \(exit -?\d+\)")


def precise_time(text: str | None) -> datetime | None:
    """Parse a time, keeping fractions of a second."""
    if not text:
        return None
    parsed = datetime.fromisoformat(text)
    return parsed.replace(tzinfo=parsed.tzinfo or UTC)


def convert(results: list[Record], scoring: Scoring) -> list[Record]:
    chosen = scoring.scorer and scoring.deciding(sorted({key for each in results for key in _rewards(each)}))
    return [_trial(result, chosen) for result in results]


def scorer(results: list[Record], scoring: Scoring) -> str | None:
    """The name of the deciding reward, or None if tasks differ in it."""
    keys = {scoring.scorer or _headline(rewards) for rewards in map(_rewards, results) if rewards}
    return keys.pop() if len(keys) == 1 else None


def _headline(rewards: Record) -> str:
    return "reward" if "reward" in rewards else next(iter(rewards), "reward")


def _rewards(result: Record) -> Record:
    return (result.get("verifier_result") or {}).get("rewards") or {}


def _trial(result: Record, chosen: str | None) -> Record:
    rewards = _rewards(result)
    key = chosen or _headline(rewards)
    steps = result.get("step_results") or []
    exceptions = [part["exception_info"] for part in (result, *steps) if part.get("exception_info")]
    if is_fault := _is_fault(result, exceptions):
        rewards = {}
    notes = [_describe(exception) for exception in exceptions]
    missed = [] if rewards.get(key) is None else [f"{key} was {rewards[key]:g}"]
    if not missed and not notes:
        notes.append(f"the verifier gave no valid {key}")
    usages = _parts(result, "agent_result")
    return {
        "scenario": result["task_name"],
        "outcome": "error" if is_fault else Reported(if_missed=missed),
        "version": result.get("task_checksum"),
        "score": rewards.get(key),
        "metrics": {name: value for name, value in rewards.items() if name != key} or None,
        "notes": list(dict.fromkeys(notes + missed)) or None,
        "latency_ms": total(map(_duration, _parts(result, "agent_execution"))),
        **{ours: total(usage.get(theirs) for usage in usages) for ours, theirs in _USAGE.items()},
    }


def _is_fault(result: Record, exceptions: list[Record]) -> bool:
    if not _rewards(result):
        return bool(exceptions)
    if (is_valid := result.get("reward_valid")) is not None:
        return not is_valid
    return any(_FAULT.search(exception["exception_type"]) for exception in exceptions)


def _describe(exception: Record) -> str:
    message = exception.get("exception_message") or ""
    if command := _FAILED_COMMAND.match(message):
        message = command[0]
    return ": ".join(filter(None, (exception["exception_type"], message)))


def _parts(result: Record, key: str) -> list[Record]:
    """What the trial holds under `key` or, if it has steps in its place, what each step does."""
    holders = [result] if result.get(key) else result.get("step_results") or []
    return [each[key] for each in holders if each.get(key)]


def _duration(timing: Record) -> float | None:
    start, end = precise_time(timing.get("started_at")), precise_time(timing.get("finished_at"))
    return milliseconds((end - start).total_seconds()) if start and end else None
