"""tau2-bench: one file per run, its simulations inside it or, for voice runs, under simulations/."""

from collections import Counter

from evalcard.formats import companions, metadata
from evalcard.formats.measures import milliseconds, total
from evalcard.formats.scoring import Reported
from evalcard.formats.source import Record, Source
from evalcard.model.run import Run

NAME = "tau2-bench"

_FAULTS = ("infrastructure_error", "unexpected_error", "user_error")
_NORMAL_ENDINGS = (None, "user_stop", "agent_stop")
_HEADLINE = "reward"


def recognise(source: Source) -> bool:
    return _is_results(source.document) or _is_simulation(source.document)


def _is_results(document: Record) -> bool:
    info = document.get("info")
    return (
        "tasks" in document and isinstance(info, dict) and "agent_info" in info and "environment_info" in info
    )


def _is_simulation(document: Record) -> bool:
    return document.keys() >= {"id", "task_id", "termination_reason", "start_time"}


def read(source: Source) -> list[Run]:
    results = source.document
    if not _is_results(results):
        return []
    info, agent = results["info"], results["info"]["agent_info"]
    suite = info["environment_info"].get("domain_name") or NAME
    scoring = source.scoring(suite)
    simulations = results.get("simulations") or _stored_apart(source)
    scorer = scoring.deciding(list(dict.fromkeys(name for each in simulations for name in _scores(each))))
    inputs = {str(task["id"]): _instructions(task) for task in results["tasks"]}
    attempts = Counter(str(each["task_id"]) for each in simulations)
    kind = None if agent.get("implementation") == "llm_agent" else agent.get("implementation")
    run = source.run(
        suite=suite,
        candidate="/".join(filter(None, (kind, agent.get("llm")))),
        model=agent.get("llm"),
        at=results.get("timestamp"),
        commit=None if info.get("git_commit") == "unknown" else info.get("git_commit"),
        params=metadata.params(
            agent.get("llm_args"),
            prompt=info["environment_info"].get("policy"),
            user_model=(info.get("user_info") or {}).get("llm"),
            max_steps=info.get("max_steps"),
            scorer=scorer,
        ),
        # Nothing marks an interrupted file, except that it falls short of its plan.
        complete=all(attempts[task] >= (info.get("num_trials") or 1) for task in inputs),
        trials=[
            _trial(each, scorer or _HEADLINE) | {"input": inputs.get(str(each["task_id"]))}
            for each in simulations
        ],
    )
    return [run]


def _stored_apart(source: Source) -> list[Record]:
    """Read the simulations under simulations/.

    For a missing one the index is used, which lacks only tokens and detail.
    """
    index = source.document.get("simulation_index") or ()
    found = {entry["id"]: entry | {"reward_info": {"reward": entry.get("reward")}} for entry in index}
    folder = companions.folder_of(source) / "simulations"
    for name in sorted({path.name.removesuffix(".gz") for path in folder.glob("[!.]*.json*")}):
        if _is_simulation(simulation := companions.document(source, folder / name)):
            # Ticks are bulky, and only what the agent said in them is needed.
            found[simulation["id"]] = simulation | {"messages": _replies(simulation), "ticks": None}
    return list(found.values())


def _scores(simulation: Record) -> Record:
    reward = simulation.get("reward_info") or {}
    if simulation.get("termination_reason") in _FAULTS or reward.get("reward") is None:
        return {}
    return {_HEADLINE: reward["reward"], **(reward.get("reward_breakdown") or {})}


def _replies(simulation: Record) -> list[Record]:
    """The agent's messages. The others carry the simulated customer's usage."""
    messages = simulation.get("messages") or [
        tick.get("agent_chunk") for tick in simulation.get("ticks") or ()
    ]
    return [message for message in messages if message and message.get("role") == "assistant"]


def _trial(simulation: Record, scorer: str) -> Record:
    scores, replies = _scores(simulation), _replies(simulation)
    # A conversation that was cut short has reward 0 and no parts: a miss, whichever part decides.
    is_cut_short = simulation.get("termination_reason") not in _NORMAL_ENDINGS
    score = scores.pop(scorer, scores.get(_HEADLINE) if is_cut_short else None)
    is_fault = simulation.get("termination_reason") in _FAULTS
    notes, usages = _notes(simulation, scorer, score), [reply.get("usage") or {} for reply in replies]
    return {
        "scenario": simulation["task_id"],
        "trial": None if simulation.get("trial") is None else simulation["trial"] + 1,
        "outcome": "error" if is_fault else Reported(if_missed=notes),
        "score": score,
        "metrics": scores or None,
        "notes": notes,
        # Faults are saved with a duration of 0, and models with no known price with a cost of 0.
        "latency_ms": milliseconds(simulation.get("duration") or None),
        "cost_usd": simulation.get("agent_cost") or None,
        "input_tokens": total(usage.get("prompt_tokens") for usage in usages),
        "output_tokens": total(usage.get("completion_tokens") for usage in usages),
        "output": next(filter(None, (reply.get("content") for reply in reversed(replies))), None),
    }


def _notes(simulation: Record, scorer: str, score: float | None) -> list[str]:
    if (ending := simulation.get("termination_reason")) not in _NORMAL_ENDINGS:
        error = (simulation.get("info") or {}).get("error")
        return [f"ended by {ending}: {error}" if error else f"ended by {ending}"]
    if score is None:
        return [f"no {scorer} was given"]
    reward = simulation["reward_info"]
    notes = [
        f"the {part} check failed"
        for part, value in (reward.get("reward_breakdown") or {}).items()
        if value < 1
    ]
    missed = (
        check["action"]["name"] for check in reward.get("action_checks") or () if not check["action_match"]
    )
    return (notes or [f"{scorer} was {score:g}"]) + [
        f"missed action: {name}" for name in dict.fromkeys(missed)
    ]


def _instructions(task: Record) -> str | None:
    instructions = (task.get("user_scenario") or {}).get("instructions") or task.get("ticket")
    if isinstance(instructions, dict):
        return "\n".join(f"{key}: {text}" for key, text in instructions.items() if text)
    return instructions or None
