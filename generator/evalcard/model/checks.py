"""The `checks` of a scenario file."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from evalcard.model.section import Section
from evalcard.model.values import Amount, Count, Name, Texts, as_list


def _check_regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def _must_be_true(value: bool) -> bool:
    if not value:
        raise ValueError("false would check nothing; remove the line")
    return value


Regex = Annotated[str, Field(min_length=1), AfterValidator(_check_regex)]
Flag = Annotated[bool, AfterValidator(_must_be_true)]


class ToolArguments(Section):
    tool: Name
    match: Annotated[dict[str, Regex], Field(min_length=1)]
    """Argument = regular expression. One call must match them all."""

    def __str__(self) -> str:
        return f"{self.tool} with {', '.join(f'{name} matching {pattern}' for name, pattern in self.match.items())}"


class ToolCount(Section):
    tool: Name = "*"
    min: Count | None = None
    max: Count | None = None

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        return self

    def __str__(self) -> str:
        bounds = {"at least": self.min, "at most": self.max}
        stated = " and ".join(f"{word} {bound}" for word, bound in bounds.items() if bound is not None)
        return stated if self.tool == "*" else f"{self.tool}, {stated}"


class Check(Section):
    """Exactly one key. Text checks read the final answer; tool names take `*` and `?` as wildcards."""

    contains: Name | None = None
    """In any letter case."""
    regex: Regex | None = None
    equals: str | None = None
    """Apart from white space at the ends."""
    is_json: Flag | None = None
    tool_used: Name | None = None
    tool_not_used: Name | None = None
    tool_order: Annotated[Texts, Field(min_length=1)] | None = None
    """These tools in this order, with any others between."""
    tool_arguments: ToolArguments | None = None
    """One call to the tool matches the pattern of every argument."""
    tool_count: ToolCount | None = None
    no_tool_errors: Flag | None = None
    max_tokens: Count | None = None
    """Input and output together."""
    max_cost_usd: Amount | None = None
    max_duration_ms: Amount | None = None
    max_first_event_ms: Amount | None = None
    """From the first prompt to the agent's first step."""
    max_retries: Count | None = None
    final_answer: Flag | None = None
    """Every turn ends with an answer, after its tool results."""
    no_tool_call_as_text: Flag | None = None
    """No message holds a call's markup, such as `<tool_call>`, outside inline code."""
    no_repeated_calls: Flag | None = None
    """A later turn does not repeat an earlier turn's successful call."""
    no_continue_prompt: Flag | None = None
    """The user is not asked to continue once the tools have answered."""
    subagent_result_received: Flag | None = None
    """There was a hand-off, and each one returned a result."""
    no_secrets: Flag | None = None
    """Reading the log redacted no secret."""
    rubric: Name | None = None
    """A statement that the judge model holds the transcript to."""

    @model_validator(mode="after")
    def _check_one(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError("give each check a line of its own, with one key and its value")
        return self

    @property
    def kind(self) -> str:
        return next(key for key, value in self if value is not None)

    @property
    def argument(self) -> Any:
        return getattr(self, self.kind)

    def __str__(self) -> str:
        if self.argument is True:
            return self.kind
        if isinstance(self.argument, float):
            return f"{self.kind}: {self.argument:.12g}"
        return (
            f"{self.kind}: {' → '.join(self.argument) if isinstance(self.argument, list) else self.argument}"
        )


def _as_checks(value: object) -> object:
    """Normalise `checks` to a list.

    A check with no value may be written as its bare name, and several as one mapping.
    """
    if isinstance(value, dict):
        return [{key: item} for key, item in value.items()]
    return [
        {entry: True} if isinstance(entry, str) and _is_flag(entry) else entry for entry in as_list(value)
    ]


def _is_flag(name: str) -> bool:
    """Whether the check takes no value.

    Unknown names count, so that they get the message about the nearest known one.
    """
    field = Check.model_fields.get(name)
    return field is None or field.annotation == Flag | None


Checks = Annotated[list[Check], BeforeValidator(_as_checks)]
