"""One row of the audit matrix, as people write it."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from evalcard.model.audit import ONE_OR_MORE, STANDARD_SCENARIOS, Combination
from evalcard.model.placeholders import check_written
from evalcard.model.section import Section
from evalcard.model.values import AnyCase, Name, as_list
from evalcard.support.errors import quoted
from evalcard.support.times import Time

State = Literal["pass", "pass-with-affordance", "degraded", "blocked", "unsupported", "not-yet-run"]
PASSING = ("pass", "pass-with-affordance")

CHAT, SHELL, TURNS, DELEGATION = STANDARD_SCENARIOS

WEB_ADDRESS = re.compile(r"(?i)https?://[^\s<>\"/][^\s<>\"]*")
FULL_SHA = re.compile(r"(?i)[0-9a-f]{40}|[0-9a-f]{64}")
_NOT_APPLICABLE = re.compile(r"(?is)(?:n/a\b|not applicable\b)[\s:,;.(—–-]*(?P<reason>.*)")
_NOTHING = re.compile(r"(?is)(?:no|false|none(?: needed| required)?)\s*(?:[.:,;(—–].*)?")
_EXCEPTION = re.compile(r"(?i)\b(?:except|but|unless|only (?:works|with|if|when)|apart from|other than)\b")
_LEFT_BLANK = re.compile(r"<(?!https?:)(?:[A-Za-z.…][^<>\n]{0,80})>|\b(?:TODO|TBD|FIXME)\b|(?i:\btodo:)")
_CODE = re.compile(r"`[^`\n]+`")


def is_not_applicable(text: str) -> bool:
    return bool(_NOT_APPLICABLE.fullmatch(text))


def says_nothing(text: str | None) -> bool:
    return not text or is_not_applicable(text) or bool(_NOTHING.fullmatch(text))


def needs_nothing(text: str | None) -> bool:
    """Whether the text says "none" with no exception. "None, except a flag" is an affordance."""
    return says_nothing(text) and not _EXCEPTION.search(text or "")


def names_something(text: str | None) -> bool:
    return not says_nothing(text) and (text or "").lower().rstrip(".") not in ("yes", "true")


def _check_filled(text: str) -> str:
    if match := _NOT_APPLICABLE.fullmatch(text):
        if not match["reason"]:
            raise ValueError('n/a needs a reason; write "n/a: " and why')
        check_written(match["reason"])
    # Markup that a model printed is a fair thing to report, inside backticks.
    if blank := _LEFT_BLANK.search(_CODE.sub("", text)):
        raise ValueError(f"{quoted(blank[0])} is a placeholder; replace it, or put real markup in backticks")
    return check_written(text)


def _check_filled_or_none(text: str) -> str:
    return text if text.lower().rstrip(".") == "none" else _check_filled(text)


def _check_sha(text: str) -> str:
    if not FULL_SHA.fullmatch(text) or not text.strip("0"):
        raise ValueError(f"{quoted(text)} is not a full commit SHA; use what `git rev-parse HEAD` prints")
    return text.lower()


def _check_link(text: str) -> str:
    if not WEB_ADDRESS.fullmatch(text):
        raise ValueError(f"{quoted(text)} is not a web address; give an http or https link")
    return text


def _as_names(value: object) -> object:
    return value.split(",") if isinstance(value, str) and not says_nothing(value) else as_list(value)


def _as_citation(value: object) -> object:
    return {"link" if "://" in value else "file": value} if isinstance(value, str) else value


Filled = Annotated[Name, AfterValidator(_check_filled)]
FilledOrNone = Annotated[Name, AfterValidator(_check_filled_or_none)]


class Citation(Section):
    """It gives exactly one of run, transcript, file and link."""

    run: Name | None = None
    """A run's id, time or date."""
    suite: Name | None = None
    """Narrows `run`, as does `candidate`."""
    candidate: Name | None = None
    transcript: Name | None = None
    """A file that `evalcard import` wrote, relative to the configuration."""
    file: Name | None = None
    """Any other committed file."""
    link: Annotated[Name, AfterValidator(_check_link)] | None = None
    """A CI job."""

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if sum(each is not None for each in (self.run, self.transcript, self.file, self.link)) != 1:
            raise ValueError("give exactly one of run, transcript, file and link in each entry")
        if not self.run and (self.suite or self.candidate):
            raise ValueError("suite and candidate only narrow a `run`; remove them")
        return self


def _allow_short_forms(schema: dict[str, Any]) -> None:
    one = {"anyOf": [schema.pop("items"), {"type": "string"}]}
    schema["anyOf"] = [{"type": schema.pop("type"), "items": one}, *one["anyOf"]]


class AuditRow(Section):
    """One model, through one provider path, on one agent surface. Only `not-yet-run` may stop at `state`."""

    model: Filled
    """The model's id."""
    provider: Filled
    """The path by which it is reached."""
    surface: Filled
    """The agent that drives it."""
    state: Annotated[State, AnyCase]
    date: Time | None = None
    """When it was tested. Dated evidence overrides this."""
    commit: Annotated[Name, AfterValidator(_check_sha)] | None = None
    """The full SHA of the commit tested."""
    runtime: Filled | None = None
    """The versions of the agent and of what it ran on."""
    endpoint: Filled | None = None
    workflow: Filled | None = None
    """The command or job that tested it."""
    evidence: Annotated[
        list[Annotated[Citation, BeforeValidator(_as_citation)]], BeforeValidator(as_list)
    ] = Field(default=[], json_schema_extra=_allow_short_forms)
    """Bare text is a file or a link."""
    scenarios: Annotated[list[Filled], BeforeValidator(_as_names), ONE_OR_MORE] = []
    """Those that passed."""
    tool_calls: Annotated[list[FilledOrNone], BeforeValidator(_as_names), ONE_OR_MORE] = []
    """The names of the tools that it called, or `none`."""
    final_response: Filled | None = None
    """How its turns ended."""
    multi_turn: Filled | None = None
    """How it behaved over several turns."""
    latency: Filled | None = None
    """Notes on latency and timeouts."""
    affordance: FilledOrNone | None = None
    """The special handling that it needs, or `none`."""
    limits: FilledOrNone | None = None
    """What a degraded row cannot do."""
    follow_up: FilledOrNone | None = None
    """What happens next, or `none`. A blocked row gives a link."""

    @property
    def combination(self) -> Combination:
        return Combination(self.model, self.provider, self.surface)
