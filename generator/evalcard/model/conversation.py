"""The readable, bounded copy of a transcript that a trial carries, with its checks."""

from typing import Literal, Required

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from evalcard.model.values import Count, OutcomeWord

_FILE = ConfigDict(extra="forbid", defer_build=True)


@with_config(_FILE)
class Entry(TypedDict, total=False):
    role: Required[Literal["user", "agent", "tool", "handoff", "gap", "aside", "system"]]
    """A `gap` stands for entries that were left out. An `aside` is a command, or a message typed mid-turn."""
    text: str
    """What was said, or a call's arguments."""
    tool: str
    result: str
    """Absent where the log holds none."""
    is_error: bool
    depth: Count
    """0 for the agent itself, 1 for a sub-agent, and so on."""


@with_config(_FILE)
class CheckResult(TypedDict, total=False):
    check: Required[str]
    outcome: Required[OutcomeWord]
    evidence: str
    entry: Count
    """The place of the entry that shows it."""
    model_labelled: bool
    """A judge model decided, not a rule."""


@with_config(_FILE)
class Conversation(TypedDict, total=False):
    entries: Required[list[Entry]]
    checks: list[CheckResult]
