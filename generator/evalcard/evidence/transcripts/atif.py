"""ATIF v1 trajectories, from any producer."""

from collections.abc import Iterable, Iterator

from pydantic import ValidationError

from evalcard.evidence.transcripts.draft import HANDOFF_TOOLS, Draft
from evalcard.evidence.transcripts.lines import Log, Numbered
from evalcard.evidence.transcripts.values import (
    amount,
    arguments_of,
    fields,
    is_too_deep,
    moment,
    objects,
    text_of,
    word,
)
from evalcard.formats.source import Record
from evalcard.model.transcript import Observation, Result, Step, Transcript
from evalcard.support.errors import FormatError, quoted
from evalcard.support.validation import explain

_NOT_HEADER = ("schema_version", "steps", "subagent_trajectories")


def recognises(record: Record) -> bool:
    return word(record.get("schema_version")).startswith("ATIF-") or {"agent", "steps"} <= record.keys()


def read(log: Log, records: Iterable[Numbered]) -> Iterator[Draft]:
    for number, record in records:
        try:
            yield _trajectory(log, record)
        except (FormatError, ValidationError) as error:
            log.skip(number, error)


def _trajectory(log: Log, record: Record) -> Draft:
    version = word(record.get("schema_version"))
    if version and not version.startswith("ATIF-v1."):
        raise FormatError(f"schema_version is {quoted(version)}, and only ATIF-v1 is read")
    header = {key: value for key, value in _stated(record).items() if key not in _NOT_HEADER}
    header |= {key: _stated(header[key]) for key in ("agent", "final_metrics") if key in header}
    draft = Draft("", log.path)
    draft.header = Transcript.model_validate(header | {"steps": []})
    if amount(draft.header.extra.get("duration_ms")) is None:
        draft.header.extra.pop("duration_ms", None)
    model = draft.header.agent.model_name
    for index, step in enumerate(objects(record.get("steps"))):
        try:
            _add(draft, _step(step))
        except ValidationError as error:
            raise FormatError(f"steps[{index}].{explain(error)}") from None
    if not len(draft):
        raise FormatError("the trajectory has no steps")
    draft.header.agent.model_name = model or draft.header.agent.model_name
    for child in objects(record.get("subagent_trajectories")):
        draft.adopt(_trajectory(log, child))
    return draft.finish()


def _stated(value: object) -> Record:
    """Drop an object's null values, since producers differ on whether to write null or leave a key out."""
    if is_too_deep(fields(value).get("extra")):
        raise FormatError("an `extra` nests too deeply")
    return {key: each for key, each in fields(value).items() if each is not None}


def _step(record: Record) -> Step:
    calls = objects(record.get("tool_calls"))
    results = objects(fields(record.get("observation")).get("results"))
    return Step.model_validate(
        _stated(record)
        | {
            "step_id": 0,
            "message": text_of(record.get("message")),
            "timestamp": moment(record.get("timestamp")),
            "metrics": _stated(record.get("metrics")) or None,
            "tool_calls": [
                _stated(each) | {"arguments": arguments_of(each.get("arguments"))} for each in calls
            ],
            "observation": {"results": list(map(_result, results))} if results else None,
        }
    )


def _result(record: Record) -> Record:
    result = _stated(record)
    if "content" in result:
        result["content"] = text_of(result["content"])
    result["subagent_trajectory_ref"] = list(map(_stated, objects(record.get("subagent_trajectory_ref"))))
    return result


def _add(draft: Draft, step: Step) -> None:
    own = {call.tool_call_id for call in step.tool_calls}
    here: list[Result] = []
    for result in step.observation.results if step.observation else []:
        if result.source_call_id in own:
            here.append(result)
        elif draft.has_call(result.source_call_id or ""):
            draft.place(result, step.timestamp)
        else:
            here.append(result.model_copy(update={"source_call_id": None}))
    step.observation = Observation(results=here) if here else None
    delegating = {result.source_call_id for result in here if result.subagent_trajectory_ref}
    for call in step.tool_calls:
        if call.tool_call_id in delegating or call.function_name in HANDOFF_TOOLS:
            call.extra.setdefault("is_handoff", True)
    draft.append(step)
    if not step.is_copied_context:
        draft.see_time(step.timestamp)
