"""What a piece of evidence shows, and how to read that from a transcript."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from evalcard.evidence.checks.findings import Subject, answer_of
from evalcard.history.records import RunSummary, ScenarioStatus
from evalcard.model.redaction import Redactor
from evalcard.model.transcript import Transcript
from evalcard.workflows.audit.row import CHAT, DELEGATION, SHELL, TURNS

_SHELL_TOOL = re.compile(r"(?i)bash|shell|terminal|(?:exec|execute|run)_?command|^(?:exec|sh|zsh)$")


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What one citation shows. A file or a link cannot be checked, so it has only the first three fields."""

    kind: Literal["run", "transcript", "file", "link"]
    name: str
    identity: str
    """The same for a copy, or for another spelling of its address."""
    run: RunSummary | None = None
    at: datetime | None = None
    models: frozenset[str] = frozenset()
    surfaces: frozenset[str] = frozenset()
    commit: str | None = None
    runtime: str | None = None
    scenarios: dict[str, ScenarioStatus] = field(default_factory=dict)
    damage: str | None = None
    remark: str | None = None
    """What it lacks, damage included."""
    tools: Counter[str] | None = None
    """None where it does not name every call."""
    calls: int | None = None
    answered: list[list[bool]] = field(default_factory=list)
    """For each session, whether each of its turns ended with an answer."""
    durations_ms: list[float] = field(default_factory=list)

    @property
    def is_observed(self) -> bool:
        return self.kind in ("run", "transcript")


def observe(cited: Evidence, transcript: Transcript, redactor: Redactor) -> Evidence:
    """Fill in what a transcript shows. It is read through `Subject`, so that this and `grade` agree."""
    agent, steps, subject = transcript.agent, transcript.own_steps, Subject(transcript)
    answered = [answer_of(turn) is not None for turn in subject.turns]
    tools = Counter(redactor.text(call.call.function_name) for call in transcript.all_calls())
    models = {step.model_name or agent.model_name for step in steps if step.source == "agent"}
    commit = transcript.extra.get("commit")
    return replace(
        cited,
        kind="transcript",
        at=transcript.started_at,
        models=frozenset(redactor.name(name) for name in models or {agent.model_name} if name),
        surfaces=frozenset([redactor.name(agent.name)]),
        commit=redactor.text(commit) if isinstance(commit, str) else None,
        runtime=None if agent.version == "unknown" else redactor.text(f"{agent.name} {agent.version}"),
        scenarios=_standard_scenarios(subject, answered),
        damage=subject.damage,
        remark=subject.damage or subject.missing_subagent,
        tools=tools,
        calls=tools.total(),
        answered=[answered],
        durations_ms=[] if transcript.duration_ms is None else [transcript.duration_ms],
    )


def _standard_scenarios(subject: Subject, answered: list[bool]) -> dict[str, ScenarioStatus]:
    """Decide the scenarios that a session's shape can show. Any other needs a graded run."""
    held = {CHAT: True} if answered else {}
    if shell := [call for call in subject.calls if _SHELL_TOOL.search(call.call.function_name)]:
        held[SHELL] = all(call.result for call in shell) and not all(call.is_error for call in shell)
    if len(answered) > 1:
        held[TURNS] = True
    if handoffs := [call for call in subject.calls if call.is_handoff]:
        held[DELEGATION] = all(call.came_back for call in handoffs)
    if subject.ends_in_outage:
        return dict.fromkeys(held, "error")
    passed: ScenarioStatus = "skip" if subject.damage else "pass"
    return {name: passed if holds and all(answered) else "fail" for name, holds in held.items()}
