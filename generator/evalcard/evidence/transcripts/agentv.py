"""AgentV's two transcript formats: a line per session, and a line per message."""

from collections.abc import Iterable, Iterator

from evalcard.evidence.transcripts.draft import Draft
from evalcard.evidence.transcripts.injected import is_injected
from evalcard.evidence.transcripts.lines import Log, Numbered
from evalcard.evidence.transcripts.values import (
    Usage,
    amount,
    count,
    dig,
    fields,
    moment,
    objects,
    text_of,
    word,
)
from evalcard.formats.source import Record
from evalcard.support.errors import FormatError

_IS_ERROR = dict.fromkeys(("error", "failed", "timeout", "cancelled"), True) | dict.fromkeys(
    ("ok", "success"), False
)


def recognises(record: Record) -> bool:
    return _is_message(record) or (
        isinstance(record.get("output"), list) and {"input", "source"} <= record.keys()
    )


def read(log: Log, records: Iterable[Numbered]) -> Iterator[Draft]:
    attempts: list[dict[int, Numbered]] = []
    latest: dict[tuple[str, ...], dict[int, Numbered]] = {}
    for number, record in records:
        if _is_message(record):
            key = tuple(
                map(word, (record["test_id"], record.get("target"), dig(record, "source", "session_id")))
            )
            index = count(record.get("message_index"))
            # An index that comes round again starts another attempt at the same test.
            if key not in latest or index in latest[key]:
                attempts.append({})
                latest[key] = attempts[-1]
            latest[key][len(latest[key]) if index is None else index] = (number, record)
            continue
        try:
            yield _from_session(log, record)
        except FormatError as error:
            log.skip(number, error)
    # A line that cannot be parsed may have been any attempt's.
    unparsed = log.damaged_lines
    while attempts:
        before = log.damaged_lines
        draft = _from_messages(log, [message for _, message in sorted(attempts.pop(0).items())])
        draft.count_damage(unparsed + log.damaged_lines - before)
        yield draft


def _is_message(record: Record) -> bool:
    return {"test_id", "role"} <= record.keys()


def _from_session(log: Log, record: Record) -> Draft:
    if not recognises(record):
        raise FormatError("not an AgentV transcript")
    draft, messages, prompt = Draft("agentv", log.path), objects(record["output"]), text_of(record["input"])
    _describe(draft, record, "")
    if prompt and not any(
        each.get("role") == "user" and text_of(each.get("content")) == prompt for each in messages
    ):
        _add(draft, {"role": "user", "content": prompt})
    for message in messages:
        _add(draft, message)
    return draft.finish()


def _from_messages(log: Log, messages: list[Numbered]) -> Draft:
    draft = Draft("agentv", log.path)

    def take(record: Record) -> None:
        _describe(draft, record, "transcript_")
        _add(draft, record)

    log.feed(messages, take)
    return draft.finish()


def _describe(draft: Draft, record: Record, prefix: str) -> None:
    """Copy a record's session details to the draft.

    Its totals are the whole session's, so they replace earlier ones.
    """
    header, source = draft.header, fields(record.get("source"))
    header.agent.name = word(source.get("provider") or record.get("target")) or header.agent.name
    header.agent.version = word(source.get("version")) or header.agent.version
    header.agent.model_name = word(source.get("model")) or header.agent.model_name
    header.session_id = word(source.get("session_id")) or header.session_id
    about = {
        "name": word(record.get("test_id")) or None,
        "target": word(record.get("target")) or None,
        "cwd": word(source.get("cwd")) or None,
        "git_branch": word(source.get("git_branch")) or None,
        "duration_ms": amount(record.get(f"{prefix}duration_ms")),
    }
    header.extra |= {key: value for key, value in about.items() if value is not None}
    if started := moment(source.get("timestamp")):
        header.extra["started_at"] = started.isoformat()
    cost = amount(record.get(f"{prefix}cost_usd"))
    cost = header.final_metrics.total_cost_usd if cost is None else cost
    if usage := record.get(f"{prefix}token_usage"):
        header.final_metrics = _usage(usage).totals()
    header.final_metrics.total_cost_usd = cost


def _add(draft: Draft, message: Record) -> None:
    role, text = message.get("role"), text_of(message.get("content"))
    calls = objects(_either(message, "tool_calls", "toolCalls"))
    at = moment(_either(message, "start_time", "startTime"))
    draft.see_time(at)
    draft.see_time(moment(_either(message, "end_time", "endTime")))
    if role != "assistant" and not calls:
        draft.add("user" if role == "user" and not is_injected(text) else "system", text, at)
        return
    index = draft.add("agent", text, at)
    if usage := _either(message, "token_usage", "tokenUsage"):
        with draft.edit(index) as step:
            step.metrics = _usage(usage).metrics()
    for call in calls:
        call_id = draft.call(index, word(call.get("id")), word(call.get("tool")), call.get("input"))
        is_error = _IS_ERROR.get(word(call.get("status")))
        if is_error is not None or call.get("output") is not None:
            draft.answer(call_id, text_of(call.get("output")), is_error)


def _either(record: Record, *keys: str) -> object:
    return next((record[key] for key in keys if key in record), None)


def _usage(record: object) -> Usage:
    usage = Usage.read(record, "input", "cached", "cache_write", "output")
    # AgentV's Claude importer leaves the cache out of the input.
    if usage.input is not None and usage.cached and usage.cached > usage.input:
        return usage._replace(input=usage.input + usage.cached)
    return usage
