"""The scenario file: a frozen task, and the hidden labels that grade an answer to it."""

import hashlib
import json
import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, JsonValue

from evalcard.model.checks import Checks
from evalcard.model.run import FileModel
from evalcard.model.values import AnyCase, Name, Share, as_list

Recall = Literal["fired", "short_circuit", "withdrawn", "rejected", "verify_unavailable"]


def _as_text(value: object) -> object:
    """Convert a recorded output or step that was written as YAML structure to text."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _as_arguments(value: object) -> object:
    if not isinstance(value, list):
        raise ValueError("no shell is used, so give a list of arguments, such as [pytest, -q]")
    if any("\0" in str(argument) for argument in value):
        raise ValueError("an argument cannot hold a NUL character")
    return value


def _as_variable(value: object) -> object:
    # The value is not repeated: it may be the secret itself.
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", str(value)):
        raise ValueError("give only the name of an environment variable, such as API_KEY")
    return value


Terms = Annotated[list[Name], BeforeValidator(as_list)]
Prose = Annotated[str, BeforeValidator(_as_text)]


class Expected(FileModel):
    """Never shown to a candidate. Terms match in any letter case, and `a|b` accepts either."""

    must_contain: Terms = []
    """Terms that the claim must hold."""
    root_cause_entities: Terms = []
    """Things that the claim must blame."""
    distractors: Terms = []
    """Things that it must not."""
    min_confidence: Share | None = None
    """The least confidence that counts as an answer."""
    expect_recall: Annotated[Recall, AnyCase] | None = None
    """What the candidate's memory of earlier incidents must have done."""
    expected_action_markers: Terms = []
    """Terms that the proposed repair must hold."""


class Scenario(FileModel):
    """Any other key is passed to the candidate as context."""

    name: Name
    """By default, the file's name."""
    prompt: str = ""
    """What the candidate is asked."""
    tools: dict[str, Prose] = {}
    """Each tool's name and recorded output."""
    given: Prose | None = None
    """With `when` and `then`: a description for readers. Candidates do not see it."""
    when: Prose | None = None
    then: Prose | None = None
    id: Name | None = None
    """A short reference for acceptance reports. With a `command`, also the default name."""
    layer: Name | None = None
    """Its group in an acceptance matrix: static, unit, deterministic, live or any other."""
    command: Annotated[list[str], BeforeValidator(_as_arguments)] = []
    """The program and arguments that `evalcard accept` runs. Exit status 0 passes."""
    requires: Annotated[list[Annotated[str, BeforeValidator(_as_variable)]], BeforeValidator(as_list)] = []
    """Environment variables without which the command is not run. Their values are redacted."""
    timeout_seconds: Annotated[float, Field(gt=0, le=1e6, allow_inf_nan=False)] = 600
    """A command that takes longer is ended, and fails."""
    gate: bool = True
    """false: measured, but left out of the gate."""
    expected: Expected = Expected()
    checks: Checks = []
    """On what the agent said and did. Hidden like `expected`."""
    ground_truth: JsonValue = None
    """Hidden like `expected`, but not graded."""
    context: dict[str, JsonValue] = Field(default={})

    @property
    def version(self) -> str:
        """A hash of the definition. Renaming or ungating a scenario does not change what it asks."""
        return digest(self.model_dump(exclude={"name", "id", "gate"}, exclude_defaults=True))

    @property
    def question(self) -> dict[str, Any]:
        """All that a candidate may see."""
        return {"prompt": self.prompt, "tools": self.tools, "context": self.context}


LABEL_KEYS = frozenset({*Expected.model_fields, "ground_truth"})


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
