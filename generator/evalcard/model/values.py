"""Field types shared by the file models."""

import math
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints, WithJsonSchema

from evalcard.support.errors import quoted

OutcomeWord = Literal["pass", "fail", "error", "skip", "measured"]

_SPELLINGS: dict[OutcomeWord, str] = {
    "pass": "pass passed passing true yes y 1 1.0 ok success successful succeeded correct resolved ✓ ✔ ✅",
    "fail": "fail failed failing failure false no n 0 0.0 incorrect wrong unresolved ✗ ✘ ✕ ❌",
    "error": "error errored err exception crashed",
    "skip": "skip skipped",
    "measured": "measured",
}
_OUTCOMES = {word: outcome for outcome, words in _SPELLINGS.items() for word in words.split()}
_EMOJI_SELECTOR = "\ufe0f"


def parse_outcome(value: object) -> OutcomeWord:
    """Read an outcome as people write it: TRUE, passed, 1, ✓."""
    word = str(value).strip().removesuffix(_EMOJI_SELECTOR).lower()
    if word not in _OUTCOMES:
        raise ValueError(f"{quoted(value)} is not an outcome; use pass, fail, error or skip")
    return _OUTCOMES[word]


def _as_review(value: object) -> OutcomeWord | None:
    return None if value in (None, "") else parse_outcome(value)


def _unknown(value: object) -> None:
    if not (value == "" or (isinstance(value, float) and math.isnan(value))):
        raise ValueError("not blank")


def as_list(value: object) -> list[Any]:
    """Let one item stand for a list of one."""
    return value if isinstance(value, list) else [value]


def _text_as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("give a share from 0 to 1, such as 0.7, not true or false")
    return value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _as_label(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


# Each union tries its plain form first, so that a clean file never leaves pydantic's compiled core.
_IN_ORDER = Field(union_mode="left_to_right")
_Blank = Annotated[None, BeforeValidator(_unknown)]
_LARGEST = 10**15

Outcome = Annotated[
    OutcomeWord | Annotated[OutcomeWord, BeforeValidator(parse_outcome)],
    _IN_ORDER,
    WithJsonSchema({"enum": list(_SPELLINGS)}),
]
Review = Annotated[Literal["pass", "fail"] | None, BeforeValidator(_as_review)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Label = Annotated[str | Annotated[str, BeforeValidator(_as_label)], _IN_ORDER]
Texts = Annotated[
    list[str] | Annotated[list[str], BeforeValidator(_text_as_list)],
    _IN_ORDER,
    WithJsonSchema({"type": ["array", "string"], "items": {"type": "string"}}),
]
AnyCase = BeforeValidator(_lower)
Count = Annotated[int, Field(ge=0, le=_LARGEST)]
Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
Amount = Annotated[float, Field(ge=0, le=_LARGEST, allow_inf_nan=False)]
Number = Annotated[float, Field(ge=-1e100, le=1e100, allow_inf_nan=False)]
Threshold = Annotated[Share, BeforeValidator(_not_a_switch)]

# NaN and "" are how exporters write "not measured".
MaybeCount = Annotated[Count | _Blank | None, _IN_ORDER]
MaybeShare = Annotated[Share | _Blank | None, _IN_ORDER]
MaybeAmount = Annotated[Amount | _Blank | None, _IN_ORDER]
MaybeNumber = Annotated[Number | _Blank | None, _IN_ORDER]
Positive = Annotated[float, Field(gt=0, le=1e9, allow_inf_nan=False)]
WebAddress = Annotated[str, Field(pattern=r"^https?://[^\s<>\"]+$")]
