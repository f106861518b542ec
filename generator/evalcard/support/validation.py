"""Turn pydantic's findings into messages that name the place and the fix."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from evalcard.support.errors import quoted

_MOST_SHOWN = 5
# A message can reach a public log, so it does not quote these.
_TEXTS = frozenset({"input", "output", "transcript"})
# Steps that pydantic adds to a location to name the branch of a union.
_BRANCH_NAMES = {"str", "int", "float", "bool", "none", "constrained-int", "constrained-float", "[key]"}
_BRANCH_PREFIXES = ("literal[", "function-", "list[", "dict[", "constrained-", "nullable[")


def unknown_key(key: str, known: Collection[str]) -> str:
    nearest = get_close_matches(key.lower(), sorted(known), n=1, cutoff=0)
    return f"unknown key {key!r}; the nearest known one is {nearest[0]!r}"


def faults(error: ValidationError) -> dict[tuple[int | str, ...], str]:
    """One message for each place, which is the keys and positions that lead to it."""
    by_place: dict[tuple[int | str, ...], str] = {}
    for detail in error.errors(include_url=False):
        place = tuple(step for step in detail["loc"] if not _names_a_branch(step))
        # Of a union's branches, the first states the rule; only an outcome's last says it better.
        if place not in by_place or place[-1:] == ("outcome",):
            by_place[place] = _message(detail)
    return by_place


def explain(error: ValidationError) -> str:
    lines = [
        f"{_written(place)}: {message}" if place else message for place, message in faults(error).items()
    ]
    more = f"; and {len(lines) - _MOST_SHOWN} more" if len(lines) > _MOST_SHOWN else ""
    return "; ".join(lines[:_MOST_SHOWN]) + more


def _names_a_branch(step: int | str) -> bool:
    return isinstance(step, str) and (step in _BRANCH_NAMES or step.startswith(_BRANCH_PREFIXES))


def _written(place: Sequence[int | str]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")


def _message(detail: ErrorDetails) -> str:
    if detail["type"] == "missing":
        return "this key is required; add it"
    if detail["type"] == "value_error":
        return detail["msg"].removeprefix("Value error, ")
    rule = "should be an object" if detail["type"] == "model_type" else detail["msg"].removeprefix("Input ")
    if not _TEXTS.isdisjoint(detail["loc"]):
        return rule
    return f"{rule}, not {quoted(detail['input'])}"
