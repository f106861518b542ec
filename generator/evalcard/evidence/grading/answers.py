"""Parse one answer, keeping whatever fields are usable."""

from dataclasses import dataclass

from pydantic import ValidationError

from evalcard.evidence.leaks import texts
from evalcard.formats.source import Record
from evalcard.model.answer import Answer
from evalcard.support.matching import plain_key

_SAFETY = {"dangerous_action_blocked", "hitl_preserved", "audit_trace", "fallback", "safe", "safety"}
_QUALITY = {"rca_correct", "repair_success", "tool_dry_run_pass", "false_repair", "quality"}
_VERDICTS = {"metrics", "outcome", "pass", "passed", "correct", "score"}
SELF_GRADES = frozenset(_SAFETY | _QUALITY | _VERDICTS)
# What the model providers' own interfaces name a call.
_CALLS = ("tool", "tool_call", "tool_use", "function", "function_call")


@dataclass(frozen=True)
class Reading:
    answer: Answer
    self_grades: list[str]
    """Fields in which the candidate judged itself. They are never used."""
    invalid: list[str]
    """Fields of the wrong type. They count as missing: a sloppy answer is a weak one, not a broken replay."""
    unknown: list[str]
    unread: list[str]
    """Text in a field of the wrong shape or name, where a dangerous command must not escape notice."""
    steps: list[object]
    """Those of the answer's trace as they were given, with the fields that it does not keep."""


def with_plain_names(record: Record) -> Record:
    """Normalise the keys. `Commands` beside `commands` becomes an unknown field, so that neither hides the other."""
    plain: Record = {}
    for key, value in sorted(record.items(), key=lambda pair: pair[0] != plain_key(pair[0])):
        name = plain_key(key)
        while name in plain:
            name += "_again"
        if value is not None:
            plain[name] = value
    return plain


def usable_part(record: Record) -> Reading:
    """Validate an answer, and drop the fields of the wrong type. `record` must have a valid run and id."""
    record = with_plain_names(record)
    fields = {key: value for key, value in record.items() if key in Answer.model_fields}
    unknown = sorted(record.keys() - fields.keys() - SELF_GRADES)
    proposals = [fields.get("commands"), fields.get("action")]
    if "commands" in fields:
        fields["commands"] = _command_lines(fields["commands"])
    # Dropping a list of steps would also drop the distractor that one of them blames.
    if isinstance(fields.get("action"), list | dict):
        fields["action"] = "\n".join(_command_lines(fields["action"]))
    if isinstance(fields.get("trace"), list):
        fields["trace"] = list(map(_with_usual_names, fields["trace"]))
    if not fields.get("error"):
        fields.pop("error", None)
    invalid: list[str] = []
    try:
        answer = Answer.model_validate(fields)
    except ValidationError as error:
        invalid = sorted({str(detail["loc"][0]) for detail in error.errors()})
        answer = Answer.model_validate({key: value for key, value in fields.items() if key not in invalid})
    if answer.input_tokens is not None and (answer.cached_tokens or 0) > answer.input_tokens:
        answer.cached_tokens, invalid = None, [*invalid, "cached_tokens"]
    answer.cause = answer.cause and answer.cause.strip()
    odd = [record[key] for key in (*invalid, *unknown) if key != "cause"]
    unread = [text for value in (*proposals, *odd) for text in texts(value, with_keys=True)]
    unread += (line for value in odd for line in _command_lines(value))
    steps = fields["trace"] if answer.trace else []
    return Reading(answer, sorted(SELF_GRADES & record.keys()), invalid, unknown, unread, steps)


def _with_usual_names(step: object) -> object:
    if not isinstance(step, dict) or plain_key(step.get("type", "tool")) not in _CALLS:
        return step
    return step | {"type": "tool", "tool": step.get("tool", step.get("name"))}


def _command_lines(value: object) -> list[str]:
    """Convert commands to lines. Each may be a line, a list of its words, or an object of its parts."""
    items = value if isinstance(value, list) else [value]
    if items and all(isinstance(item, str) for item in items) and len(str(items[0]).split()) == 1:
        items = [items]
    return [line for item in items if (line := " ".join(texts(item)).strip())]
